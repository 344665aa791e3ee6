//! What a model does to its own pose after clips and IK: gaze, constraints, springs and expressions, in that order.

pub(super) mod apply;
pub(super) mod constraints;
pub(super) mod driven_pose;
pub(super) mod expressions;
pub(super) mod gaze;
pub(super) mod set;
pub(super) mod springs;
