//! Plays clips: one, a weighted blend, or a fade from one such state to another.

use super::clip::Clip;
use super::playhead::{Playhead, Wrap};
use super::skeleton::Pose;
use crate::handle::ClipId;
use smallvec::SmallVec;
use std::sync::Arc;

/// A clip that is fading out is dropped at this weight, so that constant interruptions pile nothing up.
const NEGLIGIBLE: f32 = 1e-5;

#[derive(Clone, Debug)]
pub(crate) struct Mixer {
    /// One playhead is stored inline, so a one-clip crowd chases no pointer.
    pub heads: SmallVec<[Playhead; 1]>,
    pub speed: f32,
    /// For clips started from now on.
    wrap: Wrap,
    pub matches_phase: bool,
    /// Seconds left of the fade, and its length. Both are 0 when there is none.
    fade: [f32; 2],
}

impl Default for Mixer {
    fn default() -> Self {
        Self { heads: SmallVec::new(), speed: 1.0, wrap: Wrap::Loop, matches_phase: false, fade: [0.0; 2] }
    }
}

impl Mixer {
    #[inline]
    pub fn is_fading(&self) -> bool {
        self.fade[0] > 0.0
    }

    pub fn weight(&self, head: &Playhead) -> f32 {
        head.weight(if self.is_fading() { self.fade[0] / self.fade[1] } else { 0.0 })
    }

    /// Starts a fade from the weights as they are now, towards nothing until [`aim`](Self::aim) says
    /// otherwise.
    pub fn fade_out(&mut self, seconds: f32) {
        for index in 0..self.heads.len() {
            self.heads[index].weights = [self.weight(&self.heads[index]), 0.0];
        }
        let seconds = if seconds.is_finite() { seconds.max(0.0) } else { 0.0 };
        self.heads.retain(|head| seconds > 0.0 && head.weights[0] > NEGLIGIBLE);
        self.fade = [seconds; 2];
    }

    /// Sets the weights that hold once any fade is over. Clips that are already wanted play on; with
    /// `restart`, all begin anew.
    pub fn aim(&mut self, clips: impl Iterator<Item = (ClipId, f32, f32)>, restart: bool) {
        let phase = self.lead().filter(|_| self.matches_phase).map_or(0.0, Playhead::phase);
        self.heads.iter_mut().for_each(|head| head.weights[1] = 0.0);
        for (clip, duration, weight) in clips {
            match self.heads.iter_mut().rev().find(|head| head.clip == clip && !restart) {
                Some(head) => head.weights[1] += weight,
                None => {
                    let laps = match self.wrap {
                        Wrap::Once => f64::from(self.speed < 0.0),
                        Wrap::Loop => phase.rem_euclid(1.0),
                        Wrap::PingPong => phase.rem_euclid(2.0),
                    };
                    let elapsed = f64::from(duration) * laps;
                    self.heads.push(Playhead {
                        clip,
                        duration,
                        elapsed,
                        weights: [0.0, weight],
                        wrap: self.wrap,
                        is_fresh: true,
                    });
                }
            }
        }
        self.settle();
    }

    fn settle(&mut self) {
        if !self.is_fading() {
            self.fade = [0.0; 2];
            self.heads.retain(|head| head.weights[1] > 0.0);
        }
    }

    /// The playhead that is to weigh most.
    fn lead(&self) -> Option<&Playhead> {
        self.heads
            .iter()
            .max_by(|a, b| a.weights[1].total_cmp(&b.weights[1]).then(a.weights[0].total_cmp(&b.weights[0])))
    }

    /// Clips that are fading out are left alone, so that they do not jump.
    fn wanted(&mut self) -> impl Iterator<Item = &mut Playhead> {
        self.heads.iter_mut().filter(|head| head.weights[1] > 0.0)
    }

    pub fn set_wrap(&mut self, wrap: Wrap) {
        self.wrap = wrap;
        self.wanted()
            .filter(|head| head.wrap != wrap)
            .for_each(|head| (head.elapsed, head.wrap) = (head.time().into(), wrap));
    }

    /// Moves clips that are to play once and backwards, and have not begun, to their ends. Returns whether
    /// any.
    pub fn rewind(&mut self) -> bool {
        let backwards = self.speed < 0.0;
        let waiting = self
            .wanted()
            .filter(|head| backwards && head.wrap == Wrap::Once && head.is_fresh && head.elapsed == 0.0);
        waiting.map(|head| head.elapsed = head.duration.into()).count() > 0
    }

    pub fn seek(&mut self, seconds: f32) {
        let lead =
            self.lead().map(|head| head.duration).filter(|&duration| self.matches_phase && duration > 0.0);
        for head in self.wanted() {
            let elapsed = lead.map_or(seconds, |duration| seconds / duration * head.duration);
            (head.elapsed, head.is_fresh) = (head.wrap.limit(elapsed.into(), head.duration), true);
        }
    }

    /// Where `seconds` of playing take a playhead; `None` if it stands still.
    #[inline]
    fn destination(&self, head: &Playhead, seconds: f64, cycle: Option<f64>) -> Option<f64> {
        // A clip that is fading out stops when it is gone.
        let lasts = if head.weights[1] > 0.0 { f64::INFINITY } else { self.fade[0].into() };
        let step = seconds.clamp(-lasts, lasts) * f64::from(self.speed);
        let scaled = cycle.map_or(step, |cycle| step / cycle * f64::from(head.duration));
        (step != 0.0).then(|| head.wrap.limit(head.elapsed + scaled, head.duration))
    }

    /// Each playhead that `seconds` of playing move, with where it goes and its mean weight on the way.
    pub fn steps(&self, seconds: f64) -> impl Iterator<Item = (&Playhead, f64, f32)> {
        let (cycle, length) = (self.shared_cycle(seconds), seconds.abs() as f32);
        let fading = length.min(self.fade[0]);
        let during = if fading > 0.0 { (self.fade[0] - fading / 2.0) / self.fade[1] } else { 0.0 };
        let left = if fading > 0.0 { during * fading / length } else { 0.0 };
        self.heads.iter().filter_map(move |head| {
            Some((
                head,
                self.destination(head, seconds, cycle)?,
                head.weight(if head.weights[1] > 0.0 { left } else { during }),
            ))
        })
    }

    /// Plays on, and returns whether the pose may have changed.
    #[inline]
    pub fn advance(&mut self, seconds: f64) -> bool {
        let (mut moved, cycle) = (self.is_fading(), self.shared_cycle(seconds));
        for index in 0..self.heads.len() {
            if let Some(elapsed) = self.destination(&self.heads[index], seconds, cycle) {
                let head = &mut self.heads[index];
                moved |= elapsed != head.elapsed && head.duration > 0.0;
                (head.elapsed, head.is_fresh) = (elapsed, false);
            }
        }
        if self.is_fading() {
            self.fade[0] -= seconds.abs() as f32;
            self.settle();
        }
        moved
    }

    /// The lead's clip and time after `seconds` more, without playing on.
    pub fn lead_after(&self, seconds: f64) -> Option<(ClipId, f32)> {
        let head = self.lead().filter(|head| head.weights[1] > 0.0 || seconds.abs() < self.fade[0].into())?;
        let elapsed = self.destination(head, seconds, self.shared_cycle(seconds)).unwrap_or(head.elapsed);
        Some((head.clip, head.wrap.clip_time(elapsed, head.duration)))
    }

    /// Under phase matching, the seconds in which every clip goes round once: their weighted mean.
    #[inline]
    fn shared_cycle(&self, seconds: f64) -> Option<f64> {
        if !self.matches_phase {
            return None;
        }
        let cycle_after = |passed: f64| {
            let left =
                if self.is_fading() { (self.fade[0] - passed as f32).max(0.0) / self.fade[1] } else { 0.0 };
            let sum = |of: fn(&Playhead) -> f32| {
                self.heads.iter().map(|head| f64::from(head.weight(left) * of(head))).sum::<f64>()
            };
            Some(sum(|head| head.duration) / sum(|head| f32::from(head.duration > 0.0)))
                .filter(|&cycle| cycle > 0.0)
        };
        // The mean changes steadily during a fade. Integrating it makes one long step equal many short ones.
        let (length, fading) = (seconds.abs(), seconds.abs().min(self.fade[0].into()));
        let (start, end) =
            (cycle_after(0.0).or(cycle_after(fading))?, cycle_after(fading).or(cycle_after(0.0))?);
        let during = if (end - start).abs() > 1e-6 * end { (end - start) / (end / start).ln() } else { end };
        Some(if length > 0.0 { length / (fading / during + (length - fading) / end) } else { end })
    }

    /// The playhead, if one clip alone makes the pose.
    #[inline]
    pub fn solo(&self) -> Option<&Playhead> {
        if let ([head], false) = (self.heads.as_slice(), self.is_fading()) { Some(head) } else { None }
    }

    /// Blends the clips over `pose`, which keeps the weight that they leave and whatever they do not
    /// animate. `adjust` sees each clip's pose first.
    pub fn sample(
        &self,
        clips: &[Arc<Clip>],
        pose: &mut Pose,
        scratch: &mut [Pose; 2],
        adjust: impl Fn(&Clip, f32, &mut Pose),
    ) {
        let sample = |head: &Playhead, pose: &mut Pose| {
            clips[head.clip.index()].sample(head.time(), pose);
            adjust(&clips[head.clip.index()], head.time(), pose);
        };
        if let Some(head) = self.solo() {
            return sample(head, pose);
        }
        let [beneath, sampled] = scratch;
        beneath.clone_from(pose);
        let mut total = (1.0 - self.heads.iter().map(|head| self.weight(head)).sum::<f32>()).max(0.0);
        for head in self.heads.iter().filter(|head| self.weight(head) > 0.0) {
            sampled.clone_from(beneath);
            sample(head, sampled);
            total += self.weight(head);
            pose.blend(sampled, self.weight(head) / total, &[]);
        }
    }
}
