//! Adds the mesh of each node in the scene to the model as one part, with its skin and its `EXT_mesh_gpu_instancing`
//! copies.

use super::primitive::{Primitive, Vertices};
use super::reader::{ImportedSkin, Reader};
use super::schema::{enum_value, extension, item};
use crate::anim::Transform;
use crate::error::{At, Result, WarningKind, ensure};
use crate::handle::{JointId, MorphId, PartId};
use crate::import::budget::BYTES_PER_JOINT;
use crate::mesh::{Mesh, Surface, Topology};
use crate::model::Binding;
use glam::Mat4;
use gltf::json::Skin;
use gltf::json::mesh::Mode;
use serde::Deserialize;
use std::collections::BTreeMap;

/// The part that a node's primitives are added to, and what moves them.
struct Part {
    id: PartId,
    morphs: Vec<MorphId>,
    skin: Option<ImportedSkin>,
    /// For vertices that are not skinned: the joint of each copy of the mesh.
    rigid_bindings: Vec<Binding>,
}

impl Reader<'_, '_> {
    pub fn add_meshes(&mut self, nodes: &[usize]) -> Result<()> {
        for &index in nodes {
            if let Some(mesh) = self.document.nodes[index].mesh {
                self.add_node_mesh(index, mesh.value()).at(format_args!("nodes[{index}]"))?;
            }
        }
        Ok(())
    }

    fn add_node_mesh(&mut self, node_index: usize, mesh_index: usize) -> Result<()> {
        let part = self.add_part(node_index, mesh_index)?;
        let primitives = self.read_primitives(mesh_index)?;
        for group in primitives.chunk_by(Primitive::shares_vertices_with) {
            self.add_primitives(group, &part)?;
        }

        if self.document.nodes[node_index].weights.is_none() {
            self.nodes_with_mesh_weights.entry(mesh_index).or_default().push(node_index);
        }
        self.nodes[node_index].part = Some(part.id);
        self.nodes[node_index].morphs = part.morphs;
        Ok(())
    }

    /// Adds an empty part for a node's mesh, with the blend shapes, skin and joints that it needs.
    fn add_part(&mut self, node_index: usize, mesh_index: usize) -> Result<Part> {
        let node = &self.document.nodes[node_index];
        let mesh = self.document.meshes.get(mesh_index)?;

        let morphs = self.add_morphs(node, mesh_index)?;
        let skin = match node.skin {
            Some(skin) => Some(self.skin(skin.value())?),
            None => None,
        };
        let joints = self.mesh_joints(node_index)?;

        let name = node.name.as_deref().or(mesh.name.as_deref()).unwrap_or("");
        self.import.budget.objects.spend_each(mesh.primitives.len(), joints.len().max(1))?;
        self.import.budget.bytes.spend(name.len())?;

        let id = self.import.builder.add_part(name);
        self.import.builder.hang_part(id, self.nodes[node_index].joint);
        let rigid_bindings = joints.into_iter().map(Binding::Joint).collect();
        Ok(Part { id, morphs, skin, rigid_bindings })
    }

    /// Adds a group of primitives that share their vertices.
    fn add_primitives(&mut self, group: &[Primitive], part: &Part) -> Result<()> {
        let first = &group[0];
        let vertices = self.read_vertices(first, &part.morphs, part.skin.as_ref()).at(&first.location)?;
        let Some(Vertices { mut mesh, mut draco_indices }) = vertices else {
            self.warn_ignored(first, "it has no POSITION, and is left out");
            return Ok(());
        };

        let mut surfaces = Vec::new();
        for primitive in group {
            if lacks_uv_set(primitive, &mesh) {
                self.warn_ignored(primitive, "it lacks a UV set that its material's maps use");
            }
            let decompressed = draco_indices.take();
            let surface =
                self.read_surface(primitive, decompressed, mesh.positions.len()).at(&primitive.location)?;
            surfaces.push(surface);
        }

        if mesh.zero_unused_non_finite_positions(surfaces.iter().flat_map(|surface| &surface.indices)) {
            self.warn_ignored(first, "vertices that nothing uses are not finite, and are left out");
        }
        self.add_surfaces(part, mesh, &surfaces, &first.location)
    }

    fn add_surfaces(&mut self, part: &Part, mesh: Mesh, surfaces: &[Surface], location: &str) -> Result<()> {
        let bindings = match &part.skin {
            Some(skin) if !mesh.influences.is_empty() => &[Binding::Skin(skin.id)],
            _ => part.rigid_bindings.as_slice(),
        };

        // The first copy's vertices and indices were counted when they were read.
        let budget = &mut self.import.budget;
        let further_copies = bindings.len().saturating_sub(1);
        let index_count = surfaces.iter().map(|surface| surface.indices.len()).sum();
        budget.vertices.spend_each(further_copies, mesh.positions.len()).at(location)?;
        budget.indices.spend_each(further_copies, index_count).at(location)?;
        self.import.builder.add_surfaces(part.id, bindings, mesh, surfaces, &mut budget.bytes).at(location)
    }

    /// A skin of the file. It is added to the model on first use.
    pub(super) fn skin(&mut self, index: usize) -> Result<ImportedSkin> {
        if let Some(skin) = self.skins.get(&index) {
            return Ok(skin.clone());
        }

        let skin = self.add_skin(self.document.skins.get(index)?).at(format_args!("skins[{index}]"))?;
        if let Some(first) = skin.unbound_joints.first() {
            let message =
                format!("skins[{index}]: inverse bind matrix {first} is not finite, and is left out");
            self.import.builder.warn(WarningKind::Ignored, message);
        }
        self.skins.insert(index, skin.clone());
        Ok(skin)
    }

    fn add_skin(&mut self, skin: &Skin) -> Result<ImportedSkin> {
        let count = skin.joints.len();
        self.import.budget.bytes.spend_each(count, BYTES_PER_JOINT)?;
        let inverse_binds = match skin.inverse_bind_matrices {
            Some(accessor) => self.read_floats(accessor.value())?,
            None => vec![Mat4::IDENTITY; count],
        };
        let found = inverse_binds.len();
        ensure!(found >= count, "{count} joints come with {found} inverse bind matrices");

        let mut joints = Vec::with_capacity(count);
        let mut unbound_joints = Vec::new();
        for (node, mut inverse_bind) in skin.joints.iter().zip(inverse_binds) {
            // Exporters invert the matrix of a joint whose scale is zero.
            if !inverse_bind.is_finite() {
                unbound_joints.push(joints.len() as u32);
                inverse_bind = Mat4::IDENTITY;
            }
            joints.push((item(&self.nodes, node.value(), "nodes")?.joint, inverse_bind));
        }
        let id = self.import.builder.add_skin_with_inverse_binds(&joints)?;
        Ok(ImportedSkin { id, unbound_joints: unbound_joints.into() })
    }

    /// The joints that each carry a copy of a node's mesh: the node's own, or new ones if it is instanced.
    fn mesh_joints(&mut self, node: usize) -> Result<Vec<JointId>> {
        let node_joint = self.nodes[node].joint;
        let raw_node = &self.document.raw["nodes"][node];
        let Some(instancing) = extension(raw_node, "EXT_mesh_gpu_instancing")? else {
            return Ok(vec![node_joint]);
        };

        let mut joints = Vec::new();
        for transform in self.read_instance_transforms(&instancing)? {
            let added = self.import.builder.add_joint("", Some(node_joint), transform);
            let added = added.at(format_args!("nodes[{node}]: a copy is left out"));
            joints.extend(self.import.warn_on_error(WarningKind::Ignored, added)?);
        }
        Ok(joints)
    }

    fn read_instance_transforms(&mut self, instancing: &Instancing) -> Result<Vec<Transform>> {
        let count = self.instance_count(instancing)?;
        self.import.budget.objects.spend(count)?;
        self.import.budget.bytes.spend_each(count, BYTES_PER_JOINT)?;

        let mut transforms = vec![Transform::IDENTITY; count];
        if let Some(&accessor) = instancing.attributes.get("ROTATION") {
            let rotations = self.read_floats(accessor)?;
            for (transform, rotation) in transforms.iter_mut().zip(rotations) {
                transform.rotation = rotation;
            }
        }
        if let Some(&accessor) = instancing.attributes.get("SCALE") {
            let scales = self.read_floats(accessor)?;
            for (transform, scale) in transforms.iter_mut().zip(scales) {
                transform.scale = scale;
            }
        }
        if let Some(&accessor) = instancing.attributes.get("TRANSLATION") {
            let translations = self.read_floats(accessor)?;
            for (transform, translation) in transforms.iter_mut().zip(translations) {
                transform.translation = translation;
            }
        }
        Ok(transforms)
    }

    /// The length that all the attributes share; 1 if there are none.
    fn instance_count(&self, instancing: &Instancing) -> Result<usize> {
        let mut accessors = instancing.attributes.values();
        let Some(&first) = accessors.next() else { return Ok(1) };

        let count = self.accessor_count(first)?;
        for &accessor in accessors {
            ensure!(self.accessor_count(accessor)? == count, "its instance attributes differ in length");
        }
        Ok(count)
    }

    /// A primitive's checked indices and its material. `draco_indices` are triangles whatever its mode.
    pub(super) fn read_surface(
        &mut self,
        primitive: &Primitive,
        draco_indices: Option<Vec<u32>>,
        vertex_count: usize,
    ) -> Result<Surface> {
        let mode = enum_value(primitive.typed.mode, "mode")?;
        let material = primitive.material.id;

        let surface = if let Some(indices) = draco_indices {
            self.reserve_indices(indices.len())?;
            Surface { material, topology: Topology::Triangles, indices }
        } else {
            let stored_count = match primitive.typed.indices {
                Some(accessor) => self.accessor_count(accessor.value()).at("indices")?,
                None => vertex_count,
            };
            self.reserve_indices(listed_count(mode, stored_count))?;
            let stored = self.read_indices(primitive, vertex_count)?;
            Surface { material, topology: topology_of(mode), indices: to_list(mode, stored) }
        };

        surface.topology.validate(&surface.indices, vertex_count)?;
        Ok(surface)
    }

    /// The list is unrolled into memory that grows by doubling.
    fn reserve_indices(&mut self, count: usize) -> Result<()> {
        let budget = &mut self.import.budget;
        budget.indices.spend(count).at("indices")?;
        budget.bytes.check(count.saturating_mul(3 * size_of::<u32>())).at("indices")
    }

    /// The indices as stored. A primitive that has none draws its vertices in order.
    fn read_indices(&mut self, primitive: &Primitive, vertex_count: usize) -> Result<Vec<u32>> {
        if let Some(accessor) = primitive.typed.indices {
            let elements = self.read_elements::<u32>(accessor.value()).at("indices")?;
            return elements.cast().at("indices");
        }

        self.import.budget.bytes.spend_each(vertex_count, size_of::<u32>())?;
        Ok((0..vertex_count as u32).collect())
    }
}

/// Whether the primitive's material has a map whose UVs the mesh lacks.
fn lacks_uv_set(primitive: &Primitive, mesh: &Mesh) -> bool {
    let mut slots = primitive.material.uv_sets.iter().zip(&mesh.uvs);
    slots.any(|(needed_set, uvs)| needed_set.is_some() && uvs.is_empty())
}

#[derive(Deserialize)]
struct Instancing {
    /// The accessor of each attribute, with one element for each copy.
    attributes: BTreeMap<String, usize>,
}

fn topology_of(mode: Mode) -> Topology {
    match mode {
        Mode::Points => Topology::Points,
        Mode::Lines | Mode::LineStrip | Mode::LineLoop => Topology::Lines,
        Mode::Triangles | Mode::TriangleStrip | Mode::TriangleFan => Topology::Triangles,
    }
}

/// How many indices [`to_list`] makes of `stored_count`, at most.
fn listed_count(mode: Mode, stored_count: usize) -> usize {
    match mode {
        Mode::Points | Mode::Lines | Mode::Triangles => stored_count,
        Mode::LineStrip => stored_count.saturating_sub(1).saturating_mul(2),
        Mode::LineLoop => stored_count.saturating_mul(2),
        Mode::TriangleStrip | Mode::TriangleFan => stored_count.saturating_sub(2).saturating_mul(3),
    }
}

/// Unrolls strips, fans and loops. Indices left over at the end are dropped, as GL drops them.
fn to_list(mode: Mode, stored: Vec<u32>) -> Vec<u32> {
    let mut list = match mode {
        Mode::Points | Mode::Lines | Mode::Triangles => stored,
        Mode::LineStrip => unroll_line_strip(&stored),
        Mode::LineLoop => unroll_line_loop(stored),
        Mode::TriangleStrip => unroll_triangle_strip(&stored),
        Mode::TriangleFan => unroll_triangle_fan(&stored),
    };

    let left_over = list.len() % topology_of(mode).corners();
    list.truncate(list.len() - left_over);
    list
}

fn unroll_line_strip(strip: &[u32]) -> Vec<u32> {
    strip.windows(2).flatten().copied().collect()
}

fn unroll_line_loop(mut indices: Vec<u32>) -> Vec<u32> {
    if indices.len() > 2 {
        indices.push(indices[0]);
    }
    unroll_line_strip(&indices)
}

fn unroll_triangle_strip(strip: &[u32]) -> Vec<u32> {
    let mut list = Vec::new();
    for (triangle, &[a, b, c]) in strip.array_windows().enumerate() {
        // Every second triangle is flipped, so that all have the same winding.
        let corners = if triangle.is_multiple_of(2) { [a, b, c] } else { [a, c, b] };
        list.extend(corners);
    }
    list
}

fn unroll_triangle_fan(fan: &[u32]) -> Vec<u32> {
    let Some((&center, rim)) = fan.split_first() else { return Vec::new() };
    rim.array_windows().flat_map(|&[a, b]| [a, b, center]).collect()
}
