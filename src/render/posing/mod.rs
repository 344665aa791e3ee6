//! The pose stage: from recipes to palettes, morph weights and posed boxes. It makes no GL call.

pub(crate) mod batch_key;
pub(crate) mod carried;
pub(crate) mod kept;
pub(crate) mod requests;
pub(crate) mod results;
pub(crate) mod run;
