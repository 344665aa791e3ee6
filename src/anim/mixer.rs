//! Plays clips: one, a weighted blend, or a fade from one such state to another.

use super::clip::{Clip, Gait};
use super::fade::Fade;
use super::one_shot::{Shot, Shots, mean_uncovered, mean_weights};
use super::playhead::{MOST_ELAPSED, MOST_FADING_OUT, Playhead, Role, Wrap, begin_fading_out};
use super::samples::ClipSamples;
use crate::handle::{ClipId, Renumbering};
use smallvec::SmallVec;
use std::sync::Arc;

/// A blend has jumped if it moves more of its weight than this in a second, and more than the first of these in one call.
/// More than the second is a jump however long the step was.
const JUMP_RATE: f32 = 2.4;
const JUMPS: [f32; 2] = [0.005, 0.5];

/// Finds a clip's gait. It is asked only for clips that keep step.
pub(crate) type Gaits<'a> = &'a dyn Fn(ClipId) -> Gait;

#[derive(Debug)]
pub(crate) struct Mixer {
    /// Two are stored inline, so a crowd that blends or fades chases no pointer.
    pub playheads: SmallVec<[Playhead; 2]>,
    /// The clips that are wanted take on this speed and wrap mode when they next move.
    pub speed: f32,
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
    pub role: Role,
}

/// Where some seconds of playing take a playhead.
pub(crate) struct PlayheadStep {
    pub playhead: Playhead,
    /// Its new [`Playhead::elapsed`].
    pub destination: f64,
    pub mean_weight: f32,
    /// How much of its root motion counts. A one-shot loses none to its own fades.
    pub travel_weight: f32,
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
            let shots = self.shots.get_or_insert_default();
            source.shots().clone_into(&mut shots.playing);
            source.shots.as_ref().map_or(&[][..], |shots| &shots.outcomes).clone_into(&mut shots.outcomes);
        }
    }

    /// Goes back to the default, with the memory that it has.
    #[inline]
    pub fn clear(&mut self) {
        self.playheads.clear();
        (self.speed, self.wrap, self.matches_phase, self.fade) = (1.0, Wrap::Loop, false, Fade::NONE);
        if let Some(shots) = &mut self.shots {
            shots.playing.clear();
            shots.outcomes.clear();
        }
    }

    pub fn is_clear(&self) -> bool {
        let has_defaults = (self.speed, self.wrap, self.matches_phase) == (1.0, Wrap::Loop, false);
        has_defaults
            && self.playheads.is_empty()
            && !self.fade.is_running()
            && self.shots.as_ref().is_none_or(|shots| shots.is_empty())
    }

    /// More than any calls can leave: those that fade out, those of a later blend, and as many to spare.
    pub fn most_playheads(clip_count: usize) -> usize {
        3 * (clip_count + MOST_FADING_OUT)
    }

    /// Plays on, or back at the speed that it last played with. Going back, a clip that has only just been started stays at
    /// its start, and one that has stopped at its end stays there, since it may have done so long ago.
    pub fn shift(&mut self, seconds: f64) {
        if seconds >= 0.0 {
            self.advance(seconds);
            return;
        }
        let speed = self.speed;
        let fresh: SmallVec<[Playhead; 8]> =
            self.playheads.iter().copied().filter(|playhead| playhead.is_fresh).collect();
        let played = self.playheads.iter().find(|playhead| playhead.is_wanted() && !playhead.is_fresh);
        self.speed = played.map_or(speed, |playhead| playhead.speed);
        for playhead in self.playheads.iter_mut().filter(|playhead| playhead.wrap == Wrap::Once) {
            let end = if playhead.speed < 0.0 { 0.0 } else { playhead.duration.into() };
            if playhead.elapsed == end {
                // The step holds it to the clip again.
                playhead.elapsed += MOST_ELAPSED.copysign(playhead.speed.into());
            }
        }
        self.advance(seconds);
        self.speed = speed;
        for fresh in fresh {
            let same = |playhead: &&mut Playhead| {
                (playhead.clip, playhead.end_weight) == (fresh.clip, fresh.end_weight)
            };
            if let Some(playhead) = self.playheads.iter_mut().rfind(same) {
                *playhead = fresh;
            }
        }
    }

    /// The seconds that it has played since `earlier`, as a clip that loops in both tells them.
    pub fn seconds_since(&self, earlier: &Self) -> Option<f64> {
        let mut looping =
            self.playheads.iter().filter(|playhead| playhead.wrap != Wrap::Once && playhead.speed != 0.0);
        looping.find_map(|playhead| {
            let before = earlier.playheads.iter().find(|before| before.clip == playhead.clip)?;
            Some((playhead.elapsed - before.elapsed) / f64::from(playhead.speed))
        })
    }

    /// Takes a share of the way to the weights of `other`, if both blend the same clips.
    pub fn move_towards(&mut self, other: &Self, share: f32) {
        let wanted = |playhead: &Playhead| (playhead.clip, playhead.is_wanted());
        if self.playheads.iter().map(wanted).eq(other.playheads.iter().map(wanted)) {
            for (playhead, other) in self.playheads.iter_mut().zip(&other.playheads) {
                playhead.end_weight += (other.end_weight - playhead.end_weight) * share;
            }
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
        self.fade = Fade::new(seconds);
    }

    /// Fades to the start of a clip, even if it is playing already.
    pub fn cross_fade(&mut self, clip: ClipId, duration: f32, seconds: f32, gaits: Gaits) {
        self.fade_out(seconds);
        self.start(WantedClip { clip, duration, weight: 1.0, role: Role::Own }, gaits);
        self.drop_silent_playheads();
    }

    /// Sets the weights that hold once any fade is over. Clips that are playing play on.
    #[inline(always)]
    pub fn blend(&mut self, clips: impl Iterator<Item = WantedClip> + Clone, gaits: Gaits) {
        for playhead in &mut self.playheads {
            playhead.end_weight = 0.0;
        }
        let playing = self.playheads.len();
        let mut lacks_any = false;
        for wanted in clips.clone() {
            let Some(playhead) =
                self.playheads.iter_mut().rev().find(|playhead| playhead.clip == wanted.clip)
            else {
                lacks_any = true;
                continue;
            };
            playhead.end_weight += wanted.weight;
            if playhead.role != wanted.role {
                playhead.role = wanted.role;
                playhead.cycles = gaits(wanted.clip).cycles;
            }
        }
        // New clips come last, since they join those that play on.
        for wanted in clips.take(if lacks_any { usize::MAX } else { 0 }) {
            match self.playheads.iter().position(|playhead| playhead.clip == wanted.clip) {
                Some(index) if index >= playing => self.playheads[index].end_weight += wanted.weight,
                Some(_) => {}
                None => self.start(wanted, gaits),
            }
        }
        self.drop_silent_playheads();
    }

    /// Begins a fade if the weights of `clips` lie a jump away from those that were shown `step` seconds ago.
    pub fn smooth_jump_to(&mut self, clips: impl Iterator<Item = WantedClip>, step: f64, seconds: f32) {
        let kept = |wanted: WantedClip| {
            let alike = self.playheads.iter().filter(|playhead| playhead.clip == wanted.clip);
            alike.map(|playhead| playhead.end_weight).sum::<f32>().min(wanted.weight)
        };
        let is_jump =
            clips.map(kept).sum::<f32>() < 1.0 - (JUMP_RATE * step.abs() as f32).clamp(JUMPS[0], JUMPS[1]);
        let has_played = self.playheads.iter().any(|playhead| !playhead.is_fresh);
        if is_jump && has_played && seconds > 0.0 && !self.fade.has_just_begun() {
            let is_under_way = self.fade.is_running();
            self.fade_out(seconds.max(self.fade.seconds_left as f32));
            self.fade.is_under_way = is_under_way;
        }
    }

    #[inline]
    fn keeps_step(&self, role: Role) -> bool {
        match role {
            Role::Own => self.matches_phase,
            Role::InStep | Role::Travelling => true,
            Role::Standing => false,
        }
    }

    /// The playheads that keep step, and have a length to do so.
    #[inline]
    fn in_step(&self) -> impl Iterator<Item = &Playhead> {
        self.playheads.iter().filter(|playhead| self.keeps_step(playhead.role) && playhead.duration > 0.0)
    }

    /// The cycles since the first step of the gait, of those that keep step.
    fn phase(&mut self, gaits: Gaits) -> Option<f64> {
        for playhead in &mut self.playheads {
            playhead.cycles = gaits(playhead.clip).cycles;
        }
        let lead = heaviest(self.in_step())?;
        Some(lead.elapsed / lead.cycle_seconds() - f64::from(gaits(lead.clip).first_step))
    }

    fn start(&mut self, WantedClip { clip, duration, weight, role }: WantedClip, gaits: Gaits) {
        let held = Playhead::held(clip, duration, 0.0, weight);
        let mut playhead = self.adopted(Playhead { start_weight: 0.0, role, is_fresh: true, ..held });
        if self.keeps_step(role) {
            let Gait { first_step, cycles, .. } = gaits(clip);
            playhead.cycles = cycles;
            let period = if playhead.wrap == Wrap::PingPong { 2.0 * f64::from(cycles) } else { 1.0 };
            let joined =
                self.phase(gaits).map_or(0.0, |phase| (phase + f64::from(first_step)).rem_euclid(period));
            playhead.elapsed = joined * playhead.cycle_seconds();
        }
        if playhead.wrap == Wrap::Once {
            playhead.elapsed = if self.speed < 0.0 { duration.into() } else { 0.0 };
        }
        self.playheads.push(playhead);
    }

    /// A playhead as it plays on: with the mixer's speed and wrap mode, unless it is fading out.
    #[inline(always)]
    pub fn adopted(&self, mut playhead: Playhead) -> Playhead {
        if playhead.is_wanted() {
            playhead.speed = self.speed;
            let wrap = if playhead.role == Role::Own { self.wrap } else { Wrap::Loop };
            if playhead.wrap != wrap {
                playhead.elapsed = playhead.time().into();
                playhead.wrap = wrap;
            }
        }
        playhead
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

    /// Moves clips that are to play once and backwards, and have not begun, to their ends. Returns whether
    /// there were any.
    pub fn rewind(&mut self) -> bool {
        let mut rewound = false;
        for index in 0..self.playheads.len() {
            let playhead = self.adopted(self.playheads[index]);
            let has_not_begun = playhead.is_wanted() && playhead.is_fresh && playhead.elapsed == 0.0;
            if has_not_begun && playhead.wrap == Wrap::Once && playhead.speed < 0.0 {
                self.playheads[index] = Playhead { elapsed: playhead.duration.into(), ..playhead };
                rewound = true;
            }
        }
        rewound
    }

    /// `seconds` counts in the heaviest of the clips that keep step, and the others of those go to the same phase. Clips that are
    /// fading out are left alone, so that they do not jump.
    pub fn seek(&mut self, seconds: f32, gaits: Gaits) {
        let cycle = |playhead: &Playhead| {
            let gait = gaits(playhead.clip);
            (f64::from(playhead.duration) / f64::from(gait.cycles), f64::from(gait.first_step))
        };
        let lead = heaviest(self.in_step()).map(cycle);
        let phase = lead.map(|(length, first_step)| f64::from(seconds) / length - first_step);

        for index in 0..self.playheads.len() {
            let mut playhead = self.adopted(self.playheads[index]);
            if !playhead.is_wanted() {
                continue;
            }
            let mut elapsed = f64::from(seconds);
            if let Some(phase) =
                phase.filter(|_| self.keeps_step(playhead.role) && Some(cycle(&playhead)) != lead)
            {
                let (length, first_step) = cycle(&playhead);
                elapsed = (phase + first_step) * length;
            }
            playhead.move_to(playhead.wrap.limit(elapsed, playhead.duration));
            self.playheads[index] = Playhead { is_fresh: true, ..playhead };
        }
    }

    /// Plays on, or back, and returns whether the pose may have changed.
    #[inline(always)]
    pub fn advance(&mut self, seconds: f64) -> bool {
        let step = self.shared_step(seconds);
        let mut moved = false;
        for index in 0..self.playheads.len() {
            let mut playhead = self.adopted(self.playheads[index]);
            if let Some(destination) = self.destination(&playhead, seconds, step) {
                moved |= destination != playhead.elapsed && playhead.duration > 0.0;
                playhead.move_to(destination);
                playhead.is_fresh = false;
            }
            self.playheads[index] = playhead;
        }

        if let Some(shots) = self.shots.as_mut().filter(|shots| !shots.playing.is_empty() && seconds != 0.0) {
            shots.advance(seconds);
            moved = true;
        }

        if self.fade.is_running() {
            self.fade.seconds_left -= seconds;
            self.drop_silent_playheads();
            moved = true;
        }
        moved
    }

    /// What [`advance`](Self::advance) would do to each playhead that it moves.
    pub fn steps(&self, seconds: f64) -> impl Iterator<Item = PlayheadStep> {
        let step = self.shared_step(seconds);
        let fading = self.fade.part_of(seconds);
        let mean_left_while_fading = self.fade.mean_over(fading, |left| left);
        let mean_left = if fading == 0.0 { 0.0 } else { mean_left_while_fading * fading / seconds };

        let shots = self.shots();
        let uncovered = mean_uncovered(shots, seconds);
        let of_clips = self.playheads.iter().filter_map(move |&playhead| {
            let playhead = self.adopted(playhead);
            // A clip that is fading out moves only while the fade runs.
            let fade_left = if playhead.is_wanted() { mean_left } else { mean_left_while_fading };
            let destination = self.destination(&playhead, seconds, step)?;
            let mean_weight = playhead.weight(fade_left as f32) * uncovered;
            let is_silent = uncovered <= 0.0;
            Some(PlayheadStep { playhead, destination, mean_weight, travel_weight: mean_weight, is_silent })
        });
        let moving_shots = if seconds == 0.0 { &[] } else { shots };
        let of_shots = moving_shots.iter().enumerate().map(move |(index, shot)| {
            let (mean_weight, travel_weight) = mean_weights(&shots[index..], seconds);
            let destination = shot.destination(seconds);
            PlayheadStep {
                playhead: shot.playhead,
                destination,
                mean_weight,
                travel_weight,
                is_silent: shot.is_interrupted,
            }
        });
        of_clips.chain(of_shots)
    }

    /// Where the clip that is to weigh most is after `seconds` more, without playing on.
    pub fn lead_after(&self, seconds: f64) -> Option<ClipTime> {
        let lead = self.adopted(*heaviest(self.playheads.iter())?);
        let has_faded_out = !lead.is_wanted() && seconds >= self.fade.seconds_left;
        if has_faded_out {
            return None;
        }
        let elapsed = self.destination(&lead, seconds, self.shared_step(seconds)).unwrap_or(lead.elapsed);
        Some(ClipTime { clip: lead.clip, time: lead.wrap.clip_time(elapsed, lead.duration) })
    }

    /// The clip seconds that a playhead plays in one second, given the mixer's [`shared_step`](Self::shared_step).
    #[inline(always)]
    pub fn pace(&self, playhead: &Playhead, cycles_per_second: Option<f64>) -> f64 {
        match cycles_per_second {
            Some(rate) if self.keeps_step(playhead.role) && playhead.duration > 0.0 => {
                rate * playhead.cycle_seconds()
            }
            _ => playhead.speed.into(),
        }
    }

    /// A playhead's new [`Playhead::elapsed`]; `None` if it stands still.
    #[inline(always)]
    fn destination(&self, playhead: &Playhead, seconds: f64, cycles_per_second: Option<f64>) -> Option<f64> {
        let seconds = if playhead.is_wanted() { seconds } else { self.fade.part_of(seconds) };
        let played = seconds * self.pace(playhead, cycles_per_second);
        (played != 0.0).then(|| playhead.wrap.limit(playhead.elapsed + played, playhead.duration))
    }

    /// The cycles that the clips which keep step go through in a second, over the next `seconds`. A cycle takes the weighted
    /// mean of their own.
    #[inline(always)]
    pub fn shared_step(&self, seconds: f64) -> Option<f64> {
        self.in_step().next().map(|_| self.cycles_per_second(seconds))
    }

    fn cycles_per_second(&self, seconds: f64) -> f64 {
        let rate_at = |fade_left: f64| {
            let (mut total_weight, mut length) = (0.0, 0.0);
            for playhead in self.in_step() {
                // Where all have faded out, they count alike.
                let (start, end) = (f64::from(playhead.start_weight), f64::from(playhead.end_weight));
                let weight = (end + (start - end) * fade_left).max(f32::MIN_POSITIVE.into());
                total_weight += weight;
                length += weight * playhead.cycle_seconds();
            }
            total_weight / length
        };
        let speed = heaviest(self.in_step()).map_or(0.0, |&lead| self.adopted(lead).speed);

        // The mean changes during a fade. Integrating it makes one long step equal many short ones.
        let fading = self.fade.part_of(seconds);
        let mut rate = rate_at(self.fade.share_left_after(seconds));
        if fading != 0.0 {
            let share = if self.in_step().any(Playhead::is_wanted) { fading / seconds } else { 1.0 };
            rate += (self.fade.mean_over(fading, rate_at) - rate) * share;
        }
        rate * f64::from(speed)
    }
}

/// The playhead that is to weigh most.
fn heaviest<'a>(playheads: impl Iterator<Item = &'a Playhead>) -> Option<&'a Playhead> {
    playheads
        .max_by(|a, b| a.end_weight.total_cmp(&b.end_weight).then(a.start_weight.total_cmp(&b.start_weight)))
}
