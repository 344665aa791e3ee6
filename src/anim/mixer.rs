//! Plays clips: one, a weighted blend, or a fade from one such state to another.

use super::playhead::Playhead;
use super::{Clip, Pose, Wrap};
use crate::ClipId;
use smallvec::SmallVec;
use std::sync::Arc;

#[derive(Clone, Debug)]
pub(crate) struct Mixer {
    /// One playhead is stored inline, so a one-clip crowd chases no pointer.
    pub heads: SmallVec<[Playhead; 1]>,
    pub speed: f32,
    pub wrap: Wrap,
}

impl Default for Mixer {
    fn default() -> Self {
        Self { heads: SmallVec::new(), speed: 1.0, wrap: Wrap::Loop }
    }
}

impl Mixer {
    pub fn play(&mut self, clip: ClipId, duration: f32) {
        self.heads.clear();
        self.heads.push(Playhead { clip, duration, elapsed: 0.0, weights: [1.0; 2] });
    }

    pub fn seek(&mut self, seconds: f32) {
        for head in &mut self.heads {
            head.elapsed = self.wrap.limit(seconds.into(), head.duration);
        }
    }

    /// Returns whether the pose may have changed.
    #[inline]
    pub fn advance(&mut self, seconds: f64) -> bool {
        let mut moved = false;
        for head in &mut self.heads {
            let elapsed = self.wrap.limit(head.elapsed + seconds * f64::from(self.speed), head.duration);
            moved |= elapsed != head.elapsed && head.duration > 0.0;
            head.elapsed = elapsed;
        }
        moved
    }

    /// The clip and time, if one clip alone makes the pose.
    #[inline]
    pub fn solo(&self) -> Option<(ClipId, f32)> {
        match self.heads.as_slice() {
            [head] => Some((head.clip, self.wrap.clip_time(head.elapsed, head.duration))),
            _ => None,
        }
    }

    pub fn sample(&self, clips: &[Arc<Clip>], pose: &mut Pose) {
        if let Some((clip, time)) = self.solo() {
            clips[clip.index()].sample(time, pose);
        }
    }
}
