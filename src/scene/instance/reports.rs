//! Events and root motion, which `advance` works out for the instances that ask, seen or not.

use super::instance::{Change, Instance};
use crate::anim::{ClipEvent, ClipSample, Mixer, RootExtractor, RootMotion, Stride, Target, Transform};
use crate::error::Result;
use crate::handle::{ClipId, JointId, Key};
use crate::scene::handle::InstanceId;
use std::sync::Arc;

/// A named moment of a clip that playback has passed.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Event {
    /// Who passed it.
    pub instance: InstanceId,
    /// The clip that it belongs to.
    pub clip: ClipId,
    /// Its name.
    pub name: Arc<str>,
    /// The clip's weight, by which a blend's doubled footsteps can be told apart.
    pub weight: f32,
    /// Where in the step it lay, from 0 to 1.
    pub fraction: f32,
}

impl Instance {
    /// Sets whether [`Scene::events`](crate::Scene::events) lists the events that this instance's clips
    /// pass. Off by default.
    pub fn set_event_reporting(&mut self, report: bool) -> &mut Self {
        self.extras_mut().reports.wants_events = report;
        self.note(Change::Visibility)
    }

    /// Keeps `joint` in place in the pose, and gives its motion to [`root_motion`](Self::root_motion)
    /// instead. The joint's ancestors are taken to be at rest, and a layer counts only if it
    /// [is told to](crate::AnimationLayer::set_root_motion).
    pub fn set_root_motion(&mut self, joint: impl Key<JointId>, motion: RootMotion) -> Result<&mut Self> {
        let joint = self.model.joints().find(joint)?;
        let extractor = RootExtractor::new(&self.model.asset().skeleton, joint, motion);
        match (&mut self.recipe.controls_mut().root_motion, extractor) {
            // A host may set this in every frame, which must not allocate.
            (Some(old), Some(new)) => **old = new,
            (old, new) => *old = new.map(Box::new),
        }
        Ok(self.pose_changed())
    }

    /// How the clips moved the character in the last [`Scene::advance`](crate::Scene::advance), in model
    /// space. Multiply the transform by it, on the right.
    pub fn root_motion(&self) -> Transform {
        self.extras.as_ref().map_or(Transform::IDENTITY, |extras| extras.reports.root_motion)
    }

    #[inline]
    pub(crate) fn has_reports(&self) -> bool {
        self.event_reporting() || self.recipe.controls().root_motion.is_some()
    }

    /// As [`set_event_reporting`](Self::set_event_reporting) left it.
    #[inline]
    pub fn event_reporting(&self) -> bool {
        self.extras.as_ref().is_some_and(|extras| extras.reports.wants_events)
    }

    /// Notes what the step to the scene time `now` will pass, without taking it.
    pub(crate) fn report(&mut self, now: f64, events: &mut Vec<Event>) {
        let seconds = self.recipe.own_seconds(now - self.synced);
        if self.event_reporting() {
            let first = events.len();
            self.list_events(&self.recipe.mixer, seconds, 1.0, events);
            for layer in self.recipe.controls().active_layers() {
                self.list_events(&layer.mixer, seconds, layer.weight, events);
            }
            events[first..].sort_unstable_by(|a, b| a.fraction.total_cmp(&b.fraction));
        }
        self.extras_mut().reports.root_motion = self.stride(seconds).to_transform();
    }

    /// The joint and the mode that [`set_root_motion`](Self::set_root_motion) left, unless that is off.
    pub fn root_motion_source(&self) -> Option<(JointId, RootMotion)> {
        self.recipe.controls().root_motion.as_ref().map(|root| (root.joint, root.mode()))
    }

    fn list_events(&self, mixer: &Mixer, seconds: f64, mixer_weight: f32, events: &mut Vec<Event>) {
        for step in mixer.steps(seconds).filter(|step| !step.is_silent) {
            let clip = step.playhead.clip;
            let weight = step.mean_weight * mixer_weight;
            for ClipEvent { time, name } in &self.model.asset().clips[clip.index()].events {
                step.playhead.passings(*time, step.destination, |fraction| {
                    events.push(Event { instance: self.id, clip, name: name.clone(), weight, fraction });
                });
            }
        }
    }

    /// The root motion of the next `seconds`, mixed as the root's pose is.
    fn stride(&self, seconds: f64) -> Stride {
        let controls = self.recipe.controls();
        let Some(root) = &controls.root_motion else { return Stride::default() };
        let mut total = self.stride_of(&self.recipe.mixer, root, seconds);
        for layer in controls.active_layers().filter(|layer| layer.has_root_motion) {
            let strength = layer.strength() * layer.mask_weight(root.joint);
            if !layer.is_additive {
                let uncovered = |target: Target| {
                    let covers = |sample: &ClipSample| self.model.rig().clip(sample.clip).has_track(target);
                    let covered: f32 = layer.mixer.samples().filter(covers).map(|sample| sample.weight).sum();
                    1.0 - strength * covered
                };
                total.step *= uncovered(Target::Translation(root.joint));
                total.yaw *= uncovered(Target::Rotation(root.joint));
            }
            total = total.plus(self.stride_of(&layer.mixer, root, seconds), strength);
        }
        total
    }

    fn stride_of(&self, mixer: &Mixer, root: &RootExtractor, seconds: f64) -> Stride {
        let mut total = Stride::default();
        for step in mixer.steps(seconds) {
            let clip = &self.model.asset().clips[step.playhead.clip.index()];
            total = total.plus(root.stride(clip, step.playhead, step.destination), step.mean_weight);
        }
        total
    }
}
