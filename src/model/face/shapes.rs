//! Works out how far each FAP moves each source vertex.

use super::definition::{FaceDefinition, FeaturePoint, Region};
use super::faps::displacement;
use super::rig::FULL_SHAPE;
use crate::error::{At, Error, ErrorKind, Result, ensure};
use crate::handle::PartId;
use crate::model::edit::vertices::Offsets;
use crate::model::prepared::Model;
use glam::{Affine3A, Vec3};
use std::collections::BTreeMap;

impl Model {
    /// Adds a feature point's displacements to the shape of each FAP that influences it.
    pub(super) fn spread(
        &self,
        face: &FaceDefinition,
        point: &FeaturePoint,
        palette: &[Affine3A],
        shapes: &mut BTreeMap<u8, Offsets>,
    ) -> Result<()> {
        let place = |origin: &Option<String>| {
            format!(
                "{}feature point {:?}",
                origin.as_ref().map_or(String::new(), |origin| format!("{origin}: ")),
                point.name
            )
        };
        let (part, to_model, region, from_control) = self.region(point, palette).at(place(&point.origin))?;
        let to_mesh = to_model.matrix3.inverse();
        for influence in &point.influences {
            let mut add = || {
                let (name, fap, known) = (&influence.calculator, influence.fap, face.calculators.keys());
                let unknown = || {
                    Error::new(
                        ErrorKind::NotFound,
                        format_args!("no calculator is named {name:?}; there are {known:?}"),
                    )
                };
                let factors = face.calculators.get(name).ok_or_else(unknown)?.factors(&from_control);
                ensure!(
                    (3..=68).contains(&fap) && factors.len() == region.len(),
                    "it needs a FAP from 3 to 68, and a factor for each vertex"
                );
                for ((&vertex, &relative), factor) in region.iter().zip(&from_control).zip(factors) {
                    let offset = to_mesh
                        * displacement(fap, &face.units, relative)
                        * (FULL_SHAPE * influence.weight * factor);
                    ensure!(offset.is_finite(), "the displacement of vertex {vertex} is not finite");
                    (offset != Vec3::ZERO)
                        .then(|| shapes.entry(fap).or_default().push((part, vertex, offset)));
                }
                Ok(())
            };
            add().at(place(&influence.origin))?;
        }
        Ok(())
    }

    /// A point's part, that part's place at rest, and the region's distinct vertices with where each
    /// lies from the control vertex in model space.
    fn region(
        &self,
        point: &FeaturePoint,
        palette: &[Affine3A],
    ) -> Result<(PartId, Affine3A, Vec<u32>, Vec<Vec3>)> {
        let (asset, part) = (self.asset(), self.parts().find(&point.part)?);
        let (source, mut sections) =
            (&asset.parts[part.index()], self.batches().flat_map(|batch| &batch.sections));
        let section = sections.find(|section| section.part == part);
        let to_model = section.map_or(Affine3A::IDENTITY, |section| section.placement(palette));
        ensure!(
            !matches!(point.region, Region::Radius(radius) if radius < 0.0 || radius.is_nan()),
            "its radius must be 0 or more"
        );
        let count = source.positions.len() as u32;
        let listed = if let Region::Listed(vertices) = &point.region { &vertices[..] } else { &[] };
        for vertex in listed.iter().chain([&point.control]) {
            ensure!(*vertex < count, "there is no vertex {vertex}: part {:?} has {count}", point.part);
        }
        let relative = |vertex: u32| {
            to_model.transform_vector3(
                source.positions[vertex as usize] - source.positions[point.control as usize],
            )
        };
        let mut region: Vec<u32> = match point.region {
            Region::Radius(radius) => {
                (0..count).filter(|&vertex| relative(vertex).length() <= radius).collect()
            }
            Region::Listed(_) => listed.to_vec(),
        };
        region.iter_mut().for_each(|vertex| *vertex = source.twins[*vertex as usize]);
        region.sort_unstable();
        region.dedup();
        let from_control = region.iter().copied().map(relative).collect();
        Ok((part, to_model, region, from_control))
    }
}
