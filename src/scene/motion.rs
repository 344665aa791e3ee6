//! When the scene's motion history moves on.

use super::handle::FrameId;
use super::store::Scene;
use crate::anim::SteadyPlayback;

impl Scene {
    /// Keeps each instance's previous frame, which passes that include `rigl/motion.glsl` need. Off by
    /// default: it doubles the upload, and hidden instances are no longer free.
    pub fn set_motion_history(&mut self, keep: bool) {
        self.drawn_by.clear();
        if keep != self.keeps_history {
            self.keeps_history = keep;
            for instance in self.instances_mut() {
                instance.reset_motion();
            }
        }
    }

    /// As [`set_motion_history`](Self::set_motion_history) left it.
    pub fn motion_history(&self) -> bool {
        self.keeps_history
    }

    /// How many frames of each instance are uploaded: this one, and under motion history the one before.
    pub(crate) fn frame_count(&self) -> usize {
        if self.keeps_history { 2 } else { 1 }
    }

    /// The one or two clips that alone make an instance's pose in this frame or the one before, to be read at the
    /// scene's time. An instance that is fading must have caught up with the clock.
    pub(crate) fn playback_at(&self, slot: usize, frames_ago: usize) -> SteadyPlayback {
        let instance = &self.instances[slot];
        match instance.previous_frame() {
            Some(previous) if frames_ago > 0 => previous.recipe.frozen_playback(self.clock.now()),
            _ if self.summaries[slot].is_fading => instance.recipe.frozen_playback(self.clock.now()),
            _ => self.playbacks[slot],
        }
    }

    /// Moves the history on when a renderer comes back with a new frame, so that renderers which take
    /// turns all see the same previous one.
    pub(crate) fn note_frame(&mut self, frame: FrameId) {
        if !self.keeps_history || self.drawn_by.contains(&frame) {
            return;
        }
        let comes_back = self.drawn_by.iter().any(|earlier| earlier.renderer == frame.renderer);
        if comes_back || self.drawn_by.is_empty() {
            self.drawn_by.clear();
            for instance in self.instances_mut() {
                instance.take_snapshot();
            }
        }
        self.drawn_by.push(frame);
    }
}
