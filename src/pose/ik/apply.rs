//! Hands a constraint to its solver, and weighs the result.

use super::constraint::{Constraint, Goal};
use super::joint_path::Locals;
use super::solver::{Heading, Solver};
use glam::{Affine3A, Mat3A, Quat, Vec3};

impl<L: Locals> Solver<'_, L> {
    /// Applies a constraint, and saves the rotations that undo it.
    pub fn apply(&mut self, constraint: &Constraint, world_to_model: &Affine3A) {
        let Constraint { top, joint, weight, .. } = *constraint;
        let target = world_to_model.transform_point3(constraint.target);
        let first_saved = self.memory.saved.len();
        match constraint.goal {
            Goal::TwoBone { middle, pole, softness, end_rotation } => {
                self.save(top);
                self.save(middle);
                self.reach([top, middle, joint], target, world_to_model.transform_point3(pole), softness);
                if let Some(rotation) = end_rotation {
                    self.save(joint);
                    let axes = Heading { forward: Vec3::Z, up: Vec3::Y };
                    let wanted = world_to_model.matrix3 * Mat3A::from_quat(Quat::from_array(rotation));
                    let current = self.in_model(joint).matrix3;
                    self.orient(joint, axes.transformed(&current), axes.transformed(&wanted), 1.0);
                }
            }
            Goal::Chain => {
                self.save_chain(top, joint);
                self.bend_chain(target);
            }
            Goal::Aim { forward } => {
                self.save(joint);
                self.aim(joint, forward, target);
            }
            Goal::LookAt(look) => {
                self.save_chain(top, joint);
                self.look_at(&look, target, world_to_model.transform_vector3(Vec3::Y));
            }
        }

        if weight < 1.0 {
            for index in first_saved..self.memory.saved.len() {
                let before = self.memory.saved[index];
                let solved = self.locals.local(before.joint).rotation;
                self.set_rotation(before.joint, before.rotation.slerp(solved, weight));
            }
        }
    }
}
