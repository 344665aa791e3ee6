//! Works out how far each FAP moves each source vertex.

use super::definition::{FaceDefinition, FapInfluence, FeaturePoint, InfluenceCalculator, Region};
use super::faps::{LOW_LEVEL_FAPS, displacement};
use super::rig::FAP_AT_FULL_WEIGHT;
use crate::error::{At, Error, ErrorKind, Result, ensure};
use crate::handle::PartId;
use crate::model::asset::Asset;
use crate::model::edit::vertices::VertexOffset;
use glam::{Affine3A, Mat3A, Vec3};
use std::collections::BTreeMap;

/// A feature point's region, looked up in a model.
struct ResolvedRegion {
    part: PartId,
    /// Takes an offset in model space to the space of the part's vertices.
    model_to_mesh: Mat3A,
    /// Source vertices, sorted, with only one from each set that is welded together.
    vertices: Vec<u32>,
    /// Where each of the vertices lies relative to the control vertex, in model space.
    from_control: Vec<Vec3>,
}

/// For each FAP that moves any vertex, the offsets of its blend shape.
pub(super) fn offsets_by_fap(
    asset: &Asset,
    face: &FaceDefinition,
) -> Result<BTreeMap<u8, Vec<VertexOffset>>> {
    let rest_palette = asset.rest_palette();

    let mut shapes = BTreeMap::new();
    for point in &face.points {
        let region =
            resolve_region(asset, point, &rest_palette).at(location(point, point.origin.as_deref()))?;
        for influence in &point.influences {
            add_influence(&mut shapes, face, &region, influence)
                .at(location(point, influence.origin.as_deref()))?;
        }
    }
    Ok(shapes)
}

fn resolve_region(asset: &Asset, point: &FeaturePoint, rest_palette: &[Affine3A]) -> Result<ResolvedRegion> {
    let part = asset.part_names.find(&point.part)?;
    let source = &asset.parts[part.index()];
    let vertex_count = source.positions.len() as u32;
    validate_region(point, vertex_count)?;

    let mesh_to_model = part_to_model(asset, part, rest_palette);
    let control = source.positions[point.control as usize];
    let offset_of =
        |vertex: u32| mesh_to_model.transform_vector3(source.positions[vertex as usize] - control);

    let mut vertices: Vec<u32> = match &point.region {
        Region::Listed(listed) => listed.clone(),
        Region::Radius(radius) => {
            (0..vertex_count).filter(|&vertex| offset_of(vertex).length() <= *radius).collect()
        }
    };

    // Welded vertices are one vertex in the batches, which must not be moved twice.
    for vertex in &mut vertices {
        *vertex = source.weld_map[*vertex as usize];
    }
    vertices.sort_unstable();
    vertices.dedup();

    let from_control = vertices.iter().copied().map(offset_of).collect();
    Ok(ResolvedRegion { part, model_to_mesh: mesh_to_model.matrix3.inverse(), vertices, from_control })
}

/// Checks a point's region and control vertex against a part with `vertex_count` source vertices.
fn validate_region(point: &FeaturePoint, vertex_count: u32) -> Result<()> {
    let validate_vertex = |vertex: u32| {
        ensure!(
            vertex < vertex_count,
            "there is no vertex {vertex}: part {:?} has {vertex_count}",
            point.part
        );
        Ok(())
    };

    match &point.region {
        Region::Radius(radius) => {
            ensure!(*radius >= 0.0, "its radius must be 0 or more");
        }
        Region::Listed(vertices) => {
            for &vertex in vertices {
                validate_vertex(vertex)?;
            }
        }
    }
    validate_vertex(point.control)
}

/// Where the rest pose puts a part, judged by its first section.
fn part_to_model(asset: &Asset, part: PartId, rest_palette: &[Affine3A]) -> Affine3A {
    let mut sections = asset.batches.iter().flat_map(|batch| &batch.sections);
    match sections.find(|section| section.part == part) {
        Some(section) => section.main_bone_matrix(rest_palette),
        None => Affine3A::IDENTITY,
    }
}

/// Adds what one influence does to a region to the shape of that influence's FAP.
fn add_influence(
    shapes: &mut BTreeMap<u8, Vec<VertexOffset>>,
    face: &FaceDefinition,
    region: &ResolvedRegion,
    influence: &FapInfluence,
) -> Result<()> {
    let calculator = find_calculator(face, &influence.calculator)?;
    let factors = calculator.factors(&region.from_control);
    ensure!(
        LOW_LEVEL_FAPS.contains(&influence.fap) && factors.len() == region.vertices.len(),
        "it needs a FAP from 3 to 68, and a factor for each vertex"
    );

    for (index, &vertex) in region.vertices.iter().enumerate() {
        let per_unit = displacement(influence.fap, &face.units, region.from_control[index]);
        let unit_count = FAP_AT_FULL_WEIGHT * influence.weight * factors[index];
        let offset = region.model_to_mesh * per_unit * unit_count;
        ensure!(offset.is_finite(), "the displacement of vertex {vertex} is not finite");

        if offset != Vec3::ZERO {
            shapes.entry(influence.fap).or_default().push(VertexOffset { part: region.part, vertex, offset });
        }
    }
    Ok(())
}

fn find_calculator<'a>(face: &'a FaceDefinition, name: &str) -> Result<&'a dyn InfluenceCalculator> {
    let Some(calculator) = face.calculators.get(name) else {
        let known = face.calculators.keys();
        let cause = format!("no calculator is named {name:?}; there are {known:?}");
        return Err(Error::new(ErrorKind::NotFound, cause));
    };
    Ok(calculator.as_ref())
}

/// Names a feature point in a message, after the file and line at fault if those are known.
fn location(point: &FeaturePoint, origin: Option<&str>) -> String {
    match origin {
        Some(origin) => format!("{origin}: feature point {:?}", point.name),
        None => format!("feature point {:?}", point.name),
    }
}
