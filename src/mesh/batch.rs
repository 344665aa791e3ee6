//! Meshes merged into what one draw call shows, with their triangles grouped by bone for ray tests.

use super::gradients::{Gradients, Normals};
use super::influences::Influences;
use super::mesh::{Mesh, Topology};
use super::pack::format::{MAX_PACKED_BONES, MAX_PACKED_INFLUENCES, VertexFormat, quantize_weights};
use super::piece::Piece;
use super::selector::{Selection, Selector};
use crate::bounds::Aabb;
use crate::handle::{JointId, MaterialId, PartId};
use glam::{Affine3A, Vec3, Vec4};
use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::sync::OnceLock;

/// The most vertices that 16-bit indices can name. The last index is kept free to end strips.
const MAX_16_BIT_VERTICES: usize = u16::MAX as usize;

/// The range of a batch that came from one piece.
#[derive(Clone, Debug)]
pub(crate) struct Section {
    pub part: PartId,
    pub material: MaterialId,
    pub vertices: Range<usize>,
    /// The bone with the most weight in the section. It decides the winding and the sorting depth.
    pub main_bone: Option<u32>,
    /// The middle of the rest vertices.
    pub center: Vec3,
    /// Whether it has too many [`corner_pairs`](super::weld::corner_pairs) for the optimisers.
    pub has_high_valence: bool,
    /// Whether its primitives stay in the order in which they were given, as blending needs.
    pub keeps_order: bool,
    /// A view draws it only if their masks share a bit.
    pub layer_mask: u32,
    /// In a garment, the joint whose visibility it shares. Elsewhere its part has that.
    pub switch: Option<JointId>,
}

impl Section {
    /// The matrix of the section's main bone, which stands for the pose of the entire section.
    pub fn main_bone_matrix(&self, palette: &[Affine3A]) -> Affine3A {
        self.main_bone.and_then(|bone| palette.get(bone as usize)).copied().unwrap_or_default()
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
    /// A slice of a list of bones, weights and weight gradients.
    ListedWithGradients,
}

/// Vertices and indices that are drawn together: those of one material and skin.
#[derive(Clone, Debug)]
pub struct Batch {
    /// The merged pieces. Their influences index the model's bones.
    pub(crate) mesh: Mesh,
    pub(crate) sections: Vec<Section>,
    /// Where each section's indices begin, and where the last ends.
    pub(crate) section_starts: Vec<usize>,
    /// For a proxy, what each material's colour is multiplied by at each vertex. It begins the table.
    pub(super) material_shares: Vec<Vec4>,
    /// The sections' distinct materials, in order: more than one only under a texture array.
    pub(crate) materials: Vec<MaterialId>,
    pub(super) prefers_strips: bool,
    /// Vertex cache misses before the triangles were reordered.
    pub(crate) misses_as_given: usize,
    /// The span of the model's bones that the vertices use.
    pub(crate) bones: Range<u32>,
    pub(crate) skin_form: SkinForm,
    pub(crate) format: VertexFormat,
    /// Computed on first use.
    gradients: OnceLock<Option<Gradients>>,
    /// Computed on first use.
    clusters: OnceLock<Vec<TriangleCluster>>,
    /// Each vertex's number in its part's source data.
    pub(super) source_vertices: Vec<u32>,
    /// Each primitive's polygon number in its part's source data.
    pub(super) source_polygons: Vec<u32>,
}

impl Batch {
    /// The rest positions, after welding.
    pub fn positions(&self) -> &[Vec3] {
        &self.mesh.positions
    }

    /// The indices.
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
        let part = self.sections.get(section)?.part;
        Some((part, self.source_vertices[vertex]))
    }

    /// The part that the triangle, line or point at `index` belongs to, and its number among the polygons
    /// given for that part.
    pub fn source_polygon(&self, index: usize) -> Option<(PartId, u32)> {
        let polygon = *self.source_polygons.get(index)?;
        let first_index = index * self.topology().corners();
        let section = self.section_starts.partition_point(|&start| start <= first_index) - 1;
        Some((self.sections[section].part, polygon))
    }

    /// Merges pieces that have the same layout and topology.
    pub(crate) fn new(pieces: Vec<Piece>, format: VertexFormat, prefers_strips: bool) -> Self {
        let materials: BTreeSet<MaterialId> = pieces.iter().map(|piece| piece.material).collect();
        let mut batch = Self {
            mesh: Mesh::default(),
            sections: Vec::new(),
            section_starts: vec![0],
            material_shares: Vec::new(),
            materials: materials.into_iter().collect(),
            prefers_strips,
            misses_as_given: 0,
            bones: 0..0,
            skin_form: SkinForm::None,
            format,
            gradients: OnceLock::new(),
            clusters: OnceLock::new(),
            source_vertices: Vec::new(),
            source_polygons: Vec::new(),
        };

        for piece in pieces {
            batch.add_section(piece);
        }
        batch.choose_skin_form();
        batch
    }

    /// A batch of some of this one's sections.
    pub(super) fn with_sections(&self, sections: &[usize]) -> Self {
        let selector = Selector::new(&self.mesh);
        let mut pieces = Vec::new();
        for &index in sections {
            let section = &self.sections[index];
            let vertices: Vec<u32> = section.vertices.clone().map(|vertex| vertex as u32).collect();
            let mut mesh = selector.gather(&vertices);

            let indices = self.section_starts[index]..self.section_starts[index + 1];
            let corners = self.topology().corners();
            let source_polygons =
                self.source_polygons[indices.start / corners..indices.end / corners].to_vec();
            mesh.indices = self.mesh.indices[indices].iter().map(|index| index - vertices[0]).collect();

            let source_vertices = self.source_vertices[section.vertices.clone()].to_vec();
            let piece = Piece::new(section.part, section.material, mesh, source_vertices, source_polygons);
            pieces.push(Piece { keeps_order: section.keeps_order, ..piece });
        }
        Self::new(pieces, self.format, self.prefers_strips)
    }

    /// Whether any primitives of a material may be drawn out of the order in which they were given.
    pub(crate) fn is_reordered(&self, material: MaterialId) -> bool {
        let corners = self.topology().corners();
        self.sections.iter().zip(self.section_starts.array_windows()).any(|(section, &[start, end])| {
            let is_in_order =
                !self.prefers_strips && self.source_polygons[start / corners..end / corners].is_sorted();
            section.material == material && !section.keeps_order && !is_in_order
        })
    }

    /// Puts the primitives of a material back into the order in which they were given.
    pub(crate) fn restore_order(&mut self, material: MaterialId) {
        let corners = self.topology().corners();
        for (section, &[start, end]) in self.sections.iter_mut().zip(self.section_starts.array_windows()) {
            if section.material != material {
                continue;
            }
            let polygons = &mut self.source_polygons[start / corners..end / corners];
            let mut order: Vec<usize> = (0..polygons.len()).collect();
            order.sort_by_key(|&primitive| polygons[primitive]);
            polygons.sort_unstable();

            let indices = &mut self.mesh.indices[start..end];
            let ordered: Vec<u32> = order
                .iter()
                .flat_map(|primitive| &indices[primitive * corners..][..corners])
                .copied()
                .collect();
            indices.copy_from_slice(&ordered);
            section.keeps_order = true;
        }
        self.clusters = OnceLock::new();
    }

    fn add_section(&mut self, piece: Piece) {
        let first_vertex = self.mesh.positions.len();
        self.sections.push(Section {
            part: piece.part,
            material: piece.material,
            vertices: first_vertex..first_vertex + piece.mesh.positions.len(),
            main_bone: piece.mesh.influences.heaviest_bone(),
            center: Aabb::from_points(piece.mesh.positions.iter().copied()).center(),
            has_high_valence: piece.corner_pairs.is_none(),
            keeps_order: piece.keeps_order,
            layer_mask: piece.layer_mask,
            switch: piece.switch,
        });

        self.mesh.append(piece.mesh);
        self.section_starts.push(self.mesh.indices.len());
        self.source_vertices.extend(piece.source_vertices);
        self.source_polygons.extend(piece.source_polygons);
        self.misses_as_given += piece.misses_as_given;
    }

    /// Picks the smallest form that holds the influences, and rounds the weights if that form does.
    pub(super) fn choose_skin_form(&mut self) {
        self.bones = self.mesh.influences.bone_range();

        let per_vertex = self.mesh.influences.max_per_vertex();
        let fits_packed = per_vertex <= MAX_PACKED_INFLUENCES
            && self.bones.len() <= MAX_PACKED_BONES
            && !self.has_dual_quaternions();
        let may_round = per_vertex == 1 || self.format == VertexFormat::Compact;

        if per_vertex == 0 {
            self.skin_form = SkinForm::None;
        } else if fits_packed && may_round {
            self.mesh.influences = quantize_weights(&self.mesh.influences);
            self.skin_form = SkinForm::Packed(self.mesh.influences.max_per_vertex() as u8);
        } else {
            self.skin_form = SkinForm::Listed;
        }
    }

    pub(crate) fn has_dual_quaternions(&self) -> bool {
        !self.mesh.influences.duals.is_empty()
    }

    /// Gives all vertices one share of dual-quaternion skinning, with no margins yet.
    pub(crate) fn set_dual_share(&mut self, share: f32) {
        let shares = vec![share; self.positions().len()];
        self.edit().influences.set_dual_shares(&shares);
        self.choose_skin_form();
    }

    /// The mesh, to change. The gradients and clusters that were computed from it are dropped.
    pub(crate) fn edit(&mut self) -> &mut Mesh {
        self.gradients = OnceLock::new();
        self.clusters = OnceLock::new();
        &mut self.mesh
    }

    /// Binds some sections of a rigid or static batch to `bone`, and any that are still static to
    /// `fallback_bone`.
    pub(crate) fn bind_sections(
        &mut self,
        sections: impl Iterator<Item = usize>,
        bone: u32,
        fallback_bone: u32,
    ) {
        for section in sections {
            self.sections[section].main_bone = Some(bone);
        }

        let mut influences = Influences::default();
        for section in &mut self.sections {
            let main_bone = section.main_bone.unwrap_or(fallback_bone);
            section.main_bone = Some(main_bone);
            for _ in section.vertices.clone() {
                influences.push([(main_bone, 1.0)]);
            }
        }

        self.edit().influences = influences;
        self.choose_skin_form();
    }

    /// The weight gradients, if `normals` asks for them and any is not zero.
    pub(crate) fn gradients(&self, normals: Normals) -> Option<&Gradients> {
        if normals != Normals::Accurate || self.bones.len() <= 1 || self.mesh.normals.is_empty() {
            return None;
        }
        self.gradients.get_or_init(|| Gradients::new(&self.mesh)).as_ref()
    }

    /// The triangles, clustered by section and bone.
    pub(crate) fn clusters(&self) -> &[TriangleCluster] {
        self.clusters.get_or_init(|| cluster_by_bone(&self.mesh, &self.section_starts))
    }

    /// Each section with its indices.
    pub(crate) fn section_indices(&self) -> impl Iterator<Item = (&Section, &[u32])> {
        self.sections
            .iter()
            .zip(self.section_starts.array_windows().map(|&[start, end]| &self.mesh.indices[start..end]))
    }

    pub(crate) fn has_wide_indices(&self) -> bool {
        self.positions().len() > MAX_16_BIT_VERTICES
    }

    pub(crate) fn with_material_shares(self, material_shares: Vec<Vec4>) -> Self {
        Self { material_shares, ..self }
    }

    /// This batch with a section for each layer mask that `mask_of` gives a section's primitives.
    pub(crate) fn with_layer_masks(&self, mask_of: impl Fn(&Section, &[u32]) -> u32) -> Self {
        let mut selector = Selector::new(&self.mesh);
        let mut source_polygons = self.source_polygons.iter();
        let mut pieces = Vec::new();
        for (section, indices) in self.section_indices() {
            let mut by_mask = BTreeMap::<u32, Primitives>::new();
            for (primitive, &polygon) in indices.chunks(self.topology().corners()).zip(&mut source_polygons) {
                let primitives = by_mask.entry(mask_of(section, primitive)).or_default();
                primitives.indices.extend(primitive);
                primitives.source_polygons.push(polygon);
            }

            for (layer_mask, Primitives { indices, source_polygons }) in by_mask {
                let Selection { mesh, used_vertices } = selector.select(indices, self.topology());
                let source_vertices =
                    used_vertices.iter().map(|&vertex| self.source_vertices[vertex as usize]).collect();
                let piece =
                    Piece::new(section.part, section.material, mesh, source_vertices, source_polygons);
                pieces.push(Piece {
                    keeps_order: section.keeps_order,
                    layer_mask,
                    switch: section.switch,
                    ..piece
                });
            }
        }
        let mut batch = Self::new(pieces, self.format, self.prefers_strips);
        batch.misses_as_given = self.misses_as_given;
        batch
    }
}

#[derive(Default)]
struct Primitives {
    indices: Vec<u32>,
    source_polygons: Vec<u32>,
}

/// Triangles of one section whose first corners have the same main bone.
#[derive(Clone, Debug)]
pub(crate) struct TriangleCluster {
    pub section: usize,
    /// Every bone that moves the triangles, which lie within the merged boxes of these bones.
    pub bones: Vec<u32>,
    pub triangles: Vec<u32>,
}

/// Clusters a batch's mesh. `section_starts` has the first index of each section.
fn cluster_by_bone(mesh: &Mesh, section_starts: &[usize]) -> Vec<TriangleCluster> {
    let mut clusters = BTreeMap::new();
    for (triangle, corners) in mesh.triangles().iter().enumerate() {
        let section = section_starts.partition_point(|&start| start <= 3 * triangle) - 1;
        let main_bone = mesh.influences.main_bone(corners[0] as usize);

        let new_cluster = || TriangleCluster { section, bones: Vec::new(), triangles: Vec::new() };
        let cluster = clusters.entry((section, main_bone)).or_insert_with(new_cluster);
        cluster.bones.extend(mesh.influences.bones_of(corners));
        cluster.triangles.push(triangle as u32);
    }

    for cluster in clusters.values_mut() {
        cluster.bones.sort_unstable();
        cluster.bones.dedup();
        cluster.bones.shrink_to_fit();
    }
    clusters.into_values().collect()
}
