//! The meshes on a scene's nodes: parts and blend shapes.

use super::primitives::Primitive;
use crate::error::At;
use crate::import::Import;
use crate::import::gltf::material::properties::Materials;
use crate::import::gltf::nodes::Node;
use crate::import::gltf::{Reader, item};
use crate::mesh::{Selector, Surface};
use crate::{Binding, MorphId, Result, SkinId};
use foldhash::HashMap;

impl Reader<'_, '_> {
    pub(in crate::import::gltf) fn meshes(&mut self, nodes: &mut [Node]) -> Result<()> {
        let mut materials = Materials::default();
        let mut skins = HashMap::default();
        for index in self.scene_nodes()? {
            self.node_mesh(index, nodes, &mut materials, &mut skins).at(format_args!("nodes[{index}]"))?;
        }
        Ok(())
    }

    fn node_mesh(
        &mut self,
        index: usize,
        nodes: &mut [Node],
        materials: &mut Materials,
        skins: &mut HashMap<usize, SkinId>,
    ) -> Result<()> {
        let node = &self.document.root.nodes[index];
        let Some(mesh_index) = node.mesh.map(|mesh| mesh.value()) else { return Ok(()) };
        let mesh = item(&self.document.root.meshes, mesh_index, "meshes")?;
        let name = node.name.as_deref().or(mesh.name.as_deref()).unwrap_or("");
        nodes[index].morphs = self.morphs(node, mesh_index)?;
        let skin = match node.skin.map(|skin| skin.value()) {
            Some(skin) if skins.contains_key(&skin) => Some(skins[&skin]),
            Some(skin) => Some(*skins.entry(skin).or_insert(self.skin(skin, nodes)?)),
            None => None,
        };
        let carriers = self.carriers(index, nodes[index].joint)?;
        let part = self.import.builder.add_part(name);
        self.import.budget.objects.spend(mesh.primitives.len(), carriers.len().max(1))?;
        self.import.budget.bytes.spend(name.len(), 1)?;
        let rigid: Vec<_> = carriers.into_iter().map(Binding::Joint).collect();

        let mut primitives = Vec::new();
        for (number, typed) in mesh.primitives.iter().enumerate() {
            let place = format!("meshes[{mesh_index}].primitives[{number}]");
            let (material, uv_sets) =
                self.material(typed.material.map(|m| m.value()), materials).at(&place)?;
            let raw = &self.document.raw["meshes"][mesh_index]["primitives"][number];
            primitives.push(Primitive { typed, raw, place, material, uv_sets });
        }
        for sharing in primitives.chunk_by(Primitive::shares_vertices_with) {
            let (vertices, surfaces) = self.primitives(sharing, &nodes[index].morphs, skin.is_some())?;
            let skinned = skin.filter(|_| !vertices.influences.is_empty()).map(|skin| [Binding::Skin(skin)]);
            let bindings = skinned.as_ref().map_or(&rigid[..], |skin| skin);
            let Import { budget, builder, .. } = &mut *self.import;
            budget.vertices.spend(vertices.positions.len(), bindings.len().saturating_sub(1))?;
            let mut charge = |selector: &Selector, surface: &Surface| {
                budget.indices.spend(surface.indices.len(), 1)?;
                budget.bytes.spend(selector.bytes(&surface.indices), 1)
            };
            builder.add_surfaces(part, bindings, vertices, &surfaces, &mut charge).at(&sharing[0].place)?;
        }
        Ok(())
    }

    /// Gives a node its own blend shapes, since it has its own weights.
    fn morphs(&mut self, node: &gltf::json::Node, mesh_index: usize) -> Result<Vec<MorphId>> {
        let (mesh, raw) = (&self.document.root.meshes[mesh_index], &self.document.raw["meshes"][mesh_index]);
        let count =
            mesh.primitives.iter().map(|primitive| primitive.targets.as_ref().map_or(0, Vec::len)).max();
        let count = count.unwrap_or(0);
        self.import.budget.objects.spend(count, 1)?;
        let weights = node.weights.as_deref().or(mesh.weights.as_deref()).unwrap_or_default();
        // Blender puts the names on the mesh, and VRM tools on its primitives.
        let names = [raw, &raw["primitives"][0]].map(|owner| &owner["extras"]["targetNames"]);
        let morph = |index: usize| {
            let name = names.iter().find_map(|names| names[index].as_str()).unwrap_or("");
            self.import.budget.bytes.spend(name.len(), 1)?;
            self.import.builder.add_morph(name, weights.get(index).copied().unwrap_or(0.0))
        };
        (0..count).map(morph).collect()
    }
}
