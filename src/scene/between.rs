//! Shows a scene between two of its steps. What is drawn is a follower scene, so that nothing reaches the simulation.
//!
//! The follower's clock runs at the time that is shown, and instances that the host leaves alone play on there by themselves.
//! One that has changed is played back to that time, and what the host has set on it is mixed with what it had before.

use super::handle::InstanceId;
use super::instance::instance::{Attachment, Instance};
use super::last_steps::LastSteps;
use super::scene::Scene;
use super::swapped::fresh_version;
use glam::Mat4;

impl Scene {
    /// The scene as it was at `share` of the way through its last step, from 0 to 1, for a host with a fixed time step to draw.
    /// Clips, transforms, IK targets and the other values that were set in steps move smoothly, except across a
    /// [`reset_motion`](Instance::reset_motion). This scene, its events and its springs stay as they are.
    ///
    /// The result takes this scene's handles, and answers queries and picks for what is drawn. Do not change it.
    pub fn between_steps(&mut self, share: f32) -> &mut Self {
        self.absorb_changes();
        let share = if share.is_nan() { 1.0 } else { f64::from(share.clamp(0.0, 1.0)) };
        let now = self.clock.now();
        let mut between = self.between.take().unwrap_or_else(|| {
            let last = LastSteps { previous_time: now, latest_time: now, ..LastSteps::default() };
            let mut follower = Self::new();
            follower.id = self.id;
            Box::new((follower, last))
        });
        let (follower, last) = &mut *between;
        last.follow(follower, self, now - (1.0 - share) * self.clock.last_step());
        &mut self.between.insert(between).0
    }
}

impl LastSteps {
    fn follow(&mut self, follower: &mut Scene, scene: &mut Scene, time: f64) {
        follower.lighting.clone_from(&scene.lighting);
        if follower.keeps_history != scene.keeps_history {
            follower.set_motion_history(scene.keeps_history);
        }
        let (now, step) = (scene.clock.now(), time - follower.clock.now());
        if (step, now, scene.edits) == (0.0, self.latest_time, self.edits) {
            return;
        }
        if now != self.latest_time {
            (self.previous_time, self.latest_time) = (self.latest_time, now);
        }
        follower.step(step);
        if self.roster != scene.roster {
            self.roster = scene.roster;
            self.take_roster(follower, scene);
        }
        if self.edits != scene.edits {
            self.edits = scene.edits;
            self.take_changes(follower, scene);
        }

        let behind = ((now - time) / (now - self.previous_time)) as f32;
        let Self { steps, moving, .. } = self;
        moving.retain(|&id| {
            let (Some(steps), Ok(slot)) = (steps.get_mut(id.key), follower.slot(id)) else { return false };
            steps.changed_at.take_if(|changed_at| *changed_at != now);
            let behind = if steps.changed_at.is_some() && behind > 0.0 { behind.min(1.0) } else { 0.0 };
            steps.show(follower.lend(slot), behind);
            steps.changed_at.is_some()
        });
    }

    /// Gives the follower the scene's instances, under the same handles.
    fn take_roster(&mut self, follower: &mut Scene, scene: &Scene) {
        let gone = Vec::from_iter(follower.slots.keys().filter(|&key| !scene.slots.contains_key(key)));
        for key in gone {
            let id = InstanceId { key, scene: scene.id };
            // What it carried had its transform in another space.
            for carried in follower.instance(id).into_iter().flat_map(Instance::carried) {
                self.steps.remove(carried.key);
            }
            follower.despawn(id).ok();
            self.steps.remove(key);
        }

        follower.absorb_changes();
        let known = std::mem::replace(&mut follower.slots, scene.slots.clone());
        for (key, &source) in &scene.slots {
            follower.slots[key] = known.get(key).copied().unwrap_or_else(|| {
                let model = &scene.instances[source as usize].model;
                let slot = follower.add_instance(InstanceId { key, scene: scene.id }, model, Mat4::IDENTITY);
                follower.instances[slot].pose_version = fresh_version();
                slot as u32
            });
        }
    }

    fn take_changes(&mut self, follower: &mut Scene, scene: &mut Scene) {
        self.changed.clear();
        for (slot, summary) in scene.summaries.iter_mut().enumerate() {
            if std::mem::take(&mut summary.awaits_follower) {
                self.changed.push(slot);
            }
        }

        let shown_at = self.previous_time;
        // All that lets go does so first, or two that swap their places would carry each other.
        for &slot in &self.changed {
            let source = &mut scene.instances[slot];
            let has_jumped = std::mem::take(&mut source.has_jumped) | let_go(follower, source);
            let Ok(instance) = follower.instance_mut(source.id) else { continue };
            instance.copy_appearance(source);
            let is_new = !self.steps.contains_key(source.id.key);
            let Some(steps) = self.steps.entry(source.id.key).map(|entry| entry.or_default()) else {
                continue;
            };

            if steps.changed_at.is_none() {
                self.moving.push(source.id);
            }
            if steps.changed_at.replace(self.latest_time) != Some(self.latest_time) {
                std::mem::swap(&mut steps.previous, &mut steps.latest);
            }
            steps.latest.copy_from(source);
            if std::mem::take(&mut source.was_restored) && !is_new {
                let replayed = steps.replayed(self.latest_time - shown_at, scene.clock.last_step());
                self.previous_time = self.previous_time.max(shown_at + replayed);
                let seconds = source.recipe.own_seconds(replayed);
                if let Some(springs) = instance.recipe.springs_mut() {
                    springs.take_back(seconds);
                }
            }
            if has_jumped || is_new {
                steps.previous.copy_from(source);
                instance.reset_motion();
            }
        }
        for source in self.changed.iter().map(|&slot| &scene.instances[slot]) {
            if let Some(&Attachment { carrier, joint, frame, bone, .. }) = source.attachment()
                && follower.carrier(source.id).is_ok_and(|carrier| carrier.is_none())
            {
                follower.mount(source.id, carrier, (joint, frame), bone).ok();
            }
        }
    }
}

/// Ends the attachments that no longer hold for an instance of the follower, and gives it the model of its `source`. Returns
/// whether either has changed.
fn let_go(follower: &mut Scene, source: &Instance) -> bool {
    let Ok(slot) = follower.slot(source.id) else { return false };
    let mount =
        |instance: &Instance| instance.attachment().map(|mount| (mount.carrier, mount.joint, mount.frame));
    let has_other_mount = mount(&follower.instances[slot]) != mount(source);
    if has_other_mount {
        follower.detach(source.id).ok();
    }
    let has_other_model = follower.instances[slot].model.address() != source.model.address();
    if has_other_model {
        for carried in Vec::from_iter(follower.instances[slot].carried()) {
            follower.detach(carried).ok();
        }
        let instance = follower.lend(slot);
        instance.recipe.clear();
        instance.take_model(source.model.clone(), None);
    }
    has_other_mount || has_other_model
}
