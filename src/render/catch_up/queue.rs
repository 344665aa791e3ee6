//! The instances that wait to be posed and uploaded, sorted so that neighbours are alike.

use crate::anim::SteadyPlayback;
use crate::handle::ClipId;
use crate::pose::Recipe;
use crate::render::buckets::Buckets;
use crate::render::pose::kept::{KeptPoses, PoseAction};
use crate::render::pose::poser::PoseRequest;
use crate::scene::Scene;

use std::ops::Range;

#[derive(Default)]
pub(crate) struct UploadQueue {
    waiting: Buckets<QueueKey, Waiting>,
    /// What [`sort`](Self::sort) has made of the waiting instances.
    pub requests: Vec<PoseRequest>,
    pub runs: Vec<GroupRun>,
    /// The requests of each chunk that they have been given since.
    pub chunk_requests: Vec<Range<usize>>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct QueueKey {
    pub group: u32,
    pub batch: BatchKey,
}

#[derive(Clone, Copy)]
pub(crate) struct Waiting {
    pub slot: u32,
    pub action: PoseAction,
    pub needs_bounds: bool,
}

/// The requests of one group.
#[derive(Clone)]
pub(crate) struct GroupRun {
    pub group: u32,
    pub requests: Range<usize>,
}

impl UploadQueue {
    pub fn clear(&mut self) {
        self.waiting.clear();

        self.requests.clear();
        self.runs.clear();
        self.chunk_requests.clear();
    }

    #[inline]
    pub fn push(&mut self, key: QueueKey, waiting: Waiting) {
        self.waiting.push(key, waiting);
    }

    /// Turns the waiting instances into requests, and those of each group into a run.
    pub fn sort(&mut self, scene: &Scene, kept: &mut KeptPoses) {
        for (key, waiting) in self.waiting.sorted() {
            let first = self.requests.len();
            for &Waiting { slot, action, needs_bounds } in waiting {
                self.requests.push(PoseRequest {
                    slot,
                    action,
                    needs_bounds,
                    node: scene.summaries[slot as usize].node,
                    kept: kept.take(slot as usize, &scene.instances[slot as usize], action),
                });
            }

            let end = self.requests.len();
            match self.runs.last_mut() {
                Some(run) if run.group == key.group => run.requests.end = end,
                _ => self.runs.push(GroupRun { group: key.group, requests: first..end }),
            }
        }
    }
}

/// A key that is the same for recipes that make a quick batch together, and close for those that nearly do.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct BatchKey(u64);

impl BatchKey {
    /// The key of what is not to be posed.
    pub const NONE: Self = Self(0);

    #[inline]
    pub fn of_steady(playback: &SteadyPlayback) -> Self {
        Self::new(playback.clips().iter().copied(), None, false)
    }

    #[inline]
    pub fn of_recipe(recipe: &Recipe) -> Self {
        let first_layer = recipe.controls().active_layers().next();
        let layer_clip =
            first_layer.and_then(|layer| layer.mixer.all_playheads().next()).map(|playhead| playhead.clip);
        let shot_clip = recipe.mixer.shots().last().map(|shot| shot.playhead.clip);
        Self::new(
            recipe.mixer.playheads.iter().map(|playhead| playhead.clip),
            shot_clip.or(layer_clip),
            recipe.reads_world(),
        )
    }

    /// The fields are packed from the most telling to the least.
    #[inline]
    fn new(
        mut clips: impl ExactSizeIterator<Item = ClipId>,
        layer_clip: Option<ClipId>,
        has_ik: bool,
    ) -> Self {
        let bits = |clip: Option<ClipId>| clip.map_or(0, |clip| (clip.index() as u64 + 1) & 0xffff);
        let shape = (u64::from(has_ik) << 8) | (clips.len() as u64 + 1).min(0xff);
        let first = bits(clips.next());
        let second = bits(clips.next());
        Self((shape << 48) | (bits(layer_clip) << 32) | (first << 16) | second)
    }

    /// Keeps the few instances that need a posed box together.
    #[inline]
    pub fn needing_bounds(self, needs_bounds: bool) -> Self {
        Self(self.0 | (u64::from(needs_bounds) << 63))
    }
}
