//! The C calls that read models, and tell what is in them.

use super::arguments::{
    Growable, RiglAabb, RiglKey, RiglString, RiglTransform, default_call, index_of, read_options, read_slice,
    write_array, write_value,
};
use super::boundary::{RiglHandle, bool_call, c_string, float_call, index_call, string_call};
use super::job_pool::{HostPool, RiglRunJob};
use super::registry::{ModelObject, find, find_model, lock, model_call};
use crate::error::{Error, ErrorKind, Result, ensure};
use crate::import::LoadOptions;
use crate::mesh::VertexFormat;
use crate::model::{Metadata, Model};
use std::collections::hash_map::Entry;
use std::ffi::{CString, c_char, c_void};
use std::io;
use std::path::PathBuf;
use std::sync::Arc;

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

/// How a model is loaded and built. The limits are those of `Limits` in the manual's page on formats.
#[repr(C)]
pub struct RiglLoadOptions {
    size: usize,
    /// A wider folder under which the files that a model names may lie, or null for the model's own.
    root: RiglString,
    max_decoded_bytes: usize,
    max_vertices: usize,
    max_indices: usize,
    max_objects: usize,
    max_image_size: u32,
    /// Whether vertices keep all their precision on the GPU.
    float_vertices: bool,
    /// Whether triangles are drawn as strips.
    strips: bool,
    /// Whether materials that differ only in a same-sized base-colour image share a draw call.
    texture_arrays: bool,
    /// On by default, which costs nothing until a view has a `lod_pixels`.
    levels_of_detail: bool,
    max_steps_per_megabyte: u64,
    /// Threads that the images of a glTF file are decoded on, or null.
    run_job: RiglRunJob,
    job_user: *mut c_void,
    /// As `rigl_model_without_meshes`, and no image is read.
    without_meshes: bool,
}

impl Default for RiglLoadOptions {
    fn default() -> Self {
        let LoadOptions { limits, build, .. } = LoadOptions::default();
        Self {
            size: size_of::<Self>(),
            root: RiglString::NULL,
            max_decoded_bytes: limits.decoded_bytes,
            max_vertices: limits.vertices,
            max_indices: limits.indices,
            max_objects: limits.objects,
            max_steps_per_megabyte: limits.steps_per_megabyte,
            max_image_size: limits.image_size,
            float_vertices: build.vertex_format == VertexFormat::Float,
            strips: build.strips,
            texture_arrays: build.texture_arrays,
            levels_of_detail: build.levels_of_detail,
            run_job: None,
            job_user: std::ptr::null_mut(),
            without_meshes: false,
        }
    }
}

impl Growable for RiglLoadOptions {
    const SET_UP_BY: &'static str = "rigl_load_options_default";
}

impl RiglLoadOptions {
    pub(super) fn to_options(&self) -> Result<LoadOptions> {
        let root = self.root.read_optional()?.map(PathBuf::from);
        let mut options = LoadOptions { root, without_meshes: self.without_meshes, ..LoadOptions::default() };
        options.limits.decoded_bytes = self.max_decoded_bytes;
        options.limits.vertices = self.max_vertices;
        options.limits.indices = self.max_indices;
        options.limits.objects = self.max_objects;
        options.limits.steps_per_megabyte = self.max_steps_per_megabyte;
        options.limits.image_size = self.max_image_size;
        options.build.vertex_format =
            if self.float_vertices { VertexFormat::Float } else { VertexFormat::Compact };
        options.build.strips = self.strips;
        options.job_pool =
            self.run_job.map(|run_job| Arc::new(HostPool { run_job, user: self.job_user }) as _);
        options.build.texture_arrays = self.texture_arrays;
        options.build.levels_of_detail = self.levels_of_detail;
        Ok(options)
    }
}

/// Finds a file that a model names, and returns whether there is one. rigl copies the bytes before it calls again or returns.
pub type RiglResolver = Option<
    unsafe extern "C" fn(
        user: *mut c_void,
        name: *const c_char,
        bytes: *mut *const u8,
        length: *mut usize,
    ) -> bool,
>;

/// Sets the options to their defaults.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rigl_load_options_default(options: *mut RiglLoadOptions, size: usize) -> bool {
    // SAFETY: the header's rule for structs.
    unsafe { default_call(options, size) }
}

/// Reads a model file. Needs no GL.
#[unsafe(no_mangle)]
pub extern "C" fn rigl_model_load(path: RiglString) -> RiglHandle {
    model_call(|| Model::load(path.read()?))
}

/// Reads a model file with `options`, which may be null. `RIGL_LIST_WARNINGS` lists the damage that it survived.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rigl_model_load_with(
    path: RiglString,
    options: *const RiglLoadOptions,
) -> RiglHandle {
    model_call(|| {
        // SAFETY: the header's rule for structs.
        let options = unsafe { read_options(options) }?.to_options()?;
        Model::load_with(path.read()?, &options)
    })
}

/// Reads a model from memory, and asks `resolve` for the files that it names. `name` stands for it in messages.
/// `options` and `resolve` may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rigl_model_from_bytes(
    name: RiglString,
    bytes: *const u8,
    length: usize,
    options: *const RiglLoadOptions,
    resolve: RiglResolver,
    user: *mut c_void,
) -> RiglHandle {
    let read_other_file = |name: &str| -> io::Result<Vec<u8>> {
        let resolve = resolve.ok_or(io::ErrorKind::NotFound)?;
        let name = CString::new(name)?;
        let mut bytes = std::ptr::null();
        let mut length = 0;
        // SAFETY: the host vouches for its callback.
        let is_found = unsafe { resolve(user, name.as_ptr(), &mut bytes, &mut length) };
        if !is_found {
            return Err(io::ErrorKind::NotFound.into());
        }
        // SAFETY: the header's rule for arrays.
        unsafe { read_slice(bytes, length) }.map(<[u8]>::to_vec).map_err(io::Error::other)
    };
    model_call(|| {
        // SAFETY: the header's rule for arrays.
        let bytes = unsafe { read_slice(bytes, length) }?;
        // SAFETY: the header's rule for structs.
        let options = unsafe { read_options(options) }?.to_options()?;
        Model::from_bytes(name.read()?, bytes, &options, read_other_file)
    })
}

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
        RIGL_LIST_EXPRESSIONS => Ok(names(model.expressions().iter())),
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
        unsafe { write_value(parent, index_of(found)) }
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

/// Makes the levels of detail, on any thread. Otherwise the first frame that needs them does.
#[unsafe(no_mangle)]
pub extern "C" fn rigl_model_make_levels(model: RiglHandle) -> bool {
    bool_call(|| find_model(model).map(|model| model.make_levels()))
}

/// Writes the direction in which the model faces at rest, as 3 floats.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rigl_model_forward(model: RiglHandle, forward: *mut f32) -> bool {
    // SAFETY: the header's rule for pointers.
    bool_call(|| unsafe { write_value(forward.cast(), find_model(model)?.forward().to_array()) })
}

fn text_of(metadata: &Metadata, key: &str) -> Option<String> {
    match key {
        "name" => Some(metadata.name.clone()),
        "version" => Some(metadata.version.clone()),
        "authors" => Some(metadata.authors.join("\n")),
        "copyright" => Some(metadata.copyright.clone()),
        "contact" => Some(metadata.contact.clone()),
        "references" => Some(metadata.references.join("\n")),
        "license" => Some(metadata.license.clone()),
        term => metadata.terms.get(term).cloned(),
    }
}

/// A text from an avatar's credits, which lives as long as the model's handle. `key` is "name", "version", "copyright",
/// "contact" or "license"; "authors" or "references", which give a line for each; or one of VRM 1.0's terms of use, such as
/// "avatarPermission". It fails for a model that has no credits.
#[unsafe(no_mangle)]
pub extern "C" fn rigl_model_metadata(model: RiglHandle, key: RiglString) -> *const c_char {
    string_call(|| {
        let object = find::<ModelObject>(model)?;
        let key = key.read()?;
        let text = object.model.metadata().and_then(|metadata| text_of(metadata, key));
        let text = text.ok_or_else(|| {
            Error::new(ErrorKind::NotFound, format_args!("the model has no metadata {key:?}"))
        })?;
        Ok(lock(&object.metadata).entry(key.into()).or_insert_with(|| c_string(&text)).as_ptr())
    })
}

/// Returns the index of an avatar's head joint, and writes the point between its eyes in that joint's space, as 3 floats. A
/// first-person camera belongs there.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rigl_model_gaze_origin(model: RiglHandle, origin: *mut f32) -> isize {
    index_call(|| {
        let model = find_model(model)?;
        ensure!(!origin.is_null(), "a pointer is null");
        let gaze = model.gaze().ok_or_else(|| Error::new(ErrorKind::NotFound, "the model has no gaze"))?;
        // SAFETY: the header's rule for pointers.
        unsafe { write_value(origin.cast(), gaze.origin.to_array()) }?;
        Ok(gaze.head.index())
    })
}

/// The model with no meshes and no images, for a server. It has the same poses, and rays meet its hit boxes.
#[unsafe(no_mangle)]
pub extern "C" fn rigl_model_without_meshes(model: RiglHandle) -> RiglHandle {
    model_call(|| Ok(find_model(model)?.without_meshes()))
}

/// Writes a box in a joint's frame, around the vertices that follow it most. If there are none, `min` lies above `max`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rigl_model_hit_box(
    model: RiglHandle,
    joint: RiglKey,
    bounds: *mut RiglAabb,
) -> bool {
    // SAFETY: the header's rule for pointers.
    bool_call(|| unsafe { write_value(bounds, find_model(model)?.hit_box(joint)?.into()) })
}
