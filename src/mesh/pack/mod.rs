//! A batch's vertices and indices as the GPU reads them.

pub(super) mod compute;
pub(super) mod draw_order;
pub(super) mod format;
mod moved_vertices;
pub(super) mod palettes;
mod stream;
mod table;
pub(super) mod vertices;
pub(super) mod weights;
