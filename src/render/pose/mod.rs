//! The pose stage: from recipes to palettes, morph weights and posed boxes. It makes no GL call.

pub(super) mod carried;
pub(super) mod kept;
pub(super) mod pose_stage;
pub(super) mod results;
