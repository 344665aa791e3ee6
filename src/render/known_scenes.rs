//! What a renderer remembers of each scene that it draws. It writes nothing into the scene's instances.

use super::posing::carried::CarriedTransforms;
use super::posing::kept::KeptPoses;
use super::resources::lifetime::is_gone;
use crate::scene::{Clock, FrameId, Scene};
use crate::visibility::LevelHistory;
use foldhash::HashMap;
use std::sync::Weak;

#[derive(Default)]
pub(crate) struct KnownScenes {
    /// By the scene's number.
    records: HashMap<u32, SceneRecords>,
}

pub(crate) struct SceneRecords {
    scene: Weak<Clock>,
    /// The frame that last drew the scene.
    frame: Option<FrameId>,
    /// Uploads from before this revision of the scene belong to an earlier frame.
    frame_began_at: u64,
    /// For each slot.
    uploads: Vec<UploadStamp>,
    pub levels: LevelHistory,
    pub kept: KeptPoses,
    pub carried: CarriedTransforms,
}

#[derive(Clone, Copy, Default)]
struct UploadStamp {
    /// The scene's revision when the instance was uploaded.
    revision: u64,
    /// Among the frame's uploaded instances.
    index: u32,
}

impl KnownScenes {
    /// Forgets the scenes that the host has dropped.
    pub fn release_orphans(&mut self) {
        self.records.retain(|_, records| !is_gone(&records.scene));
    }

    /// The records of a scene that has just been refreshed, ready for `frame` to draw it.
    pub fn enter(&mut self, scene: &Scene, frame: FrameId) -> &mut SceneRecords {
        let records = self.records.entry(scene.id).or_insert_with(|| SceneRecords {
            scene: scene.liveness(),
            frame: None,
            frame_began_at: 0,
            uploads: Vec::new(),
            levels: LevelHistory::default(),
            kept: KeptPoses::default(),
            carried: CarriedTransforms::default(),
        });
        if records.frame != Some(frame) {
            records.frame = Some(frame);
            records.frame_began_at = scene.revision;
            records.levels.begin_frame();
            records.kept.begin_frame();
        }
        records.uploads.resize(scene.instances.len(), UploadStamp::default());
        records.kept.resize(scene.instances.len());
        records.carried.resize(scene.tree.nodes.len());
        records
    }

    /// The records of a scene that `frame` has drawn.
    pub fn get(&self, scene: &Scene, frame: FrameId) -> Option<&SceneRecords> {
        self.records.get(&scene.id).filter(|records| records.frame == Some(frame))
    }
}

impl SceneRecords {
    /// The earliest revision of the scene at which an instance was as it is now, in this frame.
    #[inline]
    pub fn unchanged_since(&self, scene: &Scene, slot: usize) -> u64 {
        scene.summaries[slot].changed_at.max(self.frame_began_at)
    }

    /// An instance's index among the frame's uploads, unless it was changed since.
    #[inline]
    pub fn current_upload(&self, scene: &Scene, slot: usize) -> Option<usize> {
        let stamp = self.uploads.get(slot)?;
        (stamp.revision >= self.unchanged_since(scene, slot)).then_some(stamp.index as usize)
    }

    /// The index of an instance that is known to be uploaded.
    #[inline]
    pub fn upload(&self, slot: usize) -> usize {
        self.uploads[slot].index as usize
    }

    #[inline]
    pub fn set_upload(&mut self, slot: usize, revision: u64, index: usize) {
        self.uploads[slot] = UploadStamp { revision, index: index as u32 };
    }

    /// Forgets the uploads from before the clock last moved. They still hold for a host that reads the skin
    /// cache, but not for a new draw.
    pub fn follow_clock(&mut self, scene: &Scene) {
        self.frame_began_at = self.frame_began_at.max(scene.advanced_at);
    }

    /// After a failure, nothing that was begun can be trusted.
    pub fn forget_uploads(&mut self, scene: &Scene) {
        self.frame_began_at = scene.revision + 1;
    }
}
