//! Meshes merged into what one draw call shows.

use super::{Mesh, Topology, VertexFormat};
use crate::{Aabb, MaterialId, PartId};
use glam::Vec3;
use std::ops::Range;

/// A part's mesh with one material, on its way into a batch.
#[derive(Clone, Debug)]
pub(crate) struct Piece {
    pub part: PartId,
    pub material: MaterialId,
    pub mesh: Mesh,
    /// Each vertex's number in the part's source data.
    pub sources: Vec<u32>,
    /// Each primitive's face number in the part's source data.
    pub faces: Vec<u32>,
    /// False for meshes that [have hubs](Mesh::has_hubs).
    pub is_regular: bool,
}

/// Primitives of one material, among vertices that other surfaces may use too.
#[derive(Clone)]
pub(crate) struct Surface {
    pub material: MaterialId,
    pub topology: Topology,
    pub indices: Vec<u32>,
}

/// The stretch of a batch that came from one piece.
#[derive(Clone, Debug)]
pub(crate) struct Section {
    pub part: PartId,
    pub material: MaterialId,
    pub vertices: Range<usize>,
    /// The bone that carries most of the section. It decides the winding and the sorting depth.
    pub anchor: Option<u32>,
    /// The middle of the rest vertices.
    pub center: Vec3,
}

/// How a batch's vertices name their bones.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) enum SkinForm {
    None,
    /// 8 bytes a vertex, with at most this many influences.
    Packed(u8),
    /// A slice of a list of bones and weights.
    Listed,
}

/// Vertices and indices that are drawn together: those of one material and skin.
#[derive(Clone, Debug)]
pub struct Batch {
    /// Influences count in the model's bones.
    pub(crate) mesh: Mesh,
    pub(crate) sections: Vec<Section>,
    /// Where each section's indices begin, and where the last ends.
    pub(crate) starts: Vec<usize>,
    /// The span of the model's bones that the vertices use.
    pub(crate) bones: Range<u32>,
    pub(crate) skin_form: SkinForm,
    pub(crate) format: VertexFormat,
    pub(crate) sources: Vec<u32>,
    faces: Vec<u32>,
}

impl Batch {
    /// Merges pieces that have the same layout and topology.
    pub(crate) fn new(pieces: Vec<Piece>, format: VertexFormat) -> Self {
        let (mut mesh, mut sections, mut starts) = (Mesh::default(), Vec::new(), vec![0]);
        let (mut sources, mut faces) = (Vec::new(), Vec::new());
        for piece in pieces {
            let first = mesh.positions.len();
            sections.push(Section {
                part: piece.part,
                material: piece.material,
                vertices: first..first + piece.mesh.positions.len(),
                anchor: heaviest_bone(&piece.mesh),
                center: Aabb::from_points(piece.mesh.positions.iter().copied()).center(),
            });
            mesh.append(piece.mesh);
            starts.push(mesh.indices.len());
            sources.extend(piece.sources);
            faces.extend(piece.faces);
        }
        let used = || mesh.influences.0.items.iter().map(|pair| pair.0);
        let bones = used().min().unwrap_or(0)..used().max().map_or(0, |last| last + 1);
        let skin_form = match mesh.influences.widest() {
            0 => SkinForm::None,
            widest @ 1..=4 if bones.len() <= 256 && (widest == 1 || format == VertexFormat::Compact) => {
                mesh.influences = mesh.influences.quantized();
                SkinForm::Packed(mesh.influences.widest() as u8)
            }
            _ => SkinForm::Listed,
        };
        Self { mesh, sections, starts, bones, skin_form, format, sources, faces }
    }

    /// The rest positions, after welding.
    pub fn positions(&self) -> &[Vec3] {
        &self.mesh.positions
    }

    /// The indices at full detail.
    pub fn indices(&self) -> &[u32] {
        &self.mesh.indices
    }

    /// What the indices describe.
    pub fn topology(&self) -> Topology {
        self.mesh.topology
    }

    /// The part that a vertex belongs to, and its number among the vertices given for that part.
    pub fn source_vertex(&self, vertex: usize) -> Option<(PartId, u32)> {
        let section = self.sections.partition_point(|section| section.vertices.end <= vertex);
        Some((self.sections.get(section)?.part, self.sources[vertex]))
    }

    /// The part that a triangle, line or point belongs to, and its number among the faces given for
    /// that part.
    pub fn source_face(&self, primitive: usize) -> Option<(PartId, u32)> {
        let face = *self.faces.get(primitive)?;
        let section = self.starts.partition_point(|&start| start <= primitive * self.topology().corners());
        Some((self.sections[section - 1].part, face))
    }
}

fn heaviest_bone(mesh: &Mesh) -> Option<u32> {
    let mut totals = foldhash::HashMap::<u32, f32>::default();
    mesh.influences.0.items.iter().for_each(|&(bone, weight)| *totals.entry(bone).or_default() += weight);
    totals.into_iter().max_by(|a, b| a.1.total_cmp(&b.1).then(b.0.cmp(&a.0))).map(|(bone, _)| bone)
}
