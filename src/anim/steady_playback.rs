//! One or two clips at fixed weights and a fixed pace, in a form that is a function of the time alone.
//!
//! Most of a crowd plays like this. It is posed from these few bytes, without reading or stepping its instances.

use super::mixer::Mixer;
use super::playhead::{Playhead, Wrap};
use crate::handle::ClipId;

#[derive(Clone, Copy)]
pub(crate) struct SteadyPlayback {
    /// The scene time at which the clips were at `elapsed`.
    since: f64,
    /// Clip seconds in one scene second.
    paces: [f64; 2],
    elapsed: [f64; 2],
    durations: [f32; 2],
    wraps: [Wrap; 2],
    /// How many of the two clips play; 0 if the playback is not steady.
    count: u8,
    clips: [ClipId; 2],
    /// The weight of the second clip.
    pub second_weight: f32,
}

impl SteadyPlayback {
    /// Stands for playback that is not steady.
    pub const NONE: Self = Self {
        since: 0.0,
        paces: [0.0; 2],
        elapsed: [0.0; 2],
        durations: [0.0; 2],
        wraps: [Wrap::Loop; 2],
        count: 0,
        clips: [ClipId(0); 2],
        second_weight: 0.0,
    };

    /// What a mixer plays from the scene time `now` on, for as long as the clock runs one way. Any fade
    /// is held where it is.
    #[inline]
    pub fn of(mixer: &Mixer, time_scale: f32, now: f64) -> Self {
        let (first, second) = match *mixer.playheads.as_slice() {
            [only] => [mixer.adopted(only); 2].into(),
            [first, second] => (mixer.adopted(first), mixer.adopted(second)),
            _ => return Self::NONE,
        };
        let count = mixer.playheads.len() as u8;
        let fade_left = mixer.fade.share_left();
        let second_weight = if count == 2 { second.weight(fade_left) } else { 0.0 };
        // A fade to or from the rest pose leaves that some weight.
        if first.weight(fade_left) + second_weight < 1.0 - WEIGHT_ROUNDING || !mixer.shots().is_empty() {
            return Self::NONE;
        }

        let step = mixer.shared_step(0.0);
        Self {
            since: now,
            paces: [mixer.pace(&first, step), mixer.pace(&second, step)]
                .map(|pace| pace * f64::from(time_scale)),
            elapsed: [first.elapsed, second.elapsed],
            durations: [first.duration, second.duration],
            wraps: [first.wrap, second.wrap],
            count,
            clips: [first.clip, second.clip],
            second_weight,
        }
    }

    /// The one or two clips; none if the playback is not steady.
    #[inline]
    pub fn clips(&self) -> &[ClipId] {
        &self.clips[..usize::from(self.count)]
    }

    /// Whether the pose still changes at the scene time `now`.
    #[inline]
    pub fn is_moving(&self, now: f64) -> bool {
        let is_under_way = |index: usize| {
            let has_stopped = self.wraps[index] == Wrap::Once
                && !(0.0..f64::from(self.durations[index])).contains(&self.elapsed_at(index, now));
            self.durations[index] > 0.0 && self.paces[index] != 0.0 && !has_stopped
        };
        (0..usize::from(self.count)).any(is_under_way)
    }

    #[inline]
    fn elapsed_at(&self, index: usize, now: f64) -> f64 {
        self.elapsed[index] + (now - self.since) * self.paces[index]
    }

    /// The time in one of the clips at the scene time `now`.
    #[inline]
    pub fn time(&self, index: usize, now: f64) -> f32 {
        self.wraps[index].clip_time(self.elapsed_at(index, now), self.durations[index])
    }

    /// Makes a mixer that has no fade give the pose of the scene time `now`.
    #[inline]
    pub fn write_playheads(&self, now: f64, mixer: &mut Mixer) {
        mixer.playheads.clear();
        for (index, &clip) in self.clips().iter().enumerate() {
            let weight = if index == 0 { 1.0 - self.second_weight } else { self.second_weight };
            let held = Playhead::held(clip, self.durations[index], 0.0, weight);
            mixer.playheads.push(Playhead {
                elapsed: self.elapsed_at(index, now),
                wrap: self.wraps[index],
                ..held
            });
        }
    }
}

/// Weights that fall short of 1 by less than this leave nothing to the pose beneath them.
const WEIGHT_ROUNDING: f32 = 1e-5;
