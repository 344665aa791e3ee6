//! The C calls that play a clip once, over whatever is playing.

use crate::anim::{OneShot, OneShotState};
use crate::capi::support::boundary::index_call;
use crate::capi::support::growable::{Growable, default_call, read_options};
use crate::capi::support::key::RiglKey;
use crate::capi::support::registry::RiglHandle;
use crate::capi::support::scene_object::{instance_call, with_instance};

/// The clip has not been played as a one-shot.
pub const RIGL_ONE_SHOT_NONE: u32 = 0;
pub const RIGL_ONE_SHOT_PLAYING: u32 = 1;
pub const RIGL_ONE_SHOT_FINISHED: u32 = 2;
pub const RIGL_ONE_SHOT_INTERRUPTED: u32 = 3;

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

pub(super) fn state_constant(state: Option<OneShotState>) -> usize {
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
