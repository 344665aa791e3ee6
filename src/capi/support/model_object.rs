//! A model behind a C handle.

use super::boundary::handle_call;
use super::registry::{Object, RiglHandle, find, register};
use crate::error::Result;
use crate::model::Model;
use foldhash::HashMap;
use std::ffi::CString;
use std::sync::Mutex;

pub(crate) struct ModelObject {
    pub model: Model,
    /// The names that C has asked for, by their `RIGL_LIST_` constant. They stay until the handle is destroyed.
    pub names: Mutex<HashMap<u32, Vec<CString>>>,
    /// The texts of its metadata that C has asked for, by their keys. They stay as long.
    pub metadata: Mutex<HashMap<String, CString>>,
}

impl Object for ModelObject {
    const NOUN: &'static str = "a model";
}

pub(crate) fn find_model(handle: RiglHandle) -> Result<Model> {
    Ok(find::<ModelObject>(handle)?.model.clone())
}

/// Runs the body of a C function that makes a model.
pub(crate) fn model_call(body: impl FnOnce() -> Result<Model>) -> RiglHandle {
    handle_call(|| {
        Ok(register(ModelObject { model: body()?, names: Mutex::default(), metadata: Mutex::default() }))
    })
}
