//! Indexed vertex data.

use super::{Influences, MorphTarget};
use crate::Result;
use crate::error::{At, ensure};
use glam::{Vec2, Vec3, Vec4};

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
        let (count, corners) = (indices.len(), self.corners());
        ensure!(count % corners == 0, "{count} indices are not a multiple of {corners}");
        for (place, &index) in indices.iter().enumerate() {
            ensure!(
                (index as usize) < vertex_count,
                "index {place} is {index}, but there are {vertex_count} vertices"
            );
        }
        Ok(())
    }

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

/// One attribute of a mesh, seen as floats.
pub(super) struct Column<'a> {
    name: &'static str,
    pub width: usize,
    pub floats: &'a [f32],
}

impl Mesh {
    /// Triangles with no other attribute.
    pub fn new(positions: Vec<Vec3>, indices: Vec<u32>) -> Self {
        Self { positions, indices, ..Self::default() }
    }

    pub(super) fn columns(&self) -> [Column<'_>; 10] {
        fn column<'a, T: bytemuck::Pod>(name: &'static str, values: &'a [T]) -> Column<'a> {
            Column { name, width: size_of::<T>() / 4, floats: bytemuck::cast_slice(values) }
        }
        [
            column("position", &self.positions),
            column("normal", &self.normals),
            column("tangent", &self.tangents),
            column("UV", &self.uvs[0]),
            column("second UV", &self.uvs[1]),
            column("colour", &self.colors),
            column("attribute 0", &self.attributes[0]),
            column("attribute 1", &self.attributes[1]),
            column("attribute 2", &self.attributes[2]),
            column("attribute 3", &self.attributes[3]),
        ]
    }

    /// Which attributes are present; meshes that agree can share a batch.
    pub(crate) fn layout(&self) -> [bool; 10] {
        self.columns().map(|column| !column.floats.is_empty())
    }

    pub(crate) fn validate(&self) -> Result<()> {
        let count = self.positions.len();
        for Column { name, width, floats } in self.columns() {
            let found = floats.len() / width;
            ensure!(found == 0 || found == count, "{count} positions come with {found} {name} values");
            let bad = floats.iter().position(|float| !float.is_finite());
            ensure!(bad.is_none(), "the {name} of vertex {} is not finite", bad.unwrap_or(0) / width);
        }
        self.topology.validate(&self.indices, count)?;
        for (index, target) in self.morphs.iter().enumerate() {
            target.validate(count).at(format_args!("morph target {index}"))?;
        }
        Ok(())
    }

    /// Repairs what only affects shading, as exporters leave it on degenerate faces. Returns whether there
    /// was any.
    pub(crate) fn zero_what_is_not_finite(&mut self) -> bool {
        use bytemuck::cast_slice_mut as floats;
        let [uv0, uv1] = &mut self.uvs;
        let columns: [&mut [f32]; 5] = [
            floats(&mut self.normals),
            floats(&mut self.tangents),
            floats(uv0),
            floats(uv1),
            floats(&mut self.colors),
        ];
        columns.into_iter().flatten().filter(|float| !float.is_finite()).map(|float| *float = 0.0).count() > 0
    }

    /// Adds a mesh of the same layout.
    pub(super) fn append(&mut self, other: Self) {
        let base = self.positions.len() as u32;
        self.positions.extend(other.positions);
        self.normals.extend(other.normals);
        self.tangents.extend(other.tangents);
        self.colors.extend(other.colors);
        self.uvs.iter_mut().zip(other.uvs).for_each(|(own, other)| own.extend(other));
        self.attributes.iter_mut().zip(other.attributes).for_each(|(own, other)| own.extend(other));
        self.influences.append(&other.influences);
        self.indices.extend(other.indices.iter().map(|index| index + base));
        for mut target in other.morphs {
            target.vertices.iter_mut().for_each(|vertex| *vertex += base);
            self.morphs.push(target);
        }
        self.topology = other.topology;
    }

    pub(crate) fn triangles(&self) -> &[[u32; 3]] {
        if self.topology == Topology::Triangles { self.indices.as_chunks().0 } else { &[] }
    }
}

/// The listed values of an attribute, or none if the attribute is absent.
pub(super) fn gather<T: Copy>(values: &[T], picks: &[u32]) -> Vec<T> {
    if values.is_empty() { Vec::new() } else { picks.iter().map(|&pick| values[pick as usize]).collect() }
}

/// For each vertex, the sum of the area normals of the triangles around it.
pub(super) fn normal_sums(positions: &[Vec3], triangles: &[[u32; 3]]) -> Vec<Vec3> {
    let mut sums = vec![Vec3::ZERO; positions.len()];
    for &triangle in triangles {
        let normal = area_normal(positions, triangle);
        triangle.iter().for_each(|&vertex| sums[vertex as usize] += normal);
    }
    sums
}

/// A triangle's normal, as long as twice its area.
pub(crate) fn area_normal(positions: &[Vec3], triangle: [u32; 3]) -> Vec3 {
    let [a, b, c] = triangle.map(|vertex| positions[vertex as usize]);
    (b - a).cross(c - a)
}
