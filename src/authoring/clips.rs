//! Copies of a model with other clips. They share whatever is unchanged, on the CPU and on the GPU.

use super::retarget::reference::facing_in_clips;
use crate::anim::{ClipBuilder, Interpolation, Skeleton};
use crate::error::{At, Result, ensure};
use crate::handle::{ChannelId, ClipId, JointId, Key, Names};
use crate::model::{Asset, FaceRig, FapAnimation, Model};
use glam::Quat;
use std::collections::BTreeMap;
use std::sync::Arc;

impl Model {
    /// A copy of a clip's tracks and events, to trim or to add to. [`with_clip`](Self::with_clip) takes it back.
    pub fn clip_builder(&self, clip: impl Key<ClipId>) -> Result<ClipBuilder> {
        let asset = self.asset();
        Ok(ClipBuilder::from_clip(&asset.clips[self.clips().find(clip)?.index()], &asset.skeleton))
    }

    /// This model with one more clip, or with this clip in place of the one that has its name.
    pub fn with_clip(&self, name: &str, clip: ClipBuilder) -> Result<Self> {
        let mut asset = self.asset().clone();
        let baked = asset.bake_clip(clip).at(format_args!("clip {name:?}"))?;
        asset.given_clip_names.insert(name.into());
        match self.clips().get(name) {
            Some(replaced) => asset.clips[replaced.index()] = baked,
            None => {
                asset.clips.push(baked);
                asset.clip_names.push(name);
            }
        }
        Ok(self.with_other_clips(asset))
    }

    /// This model with events, as `(seconds, name)`, added to a clip.
    pub fn with_events(&self, clip: impl Key<ClipId>, events: &[(f32, &str)]) -> Result<Self> {
        let id = self.clips().find(clip)?;

        let mut asset = self.asset().clone();
        let clip = Arc::make_mut(&mut asset.clips[id.index()]);
        for &(time, name) in events {
            clip.add_event(time, name.into())?;
        }
        Ok(self.with_same_rig(asset))
    }

    /// This model with another name for a clip. No other clip may have it.
    pub fn with_renamed_clip(&self, clip: impl Key<ClipId>, name: &str) -> Result<Self> {
        let renamed = self.clips().find(clip)?;
        ensure!(
            self.clips().all_named(name).iter().all(|&id| id == renamed),
            "another clip is called {name:?}"
        );
        let mut asset = Asset { clip_names: Names::default(), ..self.asset().clone() };
        asset.given_clip_names.insert(name.into());
        for (id, own) in self.clips().iter() {
            asset.clip_names.push(if id == renamed { name } else { own });
        }
        Ok(self.with_same_rig(asset))
    }

    /// This model without one of its clips. The handles of those after it move down by one.
    pub fn without_clip(&self, clip: impl Key<ClipId>) -> Result<Self> {
        let dropped = self.clips().find(clip)?;
        let mut asset = Asset { clip_names: Names::default(), ..self.asset().clone() };
        asset.clips.remove(dropped.index());
        for (_, name) in self.clips().iter().filter(|&(id, _)| id != dropped) {
            asset.clip_names.push(name);
        }
        Ok(self.with_other_clips(asset))
    }

    /// This model with no clips.
    pub fn without_clips(&self) -> Self {
        let facing_in_dropped_clips = facing_in_clips(self);
        let guess = self.asset().humanoid.is_none().then(|| self.guessed_humanoid());
        self.derived(Asset {
            swapped_in_dropped_clips: guess.and_then(|guess| guess.sides.by_clips),
            clips: Vec::new(),
            clip_names: Names::default(),
            facing_in_dropped_clips,
            ..self.asset().clone()
        })
    }

    /// [`with_clip`](Self::with_clip) for FAP frames. The model must [have a face](Self::with_face).
    pub fn with_fap_clip(&self, name: &str, animation: &FapAnimation) -> Result<Self> {
        self.with_clip(name, clip_from_frames(animation, self.face()?, &self.asset().skeleton))
    }
}

/// A track for each channel and joint of the rig, with a key at every frame.
fn clip_from_frames(animation: &FapAnimation, rig: &FaceRig, skeleton: &Skeleton) -> ClipBuilder {
    let mut times = Vec::with_capacity(animation.frames.len());
    let mut weight_keys = BTreeMap::<ChannelId, Vec<f32>>::new();
    let mut rotation_keys = BTreeMap::<JointId, Vec<Quat>>::new();
    for (frame, (time, faps)) in animation.frames.iter().enumerate() {
        times.push(*time);
        for (channel, weight) in rig.weights(faps) {
            set_last_key(weight_keys.entry(channel).or_default(), frame, weight);
        }
        for (joint, offset) in rig.rotations(faps) {
            let rotation = skeleton.rest.joints[joint.index()].rotation * offset;
            set_last_key(rotation_keys.entry(joint).or_default(), frame, rotation);
        }
    }

    let mut clip = ClipBuilder::new();
    for (&channel, keys) in &weight_keys {
        clip.add_numbers(skeleton.channels.key(channel), Interpolation::Linear, &times, keys.iter().copied());
    }
    for (&joint, keys) in &rotation_keys {
        clip.add_rotation(joint, Interpolation::Linear, &times, keys);
    }
    clip
}

/// Sets the key of `frame`, the last so far. A rig may name one joint or blend shape twice; the later wins.
fn set_last_key<T>(keys: &mut Vec<T>, frame: usize, key: T) {
    keys.truncate(frame);
    keys.push(key);
}
