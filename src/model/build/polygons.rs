//! Adds polygon-centric meshes to a builder, grouped by material and then by texture.

use super::binding::Binding;
use super::budget::{MemoryBudget, Unlimited};
use super::builder::{ModelBuilder, RetextureKey};
use super::meshes::{SourceMesh, SourceOffsets};
use crate::error::{At, Result, ensure};
use crate::handle::{MaterialId, PartId};
use crate::mesh::{Indexed, Mesh, Piece, PolygonMesh, Selection, Selector, Topology};
use crate::model::texture::{Image, Texture};
use std::collections::BTreeMap;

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

impl ModelBuilder {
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
