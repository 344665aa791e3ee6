//! Adds indexed meshes and polygons to a builder, as pieces of one material each, within the memory that a load allows.

use super::batching::{Binding, BoundPiece};
use super::image::Image;
use super::model_builder::{ModelBuilder, RetextureKey};
use super::texture::Texture;
use crate::error::{At, Result, WarningKind, ensure};
use crate::handle::{MaterialId, PartId};
use crate::mesh::{Indexed, Mesh, Normalized, Piece, PolygonMesh, Selection, Selector, Surface, Topology};
use glam::Vec3;
use std::collections::BTreeMap;
use std::sync::Arc;

const STEPS_PER_CORNER_PAIR: u64 = 4;
const STEPS_PER_TANGENT: u64 = 500;

/// A mesh as it was given, before any vertex is welded or split.
struct SourceMesh<'a> {
    pub positions: &'a [Vec3],
    /// For each vertex, the vertex that it is welded to, which may be itself.
    pub welded_to: &'a [u32],
    pub polygon_count: usize,
    pub corner_count: usize,
}

/// Where a mesh begins in its part's numbering of source vertices and polygons.
struct SourceOffsets {
    pub first_vertex: u32,
    pub first_polygon: u32,
}

impl ModelBuilder {
    /// Adds a mesh to a part, welding its identical vertices. A part numbers its source vertices and
    /// polygons on from one mesh to the next.
    pub fn add_mesh(
        &mut self,
        part: PartId,
        binding: Binding,
        material: MaterialId,
        mut mesh: Mesh,
    ) -> Result<()> {
        let indices = std::mem::take(&mut mesh.indices);
        let surface = Surface { material, topology: mesh.topology, indices };
        self.add_surfaces(part, &[binding], mesh, &[surface], &mut Unlimited)
    }

    /// Adds surfaces that share the vertices of `mesh`, once for each binding.
    pub(crate) fn add_surfaces(
        &mut self,
        part: PartId,
        bindings: &[Binding],
        mut mesh: Mesh,
        surfaces: &[Surface],
        budget: &mut dyn MemoryBudget,
    ) -> Result<()> {
        let Some(&first_binding) = bindings.first() else { return Ok(()) };
        for surface in surfaces {
            self.asset.material_names.find(surface.material)?;
            surface.topology.validate(&surface.indices, mesh.positions.len())?;
        }
        let index_bytes: usize = surfaces.iter().map(|surface| size_of_val(surface.indices.as_slice())).sum();
        budget.keep(mesh.source_bytes())?;
        budget.borrow(mesh.welding_bytes().saturating_add(index_bytes.saturating_mul(3)))?;
        self.validate_and_normalize(part, first_binding, &mut mesh)?;

        let welded_to = mesh.weld_map();
        let source = SourceMesh {
            positions: &mesh.positions,
            welded_to: &welded_to,
            polygon_count: surfaces.iter().map(polygon_count).sum(),
            corner_count: surfaces.iter().map(|surface| surface.indices.len()).sum(),
        };
        let SourceOffsets { first_vertex, mut first_polygon } = self.record_source(part, &source);

        let mut selector = Selector::new(&mesh);
        for surface in surfaces {
            let welded_indices = surface.indices.iter().map(|&index| welded_to[index as usize]).collect();
            let Selection { mesh: selected, used_vertices } =
                selector.select(welded_indices, surface.topology);
            let source_vertices = used_vertices.iter().map(|vertex| first_vertex + vertex).collect();
            let source_polygons = (first_polygon..).take(polygon_count(surface)).collect();
            first_polygon += polygon_count(surface) as u32;

            let piece = Piece::new(part, surface.material, selected, source_vertices, source_polygons);
            self.add_piece(bindings, piece, budget)?;
        }
        Ok(())
    }

    /// Checks a mesh and all that it refers to. Normalises its weights under a skin, and drops them
    /// under any other binding.
    fn validate_and_normalize(&mut self, part: PartId, binding: Binding, mesh: &mut Mesh) -> Result<()> {
        let name = self.asset.part_names.name(part)?;
        mesh.validate()?;
        let skeleton = &self.asset.skeleton;
        for target in mesh.morphs.iter_mut().filter(|target| !target.is_in_between) {
            target.channel = skeleton.channels.of_shape(skeleton.morphs.find(target.morph)?);
        }

        let influences = std::mem::take(&mut mesh.influences);
        match binding {
            Binding::Static => {}
            Binding::Joint(joint) => {
                self.asset.skeleton.joints.find(joint)?;
                Arc::make_mut(&mut self.asset.parts[part.index()]).joint.get_or_insert(joint);
            }
            Binding::Skin(skin) => {
                ensure!(skin.index() < self.skins.len(), "the skin belongs to another builder");
                let joint_count = self.skins[skin.index()].len();
                let Normalized { influences: normalized, corrected } =
                    influences.normalized(mesh.positions.len(), joint_count)?;
                mesh.influences = normalized;

                if corrected > 0 {
                    let message =
                        format!("part {name:?}: the weights of {corrected} vertices did not sum to 1");
                    self.warn(WarningKind::Weights, message);
                }
            }
        }
        Ok(())
    }

    /// Appends a mesh's vertices and polygons to those that its part has been given.
    fn record_source(&mut self, part: PartId, source: &SourceMesh) -> SourceOffsets {
        let part = self.part_mut(part);
        let first_vertex = part.weld_map.len() as u32;
        let first_polygon = part.polygon_count;

        part.positions.extend(source.positions);
        part.weld_map.extend(source.welded_to.iter().map(|vertex| first_vertex + vertex));
        part.polygon_count += source.polygon_count as u32;
        part.corners += source.corner_count;

        SourceOffsets { first_vertex, first_polygon }
    }

    /// Readies a piece for drawing, and keeps a copy of it for each binding. An empty piece is dropped.
    fn add_piece(
        &mut self,
        bindings: &[Binding],
        mut piece: Piece,
        budget: &mut dyn MemoryBudget,
    ) -> Result<()> {
        if piece.mesh.indices.is_empty() {
            return Ok(());
        }

        let material = &self.asset.materials[piece.material.index()];
        budget.borrow(piece.mesh.ordering_bytes())?;
        budget.work(piece.corner_pairs.unwrap_or(0) * STEPS_PER_CORNER_PAIR)?;
        piece.mesh.repair_normals();
        piece.keeps_order = material.is_blended();
        if let Some(uv_set) = material.normal_map.as_ref().map(|map| map.uv_set) {
            if budget.borrow(piece.mesh.tangent_bytes()).is_ok() {
                budget.work(piece.mesh.indices.len() as u64 * STEPS_PER_TANGENT)?;
                piece.generate_tangents(uv_set);
            } else if piece.mesh.tangents.is_empty() {
                // The fragment shader derives a frame instead.
                let message =
                    "a mesh's tangents are left out, since making them would pass `Limits::decoded_bytes`";
                self.warn(WarningKind::Ignored, message);
            }
        }
        piece.order_for_cache();
        budget.keep(piece.mesh.piece_bytes().saturating_mul(bindings.len()))?;

        // The last copy is the piece itself, so a single binding costs no clone.
        let copies = std::iter::repeat_n(piece, bindings.len());
        for (&binding, piece) in bindings.iter().zip(copies) {
            self.pieces.push(BoundPiece { binding, piece });
        }
        Ok(())
    }

    /// Adds polygons to a part, with one style for each. A vertex is split only where its corners
    /// differ, and [`Batch`](crate::Batch) keeps the way back to the source vertices and polygons.
    pub fn add_polygons(
        &mut self,
        part: PartId,
        binding: Binding,
        styles: &[PolygonStyle],
        mesh: PolygonMesh,
    ) -> Result<()> {
        self.add_polygons_within(part, binding, styles, mesh, &mut Unlimited)
    }

    pub(crate) fn add_polygons_within(
        &mut self,
        part: PartId,
        binding: Binding,
        styles: &[PolygonStyle],
        mut mesh: PolygonMesh,
        budget: &mut dyn MemoryBudget,
    ) -> Result<()> {
        let polygon_count = mesh.faces.len();
        let corner_count = mesh.faces.items.len();
        ensure!(styles.len() == polygon_count, "{polygon_count} faces come with {} styles", styles.len());

        let mut materials = Vec::with_capacity(polygon_count);
        for style in styles {
            materials.push(self.material_for_style(style)?);
        }

        mesh.indexing_steps().try_for_each(|steps| budget.work(steps))?;
        let mut vertices = take_vertices(&mut mesh);
        self.validate_and_normalize(part, binding, &mut vertices)?;
        let indexed = mesh.index(&vertices)?;

        let positions = &vertices.positions;
        let unwelded: Vec<u32> = (0..positions.len() as u32).collect();
        let source = SourceMesh { positions, welded_to: &unwelded, polygon_count, corner_count };
        let SourceOffsets { first_vertex, first_polygon } = self.record_source(part, &source);

        let mut selector = Selector::new(&indexed.mesh);
        for (material, group) in group_by_material(&indexed, &materials, first_polygon) {
            let Selection { mesh: selected, used_vertices } =
                selector.select(group.indices, Topology::Triangles);
            let source_vertices =
                used_vertices.iter().map(|&vertex| first_vertex + indexed.sources[vertex as usize]).collect();

            let piece = Piece::new(part, material, selected, source_vertices, group.source_polygons);
            self.add_piece(&[binding], piece, budget)?;
        }
        Ok(())
    }

    /// The style's material, or a copy of it with the style's image. Each copy is made only once.
    fn material_for_style(&mut self, style: &PolygonStyle) -> Result<MaterialId> {
        let name = self.asset.material_names.name(style.material).at("a face's style")?;
        let Some(image) = &style.image else { return Ok(style.material) };

        let key = RetextureKey { material: style.material, image_address: image.address() };
        if let Some(&retextured) = self.retextured_materials.get(&key) {
            return Ok(retextured);
        }

        let mut material = self.asset.materials[style.material.index()].clone();
        match &mut material.base_color_map {
            Some(map) => map.image = image.clone(),
            None => material.base_color_map = Some(Texture::from(image.clone())),
        }

        let name = name.to_owned();
        let retextured = self.add_material(&name, material)?;
        self.retextured_materials.insert(key, retextured);
        Ok(retextured)
    }
}

fn polygon_count(surface: &Surface) -> usize {
    surface.indices.len() / surface.topology.corners()
}

/// What one polygon of a [`PolygonMesh`] is drawn with.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct PolygonStyle {
    /// The material.
    pub material: MaterialId,
    /// An image in place of the material's base-colour image.
    pub image: Option<Image>,
}

impl From<MaterialId> for PolygonStyle {
    fn from(material: MaterialId) -> Self {
        Self { material, image: None }
    }
}

impl From<(MaterialId, Image)> for PolygonStyle {
    fn from((material, image): (MaterialId, Image)) -> Self {
        Self { material, image: Some(image) }
    }
}

/// The triangles that are drawn with one material.
#[derive(Default)]
struct TriangleGroup {
    indices: Vec<u32>,
    /// The polygon that each triangle came from, in the part's numbering.
    source_polygons: Vec<u32>,
}

/// Moves what belongs to vertices, and not to corners, into a mesh with no indices.
fn take_vertices(polygons: &mut PolygonMesh) -> Mesh {
    let positions = std::mem::take(&mut polygons.positions);
    let mut vertices = Mesh::new(positions, Vec::new());
    vertices.influences = std::mem::take(&mut polygons.influences);
    vertices.morphs = std::mem::take(&mut polygons.morphs);
    vertices
}

/// Sorts triangles by the material of their polygon. `materials` has one entry for each polygon.
fn group_by_material(
    indexed: &Indexed,
    materials: &[MaterialId],
    first_polygon: u32,
) -> BTreeMap<MaterialId, TriangleGroup> {
    let mut groups = BTreeMap::<MaterialId, TriangleGroup>::new();
    for (triangle, &polygon) in indexed.mesh.triangles().iter().zip(&indexed.faces) {
        let group = groups.entry(materials[polygon as usize]).or_default();
        group.indices.extend(triangle);
        group.source_polygons.push(first_polygon + polygon);
    }
    groups
}

/// Is asked before memory is taken, and may refuse.
pub(crate) trait MemoryBudget {
    /// For working memory, which comes back.
    fn borrow(&self, bytes: usize) -> Result<()>;

    /// For memory that stays until the model is built.
    fn keep(&mut self, bytes: usize) -> Result<()>;

    /// For work that takes no memory, in steps of roughly a nanosecond.
    fn work(&self, steps: u64) -> Result<()>;
}

/// The budget of a model that the host builds itself.
struct Unlimited;

impl MemoryBudget for Unlimited {
    fn borrow(&self, _bytes: usize) -> Result<()> {
        Ok(())
    }

    fn keep(&mut self, _bytes: usize) -> Result<()> {
        Ok(())
    }

    fn work(&self, _steps: u64) -> Result<()> {
        Ok(())
    }
}
