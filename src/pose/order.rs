//! The steps of a pose, in their order. Posing in batches and posing for queries both follow [`ORDER`].

use super::ik::solver::{DrivenPose, Solver, SolverMemory};
use super::model_space::{held_against, holding_turn};
use super::recipe::{BlendedJoint, Controls, PoseSource};
use super::reduction::Reduction;
use super::rig::Rig;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum PoseStep {
    Clips,
    /// The host's local transforms.
    LocalPose,
    Layers,
    /// Layers in model space undo what the pose beneath does to their branches.
    ModelSpace,
    /// Tracked bones, and then the joints, offsets and channels that the host has set one by one.
    SingleValues,
    Ik,
    /// A host's pose that is blended in.
    Ragdoll,
    Gaze,
    Constraints,
    Springs,
}

/// A pose that the host gives in model space takes the place of all their joints.
pub(super) const ORDER: [PoseStep; 10] = {
    use PoseStep::{
        Clips, Constraints, Gaze, Ik, Layers, LocalPose, ModelSpace, Ragdoll, SingleValues, Springs,
    };
    [Clips, LocalPose, Layers, ModelSpace, SingleValues, Ik, Ragdoll, Gaze, Constraints, Springs]
};

/// A bit for each step that has work, by its place in [`ORDER`].
#[inline(always)]
pub(super) fn steps_with_work(controls: &Controls) -> u16 {
    let mut bits = 0;
    for (index, step) in ORDER.iter().enumerate() {
        bits |= u16::from(step.has_work(controls)) << index;
    }
    bits
}

/// The steps that need no joint but the one that they work on, so that a query can take them joint by joint.
#[inline]
pub(super) fn steps_before_ik() -> impl Iterator<Item = PoseStep> {
    ORDER.into_iter().take_while(|&step| step != PoseStep::Ik)
}

pub(super) fn steps_after_ik() -> impl Iterator<Item = PoseStep> {
    ORDER.into_iter().skip_while(|&step| step != PoseStep::Ik).skip(1)
}

impl PoseStep {
    /// Whether [`apply`](Self::apply) has anything to do.
    #[inline(always)]
    pub fn has_work(self, controls: &Controls) -> bool {
        match self {
            Self::Clips | Self::Layers => false,
            Self::LocalPose => !controls.local_pose.is_empty(),
            Self::ModelSpace => controls.layers.iter().any(|layer| layer.is_in_model_space),
            Self::SingleValues => controls.has_host_values(),
            Self::Ik => !controls.constraints.is_empty(),
            Self::Ragdoll => !controls.blended_joints.is_empty(),
            Self::Gaze | Self::Constraints | Self::Springs => controls.needs_drivers(),
        }
    }

    /// Takes this step on a whole pose, if it [has work](Self::has_work). Clips, layers, IK and springs are left to the caller, which goes through them in its own way.
    /// Under a reduction, drivers that turn none of its joints are left out.
    #[inline(always)]
    pub fn apply(
        self,
        rig: &Rig,
        source: PoseSource,
        reduction: Option<&Reduction>,
        pose: &mut impl DrivenPose,
        memory: &mut SolverMemory,
    ) {
        let controls = source.recipe.controls();
        memory.clear();
        let mut solver = Solver { skeleton: rig.skeleton, locals: pose, memory };
        match self {
            Self::Clips | Self::Layers | Self::Ik | Self::Springs => {}
            Self::LocalPose => {
                for (joint, local) in rig.skeleton.joint_ids().zip(&controls.local_pose) {
                    pose.set_local(joint, local);
                }
            }
            Self::ModelSpace => {
                for joint in rig.skeleton.joint_ids() {
                    if let Some(parent) = held_against(rig.skeleton, &controls.layers, joint) {
                        let turn =
                            holding_turn(rig, &controls.layers, joint, &solver.in_model(parent).matrix3);
                        let rotation = turn * solver.locals.local(joint).rotation;
                        solver.set_rotation(joint, rotation);
                    }
                }
            }
            Self::SingleValues => {
                for (channel, &value) in controls.channels.iter() {
                    pose.set_channel(channel, value);
                }
                for (joint, tracked) in controls.tracked.iter() {
                    let turned = tracked.over(pose.local(joint));
                    pose.set_local(joint, &turned);
                }
                for (joint, local) in controls.joints.iter() {
                    pose.set_local(joint, local);
                }
                for (joint, offset) in controls.offsets() {
                    let moved = pose.local(joint).offset_by(offset);
                    pose.set_local(joint, &moved);
                }
            }
            Self::Ragdoll => {
                for &BlendedJoint { joint, local, weight } in &controls.blended_joints {
                    let blended = pose.local(joint).lerp(local, weight);
                    pose.set_local(joint, &blended);
                }
            }
            Self::Gaze | Self::Constraints if reduction.is_some_and(|kept| !kept.has_drivers) => {}
            Self::Gaze => {
                let Some(gaze) = &rig.drivers.gaze else { return };
                if let Some(target) = controls.gaze_target {
                    gaze.aim(&mut solver, source.world.inverse().transform_point3(target));
                }
                gaze.turn_eyes(&mut solver);
            }
            Self::Constraints => {
                for constraint in &rig.drivers.constraints {
                    constraint.apply(&mut solver);
                }
            }
        }
    }
}
