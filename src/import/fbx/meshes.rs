//! Adds the mesh of a node to the model, as one part.

use super::convert;
use super::read::part_name;
use super::reader::{ImportedMaterial, Reader};
use super::skins::SceneSkin;
use crate::error::Result;
use crate::import::budget::WORKING_BYTES_PER_CORNER;
use crate::import::textures::{FLIP_V, linear_from_display};
use crate::mesh::PolygonMesh;
use crate::model::Binding;
use glam::{Vec2, Vec3};
use std::ops::Range;
use ufbx::{Face, Mesh, Node};

/// The memory of a source vertex and of one of its weights while their mesh is built.
const BYTES_PER_VERTEX: usize = 64;
const BYTES_PER_WEIGHT: usize = 24;

/// The smoothing group of every polygon. It matters only where a normal is missing.
const SMOOTH: u32 = 1;

impl Reader<'_, '_> {
    pub fn add_mesh(&mut self, node: &Node, mesh: &Mesh, skin: &SceneSkin) -> Result<()> {
        let name = part_name(node);
        self.reserve(mesh, name)?;
        if mesh.num_point_faces + mesh.num_line_faces > 0 {
            self.import
                .warn_ignored(format_args!("mesh {name:?}: faces with under three corners are left out"));
        }
        if mesh.skin_deformers.len() > 1 {
            self.import.warn_ignored(format_args!("mesh {name:?}: only the first of its skins is used"));
        }

        let mut polygons = PolygonMesh::new(mesh.vertices.iter().copied().map(convert::vec3).collect());
        let mut styles = Vec::new();
        let mut has_color_map = false;
        for (index, face) in mesh.faces.iter().enumerate().filter(|(_, face)| is_polygon(face)) {
            let material = self.face_material(node, mesh, index)?;
            has_color_map |= material.has_color_map;
            styles.push(material.id.into());
            polygons.add_polygon(&mesh.vertex_indices.as_ref()[corners_of(face)], SMOOTH);
        }
        read_normals_and_uvs(mesh, &mut polygons);
        // Under a texture, vertex colours mostly hold masks for an engine's shaders, and no tool shows them.
        if !has_color_map {
            read_colors(mesh, &mut polygons);
        }
        polygons.morphs = self.read_morph_targets(mesh)?;
        polygons.derives_morph_normals = true;

        let mut binding = self.joint_of(node).map_or(Binding::Static, Binding::Joint);
        if let Some(deformer) = mesh.skin_deformers.first() {
            polygons.influences = skin.influences(node, deformer, mesh.vertices.len());
            binding = Binding::Skin(skin.id);
        }
        let part = self.import.builder.add_part(name);
        self.import.builder.add_polygons_within(
            part,
            binding,
            &styles,
            polygons,
            &mut self.import.budget.bytes,
        )
    }

    /// Counts one use of a mesh against the limits.
    fn reserve(&mut self, mesh: &Mesh, name: &str) -> Result<()> {
        let budget = &mut self.import.budget;
        let weight_count = mesh.skin_deformers.first().map_or(0, |deformer| deformer.weights.len());
        budget.objects.spend(1)?;
        budget.vertices.spend(mesh.vertices.len())?;
        budget.indices.spend(mesh.num_indices.max(mesh.num_triangles.saturating_mul(3)))?;
        budget.bytes.spend(name.len())?;
        budget.bytes.spend_each(mesh.vertices.len(), BYTES_PER_VERTEX)?;
        budget.bytes.spend_each(weight_count, BYTES_PER_WEIGHT)?;
        budget.bytes.check(mesh.num_indices.saturating_mul(WORKING_BYTES_PER_CORNER))
    }

    /// Each use of a mesh may have materials of its own.
    fn face_material(&mut self, node: &Node, mesh: &Mesh, face: usize) -> Result<ImportedMaterial> {
        let slot = mesh.face_material.get(face).map_or(0, |&slot| slot as usize);
        let material = node.materials.get(slot).or(mesh.materials.get(slot));
        self.material(material.map(|material| &**material), mesh)
    }
}

fn is_polygon(face: &Face) -> bool {
    face.num_indices >= 3
}

fn corners_of(face: &Face) -> Range<usize> {
    let first = face.index_begin as usize;
    first..first + face.num_indices as usize
}

fn polygon_corners(mesh: &Mesh) -> impl Iterator<Item = usize> {
    mesh.faces.iter().filter(|face| is_polygon(face)).flat_map(corners_of)
}

/// Values that are not finite become zero, for which a normal is generated.
fn read_normals_and_uvs(mesh: &Mesh, polygons: &mut PolygonMesh) {
    if mesh.vertex_normal.exists {
        let normal = |corner: usize| convert::vec3(mesh.vertex_normal[corner]).normalize_or(Vec3::ZERO);
        polygons.normals = polygon_corners(mesh).map(normal).collect();
    }
    let uv_sets = mesh.uv_sets.iter().filter(|set| set.vertex_uv.exists);
    for (uvs, set) in polygons.uvs.iter_mut().zip(uv_sets) {
        for corner in polygon_corners(mesh) {
            let ufbx::Vec2 { x, y } = set.vertex_uv[corner];
            let uv = FLIP_V.transform_point2(Vec2::new(x as f32, y as f32));
            uvs.push(if uv.is_finite() { uv } else { Vec2::ZERO });
        }
    }
}

fn read_colors(mesh: &Mesh, polygons: &mut PolygonMesh) {
    if !mesh.vertex_color.exists {
        return;
    }
    for corner in polygon_corners(mesh) {
        let color = convert::vec4(mesh.vertex_color[corner]);
        polygons.colors.push(linear_from_display(color.truncate()).extend(1.0));
    }
}
