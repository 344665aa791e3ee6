//! Inverse kinematics. All solvers work in model space, turn local rotations, and walk no joints but their own and
//! the ancestors of those.

mod apply;
mod chain;
pub(super) mod constraint;
mod joint_path;
mod look_at;
mod solver;
mod two_bone;

pub(super) use joint_path::Locals;
pub use look_at::LookAt;
pub(super) use solver::{Solver, SolverMemory, shortest_arc};
pub use two_bone::TwoBoneIk;
