//! An OBJ file's vertices and faces, and the polygon meshes made from them.

use crate::import::textures::linear_from_display;
use crate::mesh::{PolygonMesh, polygon_normal};
use foldhash::HashMap;
use glam::{Vec2, Vec3, Vec4};

/// The smoothing group of faces that are shaded flat.
pub(super) const NO_SMOOTHING: u32 = 0;

/// Stands for a vertex without a colour until the colours are made linear.
const NO_COLOR: Vec4 = Vec4::ZERO;

/// A file with a brighter component than this has colours from 0 to 255, as scanners write them.
const BRIGHTEST_UNIT_COLOR: f32 = 2.0;

/// The vertex data of the whole file, and the groups of faces that index it.
#[derive(Default)]
pub(super) struct Geometry {
    pub positions: Vec<Vec3>,
    /// One colour for each position, up to the last position that has one.
    pub colors: Vec<Vec4>,
    pub uvs: Vec<Vec2>,
    pub normals: Vec<Vec3>,
    pub groups: Vec<Group>,
}

pub(super) struct Group {
    pub name: String,
    /// The corners of all the faces, face after face.
    pub corners: Vec<Corner>,
    pub faces: Vec<Face>,
}

pub(super) struct Face {
    pub corner_count: usize,
    pub smoothing_group: u32,
    /// The number that the material library gave the face's material.
    pub material: usize,
}

/// One corner of a face, as indices from 0 into the lists of [`Geometry`].
pub(super) struct Corner {
    pub position: u32,
    pub uv: Option<u32>,
    pub normal: Option<u32>,
}

impl Geometry {
    pub fn add_vertex(&mut self, position: Vec3, color: Option<Vec3>) {
        if let Some(color) = color {
            self.colors.resize(self.positions.len(), NO_COLOR);
            self.colors.push(color.max(Vec3::ZERO).extend(1.0));
        }
        self.positions.push(position);
    }

    /// Takes the colours from the file's scale to linear values. Vertices that have none become white.
    pub fn linearize_colors(&mut self) {
        let corners = self.groups.iter().flat_map(|group| &group.corners);
        let used = corners.filter_map(|corner| self.colors.get(corner.position as usize));
        let brightest = used.map(|color| color.truncate().max_element()).fold(0.0, f32::max);
        let white = if brightest > BRIGHTEST_UNIT_COLOR { 255.0 } else { 1.0 };
        for color in &mut self.colors {
            let linear = linear_from_display(color.truncate() / white).extend(1.0);
            *color = if *color == NO_COLOR { Vec4::ONE } else { linear };
        }
    }

    /// Takes from the corners the UVs and normals that the file lacks. Returns how many there were.
    pub fn drop_dangling_indices(&mut self) -> usize {
        let mut dangling_count = 0;
        for corner in self.groups.iter_mut().flat_map(|group| &mut group.corners) {
            for (index, count) in [(&mut corner.uv, self.uvs.len()), (&mut corner.normal, self.normals.len())]
            {
                if index.is_some_and(|index| index as usize >= count) {
                    *index = None;
                    dangling_count += 1;
                }
            }
        }
        dangling_count
    }

    /// Gives each smooth corner that has no normal the sum of the face normals around it. The faces may
    /// lie in several groups, so no group's own mesh could compute it.
    pub fn smooth_across_groups(&mut self) {
        // The index of the summed normal for each position and smoothing group.
        let mut shared_normals = HashMap::default();

        for group in &mut self.groups {
            let mut first_corner = 0;
            for face in &group.faces {
                let corners = &mut group.corners[first_corner..][..face.corner_count];
                first_corner += face.corner_count;
                if face.smoothing_group == NO_SMOOTHING {
                    continue;
                }

                let outline: Vec<Vec3> =
                    corners.iter().map(|corner| self.positions[corner.position as usize]).collect();
                let face_normal = polygon_normal(&outline);

                for corner in corners.iter_mut().filter(|corner| corner.normal.is_none()) {
                    let key = (corner.position, face.smoothing_group);
                    let index = *shared_normals.entry(key).or_insert(self.normals.len());
                    if index == self.normals.len() {
                        self.normals.push(Vec3::ZERO);
                    }
                    self.normals[index] += face_normal;
                    corner.normal = Some(index as u32);
                }
            }
        }
    }

    /// The file's vertices that a group's mesh holds, in ascending order. A file's only group keeps them all,
    /// under their own numbers; one of several has those that it uses.
    pub fn vertices_of(&self, group: &Group) -> Vec<u32> {
        if self.groups.len() == 1 {
            return (0..self.positions.len() as u32).collect();
        }

        let mut vertices: Vec<u32> = group.corners.iter().map(|corner| corner.position).collect();
        vertices.sort_unstable();
        vertices.dedup();
        vertices
    }

    /// The mesh of a group, given the `vertices` that [`Self::vertices_of`] returned for it.
    pub fn polygon_mesh(&self, group: &Group, vertices: &[u32]) -> PolygonMesh {
        let positions = vertices.iter().map(|&vertex| self.positions[vertex as usize]).collect();
        let mut mesh = PolygonMesh::new(positions);

        let index_in_mesh =
            |corner: &Corner| vertices.partition_point(|&vertex| vertex < corner.position) as u32;
        let indices: Vec<u32> = group.corners.iter().map(index_in_mesh).collect();
        let mut first_corner = 0;
        for face in &group.faces {
            mesh.add_polygon(&indices[first_corner..][..face.corner_count], face.smoothing_group);
            first_corner += face.corner_count;
        }

        let uv = |corner: &Corner| corner.uv.map(|index| self.uvs[index as usize]);
        let normal = |corner: &Corner| corner.normal.map(|index| self.normals[index as usize]);
        let color = |corner: &Corner| self.colors.get(corner.position as usize).copied();
        mesh.uvs[0] = corner_attribute(&group.corners, uv, Vec2::ZERO);
        mesh.normals = corner_attribute(&group.corners, normal, Vec3::ZERO);
        mesh.colors = corner_attribute(&group.corners, color, Vec4::ONE);
        mesh
    }
}

/// A value for every corner, with `default` for those that lack one. Empty if no corner has a value.
fn corner_attribute<T: Copy>(
    corners: &[Corner],
    value_of: impl Fn(&Corner) -> Option<T>,
    default: T,
) -> Vec<T> {
    if corners.iter().all(|corner| value_of(corner).is_none()) {
        return Vec::new();
    }
    corners.iter().map(|corner| value_of(corner).unwrap_or(default)).collect()
}
