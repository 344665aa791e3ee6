//! The C calls on models.

use super::pointers::{slice, text};
use super::registry::{self, Object, RiglHandle, boundary, register};
use super::transform::RiglTransform;
use crate::error::ensure;
use crate::{LoadOptions, Model};
use std::ffi::c_char;

/// Reads a model file. Needs no GL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rigl_model_load(path: *const c_char) -> RiglHandle {
    // SAFETY: the header's rule for strings.
    boundary(|| Ok(register(Object::Model(Model::load(unsafe { text(path) }?)?))))
}

/// Reads a model that refers to no other file from memory. `name` stands for it in messages.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rigl_model_from_bytes(
    name: *const c_char,
    bytes: *const u8,
    length: usize,
) -> RiglHandle {
    boundary(|| {
        // SAFETY: the header's rules for strings and arrays.
        let (name, bytes) = unsafe { (text(name)?, slice(bytes, length)?) };
        let nothing = |_: &str| Err(std::io::ErrorKind::NotFound.into());
        Ok(register(Object::Model(Model::from_bytes(name, bytes, &LoadOptions::default(), nothing)?)))
    })
}

/// Writes a model's rest pose to the first `capacity` places of `pose`, which may be null if that is
/// 0, and returns how many joints the model has. Parents come before their children.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rigl_model_rest_pose(
    model: RiglHandle,
    pose: *mut RiglTransform,
    capacity: usize,
) -> isize {
    let count = boundary(|| {
        ensure!(capacity == 0 || !pose.is_null(), "a pointer is null");
        let model = registry::model(model)?;
        for (index, joint) in model.rest_pose().joints.iter().take(capacity).enumerate() {
            let (translation, rotation, scale) =
                (joint.translation.into(), joint.rotation.into(), joint.scale.into());
            // SAFETY: the index is below the capacity that the caller gave.
            unsafe { pose.add(index).write(RiglTransform { translation, rotation, scale }) };
        }
        Ok(Some(model.joints().len() as isize))
    });
    count.unwrap_or(-1)
}

/// A joint's place in a pose.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rigl_model_find_joint(model: RiglHandle, name: *const c_char) -> isize {
    // SAFETY: the header's rule for strings.
    boundary(|| Ok(Some(registry::model(model)?.joints().find(unsafe { text(name) }?)?.index() as isize)))
        .unwrap_or(-1)
}
