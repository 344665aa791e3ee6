//! A node's blend shapes, and the morph targets that they drive.

use super::primitives::Primitive;
use crate::error::{At, Result, WarningKind};
use crate::handle::MorphId;
use crate::import::budget::BYTES_PER_MORPH;
use crate::import::gltf::data::accessors::VertexOffset;
use crate::import::gltf::data::elements::Elements;
use crate::import::gltf::reader::Reader;
use crate::mesh::MorphTarget;
use glam::Vec3;
use gltf::json::{self, Accessor, Index};
use serde_json::Value;

/// The memory of one offset while its target is put together.
const WORKING_BYTES_PER_OFFSET: usize = 64;

impl Reader<'_, '_> {
    /// Gives a node its own blend shapes, since it has its own weights.
    pub(super) fn add_morphs(&mut self, node: &json::Node, mesh_index: usize) -> Result<Vec<MorphId>> {
        let mesh = self.document.meshes.get(mesh_index)?;
        let raw_mesh = &self.document.raw["meshes"][mesh_index];

        let count = mesh.primitives.iter().map(|primitive| targets_of(primitive).len()).max().unwrap_or(0);
        self.import.budget.objects.spend(count)?;
        self.import.budget.bytes.spend_each(count, BYTES_PER_MORPH)?;

        let rest_weights = node.weights.as_deref().or(mesh.weights.as_deref()).unwrap_or_default();
        let mut morphs = Vec::with_capacity(count);
        for index in 0..count {
            let name = target_name(raw_mesh, index).unwrap_or("");
            self.import.budget.bytes.spend(name.len())?;

            let rest_weight =
                rest_weights.get(index).copied().filter(|weight| weight.is_finite()).unwrap_or(0.0);
            let morph = self.import.builder.add_morph(name, rest_weight)?;
            morphs.push(morph);
        }
        Ok(morphs)
    }

    /// The targets of a primitive that change a vertex.
    pub(super) fn read_morph_targets(
        &mut self,
        primitive: &Primitive,
        morphs: &[MorphId],
        vertex_count: usize,
    ) -> Result<Vec<MorphTarget>> {
        let mut targets = Vec::new();
        for (index, (typed, &morph)) in targets_of(primitive.typed).iter().zip(morphs).enumerate() {
            if let Err(error) = self.check_target(typed, vertex_count) {
                self.warn_ignored(primitive, format_args!("targets[{index}]: {error}; it is left out"));
                continue;
            }
            let mut target = self.read_morph_target(typed, morph).at(format_args!("targets[{index}]"))?;
            if target.zero_non_finite() {
                self.warn_ignored(
                    primitive,
                    format_args!("targets[{index}]: offsets that are not finite are left out"),
                );
            }
            if !target.vertices.is_empty() {
                targets.push(target);
            }

            let of_surface = self.read_surface_target(primitive, index, morph, vertex_count);
            let location =
                format_args!("{}: targets[{index}]: its colours and UVs are left out", primitive.location);
            targets
                .extend(self.import.warn_on_error(WarningKind::Ignored, of_surface.at(location))?.flatten());
        }
        Ok(targets)
    }

    /// A further target for the colours and UVs of the one at `index`, if it has any.
    fn read_surface_target(
        &mut self,
        primitive: &Primitive,
        index: usize,
        morph: MorphId,
        vertex_count: usize,
    ) -> Result<Option<MorphTarget>> {
        let accessor_of =
            |name: &str| primitive.raw["targets"][index][name].as_u64().map(|accessor| accessor as usize);
        let mut target = MorphTarget::new(morph, []);
        if let Some(accessor) = accessor_of("COLOR_0") {
            self.check_shape(accessor, vertex_count, &[3, 4])?;
            let Elements { width, scalars } = self.read_elements::<f32>(accessor)?;
            let padded = |color: &[f32]| Vec3::from_slice(color).extend(color.get(3).copied().unwrap_or(0.0));
            target.colors = scalars.chunks(width).map(padded).collect();
        }
        for (uvs, set) in target.uvs.iter_mut().zip(primitive.uv_sets_to_read()) {
            if let Some(accessor) = accessor_of(&format!("TEXCOORD_{set}")) {
                self.check_shape(accessor, vertex_count, &[2])?;
                *uvs = self.read_floats(accessor)?;
            }
        }
        if !target.moves_colors_or_uvs() {
            return Ok(None);
        }

        self.import.budget.bytes.spend_each(vertex_count, WORKING_BYTES_PER_OFFSET)?;
        target.vertices = (0..vertex_count as u32).collect();
        target.validate(vertex_count)?;
        Ok(Some(target))
    }

    fn check_target(&self, typed: &json::mesh::MorphTarget, vertex_count: usize) -> Result<()> {
        for accessor in [typed.positions, typed.normals, typed.tangents].into_iter().flatten() {
            self.check_shape(accessor.value(), vertex_count, &[3])?;
        }
        Ok(())
    }

    fn read_morph_target(&mut self, typed: &json::mesh::MorphTarget, morph: MorphId) -> Result<MorphTarget> {
        self.import.budget.objects.spend(1)?;
        let positions = self.read_target_attribute(typed.positions)?;
        let normals = self.read_target_attribute(typed.normals)?;
        let tangents = self.read_target_attribute(typed.tangents)?;
        let offset_count = positions.len() + normals.len() + tangents.len();
        self.import.budget.bytes.check(offset_count.saturating_mul(WORKING_BYTES_PER_OFFSET))?;

        let all_offsets = positions.iter().chain(&normals).chain(&tangents);
        let mut vertices: Vec<u32> = all_offsets.map(|entry| entry.vertex).collect();
        vertices.sort();
        vertices.dedup();

        let mut target = MorphTarget::new(morph, []);
        target.positions = offsets_for(&vertices, &positions);
        target.normals = offsets_for(&vertices, &normals);
        target.tangents = offsets_for(&vertices, &tangents);
        target.vertices = vertices;
        Ok(target)
    }

    fn read_target_attribute(&mut self, accessor: Option<Index<Accessor>>) -> Result<Vec<VertexOffset>> {
        accessor.map_or(Ok(Vec::new()), |accessor| self.read_offsets(accessor.value()))
    }
}

fn targets_of(primitive: &json::mesh::Primitive) -> &[json::mesh::MorphTarget] {
    primitive.targets.as_deref().unwrap_or_default()
}

/// Blender puts the names on the mesh, and VRM tools on its primitives.
fn target_name(raw_mesh: &Value, index: usize) -> Option<&str> {
    let on_mesh = &raw_mesh["extras"]["targetNames"][index];
    let on_primitive = &raw_mesh["primitives"][0]["extras"]["targetNames"][index];
    on_mesh.as_str().or(on_primitive.as_str())
}

/// One offset for each of the sorted `vertices`, zero where `entries` has none. Empty if `entries` is.
fn offsets_for(vertices: &[u32], entries: &[VertexOffset]) -> Vec<Vec3> {
    if entries.is_empty() {
        return Vec::new();
    }

    let mut offsets = vec![Vec3::ZERO; vertices.len()];
    for entry in entries {
        let index = vertices.partition_point(|&vertex| vertex < entry.vertex);
        offsets[index] = entry.offset;
    }
    offsets
}
