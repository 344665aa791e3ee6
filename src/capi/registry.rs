//! The objects behind C handles, and the boundary that no panic crosses.

use crate::{Error, ErrorKind, Instance, InstanceId, Model, Renderer, Result, Scene};
use slotmap::{DefaultKey, Key, KeyData, SlotMap};
use std::cell::RefCell;
use std::collections::HashMap;
use std::ffi::CString;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, LazyLock, Mutex, MutexGuard, PoisonError};

/// A model, scene, instance or renderer. 0 is never a valid handle.
pub type RiglHandle = u64;

/// All kinds share one table, so that a handle of the wrong kind is caught too.
#[derive(Clone)]
pub(super) enum Object {
    Model(Model),
    Scene(Arc<Mutex<Scene>>),
    /// A scene's handle, and an instance in it.
    Instance(u64, InstanceId),
    /// The renderer itself stays on its own thread.
    Renderer,
}

/// A renderer, and whether a frame has been begun on it and not ended.
pub(super) type Drawing = (Renderer, bool);

static OBJECTS: LazyLock<Mutex<SlotMap<DefaultKey, Object>>> = LazyLock::new(Mutex::default);

thread_local! {
    pub(super) static RENDERERS: RefCell<HashMap<u64, Drawing>> = RefCell::default();
    pub(super) static LAST_ERROR: RefCell<CString> = RefCell::default();
}

pub(super) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Runs one C call. On an error or a panic, notes the message and returns the default: 0 or false.
pub(super) fn boundary<T: Default>(call: impl FnOnce() -> Result<T>) -> T {
    let message = match catch_unwind(AssertUnwindSafe(call)) {
        Ok(Ok(value)) => return value,
        Ok(Err(error)) => error.to_string(),
        Err(_) => "a bug in rigl made this call panic".into(),
    };
    LAST_ERROR.set(CString::new(message.replace('\0', " ")).unwrap_or_default());
    T::default()
}

pub(super) fn register(object: Object) -> u64 {
    lock(&OBJECTS).insert(object).data().as_ffi()
}

pub(super) fn find(handle: u64) -> Option<Object> {
    let key = KeyData::from_ffi(handle);
    lock(&OBJECTS).get(key.into()).filter(|_| key.as_ffi() == handle).cloned()
}

/// Forgets a handle and, if it is a scene's, those of its instances.
pub(super) fn unregister(handle: u64) {
    let mut objects = lock(&OBJECTS);
    if let Some(Object::Scene(_)) = objects.remove(KeyData::from_ffi(handle).into()) {
        objects.retain(|_, object| !matches!(object, Object::Instance(scene, _) if *scene == handle));
    }
}

pub(super) fn stale(kind: &str) -> Error {
    Error::new(ErrorKind::StaleHandle, format_args!("the handle is null, destroyed, or not {kind}"))
}

pub(super) fn model(handle: u64) -> Result<Model> {
    let Some(Object::Model(model)) = find(handle) else { return Err(stale("a model")) };
    Ok(model)
}

pub(super) fn with_scene<T>(handle: u64, call: impl FnOnce(&mut Scene) -> Result<T>) -> Result<T> {
    let Some(Object::Scene(scene)) = find(handle) else { return Err(stale("a scene")) };
    call(&mut lock(&scene))
}

/// Runs one C call on an instance.
pub(super) fn change(handle: u64, call: impl FnOnce(&mut Instance) -> Result<&mut Instance>) -> bool {
    boundary(|| {
        let Some(Object::Instance(scene, id)) = find(handle) else { return Err(stale("an instance")) };
        with_scene(scene, |scene| call(scene.instance_mut(id)?).map(|_| true))
    })
}

/// Runs one C call on a renderer.
pub(super) fn render(handle: u64, call: impl FnOnce(&mut Drawing) -> Result<()>) -> bool {
    boundary(|| {
        RENDERERS.with_borrow_mut(|renderers| {
            call(renderers.get_mut(&handle).ok_or_else(|| stale("a renderer of this thread"))?)
        })?;
        Ok(true)
    })
}

pub(super) fn take_renderer(handle: u64) -> Result<Renderer> {
    let (renderer, _) = RENDERERS
        .with_borrow_mut(|renderers| renderers.remove(&handle))
        .ok_or_else(|| stale("a renderer of this thread"))?;
    unregister(handle);
    Ok(renderer)
}
