//! Inverse kinematics. All solvers work in model space, turn local rotations, and walk no joints but their own and
//! the ancestors of those.

mod chain;
pub(super) mod constraint;
pub(super) mod look_at;
pub(super) mod solver;
pub(super) mod two_bone;
