//! Reads an OBJ file into the model, with one part for each group.

use super::geometry::{Geometry, Group};
use super::parse::{Obj, parse};
use crate::error::{At, Result, WarningKind, ensure};
use crate::handle::MaterialId;
use crate::import::context::Import;
use crate::import::text;
use crate::model::{Binding, ModelBuilder, PolygonStyle};

/// Parsed and indexed, a face takes about this many times the memory of its text.
const MEMORY_PER_TEXT_BYTE: usize = 8;

pub(in crate::import) fn read(bytes: &[u8], import: &mut Import) -> Result<()> {
    import.budget.bytes.spend_each(bytes.len(), MEMORY_PER_TEXT_BYTE)?;
    let Obj { mut geometry, library, skipped_elements } = parse(&text::decode(bytes), import)?;
    ensure!(!geometry.groups.is_empty(), "it has no faces");

    let builder = &mut import.builder;
    if skipped_elements > 0 {
        let message = format!("{skipped_elements} points, lines, curves or surfaces are left out");
        builder.warn(WarningKind::Ignored, message);
    }

    let materials = library.add_used_materials(builder)?;
    if geometry.groups.len() > 1 {
        geometry.smooth_across_groups();
    }
    for group in &geometry.groups {
        add_part(&geometry, group, &materials, builder).at(format_args!("group {:?}", group.name))?;
    }
    Ok(())
}

fn add_part(
    geometry: &Geometry,
    group: &Group,
    materials: &[MaterialId],
    builder: &mut ModelBuilder,
) -> Result<()> {
    let vertices = geometry.vertices_of(group);
    let mesh = geometry.polygon_mesh(group, &vertices);
    let styles: Vec<PolygonStyle> = group.faces.iter().map(|face| materials[face.material].into()).collect();

    let part = builder.add_part(&group.name);
    builder.set_file_numbers(part, vertices);
    builder.add_polygons(part, Binding::Static, &styles, mesh)
}
