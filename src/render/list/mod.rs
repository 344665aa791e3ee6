//! The list stage: from uploaded instances to sorted, instanced calls.

mod blended;
pub(super) mod draw_key;
pub(super) mod draw_list;
mod stage;
