//! A model with its clips held in place, which instances with root motion play. They then cost what any others do.

use super::model::{InPlace, Model};
use crate::anim::{RootMotion, RootSplitter, Traveller};
use crate::bounds::Aabb;
use crate::handle::JointId;
use std::sync::{Arc, PoisonError};

impl Model {
    /// It is made on first use, and kept.
    pub(crate) fn in_place(&self, joint: JointId, mode: RootMotion) -> Arc<InPlace> {
        let mut made = self.prepared.in_place.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(found) = made.iter().find(|made| (made.joint, made.mode) == (joint, mode)) {
            return found.clone();
        }

        let splitter = RootSplitter { traveller: self.traveller(joint), mode };
        let mut asset = self.asset().clone();
        let mut paths = Vec::new();
        let mut holds_any = false;
        for clip in &mut asset.clips {
            let (path, held) = splitter.split(clip);
            paths.push(path);
            if let Some(held) = held {
                *clip = Arc::new(held);
                holds_any = true;
            }
        }
        let model = holds_any.then(|| self.with_other_clips(asset));
        made.push_mut(Arc::new(InPlace { joint, mode, model, paths })).clone()
    }

    pub(crate) fn traveller(&self, joint: JointId) -> Traveller<'_> {
        let skeleton = &self.asset().skeleton;
        // A file of clips has no vertices, and may have cameras and markers far from its body.
        let of_joints = || {
            let is_below = skeleton.subtree(joint);
            let joints =
                skeleton.rest_in_model_space().into_iter().zip(is_below).filter(|&(_, is_below)| is_below);
            Aabb::from_points(joints.map(|(joint, _)| joint.translation.into())).diagonal()
        };
        let is_size = |size: &f32| size.is_normal();
        let size = Some(self.prepared.size).filter(is_size).or_else(|| Some(of_joints()).filter(is_size));
        Traveller { skeleton, has_weights: &self.prepared.rig.has_weights, size: size.unwrap_or(1.0), joint }
    }
}
