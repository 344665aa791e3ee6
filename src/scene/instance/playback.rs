//! What an instance plays.

use super::instance::{Change, Instance};
use crate::anim::{Mixer, OneShot, OneShotState, Role, WantedClip, Wrap};
use crate::error::{Result, ensure};
use crate::handle::{ClipId, Key};
use crate::model::Model;
use crate::scene::blend_space::BlendSpace;
use smallvec::SmallVec;

impl Instance {
    /// Cuts to the start of a clip. The speed and the wrap mode stay as they are.
    pub fn play(&mut self, clip: impl Key<ClipId>) -> Result<&mut Self> {
        self.cross_fade(clip, 0.0)
    }

    /// Fades to the start of a clip. Interrupting a fade makes no jump: the new one starts from the mix.
    /// The clips that fade out keep the speed and the wrap mode with which they last moved.
    pub fn cross_fade(&mut self, clip: impl Key<ClipId>, seconds: f32) -> Result<&mut Self> {
        cross_fade_mixer(&mut self.recipe.mixer, &self.model, clip, seconds)?;
        Ok(self.pose_changed())
    }

    /// Fades to the rest pose, or to what [`blend`](Self::blend) asks for meanwhile. 0 seconds cuts.
    pub fn fade_out(&mut self, seconds: f32) -> &mut Self {
        self.recipe.mixer.fade_out(seconds);
        self.pose_changed()
    }

    /// Plays clips together, in proportion to their weights. Call it whenever the weights change: clips
    /// that are playing play on, and one whose weight is 0 stops.
    pub fn blend<Clip: Key<ClipId> + Copy>(&mut self, clips: &[(Clip, f32)]) -> Result<&mut Self> {
        blend_mixer(&mut self.recipe.mixer, &self.model, clips)?;
        Ok(self.pose_changed())
    }

    /// Blends the clips of a blend space at a point. Call it whenever the point moves. They loop and keep step, and if the point
    /// jumps they fade to it.
    pub fn blend_at<Point: Copy>(&mut self, space: &BlendSpace<Point>, point: Point) -> Result<&mut Self> {
        let step = self.last_step();
        blend_mixer_at(&mut self.recipe.mixer, &self.model, space, point, step)?;
        Ok(self.pose_changed())
    }

    /// Plays a clip once from its start, over the clips that are playing and beneath the layers. Those clips play
    /// on, take every call as before, and show again as it ends. It interrupts an earlier one-shot without a jump.
    pub fn play_once(&mut self, clip: impl Key<ClipId>, settings: OneShot) -> Result<&mut Self> {
        play_once_on(&mut self.recipe.mixer, &self.model, clip, settings)?;
        Ok(self.pose_changed())
    }

    /// Interrupts the one-shot, which fades out in `seconds` and reports no more events. 0 seconds cuts.
    pub fn stop_one_shot(&mut self, seconds: f32) -> &mut Self {
        self.recipe.mixer.stop_shots(finite_or_zero(seconds));
        self.pose_changed()
    }

    /// What has become of the latest one-shot of a clip; `None` if there has been none.
    pub fn one_shot_state(&self, clip: impl Key<ClipId>) -> Result<Option<OneShotState>> {
        let clip = self.model.clips().find(clip)?;
        let shots = self.recipe.mixer.shots.as_ref();
        Ok(shots.and_then(|shots| shots.state_after(clip, self.seconds_behind())))
    }

    /// Sets how fast time passes for all that the instance plays: clips, fades, one-shots and layers. 1 by default,
    /// and 0 for a hit-stop. A scale that is negative or not finite counts as 0.
    pub fn set_time_scale(&mut self, scale: f32) -> &mut Self {
        if scale != self.time_scale() {
            let controls = self.recipe.controls_mut();
            controls.played_scale.get_or_insert(controls.time_scale);
            controls.time_scale = finite_or_zero(scale).max(0.0);
        }
        self.note(Change::Visibility)
    }

    /// As [`set_time_scale`](Self::set_time_scale) left it.
    pub fn time_scale(&self) -> f32 {
        self.recipe.controls().time_scale
    }

    /// As [`set_speed`](Self::set_speed) left it.
    pub fn speed(&self) -> f32 {
        self.recipe.mixer.speed
    }

    /// As [`set_wrap`](Self::set_wrap) left it.
    pub fn wrap(&self) -> Wrap {
        self.recipe.mixer.wrap
    }

    /// As [`set_phase_matching`](Self::set_phase_matching) left it.
    pub fn phase_matching(&self) -> bool {
        self.recipe.mixer.matches_phase
    }

    /// How much of the pose beneath the layers a clip makes now, from 0 to 1, with fades and one-shots.
    pub fn clip_weight(&mut self, clip: impl Key<ClipId>) -> Result<f32> {
        Ok(self.recipe.mixer.weight_of(self.model.clips().find(clip)?))
    }

    /// Sets whether clips that start from now on join the others in the same phase of their gait
    /// and go round together, so that the feet of a walk and a run agree. Those of a blend space always do.
    pub fn set_phase_matching(&mut self, matches: bool) -> &mut Self {
        self.recipe.mixer.matches_phase = matches;
        self.note(Change::Visibility)
    }

    /// Sets the clip seconds played per scene second: 1 by default, 0 to pause, negative for reverse.
    /// A speed that is not finite pauses.
    pub fn set_speed(&mut self, speed: f32) -> &mut Self {
        self.recipe.mixer.speed = finite_or_zero(speed);
        self.pace_changed()
    }

    /// Sets what happens at the ends of the clips that play on, and of later ones. A clip played
    /// [once](Wrap::Once) at a negative speed starts from its end.
    pub fn set_wrap(&mut self, wrap: Wrap) -> &mut Self {
        self.recipe.mixer.wrap = wrap;
        self.pace_changed()
    }

    /// Jumps to a time in the clip, in seconds, passing no event and making no root motion.
    pub fn seek(&mut self, seconds: f32) -> &mut Self {
        self.recipe.mixer.seek(finite_or_zero(seconds), &|clip| self.model.gait(clip));
        self.pose_changed()
    }

    /// The clip that is playing: of several, the one that is to weigh most. One-shots do not count.
    pub fn clip(&self) -> Option<ClipId> {
        Some(self.recipe.mixer.lead_after(self.seconds_behind())?.clip)
    }

    /// The time in that clip, from 0 to its duration.
    pub fn time(&self) -> f32 {
        self.recipe.mixer.lead_after(self.seconds_behind()).map_or(0.0, |lead| lead.time)
    }

    /// The seconds that the recipe has yet to play to catch up with the scene.
    pub(crate) fn seconds_behind(&self) -> f64 {
        self.recipe.own_seconds(self.clock.now() - self.synced)
    }

    /// The seconds of the last step that it has played.
    pub(crate) fn last_step(&self) -> f64 {
        let clock = [self.clock.now(), self.clock.last_step()];
        let restored = self.extras.as_ref().and_then(|extras| extras.restored_step);
        restored.filter(|&(_, restored_at)| restored_at == clock).map_or(clock[1], |(step, _)| step)
    }

    pub(crate) fn set_last_step(&mut self, step: f64) {
        if step != self.last_step() {
            self.extras_mut().restored_step = Some((step, [self.clock.now(), self.clock.last_step()]));
        }
    }

    /// Plays on to the scene time `now`.
    #[inline]
    pub(crate) fn catch_up(&mut self, now: f64) {
        if let Some(springs) = self.recipe.springs_mut() {
            springs.scene_step = self.clock.steps();
        }
        let seconds = now - self.synced;
        if seconds == 0.0 {
            return;
        }
        self.synced = now;
        let progress = self.recipe.advance(seconds);
        if progress.pose_changed {
            self.pose_version += 1;
        }
        // The clips that are left may have a tighter bound.
        if progress.fade_ended {
            self.note(Change::Visibility);
        }
    }

    /// A new speed or wrap mode changes the pose only if it sends a clip to its end.
    fn pace_changed(&mut self) -> &mut Self {
        let rewound = self.recipe.mixer.rewind();
        if rewound { self.pose_changed() } else { self.note(Change::Visibility) }
    }
}

pub(super) fn cross_fade_mixer(
    mixer: &mut Mixer,
    model: &Model,
    clip: impl Key<ClipId>,
    seconds: f32,
) -> Result<()> {
    let clip = model.clips().find(clip)?;
    mixer.cross_fade(clip, model.clip_duration(clip)?, seconds, &|clip| model.gait(clip));
    Ok(())
}

#[inline]
pub(super) fn blend_mixer<Clip: Key<ClipId> + Copy>(
    mixer: &mut Mixer,
    model: &Model,
    clips: &[(Clip, f32)],
) -> Result<()> {
    let total: f32 = clips.iter().map(|&(_, weight)| weight).sum();
    ensure!(
        total.is_finite() && clips.iter().all(|&(_, weight)| weight >= 0.0),
        "blend weights must be finite, and 0 or more"
    );
    // A wrong name must leave the mixer as it was.
    let mut wanted = SmallVec::<[WantedClip; 16]>::new();
    for &(clip, weight) in clips {
        let clip = model.clips().find(clip)?;
        if weight > 0.0 {
            let duration = model.asset().clips[clip.index()].duration;
            wanted.push(WantedClip { clip, duration, weight: weight / total, role: Role::Own });
        }
    }
    mixer.blend(wanted.iter().copied(), &|clip| model.gait(clip));
    Ok(())
}

pub(super) fn blend_mixer_at<Point: Copy>(
    mixer: &mut Mixer,
    model: &Model,
    space: &BlendSpace<Point>,
    point: Point,
    step: f64,
) -> Result<()> {
    let clips = space.clips_at(model, point)?.into_iter().filter(|wanted| wanted.weight > 0.0);
    mixer.smooth_jump_to(clips.clone(), step, space.smoothing);
    mixer.blend(clips, &|clip| model.gait(clip));
    Ok(())
}

pub(super) fn play_once_on(
    mixer: &mut Mixer,
    model: &Model,
    clip: impl Key<ClipId>,
    settings: OneShot,
) -> Result<()> {
    let clip = model.clips().find(clip)?;
    settings.validate()?;
    mixer.shots.get_or_insert_default().start(clip, model.clip_duration(clip)?, settings);
    Ok(())
}

pub(crate) fn finite_or_zero(value: f32) -> f32 {
    if value.is_finite() { value } else { 0.0 }
}
