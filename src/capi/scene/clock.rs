//! The C calls that make a scene, move its clock and report what happened meanwhile.

use crate::capi::support::boundary::{bool_call, c_string, handle_call, index_call};
use crate::capi::support::pointers::write_array;
use crate::capi::support::registry::{RiglHandle, register};
use crate::capi::support::scene_object::{SceneObject, SceneState, with_scene};
use crate::scene::Event;
use std::ffi::c_char;

/// A named moment of a clip, which an instance has passed.
#[repr(C)]
pub struct RiglEvent {
    instance: RiglHandle,
    /// It lives as long as the scene.
    name: *const c_char,
    /// The index of the clip.
    clip: usize,
    /// The clip's weight, by which a blend's doubled footsteps can be told apart.
    weight: f32,
    /// Where in the step it lay, from 0 to 1.
    fraction: f32,
}

/// An empty scene.
#[unsafe(no_mangle)]
pub extern "C" fn rigl_scene_new() -> RiglHandle {
    handle_call(|| Ok(register(SceneObject::default())))
}

/// Moves a scene's clocks on.
#[unsafe(no_mangle)]
pub extern "C" fn rigl_scene_advance(scene: RiglHandle, seconds: f32) -> bool {
    let advance = |state: &mut SceneState| {
        state.scene.advance(seconds);
        Ok(())
    };
    bool_call(|| with_scene(scene, advance))
}

/// Writes the events of the last `rigl_scene_advance` to the first `capacity` places of `events`, and returns how many there
/// are. An instance reports them after `rigl_instance_set_event_reporting`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rigl_scene_events(
    scene: RiglHandle,
    events: *mut RiglEvent,
    capacity: usize,
) -> isize {
    let write_events = |state: &mut SceneState| {
        for event in state.scene.events() {
            state.event_names.entry(event.name.clone()).or_insert_with_key(|name| c_string(name));
        }
        let for_c = |event: &Event| RiglEvent {
            instance: state.handle_of(event.instance),
            name: state.event_names[&event.name].as_ptr(),
            clip: event.clip.index(),
            weight: event.weight,
            fraction: event.fraction,
        };
        // SAFETY: the header's rule for arrays.
        unsafe { write_array(events, capacity, state.scene.events().iter().map(for_c)) }
    };
    index_call(|| with_scene(scene, write_events))
}

/// Sets whether the scene keeps the previous frame, which a shader that writes motion vectors needs.
#[unsafe(no_mangle)]
pub extern "C" fn rigl_scene_set_motion_history(scene: RiglHandle, keep: bool) -> bool {
    let set = |state: &mut SceneState| {
        state.scene.set_motion_history(keep);
        Ok(())
    };
    bool_call(|| with_scene(scene, set))
}
