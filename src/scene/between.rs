//! Shows a scene between two of its steps. What is drawn is a follower scene, so that nothing reaches the simulation.
//!
//! The follower's clock runs at the time that is shown, and instances that the host leaves alone play on there by themselves.
//! One that has changed is played back to that time, and what the host has set on it is mixed with what it had before.

use super::handle::InstanceId;
use super::instance::instance::{Attachment, Instance};
use super::scene::Scene;
use super::swapped::fresh_version;
use crate::anim::Transform;
use crate::pose::Recipe;
use glam::{Affine3A, Mat4};
use slotmap::{DefaultKey, SecondaryMap};

/// The follower, and what it knows of its scene's last two steps.
pub(super) struct Between {
    follower: Scene,
    steps: SecondaryMap<DefaultKey, Steps>,
    /// The instances that differ between the two steps.
    moving: Vec<InstanceId>,
    /// The scene's time at each.
    previous_time: f64,
    latest_time: f64,
    /// The scene's [edits](Scene::edits) and [roster](Scene::roster) that the follower has.
    edits: u64,
    roster: u64,
    /// Working memory: the slots that have changed.
    changed: Vec<usize>,
}

#[derive(Default)]
struct Steps {
    previous: Step,
    latest: Step,
    /// The scene's time when it last changed, while it is listed as moving.
    changed_at: Option<f64>,
}

/// An instance as a step has left it, without its springs.
#[derive(Default)]
struct Step {
    transform: Affine3A,
    recipe: Recipe,
    /// The scene time that the recipe is at.
    synced: f64,
}

impl Scene {
    /// The scene as it was at `share` of the way through its last step, from 0 to 1, for a host with a fixed time step to draw.
    /// Clips, transforms, IK targets and the other values that were set in steps move smoothly, except across a
    /// [`reset_motion`](Instance::reset_motion). This scene, its events and its springs stay as they are.
    ///
    /// The result takes this scene's handles, and answers queries and picks for what is drawn. Do not change it.
    pub fn between_steps(&mut self, share: f32) -> &mut Self {
        self.absorb_changes();
        let share = if share.is_nan() { 1.0 } else { f64::from(share.clamp(0.0, 1.0)) };
        let mut between = self.between.take().unwrap_or_else(|| Box::new(Between::new(self)));
        between.follow(self, self.clock.now() - (1.0 - share) * self.clock.last_step());
        &mut self.between.insert(between).follower
    }
}

impl Between {
    fn new(scene: &Scene) -> Self {
        let mut follower = Scene::new();
        follower.id = scene.id;
        let now = scene.clock.now();
        Self {
            follower,
            steps: SecondaryMap::new(),
            moving: Vec::new(),
            previous_time: now,
            latest_time: now,
            edits: 0,
            roster: 0,
            changed: Vec::new(),
        }
    }

    fn follow(&mut self, scene: &mut Scene, time: f64) {
        self.follower.lighting.clone_from(&scene.lighting);
        if self.follower.keeps_history != scene.keeps_history {
            self.follower.set_motion_history(scene.keeps_history);
        }
        let (now, step) = (scene.clock.now(), time - self.follower.clock.now());
        if (step, now, scene.edits) == (0.0, self.latest_time, self.edits) {
            return;
        }
        if now != self.latest_time {
            (self.previous_time, self.latest_time) = (self.latest_time, now);
        }
        self.follower.step(step);
        if self.roster != scene.roster {
            self.roster = scene.roster;
            self.take_roster(scene);
        }
        if self.edits != scene.edits {
            self.edits = scene.edits;
            self.take_changes(scene);
        }

        let behind = ((now - time) / (now - self.previous_time)) as f32;
        let Self { follower, steps, moving, .. } = self;
        moving.retain(|&id| {
            let (Some(steps), Ok(slot)) = (steps.get_mut(id.key), follower.slot(id)) else { return false };
            steps.changed_at.take_if(|changed_at| *changed_at != now);
            let behind = if steps.changed_at.is_some() && behind > 0.0 { behind.min(1.0) } else { 0.0 };
            steps.show(follower.lend(slot), behind);
            steps.changed_at.is_some()
        });
    }

    /// Gives the follower the scene's instances, under the same handles.
    fn take_roster(&mut self, scene: &Scene) {
        let follower = &mut self.follower;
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

    fn take_changes(&mut self, scene: &mut Scene) {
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
            let has_jumped = std::mem::take(&mut source.has_jumped) | let_go(&mut self.follower, source);
            let Ok(instance) = self.follower.instance_mut(source.id) else { continue };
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
                && self.follower.carrier(source.id).is_ok_and(|carrier| carrier.is_none())
            {
                self.follower.mount(source.id, carrier, (joint, frame), bone).ok();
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

impl Step {
    fn copy_from(&mut self, source: &Instance) {
        self.transform = source.attachment().map_or(source.world, |attachment| attachment.given);
        self.recipe.copy_all_but_springs(&source.recipe);
        self.synced = source.synced;
    }
}

impl Steps {
    /// How many of the `seconds` since the last frame only made up for a rollback. The last step always counts as new.
    fn replayed(&self, seconds: f64, step: f64) -> f64 {
        let Self { previous, latest, .. } = self;
        let played = latest.recipe.mixer.seconds_since(&previous.recipe.mixer);
        let lost =
            played.map(|played| latest.synced - previous.synced - played / latest.recipe.own_seconds(1.0));
        let in_whole_steps = lost.map(|lost| (lost / step).round() * step).filter(|lost| lost.is_finite());
        in_whole_steps.unwrap_or(0.0).min(seconds - step).max(0.0)
    }

    /// `behind` is the share of the way back to the previous step.
    fn show(&self, instance: &mut Instance, behind: f32) {
        let Self { previous, latest, .. } = self;
        let recipe = &mut instance.recipe;
        recipe.copy_all_but_springs(&latest.recipe);
        recipe.shift_clips(instance.synced - latest.synced);
        let mut transform = latest.transform;
        if behind > 0.0 {
            recipe.move_towards(&previous.recipe, behind);
            transform = Transform::mix_affine(&transform, &previous.transform, behind);
        }
        instance.set_transform(transform.into()).changed_as_a_whole();
    }
}
