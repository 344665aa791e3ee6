//! Bakes FAP frames into an ordinary clip.

use super::faps::FapAnimation;
use super::rig::FaceRig;
use crate::anim::{ClipBuilder, Interpolation, Pose};
use crate::error::Result;
use crate::handle::{JointId, MorphId};
use crate::model::prepared::Model;
use glam::Quat;
use std::collections::BTreeMap;
use std::sync::Arc;

impl Model {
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
