//! Chooses a model's levels of detail. All its batches change level together.

use super::{Asset, Bone, Rig, silhouette};
use crate::bounds::stretch;
use crate::mesh::{Level, Simplifier};
use glam::Vec3;
use std::sync::Arc;

/// The errors to try, as the model's diagonal divided by these.
const STEPS: [f32; 12] = [1024.0, 512.0, 256.0, 128.0, 90.0, 64.0, 45.0, 32.0, 23.0, 16.0, 11.0, 8.0];

/// The levels after the first.
#[derive(Clone, Default)]
pub(crate) struct Levels {
    /// In model space.
    pub errors: Vec<f32>,
    /// How many come before the first that moves vertices. The skin cache has the vertices of these alone.
    pub unmoved: u8,
}

pub(super) fn generate(asset: &mut Asset) {
    let (size, mut palette) = (Rig::new(asset).rest_bounds(asset).diagonal(), Vec::new());
    Bone::fill_palette(&asset.bones, &asset.skeleton.rest_in_model_space(), &mut palette);
    let origin =
        |bone: &Bone| Some(bone.inverse_bind.inverse().translation.into()).filter(|at: &Vec3| at.is_finite());
    let joints: Vec<Vec3> = asset.bones.iter().map(|bone| origin(bone).unwrap_or_default()).collect();
    let mut simplifiers: Vec<_> =
        asset.batches.iter().map(|batch| Simplifier::for_sections(batch, &joints)).collect();
    let outline = silhouette::Outline::new(&asset.batches, &palette);

    let (mut levels, mut by_batch) = (Levels::default(), vec![Vec::new(); asset.batches.len()]);
    let mut last_count: usize = asset.batches.iter().map(|batch| batch.indices().len()).sum();
    for error in STEPS.map(|divisor| size / divisor) {
        let mut level = Vec::new();
        for (batch, simplifiers) in asset.batches.iter().zip(&mut simplifiers) {
            let (mut indices, mut starts) = (Vec::new(), vec![0]);
            for (section, simplifier) in batch.sections.iter().zip(simplifiers) {
                let scale = stretch(&section.placement(&palette));
                indices.extend(simplifier.step(if scale > 0.0 { error / scale } else { 0.0 }));
                starts.push(indices.len());
            }
            level.push(Level { indices, starts, offsets: Vec::new() });
        }
        let count: usize = level.iter().map(|level| level.indices.len()).sum();
        if count < last_count * 4 / 5 {
            last_count = count;
            if !outline.restore(&mut level, error) {
                break;
            }
            let is_moved = level.iter().any(|level| !level.offsets.is_empty());
            levels.unmoved += u8::from(!is_moved && usize::from(levels.unmoved) == levels.errors.len());
            levels.errors.push(error);
            by_batch.iter_mut().zip(level).for_each(|(all, one)| all.push(one));
        }
    }
    asset.levels = levels;
    asset.batches.iter_mut().zip(by_batch).for_each(|(batch, levels)| Arc::make_mut(batch).coarser = levels);
}
