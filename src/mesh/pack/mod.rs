//! A batch's vertices and indices as the GPU reads them.

pub(super) mod draw_order;
pub(super) mod palettes;
pub(super) mod vertices;
