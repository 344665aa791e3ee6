//! The C calls on models.

use super::boundary::{handle_call, index_call};
use super::pointers::{read_slice, read_str};
use super::registry::{Object, RiglHandle, find_model, register};
use super::transform::RiglTransform;
use crate::error::ensure;
use crate::import::LoadOptions;
use crate::model::Model;
use std::ffi::c_char;

/// Reads a model file. Needs no GL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rigl_model_load(path: *const c_char) -> RiglHandle {
    handle_call(|| {
        // SAFETY: the header's rule for strings.
        let path = unsafe { read_str(path) }?;
        let model = Model::load(path)?;
        Ok(register(Object::Model(model)))
    })
}

/// Reads a model that refers to no other file from memory. `name` stands for it in messages.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rigl_model_from_bytes(
    name: *const c_char,
    bytes: *const u8,
    length: usize,
) -> RiglHandle {
    handle_call(|| {
        // SAFETY: the header's rule for strings.
        let name = unsafe { read_str(name) }?;
        // SAFETY: the header's rule for arrays.
        let bytes = unsafe { read_slice(bytes, length) }?;

        let no_other_files = |_: &str| Err(std::io::ErrorKind::NotFound.into());
        let model = Model::from_bytes(name, bytes, &LoadOptions::default(), no_other_files)?;
        Ok(register(Object::Model(model)))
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
    index_call(|| {
        ensure!(capacity == 0 || !pose.is_null(), "a pointer is null");
        let model = find_model(model)?;

        for (index, joint) in model.rest_pose().joints.iter().take(capacity).enumerate() {
            let transform = RiglTransform::from_transform(joint);
            // SAFETY: the index is below the capacity that the caller gave.
            unsafe { pose.add(index).write(transform) };
        }
        Ok(model.joints().len())
    })
}

/// A joint's place in a pose.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rigl_model_find_joint(model: RiglHandle, name: *const c_char) -> isize {
    index_call(|| {
        let model = find_model(model)?;
        // SAFETY: the header's rule for strings.
        let name = unsafe { read_str(name) }?;
        let joint = model.joints().find(name)?;
        Ok(joint.index())
    })
}
