//! The C calls that save and restore what an instance plays.

use super::arguments::{read_slice, write_array};
use super::boundary::{RiglHandle, index_call};
use super::registry::{instance_call, with_instance};
use crate::scene::Playback;
use std::cell::RefCell;

thread_local! {
    /// Working memory.
    static PLAYBACK: RefCell<Playback> = RefCell::default();
}

/// Writes all that an instance plays, in its stored form, to the first `capacity` places of `bytes`, and returns how many
/// it has. Its transform and its appearance are not part of that.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rigl_instance_playback(
    instance: RiglHandle,
    bytes: *mut u8,
    capacity: usize,
) -> isize {
    index_call(|| {
        PLAYBACK.with_borrow_mut(|playback| {
            with_instance(instance, |instance| {
                instance.save_playback(playback);
                Ok(())
            })?;
            // SAFETY: the header's rule for arrays.
            unsafe { write_array(bytes, capacity, playback.as_bytes().iter().copied()) }
        })
    })
}

/// Plays on from the bytes of any instance of this model, in any scene. Damaged bytes, or those of another rig, change nothing.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rigl_instance_set_playback(
    instance: RiglHandle,
    bytes: *const u8,
    length: usize,
) -> bool {
    PLAYBACK.with_borrow_mut(|playback| {
        instance_call(instance, |instance| {
            // SAFETY: the header's rule for arrays.
            playback.read(unsafe { read_slice(bytes, length) }?)?;
            instance.set_playback(playback)
        })
    })
}
