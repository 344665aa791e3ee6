//! What each instance looked like one frame ago, for motion vectors.

use super::instance::posed::Posed;
use super::instance::state::Instance;
use super::store::Scene;
use crate::deform::EffectInput;
use crate::handle::ClipId;
use glam::Affine3A;

/// An instance as one frame drew it.
#[derive(Default)]
pub(crate) struct Moment {
    pub world: Affine3A,
    version: u64,
    pub shape_version: u64,
    effect: Option<EffectInput>,
    /// The clip and time, for a pose that need not be worked out unless the instance comes into view.
    pub solo: Option<(ClipId, f32)>,
    pose: Posed,
}

/// This frame's moment, and the one before.
#[derive(Default)]
pub(crate) struct History([Moment; 2]);

impl Scene {
    /// Keeps each instance's previous frame, which passes that include `rigl/motion.glsl` need. Off by
    /// default: it doubles the upload, and hidden instances are no longer free.
    pub fn set_motion_history(&mut self, keep: bool) {
        self.drawn_by.clear();
        if std::mem::replace(&mut self.keeps_history, keep) != keep {
            self.instances.iter_mut().for_each(|instance| _ = instance.reset_motion());
        }
    }

    /// How many frames' worth of each instance is uploaded.
    pub(crate) fn ages(&self) -> usize {
        1 + usize::from(self.keeps_history)
    }

    /// Moves the history on when a renderer comes back with a new frame, so that renderers which take
    /// turns all see the same previous one.
    pub(crate) fn note_frame(&mut self, renderer: u64, frame: u64) {
        if !self.keeps_history || self.drawn_by.contains(&(renderer, frame)) {
            return;
        }
        if self.drawn_by.is_empty() || self.drawn_by.iter().any(|&(other, _)| other == renderer) {
            self.drawn_by.clear();
            let now = self.clock.now();
            for instance in &mut self.instances {
                instance.catch_up(now);
                instance.remember();
            }
        }
        self.drawn_by.push((renderer, frame));
    }
}

impl Instance {
    /// Forgets the previous frame, so that a teleport or a cut leaves no motion vectors and jolts no spring.
    pub fn reset_motion(&mut self) -> &mut Self {
        if let Some(extras) = &mut self.extras {
            extras.history = None;
            extras.effect.iter_mut().for_each(|applied| applied.spring = None);
        }
        self.record_changed()
    }

    fn remember(&mut self) {
        self.update_effect();
        let known = self.extras().history.take().filter(|history| history.0[0].world.is_finite());
        let is_first = known.is_none();
        let mut history = known.unwrap_or_default();
        for _ in 0..1 + usize::from(is_first) {
            history.0.swap(0, 1);
            let moment = &mut history.0[0];
            (moment.world, moment.version, moment.solo) = (self.world, self.version, self.solo());
            (moment.shape_version, moment.effect) = (self.shape_version(), self.effect_input(0));
            if moment.solo.is_none() {
                moment.pose.copy_deformation(self.pose_now());
            }
        }
        self.extras().history = Some(history);
    }

    pub(crate) fn previous(&self) -> Option<&Moment> {
        Some(&self.extras.as_ref()?.history.as_ref()?.0[1])
    }

    /// The effect's input in this frame (age 0) or the one before (age 1).
    pub(crate) fn effect_input(&self, age: usize) -> Option<EffectInput> {
        let now = self.effect()?.input;
        Some(
            self.previous()
                .filter(|_| age > 0)
                .map_or(now, |moment| moment.effect.unwrap_or(EffectInput { margin: 0.0, ..now })),
        )
    }

    /// The pose of this frame (age 0) or of the one before (age 1).
    pub(crate) fn pose_at(&mut self, age: usize) -> &Posed {
        if age == 0 || self.previous().is_none_or(|moment| moment.version == self.version) {
            return self.pose_now();
        }
        let moment = &mut self.extras.get_or_insert_default().history.get_or_insert_default().0[1];
        if let Some((clip, time)) = moment.solo {
            moment.pose.sample(&self.model, moment.version, clip, time);
        }
        &moment.pose
    }
}
