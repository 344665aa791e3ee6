//! A model's meshes with fewer triangles. They keep their materials and UVs, and all its batches change level together.

use super::rung::Rung;
use crate::error::{Warning, WarningKind};
use crate::handle::JointId;
use crate::mesh::{Batch, DistinctSections, Lens, RestSurface, Silhouette, Simplifier};
use crate::model::asset::Asset;
use crate::pauses::pause;
use foldhash::HashMap;
use std::sync::Arc;

/// The rungs that get a try. Neighbours at the fine end would differ too little.
const TRIED_RUNGS: [u8; 13] = [1, 3, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15];

const LENS_PIXELS: usize = 160;
const LENS_VIEWS: usize = 6;

/// The simplifier's working memory.
const WORKING_BYTES_PER_VERTEX: usize = 512;
const WORKING_BYTES_PER_INDEX: usize = 48;

/// All levels together have at most four times the vertices and indices of the first.
const LEVEL_BYTES_PER_VERTEX: usize = 320;
const LEVEL_BYTES_PER_INDEX: usize = 16;

#[derive(Default)]
pub(crate) struct Levels {
    /// The batches of each level after the first, which is the model itself.
    pub coarser: Vec<Vec<Arc<Batch>>>,
    /// The level that each rung shows.
    pub of_rungs: [u8; Rung::COUNT],
}

impl Levels {
    /// `size` is the model's diagonal.
    pub async fn new(asset: &Asset, size: f32) -> Self {
        let mut levels = Self::default();
        let palette = asset.rest_palette();
        let joints: Vec<JointId> = asset.bones.iter().map(|bone| bone.joint).collect();
        let distinct = DistinctSections::find(&asset.batches, &palette);
        let surface = RestSurface::new(&distinct.batches, &palette, &joints);
        let Some(mut simplifier) = Simplifier::keeping_seams(&surface, &asset.bone_origins()) else {
            return levels;
        };

        pause().await;
        let mesh = surface.mesh();
        let mut lens = Lens::new(&mesh.positions, &mesh.indices, LENS_PIXELS, LENS_VIEWS);
        let mut silhouette = lens.as_mut().map(|lens| {
            let coverage = lens.coverage(&mesh.positions, &mesh.indices, true);
            Silhouette { lens, coverage, shows_backs: true }
        });

        let mut index_count = mesh.indices.len();
        for rung in TRIED_RUNGS.map(Rung) {
            pause().await;
            let error = size * rung.share() / distinct.magnification;
            let indices = simplifier.step(error);
            if !saves_enough(indices.len(), index_count) {
                continue;
            }
            pause().await;
            let offsets = match &mut silhouette {
                Some(silhouette) => silhouette.restore(&mesh.positions, &indices, error),
                None => (!indices.is_empty()).then(HashMap::default),
            };
            let Some(offsets) = offsets else { break };

            let simplified = distinct.spread(&asset.batches, surface.split(&indices, &offsets));
            let batches = asset.batches.iter().zip(simplified).map(|(full, level)| {
                let is_whole = level.indices.len() == full.indices().len() && level.moved_vertices.is_empty();
                if is_whole { full.clone() } else { Arc::new(level.to_batch(full)) }
            });
            levels.coarser.push(batches.collect());
            levels.of_rungs[usize::from(rung.0)..].fill(levels.coarser.len() as u8);
            index_count = indices.len();
        }
        levels
    }
}

impl Asset {
    /// Lets levels of detail be made, or warns if that would take more than `spare_bytes`.
    pub(crate) fn allow_levels(&mut self, spare_bytes: usize) {
        let fits = |distinct: &[Arc<Batch>]| working_bytes(&self.batches, distinct) <= spare_bytes;
        self.has_levels =
            fits(&self.batches) || fits(&DistinctSections::find(&self.batches, &self.rest_palette()).batches);
        if !self.has_levels {
            let message =
                "levels of detail are left out, since making them would pass `Limits::decoded_bytes`";
            self.warnings.push(Warning::new(WarningKind::Ignored, message));
        }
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
    total(distinct, WORKING_BYTES_PER_VERTEX, WORKING_BYTES_PER_INDEX)
        + total(batches, LEVEL_BYTES_PER_VERTEX, LEVEL_BYTES_PER_INDEX)
}

/// A level is worth its memory only if it drops more than a fifth of the indices of the level before.
fn saves_enough(index_count: usize, previous_index_count: usize) -> bool {
    index_count < previous_index_count * 4 / 5
}
