//! Triangles grouped by bone, so that a ray can be tested against joint boxes first.

use super::Batch;
use std::collections::BTreeMap;

/// Triangles of one section that have the same strongest bone.
#[derive(Clone, Debug, Default)]
pub(crate) struct Cell {
    pub section: usize,
    /// Every bone that moves them. The triangles lie within the merged boxes of these.
    pub bones: Vec<u32>,
    pub triangles: Vec<u32>,
}

impl Batch {
    pub(crate) fn cells(&self) -> &[Cell] {
        self.cells.get_or_init(|| {
            let mut cells = BTreeMap::<_, Cell>::new();
            for (triangle, index) in self.mesh.triangles().iter().zip(0..) {
                let section = self.starts.partition_point(|&start| start <= 3 * index as usize) - 1;
                let bones = || {
                    triangle
                        .iter()
                        .flat_map(|&vertex| self.mesh.influences.of(vertex as usize))
                        .map(|pair| pair.0)
                };
                let cell = cells
                    .entry((section, bones().next()))
                    .or_insert_with(|| Cell { section, ..Cell::default() });
                cell.bones.extend(bones());
                cell.triangles.push(index);
            }
            for cell in cells.values_mut() {
                cell.bones.sort_unstable();
                cell.bones.dedup();
                cell.bones.shrink_to_fit();
            }
            cells.into_values().collect()
        })
    }
}
