//! Bakes FAP frames into an ordinary clip.

use super::faps::FapAnimation;
use crate::anim::{ClipBuilder, Interpolation};
use crate::error::Result;
use crate::model::prepared::Model;
use std::collections::BTreeMap;
use std::sync::Arc;

impl Model {
    /// This model, which must [have a face](Self::with_face), with FAP frames as one more clip.
    pub fn with_fap_clip(&self, name: &str, animation: &FapAnimation) -> Result<Self> {
        let (rig, mut asset) = (self.face()?, self.asset().clone());
        let (mut weights, mut turns) = (BTreeMap::<_, Vec<_>>::new(), BTreeMap::<_, Vec<_>>::new());
        for (frame, (_, faps)) in animation.frames.iter().enumerate() {
            rig.weights(faps)
                .for_each(|(morph, weight)| put(weights.entry(morph).or_default(), frame, weight));
            for (joint, turn) in rig.turns(faps) {
                put(
                    turns.entry(joint).or_default(),
                    frame,
                    asset.skeleton.rest.joints[joint.index()].rotation * turn,
                );
            }
        }
        let (mut clip, times) =
            (ClipBuilder::new(), Vec::from_iter(animation.frames.iter().map(|frame| frame.0)));
        weights
            .iter()
            .for_each(|(&morph, keys)| _ = clip.add_morph_weight(morph, Interpolation::Linear, &times, keys));
        turns
            .iter()
            .for_each(|(&joint, keys)| _ = clip.add_rotation(joint, Interpolation::Linear, &times, keys));
        asset.clips.push(Arc::new(clip.bake(&asset.skeleton)?));
        asset.clip_names.push(name);
        Ok(Self::new(asset))
    }
}

/// Sets the key of `frame`, the last so far. Two roles may name one joint or shape; the later wins.
fn put<T>(keys: &mut Vec<T>, frame: usize, key: T) {
    keys.truncate(frame);
    keys.push(key);
}
