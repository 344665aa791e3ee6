//! Meshes merged into what one draw call shows.

use super::Gradients;
use super::clusters::Cell;
use super::{Level, Mesh, Topology, VertexFormat};
use crate::{Aabb, MaterialId, PartId};
use glam::{Affine3A, Vec3};
use std::ops::Range;
use std::sync::OnceLock;

/// A part's mesh with one material, on its way into a batch.
#[derive(Clone, Debug)]
pub(crate) struct Piece {
    pub part: PartId,
    pub material: MaterialId,
    pub mesh: Mesh,
    /// Each vertex's number in the part's source data.
    pub sources: Vec<u32>,
    /// Each primitive's polygon number in the part's source data.
    pub faces: Vec<u32>,
    /// False for meshes that [have hubs](Mesh::has_hubs).
    pub is_regular: bool,
    pub misses_as_given: usize,
}

impl Piece {
    pub fn new(part: PartId, material: MaterialId, mesh: Mesh, sources: Vec<u32>, faces: Vec<u32>) -> Self {
        Self { part, material, is_regular: !mesh.has_hubs(), mesh, sources, faces, misses_as_given: 0 }
    }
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
    pub is_regular: bool,
}

impl Section {
    /// Where a pose puts the section as a whole.
    pub fn placement(&self, palette: &[Affine3A]) -> Affine3A {
        self.anchor.and_then(|bone| palette.get(bone as usize)).copied().unwrap_or_default()
    }
}

/// How a batch's vertices name their bones.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) enum SkinForm {
    None,
    /// 8 bytes a vertex, with at most this many influences.
    Packed(u8),
    /// A slice of a list of bones and weights.
    Listed,
    /// The same with each weight's gradient.
    Sloped,
}

/// Vertices and indices that are drawn together: those of one material and skin.
#[derive(Clone, Debug)]
pub struct Batch {
    /// Influences count in the model's bones.
    pub(crate) mesh: Mesh,
    pub(crate) sections: Vec<Section>,
    /// Where each section's indices begin, and where the last ends.
    pub(crate) starts: Vec<usize>,
    /// The levels of detail after the first, from fine to coarse.
    pub(crate) coarser: Vec<Level>,
    /// The sections' distinct materials, in order: more than one only under a texture array.
    pub(crate) layers: Vec<MaterialId>,
    pub(crate) strips: bool,
    pub(crate) misses_as_given: usize,
    /// The span of the model's bones that the vertices use.
    pub(crate) bones: Range<u32>,
    pub(crate) skin_form: SkinForm,
    pub(crate) format: VertexFormat,
    /// These two are worked out when first needed.
    pub(super) gradients: OnceLock<Option<Gradients>>,
    pub(super) cells: OnceLock<Vec<Cell>>,
    pub(crate) sources: Vec<u32>,
    faces: Vec<u32>,
}

impl Batch {
    /// Merges pieces that have the same layout and topology.
    pub(crate) fn new(pieces: Vec<Piece>, format: VertexFormat, strips: bool) -> Self {
        let misses_as_given = pieces.iter().map(|piece| piece.misses_as_given).sum();
        let layers =
            Vec::from_iter(std::collections::BTreeSet::from_iter(pieces.iter().map(|piece| piece.material)));
        let (mut mesh, mut sections, mut starts) = (Mesh::default(), Vec::new(), vec![0]);
        let (mut sources, mut faces) = (Vec::new(), Vec::new());
        for piece in pieces {
            let first = mesh.positions.len();
            sections.push(Section {
                part: piece.part,
                material: piece.material,
                is_regular: piece.is_regular,
                vertices: first..first + piece.mesh.positions.len(),
                anchor: heaviest_bone(&piece.mesh),
                center: Aabb::from_points(piece.mesh.positions.iter().copied()).center(),
            });
            mesh.append(piece.mesh);
            starts.push(mesh.indices.len());
            sources.extend(piece.sources);
            faces.extend(piece.faces);
        }
        let (bones, skin_form, coarser) = (0..0, SkinForm::None, Vec::new());
        let mut batch = Self {
            mesh,
            sections,
            starts,
            coarser,
            layers,
            strips,
            misses_as_given,
            bones,
            skin_form,
            format,
            gradients: OnceLock::new(),
            cells: OnceLock::new(),
            sources,
            faces,
        };
        batch.choose_skin_form();
        batch
    }

    /// The mesh, to change. What was worked out from it is forgotten.
    pub(crate) fn edit(&mut self) -> &mut Mesh {
        (self.gradients, self.cells) = Default::default();
        &mut self.mesh
    }

    fn choose_skin_form(&mut self) {
        let influences = &mut self.mesh.influences;
        let used = || influences.0.items.iter().map(|pair| pair.0);
        self.bones = used().min().unwrap_or(0)..used().max().map_or(0, |last| last + 1);
        self.skin_form = match influences.widest() {
            0 => SkinForm::None,
            widest @ 1..=4
                if self.bones.len() <= 256 && (widest == 1 || self.format == VertexFormat::Compact) =>
            {
                *influences = influences.quantized();
                SkinForm::Packed(influences.widest() as u8)
            }
            _ => SkinForm::Listed,
        };
    }

    /// Binds some sections of a rigid or static batch to `bone`, and any that are still static to
    /// `otherwise`.
    pub(crate) fn carry(&mut self, sections: impl Iterator<Item = usize>, bone: u32, otherwise: u32) {
        sections.for_each(|section| self.sections[section].anchor = Some(bone));
        let vertices = |section: &mut Section| {
            std::iter::repeat_n([(*section.anchor.get_or_insert(otherwise), 1.0)], section.vertices.len())
        };
        self.edit().influences = self.sections.iter_mut().flat_map(vertices).collect();
        self.choose_skin_form();
    }

    /// Each section with its indices at full detail.
    pub(crate) fn section_indices(&self) -> impl Iterator<Item = (&Section, &[u32])> {
        self.sections.iter().zip(self.starts.windows(2).map(|range| &self.mesh.indices[range[0]..range[1]]))
    }

    pub(crate) fn level_count(&self) -> usize {
        1 + self.coarser.len()
    }

    /// The indices of a level of detail and where each section's begin. 0 is full detail.
    pub(crate) fn level(&self, level: usize) -> (&[u32], &[usize]) {
        match self.coarser[..level.min(self.coarser.len())].last() {
            Some(level) => (&level.indices, &level.starts),
            None => (&self.mesh.indices, &self.starts),
        }
    }

    /// The last 16-bit index is kept free to end strips.
    pub(crate) fn has_wide_indices(&self) -> bool {
        self.positions().len() + self.coarser.iter().map(|level| level.offsets.len()).sum::<usize>() > 0xffff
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

    /// The part that the triangle, line or point at `index` belongs to, and its number among the polygons
    /// given for that part.
    pub fn source_polygon(&self, index: usize) -> Option<(PartId, u32)> {
        let face = *self.faces.get(index)?;
        let section = self.starts.partition_point(|&start| start <= index * self.topology().corners());
        Some((self.sections[section - 1].part, face))
    }
}

fn heaviest_bone(mesh: &Mesh) -> Option<u32> {
    let mut totals = foldhash::HashMap::<u32, f32>::default();
    mesh.influences.0.items.iter().for_each(|&(bone, weight)| *totals.entry(bone).or_default() += weight);
    totals.into_iter().max_by(|a, b| a.1.total_cmp(&b.1).then(b.0.cmp(&a.0))).map(|(bone, _)| bone)
}
