//! The C calls on instances.

use super::pointers::{matrix, slice, text};
use super::registry::{self, Object, RiglHandle, boundary, change, register, with_scene};
use super::transform::RiglTransform;
use crate::Transform;
use glam::{Mat4, Quat, Vec3};
use std::ffi::c_char;

/// Adds an instance at the origin, in its rest pose.
#[unsafe(no_mangle)]
pub extern "C" fn rigl_spawn(scene: RiglHandle, model: RiglHandle) -> RiglHandle {
    boundary(|| {
        let id = with_scene(scene, |scene| Ok(scene.spawn(&registry::model(model)?, Mat4::IDENTITY)))?;
        Ok(register(Object::Instance(scene, id)))
    })
}

/// Moves an instance.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rigl_instance_set_transform(instance: RiglHandle, transform: *const f32) -> bool {
    // SAFETY: the header's rule for matrices.
    change(instance, |instance| Ok(instance.set_transform(unsafe { matrix(transform) }?)))
}

/// Loops a clip from its start, in place of any pose that was set. A null name means the first clip.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rigl_instance_play(instance: RiglHandle, clip: *const c_char, speed: f32) -> bool {
    change(instance, |instance| {
        // SAFETY: the header's rule for strings.
        let playing = if clip.is_null() { instance.play(0) } else { instance.play(unsafe { text(clip) }?) };
        Ok(playing?.clear_pose().set_speed(speed))
    })
}

/// Sets every joint from the host's own animation system.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rigl_instance_set_pose(
    instance: RiglHandle,
    pose: *const RiglTransform,
    count: usize,
) -> bool {
    let convert = |joint: &RiglTransform| Transform {
        translation: Vec3::from(joint.translation),
        rotation: Quat::from_array(joint.rotation),
        scale: Vec3::from(joint.scale),
    };
    change(instance, |instance| {
        // SAFETY: the header's rule for arrays.
        let joints = unsafe { slice(pose, count) }?;
        instance.set_local_pose(&Vec::from_iter(joints.iter().map(convert)))
    })
}
