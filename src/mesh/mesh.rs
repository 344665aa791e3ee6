//! Indexed vertex data, and upper bounds on the memory that it takes on its way into a model. In those, a list that
//! grows by doubling counts twice.

use super::influences::{Influence, Influences};
use super::morph_target::{MorphTarget, entries_by_vertex};
use crate::error::{At, Error, Result, ensure};
use glam::{Vec2, Vec3, Vec4};

/// How many attributes a mesh can have, apart from influences and blend shapes.
const ATTRIBUTE_COUNT: usize = 10;
/// A piece's own fields and allocations, and its section in a batch.
const BYTES_PER_PIECE: usize = 2560;
/// The box of the offsets that one blend shape gives the vertices of one bone.
const BYTES_PER_MORPH_BOX: usize = 96;

/// What a mesh's indices describe.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Topology {
    /// One index each.
    Points,
    /// Two indices each.
    Lines,
    /// Three indices each, counter-clockwise from the front.
    #[default]
    Triangles,
}

impl Topology {
    pub(crate) fn validate(self, indices: &[u32], vertex_count: usize) -> Result<()> {
        let count = indices.len();
        let corners = self.corners();
        ensure!(count.is_multiple_of(corners), "{count} indices are not a multiple of {corners}");

        for (position, &index) in indices.iter().enumerate() {
            ensure!(
                (index as usize) < vertex_count,
                "index {position} is {index}, but there are {vertex_count} vertices"
            );
        }
        Ok(())
    }

    /// How many indices make one primitive.
    pub(crate) fn corners(self) -> usize {
        match self {
            Self::Points => 1,
            Self::Lines => 2,
            Self::Triangles => 3,
        }
    }
}

/// Indexed geometry. Every attribute is either empty or has one value per position.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Mesh {
    /// Rest positions.
    pub positions: Vec<Vec3>,
    /// Without normals the mesh is shaded flat.
    pub normals: Vec<Vec3>,
    /// `w` is the bitangent's sign. Generated where a normal map needs them.
    pub tangents: Vec<Vec4>,
    /// Two sets of texture coordinates, with the origin at an image's top left.
    pub uvs: [Vec<Vec2>; 2],
    /// Linear RGBA, multiplied into the base colour.
    pub colors: Vec<Vec4>,
    /// The host's own values, which its shaders read as `rigl_attribute(0)` to `rigl_attribute(3)`.
    pub attributes: [Vec<Vec4>; 4],
    /// Skin weights; needed when the mesh is bound to a skin, and ignored otherwise.
    pub influences: Influences,
    /// Blend shapes.
    pub morphs: Vec<MorphTarget>,
    /// Indices into the attributes.
    pub indices: Vec<u32>,
    /// What the indices describe.
    pub topology: Topology,
}

impl Mesh {
    /// Triangles with no other attribute.
    pub fn new(positions: Vec<Vec3>, indices: Vec<u32>) -> Self {
        Self { positions, indices, ..Self::default() }
    }

    /// The indices in threes. Empty for points and lines.
    pub(crate) fn triangles(&self) -> &[[u32; 3]] {
        if self.topology == Topology::Triangles { as_triangles(&self.indices) } else { &[] }
    }

    /// The positions under these weights of the channels.
    pub(crate) fn morphed_positions(&self, weights: &[f32]) -> Vec<Vec3> {
        let mut positions = self.positions.clone();
        for target in &self.morphs {
            for (&vertex, offset) in target.vertices.iter().zip(&target.positions) {
                positions[vertex as usize] += offset * weights[target.channel.index()];
            }
        }
        positions
    }

    /// Every attribute, present or not, beginning with the positions.
    pub(super) fn float_attributes(&self) -> [FloatAttribute<'_>; ATTRIBUTE_COUNT] {
        [
            FloatAttribute::new("position", &self.positions),
            FloatAttribute::new("normal", &self.normals),
            FloatAttribute::new("tangent", &self.tangents),
            FloatAttribute::new("UV", &self.uvs[0]),
            FloatAttribute::new("second UV", &self.uvs[1]),
            FloatAttribute::new("colour", &self.colors),
            FloatAttribute::new("attribute 0", &self.attributes[0]),
            FloatAttribute::new("attribute 1", &self.attributes[1]),
            FloatAttribute::new("attribute 2", &self.attributes[2]),
            FloatAttribute::new("attribute 3", &self.attributes[3]),
        ]
    }

    /// Which attributes are present; meshes that agree can share a batch.
    pub(crate) fn layout(&self) -> AttributeSet {
        AttributeSet { is_present: self.float_attributes().map(|attribute| !attribute.floats.is_empty()) }
    }

    pub(crate) fn validate(&self) -> Result<()> {
        let vertex_count = self.positions.len();
        for attribute in self.float_attributes() {
            attribute.validate(vertex_count)?;
        }
        self.topology.validate(&self.indices, vertex_count)?;
        for (index, target) in self.morphs.iter().enumerate() {
            target.validate(vertex_count).at(format_args!("morph target {index}"))?;
        }
        Ok(())
    }

    /// Zeroes NaNs and infinities, which exporters leave on degenerate faces, in the attributes that only
    /// affect shading. Returns whether there were any.
    pub(crate) fn zero_non_finite(&mut self) -> bool {
        let [uv0, uv1] = &mut self.uvs;
        let shading_attributes: [&mut [f32]; 5] = [
            bytemuck::cast_slice_mut(&mut self.normals),
            bytemuck::cast_slice_mut(&mut self.tangents),
            bytemuck::cast_slice_mut(uv0),
            bytemuck::cast_slice_mut(uv1),
            bytemuck::cast_slice_mut(&mut self.colors),
        ];

        let mut repaired = false;
        for float in shading_attributes.into_iter().flatten() {
            if !float.is_finite() {
                *float = 0.0;
                repaired = true;
            }
        }
        repaired
    }

    /// Zeroes the positions that are not finite, unless `used` has any of them. Returns whether it did.
    pub(crate) fn zero_unused_non_finite_positions<'a>(
        &mut self,
        mut used: impl Iterator<Item = &'a u32>,
    ) -> bool {
        let is_intact = self.positions.iter().all(|position| position.is_finite());
        if is_intact || used.any(|&vertex| !self.positions[vertex as usize].is_finite()) {
            return false;
        }
        for position in self.positions.iter_mut().filter(|position| !position.is_finite()) {
            *position = Vec3::ZERO;
        }
        true
    }

    /// Adds a mesh of the same layout.
    pub(super) fn append(&mut self, other: Self) {
        let first_vertex = self.positions.len() as u32;

        self.positions.extend(other.positions);
        self.normals.extend(other.normals);
        self.tangents.extend(other.tangents);
        self.colors.extend(other.colors);
        for (own, added) in self.uvs.iter_mut().zip(other.uvs) {
            own.extend(added);
        }
        for (own, added) in self.attributes.iter_mut().zip(other.attributes) {
            own.extend(added);
        }
        self.influences.append(&other.influences);

        for mut target in other.morphs {
            for vertex in &mut target.vertices {
                *vertex += first_vertex;
            }
            self.morphs.push(target);
        }

        self.indices.extend(other.indices.iter().map(|index| first_vertex + index));
        self.topology = other.topology;
    }

    /// What a copy of the mesh takes as a piece, and then in its batch.
    pub(crate) fn piece_bytes(&self) -> usize {
        // Each vertex and primitive remembers its source, and a rigid vertex gets an influence.
        let beside_data = 16 * self.positions.len() + 4 * self.indices.len() / self.topology.corners();
        total([
            (1, BYTES_PER_PIECE),
            (2, self.data_bytes()),
            (2, beside_data),
            (BYTES_PER_MORPH_BOX, self.morph_box_count()),
        ])
    }

    /// What its part keeps of the vertices as they were given.
    pub(crate) fn source_bytes(&self) -> usize {
        2 * self.positions.len() * (size_of::<Vec3>() + size_of::<u32>())
    }

    /// The working memory of welding the vertices, and of selecting a piece from them.
    pub(crate) fn welding_bytes(&self) -> usize {
        total([(3, self.data_bytes()), (96, self.positions.len())])
    }

    /// The working memory of ordering the primitives for the vertex cache.
    pub(crate) fn ordering_bytes(&self) -> usize {
        total([(2, self.data_bytes()), (64, self.positions.len()), (24, self.indices.len())])
    }

    /// The working memory of generating tangents, during which every corner is a vertex.
    pub(crate) fn tangent_bytes(&self) -> usize {
        let morph_counts = entries_by_vertex(&self.morphs, self.positions.len());
        let corner_bytes = |&vertex: &u32| {
            let vertex = vertex as usize;
            384 + 32 * self.influences.of(vertex).len() + 160 * morph_counts.get(vertex).len()
        };
        self.indices.iter().map(corner_bytes).fold(0, usize::saturating_add)
    }

    fn data_bytes(&self) -> usize {
        let attributes: usize = self.float_attributes().iter().map(|attribute| attribute.bytes()).sum();
        let influences = size_of::<Influence>() * self.influences.lists.items.len();
        let list_ends = size_of::<u32>() * self.influences.lists.len();
        let morphs: usize = self.morphs.iter().map(target_bytes).sum();
        attributes + influences + list_ends + morphs + size_of_val(self.indices.as_slice())
    }

    /// Each blend shape has a box for each bone of each vertex that it moves, and no two for one bone.
    fn morph_box_count(&self) -> usize {
        let bone_count = self.influences.bone_range().len().max(1);
        let most_influences = self.influences.max_per_vertex().max(1);
        self.morphs.iter().map(|target| bone_count.min(target.vertices.len() * most_influences)).sum()
    }
}

/// Which attributes a mesh has.
#[derive(PartialEq, Eq, Hash)]
pub(crate) struct AttributeSet {
    /// In the order of [`Mesh::float_attributes`].
    is_present: [bool; ATTRIBUTE_COUNT],
}

/// One attribute of a mesh, seen as floats.
pub(super) struct FloatAttribute<'a> {
    name: &'static str,
    components: usize,
    floats: &'a [f32],
}

impl<'a> FloatAttribute<'a> {
    fn new<T: bytemuck::Pod>(name: &'static str, values: &'a [T]) -> Self {
        Self { name, components: size_of::<T>() / size_of::<f32>(), floats: bytemuck::cast_slice(values) }
    }

    pub fn bytes(&self) -> usize {
        size_of_val(self.floats)
    }

    /// One vertex's components, or none if the attribute is absent.
    pub fn of(&self, vertex: usize) -> &'a [f32] {
        if self.floats.is_empty() { &[] } else { &self.floats[vertex * self.components..][..self.components] }
    }

    fn validate(&self, vertex_count: usize) -> Result<()> {
        let name = self.name;
        let found = self.floats.len() / self.components;
        ensure!(
            found == 0 || found == vertex_count,
            "{vertex_count} positions come with {found} {name} values"
        );

        if let Some(index) = self.floats.iter().position(|float| !float.is_finite()) {
            let vertex = index / self.components;
            return Err(Error::invalid(format_args!("the {name} of vertex {vertex} is not finite")));
        }
        Ok(())
    }
}

/// A triangle list's indices in threes.
pub(super) fn as_triangles(indices: &[u32]) -> &[[u32; 3]] {
    let (triangles, _) = indices.as_chunks();
    triangles
}

/// An attribute's values at `indices`, or none if the attribute is absent.
pub(super) fn gather<T: Copy>(values: &[T], indices: &[u32]) -> Vec<T> {
    if values.is_empty() {
        return Vec::new();
    }
    indices.iter().map(|&index| values[index as usize]).collect()
}

fn target_bytes(target: &MorphTarget) -> usize {
    let offset_bytes: usize = target.float_lists().iter().map(|(floats, _)| size_of_val(*floats)).sum();
    2 * size_of::<MorphTarget>() + offset_bytes + size_of_val(target.vertices.as_slice())
}

/// The sum of the pairs' products. It saturates, since on 32 bits a mesh that fits may need more than can be counted.
fn total<const N: usize>(terms: [(usize, usize); N]) -> usize {
    terms.into_iter().map(|(factor, amount)| factor.saturating_mul(amount)).fold(0, usize::saturating_add)
}
