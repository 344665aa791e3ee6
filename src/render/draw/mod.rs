//! The list and submit stages: from uploaded instances to GL draw calls.

pub(crate) mod calls;
mod depth_order;
pub(crate) mod issue;
pub(crate) mod list;
mod shading;
pub(crate) mod submit;
pub(super) mod traversal;
