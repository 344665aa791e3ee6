//! Gives a simplified model back the area that it covers.
//!
//! Simplifying cuts corners, so limbs grow thin. No one character shows it, since the error is under a
//! pixel, but a far crowd fades. Moving the remaining vertices outwards makes up for it.

use crate::bounds::stretch;
use crate::mesh::Level;
use crate::{Aabb, Batch, Topology};
use glam::{Affine3A, EulerRot, Mat3, Vec3};
use optimesh::rasterizer::analyze_coverage;
use std::cell::OnceCell;
use std::sync::Arc;

/// A level that covers this share of the full model's area is left as it is.
const CLOSE_ENOUGH: f32 = 0.97;

/// One that cannot be brought back to this share has lost whole limbs, and is of no use.
const LEAST: f32 = 0.94;

/// Triangles whose boxes fill the model's box more often than this would take too long to rasterise.
const MOST_LAYERS: f32 = 300.0;

/// A model's triangles at rest.
pub(super) struct Outline<'a> {
    batches: &'a [Arc<Batch>],
    palette: &'a [Affine3A],
    full_area: OnceCell<Option<f32>>,
}

impl<'a> Outline<'a> {
    pub fn new(batches: &'a [Arc<Batch>], palette: &'a [Affine3A]) -> Self {
        Self { batches, palette, full_area: OnceCell::new() }
    }

    /// Moves the vertices of `levels`, one for each batch, by at most `error` in model space, if they
    /// cover too little. Returns whether they now cover enough; what cannot be measured does.
    pub fn restore(&self, levels: &mut [Level], error: f32) -> bool {
        let Some(full) = *self.full_area.get_or_init(|| self.area(&[], 0.0)) else { return true };
        let area = |levels: &[Level], share: f32| self.area(levels, share).unwrap_or(0.0);
        let thin = area(levels, 0.0);
        if thin >= CLOSE_ENOUGH * full {
            return true;
        }
        self.batches.iter().zip(&mut *levels).for_each(|(batch, level)| self.aim(batch, level, error));
        // The area grows almost in a line, so two secant steps are enough.
        let refine = |share: f32| {
            (share * (full - thin) / (area(levels, share) - thin).max(f32::MIN_POSITIVE)).min(1.0)
        };
        let share = refine(refine(1.0));
        levels.iter_mut().flat_map(|level| &mut level.offsets).for_each(|moved| moved.1 *= share);
        area(levels, 1.0) >= LEAST * full
    }

    /// Gives a level the largest offsets that `error` allows.
    fn aim(&self, batch: &Batch, level: &mut Level, error: f32) {
        if batch.topology() == Topology::Triangles {
            level.offsets = level.outward(batch.positions());
        }
        for (vertex, offset) in &mut level.offsets {
            let section = batch.section_of(*vertex as usize);
            let scale = section.map_or(1.0, |section| stretch(&section.placement(self.palette)));
            *offset = Some(*offset * error / scale).filter(|offset| offset.is_finite()).unwrap_or_default();
        }
    }

    /// The area seen along three oblique axes, with `share` of the offsets. No `levels` means full detail.
    fn area(&self, levels: &[Level], share: f32) -> Option<f32> {
        let (oblique, mut corners) = (Mat3::from_euler(EulerRot::XYZ, 0.6, 0.7, 0.4), Vec::<Vec3>::new());
        for (index, batch) in self.batches.iter().enumerate() {
            let level = levels.get(index);
            let (indices, starts) = level.map_or(batch.level(0), |level| (&level.indices, &level.starts));
            let offset = |vertex: u32| level.and_then(|level| level.offsets.get(level.entry(vertex)));
            let sections = batch.sections.iter().filter(|_| batch.topology() == Topology::Triangles);
            for (section, range) in sections.zip(starts.windows(2)) {
                let to_view = Affine3A::from_mat3(oblique) * section.placement(self.palette);
                corners.extend(indices[range[0]..range[1]].iter().map(|&vertex| {
                    let offset = offset(vertex).map_or(Vec3::ZERO, |moved| moved.1 * share);
                    to_view.transform_point3(batch.positions()[vertex as usize] + offset)
                }));
            }
        }
        let span = |corners: &[Vec3]| Aabb::from_points(corners.iter().copied()).diagonal().powi(2);
        let layers = corners.chunks(3).map(span).sum::<f32>() / span(&corners);
        (layers < MOST_LAYERS && corners.iter().all(|corner| corner.is_finite())).then(|| {
            let indices = Vec::from_iter(0..corners.len() as u32);
            let seen = analyze_coverage(&indices, bytemuck::cast_slice(&corners), corners.len(), 12);
            seen.coverage.iter().sum::<f32>() * seen.extent * seen.extent
        })
    }
}
