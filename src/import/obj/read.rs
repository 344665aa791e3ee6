//! Reads an OBJ file into the model, with one part for each group.

use super::geometry::{Geometry, Group};
use super::parse::{Obj, parse};
use crate::error::{At, Result};
use crate::handle::MaterialId;
use crate::import::budget::WORKING_BYTES_PER_CORNER;
use crate::import::context::Import;
use crate::import::text;
use crate::model::{Binding, Model, PolygonStyle};

/// Decoded, a statement may take this many times its bytes, and continued lines are copied.
const WORKING_BYTES_PER_FILE_BYTE: usize = 4;

pub(in crate::import) fn read(bytes: &[u8], import: &mut Import) -> Result<Model> {
    add_groups(bytes, import)?;
    Ok(import.build())
}

pub(in crate::import) fn add_groups(bytes: &[u8], import: &mut Import) -> Result<()> {
    import.budget.bytes.check(bytes.len().saturating_mul(WORKING_BYTES_PER_FILE_BYTE))?;
    let Obj { mut geometry, library } = parse(&text::undecoded(bytes), import)?;

    let materials = library.add_used_materials(import)?;
    if geometry.groups.len() > 1 {
        geometry.smooth_across_groups();
    }
    for group in &geometry.groups {
        add_part(&geometry, group, &materials, import).at(format_args!("group {:?}", group.name))?;
    }
    Ok(())
}

fn add_part(geometry: &Geometry, group: &Group, materials: &[MaterialId], import: &mut Import) -> Result<()> {
    let Import { builder, budget, .. } = import;
    budget.bytes.check(group.corners.len().saturating_mul(WORKING_BYTES_PER_CORNER))?;
    let vertices = geometry.vertices_of(group);
    let mesh = geometry.polygon_mesh(group, &vertices);
    let styles: Vec<PolygonStyle> = group.faces.iter().map(|face| materials[face.material].into()).collect();

    let part = builder.add_part(&group.name);
    builder.set_file_numbers(part, vertices);
    builder.add_polygons_within(part, Binding::Static, &styles, mesh, &mut budget.bytes)
}
