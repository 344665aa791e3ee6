//! What a renderer remembers of each scene that it draws. It writes nothing into the scene's instances.

use super::far::crowd::Place;
use super::pose::carried::CarriedTransforms;
use super::pose::kept::KeptPoses;
use super::upload::uploads::UploadId;
use crate::scene::{Clock, FrameId, Scene};
use crate::spare_memory::{is_gone, shrink_if_sparse};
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
    pub uploads: Vec<SlotUpload>,
    /// For each slot, once any has been far.
    pub places: Vec<Place>,
    /// Counts the frames that have drawn the scene.
    pub frame_count: u32,
    pub levels: LevelHistory,
    pub kept: KeptPoses,
    pub carried: CarriedTransforms,
}

/// Where an instance was last uploaded, and what listing needs to know of it.
#[derive(Clone, Copy, Default)]
pub(crate) struct SlotUpload {
    /// The scene's revision at the time.
    pub revision: u64,
    pub id: UploadId,
    /// Its place in the skin cache, if it is drawn from there.
    pub first_cached_vertex: Option<u32>,
    /// Whether its world transform turns it inside out.
    pub is_mirrored: bool,
    /// Whether it must be drawn section by section in every pass.
    pub is_split: bool,

    /// The last of the renderer's frames of the scene in which a draw showed it.
    pub shown_in_frame: u32,
}

impl KnownScenes {
    /// Forgets the scenes that the host has dropped.
    pub fn release_orphans(&mut self) {
        self.records.retain(|_, records| !is_gone(&records.scene));
    }

    /// Forgets the scenes that no frame has drawn from number `oldest` on.
    pub fn release_idle(&mut self, oldest: u64) {
        self.records.retain(|_, records| records.frame.is_some_and(|frame| frame.number >= oldest));
    }

    /// The records of a scene that has just been refreshed, ready for `frame` to draw it.
    pub fn enter(&mut self, scene: &Scene, frame: FrameId) -> &mut SceneRecords {
        let records = self.records.entry(scene.number).or_insert_with(|| SceneRecords {
            scene: scene.liveness(),
            frame: None,
            frame_began_at: 0,
            uploads: Vec::new(),
            places: Vec::new(),
            frame_count: 0,
            levels: LevelHistory::default(),
            kept: KeptPoses::default(),
            carried: CarriedTransforms::default(),
        });
        if records.frame != Some(frame) {
            records.frame = Some(frame);
            records.frame_began_at = scene.revision;
            records.frame_count = records.frame_count.wrapping_add(1);

            records.levels.begin_frame();
            records.kept.begin_frame(scene.clock.now());
        }
        records.uploads.resize(scene.instances.len(), SlotUpload::default());
        shrink_if_sparse(&mut records.uploads);
        records.places.truncate(scene.instances.len());
        shrink_if_sparse(&mut records.places);
        records.levels.truncate(scene.instances.len());
        records.kept.resize(scene.instances.len());
        records.carried.resize(scene.tree.nodes.len());
        records
    }

    /// The records of a scene that `frame` has drawn.
    pub fn get(&self, scene: &Scene, frame: FrameId) -> Option<&SceneRecords> {
        self.records.get(&scene.number).filter(|records| records.frame == Some(frame))
    }
}

impl SceneRecords {
    /// The earliest revision of the scene at which an instance was as it is now, in this frame.
    #[inline]
    pub fn unchanged_since(&self, scene: &Scene, slot: usize) -> u64 {
        scene.summaries[slot].changed_at.max(self.frame_began_at)
    }

    /// An instance's upload in this frame, unless it was changed since.
    #[inline]
    pub fn current_upload(&self, scene: &Scene, slot: usize) -> Option<&SlotUpload> {
        self.uploads.get(slot).filter(|upload| upload.revision >= self.unchanged_since(scene, slot))
    }

    /// Forgets the uploads from before the clock last moved. They still hold for a host that reads the skin
    /// cache, but not for a new draw.
    pub fn follow_clock(&mut self, scene: &Scene) {
        self.frame_began_at = self.frame_began_at.max(scene.advanced_at);
    }

    /// Forgets the uploads of the frame's earlier draws.
    pub fn forget_earlier_uploads(&mut self, scene: &Scene) {
        self.frame_began_at = self.frame_began_at.max(scene.revision);
    }

    /// After a failure, nothing that was begun can be trusted.
    pub fn forget_uploads(&mut self, scene: &Scene) {
        self.frame_began_at = scene.revision + 1;
    }
}
