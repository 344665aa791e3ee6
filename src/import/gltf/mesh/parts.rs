//! Adds the mesh of each node in the scene to the model, as one part.

use super::primitives::Primitive;
use super::vertices::Vertices;
use crate::error::{At, Result};
use crate::handle::{MorphId, PartId};
use crate::import::gltf::reader::{ImportedSkin, Reader};
use crate::mesh::{Mesh, Surface};
use crate::model::Binding;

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
}

/// Whether the primitive's material has a map whose UVs the mesh lacks.
fn lacks_uv_set(primitive: &Primitive, mesh: &Mesh) -> bool {
    let mut slots = primitive.material.uv_sets.iter().zip(&mesh.uvs);
    slots.any(|(needed_set, uvs)| needed_set.is_some() && uvs.is_empty())
}
