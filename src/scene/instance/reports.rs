//! Events and root motion, which `advance` works out for the instances that ask, seen or not.

use super::instance::{Change, Instance, Root};
use crate::anim::{ClipEvent, ClipSample, Mixer, Playhead, Role, RootMotion, Stride, Target, Transform};
use crate::error::Result;
use crate::handle::{ClipId, JointId, Key};
use crate::model::{InPlace, Model};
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

    /// Holds all clips in place, and gives the travel of `joint` in model space to [`root_motion`](Self::root_motion) instead.
    ///
    /// A clip that ends where it began has none, and keeps its sway. One that begins somewhere else plays where the instance
    /// stands. The first such call for a model works through all its clips.
    pub fn set_root_motion(&mut self, joint: impl Key<JointId>, motion: RootMotion) -> Result<&mut Self> {
        let source = Some((self.model.joints().find(joint)?, motion)).filter(|_| motion != RootMotion::Off);
        if source != self.root_motion_source() {
            self.take_model(self.model().clone(), source);
        }
        Ok(self)
    }

    /// Plays `given` from now on, or under root motion the model that holds its clips in place.
    pub(crate) fn take_model(&mut self, given: Model, root_motion: Option<(JointId, RootMotion)>) {
        let in_place = root_motion.map(|(joint, mode)| given.in_place(joint, mode));
        self.model = in_place.as_ref().and_then(|in_place| in_place.model.as_ref()).unwrap_or(&given).clone();
        if in_place.is_some() || self.root().is_some() {
            self.extras_mut().reports.root = in_place.map(|in_place| Root { given, in_place });
        }
        self.follow_drivers();
        self.drop_outfit();
        self.pose_changed();
    }

    /// How the clips moved the character in the last [`Scene::advance`](crate::Scene::advance), in model
    /// space. Multiply the transform by it, on the right.
    pub fn root_motion(&self) -> Transform {
        self.extras.as_ref().map_or(Transform::IDENTITY, |extras| extras.reports.root_motion)
    }

    #[inline]
    pub(crate) fn has_reports(&self) -> bool {
        self.event_reporting() || self.root().is_some()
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
        self.root().map(|root| (root.in_place.joint, root.in_place.mode))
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
        let Some(Root { in_place: root, .. }) = self.root() else { return Stride::default() };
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

    fn stride_of(&self, mixer: &Mixer, root: &InPlace, seconds: f64) -> Stride {
        let mut total = Stride::default();
        for step in mixer.steps(seconds) {
            let Playhead { clip, role, elapsed, .. } = step.playhead;
            let path = &root.paths[clip.index()];
            let mut stride = path.stride(&step.playhead, step.destination);
            if role == Role::Travelling && !path.covers_ground {
                stride.step += self.model().gait(clip).velocity * (step.destination - elapsed) as f32;
            }
            total = total.plus(stride, step.travel_weight);
        }
        total
    }
}
