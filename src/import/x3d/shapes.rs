//! Adds each Shape node to the model as one part.

use super::appearance::{Appearances, Usage};
use super::geometry::Geometry;
use super::tree::{Node, Skipped, Tree};
use crate::error::{At, Result};
use crate::import::context::Import;
use crate::mesh::{Influences, Surface};
use crate::model::{Binding, PolygonStyle};
use glam::Affine3A;

/// The memory of a part beside its name and its vertices.
const BYTES_PER_PART: usize = 512;

/// The memory of one weight while it is normalised and split among vertices.
const BYTES_PER_INFLUENCE: usize = 64;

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
}

impl<'a> Shapes<'a> {
    pub fn new(names: PartNames<'a>) -> Self {
        Self { names, appearances: Appearances::default(), skipped: Skipped::default(), count: 0 }
    }

    pub fn add(
        &mut self,
        tree: &Tree,
        shape: &Node,
        placement: &Placement,
        import: &mut Import,
    ) -> Result<()> {
        let Some(node) = tree.child(shape, "geometry") else { return Ok(()) };
        let appearance = shape.nodes("appearance").first().copied();
        let is_textured = self.appearances.is_textured(tree, appearance, import)?;
        let geometry =
            Geometry::read(tree, node, &placement.transform, is_textured, import).at(node.location())?;
        let Some(geometry) = geometry else {
            self.skipped.note(&node.kind, node.line, import);
            return Ok(());
        };

        let usage = Usage {
            is_double_sided: !node.is_on("solid").at(node.location())?,
            has_colors: geometry.has_colors(),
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
        if let Some(influences) = placement.influences {
            budget
                .bytes
                .spend_each(influences.lists.items.len() + geometry.point_count(), BYTES_PER_INFLUENCE)?;
        }
        let part = builder.add_part(&name);
        let influences = placement.influences.cloned().unwrap_or_default();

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
}
