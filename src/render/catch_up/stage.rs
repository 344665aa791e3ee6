//! Decides which instances must be posed and uploaded, and how.

use super::queue::{BatchKey, QueueKey, TableKey, UploadQueue, Waiting};
use crate::error::Result;
use crate::gl::Gl;
use crate::render::config::{BoneStorage, Config};
use crate::render::known_scenes::SceneRecords;
use crate::render::pose::kept::PoseAction;
use crate::render::resources::geometry::Geometry;
use crate::render::skin_cache::skin_cache::SkinCache;
use crate::render::stages::{Caching, Stages};
use crate::render::stats::FrameStats;
use crate::render::upload::layout::{Purpose, UploadKind};
use crate::render::upload::uploads::Uploads;
use crate::scene::{Mount, Scene};
use crate::visibility::{Lod, Shortcut, SlowUpdates, VisibleInstance, VisibleSet};

impl Stages<'_> {
    /// Queues the visible instances that this frame has not uploaded as they are now.
    pub fn catch_up(&mut self, scene: &mut Scene, lod: Option<&Lod>, caching: Caching) -> Result<()> {
        if self.skin_cache.confirm_fills(self.gl) {
            self.records.forget_earlier_uploads(scene);
        }
        if scene.may_have_effects {
            update_effects(scene, self.visible);
        }

        let Self { gl, config, records, resources, uploads, skin_cache, queue, stats, visible, .. } = self;
        let geometry = &mut resources.geometry;
        Enqueuer { gl, config, lod, caching, scene, records, geometry, uploads, skin_cache, queue, stats }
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
    lod: Option<&'a Lod>,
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
                if instance.shortcut.uses_tables() {
                    self.enqueue_from_tables(instance);
                } else {
                    self.enqueue_if_needed(instance)?;
                }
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
    fn enqueue_from_tables(&mut self, instance: &VisibleInstance) {
        let slot = instance.slot as usize;
        let is_uploaded = self.records.recall_upload(self.scene, slot, instance.shortcut);
        if !is_uploaded {
            let model_address = self.scene.summaries[slot].model.address();
            self.queue
                .from_tables
                .push(TableKey { model_address, shortcut: instance.shortcut }, instance.slot);
        }
    }

    #[inline(always)]
    fn enqueue_if_needed(&mut self, instance: &VisibleInstance) -> Result<()> {
        let slot = instance.slot as usize;
        let is_uploaded = self.records.recall_upload(self.scene, slot, instance.shortcut);
        let lacks_cache =
            self.caching == Caching::Forced && self.records.uploads[slot].first_cached_vertex.is_none();
        if is_uploaded && !lacks_cache {
            return Ok(());
        }

        let purpose = self.choose_purpose(slot)?;
        self.enqueue(instance, purpose)
    }

    #[inline]
    fn choose_purpose(&mut self, slot: usize) -> Result<Purpose> {
        let summary = &self.scene.summaries[slot];
        let is_forced = self.caching == Caching::Forced;
        let wants_cache = is_forced || self.config.skin_once || summary.skins_once;
        if !(wants_cache || summary.has_effect || self.config.bones == Some(BoneStorage::Cpu)) {
            return Ok(Purpose::Direct);
        }

        let instance = self.scene.lend(slot);
        let effect = instance.effect().map(|applied| &applied.effect);
        let needs_cpu =
            self.config.bones == Some(BoneStorage::Cpu) || effect.is_some_and(|effect| effect.glsl.is_none());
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

        let is_whole = instance.shortcut == Shortcut::None;
        let action = self.choose_action(instance, purpose, carries);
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
        // A kept pose may meet other views. A reduced rig has no box, and is too small on the screen to need one.
        let needs_bounds = is_whole && (!instance.is_inside || action == PoseAction::PoseAndKeep);

        let group = self.group(slot, purpose, instance.shortcut)?;
        if purpose == Purpose::Skinning {
            self.uploads.groups[group as usize].drawn_as =
                Some(self.group(slot, Purpose::Cached, Shortcut::None)?);
        }
        self.queue.push(
            QueueKey { group, batch: batch.needing_bounds(needs_bounds) },
            Waiting { slot: slot as u32, action, needs_bounds },
        );
        Ok(())
    }

    #[inline]
    fn choose_action(&mut self, visible: &VisibleInstance, purpose: Purpose, carries: bool) -> PoseAction {
        let slot = visible.slot as usize;
        if !carries && !self.scene.summaries[slot].model.can_deform() {
            return PoseAction::Skip;
        }
        // A kept pose has all its bones, but neither the joints that others sit on nor a previous frame.
        let has_history = self.scene.frame_count() > 1;
        let may_keep = visible.shortcut == Shortcut::None && !carries && !has_history;
        // The skin cache serves every view and the host, so it must not be filled from a pose that is held back.
        let slow_updates =
            if may_keep && purpose == Purpose::Direct { self.slow_updates(slot) } else { None };

        let is_moving = self.records.kept.has_clock_moved()
            && self.scene.playbacks[slot].is_moving(self.scene.clock.now());
        if is_moving && !has_history && slow_updates.is_none() {
            return PoseAction::PoseSteady;
        }
        let instance = self.scene.catch_up(slot);
        if may_keep {
            self.records.kept.choose_action(slot, instance, slow_updates)
        } else {
            PoseAction::Pose
        }
    }

    /// The view's slow updates, if they apply to an instance.
    #[inline]
    fn slow_updates(&self, slot: usize) -> Option<SlowUpdates> {
        let lod = self.lod?;
        let slow_updates = lod.slow_updates?;
        let summary = &self.scene.summaries[slot];
        let is_cheap_to_pose = match self.scene.playbacks[slot].clips() {
            &[clip] => !summary.model.rig().clip(clip).moves_channels(),
            _ => false,
        };
        let pixels =
            lod.magnification(self.scene.spheres.get(slot)) * summary.stretch * summary.model.prepared.size;
        (pixels < slow_updates.pixels && !is_cheap_to_pose).then_some(slow_updates)
    }

    #[inline(always)]
    fn group(&mut self, slot: usize, purpose: Purpose, shortcut: Shortcut) -> Result<u32> {
        let summary = &self.scene.summaries[slot];
        let applied = if summary.has_effect { self.scene.instances[slot].effect() } else { None };
        let effect = applied.map(|applied| &applied.effect);
        let kind = UploadKind {
            model: &summary.model,
            effect,
            purpose,
            shortcut,
            has_colors: summary.has_colors,
            frame_count: self.scene.frame_count(),
        };
        self.uploads.group_of(self.gl, self.config, self.geometry, kind)
    }
}
