//! The C calls that make a scene, move its clock, attach its instances and cast rays.

use super::arguments::{Growable, RiglKey, RiglString, RiglVec3, write_array, write_struct};
use super::authoring::bone_named;
use super::boundary::{RiglHandle, bool_call, c_string, handle_call, index_call};
use super::registry::{SceneObject, SceneState, register, with_scene};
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
        state.drawn_share = None;
        Ok(())
    };
    bool_call(|| with_scene(scene, advance))
}

/// Until the next `rigl_scene_advance`, draws show the scene as it was at `share` of the way through its last step, from 0 to 1.
/// Nothing else changes.
#[unsafe(no_mangle)]
pub extern "C" fn rigl_scene_draw_between_steps(scene: RiglHandle, share: f32) -> bool {
    let set = |state: &mut SceneState| {
        state.drawn_share = Some(share);
        Ok(())
    };
    bool_call(|| with_scene(scene, set))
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

/// Makes `child` follow a joint of `parent`. Its transform is relative to that joint from now on.
#[unsafe(no_mangle)]
pub extern "C" fn rigl_scene_attach(
    scene: RiglHandle,
    child: RiglHandle,
    parent: RiglHandle,
    joint: RiglKey,
) -> bool {
    bool_call(|| {
        with_scene(scene, |state| state.scene.attach(state.id_of(child)?, state.id_of(parent)?, joint))
    })
}

/// The same for one of VRM's bones, such as "rightHand", in the frame that it has in the standard T-pose: +x to the body's
/// left, +y up and +z ahead.
#[unsafe(no_mangle)]
pub extern "C" fn rigl_scene_attach_to_bone(
    scene: RiglHandle,
    child: RiglHandle,
    parent: RiglHandle,
    bone: RiglString,
) -> bool {
    let attach = |state: &mut SceneState| {
        state.scene.attach_to_bone(state.id_of(child)?, state.id_of(parent)?, bone_named(&bone)?)
    };
    bool_call(|| with_scene(scene, attach))
}

/// Lets go of an attached instance.
#[unsafe(no_mangle)]
pub extern "C" fn rigl_scene_detach(scene: RiglHandle, child: RiglHandle) -> bool {
    bool_call(|| with_scene(scene, |state| state.scene.detach(state.id_of(child)?)))
}

/// Where a ray met a posed triangle.
#[repr(C)]
#[derive(Default)]
pub struct RiglHit {
    size: usize,
    /// 0 if the ray met nothing.
    instance: RiglHandle,
    part: usize,
    /// The joint with the most weight there, or -1 on a static mesh.
    joint: isize,
    /// In world space.
    point: [f32; 3],
    distance: f32,
}

impl Growable for RiglHit {
    const SET_UP_BY: &'static str = "rigl_scene_pick";
}

/// Writes the nearest hit of a world-space ray on the instances that share a bit with `layer_mask`. Returns 1 if there is
/// one, and 0 if not.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rigl_scene_pick(
    scene: RiglHandle,
    origin: RiglVec3,
    direction: RiglVec3,
    layer_mask: u32,
    hit: *mut RiglHit,
    size: usize,
) -> isize {
    let pick = |state: &mut SceneState| {
        let nearest = state.scene.pick(origin.read()?, direction.read()?, layer_mask)?;
        let for_c = nearest.as_ref().map(|nearest| RiglHit {
            size,
            instance: state.handle_of(nearest.instance),
            part: nearest.part.index(),
            joint: nearest.joint.map_or(-1, |joint| joint.index() as isize),
            point: nearest.point.to_array(),
            distance: nearest.distance,
        });
        // SAFETY: the header's rule for structs.
        unsafe { write_struct(hit, size, &for_c.unwrap_or_default()) }?;
        Ok(usize::from(nearest.is_some()))
    };
    index_call(|| with_scene(scene, pick))
}
