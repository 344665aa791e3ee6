//! Plays clips: one, a weighted blend, or a fade from one such state to another.

use super::clip::Clip;
use super::one_shot::{Shot, Shots, mean_uncovered, mean_weight, uncovered_after};
use super::playhead::{Fade, Playhead, Wrap, begin_fading_out, shared_cycle};
use crate::handle::{ClipId, Renumbering};
use smallvec::SmallVec;
use std::sync::Arc;

#[derive(Debug)]
pub(crate) struct Mixer {
    /// Two are stored inline, so a crowd that blends or fades chases no pointer.
    pub playheads: SmallVec<[Playhead; 2]>,
    pub speed: f32,
    /// The wrap mode of clips that start from now on.
    pub wrap: Wrap,
    pub matches_phase: bool,
    pub fade: Fade,
    /// Present only once there has been a one-shot.
    pub shots: Option<Box<Shots>>,
}

/// A clip that a mixer is asked to play.
#[derive(Clone, Copy)]
pub(crate) struct WantedClip {
    pub clip: ClipId,
    pub duration: f32,
    pub weight: f32,
}

/// Where some seconds of playing take a playhead.
pub(crate) struct PlayheadStep<'a> {
    pub playhead: &'a Playhead,
    /// Its new [`Playhead::elapsed`].
    pub destination: f64,
    pub mean_weight: f32,
    /// Whether its events do not count: those of an interrupted one-shot, and of what a one-shot covers.
    pub is_silent: bool,
}

/// A time in a clip.
#[derive(Clone, Copy)]
pub(crate) struct ClipTime {
    pub clip: ClipId,
    pub time: f32,
}

impl Default for Mixer {
    fn default() -> Self {
        Self {
            playheads: SmallVec::new(),
            speed: 1.0,
            wrap: Wrap::Loop,
            matches_phase: false,
            fade: Fade::NONE,
            shots: None,
        }
    }
}

impl Mixer {
    /// Becomes a copy of `source`, in the memory that it has.
    pub fn copy_from(&mut self, source: &Self) {
        self.playheads.clone_from(&source.playheads);
        self.speed = source.speed;
        self.wrap = source.wrap;
        self.matches_phase = source.matches_phase;
        self.fade = source.fade;
        if self.shots.is_some() || source.shots.is_some() {
            source.shots().clone_into(&mut self.shots.get_or_insert_default().playing);
        }
    }

    /// Takes over the handles and lengths of another model's clips, which has all those that play.
    pub fn adapt_to(&mut self, renumbering: &Renumbering<ClipId>, clips: &[Arc<Clip>]) {
        for playhead in &mut self.playheads {
            playhead.clip = renumbering.get(playhead.clip).unwrap_or(playhead.clip);
            let duration = clips[playhead.clip.index()].duration;
            if duration != playhead.duration {
                playhead.elapsed = playhead.time().min(duration).into();
                playhead.duration = duration;
            }
        }
        if let Some(shots) = &mut self.shots {
            shots.renumber(renumbering);
        }
    }

    /// The one-shots that play over the clips.
    #[inline]
    pub fn shots(&self) -> &[Shot] {
        self.shots.as_ref().map_or(&[], |shots| &shots.playing)
    }

    pub fn stop_shots(&mut self, seconds: f32) {
        if let Some(shots) = &mut self.shots {
            shots.stop(seconds);
        }
    }

    /// The playheads of the clips, and then of the one-shots.
    #[inline]
    pub fn all_playheads(&self) -> impl Iterator<Item = &Playhead> {
        self.playheads.iter().chain(self.shots().iter().map(|shot| &shot.playhead))
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.playheads.is_empty() && self.shots().is_empty()
    }

    /// Whether the weights change by themselves, in a fade or under a one-shot.
    #[inline]
    pub fn is_in_transition(&self) -> bool {
        self.fade.is_running() || !self.shots().is_empty()
    }

    /// The playhead, if one clip alone makes the pose.
    #[inline]
    pub fn solo(&self) -> Option<&Playhead> {
        match self.playheads.as_slice() {
            [playhead] if !self.is_in_transition() => Some(playhead),
            _ => None,
        }
    }

    /// The clips that make the pose, in the order in which they are mixed. The pose beneath them keeps
    /// whatever weight they leave.
    #[inline]
    pub fn samples(&self) -> ClipSamples<'_> {
        ClipSamples::new(&self.playheads, self.fade, self.shots())
    }

    pub fn weight_of(&self, clip: ClipId) -> f32 {
        self.samples().filter(|sample| sample.clip == clip).fold(0.0, |sum, sample| sum + sample.weight)
    }

    /// Starts a fade from the weights as they are now, towards nothing until another call says otherwise.
    pub fn fade_out(&mut self, seconds: f32) {
        let seconds = if seconds.is_finite() { seconds.max(0.0) } else { 0.0 };
        if seconds > 0.0 {
            begin_fading_out(&mut self.playheads, self.fade.share_left());
        } else {
            self.playheads.clear();
        }
        self.fade = Fade { seconds_left: seconds, length: seconds };
    }

    /// Fades to the start of a clip, even if it is playing already.
    pub fn cross_fade(&mut self, clip: ClipId, duration: f32, seconds: f32) {
        self.fade_out(seconds);
        self.start(WantedClip { clip, duration, weight: 1.0 }, self.joining_phase());
        self.drop_silent_playheads();
    }

    /// Sets the weights that hold once any fade is over. Clips that are playing play on.
    #[inline]
    pub fn blend(&mut self, clips: impl Iterator<Item = WantedClip>) {
        let phase = self.joining_phase();
        for playhead in &mut self.playheads {
            playhead.end_weight = 0.0;
        }
        for wanted in clips {
            match self.playheads.iter_mut().rev().find(|playhead| playhead.clip == wanted.clip) {
                Some(playhead) => {
                    playhead.end_weight += wanted.weight;
                    // A fade holds a stopped clip at its end, which is over once the clip is wanted again.
                    if playhead.has_stopped {
                        playhead.wrap = self.wrap;
                    }
                }
                None => self.start(wanted, phase),
            }
        }
        self.drop_silent_playheads();
    }

    /// The laps at which a new clip joins the others.
    #[inline]
    fn joining_phase(&self) -> f64 {
        if self.matches_phase { self.lead().map_or(0.0, Playhead::phase) } else { 0.0 }
    }

    fn start(&mut self, wanted: WantedClip, phase: f64) {
        let laps = match self.wrap {
            Wrap::Once if self.speed < 0.0 => 1.0,
            Wrap::Once => 0.0,
            Wrap::Loop => phase.rem_euclid(1.0),
            Wrap::PingPong => phase.rem_euclid(2.0),
        };
        self.playheads.push(Playhead {
            clip: wanted.clip,
            duration: wanted.duration,
            elapsed: f64::from(wanted.duration) * laps,
            start_weight: 0.0,
            end_weight: wanted.weight,
            wrap: self.wrap,
            is_fresh: true,
            has_stopped: false,
        });
    }

    /// Once no fade is running, drops the playheads that have no weight.
    #[inline]
    fn drop_silent_playheads(&mut self) {
        if self.fade.is_running() {
            return;
        }
        self.fade = Fade::NONE;
        if !self.playheads.iter().all(Playhead::is_wanted) {
            self.playheads.retain(|playhead| playhead.is_wanted());
        }
    }

    /// The playhead that is to weigh most.
    fn lead(&self) -> Option<&Playhead> {
        self.playheads.iter().max_by(|a, b| {
            a.end_weight.total_cmp(&b.end_weight).then(a.start_weight.total_cmp(&b.start_weight))
        })
    }

    /// The playheads that controls act on. Clips that are fading out are left alone, so that they do not jump.
    fn wanted_playheads(&mut self) -> impl Iterator<Item = &mut Playhead> {
        self.playheads.iter_mut().filter(|playhead| playhead.is_wanted())
    }

    pub fn set_wrap(&mut self, wrap: Wrap) {
        self.wrap = wrap;
        for playhead in self.wanted_playheads() {
            if playhead.wrap != wrap {
                playhead.has_stopped |= playhead.is_held_at_an_end();
                playhead.elapsed = playhead.time().into();
                playhead.wrap = wrap;
            }
        }
    }

    /// Moves clips that are to play once and backwards, and have not begun, to their ends. Returns whether
    /// there were any.
    pub fn rewind(&mut self) -> bool {
        if self.speed >= 0.0 {
            return false;
        }
        let mut rewound = false;
        for playhead in self.wanted_playheads() {
            if playhead.wrap == Wrap::Once && playhead.is_fresh && playhead.elapsed == 0.0 {
                playhead.elapsed = playhead.duration.into();
                rewound = true;
            }
        }
        rewound
    }

    /// Under phase matching, `seconds` counts in the lead, and the others go to the same share of their length.
    pub fn seek(&mut self, seconds: f32) {
        let lead_duration = self.lead().map_or(0.0, |lead| lead.duration);
        let keeps_phase = self.matches_phase && lead_duration > 0.0;
        for playhead in self.wanted_playheads() {
            let elapsed = if keeps_phase { seconds / lead_duration * playhead.duration } else { seconds };
            playhead.move_to(playhead.wrap.limit(elapsed.into(), playhead.duration));
            playhead.is_fresh = true;
            playhead.has_stopped = false;
        }
    }

    /// Plays on, and returns whether the pose may have changed.
    #[inline(always)]
    pub fn advance(&mut self, seconds: f64) -> bool {
        let pace = self.pace(seconds);
        let mut moved = false;
        for playhead in &mut self.playheads {
            if let Some(destination) = pace.destination(playhead) {
                moved |= destination != playhead.elapsed && playhead.duration > 0.0;
                playhead.move_to(destination);
                playhead.is_fresh = false;
                playhead.has_stopped = false;
            }
        }

        if let Some(shots) = self.shots.as_mut().filter(|shots| !shots.playing.is_empty() && seconds != 0.0) {
            shots.advance(seconds.abs());
            moved = true;
        }

        if self.fade.is_running() {
            self.fade.seconds_left -= seconds.abs() as f32;
            self.drop_silent_playheads();
            moved = true;
        }
        moved
    }

    /// What [`advance`](Self::advance) would do to each playhead that it moves.
    pub fn steps(&self, seconds: f64) -> impl Iterator<Item = PlayheadStep<'_>> {
        let pace = self.pace(seconds);
        let length = seconds.abs() as f32;
        let fading = length.min(self.fade.seconds_left);
        let mean_left_while_fading = self.fade.share_left_after(fading / 2.0);
        let mean_left = if fading > 0.0 { mean_left_while_fading * fading / length } else { 0.0 };

        let shots = self.shots();
        let uncovered = mean_uncovered(shots, seconds.abs());
        let of_clips = self.playheads.iter().filter_map(move |playhead| {
            // A clip that is fading out moves only while the fade runs.
            let fade_left = if playhead.is_wanted() { mean_left } else { mean_left_while_fading };
            let destination = pace.destination(playhead)?;
            let mean_weight = playhead.weight(fade_left) * uncovered;
            Some(PlayheadStep { playhead, destination, mean_weight, is_silent: uncovered <= 0.0 })
        });
        let moving_shots = if seconds == 0.0 { &[] } else { shots };
        let of_shots = moving_shots.iter().enumerate().map(move |(index, shot)| PlayheadStep {
            playhead: &shot.playhead,
            destination: shot.destination(seconds.abs()),
            mean_weight: mean_weight(&shots[index..], seconds.abs()),
            is_silent: shot.is_interrupted,
        });
        of_clips.chain(of_shots)
    }

    /// Where the lead is after `seconds` more, without playing on.
    pub fn lead_after(&self, seconds: f64) -> Option<ClipTime> {
        let lead = self.lead()?;
        let has_faded_out = !lead.is_wanted() && seconds.abs() >= self.fade.seconds_left.into();
        if has_faded_out {
            return None;
        }
        let elapsed = self.pace(seconds).destination(lead).unwrap_or(lead.elapsed);
        Some(ClipTime { clip: lead.clip, time: lead.wrap.clip_time(elapsed, lead.duration) })
    }

    #[inline]
    fn pace(&self, seconds: f64) -> Pace {
        let cycle = if self.matches_phase { shared_cycle(&self.playheads, self.fade, seconds) } else { None };
        Pace { seconds, speed: self.speed.into(), fade_seconds: self.fade.seconds_left.into(), cycle }
    }
}

/// How one step of the scene's clock moves playheads.
struct Pace {
    seconds: f64,
    speed: f64,
    /// What is left of the fade when the step begins.
    fade_seconds: f64,
    /// Under phase matching, the seconds in which every clip goes round once.
    cycle: Option<f64>,
}

impl Pace {
    /// A playhead's new [`Playhead::elapsed`]; `None` if it stands still.
    #[inline]
    fn destination(&self, playhead: &Playhead) -> Option<f64> {
        let mut seconds = self.seconds;
        if !playhead.is_wanted() {
            seconds = seconds.clamp(-self.fade_seconds, self.fade_seconds);
        }
        let played = seconds * self.speed;
        if played == 0.0 {
            return None;
        }
        let in_clip = self.cycle.map_or(played, |cycle| played / cycle * f64::from(playhead.duration));
        Some(playhead.wrap.limit(playhead.elapsed + in_clip, playhead.duration))
    }
}

/// One clip's part in a pose.
#[derive(Clone, Copy)]
pub(crate) struct ClipSample {
    pub clip: ClipId,
    pub time: f32,
    pub weight: f32,
    /// How far to move towards this clip from the mix of all that came before it.
    pub share: f32,
}

/// The clips that make a mixer's pose, in the order in which they are mixed.
pub(crate) struct ClipSamples<'a> {
    playheads: &'a [Playhead],
    shots: &'a [Shot],
    /// The weight that the shots leave to the playheads.
    uncovered: f32,
    fade_left: f32,
    /// The weight of all that has been mixed so far.
    mixed_weight: f32,
}

impl<'a> ClipSamples<'a> {
    /// The samples of a mixer that plays nothing.
    pub const NONE: Self =
        Self { playheads: &[], shots: &[], uncovered: 1.0, fade_left: 0.0, mixed_weight: 0.0 };

    #[inline]
    pub(super) fn new(playheads: &'a [Playhead], fade: Fade, shots: &'a [Shot]) -> Self {
        let fade_left = fade.share_left();
        let total: f32 = playheads.iter().map(|playhead| playhead.weight(fade_left)).sum();
        // Without a fade the weights sum to 1, but for rounding.
        let weight_beneath = if fade.is_running() { (1.0 - total).max(0.0) } else { 0.0 };
        let uncovered = uncovered_after(shots, 0.0);
        let playheads = if uncovered > 0.0 { playheads } else { &[] };
        Self { playheads, shots, uncovered, fade_left, mixed_weight: weight_beneath }
    }

    fn next_shot(&mut self) -> Option<ClipSample> {
        while let Some(shot) = self.shots.split_off_first() {
            let share = shot.share_after(0.0);
            let weight = share * uncovered_after(self.shots, 0.0);
            if weight > 0.0 {
                return Some(ClipSample {
                    clip: shot.playhead.clip,
                    time: shot.playhead.time(),
                    weight,
                    share,
                });
            }
        }
        None
    }
}

impl Iterator for ClipSamples<'_> {
    type Item = ClipSample;

    #[inline(always)]
    fn next(&mut self) -> Option<ClipSample> {
        let Some(index) = self.playheads.iter().position(|playhead| playhead.weight(self.fade_left) > 0.0)
        else {
            return if self.shots.is_empty() { None } else { self.next_shot() };
        };
        let playhead = &self.playheads[index];
        self.playheads = &self.playheads[index + 1..];

        let weight = playhead.weight(self.fade_left);
        self.mixed_weight += weight;
        Some(ClipSample {
            clip: playhead.clip,
            time: playhead.time(),
            weight: weight * self.uncovered,
            share: weight / self.mixed_weight,
        })
    }
}
