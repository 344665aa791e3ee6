//! What a scene's [follower](super::Scene::between_steps) remembers of its last two steps.

use super::handle::InstanceId;
use super::instance::instance::Instance;
use crate::anim::Transform;
use crate::pose::Recipe;
use glam::Affine3A;
use slotmap::{DefaultKey, SecondaryMap};

#[derive(Default)]
pub(super) struct LastSteps {
    pub steps: SecondaryMap<DefaultKey, Steps>,
    /// The instances that differ between the two steps.
    pub moving: Vec<InstanceId>,
    /// The scene's time at each.
    pub previous_time: f64,
    pub latest_time: f64,
    /// The scene's [edits](super::Scene::edits) and [roster](super::Scene::roster) that the follower has.
    pub edits: u64,
    pub roster: u64,
    /// Working memory: the slots that have changed.
    pub changed: Vec<usize>,
}

/// One instance at each of the two steps.
#[derive(Default)]
pub(super) struct Steps {
    pub previous: Step,
    pub latest: Step,
    /// The scene's time when it last changed, while it is listed as moving.
    pub changed_at: Option<f64>,
}

/// An instance as a step has left it, without its springs.
#[derive(Default)]
pub(super) struct Step {
    transform: Affine3A,
    recipe: Recipe,
    /// The scene time that the recipe is at.
    synced: f64,
}

impl Step {
    pub fn copy_from(&mut self, source: &Instance) {
        self.transform = source.attachment().map_or(source.world, |attachment| attachment.given);
        self.recipe.copy_all_but_springs(&source.recipe);
        self.synced = source.synced;
    }
}

impl Steps {
    /// How many of the `seconds` since the last frame only made up for a rollback. The last step always counts as new.
    pub fn replayed(&self, seconds: f64, step: f64) -> f64 {
        let Self { previous, latest, .. } = self;
        let played = latest.recipe.mixer.seconds_since(&previous.recipe.mixer);
        let lost =
            played.map(|played| latest.synced - previous.synced - played / latest.recipe.own_seconds(1.0));
        let in_whole_steps = lost.map(|lost| (lost / step).round() * step).filter(|lost| lost.is_finite());
        in_whole_steps.unwrap_or(0.0).min(seconds - step).max(0.0)
    }

    /// `behind` is the share of the way back to the previous step.
    pub fn show(&self, instance: &mut Instance, behind: f32) {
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
