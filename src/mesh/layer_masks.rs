//! Cuts a batch's sections apart by the views that are to show them.

use super::batch::{Batch, Section};
use super::piece::Piece;
use super::process::select::{Selection, Selector};
use std::collections::BTreeMap;

#[derive(Default)]
struct Primitives {
    indices: Vec<u32>,
    source_polygons: Vec<u32>,
}

impl Batch {
    /// This batch with a section for each layer mask that `mask_of` gives a section's primitives. It has no levels of detail.
    pub(crate) fn with_layer_masks(&self, mask_of: impl Fn(&Section, &[u32]) -> u32) -> Self {
        let mut selector = Selector::new(&self.mesh);
        let mut source_polygons = self.source_polygons.iter();
        let mut pieces = Vec::new();
        for (section, indices) in self.section_indices() {
            let mut by_mask = BTreeMap::<u32, Primitives>::new();
            for (primitive, &polygon) in indices.chunks(self.topology().corners()).zip(&mut source_polygons) {
                let primitives = by_mask.entry(mask_of(section, primitive)).or_default();
                primitives.indices.extend(primitive);
                primitives.source_polygons.push(polygon);
            }

            for (layer_mask, Primitives { indices, source_polygons }) in by_mask {
                let Selection { mesh, used_vertices } = selector.select(indices, self.topology());
                let source_vertices =
                    used_vertices.iter().map(|&vertex| self.source_vertices[vertex as usize]).collect();
                let piece =
                    Piece::new(section.part, section.material, mesh, source_vertices, source_polygons);
                pieces.push(Piece { keeps_order: section.keeps_order, layer_mask, ..piece });
            }
        }
        let mut batch = Self::new(pieces, self.format, self.prefers_strips);
        batch.misses_as_given = self.misses_as_given;
        batch
    }
}
