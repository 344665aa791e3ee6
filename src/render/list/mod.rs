//! The list stage: from uploaded instances to sorted, instanced calls.

pub(super) mod draw_key;
pub(super) mod draw_list;
mod stage;
