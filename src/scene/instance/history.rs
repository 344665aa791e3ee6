//! What an instance looked like one frame ago, for motion vectors.

use super::instance::{Change, History, Instance, Snapshot};
use crate::deform::EffectInput;
use crate::pose::PoseSource;

impl Instance {
    /// Forgets the previous frame, so that a teleport or a cut leaves no motion vectors, jolts no spring and drags no foot.
    pub fn reset_motion(&mut self) -> &mut Self {
        self.has_jumped = true;
        if let Some(extras) = &mut self.extras {
            extras.history = None;
            if let Some(planter) = &mut extras.planter {
                planter.restart();
            }
        }
        if let Some(applied) = self.effect_mut() {
            applied.reset_spring();
        }
        if let Some(springs) = self.recipe.springs_mut() {
            springs.jumps = springs.jumps.wrapping_add(1);
            self.pose_changed();
        }
        self.note(Change::Upload)
    }

    /// Makes the latest snapshot the previous one, and takes a new one. The first snapshot serves as both.
    pub(crate) fn take_snapshot(&mut self) {
        self.update_effect();
        let known = self.extras_mut().history.take();
        let history = match known.filter(|history| history.latest.world.is_finite()) {
            Some(mut history) => {
                std::mem::swap(&mut history.latest, &mut history.previous);
                self.copy_into(&mut history.latest);
                history
            }
            None => {
                let mut history = Box::<History>::default();
                self.copy_into(&mut history.latest);
                self.copy_into(&mut history.previous);
                history
            }
        };
        self.extras_mut().history = Some(history);
    }

    fn copy_into(&self, snapshot: &mut Snapshot) {
        if snapshot.pose_version != self.pose_version {
            snapshot.recipe.copy_from(&self.recipe);
        }
        snapshot.world = self.world;
        snapshot.pose_version = self.pose_version;
        snapshot.shape_version = self.shape_version();
        snapshot.effect_input = self.effect().map(|applied| applied.input);
    }

    #[inline]
    pub(crate) fn previous_frame(&self) -> Option<&Snapshot> {
        Some(&self.extras.as_ref()?.history.as_ref()?.previous)
    }

    /// What the pose of this frame is worked out from.
    #[inline]
    pub(crate) fn pose_source(&self) -> PoseSource<'_> {
        PoseSource { recipe: &self.recipe, world: &self.world }
    }

    /// The source of the previous frame's pose; without a history, of this one's.
    pub(crate) fn previous_pose_source(&self) -> PoseSource<'_> {
        match self.previous_frame() {
            Some(Snapshot { recipe, world, .. }) => PoseSource { recipe, world },
            None => self.pose_source(),
        }
    }

    /// The effect's input in the previous frame. An effect that is new since then had no room to move anything.
    pub(crate) fn previous_effect_input(&self) -> Option<EffectInput> {
        let now = self.effect()?.input;
        match self.previous_frame() {
            Some(previous) => Some(previous.effect_input.unwrap_or(EffectInput { margin: 0.0, ..now })),
            None => Some(now),
        }
    }
}
