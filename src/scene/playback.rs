//! What an instance plays.

use super::Instance;
use crate::{ClipId, Key, Result, Wrap};

impl Instance {
    /// Cuts to the start of a clip. The speed and the wrap mode stay as they are.
    pub fn play(&mut self, clip: impl Key<ClipId>) -> Result<&mut Self> {
        let clip = self.model.clips().find(clip)?;
        self.mixer.play(clip, self.model.duration(clip)?);
        Ok(self.pose_changed())
    }

    /// Cuts to the rest pose.
    pub fn stop(&mut self) -> &mut Self {
        self.mixer.heads.clear();
        self.pose_changed()
    }

    /// Sets the clip seconds played per scene second: 1 by default, 0 to pause, negative for reverse.
    /// A speed that is not finite pauses.
    pub fn set_speed(&mut self, speed: f32) -> &mut Self {
        self.mixer.speed = finite_or_zero(speed);
        self
    }

    /// Sets what happens at the ends of a clip.
    pub fn set_wrap(&mut self, wrap: Wrap) -> &mut Self {
        let time = self.time();
        self.mixer.wrap = wrap;
        self.seek(time)
    }

    /// Jumps to a time in the clip, in seconds.
    pub fn seek(&mut self, seconds: f32) -> &mut Self {
        self.mixer.seek(finite_or_zero(seconds));
        self.pose_changed()
    }

    /// The clip that is playing.
    pub fn clip(&self) -> Option<ClipId> {
        self.mixer.heads.first().map(|head| head.clip)
    }

    /// The time in that clip, from 0 to its duration.
    pub fn time(&self) -> f32 {
        let mut mixer = self.mixer.clone();
        mixer.advance(self.clock.now() - self.synced);
        mixer.solo().map_or(0.0, |(_, time)| time)
    }

    /// Plays on to the scene time `now`.
    #[inline]
    pub(super) fn catch_up(&mut self, now: f64) {
        let seconds = now - std::mem::replace(&mut self.synced, now);
        if seconds != 0.0 && self.mixer.advance(seconds) {
            self.pose_changed();
        }
    }
}

pub(super) fn finite_or_zero(value: f32) -> f32 {
    if value.is_finite() { value } else { 0.0 }
}
