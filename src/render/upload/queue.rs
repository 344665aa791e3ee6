//! The instances that wait to be posed and uploaded, sorted so that neighbours are alike.

use crate::bounds::Aabb;
use crate::gl::Span;
use crate::render::buckets::Buckets;
use crate::render::posing::kept::{KeptPoses, PoseAction};
use crate::render::posing::requests::PoseRequest;
use crate::render::posing::results::{PoseOutline, ResultOffsets};
use crate::scene::Scene;
use std::ops::Range;

#[derive(Default)]
pub(crate) struct UploadQueue {
    waiting: Buckets<QueueKey, Waiting>,
    /// What [`sort`](Self::sort) has made of the waiting instances.
    pub requests: Vec<PoseRequest>,
    pub runs: Vec<GroupRun>,
    /// The runs, cut up as they have found room in the streams.
    pub chunks: Vec<Chunk>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct QueueKey {
    pub group: u32,
    /// The group that the instance is drawn with. It differs for one that is to be skinned into the cache first.
    pub drawn_group: u32,
    /// The recipe's [`batch_key`](crate::render::posing::requests::batch_key), if it is to be posed.
    pub batch: Option<u64>,
}

#[derive(Clone, Copy)]
pub(crate) struct Waiting {
    pub slot: u32,
    pub action: PoseAction,
}

/// The requests of one group.
#[derive(Clone)]
pub(crate) struct GroupRun {
    pub group: u32,
    pub drawn_group: u32,
    pub requests: Range<usize>,
}

/// Requests that share one span of a stream: all their records, then all their palettes.
pub(crate) struct Chunk {
    pub run: GroupRun,
    pub records: Span,
    /// Where their results begin in the frame's poses.
    pub first_results: ResultOffsets,
}

impl UploadQueue {
    pub fn clear(&mut self) {
        self.waiting.clear();
        self.requests.clear();
        self.runs.clear();
        self.chunks.clear();
    }

    #[inline]
    pub fn push(&mut self, key: QueueKey, waiting: Waiting) {
        self.waiting.push(key, waiting);
    }

    /// Turns the waiting instances into requests, and those of each group into a run.
    pub fn sort(&mut self, scene: &Scene, kept: &mut KeptPoses) {
        for (key, waiting) in self.waiting.sorted() {
            let first = self.requests.len();
            for &Waiting { slot, action } in waiting {
                let node = scene.summaries[slot as usize].node;
                self.requests.push(PoseRequest {
                    slot,
                    action,
                    carried: node.map_or(0..0, |node| scene.tree.nodes[node as usize].carried.clone()),
                    kept: kept.take(slot as usize, &scene.instances[slot as usize], action),
                    outline: PoseOutline { bounds: Aabb::EMPTY, is_mirrored: false },
                });
            }

            let end = self.requests.len();
            match self.runs.last_mut() {
                Some(run) if run.group == key.group => run.requests.end = end,
                _ => self.runs.push(GroupRun {
                    group: key.group,
                    drawn_group: key.drawn_group,
                    requests: first..end,
                }),
            }
        }
    }
}
