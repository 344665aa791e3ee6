//! Adds polygon-centric meshes to a builder, grouped by material and then by texture.

use super::builder::{Binding, ModelBuilder};
use crate::error::{At, Result, ensure};
use crate::handle::{MaterialId, PartId};
use crate::mesh::{Indexed, Mesh, Piece, PolygonMesh, Selector, Topology};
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

impl ModelBuilder {
    /// Adds polygons to a part, with one style for each. A vertex is split only where its corners
    /// differ, and [`Batch`](crate::Batch) keeps the way back to the source vertices and polygons.
    pub fn add_polygons(
        &mut self,
        part: PartId,
        binding: Binding,
        styles: &[PolygonStyle],
        mut mesh: PolygonMesh,
    ) -> Result<()> {
        ensure!(
            styles.len() == mesh.faces.len(),
            "{} faces come with {} styles",
            mesh.faces.len(),
            styles.len()
        );
        let materials = styles.iter().map(|style| self.material_for(style)).collect::<Result<Vec<_>>>()?;
        let mut vertices = Mesh::new(std::mem::take(&mut mesh.positions), Vec::new());
        (vertices.influences, vertices.morphs) =
            (std::mem::take(&mut mesh.influences), std::mem::take(&mut mesh.morphs));
        self.prepare(part, binding, &mut vertices)?;
        let corners = mesh.faces.items.len();
        let Indexed { mesh, sources, faces } = mesh.index(&vertices)?;
        let unwelded = Vec::from_iter(0..vertices.positions.len() as u32);
        let (first_vertex, first_face) =
            self.number(part, &vertices.positions, &unwelded, [styles.len(), corners]);

        let mut groups = BTreeMap::<MaterialId, (Vec<u32>, Vec<u32>)>::new();
        for (triangle, &face) in mesh.triangles().iter().zip(&faces) {
            let (indices, faces) = groups.entry(materials[face as usize]).or_default();
            indices.extend(triangle);
            faces.push(first_face + face);
        }
        let mut selector = Selector::new(&mesh);
        for (material, (indices, faces)) in groups {
            let (mesh, used) = selector.select(indices, Topology::Triangles);
            let sources = used.iter().map(|&vertex| first_vertex + sources[vertex as usize]).collect();
            self.add_piece(&[binding], Piece::new(part, material, mesh, sources, faces));
        }
        Ok(())
    }

    /// The style's material, or a copy of it with the style's texture, made once.
    fn material_for(&mut self, style: &PolygonStyle) -> Result<MaterialId> {
        let name = self.asset.material_names.name(style.material).at("a face's style")?;
        let Some(image) = &style.image else { return Ok(style.material) };
        let key = (style.material, std::sync::Arc::as_ptr(&image.0) as usize);
        if let Some(&made) = self.retextured.get(&key) {
            return Ok(made);
        }
        let (name, mut material) = (name.to_owned(), self.asset.materials[style.material.index()].clone());
        material.base_color_map.get_or_insert_with(|| Texture::from(image.clone())).image = image.clone();
        let made = self.add_material(&name, material)?;
        self.retextured.insert(key, made);
        Ok(made)
    }
}
