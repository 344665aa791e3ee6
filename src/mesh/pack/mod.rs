//! A batch's vertices and indices as the GPU reads them.

pub(super) mod draw_order;
pub(super) mod format;
pub(super) mod palettes;
mod table;
pub(super) mod vertices;
