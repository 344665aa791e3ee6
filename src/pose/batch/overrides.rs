//! The jobs that differ too much from one instance to the next to share lanes: values from code, and IK.

use super::lane_pose::{LaneLocals, LanePose};
use crate::anim::{Skeleton, Target};
use crate::pose::ik::constraint::Constraint;
use crate::pose::ik::{Solver, SolverMemory};
use crate::pose::recipe::{BlendedJoint, Controls};
use glam::{Affine3A, Vec4};

/// Gives one lane the host's local transforms, if it has any.
pub(super) fn apply_local_pose(skeleton: &Skeleton, controls: &Controls, pose: &mut LanePose, lane: usize) {
    for (joint, local) in skeleton.joint_ids().zip(&controls.local_pose) {
        pose.set_transform(joint, lane, local);
    }
}

/// Gives one lane the single values that code has set.
pub(super) fn apply_single_values(controls: &Controls, pose: &mut LanePose, lane: usize) {
    for (morph, &weight) in controls.morph_weights.iter() {
        pose.set_lane(Target::Morph(morph), lane, Vec4::splat(weight));
    }
    for (joint, local) in controls.joints.iter() {
        pose.set_transform(joint, lane, local);
    }
    for (joint, offset) in controls.joint_offsets.iter() {
        let moved = pose.transform(joint, lane).offset_by(offset);
        pose.set_transform(joint, lane, &moved);
    }
}

/// Solves one lane's IK.
pub(super) fn apply_constraints(
    skeleton: &Skeleton,
    constraints: &[Constraint],
    world: &Affine3A,
    mut locals: LaneLocals,
    memory: &mut SolverMemory,
) {
    if constraints.is_empty() {
        return;
    }
    memory.clear();
    let world_to_model = world.inverse();
    let mut solver = Solver { skeleton, locals: &mut locals, memory };
    for constraint in constraints {
        solver.apply(constraint, &world_to_model);
    }
}

/// Moves one lane towards the host's pose.
pub(super) fn apply_blended_joints(controls: &Controls, pose: &mut LanePose, lane: usize) {
    for &BlendedJoint { joint, local, weight } in &controls.blended_joints {
        let blended = pose.transform(joint, lane).lerp(local, weight);
        pose.set_transform(joint, lane, &blended);
    }
}
