//! The vertex attributes of a primitive.

use super::draco::{self, Decompressed};
use super::primitives::Primitive;
use crate::error::{At, Result, ensure};
use crate::handle::MorphId;
use crate::import::gltf::data::elements::Elements;
use crate::import::gltf::reader::Reader;
use crate::import::gltf::schema::{deserialize, extension};
use crate::mesh::{Influences, Mesh};
use crate::model::SkinId;
use bytemuck::Pod;
use glam::{Vec3, Vec4};
use std::collections::BTreeMap;

/// What naming an attribute costs in the budget, however little data it has.
const BYTES_PER_ATTRIBUTE: usize = 1024;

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
        skin: Option<SkinId>,
    ) -> Result<Option<Vertices>> {
        let accessors: BTreeMap<String, usize> = deserialize(&primitive.raw["attributes"])?;
        let overhead = accessors.keys().map(|name| BYTES_PER_ATTRIBUTE + name.len()).sum();
        self.import.budget.bytes.spend(overhead)?;

        let Some(&positions) = accessors.get("POSITION") else { return Ok(None) };
        let vertex_count = self.accessor_count(positions)?;
        self.import.budget.vertices.spend(vertex_count).at("POSITION")?;

        let decompressed = match extension(primitive.raw, draco::EXTENSION)? {
            Some(compressed) => self.decompress_draco(&compressed, &accessors)?,
            None => Decompressed::default(),
        };
        let mut attributes = Attributes { accessors, decompressed: decompressed.attributes };

        let mut mesh = self.read_unskinned_mesh(primitive, &mut attributes)?;
        if skin.is_some() {
            mesh.influences = self.read_influences(&mut attributes, mesh.positions.len())?;
        }
        mesh.morphs = self.read_morph_targets(primitive, morphs, vertex_count)?;
        Ok(Some(Vertices { mesh, draco_indices: decompressed.indices }))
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

    /// The joints and weights of all sets together; empty if the primitive has none.
    fn read_influences(&mut self, attributes: &mut Attributes, vertex_count: usize) -> Result<Influences> {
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

        let mut influences = Influences::default();
        if !sets.is_empty() {
            for vertex in 0..vertex_count {
                influences.push(sets.iter().flat_map(|set| set.of_vertex(vertex)));
            }
        }
        Ok(influences)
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

/// Colours with three components are opaque.
fn to_rgba(colors: Elements<f32>) -> Result<Vec<Vec4>> {
    if colors.width != 3 {
        return colors.cast();
    }
    let colors: Vec<Vec3> = colors.cast()?;
    Ok(colors.iter().map(|rgb| rgb.extend(1.0)).collect())
}
