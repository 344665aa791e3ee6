//! Events and root motion, which `advance` works out for the instances that ask, seen or not.

use super::instance::state::Instance;
use super::store::{InstanceId, Scene};
use crate::anim::{Extractor, Playhead, RootMotion, Stride, Transform};
use crate::error::Result;
use crate::handle::{ClipId, JointId, Key};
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

#[derive(Default)]
pub(crate) struct Reports {
    events: bool,
    root_motion: Transform,
    /// Whether the scene has the instance on its list.
    pub is_listed: bool,
}

impl Scene {
    /// The events of the last [`advance`](Self::advance), in order for each instance.
    pub fn events(&self) -> &[Event] {
        &self.events
    }

    pub(crate) fn report(&mut self) {
        self.reporting.retain(|&key| {
            let Some(&place) = self.places.get(key) else { return false };
            let instance = &mut self.instances[place as usize];
            instance.report(self.clock.now(), &mut self.events);
            instance.extras().reports.is_listed = instance.has_reports();
            instance.has_reports()
        });
    }
}

impl Instance {
    /// Sets whether [`Scene::events`] lists the events that this instance's clips pass. Off by default.
    pub fn set_event_reporting(&mut self, report: bool) -> &mut Self {
        self.extras().reports.events = report;
        self
    }

    /// Keeps `joint` in place in the pose, and gives its motion to [`root_motion`](Self::root_motion)
    /// instead. The joint's ancestors are taken to be at rest, and layers are not looked at.
    pub fn set_root_motion(&mut self, joint: impl Key<JointId>, motion: RootMotion) -> Result<&mut Self> {
        let root = Extractor::new(&self.model.asset().skeleton, self.model.joints().find(joint)?, motion);
        Ok(self.control(|controls| controls.root = root))
    }

    /// How the clips moved the character in the last [`Scene::advance`], in model space. Multiply the
    /// transform by it, on the right.
    pub fn root_motion(&self) -> Transform {
        self.extras.as_ref().map_or(Transform::IDENTITY, |extras| extras.reports.root_motion)
    }

    pub(crate) fn has_reports(&self) -> bool {
        self.extras.as_ref().is_some_and(|extras| extras.reports.events)
            || self.controls.as_ref().is_some_and(|controls| controls.root.is_some())
    }

    /// Notes what the step to `now` will pass, and then takes it.
    fn report(&mut self, now: f64, events: &mut Vec<Event>) {
        let (seconds, first, wants_events) = (now - self.synced, events.len(), self.extras().reports.events);
        let clips = &self.model.asset().clips;
        let mut note = |head: &Playhead, to: f64, weight: f32| {
            for (time, name) in clips[head.clip.index()].events.iter().filter(|_| wants_events) {
                let event = |fraction| Event {
                    instance: self.id,
                    clip: head.clip,
                    name: name.clone(),
                    weight,
                    fraction,
                };
                head.passings(*time, to, |fraction| events.push(event(fraction)));
            }
        };
        let mut total = Stride::default();
        let root = self.controls.as_ref().and_then(|controls| controls.root.as_ref());
        for (head, to, weight) in self.mixer.steps(seconds) {
            note(head, to, weight);
            let stride =
                root.map_or(Stride::default(), |root| root.stride(&clips[head.clip.index()], head, to));
            total = Stride { step: total.step + stride.step * weight, yaw: total.yaw + stride.yaw * weight };
        }
        for layer in
            self.controls.iter().flat_map(|controls| &controls.layers).filter(|layer| layer.has_effect())
        {
            layer.mixer.steps(seconds).for_each(|(head, to, weight)| note(head, to, weight * layer.weight));
        }
        events[first..].sort_unstable_by(|a, b| a.fraction.total_cmp(&b.fraction));
        self.extras().reports.root_motion = total.to_transform();
        self.catch_up(now);
    }
}
