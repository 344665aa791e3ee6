//! The pose stage: from recipes to palettes, morph weights and posed boxes.

pub(super) mod carried;
pub(super) mod kept;
pub(super) mod poser;
pub(super) mod results;
mod stage;
