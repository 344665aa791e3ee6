//! The C calls on the animation layers of an instance.

use super::one_shot::{RiglOneShot, state_constant};
use super::playback::{read_blend, read_wrap};
use crate::capi::model::blend_space::BlendSpaceObject;
use crate::capi::support::boundary::{bool_call, float_call, index_call};
use crate::capi::support::growable::read_options;
use crate::capi::support::key::RiglKey;
use crate::capi::support::registry::{RiglHandle, find};
use crate::capi::support::scene_object::with_instance;
use crate::error::Result;
use crate::scene::AnimationLayer;
use glam::Vec2;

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

/// Sets whether a layer's clips count towards the instance's root motion.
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
