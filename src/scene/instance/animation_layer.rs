//! Clips that play on top of an instance's own.

use super::instance::Instance;
use super::playback::{blend_mixer, blend_mixer_at, cross_fade_mixer, finite_or_zero, play_once_on};
use crate::anim::{Layer, OneShot, OneShotState, Wrap};
use crate::error::Result;
use crate::handle::{ClipId, JointId, Key};
use crate::model::Model;
use crate::scene::blend_space::BlendSpace;

/// One animation layer of an [`Instance`]. It changes only what its clips animate.
pub struct AnimationLayer<'a> {
    instance: &'a mut Instance,
    index: usize,
}

impl Instance {
    /// An animation layer, empty at first. Layers apply over the instance's own clips in index order.
    pub fn animation_layer(&mut self, index: u8) -> AnimationLayer<'_> {
        let index = usize::from(index);
        let layers = &mut self.recipe.controls_mut().layers;
        if index >= layers.len() {
            layers.reserve_exact(index + 1 - layers.len());
            layers.resize_with(index + 1, Layer::default);
        }
        AnimationLayer { instance: self, index }
    }
}

impl AnimationLayer<'_> {
    fn layer(&self) -> &Layer {
        &self.instance.recipe.controls().layers[self.index]
    }

    /// Changes the layer, and so the pose.
    #[inline]
    fn edit<T>(&mut self, change: impl FnOnce(&mut Layer, &Model) -> T) -> T {
        let Instance { recipe, model, .. } = self.instance.pose_changed();
        change(&mut recipe.controls_mut().layers[self.index], model)
    }

    /// As [`Instance::play`].
    pub fn play(&mut self, clip: impl Key<ClipId>) -> Result<&mut Self> {
        self.cross_fade(clip, 0.0)
    }

    /// As [`Instance::cross_fade`]; an empty layer fades in.
    pub fn cross_fade(&mut self, clip: impl Key<ClipId>, seconds: f32) -> Result<&mut Self> {
        self.edit(|layer, model| cross_fade_mixer(&mut layer.mixer, model, clip, seconds))?;
        Ok(self)
    }

    /// Fades until the layer is empty. 0 seconds cuts.
    pub fn fade_out(&mut self, seconds: f32) -> &mut Self {
        self.edit(|layer, _| layer.mixer.fade_out(seconds));
        self
    }

    /// As [`Instance::blend`].
    pub fn blend<Clip: Key<ClipId> + Copy>(&mut self, clips: &[(Clip, f32)]) -> Result<&mut Self> {
        self.edit(|layer, model| blend_mixer(&mut layer.mixer, model, clips))?;
        Ok(self)
    }

    /// As [`Instance::blend_at`].
    pub fn blend_at<Point: Copy>(&mut self, space: &BlendSpace<Point>, point: Point) -> Result<&mut Self> {
        let step = self.instance.last_step();
        self.edit(|layer, model| blend_mixer_at(&mut layer.mixer, model, space, point, step))?;
        Ok(self)
    }

    /// As [`Instance::play_once`], under the layer's mask and weight. The layer may be empty.
    pub fn play_once(&mut self, clip: impl Key<ClipId>, settings: OneShot) -> Result<&mut Self> {
        self.edit(|layer, model| play_once_on(&mut layer.mixer, model, clip, settings))?;
        Ok(self)
    }

    /// As [`Instance::stop_one_shot`].
    pub fn stop_one_shot(&mut self, seconds: f32) -> &mut Self {
        self.edit(|layer, _| layer.mixer.stop_shots(finite_or_zero(seconds)));
        self
    }

    /// As [`Instance::one_shot_state`].
    pub fn one_shot_state(&self, clip: impl Key<ClipId>) -> Result<Option<OneShotState>> {
        let clip = self.instance.model.clips().find(clip)?;
        Ok(self.layer().mixer.shots.as_ref().and_then(|shots| shots.state_after(clip, 0.0)))
    }

    /// As [`Instance::set_phase_matching`].
    pub fn set_phase_matching(&mut self, matches: bool) -> &mut Self {
        self.edit(|layer, _| layer.mixer.matches_phase = matches);
        self
    }

    /// As [`Instance::phase_matching`].
    pub fn phase_matching(&self) -> bool {
        self.layer().mixer.matches_phase
    }

    /// As [`Instance::clip_weight`], before the layer's own weight and mask.
    pub fn clip_weight(&self, clip: impl Key<ClipId>) -> Result<f32> {
        Ok(self.layer().mixer.weight_of(self.instance.model.clips().find(clip)?))
    }

    /// As [`Instance::set_speed`].
    pub fn set_speed(&mut self, speed: f32) -> &mut Self {
        self.edit(|layer, _| {
            layer.mixer.speed = finite_or_zero(speed);
            layer.mixer.rewind();
        });
        self
    }

    /// As [`Instance::set_wrap`].
    pub fn set_wrap(&mut self, wrap: Wrap) -> &mut Self {
        self.edit(|layer, _| {
            layer.mixer.wrap = wrap;
            layer.mixer.rewind();
        });
        self
    }

    /// As [`Instance::seek`].
    pub fn seek(&mut self, seconds: f32) -> &mut Self {
        self.edit(|layer, model| layer.mixer.seek(finite_or_zero(seconds), &|clip| model.gait(clip)));
        self
    }

    /// As [`Instance::clip`].
    pub fn clip(&self) -> Option<ClipId> {
        Some(self.layer().mixer.lead_after(0.0)?.clip)
    }

    /// As [`Instance::time`].
    pub fn time(&self) -> f32 {
        self.layer().mixer.lead_after(0.0).map_or(0.0, |lead| lead.time)
    }

    /// Sets how much the layer counts: from 0 to 1, the default. An additive layer may go beyond both.
    pub fn set_weight(&mut self, weight: f32) -> &mut Self {
        self.edit(|layer, _| layer.weight = finite_or_zero(weight));
        self
    }

    /// Sets whether the layer adds its clips' difference from their first frame, or from their
    /// [reference](crate::ClipBuilder::set_additive_reference), instead of replacing. A clip of one pose counts from the
    /// rest pose.
    pub fn set_additive(&mut self, additive: bool) -> &mut Self {
        self.edit(|layer, _| layer.is_additive = additive);
        self
    }

    /// Sets whether the branches of the layer's mask point in model space as they do in its clips, however the joints above them
    /// turn. An aim then holds whatever the legs do. An additive layer ignores this.
    pub fn set_model_space(&mut self, is_in_model_space: bool) -> &mut Self {
        self.edit(|layer, _| layer.is_in_model_space = is_in_model_space);
        self
    }

    /// Sets whether the layer's clips count towards the instance's [root motion](Instance::set_root_motion), as much as
    /// they move that joint. On by default. They are held in place either way.
    pub fn set_root_motion(&mut self, counts: bool) -> &mut Self {
        self.edit(|layer, _| layer.has_root_motion = counts);
        self
    }

    /// As [`set_root_motion`](Self::set_root_motion) left it.
    pub fn has_root_motion(&self) -> bool {
        self.layer().has_root_motion
    }

    /// As [`set_speed`](Self::set_speed) left it.
    pub fn speed(&self) -> f32 {
        self.layer().mixer.speed
    }

    /// As [`set_wrap`](Self::set_wrap) left it.
    pub fn wrap(&self) -> Wrap {
        self.layer().mixer.wrap
    }

    /// As [`set_weight`](Self::set_weight) left it.
    pub fn weight(&self) -> f32 {
        self.layer().weight
    }

    /// As [`set_additive`](Self::set_additive) left it.
    pub fn is_additive(&self) -> bool {
        self.layer().is_additive
    }

    /// How much of the layer its mask lets through to a joint.
    pub fn mask_weight(&self, joint: impl Key<JointId>) -> Result<f32> {
        Ok(self.layer().mask_weight(self.instance.model.joints().find(joint)?))
    }

    /// Sets the layer's weight, from 0 to 1, for a joint and all below it. Once this has been called,
    /// joints that no call has covered are left out. Blend shapes are not masked.
    pub fn set_branch_mask(&mut self, joint: impl Key<JointId>, weight: f32) -> Result<&mut Self> {
        let branch = self.instance.model.joints().find(joint)?;
        self.edit(|layer, model| {
            layer.mask_branch(&model.asset().skeleton, branch, finite_or_zero(weight).clamp(0.0, 1.0));
        });
        Ok(self)
    }
}
