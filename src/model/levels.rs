//! Chooses a model's levels of detail. All its batches change level together.

use super::asset::Asset;
use crate::bounds::stretch;
use crate::error::{Warning, WarningKind};
use crate::handle::JointId;
use crate::mesh::{Batch, BatchTarget, DistinctSections, RestSurface, Silhouette, Simplifier};
use glam::Vec3;
use std::sync::Arc;

/// The errors to try are the model's diagonal divided by these.
const ERROR_DIVISORS: [f32; 12] =
    [1024.0, 512.0, 256.0, 128.0, 90.0, 64.0, 45.0, 32.0, 23.0, 16.0, 11.0, 8.0];

/// The simplifier's working memory.
const WORKING_BYTES_PER_VERTEX: usize = 512;
const WORKING_BYTES_PER_INDEX: usize = 48;

/// All levels together have at most four times the indices of the first, and as many moved vertices.
const LEVEL_BYTES_PER_VERTEX: usize = 48;
const LEVEL_BYTES_PER_INDEX: usize = 16;

/// The rasteriser that measures silhouettes has a picture of its own.
const RASTERIZER_BYTES: usize = 2 << 20;

impl Asset {
    /// Makes the levels, or warns if that would take more than `spare_bytes`.
    pub(crate) fn generate_levels(&mut self, spare_bytes: usize) {
        let diagonal = self.rest_bounds(&self.joint_boxes()).diagonal();
        let palette = self.rest_palette();
        let rest_pose = self.skeleton.rest_in_model_space();
        let joints: Vec<JointId> = self.bones.iter().map(|bone| bone.joint).collect();
        let joint_positions: Vec<Vec3> =
            joints.iter().map(|joint| rest_pose[joint.index()].translation.into()).collect();

        let distinct = DistinctSections::find(&self.batches, &palette);
        if working_bytes(&self.batches, &distinct.batches) > spare_bytes {
            let message =
                "levels of detail are left out, since making them would pass `Limits::decoded_bytes`";
            self.warnings.push(Warning::new(WarningKind::Ignored, message));
            return;
        }

        let surface = RestSurface::new(&distinct.batches, &palette, &joints);
        let Some(mut simplifier) = Simplifier::new(&surface, &joint_positions) else { return };
        let silhouette = Silhouette::new(&surface.mesh().positions, &surface.mesh().indices);

        let mut levels_by_batch = vec![Vec::new(); self.batches.len()];
        let mut previous_index_count = surface.mesh().indices.len();
        let mut has_moved_vertices = false;
        for divisor in ERROR_DIVISORS {
            let error = diagonal / divisor;
            let indices = simplifier.step(error / distinct.magnification);
            if !saves_enough(indices.len(), previous_index_count) {
                continue;
            }
            let Some(offsets) = silhouette.restore(&indices, error / distinct.magnification) else { break };

            self.levels.errors.push(error);
            has_moved_vertices |= !offsets.is_empty();
            if !has_moved_vertices {
                self.levels.unmoved += 1;
            }

            let of_all = distinct.spread(&self.batches, surface.split(&indices, &offsets));
            for (levels, level) in levels_by_batch.iter_mut().zip(of_all) {
                levels.push(level);
            }
            previous_index_count = indices.len();
        }

        // While it shares the batches, they would be copied.
        drop(distinct);
        for (batch, levels) in self.batches.iter_mut().zip(levels_by_batch) {
            Arc::make_mut(batch).coarser_levels = levels;
        }
    }

    /// Raises the levels' errors for vertices that move for good. Such moves add up.
    pub(crate) fn allow_for_moves(&mut self, targets: &[BatchTarget]) {
        let added = self.added_error(targets);
        self.levels.raise_errors(added);
    }

    /// Raises the levels' errors for new blend shapes. These do not add up: only the largest counts.
    pub(crate) fn allow_for_morphs(&mut self, targets: &[BatchTarget]) {
        let added = (self.added_error(targets) - self.levels.morph_allowance).max(0.0);
        self.levels.morph_allowance += added;
        self.levels.raise_errors(added);
    }

    /// The most that `targets` can add to a level's error. The levels know nothing of them, and making the
    /// levels again would cost as much as a load.
    fn added_error(&self, targets: &[BatchTarget]) -> f32 {
        let palette = self.rest_palette();
        let mut farthest = 0f32;
        for BatchTarget { batch, target } in targets {
            let influences = &self.batches[*batch].mesh.influences;
            for (&vertex, offset) in target.vertices.iter().zip(&target.positions) {
                let skin = influences.blend(vertex as usize, &palette);
                farthest = farthest.max(offset.length() * stretch(&skin));
            }
        }

        // A vertex that a level has dropped may go one way, and those that it has kept the other.
        2.0 * farthest
    }
}

/// The most memory that making the levels of `batches` takes, given the `distinct` ones that are simplified.
fn working_bytes(batches: &[Arc<Batch>], distinct: &[Arc<Batch>]) -> usize {
    let total = |batches: &[Arc<Batch>], per_vertex: usize, per_index: usize| -> usize {
        batches
            .iter()
            .map(|batch| per_vertex * batch.positions().len() + per_index * batch.indices().len())
            .sum()
    };
    RASTERIZER_BYTES
        + total(distinct, WORKING_BYTES_PER_VERTEX, WORKING_BYTES_PER_INDEX)
        + total(batches, LEVEL_BYTES_PER_VERTEX, LEVEL_BYTES_PER_INDEX)
}

/// A level is worth its memory only if it drops more than a fifth of the indices of the level before.
fn saves_enough(index_count: usize, previous_index_count: usize) -> bool {
    index_count < previous_index_count * 4 / 5
}
