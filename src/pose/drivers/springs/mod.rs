//! Spring bones, as in `VRMC_springBone`: the tail of each joint is a particle, and the joint turns to point at it.

pub(in crate::pose) mod chain;
pub(in crate::pose) mod collider;
pub(in crate::pose) mod rig;
pub(in crate::pose) mod state;
pub(super) mod step;
