//! Where clips stand in time, and how much each weighs.

pub(super) mod clip_samples;
mod fade;
pub(super) mod mixer;
pub(super) mod one_shot;
pub(super) mod playhead;
pub(super) mod steady;
