//! A mesh's primitives, with their vertex attributes and morph targets.

use super::accessors::{Elements, VertexOffset};
use super::draco::{self, Decompressed};
use super::reader::{ImportedMaterial, ImportedSkin, Reader};
use super::schema::{deserialize, extension};
use crate::error::{At, Result, WarningKind, ensure};
use crate::handle::MorphId;
use crate::import::budget::BYTES_PER_CHANNEL;
use crate::mesh::{Influences, Mesh, MorphTarget};
use crate::model::MemoryBudget;
use bytemuck::Pod;
use glam::{Vec3, Vec4};
use gltf::json::{self, Accessor, Index};
use serde_json::Value;
use std::collections::BTreeMap;
use std::fmt::Display;

/// What naming an attribute costs in the budget, however little data it has.
const BYTES_PER_ATTRIBUTE: usize = 1024;
/// The attributes that only affect the look, by how their names start, with the widths that they may have.
const SHADING_ATTRIBUTES: [(&str, &[usize]); 4] =
    [("NORMAL", &[3]), ("TANGENT", &[4]), ("TEXCOORD_", &[2]), ("COLOR_0", &[3, 4])];
/// The memory of one vertex's four influences in a list that grows by doubling.
const BYTES_PER_INFLUENCE_SET: usize = 72;
/// The memory of one offset while its target is put together.
const WORKING_BYTES_PER_OFFSET: usize = 64;

/// A primitive in both forms of the JSON, with its material.
pub(super) struct Primitive<'a> {
    pub typed: &'a json::mesh::Primitive,
    pub raw: &'a Value,
    /// The primitive's path in the JSON, for messages.
    pub location: String,
    pub material: ImportedMaterial,
}

impl Primitive<'_> {
    /// VRM tools give all of a mesh's primitives one set of accessors, which is then read once.
    pub fn shares_vertices_with(&self, other: &Self) -> bool {
        let same = |property: &str| self.raw[property] == other.raw[property];
        self.uv_sets_to_read() == other.uv_sets_to_read()
            && same("attributes")
            && same("targets")
            && [self, other].iter().all(|primitive| primitive.raw["extensions"][draco::EXTENSION].is_null())
    }

    /// The file's UV set for each of the mesh's slots. A slot that no map uses gets the set of its number.
    pub fn uv_sets_to_read(&self) -> [usize; 2] {
        std::array::from_fn(|slot| self.material.uv_sets[slot].unwrap_or(slot))
    }
}

impl<'a> Reader<'a, '_> {
    /// The primitives of a mesh. Their materials are added to the model.
    pub(super) fn read_primitives(&mut self, mesh: usize) -> Result<Vec<Primitive<'a>>> {
        let document = self.document;
        let mut primitives = Vec::new();
        for (index, typed) in document.meshes.get(mesh)?.primitives.iter().enumerate() {
            let raw = &document.raw["meshes"][mesh]["primitives"][index];
            let location = format!("meshes[{mesh}].primitives[{index}]");
            let material_index = typed.material.map(|material| material.value());
            let material = self.material(material_index, raw, &location).at(&location)?;
            primitives.push(Primitive { typed, raw, location, material });
        }
        Ok(primitives)
    }

    /// Warns that some of a primitive's data has no effect.
    pub(super) fn warn_ignored(&mut self, primitive: &Primitive, cause: impl Display) {
        self.import.builder.warn(WarningKind::Ignored, format_args!("{}: {cause}", primitive.location));
    }
}

pub(super) struct Vertices {
    /// A mesh with no indices.
    pub mesh: Mesh,
    /// Draco stores the triangles together with the vertices.
    pub draco_indices: Option<Vec<u32>>,
}

/// A primitive's attributes by name, wherever they are stored.
struct Attributes {
    accessors: BTreeMap<String, usize>,
    /// Attributes that Draco decoded, which take the place of their accessors' data.
    decompressed: BTreeMap<String, Elements<f32>>,
}

/// A `JOINTS_n` attribute and its `WEIGHTS_n`: four influences for each vertex.
struct InfluenceSet {
    joints: Vec<[f32; 4]>,
    weights: Vec<[f32; 4]>,
}

impl InfluenceSet {
    fn of_vertex(&self, vertex: usize) -> impl Iterator<Item = (u32, f32)> {
        let joints = self.joints[vertex].map(|joint| joint as u32);
        joints.into_iter().zip(self.weights[vertex])
    }
}

impl Reader<'_, '_> {
    /// A primitive's vertices and morph targets; `None` if it has no positions. Weights are read only if
    /// there is a `skin`.
    pub(super) fn read_vertices(
        &mut self,
        primitive: &Primitive,
        morphs: &[MorphId],
        skin: Option<&ImportedSkin>,
    ) -> Result<Option<Vertices>> {
        let mut accessors: BTreeMap<String, usize> = deserialize(&primitive.raw["attributes"])?;
        let overhead = accessors.keys().map(|name| BYTES_PER_ATTRIBUTE + name.len()).sum();
        self.import.budget.bytes.spend(overhead)?;

        let Some(&positions) = accessors.get("POSITION") else { return Ok(None) };
        let vertex_count = self.accessor_count(positions)?;
        self.import.budget.vertices.spend(vertex_count).at("POSITION")?;
        self.drop_damaged_attributes(primitive, &mut accessors, vertex_count);

        let decompressed = match extension(primitive.raw, draco::EXTENSION)? {
            Some(compressed) => self.decompress_draco(&compressed, &accessors)?,
            None => Decompressed::default(),
        };
        let mut attributes = Attributes { accessors, decompressed: decompressed.attributes };

        let mut mesh = self.read_unskinned_mesh(primitive, &mut attributes)?;
        if let Some(skin) = skin {
            let mut sets = self.read_influence_sets(&mut attributes, mesh.positions.len())?;
            self.zero_non_finite_weights(primitive, &mut sets);
            mesh.influences = merge_influence_sets(&sets, skin)?;
        }
        mesh.morphs = self.read_morph_targets(primitive, morphs, vertex_count)?;
        Ok(Some(Vertices { mesh, draco_indices: decompressed.indices }))
    }

    fn drop_damaged_attributes(
        &mut self,
        primitive: &Primitive,
        accessors: &mut BTreeMap<String, usize>,
        vertex_count: usize,
    ) {
        for (name, accessor) in accessors.clone() {
            if let Some((_, widths)) = SHADING_ATTRIBUTES.iter().find(|(start, _)| name.starts_with(start))
                && let Err(error) = self.check_shape(accessor, vertex_count, widths)
            {
                self.warn_ignored(primitive, format_args!("{name}: {error}; it is left out"));
                accessors.remove(&name);
            }
        }
    }

    /// Positions, normals, tangents, UVs and colours.
    fn read_unskinned_mesh(&mut self, primitive: &Primitive, attributes: &mut Attributes) -> Result<Mesh> {
        let positions = self.read_attribute(attributes, "POSITION")?;
        let mut mesh = Mesh::new(positions, Vec::new());

        mesh.normals = self.read_attribute(attributes, "NORMAL")?;
        // glTF says to ignore tangents that come without normals.
        if !mesh.normals.is_empty() {
            mesh.tangents = self.read_attribute(attributes, "TANGENT")?;
        }
        for (uvs, set) in mesh.uvs.iter_mut().zip(primitive.uv_sets_to_read()) {
            *uvs = self.read_attribute(attributes, &format!("TEXCOORD_{set}"))?;
        }
        if let Some(colors) = self.take_elements(attributes, "COLOR_0")? {
            mesh.colors = to_rgba(colors).at("COLOR_0")?;
        }

        let replaced_any = mesh.zero_non_finite();
        if replaced_any {
            self.warn_ignored(
                primitive,
                "normals, tangents, UVs or colours that are not finite were replaced",
            );
        }
        Ok(mesh)
    }

    fn read_influence_sets(
        &mut self,
        attributes: &mut Attributes,
        vertex_count: usize,
    ) -> Result<Vec<InfluenceSet>> {
        let mut sets = Vec::new();
        while attributes.accessors.contains_key(&format!("JOINTS_{}", sets.len())) {
            let set = sets.len();
            let joints = self.read_skin_attribute(attributes, &format!("JOINTS_{set}"), vertex_count)?;
            let weights = self.read_skin_attribute(attributes, &format!("WEIGHTS_{set}"), vertex_count)?;
            sets.push(InfluenceSet { joints, weights });
        }

        let names = attributes.accessors.keys();
        let skin_attributes =
            names.filter(|name| name.starts_with("JOINTS_") || name.starts_with("WEIGHTS_"));
        ensure!(
            skin_attributes.count() == 2 * sets.len(),
            "JOINTS_n and WEIGHTS_n must come in pairs, numbered from 0"
        );

        self.import.budget.bytes.check(vertex_count.saturating_mul(sets.len() * BYTES_PER_INFLUENCE_SET))?;
        Ok(sets)
    }

    /// Exporters divide 0 by 0 when they normalise a vertex that has no weight.
    fn zero_non_finite_weights(&mut self, primitive: &Primitive, sets: &mut [InfluenceSet]) {
        let mut count = 0;
        for weight in sets.iter_mut().flat_map(|set| set.weights.as_flattened_mut()) {
            if !weight.is_finite() {
                *weight = 0.0;
                count += 1;
            }
        }
        if count > 0 {
            let message = format!("{}: {count} weights that are not finite count as 0", primitive.location);
            self.import.builder.warn(WarningKind::Weights, message);
        }
    }

    fn read_skin_attribute(
        &mut self,
        attributes: &mut Attributes,
        name: &str,
        vertex_count: usize,
    ) -> Result<Vec<[f32; 4]>> {
        let values = self.read_attribute(attributes, name)?;
        let found = values.len();
        ensure!(found == vertex_count, "{vertex_count} positions come with {found} values in {name}");
        Ok(values)
    }

    /// An attribute's values; empty if the primitive lacks it.
    fn read_attribute<V: Pod>(&mut self, attributes: &mut Attributes, name: &str) -> Result<Vec<V>> {
        match self.take_elements(attributes, name)? {
            Some(elements) => elements.cast().at(name),
            None => Ok(Vec::new()),
        }
    }

    /// Moves an attribute out of the decompressed data, or else reads its accessor.
    fn take_elements(&mut self, attributes: &mut Attributes, name: &str) -> Result<Option<Elements<f32>>> {
        let decompressed = attributes.decompressed.remove(name);
        if decompressed.is_some() {
            return Ok(decompressed);
        }

        let Some(&accessor) = attributes.accessors.get(name) else { return Ok(None) };
        let elements = self.read_elements(accessor).at(name)?;
        Ok(Some(elements))
    }

    /// Gives a node its own blend shapes, since it has its own weights.
    pub(super) fn add_morphs(&mut self, node: &json::Node, mesh_index: usize) -> Result<Vec<MorphId>> {
        let mesh = self.document.meshes.get(mesh_index)?;
        let raw_mesh = &self.document.raw["meshes"][mesh_index];

        let count = mesh.primitives.iter().map(|primitive| targets_of(primitive).len()).max().unwrap_or(0);
        self.import.budget.objects.spend(count)?;
        self.import.budget.bytes.spend_each(count, BYTES_PER_CHANNEL)?;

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
        self.import.budget.bytes.borrow(offset_count.saturating_mul(WORKING_BYTES_PER_OFFSET))?;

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

/// The joints and weights of all sets together; empty if there are none.
fn merge_influence_sets(sets: &[InfluenceSet], skin: &ImportedSkin) -> Result<Influences> {
    let mut influences = Influences::default();
    for vertex in 0..sets.first().map_or(0, |set| set.joints.len()) {
        let of_vertex = || sets.iter().flat_map(|set| set.of_vertex(vertex));
        for (joint, weight) in of_vertex() {
            ensure!(
                weight <= 0.0 || skin.unbound_joints.binary_search(&joint).is_err(),
                "vertex {vertex} follows joint {joint}, whose inverse bind matrix is not finite"
            );
        }
        influences.push(of_vertex());
    }
    Ok(influences)
}

/// Colours with three components are opaque.
fn to_rgba(colors: Elements<f32>) -> Result<Vec<Vec4>> {
    if colors.width != 3 {
        return colors.cast();
    }
    let colors: Vec<Vec3> = colors.cast()?;
    Ok(colors.iter().map(|rgb| rgb.extend(1.0)).collect())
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
