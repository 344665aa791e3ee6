//! The C calls that drive an avatar from a tracker.

use super::arguments::{RiglString, read_optional_slice, read_slice, write_array, write_value};
use super::authoring::bone_named;
use super::boundary::{RiglHandle, bool_call, c_string, index_call, string_call};
use super::registry::{instance_call, with_instance};
use crate::error::{Error, Result, ensure};
use crate::model::{ARKIT_NAMES, BONE_COUNT};
use crate::scene::TrackedBone;
use glam::Quat;
use smallvec::SmallVec;
use std::ffi::{CString, c_char};
use std::sync::LazyLock;

/// Poses a humanoid, in place of the last call. Each of `count` `bones` has a name of VRM, such as "leftUpperArm", a quaternion
/// in `rotations`, and a weight in `weights`, which may be null for 1. A rotation turns a bone from the T-pose against the
/// bone that carries it, with +x to the body's left, +y up and +z ahead. While clips play beneath, call it after each advance.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rigl_instance_set_bones(
    instance: RiglHandle,
    bones: *const RiglString,
    rotations: *const f32,
    weights: *const f32,
    count: usize,
) -> bool {
    instance_call(instance, |instance| {
        // SAFETY: the header's rule for arrays.
        let (names, rotations, weights) = unsafe {
            (
                read_slice(bones, count)?,
                read_slice(rotations.cast::<[f32; 4]>(), count)?,
                read_optional_slice(weights, count)?,
            )
        };
        let bone = |index: usize| {
            let weight = weights.get(index).copied().unwrap_or(1.0);
            Ok(TrackedBone::new(bone_named(&names[index])?, Quat::from_array(rotations[index]), weight))
        };
        instance.set_bones(
            &(0..count).map(bone).collect::<Result<SmallVec<[_; BONE_COUNT.next_power_of_two()]>>>()?,
        )
    })
}

/// Writes a bone's rotation in the current pose, as the 4 floats that `rigl_instance_set_bones` takes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rigl_instance_bone_rotation(
    instance: RiglHandle,
    bone: RiglString,
    rotation: *mut f32,
) -> bool {
    bool_call(|| {
        ensure!(!rotation.is_null(), "a pointer is null");
        let found = with_instance(instance, |instance| instance.bone_rotation(bone_named(&bone)?))?;
        // SAFETY: the header's rule for pointers.
        unsafe { write_value(rotation.cast(), found.to_array()) }
    })
}

/// Gives any face `count` of ARKit's 52 values, from 0 to 1, by their `names`, such as "jawOpen".
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rigl_instance_set_arkit(
    instance: RiglHandle,
    names: *const RiglString,
    values: *const f32,
    count: usize,
) -> bool {
    instance_call(instance, |instance| {
        // SAFETY: the header's rule for arrays.
        let (names, values) = unsafe { (read_slice(names, count)?, read_slice(values, count)?) };
        let named = names.iter().zip(values).map(|(name, &value)| Ok((name.read()?, value)));
        instance.set_arkit(&named.collect::<Result<SmallVec<[_; ARKIT_NAMES.len().next_power_of_two()]>>>()?)
    })
}

/// One of ARKit's names, which lives for ever. It fails from the index 52 on.
#[unsafe(no_mangle)]
pub extern "C" fn rigl_arkit_name(index: usize) -> *const c_char {
    static NAMES: LazyLock<[CString; ARKIT_NAMES.len()]> = LazyLock::new(|| ARKIT_NAMES.map(c_string));
    string_call(|| {
        NAMES.get(index).map(|name| name.as_ptr()).ok_or_else(|| Error::invalid("ARKit has only 52 names"))
    })
}

/// Gives all that `rigl_instance_set_arkit` can move back to the clips.
#[unsafe(no_mangle)]
pub extern "C" fn rigl_instance_clear_arkit(instance: RiglHandle) -> bool {
    instance_call(instance, |instance| Ok(instance.clear_arkit()))
}

/// Writes the blend shapes' weights as they are drawn, with what expressions and the gaze add, to the first `capacity` places of
/// `weights`. Returns how many shapes there are.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rigl_instance_drawn_morph_weights(
    instance: RiglHandle,
    weights: *mut f32,
    capacity: usize,
) -> isize {
    index_call(|| {
        // SAFETY: the header's rule for arrays.
        with_instance(instance, |instance| unsafe {
            write_array(weights, capacity, instance.drawn_morph_weights().iter().copied())
        })
    })
}
