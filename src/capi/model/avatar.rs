//! The C calls that tell about an avatar.

use crate::capi::support::boundary::{c_string, index_call, string_call};
use crate::capi::support::model_object::{ModelObject, find_model};
use crate::capi::support::pointers::{RiglString, write_value};
use crate::capi::support::registry::{RiglHandle, find, lock};
use crate::error::{Error, ErrorKind, ensure};
use crate::model::Metadata;
use std::ffi::c_char;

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
