//! The C calls that play clips on an instance.

use crate::anim::Wrap;
use crate::capi::model::blend_space::BlendSpaceObject;
use crate::capi::support::boundary::float_call;
use crate::capi::support::constants::choose;
use crate::capi::support::key::RiglKey;
use crate::capi::support::pointers::{RiglString, read_slice};
use crate::capi::support::registry::{RiglHandle, find};
use crate::capi::support::scene_object::{instance_call, with_instance};
use crate::error::Result;
use glam::Vec2;
use smallvec::SmallVec;

/// At its end, a clip starts again.
pub const RIGL_WRAP_LOOP: u32 = 0;
/// It holds its last pose.
pub const RIGL_WRAP_ONCE: u32 = 1;
/// It runs back, and then forwards again.
pub const RIGL_WRAP_PING_PONG: u32 = 2;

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

/// Plays a clip from its start, in place of any pose that was set. A null name means the first clip.
#[unsafe(no_mangle)]
pub extern "C" fn rigl_instance_play(instance: RiglHandle, clip: RiglString, speed: f32) -> bool {
    instance_call(instance, |instance| {
        match clip.read_optional()? {
            Some(name) => instance.play(name)?,
            None => instance.play(0)?,
        };
        Ok(instance.clear_pose().set_speed(speed))
    })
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

/// Plays the clips of a blend space around a point, and turns phase matching on. A line reads only `x`.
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

/// Sets whether blended clips stand at the same fraction of their lengths.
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
