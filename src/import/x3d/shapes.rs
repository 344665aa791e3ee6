//! Adds each Shape to the model as a part.

use super::appearance::{Appearances, Usage};
use super::faces::Connectivity;
use super::geometry::{Geometry, Wanted};
use super::tree::{Node, NodeId, Skipped, Tree};
use crate::error::{At, Result};
use crate::import::import::Import;
use crate::import::textures::TextureLoader;
use crate::mesh::{Influences, Surface};
use crate::model::{Binding, PolygonStyle};
use foldhash::HashMap;
use glam::Affine3A;

/// The memory of a part beside its name and its vertices.
const BYTES_PER_PART: usize = 512;
/// The memory of one weight while it is normalised and split among vertices.
const BYTES_PER_INFLUENCE: usize = 64;
/// This many shapes get all the points of a Coordinate node that they share, so that the file's indices hold for them.
/// Later ones get those that they use, which keeps the load linear.
const MOST_WHOLE_COPIES: usize = 16;

/// What the parts are called.
#[derive(Clone, Copy)]
pub(in crate::import) enum PartNames<'a> {
    /// By the nearest `DEF` at or above each shape.
    FromFile,
    /// `FILE_0`, `FILE_1` and so on for this file name, as Xface calls them.
    Numbered(&'a str),
}

/// Where a shape goes in the model.
pub(super) struct Placement<'a> {
    pub name: &'a str,
    /// From the shape's space to that of its binding.
    pub transform: Affine3A,
    pub binding: Binding,
    /// For each of a skin's points, its weights.
    pub influences: Option<&'a Influences>,
}

pub(super) struct Shapes<'a> {
    names: PartNames<'a>,
    appearances: Appearances,
    skipped: Skipped,
    count: usize,
    /// By Coordinate node.
    uses_of_points: HashMap<NodeId, usize>,
}

impl<'a> Shapes<'a> {
    pub fn new(names: PartNames<'a>) -> Self {
        Self {
            names,
            appearances: Appearances::default(),
            skipped: Skipped::default(),
            count: 0,
            uses_of_points: HashMap::default(),
        }
    }

    /// The images so far, which all the files of a scene share.
    pub fn textures(&mut self) -> &mut TextureLoader {
        &mut self.appearances.loader
    }

    pub fn add(
        &mut self,
        tree: &Tree,
        shape: &Node,
        placement: &Placement,
        import: &mut Import,
    ) -> Result<()> {
        let Some(node) = geometry_of(tree, shape) else { return Ok(()) };
        let appearance = shape.nodes("appearance").first().copied();
        let is_textured = self.appearances.is_textured(tree, appearance, import)?;
        let kept_points = self.kept_points(tree, node, import).at(node.location())?;
        let wanted =
            Wanted { transform: &placement.transform, is_textured, kept_points: kept_points.as_deref() };
        let geometry = Geometry::read(tree, node, wanted, import).at(node.location())?;
        let Some(mut geometry) = geometry else {
            self.skipped.note(&node.kind, node.line, import);
            return Ok(());
        };

        if let Some(generator) =
            tree.child(node, "texCoord").filter(|uvs| uvs.kind == "TextureCoordinateGenerator")
        {
            self.skipped.note(&generator.kind, generator.line, import);
        }
        if self.appearances.replaces_colors(tree, appearance, import)? {
            geometry.colors().clear();
        }
        let usage = Usage {
            is_double_sided: !node.is_on("solid").at(node.location())?,
            has_colors: !geometry.colors().is_empty(),
            has_clear_colors: geometry.colors().iter().any(|color| color.w < 1.0),
            is_lines_or_points: matches!(geometry, Geometry::LinesOrPoints(_)),
        };
        let material = self.appearances.material_id(tree, appearance, usage, import)?;
        let name = match self.names {
            PartNames::FromFile => placement.name.into(),
            PartNames::Numbered(file) => format!("{file}_{}", self.count),
        };
        self.count += 1;

        let Import { builder, budget, .. } = import;
        budget.bytes.spend(BYTES_PER_PART + name.len())?;
        let influences = match (placement.influences, &kept_points) {
            (Some(all), Some(kept)) => all.gather(kept),
            (all, _) => all.cloned().unwrap_or_default(),
        };
        budget
            .bytes
            .spend_each(influences.lists.items.len() + influences.lists.len(), BYTES_PER_INFLUENCE)?;
        let part = builder.add_part(&name);

        let added = match geometry {
            Geometry::Polygons(mut mesh) => {
                mesh.influences = influences;
                let styles = vec![PolygonStyle::from(material); mesh.faces.len()];
                builder.add_polygons_within(part, placement.binding, &styles, mesh, &mut budget.bytes)
            }
            Geometry::LinesOrPoints(mut mesh) => {
                mesh.influences = influences;
                let surface =
                    Surface { material, topology: mesh.topology, indices: std::mem::take(&mut mesh.indices) };
                builder.add_surfaces(part, &[placement.binding], mesh, &[surface], &mut budget.bytes)
            }
        };
        added.at(node.location())
    }

    /// The sorted points that a geometry node's mesh keeps; `None` for all of them.
    fn kept_points(&mut self, tree: &Tree, node: &Node, import: &mut Import) -> Result<Option<Vec<u32>>> {
        let Some(&points) = node.nodes("coord").first() else { return Ok(None) };
        let use_count = self.uses_of_points.entry(points).or_default();
        *use_count += 1;
        let index_field = Connectivity::of(node).and_then(|connectivity| connectivity.index_field);
        let Some(field) = index_field.filter(|_| *use_count > MOST_WHOLE_COPIES) else { return Ok(None) };

        let indices = node.numbers(field)?;
        import.budget.bytes.check(size_of_val(indices))?;
        let valid = 0.0..(tree.node(points).numbers("point")?.len() / 3) as f64;
        let mut kept: Vec<u32> =
            indices.iter().filter(|index| valid.contains(index)).map(|&index| index as u32).collect();
        kept.sort_unstable();
        kept.dedup();
        Ok(Some(kept))
    }
}

/// The geometry of a Shape, or a node that is geometry itself.
pub(super) fn geometry_of<'a>(tree: &'a Tree, shape: &'a Node) -> Option<&'a Node> {
    if shape.kind == "Shape" { tree.child(shape, "geometry") } else { Some(shape) }
}
