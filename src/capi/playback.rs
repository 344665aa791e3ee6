//! The C calls that play clips on an instance and on its layers.

use super::arguments::{Growable, RiglKey, choose, default_call, read_options, read_slice};
use super::blend_space::BlendSpaceObject;
use super::boundary::{RiglHandle, bool_call, float_call, index_call};
use super::registry::{find, instance_call, with_instance};
use crate::anim::{OneShot, OneShotState, Wrap};
use crate::error::Result;
use crate::scene::AnimationLayer;
use glam::Vec2;
use smallvec::SmallVec;

/// At its end, a clip starts again.
pub const RIGL_WRAP_LOOP: u32 = 0;
/// It holds its last pose.
pub const RIGL_WRAP_ONCE: u32 = 1;
/// It runs back, and then forwards again.
pub const RIGL_WRAP_PING_PONG: u32 = 2;
/// The clip has not been played as a one-shot.
pub const RIGL_ONE_SHOT_NONE: u32 = 0;
pub const RIGL_ONE_SHOT_PLAYING: u32 = 1;
pub const RIGL_ONE_SHOT_FINISHED: u32 = 2;
pub const RIGL_ONE_SHOT_INTERRUPTED: u32 = 3;

pub(super) fn read_wrap(wrap: u32) -> Result<Wrap> {
    let wraps =
        [(RIGL_WRAP_LOOP, Wrap::Loop), (RIGL_WRAP_ONCE, Wrap::Once), (RIGL_WRAP_PING_PONG, Wrap::PingPong)];
    choose(wrap, "RIGL_WRAP_", &wraps)
}

/// # Safety
/// Each pointer is null or points to `count` values.
pub(super) unsafe fn read_blend(
    clips: *const RiglKey,
    weights: *const f32,
    count: usize,
) -> Result<SmallVec<[(RiglKey, f32); 8]>> {
    // SAFETY: this function's contract.
    let (clips, weights) = unsafe { (read_slice(clips, count)?, read_slice(weights, count)?) };
    Ok(clips.iter().copied().zip(weights.iter().copied()).collect())
}

/// Cuts to the start of a clip.
#[unsafe(no_mangle)]
pub extern "C" fn rigl_instance_play(instance: RiglHandle, clip: RiglKey) -> bool {
    instance_call(instance, |instance| instance.play(clip))
}

/// Fades to the start of a clip. 0 seconds cuts to it.
#[unsafe(no_mangle)]
pub extern "C" fn rigl_instance_cross_fade(instance: RiglHandle, clip: RiglKey, seconds: f32) -> bool {
    instance_call(instance, |instance| instance.cross_fade(clip, seconds))
}

/// Fades out what is playing. If you then call `rigl_instance_blend` or `rigl_instance_blend_at`, their clips fade in.
/// Otherwise the rest pose does.
#[unsafe(no_mangle)]
pub extern "C" fn rigl_instance_fade_out(instance: RiglHandle, seconds: f32) -> bool {
    instance_call(instance, |instance| Ok(instance.fade_out(seconds)))
}

/// Plays `count` clips together, in proportion to their weights. Clips that are playing play on.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rigl_instance_blend(
    instance: RiglHandle,
    clips: *const RiglKey,
    weights: *const f32,
    count: usize,
) -> bool {
    // SAFETY: the header's rule for arrays.
    instance_call(instance, |instance| instance.blend(&unsafe { read_blend(clips, weights, count) }?))
}

/// Plays the clips of a blend space around a point, looping and in step. A line reads only `x`.
#[unsafe(no_mangle)]
pub extern "C" fn rigl_instance_blend_at(
    instance: RiglHandle,
    blend_space: RiglHandle,
    x: f32,
    y: f32,
) -> bool {
    instance_call(instance, |instance| {
        find::<BlendSpaceObject>(blend_space)?.play_on(instance, Vec2::new(x, y))
    })
}

/// Goes to a time in the clips.
#[unsafe(no_mangle)]
pub extern "C" fn rigl_instance_seek(instance: RiglHandle, seconds: f32) -> bool {
    instance_call(instance, |instance| Ok(instance.seek(seconds)))
}

/// Sets the clips' seconds in one of the scene's.
#[unsafe(no_mangle)]
pub extern "C" fn rigl_instance_set_speed(instance: RiglHandle, speed: f32) -> bool {
    instance_call(instance, |instance| Ok(instance.set_speed(speed)))
}

/// Sets what clips do at their end, by a `RIGL_WRAP_` constant.
#[unsafe(no_mangle)]
pub extern "C" fn rigl_instance_set_wrap(instance: RiglHandle, wrap: u32) -> bool {
    instance_call(instance, |instance| Ok(instance.set_wrap(read_wrap(wrap)?)))
}

/// Slows or stops all that the instance plays, with its fades, layers and one-shots.
#[unsafe(no_mangle)]
pub extern "C" fn rigl_instance_set_time_scale(instance: RiglHandle, scale: f32) -> bool {
    instance_call(instance, |instance| Ok(instance.set_time_scale(scale)))
}

/// Sets whether blended clips keep step, as those of a blend space do.
#[unsafe(no_mangle)]
pub extern "C" fn rigl_instance_set_phase_matching(instance: RiglHandle, matches: bool) -> bool {
    instance_call(instance, |instance| Ok(instance.set_phase_matching(matches)))
}

/// Sets whether `rigl_scene_events` lists the instance's events.
#[unsafe(no_mangle)]
pub extern "C" fn rigl_instance_set_event_reporting(instance: RiglHandle, reports: bool) -> bool {
    instance_call(instance, |instance| Ok(instance.set_event_reporting(reports)))
}

/// The time in the clip that plays.
#[unsafe(no_mangle)]
pub extern "C" fn rigl_instance_time(instance: RiglHandle) -> f32 {
    float_call(|| with_instance(instance, |instance| Ok(instance.time())))
}

/// How much of the pose a clip makes up, from 0 to 1.
#[unsafe(no_mangle)]
pub extern "C" fn rigl_instance_clip_weight(instance: RiglHandle, clip: RiglKey) -> f32 {
    float_call(|| with_instance(instance, |instance| instance.clip_weight(clip)))
}

/// How a clip is played once.
#[repr(C)]
#[derive(Debug)]
pub struct RiglOneShot {
    size: usize,
    /// A negative one plays from the end.
    speed: f32,
    /// The seconds in which the clip takes over.
    fade_in: f32,
    /// The seconds before its end in which it gives way again.
    fade_out: f32,
}

impl Default for RiglOneShot {
    fn default() -> Self {
        let OneShot { speed, fade_in, fade_out } = OneShot::default();
        Self { size: size_of::<Self>(), speed, fade_in, fade_out }
    }
}

impl Growable for RiglOneShot {
    const SET_UP_BY: &'static str = "rigl_one_shot_default";
}

impl From<RiglOneShot> for OneShot {
    fn from(settings: RiglOneShot) -> Self {
        Self::new(settings.speed, settings.fade_in, settings.fade_out)
    }
}

fn state_constant(state: Option<OneShotState>) -> usize {
    let constant = match state {
        None => RIGL_ONE_SHOT_NONE,
        Some(OneShotState::Playing) => RIGL_ONE_SHOT_PLAYING,
        Some(OneShotState::Finished) => RIGL_ONE_SHOT_FINISHED,
        Some(OneShotState::Interrupted) => RIGL_ONE_SHOT_INTERRUPTED,
    };
    constant as usize
}

/// Sets the settings to their defaults.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rigl_one_shot_default(settings: *mut RiglOneShot, size: usize) -> bool {
    // SAFETY: the header's rule for structs.
    unsafe { default_call(settings, size) }
}

/// Plays a clip once over whatever is playing, and then gives way again. `settings` may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rigl_instance_play_once(
    instance: RiglHandle,
    clip: RiglKey,
    settings: *const RiglOneShot,
) -> bool {
    // SAFETY: the header's rule for structs.
    instance_call(instance, |instance| instance.play_once(clip, unsafe { read_options(settings) }?.into()))
}

/// Interrupts the one-shot, and fades it out.
#[unsafe(no_mangle)]
pub extern "C" fn rigl_instance_stop_one_shot(instance: RiglHandle, seconds: f32) -> bool {
    instance_call(instance, |instance| Ok(instance.stop_one_shot(seconds)))
}

/// The `RIGL_ONE_SHOT_` state of a clip's last one-shot.
#[unsafe(no_mangle)]
pub extern "C" fn rigl_instance_one_shot_state(instance: RiglHandle, clip: RiglKey) -> isize {
    index_call(|| with_instance(instance, |instance| instance.one_shot_state(clip)).map(state_constant))
}

/// Runs the body of a C function that calls one of a layer's setters, and returns whether it succeeded.
fn layer_call(
    instance: RiglHandle,
    layer: u8,
    body: impl for<'a, 'b> FnOnce(&'a mut AnimationLayer<'b>) -> Result<&'a mut AnimationLayer<'b>>,
) -> bool {
    bool_call(|| with_instance(instance, |instance| body(&mut instance.animation_layer(layer)).map(drop)))
}

/// Fades a layer to the start of a clip. Layers lie over the instance's own clips in the order of their numbers, and an
/// empty one fades in. 0 seconds cuts.
#[unsafe(no_mangle)]
pub extern "C" fn rigl_animation_layer_cross_fade(
    instance: RiglHandle,
    layer: u8,
    clip: RiglKey,
    seconds: f32,
) -> bool {
    layer_call(instance, layer, |layer| layer.cross_fade(clip, seconds))
}

/// Fades a layer until it is empty.
#[unsafe(no_mangle)]
pub extern "C" fn rigl_animation_layer_fade_out(instance: RiglHandle, layer: u8, seconds: f32) -> bool {
    layer_call(instance, layer, |layer| Ok(layer.fade_out(seconds)))
}

/// As `rigl_instance_blend`, on a layer.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rigl_animation_layer_blend(
    instance: RiglHandle,
    layer: u8,
    clips: *const RiglKey,
    weights: *const f32,
    count: usize,
) -> bool {
    // SAFETY: the header's rule for arrays.
    layer_call(instance, layer, |layer| layer.blend(&unsafe { read_blend(clips, weights, count) }?))
}

/// As `rigl_instance_blend_at`, on a layer.
#[unsafe(no_mangle)]
pub extern "C" fn rigl_animation_layer_blend_at(
    instance: RiglHandle,
    layer: u8,
    blend_space: RiglHandle,
    x: f32,
    y: f32,
) -> bool {
    layer_call(instance, layer, |layer| {
        find::<BlendSpaceObject>(blend_space)?.play_on_layer(layer, Vec2::new(x, y))
    })
}

/// As `rigl_instance_play_once`, on a layer.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rigl_animation_layer_play_once(
    instance: RiglHandle,
    layer: u8,
    clip: RiglKey,
    settings: *const RiglOneShot,
) -> bool {
    // SAFETY: the header's rule for structs.
    layer_call(instance, layer, |layer| layer.play_once(clip, unsafe { read_options(settings) }?.into()))
}

/// As `rigl_instance_stop_one_shot`, on a layer.
#[unsafe(no_mangle)]
pub extern "C" fn rigl_animation_layer_stop_one_shot(instance: RiglHandle, layer: u8, seconds: f32) -> bool {
    layer_call(instance, layer, |layer| Ok(layer.stop_one_shot(seconds)))
}

/// As `rigl_instance_one_shot_state`, on a layer.
#[unsafe(no_mangle)]
pub extern "C" fn rigl_animation_layer_one_shot_state(
    instance: RiglHandle,
    layer: u8,
    clip: RiglKey,
) -> isize {
    index_call(|| {
        with_instance(instance, |instance| instance.animation_layer(layer).one_shot_state(clip))
            .map(state_constant)
    })
}

/// As `rigl_instance_seek`, on a layer.
#[unsafe(no_mangle)]
pub extern "C" fn rigl_animation_layer_seek(instance: RiglHandle, layer: u8, seconds: f32) -> bool {
    layer_call(instance, layer, |layer| Ok(layer.seek(seconds)))
}

/// As `rigl_instance_time`, on a layer.
#[unsafe(no_mangle)]
pub extern "C" fn rigl_animation_layer_time(instance: RiglHandle, layer: u8) -> f32 {
    float_call(|| with_instance(instance, |instance| Ok(instance.animation_layer(layer).time())))
}

/// As `rigl_instance_set_speed`, on a layer.
#[unsafe(no_mangle)]
pub extern "C" fn rigl_animation_layer_set_speed(instance: RiglHandle, layer: u8, speed: f32) -> bool {
    layer_call(instance, layer, |layer| Ok(layer.set_speed(speed)))
}

/// As `rigl_instance_set_wrap`, on a layer.
#[unsafe(no_mangle)]
pub extern "C" fn rigl_animation_layer_set_wrap(instance: RiglHandle, layer: u8, wrap: u32) -> bool {
    layer_call(instance, layer, |layer| Ok(layer.set_wrap(read_wrap(wrap)?)))
}

/// Sets how much of a layer shows, from 0 to 1.
#[unsafe(no_mangle)]
pub extern "C" fn rigl_animation_layer_set_weight(instance: RiglHandle, layer: u8, weight: f32) -> bool {
    layer_call(instance, layer, |layer| Ok(layer.set_weight(weight)))
}

/// Sets whether a layer adds to the pose beneath it, where it would otherwise replace it.
#[unsafe(no_mangle)]
pub extern "C" fn rigl_animation_layer_set_additive(
    instance: RiglHandle,
    layer: u8,
    is_additive: bool,
) -> bool {
    layer_call(instance, layer, |layer| Ok(layer.set_additive(is_additive)))
}

/// Sets whether the branches of a layer's mask point in model space as they do in its clips, whatever the legs do.
#[unsafe(no_mangle)]
pub extern "C" fn rigl_animation_layer_set_model_space(
    instance: RiglHandle,
    layer: u8,
    is_in_model_space: bool,
) -> bool {
    layer_call(instance, layer, |layer| Ok(layer.set_model_space(is_in_model_space)))
}

/// Sets a layer's weight for a joint and all below it. Joints that no call has covered are then left out.
#[unsafe(no_mangle)]
pub extern "C" fn rigl_animation_layer_set_branch_mask(
    instance: RiglHandle,
    layer: u8,
    joint: RiglKey,
    weight: f32,
) -> bool {
    layer_call(instance, layer, |layer| layer.set_branch_mask(joint, weight))
}

/// Sets whether a layer's clips count towards the instance's root motion, as they do by default.
#[unsafe(no_mangle)]
pub extern "C" fn rigl_animation_layer_set_root_motion(
    instance: RiglHandle,
    layer: u8,
    counts: bool,
) -> bool {
    layer_call(instance, layer, |layer| Ok(layer.set_root_motion(counts)))
}

/// As `rigl_instance_set_phase_matching`, on a layer.
#[unsafe(no_mangle)]
pub extern "C" fn rigl_animation_layer_set_phase_matching(
    instance: RiglHandle,
    layer: u8,
    matches: bool,
) -> bool {
    layer_call(instance, layer, |layer| Ok(layer.set_phase_matching(matches)))
}
