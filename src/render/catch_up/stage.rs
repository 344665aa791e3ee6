//! Decides which instances must be posed and uploaded, and how.

use super::queue::{BatchKey, QueueKey, UploadQueue, Waiting};
use crate::error::Result;
use crate::gl::Gl;
use crate::render::config::{BoneStorage, Config};
use crate::render::known_scenes::SceneRecords;
use crate::render::pose::kept::PoseAction;
use crate::render::resources::geometry::Geometry;
use crate::render::skin_cache::skin_cache::SkinCache;
use crate::render::stages::{Caching, Stages};
use crate::render::stats::FrameStats;
use crate::render::upload::layout::{Purpose, UploadKind, preferred_stream};
use crate::render::upload::uploads::Uploads;
use crate::scene::{Mount, Scene};
use crate::visibility::{VisibleInstance, VisibleSet};

impl Stages<'_> {
    /// Queues the visible instances that this frame has not uploaded as they are now.
    pub fn catch_up(&mut self, scene: &mut Scene, caching: Caching) -> Result<()> {
        if self.skin_cache.confirm_fills(self.gl) {
            self.records.forget_earlier_uploads(scene);
        }
        if scene.may_have_effects {
            update_effects(scene, self.visible);
        }

        let Self { gl, config, records, resources, uploads, skin_cache, queue, stats, visible, .. } = self;
        let geometry = &mut resources.geometry;
        Enqueuer { gl, config, caching, scene, records, geometry, uploads, skin_cache, queue, stats }
            .enqueue_all(visible)
    }
}

/// Brings the input of these instances' effects up to date, which may change what they upload.
fn update_effects(scene: &mut Scene, visible: &VisibleSet) {
    for slot in visible.parts().flatten().map(|visible| visible.slot as usize) {
        if scene.summaries[slot].has_effect {
            scene.lend(slot).update_effect();
        }
    }
    scene.refresh();
}

struct Enqueuer<'a> {
    gl: &'a Gl,
    config: &'a Config,

    caching: Caching,
    scene: &'a mut Scene,
    records: &'a mut SceneRecords,
    geometry: &'a mut Geometry,
    uploads: &'a mut Uploads,
    skin_cache: &'a mut SkinCache,
    queue: &'a mut UploadQueue,
    stats: &'a mut FrameStats,
}

impl Enqueuer<'_> {
    /// Fills the queue with the `wanted` instances that have no current upload, and with the carriers that they need.
    fn enqueue_all(&mut self, wanted: &VisibleSet) -> Result<()> {
        self.queue.clear();
        self.skin_cache.stale.clear();
        self.records.follow_clock(self.scene);
        for instances in wanted.parts() {
            for instance in instances {
                self.enqueue_if_needed(instance)?;
            }
        }

        for index in 0..self.records.carried.needed().len() {
            let node = self.records.carried.needed()[index];
            let Some(Mount { carrier, .. }) = self.scene.tree.nodes[node as usize].mount else { continue };
            let slot = self.scene.tree.nodes[carrier as usize].slot as usize;
            if self.records.carried.posed_at(carrier) < self.records.unchanged_since(self.scene, slot) {
                self.enqueue(
                    &VisibleInstance { is_inside: true, ..VisibleInstance::unculled(slot) },
                    Purpose::Carrying,
                )?;
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn enqueue_if_needed(&mut self, instance: &VisibleInstance) -> Result<()> {
        let slot = instance.slot as usize;
        let is_uploaded = self.records.current_upload(self.scene, slot).is_some();
        let lacks_cache =
            self.caching == Caching::Forced && self.records.uploads[slot].first_cached_vertex.is_none();
        if is_uploaded && !lacks_cache {
            return Ok(());
        }

        let purpose = self.choose_purpose(slot, instance.level)?;
        self.enqueue(instance, purpose)
    }

    /// The skin cache and the software deformer hold only the full mesh, so a simplified one is deformed as it is drawn.
    #[inline]
    fn choose_purpose(&mut self, slot: usize, level: u8) -> Result<Purpose> {
        let summary = &self.scene.summaries[slot];
        let is_forced = self.caching == Caching::Forced;
        let wants_cache = is_forced || (level == 0 && (self.config.skin_once || summary.skins_once));
        let wants_cpu = level == 0 && self.config.bones == Some(BoneStorage::Cpu);
        if !(wants_cache || wants_cpu || summary.has_effect) {
            return Ok(Purpose::Direct);
        }

        let instance = self.scene.lend(slot);
        let effect = instance.effect().map(|applied| &applied.effect);
        let needs_cpu = wants_cpu || effect.is_some_and(|effect| effect.glsl.is_none());
        let gains_from_cache = is_forced || effect.is_some() || instance.model.can_deform();
        let purpose = if needs_cpu {
            self.skin_cache.deform_on_cpu(self.gl, self.config, instance, self.stats)?
        } else if wants_cache && gains_from_cache {
            self.skin_cache.admit(self.gl, self.config, instance)?
        } else {
            Purpose::Direct
        };
        self.scene.absorb_changes();
        Ok(purpose)
    }

    #[inline]
    fn enqueue(&mut self, instance: &VisibleInstance, purpose: Purpose) -> Result<()> {
        let slot = instance.slot as usize;
        let mut carries = false;
        if let Some(node) = self.scene.summaries[slot].node {
            self.records.carried.need(&self.scene.tree, node);
            self.records.carried.set_posed_at(node, self.scene.revision);
            carries = !self.scene.tree.nodes[node as usize].carried.is_empty();
        }

        let wears_outfit = instance.hides_parts && purpose == Purpose::Direct && self.may_pose_outfit(slot);
        let action = self.choose_action(slot, carries || wears_outfit);
        let batch = match action {
            PoseAction::Skip | PoseAction::Reuse => BatchKey::NONE,
            PoseAction::PoseSteady => BatchKey::of_steady(&self.scene.playbacks[slot]),
            PoseAction::Pose | PoseAction::PoseAndKeep => {
                BatchKey::of_recipe(&self.scene.instances[slot].recipe)
            }
        };
        if batch != BatchKey::NONE {
            self.stats.posed += 1;
        }
        // A kept pose may meet other views. An outfit has no box.
        let needs_bounds = !wears_outfit && (!instance.is_inside || action == PoseAction::PoseAndKeep);

        let group = self.group(slot, purpose, wears_outfit)?;
        if purpose == Purpose::Skinning || wears_outfit {
            let drawn_for = if wears_outfit { Purpose::Dressed } else { Purpose::Cached };
            self.uploads.groups[group as usize].drawn_as = Some(self.group(slot, drawn_for, false)?);
        }
        self.queue.push(
            QueueKey { group, batch: batch.needing_bounds(needs_bounds) },
            Waiting { slot: slot as u32, action, needs_bounds },
        );
        Ok(())
    }

    /// The palettes of outfits differ in length, which neither uniform arrays nor motion history allow for.
    fn may_pose_outfit(&self, slot: usize) -> bool {
        let summary = &self.scene.summaries[slot];
        let whole_texels = 3 * summary.model.asset().bones.len()
            + summary.model.channel_count()
            + summary.model.materials().len();
        summary.has_outfit
        && self.scene.frame_count() == 1
        && self.config.bones != Some(BoneStorage::Uniform)
        // All outfits must be in the stream that the whole rig would be in.
        && 2 * whole_texels < self.uploads.streams.get(preferred_stream(self.config)).limit
    }

    /// `is_special` says whether it carries anything, or wears an outfit.
    #[inline]
    fn choose_action(&mut self, slot: usize, is_special: bool) -> PoseAction {
        let summary = &self.scene.summaries[slot];
        if !is_special && !summary.model.can_deform() {
            return PoseAction::Skip;
        }

        let has_history = self.scene.frame_count() > 1;
        let is_moving = self.records.kept.has_clock_moved()
            && self.scene.playbacks[slot].is_moving(self.scene.clock.now());
        if is_moving && !summary.is_controlled && !has_history {
            return PoseAction::PoseSteady;
        }

        // A kept pose has all bones, but neither the joints that others sit on nor a previous frame.
        let instance = self.scene.catch_up(slot);
        if is_special || has_history {
            PoseAction::Pose
        } else {
            self.records.kept.choose_action(slot, instance)
        }
    }

    #[inline(always)]
    fn group(&mut self, slot: usize, purpose: Purpose, wears_outfit: bool) -> Result<u32> {
        let summary = &self.scene.summaries[slot];
        let applied = if summary.has_effect { self.scene.instances[slot].effect() } else { None };
        let effect = applied.map(|applied| &applied.effect);
        let kind = UploadKind {
            model: &summary.model,
            effect,
            outfit: if wears_outfit { self.scene.instances[slot].outfit() } else { None },
            purpose,
            has_colors: summary.has_colors,
            frame_count: self.scene.frame_count(),
        };
        self.uploads.group_of(self.gl, self.config, self.geometry, kind)
    }
}
