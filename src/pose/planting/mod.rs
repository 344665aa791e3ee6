//! Puts a humanoid's feet on the host's ground.

pub(super) mod foot;
pub(super) mod footing;
mod moment;
pub(super) mod planter;
pub(super) mod sole;
