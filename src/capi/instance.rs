//! The C calls on instances.

use super::boundary::{bool_call, handle_call};
use super::pointers::{read_matrix, read_slice, read_str};
use super::registry::{Object, RiglHandle, find_model, register, with_instance, with_scene};
use super::transform::RiglTransform;
use crate::anim::Transform;
use crate::error::Result;
use crate::scene::Instance;
use glam::Mat4;
use std::ffi::c_char;

/// Adds an instance at the origin, in its rest pose.
#[unsafe(no_mangle)]
pub extern "C" fn rigl_spawn(scene: RiglHandle, model: RiglHandle) -> RiglHandle {
    handle_call(|| {
        let id = with_scene(scene, |scene| {
            let model = find_model(model)?;
            Ok(scene.spawn(&model, Mat4::IDENTITY))
        })?;
        Ok(register(Object::Instance { scene, id }))
    })
}

/// Moves an instance.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rigl_instance_set_transform(instance: RiglHandle, transform: *const f32) -> bool {
    instance_call(instance, |instance| {
        // SAFETY: the header's rule for matrices.
        let transform = unsafe { read_matrix(transform) }?;
        instance.set_transform(transform);
        Ok(())
    })
}

/// Loops a clip from its start, in place of any pose that was set. A null name means the first clip.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rigl_instance_play(instance: RiglHandle, clip: *const c_char, speed: f32) -> bool {
    instance_call(instance, |instance| {
        if clip.is_null() {
            instance.play(0)?;
        } else {
            // SAFETY: the header's rule for strings.
            let name = unsafe { read_str(clip) }?;
            instance.play(name)?;
        }

        instance.clear_pose();
        instance.set_speed(speed);
        Ok(())
    })
}

/// Sets every joint from the host's own animation system.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rigl_instance_set_pose(
    instance: RiglHandle,
    pose: *const RiglTransform,
    count: usize,
) -> bool {
    instance_call(instance, |instance| {
        // SAFETY: the header's rule for arrays.
        let pose = unsafe { read_slice(pose, count) }?;
        let joints: Vec<Transform> = pose.iter().map(RiglTransform::to_transform).collect();
        instance.set_local_pose(&joints)?;
        Ok(())
    })
}

/// Runs the body of a C function on an instance, and returns whether it succeeded.
fn instance_call(handle: RiglHandle, body: impl FnOnce(&mut Instance) -> Result<()>) -> bool {
    bool_call(|| with_instance(handle, body))
}
