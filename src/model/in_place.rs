//! A model with its clips held in place, which instances with root motion play. They then cost what any others do.

use super::model::{InPlace, Model};
use crate::anim::{RootMotion, RootSplitter};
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

        let splitter = RootSplitter {
            skeleton: &self.asset().skeleton,
            has_weights: &self.prepared.rig.has_weights,
            size: self.body_size(),
            joint,
            mode,
        };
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
        let model = holds_any.then(|| self.with_unprepared_clips(asset));
        made.push_mut(Arc::new(InPlace { joint, mode, model, paths })).clone()
    }

    /// The diagonal of its vertices at rest, or of its joints if it has no vertices.
    pub(crate) fn body_size(&self) -> f32 {
        let of_joints = || {
            let joints = self.asset().skeleton.rest_in_model_space();
            Aabb::from_points(joints.iter().map(|joint| joint.translation.into())).diagonal()
        };
        let is_size = |size: &f32| size.is_normal();
        Some(self.prepared.size).filter(is_size).or_else(|| Some(of_joints()).filter(is_size)).unwrap_or(1.0)
    }
}
