//! Spring bones, as in `VRMC_springBone`: the tail of each joint is a particle, and the joint turns to point at it.

pub(super) mod chain;
pub(super) mod spring_rig;
pub(super) mod springs;
