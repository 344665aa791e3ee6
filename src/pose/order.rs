//! Runs the drivers that turn joints on one pose.

use super::ik::solver::{DrivenPose, Solver, SolverMemory};
use super::recipe::Controls;
use super::rig::Rig;
use super::springs::springs::SpringMemory;
use glam::Affine3A;

/// Working memory.
#[derive(Default)]
pub(crate) struct DriverMemory {
    solver: SolverMemory,
    springs: SpringMemory,
}

/// Whether [`apply_drivers`] has anything to do. It may then read any joint.
#[inline]
pub(crate) fn needs_drivers(rig: &Rig, controls: &Controls) -> bool {
    let may_have_gaze_angles = rig.drivers.gaze.is_some() && !controls.morph_weights.is_empty();
    (controls.asks_for_drivers() || may_have_gaze_angles) && controls.model_pose.is_empty()
}

pub(crate) fn apply_drivers(
    rig: &Rig,
    controls: &Controls,
    world: &Affine3A,
    pose: &mut impl DrivenPose,
    memory: &mut DriverMemory,
) {
    memory.solver.clear();
    let mut solver = Solver { skeleton: rig.skeleton, locals: pose, memory: &mut memory.solver };
    if let Some(gaze) = &rig.drivers.gaze {
        if let Some(target) = controls.gaze_target {
            gaze.aim(&mut solver, world.inverse().transform_point3(target));
        }
        gaze.turn_eyes(&mut solver);
    }
    for constraint in &rig.drivers.constraints {
        constraint.apply(&mut solver);
    }
    if let Some(springs) = &controls.springs {
        springs.swing(&rig.drivers.springs, world, &mut solver, &mut memory.springs);
    }
}
