//! The C calls that read models.

use crate::capi::support::growable::{Growable, default_call, read_options};
use crate::capi::support::model_object::model_call;
use crate::capi::support::pointers::{RiglString, read_slice};
use crate::capi::support::registry::RiglHandle;
use crate::error::Result;
use crate::import::LoadOptions;
use crate::mesh::VertexFormat;
use crate::model::Model;
use std::ffi::{CString, c_char, c_void};
use std::io;
use std::path::PathBuf;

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
    /// On by default. They take most of the loading time.
    levels_of_detail: bool,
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
            max_image_size: limits.image_size,
            float_vertices: build.vertex_format == VertexFormat::Float,
            strips: build.strips,
            texture_arrays: build.texture_arrays,
            levels_of_detail: build.levels_of_detail,
        }
    }
}

impl Growable for RiglLoadOptions {
    const SET_UP_BY: &'static str = "rigl_load_options_default";
}

impl RiglLoadOptions {
    pub(super) fn to_options(&self) -> Result<LoadOptions> {
        let root = self.root.read_optional()?.map(PathBuf::from);
        let mut options = LoadOptions { root, ..LoadOptions::default() };
        options.limits.decoded_bytes = self.max_decoded_bytes;
        options.limits.vertices = self.max_vertices;
        options.limits.indices = self.max_indices;
        options.limits.objects = self.max_objects;
        options.limits.image_size = self.max_image_size;
        options.build.vertex_format =
            if self.float_vertices { VertexFormat::Float } else { VertexFormat::Compact };
        options.build.strips = self.strips;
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

/// Reads a model that refers to no other file from memory. `name` stands for it in messages.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rigl_model_from_bytes(
    name: RiglString,
    bytes: *const u8,
    length: usize,
) -> RiglHandle {
    // SAFETY: the same rules hold for both calls.
    unsafe { rigl_model_from_bytes_with(name, bytes, length, std::ptr::null(), None, std::ptr::null_mut()) }
}

/// Reads a model from memory, and asks `resolve` for the files that it names. `options` and `resolve` may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rigl_model_from_bytes_with(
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
