//! Chooses a model's levels of detail. All its batches change level together.

use crate::bounds::{Rig, stretch};
use crate::mesh::{MorphTarget, Silhouette, Simplifier, Whole};
use crate::model::asset::Asset;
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
    /// What the errors include for blend shapes that were added after the levels were made.
    for_later_morphs: f32,
}

impl Asset {
    pub(crate) fn generate_levels(&mut self) {
        let (size, palette) = (Rig::new(self).rest_bounds(self).diagonal(), self.rest_palette());
        let (rest, joints) =
            (self.skeleton.rest_in_model_space(), Vec::from_iter(self.bones.iter().map(|bone| bone.joint)));
        let origins =
            Vec::<Vec3>::from_iter(joints.iter().map(|joint| rest[joint.index()].translation.into()));
        let whole = Whole::new(&self.batches, &palette, &joints);
        let Some(mut simplifier) = Simplifier::new(&whole, &origins) else { return };
        let silhouette = Silhouette::new(&whole.mesh.positions, &whole.mesh.indices);

        let (mut by_batch, mut last_count) = (vec![Vec::new(); self.batches.len()], whole.mesh.indices.len());
        for error in STEPS.map(|divisor| size / divisor) {
            let indices = simplifier.step(error);
            if indices.len() < last_count * 4 / 5 {
                let Some(offsets) = silhouette.restore(&indices, error) else { break };
                let Levels { errors, unmoved, .. } = &mut self.levels;
                *unmoved += u8::from(offsets.is_empty() && usize::from(*unmoved) == errors.len());
                errors.push(error);
                by_batch.iter_mut().zip(whole.split(&indices, &offsets)).for_each(|(all, one)| all.push(one));
                last_count = indices.len();
            }
        }
        self.batches
            .iter_mut()
            .zip(by_batch)
            .for_each(|(batch, levels)| Arc::make_mut(batch).coarser = levels);
    }

    /// Raises the errors for vertices that move as `targets` say, each for a batch. The levels know nothing
    /// of that, and making them again would cost as much as a load. Moves add up, and blend shapes do not.
    pub(crate) fn allow_for(&mut self, targets: &[(usize, MorphTarget)], are_morphs: bool) {
        let (palette, mut farthest) = (self.rest_palette(), 0f32);
        for (batch, target) in targets {
            for (&vertex, offset) in target.vertices.iter().zip(&target.positions) {
                let skin = self.batches[*batch].mesh.influences.blend(vertex as usize, &palette);
                farthest = farthest.max(offset.length() * stretch(&skin));
            }
        }
        // A vertex that a level has dropped may go one way, and those that it has kept the other.
        let mut growth = 2.0 * farthest;
        if are_morphs {
            growth = (growth - self.levels.for_later_morphs).max(0.0);
            self.levels.for_later_morphs += growth;
        }
        self.levels.errors.iter_mut().for_each(|error| *error += growth);
    }
}
