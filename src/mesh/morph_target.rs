//! Blend shapes, kept sparse by target.

use super::lists::Lists;
use crate::error::{Result, ensure};
use crate::handle::{ChannelId, MorphId};
use bytemuck::cast_slice;
use glam::{Vec2, Vec3, Vec4};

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
    /// Offsets of linear RGBA colours. The mesh must have colours for them to show.
    pub colors: Vec<Vec4>,
    /// Offsets of each UV set.
    pub uvs: [Vec<Vec2>; 2],
    /// What scales the offsets. It is found from `morph` as the target joins a model, unless that is an in-between's.
    pub(crate) channel: ChannelId,
    pub(crate) is_in_between: bool,
}

/// How a blend shape moves one vertex.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) struct MorphOffset {
    pub position: Vec3,
    pub normal: Vec3,
    pub tangent: Vec3,
    pub color: Vec4,
    /// Set 0 in `xy`, and set 1 in `zw`.
    pub uvs: Vec4,
}

impl MorphOffset {
    pub fn to_array(self) -> [Vec4; 5] {
        [self.position.extend(0.0), self.normal.extend(0.0), self.tangent.extend(0.0), self.color, self.uvs]
    }
}

impl MorphTarget {
    /// A target from `(vertex, position offset)` pairs.
    pub fn new(morph: MorphId, offsets: impl IntoIterator<Item = (u32, Vec3)>) -> Self {
        let (vertices, positions) = offsets.into_iter().unzip();
        Self {
            morph,
            vertices,
            positions,
            normals: Vec::new(),
            tangents: Vec::new(),
            colors: Vec::new(),
            uvs: Default::default(),
            channel: ChannelId::default(),
            is_in_between: false,
        }
    }

    /// Another target that has the same weight as this one.
    pub(crate) fn sibling(&self, offsets: impl IntoIterator<Item = (u32, Vec3)>) -> Self {
        Self { channel: self.channel, is_in_between: self.is_in_between, ..Self::new(self.morph, offsets) }
    }

    pub(crate) fn validate(&self, vertex_count: usize) -> Result<()> {
        let needed = self.vertices.len();
        for (offsets, width) in self.float_lists() {
            let found = offsets.len() / width;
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

    /// Each list of offsets, with the number of floats in one offset.
    pub(super) fn float_lists(&self) -> [(&[f32], usize); 6] {
        [
            (cast_slice(&self.positions), 3),
            (cast_slice(&self.normals), 3),
            (cast_slice(&self.tangents), 3),
            (cast_slice(&self.colors), 4),
            (cast_slice(&self.uvs[0]), 2),
            (cast_slice(&self.uvs[1]), 2),
        ]
    }

    pub(crate) fn moves_colors_or_uvs(&self) -> bool {
        !self.colors.is_empty() || self.uvs.iter().any(|offsets| !offsets.is_empty())
    }

    /// Zeroes the offsets that are not finite. Returns whether there were any.
    pub(crate) fn zero_non_finite(&mut self) -> bool {
        let mut repaired = false;
        for offset in self.positions.iter_mut().chain(&mut self.normals).chain(&mut self.tangents) {
            if !offset.is_finite() {
                *offset = Vec3::ZERO;
                repaired = true;
            }
        }
        repaired
    }

    /// How `vertices[entry]` moves. An absent list of offsets counts as zero.
    #[inline]
    pub(crate) fn offset(&self, entry: usize) -> MorphOffset {
        let or_zero = |offsets: &[Vec3]| offsets.get(entry).copied().unwrap_or_default();
        let [first_uv, second_uv] =
            self.uvs.each_ref().map(|offsets| offsets.get(entry).copied().unwrap_or_default());
        MorphOffset {
            color: self.colors.get(entry).copied().unwrap_or_default(),
            uvs: Vec4::from((first_uv, second_uv)),
            position: or_zero(&self.positions),
            normal: or_zero(&self.normals),
            tangent: or_zero(&self.tangents),
        }
    }

    /// Moves `vertex` as `other` moves its `vertices[entry]`.
    fn push_entry(&mut self, vertex: u32, other: &Self, entry: usize) {
        self.vertices.push(vertex);
        self.positions.extend(other.positions.get(entry));
        self.normals.extend(other.normals.get(entry));
        self.tangents.extend(other.tangents.get(entry));
        self.colors.extend(other.colors.get(entry));
        for (own, others) in self.uvs.iter_mut().zip(&other.uvs) {
            own.extend(others.get(entry));
        }
    }
}

/// Locates one offset among a mesh's targets.
#[derive(Clone, Copy, Default)]
pub(super) struct MorphEntry {
    pub target: u32,
    /// An index into that target's lists.
    pub entry: u32,
}

/// Transposes `targets`: for each vertex, the entries that move it. Offsets of zero are left out.
pub(super) fn entries_by_vertex(targets: &[MorphTarget], vertex_count: usize) -> Lists<MorphEntry> {
    let entries = targets.iter().zip(0..).flat_map(|(target, index)| {
        let all = target.vertices.iter().zip(0..);
        let moving = all.filter(|&(_, entry)| target.offset(entry as usize) != MorphOffset::default());
        moving.map(move |(&vertex, entry)| (vertex, MorphEntry { target: index, entry }))
    });
    Lists::group(vertex_count, entries)
}

/// The targets of a mesh made of the listed `vertices`. `entries` comes from [`entries_by_vertex`].
pub(super) fn gather_targets(
    targets: &[MorphTarget],
    entries: &Lists<MorphEntry>,
    vertices: &[u32],
) -> Vec<MorphTarget> {
    let mut gathered: Vec<_> = targets.iter().map(|target| target.sibling([])).collect();
    for (&old_vertex, new_vertex) in vertices.iter().zip(0..) {
        for &MorphEntry { target, entry } in entries.get(old_vertex as usize) {
            gathered[target as usize].push_entry(new_vertex, &targets[target as usize], entry as usize);
        }
    }

    gathered.retain(|target| !target.vertices.is_empty());
    gathered
}
