//! The vertex attributes of a primitive.

use super::draco::{self, Decompressed};
use super::primitives::Primitive;
use crate::error::{At, Result, WarningKind, ensure};
use crate::handle::MorphId;
use crate::import::gltf::data::elements::Elements;
use crate::import::gltf::reader::{ImportedSkin, Reader};
use crate::import::gltf::schema::{deserialize, extension};
use crate::mesh::{Influences, Mesh};
use bytemuck::Pod;
use glam::{Vec3, Vec4};
use std::collections::BTreeMap;

/// What naming an attribute costs in the budget, however little data it has.
const BYTES_PER_ATTRIBUTE: usize = 1024;

/// The attributes that only affect the look, by how their names start, with the widths that they may have.
const SHADING_ATTRIBUTES: [(&str, &[usize]); 4] =
    [("NORMAL", &[3]), ("TANGENT", &[4]), ("TEXCOORD_", &[2]), ("COLOR_0", &[3, 4])];

/// The memory of one vertex's four influences in a list that grows by doubling.
const BYTES_PER_INFLUENCE_SET: usize = 72;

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
