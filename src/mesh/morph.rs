//! Blend shapes, kept sparse by target.

use super::lists::Lists;
use crate::error::ensure;
use crate::{MorphId, Result};
use glam::Vec3;

/// How one blend shape moves some of a mesh's vertices, before skinning.
///
/// Each list of offsets is either empty or as long as `vertices`.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct MorphTarget {
    /// The blend shape whose weight scales the offsets.
    pub morph: MorphId,
    /// The vertices that move.
    pub vertices: Vec<u32>,
    /// Position offsets.
    pub positions: Vec<Vec3>,
    /// Normal offsets.
    pub normals: Vec<Vec3>,
    /// Tangent offsets.
    pub tangents: Vec<Vec3>,
}

impl MorphTarget {
    /// A target from `(vertex, position offset)` pairs.
    pub fn new(morph: MorphId, offsets: impl IntoIterator<Item = (u32, Vec3)>) -> Self {
        let (vertices, positions) = offsets.into_iter().unzip();
        Self { morph, vertices, positions, normals: Vec::new(), tangents: Vec::new() }
    }

    pub(super) fn validate(&self, vertex_count: usize) -> Result<()> {
        for offsets in [&self.positions, &self.normals, &self.tangents] {
            let (found, needed) = (offsets.len(), self.vertices.len());
            ensure!(found == 0 || found == needed, "{needed} vertices come with {found} offsets");
            ensure!(offsets.iter().all(|offset| offset.is_finite()), "an offset is not finite");
        }
        for &vertex in &self.vertices {
            ensure!(
                (vertex as usize) < vertex_count,
                "it moves vertex {vertex}, but there are {vertex_count}"
            );
        }
        Ok(())
    }

    /// The position, normal and tangent offsets of the `entry`th moved vertex.
    #[inline]
    pub(crate) fn offsets(&self, entry: usize) -> [Vec3; 3] {
        [&self.positions, &self.normals, &self.tangents]
            .map(|offsets| offsets.get(entry).copied().unwrap_or_default())
    }
}

/// For each vertex, the `(target, entry)` pairs that move it.
pub(super) fn by_vertex(targets: &[MorphTarget], vertex_count: usize) -> Lists<(u32, u32)> {
    let pairs = targets.iter().zip(0..).flat_map(|(target, index)| {
        let entries = target.vertices.iter().zip(0..);
        let moving = entries.filter(|&(_, entry)| target.offsets(entry as usize) != [Vec3::ZERO; 3]);
        moving.map(move |(&vertex, entry)| (vertex, (index, entry)))
    });
    Lists::group(vertex_count, pairs)
}

/// The targets of a mesh made of the listed `vertices`, given the `moves` of [`by_vertex`].
pub(super) fn gather(
    targets: &[MorphTarget],
    moves: &Lists<(u32, u32)>,
    vertices: &[u32],
) -> Vec<MorphTarget> {
    let mut gathered: Vec<_> = targets.iter().map(|target| MorphTarget::new(target.morph, [])).collect();
    for (&old, new) in vertices.iter().zip(0..) {
        for &(target, entry) in moves.get(old as usize) {
            let (from, to) = (&targets[target as usize], &mut gathered[target as usize]);
            to.vertices.push(new);
            to.positions.extend(from.positions.get(entry as usize));
            to.normals.extend(from.normals.get(entry as usize));
            to.tangents.extend(from.tangents.get(entry as usize));
        }
    }
    gathered.retain(|target| !target.vertices.is_empty());
    gathered
}
