//! Copies of a model with other clips. They share whatever is unchanged, on the CPU and on the GPU.

use super::retarget::rig_match::{RigMatch, TargetMap};
use crate::anim::{ClipBuilder, Interpolation, Pose};
use crate::error::{At, Result, Warning, WarningKind};
use crate::handle::{ClipId, JointId, Key, MorphId, Names};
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
        let baked = Arc::new(clip.bake(&asset.skeleton).at(format_args!("clip {name:?}"))?);
        let Some(replaced) = self.clips().get(name) else {
            asset.clips.push(baked);
            asset.clip_names.push(name);
            return Ok(self.with_added_clips(asset));
        };
        asset.clips[replaced.index()] = baked;
        Ok(self.with_replaced_clip(asset, replaced))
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

    /// This model with the clips of `other` after its own, applied to joints and blend shapes of the
    /// same names. Also returns the animated names that matched nothing, sorted; `#3` is unnamed joint 3.
    ///
    /// A track for a blend shape drives every one of that name here, unless both models have equally many. Keys are
    /// copied as they are. If the rigs plainly differ in size or rest pose, the result has a [warning](Self::warnings),
    /// and [`with_retargeted_clips`](Self::with_retargeted_clips) is the call to use.
    pub fn with_clips_from(&self, other: &Self) -> Result<(Self, Vec<String>)> {
        let mut targets = TargetMap::new(other, self);

        let mut asset = self.asset().clone();
        for (id, name) in other.clips().iter() {
            asset.clips.push(Arc::new(targets.translate(&other.asset().clips[id.index()])));
            asset.clip_names.push(name);
        }

        if let Some(difference) = RigMatch::new(other, self).plain_difference() {
            let message = format!(
                "the added clips were made for a rig {difference}; `with_retargeted_clips` adapts them"
            );
            asset.warnings.push(Warning::new(WarningKind::Rig, message));
        }
        Ok((self.with_added_clips(asset), targets.unmatched.into_iter().collect()))
    }

    /// This model with no clips.
    pub fn without_clips(&self) -> Self {
        Self::new(Asset { clips: Vec::new(), clip_names: Names::default(), ..self.asset().clone() })
    }

    /// This model, which must [have a face](Self::with_face), with FAP frames as one more clip.
    pub fn with_fap_clip(&self, name: &str, animation: &FapAnimation) -> Result<Self> {
        let clip = clip_from_frames(animation, self.face()?, self.rest_pose());
        let baked = clip.bake(&self.asset().skeleton)?;

        let mut asset = self.asset().clone();
        asset.clips.push(Arc::new(baked));
        asset.clip_names.push(name);
        Ok(self.with_added_clips(asset))
    }
}

/// A track for each blend shape and joint of the rig, with a key at every frame.
fn clip_from_frames(animation: &FapAnimation, rig: &FaceRig, rest_pose: &Pose) -> ClipBuilder {
    let mut times = Vec::with_capacity(animation.frames.len());
    let mut weight_keys = BTreeMap::<MorphId, Vec<f32>>::new();
    let mut rotation_keys = BTreeMap::<JointId, Vec<Quat>>::new();
    for (frame, (time, faps)) in animation.frames.iter().enumerate() {
        times.push(*time);
        for (morph, weight) in rig.weights(faps) {
            set_last_key(weight_keys.entry(morph).or_default(), frame, weight);
        }
        for (joint, offset) in rig.rotations(faps) {
            let rotation = rest_pose.joints[joint.index()].rotation * offset;
            set_last_key(rotation_keys.entry(joint).or_default(), frame, rotation);
        }
    }

    let mut clip = ClipBuilder::new();
    for (&morph, keys) in &weight_keys {
        clip.add_morph_weight(morph, Interpolation::Linear, &times, keys);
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
