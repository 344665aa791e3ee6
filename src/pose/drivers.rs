//! What a model does to its own pose after clips and IK.

use super::constraints::JointConstraint;
use super::expressions::{ExpressionRig, add_expressions};
use super::gaze::GazeRig;
use super::springs::spring_rig::SpringRig;
use crate::anim::{Clip, Skeleton, add_in_betweens};
use crate::handle::JointId;
use std::sync::Arc;

#[derive(Clone, Default)]
pub(crate) struct Drivers {
    pub gaze: Option<GazeRig>,
    /// Each comes after those that it depends on.
    pub constraints: Vec<JointConstraint>,
    pub springs: Arc<SpringRig>,
    pub expressions: Vec<ExpressionRig>,
}

impl Drivers {
    /// Whether joints may be driven in an instance that does no more than play `clips`.
    pub fn act_unasked(&self, clips: &[Arc<Clip>]) -> bool {
        let turns_eyes = |gaze: &GazeRig| {
            gaze.has_eye_joints()
                && clips.iter().any(|clip| clip.animates(gaze.yaw) || clip.animates(gaze.pitch))
        };
        !self.constraints.is_empty() || self.gaze.as_ref().is_some_and(turns_eyes)
    }

    /// The joints that the springs, the constraints and the gaze turn.
    pub fn turned_joints(&self) -> impl Iterator<Item = JointId> {
        let springs = self.springs.chains.iter().flat_map(|chain| &chain.joints).map(|spring| spring.joint);
        let eyes = self.gaze.iter().flat_map(|rig| rig.gaze.eyes).flatten();
        springs.chain(eyes).chain(self.constraints.iter().map(|constraint| constraint.joint))
    }

    /// For each joint, whether they turn it or any above it.
    pub fn moved_joints(&self, skeleton: &Skeleton) -> Vec<bool> {
        let mut is_moved = vec![false; skeleton.parents.len()];
        for joint in self.turned_joints() {
            is_moved[joint.index()] = true;
        }
        for (joint, parent) in skeleton.parents.iter().enumerate() {
            is_moved[joint] |= parent.is_some_and(|parent| is_moved[parent.index()]);
        }
        is_moved
    }

    /// Turns the weights of a pose into those that move vertices and colour materials.
    #[inline]
    pub fn finish_weights(&self, skeleton: &Skeleton, weights: &mut [f32]) {
        if !self.expressions.is_empty() {
            if let Some(gaze) = &self.gaze {
                gaze.add_looks(weights);
            }
            add_expressions(&self.expressions, &skeleton.rest.channels, weights);
        }
        add_in_betweens(&skeleton.in_betweens, weights);
    }
}
