//! The C calls that make an instance, and place it in the world.

use crate::anim::RootMotion;
use crate::capi::support::boundary::{bool_call, handle_call, index_call};
use crate::capi::support::constants::choose;
use crate::capi::support::key::RiglKey;
use crate::capi::support::model_object::find_model;
use crate::capi::support::pointers::{RiglMat4, write_value};
use crate::capi::support::registry::{RiglHandle, find, lock};
use crate::capi::support::scene_object::{SceneObject, instance_call, with_instance};
use crate::capi::support::transform::{RiglAabb, RiglTransform};
use glam::Mat4;

pub const RIGL_ROOT_MOTION_OFF: u32 = 0;
/// The joint's travel along model space's x and z.
pub const RIGL_ROOT_MOTION_TRANSLATION: u32 = 1;
/// That travel, and its turning about y.
pub const RIGL_ROOT_MOTION_TRANSLATION_AND_YAW: u32 = 2;

/// Adds an instance at the origin, in its rest pose.
#[unsafe(no_mangle)]
pub extern "C" fn rigl_spawn(scene: RiglHandle, model: RiglHandle) -> RiglHandle {
    handle_call(|| {
        let owner = find::<SceneObject>(scene)?;
        let model = find_model(model)?;
        Ok(lock(&owner).spawn(&owner, &model, Mat4::IDENTITY))
    })
}

/// Switches to a model that was derived from the present one, and plays on. It may have more of anything, but not fewer
/// joints, parts, clips or blend shapes.
#[unsafe(no_mangle)]
pub extern "C" fn rigl_instance_set_model(instance: RiglHandle, model: RiglHandle) -> bool {
    instance_call(instance, |instance| instance.set_model(&find_model(model)?))
}

/// Moves an instance.
#[unsafe(no_mangle)]
pub extern "C" fn rigl_instance_set_transform(instance: RiglHandle, transform: RiglMat4) -> bool {
    instance_call(instance, |instance| Ok(instance.set_transform(transform.read()?)))
}

/// Writes an instance's transform, as 16 floats.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rigl_instance_transform(instance: RiglHandle, transform: *mut f32) -> bool {
    bool_call(|| {
        let found = with_instance(instance, |instance| Ok(instance.transform()))?;
        // SAFETY: the header's rule for pointers.
        unsafe { write_value(transform.cast(), found.to_cols_array()) }
    })
}

/// Writes a model-space box around an instance's present pose.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rigl_instance_bounds(instance: RiglHandle, bounds: *mut RiglAabb) -> bool {
    bool_call(|| {
        let found = with_instance(instance, |instance| Ok(instance.bounds()))?;
        // SAFETY: the header's rule for pointers.
        unsafe { write_value(bounds, found.into()) }
    })
}

/// Tells motion vectors and springs that the instance has been teleported.
#[unsafe(no_mangle)]
pub extern "C" fn rigl_instance_reset_motion(instance: RiglHandle) -> bool {
    instance_call(instance, |instance| Ok(instance.reset_motion()))
}

/// Keeps a joint's motion out of the pose, and gives it to `rigl_instance_root_motion`. `motion` is a `RIGL_ROOT_MOTION_`
/// constant.
#[unsafe(no_mangle)]
pub extern "C" fn rigl_instance_set_root_motion(instance: RiglHandle, joint: RiglKey, motion: u32) -> bool {
    let motions = [
        (RIGL_ROOT_MOTION_OFF, RootMotion::Off),
        (RIGL_ROOT_MOTION_TRANSLATION, RootMotion::Translation),
        (RIGL_ROOT_MOTION_TRANSLATION_AND_YAW, RootMotion::TranslationAndYaw),
    ];
    instance_call(instance, |instance| {
        instance.set_root_motion(joint, choose(motion, "RIGL_ROOT_MOTION_", &motions)?)
    })
}

/// Writes the root motion of the last `rigl_scene_advance`. Multiply the instance's transform by it, from the right.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rigl_instance_root_motion(instance: RiglHandle, motion: *mut RiglTransform) -> bool {
    bool_call(|| {
        let found = with_instance(instance, |instance| Ok(instance.root_motion()))?;
        // SAFETY: the header's rule for pointers.
        unsafe { write_value(motion, RiglTransform::from_transform(&found)) }
    })
}

/// The number that shaders read as `rigl_instance_id()`.
#[unsafe(no_mangle)]
pub extern "C" fn rigl_instance_number(instance: RiglHandle) -> isize {
    index_call(|| with_instance(instance, |instance| Ok(instance.id().number() as usize)))
}
