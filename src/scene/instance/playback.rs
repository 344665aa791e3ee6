//! What an instance plays.

use super::state::Instance;
use crate::anim::{Mixer, Wrap};
use crate::error::{Result, ensure};
use crate::handle::{ClipId, Key};
use crate::model::Model;

impl Instance {
    /// Cuts to the start of a clip. The speed and the wrap mode stay as they are.
    pub fn play(&mut self, clip: impl Key<ClipId>) -> Result<&mut Self> {
        self.cross_fade(clip, 0.0)
    }

    /// Fades to the start of a clip. Interrupting a fade makes no jump: the new one starts from the mix.
    pub fn cross_fade(&mut self, clip: impl Key<ClipId>, seconds: f32) -> Result<&mut Self> {
        cross_fade(&mut self.mixer, &self.model, clip, seconds)?;
        Ok(self.pose_changed())
    }

    /// Fades to the rest pose, or to what [`blend`](Self::blend) asks for meanwhile. 0 seconds cuts.
    pub fn fade_out(&mut self, seconds: f32) -> &mut Self {
        self.mixer.fade_out(seconds);
        self.pose_changed()
    }

    /// Plays clips together, in proportion to their weights. Call it whenever the weights change: clips
    /// that are playing play on, and one whose weight is 0 stops.
    pub fn blend<Clip: Key<ClipId> + Copy>(&mut self, clips: &[(Clip, f32)]) -> Result<&mut Self> {
        blend(&mut self.mixer, &self.model, clips)?;
        Ok(self.pose_changed())
    }

    /// Sets whether clips that start from now on join the others at the same fraction of their length
    /// and go round together, so that the feet of a walk and a run agree.
    pub fn set_phase_matching(&mut self, matches: bool) -> &mut Self {
        self.mixer.matches_phase = matches;
        self
    }

    /// Sets the clip seconds played per scene second: 1 by default, 0 to pause, negative for reverse.
    /// A speed that is not finite pauses.
    pub fn set_speed(&mut self, speed: f32) -> &mut Self {
        self.mixer.speed = finite_or_zero(speed);
        if self.mixer.rewind() { self.pose_changed() } else { self }
    }

    /// Sets what happens at the ends of the clips that play now, and of later ones. A clip played
    /// [once](Wrap::Once) at a negative speed starts from its end.
    pub fn set_wrap(&mut self, wrap: Wrap) -> &mut Self {
        self.mixer.set_wrap(wrap);
        if self.mixer.rewind() { self.pose_changed() } else { self }
    }

    /// Jumps to a time in the clip, in seconds, passing no event and making no root motion.
    pub fn seek(&mut self, seconds: f32) -> &mut Self {
        self.mixer.seek(finite_or_zero(seconds));
        self.pose_changed()
    }

    /// The clip that is playing: of several, the one that is to weigh most.
    pub fn clip(&self) -> Option<ClipId> {
        Some(self.mixer.lead_after(self.clock.now() - self.synced)?.0)
    }

    /// The time in that clip, from 0 to its duration.
    pub fn time(&self) -> f32 {
        self.mixer.lead_after(self.clock.now() - self.synced).map_or(0.0, |(_, time)| time)
    }

    /// Plays on to the scene time `now`.
    #[inline]
    pub(crate) fn catch_up(&mut self, now: f64) {
        if std::mem::take(&mut self.is_held) {
            self.pose_changed();
        }
        let seconds = now - std::mem::replace(&mut self.synced, now);
        if seconds == 0.0 {
            return;
        }
        let mut moved = self.mixer.advance(seconds);
        for layer in self.controls.iter_mut().flat_map(|controls| &mut controls.layers) {
            moved |= layer.has_effect() & layer.mixer.advance(seconds);
        }
        if moved {
            self.pose_changed();
        }
    }
}

pub(crate) fn cross_fade(
    mixer: &mut Mixer,
    model: &Model,
    clip: impl Key<ClipId>,
    seconds: f32,
) -> Result<()> {
    let clip = model.clips().find(clip)?;
    mixer.fade_out(seconds);
    mixer.aim([(clip, model.clip_duration(clip)?, 1.0)].into_iter(), true);
    Ok(())
}

pub(crate) fn blend<Clip: Key<ClipId> + Copy>(
    mixer: &mut Mixer,
    model: &Model,
    clips: &[(Clip, f32)],
) -> Result<()> {
    let total: f32 = clips.iter().map(|&(_, weight)| weight).sum();
    ensure!(
        total.is_finite() && clips.iter().all(|&(_, weight)| weight >= 0.0),
        "blend weights must be finite, and 0 or more"
    );
    let resolve = |&(clip, weight): &(Clip, f32)| {
        Ok((model.clips().find(clip)?, model.clip_duration(clip)?, weight / total))
    };
    clips.iter().try_for_each(|clip| -> Result<()> { resolve(clip).map(drop) })?;
    mixer.aim(clips.iter().filter(|&&(_, weight)| weight > 0.0).flat_map(resolve), false);
    Ok(())
}

pub(crate) fn finite_or_zero(value: f32) -> f32 {
    if value.is_finite() { value } else { 0.0 }
}
