//! The vertices, indices and morph targets of one primitive.

use super::draco::Decompressed;
use crate::error::{At, ensure};
use crate::import::gltf::data::accessors::Values;
use crate::import::gltf::document::{extension, parse};
use crate::import::gltf::material::properties::UvSets;
use crate::import::gltf::{Reader, known};
use crate::mesh::Surface;
use crate::{Influences, Mesh, MorphId, MorphTarget, Result, Topology};
use crate::{MaterialId, WarningKind};
use glam::{Vec3, Vec4};
use gltf::json::mesh::Mode;
use serde_json::Value;
use std::collections::BTreeMap;

const DRACO: &str = "KHR_draco_mesh_compression";

/// A primitive's attributes, wherever they are stored.
struct Attributes {
    accessors: BTreeMap<String, usize>,
    decompressed: Decompressed,
}

pub(super) struct Primitive<'a> {
    pub typed: &'a gltf::json::mesh::Primitive,
    pub raw: &'a Value,
    pub place: String,
    pub material: MaterialId,
    pub uv_sets: UvSets,
}

impl Primitive<'_> {
    /// VRM tools give all of a mesh's primitives one set of accessors, which is then read once.
    pub fn shares_vertices_with(&self, other: &Self) -> bool {
        let same = |key: &str| self.raw[key] == other.raw[key];
        self.sets_read() == other.sets_read()
            && same("attributes")
            && same("targets")
            && same("extensions")
            && self.raw["extensions"][DRACO].is_null()
    }

    fn sets_read(&self) -> [usize; 2] {
        [0, 1].map(|slot| self.uv_sets[slot].unwrap_or(slot))
    }
}

impl Reader<'_, '_> {
    /// The vertices that some primitives share, and a surface for each of them.
    pub(super) fn primitives(
        &mut self,
        sharing: &[Primitive],
        morphs: &[MorphId],
        skinned: bool,
    ) -> Result<(Mesh, Vec<Surface>)> {
        let first = &sharing[0];
        let accessors: BTreeMap<String, usize> = parse(&first.raw["attributes"]).at(&first.place)?;
        self.import
            .budget
            .bytes
            .spend(accessors.keys().map(|name| 1024 + name.len()).sum(), 1)
            .at(&first.place)?;
        if !accessors.contains_key("POSITION") {
            self.ignore(first, "it has no POSITION, and is left out");
            return Ok(Default::default());
        }
        let from = &mut Attributes { accessors, decompressed: Decompressed::default() };
        let mesh = self.vertices(first, from, morphs, skinned).at(&first.place)?;
        let mut surfaces = Vec::new();
        for primitive in sharing {
            if primitive.uv_sets.iter().zip(&mesh.uvs).any(|(set, uvs)| set.is_some() && uvs.is_empty()) {
                self.ignore(primitive, "it lacks a UV set that its material's maps use");
            }
            surfaces.push(
                self.surface(primitive, from.decompressed.indices.take(), mesh.positions.len())
                    .at(&primitive.place)?,
            );
        }
        Ok((mesh, surfaces))
    }

    fn ignore(&mut self, primitive: &Primitive, cause: &str) {
        self.import.builder.warn(WarningKind::Ignored, format_args!("{}: {cause}", primitive.place));
    }

    fn vertices(
        &mut self,
        primitive: &Primitive,
        from: &mut Attributes,
        morphs: &[MorphId],
        skinned: bool,
    ) -> Result<Mesh> {
        let count = self.accessor_count(from.accessors["POSITION"])?;
        self.import.budget.vertices.spend(count, 1).at("POSITION")?;
        if let Some(compressed) = extension(primitive.raw, DRACO)? {
            from.decompressed = self.decompress(&compressed, &from.accessors)?;
        }
        let mut mesh = Mesh::new(self.attribute(from, "POSITION", Values::typed)?, Vec::new());
        mesh.normals = self.attribute(from, "NORMAL", Values::typed)?;
        if !mesh.normals.is_empty() {
            mesh.tangents = self.attribute(from, "TANGENT", Values::typed)?;
        }
        for (uvs, set) in mesh.uvs.iter_mut().zip(primitive.sets_read()) {
            *uvs = self.attribute(from, &format!("TEXCOORD_{set}"), Values::typed)?;
        }
        mesh.colors = self.attribute(from, "COLOR_0", colors)?;
        if mesh.zero_what_is_not_finite() {
            self.ignore(primitive, "normals, tangents, UVs or colours that are not finite were replaced");
        }
        if skinned {
            mesh.influences = self.influences(from, mesh.positions.len())?;
        }
        for (index, (target, &morph)) in primitive.typed.targets.iter().flatten().zip(morphs).enumerate() {
            let target = self.target(target, morph, count).at(format_args!("targets[{index}]"))?;
            mesh.morphs.extend(Some(target).filter(|target| !target.vertices.is_empty()));
        }
        let mut morphed =
            primitive.raw["targets"].as_array().into_iter().flatten().filter_map(Value::as_object).flatten();
        if morphed.any(|(name, _)| name.starts_with("COLOR") || name.starts_with("TEXCOORD")) {
            self.ignore(primitive, "its morph targets' colours and UVs are not applied");
        }
        Ok(mesh)
    }

    fn surface(
        &mut self,
        primitive: &Primitive,
        decompressed: Option<Vec<u32>>,
        vertex_count: usize,
    ) -> Result<Surface> {
        let mode = known(primitive.typed.mode, "mode")?;
        let (topology, indices) = match (decompressed, primitive.typed.indices) {
            (Some(triangles), _) => (Topology::Triangles, triangles),
            (None, Some(accessor)) => {
                assemble(mode, self.values::<u32>(accessor.value()).and_then(Values::typed).at("indices")?)
            }
            (None, None) => {
                self.import.budget.bytes.spend(vertex_count, 4)?;
                assemble(mode, (0..vertex_count as u32).collect())
            }
        };
        topology.validate(&indices, vertex_count)?;
        Ok(Surface { material: primitive.material, topology, indices })
    }

    /// An attribute's values; none if the primitive lacks it.
    fn attribute<V>(
        &mut self,
        from: &mut Attributes,
        name: &str,
        shape: fn(Values<f32>) -> Result<Vec<V>>,
    ) -> Result<Vec<V>> {
        match (from.decompressed.attributes.remove(name), from.accessors.get(name)) {
            (Some(values), _) => shape(values).at(name),
            (None, Some(&accessor)) => self.values(accessor).and_then(shape).at(name),
            (None, None) => Ok(Vec::new()),
        }
    }

    fn influences(&mut self, from: &mut Attributes, count: usize) -> Result<Influences> {
        let mut sets = Vec::new();
        while from.accessors.contains_key(&format!("JOINTS_{}", sets.len())) {
            let mut read = |kind: &str| {
                let name = format!("{kind}_{}", sets.len());
                let values: Vec<[f32; 4]> = self.attribute(from, &name, Values::typed)?;
                ensure!(
                    values.len() == count,
                    "{count} positions come with {} values in {name}",
                    values.len()
                );
                Ok(values)
            };
            let set = (read("JOINTS")?, read("WEIGHTS")?);
            sets.push(set);
        }
        let named =
            from.accessors.keys().filter(|name| name.starts_with("JOINTS_") || name.starts_with("WEIGHTS_"));
        ensure!(
            named.count() == 2 * sets.len(),
            "JOINTS_n and WEIGHTS_n must come in pairs, numbered from 0"
        );
        let vertex = |vertex: usize| {
            sets.iter().flat_map(move |(joints, weights)| {
                joints[vertex].map(|joint| joint as u32).into_iter().zip(weights[vertex])
            })
        };
        Ok((0..if sets.is_empty() { 0 } else { count }).map(vertex).collect())
    }

    fn target(
        &mut self,
        target: &gltf::json::mesh::MorphTarget,
        morph: MorphId,
        count: usize,
    ) -> Result<MorphTarget> {
        self.import.budget.objects.spend(1, 1)?;
        let mut moves: [Vec<(u32, Vec3)>; 3] = Default::default();
        for (moves, accessor) in moves.iter_mut().zip([target.positions, target.normals, target.tangents]) {
            if let Some(accessor) = accessor.map(|accessor| accessor.value()) {
                let found = self.accessor_count(accessor)?;
                ensure!(
                    found == count,
                    "{count} positions come with {found} offsets in accessors[{accessor}]"
                );
                *moves = self.offsets(accessor)?;
            }
        }
        let mut result = MorphTarget::new(morph, []);
        result.vertices = moves.iter().flatten().map(|&(vertex, _)| vertex).collect();
        result.vertices.sort();
        result.vertices.dedup();
        for (moves, offsets) in
            moves.iter().zip([&mut result.positions, &mut result.normals, &mut result.tangents])
        {
            if !moves.is_empty() {
                offsets.resize(result.vertices.len(), Vec3::ZERO);
                moves
                    .iter()
                    .for_each(|&(vertex, by)| offsets[result.vertices.partition_point(|&v| v < vertex)] = by);
            }
        }
        Ok(result)
    }
}

fn colors(values: Values<f32>) -> Result<Vec<Vec4>> {
    if values.width == 3 {
        Ok(values.typed::<Vec3>()?.iter().map(|rgb| rgb.extend(1.0)).collect())
    } else {
        values.typed()
    }
}

/// Unrolls strips, fans and loops. Indices left over at the end are dropped, as GL drops them.
fn assemble(mode: Mode, mut order: Vec<u32>) -> (Topology, Vec<u32>) {
    if mode == Mode::LineLoop && order.len() > 2 {
        order.push(order[0]);
    }
    let (topology, mut indices) = match mode {
        Mode::Points => (Topology::Points, order),
        Mode::Lines => (Topology::Lines, order),
        Mode::Triangles => (Topology::Triangles, order),
        Mode::LineStrip | Mode::LineLoop => (Topology::Lines, order.windows(2).flatten().copied().collect()),
        Mode::TriangleStrip => {
            let triangle = |(i, w): (usize, &[u32])| [w[0], w[1 + i % 2], w[2 - i % 2]];
            (Topology::Triangles, order.windows(3).enumerate().flat_map(triangle).collect())
        }
        Mode::TriangleFan => {
            (Topology::Triangles, order.windows(3).flat_map(|w| [w[1], w[2], order[0]]).collect())
        }
    };
    indices.truncate(indices.len() - indices.len() % topology.corners());
    (topology, indices)
}
