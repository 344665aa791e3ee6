//! The vertices, indices and morph targets of one primitive.

use super::accessors::Values;
use super::document::{extension, parse};
use super::draco::Decompressed;
use super::{Reader, known};
use crate::error::{At, ensure};
use crate::{Influences, Mesh, MorphId, MorphTarget, Result, Topology};
use glam::{Vec3, Vec4};
use gltf::json::mesh::{Mode, Primitive};
use serde_json::Value;
use std::collections::BTreeMap;

/// A primitive's attributes, wherever they are stored.
struct Attributes {
    accessors: BTreeMap<String, usize>,
    decompressed: Decompressed,
}

impl Reader<'_, '_> {
    /// `uv_sets` says which of the file's UV sets become the mesh's two.
    pub(super) fn primitive(
        &mut self,
        primitive: &Primitive,
        raw: &Value,
        morphs: &[MorphId],
        uv_sets: [u32; 2],
        skinned: bool,
    ) -> Result<Mesh> {
        let accessors: BTreeMap<String, usize> = parse(&raw["attributes"])?;
        let Some(&positions) = accessors.get("POSITION") else { return Ok(Mesh::default()) };
        let count = self.accessor_count(positions)?;
        self.import.budget.vertices.spend(count, 1).at("POSITION")?;
        let decompressed = match extension(raw, "KHR_draco_mesh_compression")? {
            Some(compressed) => self.decompress(&compressed, &accessors)?,
            None => Decompressed::default(),
        };
        let from = &mut Attributes { accessors, decompressed };

        let mut mesh = Mesh::new(self.attribute(from, "POSITION", Values::typed)?, Vec::new());
        mesh.normals = self.attribute(from, "NORMAL", Values::typed)?;
        if !mesh.normals.is_empty() {
            mesh.tangents = self.attribute(from, "TANGENT", Values::typed)?;
        }
        for (uvs, set) in mesh.uvs.iter_mut().zip(uv_sets) {
            *uvs = self.attribute(from, &format!("TEXCOORD_{set}"), Values::typed)?;
        }
        mesh.colors = self.attribute(from, "COLOR_0", colors)?;
        if skinned {
            mesh.influences = self.influences(from, mesh.positions.len())?;
        }
        for (index, (target, &morph)) in primitive.targets.iter().flatten().zip(morphs).enumerate() {
            mesh.morphs.push(self.target(target, morph, count).at(format_args!("targets[{index}]"))?);
        }

        let stored = primitive.indices.map_or(Ok(count), |accessor| self.accessor_count(accessor.value()))?;
        self.import.budget.indices.spend(stored, 1).at("indices")?;
        (mesh.topology, mesh.indices) = match (from.decompressed.indices.take(), primitive.indices) {
            (Some(triangles), _) => (Topology::Triangles, triangles),
            (None, Some(accessor)) => {
                let order = self.values::<u32>(accessor.value()).and_then(Values::typed).at("indices")?;
                assemble(known(primitive.mode, "mode")?, order)
            }
            (None, None) => assemble(known(primitive.mode, "mode")?, (0..count as u32).collect()),
        };
        self.import.budget.indices.spend(mesh.indices.len().saturating_sub(stored), 1).at("indices")?;
        Ok(mesh)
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
