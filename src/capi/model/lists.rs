//! The C calls that tell what is in a model.

use crate::capi::support::boundary::{bool_call, c_string, float_call, index_call, string_call};
use crate::capi::support::key::RiglKey;
use crate::capi::support::model_object::{ModelObject, find_model};
use crate::capi::support::pointers::{RiglString, write_array, write_value};
use crate::capi::support::registry::{RiglHandle, find, lock};
use crate::capi::support::transform::{RiglAabb, RiglTransform};
use crate::error::{Error, ErrorKind, Result};
use crate::model::Model;
use std::collections::hash_map::Entry;
use std::ffi::{CString, c_char};

/// A model's clips.
pub const RIGL_LIST_CLIPS: u32 = 0;
/// Its joints, parents first.
pub const RIGL_LIST_JOINTS: u32 = 1;
/// Its blend shapes.
pub const RIGL_LIST_MORPHS: u32 = 2;
pub const RIGL_LIST_PARTS: u32 = 3;
pub const RIGL_LIST_MATERIALS: u32 = 4;
pub const RIGL_LIST_EXPRESSIONS: u32 = 5;
pub const RIGL_LIST_MATERIAL_VARIANTS: u32 = 6;
/// The texts of its warnings.
pub const RIGL_LIST_WARNINGS: u32 = 7;

fn names_in(model: &Model, list: u32) -> Result<Vec<CString>> {
    fn names<'a, Id>(entries: impl Iterator<Item = (Id, &'a str)>) -> Vec<CString> {
        entries.map(|(_, name)| c_string(name)).collect()
    }

    match list {
        RIGL_LIST_CLIPS => Ok(names(model.clips().iter())),
        RIGL_LIST_JOINTS => Ok(names(model.joints().iter())),
        RIGL_LIST_MORPHS => Ok(names(model.morphs().iter())),
        RIGL_LIST_PARTS => Ok(names(model.parts().iter())),
        RIGL_LIST_MATERIALS => Ok(names(model.materials().iter())),
        RIGL_LIST_EXPRESSIONS => Ok(names(model.expressions())),
        RIGL_LIST_MATERIAL_VARIANTS => Ok(model.material_variants().map(c_string).collect()),
        RIGL_LIST_WARNINGS => {
            Ok(model.warnings().iter().map(|warning| c_string(&warning.to_string())).collect())
        }
        _ => Err(Error::invalid(format_args!("{list} is none of the RIGL_LIST_ constants"))),
    }
}

fn with_names<T>(model: RiglHandle, list: u32, action: impl FnOnce(&[CString]) -> Result<T>) -> Result<T> {
    let object = find::<ModelObject>(model)?;
    match lock(&object.names).entry(list) {
        Entry::Occupied(names) => action(names.get()),
        Entry::Vacant(place) => action(place.insert(names_in(&object.model, list)?)),
    }
}

/// How many things one of a model's `RIGL_LIST_` lists has.
#[unsafe(no_mangle)]
pub extern "C" fn rigl_model_count(model: RiglHandle, list: u32) -> isize {
    index_call(|| with_names(model, list, |names| Ok(names.len())))
}

/// The name at `index` in a list. It may be empty, and it lives as long as the model's handle.
#[unsafe(no_mangle)]
pub extern "C" fn rigl_model_name(model: RiglHandle, list: u32, index: usize) -> *const c_char {
    let name_in = |names: &[CString]| match names.get(index) {
        Some(name) => Ok(name.as_ptr()),
        None => Err(Error::new(
            ErrorKind::NotFound,
            format_args!("there is no entry {index} in a list of {}", names.len()),
        )),
    };
    string_call(|| with_names(model, list, name_in))
}

/// The index of the first thing in a list that has a name.
#[unsafe(no_mangle)]
pub extern "C" fn rigl_model_find(model: RiglHandle, list: u32, name: RiglString) -> isize {
    index_call(|| {
        let handle = model;
        let model = find_model(handle)?;
        let name = name.read()?;
        match list {
            RIGL_LIST_CLIPS => Ok(model.clips().find(name)?.index()),
            RIGL_LIST_JOINTS => Ok(model.joints().find(name)?.index()),
            RIGL_LIST_MORPHS => Ok(model.morphs().find(name)?.index()),
            RIGL_LIST_PARTS => Ok(model.parts().find(name)?.index()),
            RIGL_LIST_MATERIALS => Ok(model.materials().find(name)?.index()),
            _ => with_names(handle, list, |names| {
                let found = names.iter().position(|known| known.to_bytes() == name.as_bytes());
                found.ok_or_else(|| {
                    Error::new(ErrorKind::NotFound, format_args!("there is no {name:?} among {names:?}"))
                })
            }),
        }
    })
}

/// A joint's place in a pose.
#[unsafe(no_mangle)]
pub extern "C" fn rigl_model_find_joint(model: RiglHandle, name: RiglString) -> isize {
    rigl_model_find(model, RIGL_LIST_JOINTS, name)
}

/// A clip's length in seconds.
#[unsafe(no_mangle)]
pub extern "C" fn rigl_model_clip_duration(model: RiglHandle, clip: RiglKey) -> f32 {
    float_call(|| find_model(model)?.clip_duration(clip))
}

/// Writes the index of a joint's parent, or -1 if it has none.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rigl_model_joint_parent(
    model: RiglHandle,
    joint: RiglKey,
    parent: *mut isize,
) -> bool {
    bool_call(|| {
        let found = find_model(model)?.joint_parent(joint)?;
        // SAFETY: the header's rule for pointers.
        unsafe { write_value(parent, found.map_or(-1, |found| found.index() as isize)) }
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
        let model = find_model(model)?;
        let joints = model.rest_pose().joints.iter().map(RiglTransform::from_transform);
        // SAFETY: the header's rule for arrays.
        unsafe { write_array(pose, capacity, joints) }
    })
}

/// Writes the model-space box around the rest pose.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rigl_model_bounds(model: RiglHandle, bounds: *mut RiglAabb) -> bool {
    // SAFETY: the header's rule for pointers.
    bool_call(|| unsafe { write_value(bounds, find_model(model)?.bounds().into()) })
}

/// Writes the direction in which the model faces at rest, as 3 floats.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rigl_model_forward(model: RiglHandle, forward: *mut f32) -> bool {
    // SAFETY: the header's rule for pointers.
    bool_call(|| unsafe { write_value(forward.cast(), find_model(model)?.forward().to_array()) })
}
