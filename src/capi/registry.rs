//! The objects behind C handles.

use crate::error::{Error, ErrorKind, Result};
use crate::model::Model;
use crate::scene::{Instance, InstanceId, Scene};
use slotmap::{DefaultKey, Key, KeyData, SlotMap};
use std::sync::{Arc, LazyLock, Mutex, MutexGuard, PoisonError};

/// A model, scene, instance or renderer. 0 is never a valid handle.
pub type RiglHandle = u64;

/// What a handle stands for.
#[derive(Clone)]
pub(super) enum Object {
    Model(Model),
    Scene(Arc<Mutex<Scene>>),
    Instance {
        scene: RiglHandle,
        id: InstanceId,
    },
    /// Only reserves the handle: the renderer itself stays on its own thread.
    Renderer,
}

/// All kinds share one table, so that a handle of the wrong kind is caught too.
static OBJECTS: LazyLock<Mutex<SlotMap<DefaultKey, Object>>> = LazyLock::new(Mutex::default);

pub(super) fn register(object: Object) -> RiglHandle {
    let key = lock(&OBJECTS).insert(object);
    key.data().as_ffi()
}

/// Forgets a handle and, if it is a scene's, those of its instances.
pub(super) fn unregister(handle: RiglHandle) {
    let mut objects = lock(&OBJECTS);
    let removed = objects.remove(KeyData::from_ffi(handle).into());

    if let Some(Object::Scene(_)) = removed {
        objects.retain(|_, object| !matches!(object, Object::Instance { scene, .. } if *scene == handle));
    }
}

pub(super) fn find(handle: RiglHandle) -> Option<Object> {
    // Two integers decode to each key, and only one of them was ever handed out.
    let key = KeyData::from_ffi(handle);
    if key.as_ffi() != handle {
        return None;
    }
    lock(&OBJECTS).get(key.into()).cloned()
}

pub(super) fn find_model(handle: RiglHandle) -> Result<Model> {
    match find(handle) {
        Some(Object::Model(model)) => Ok(model),
        _ => Err(stale_handle("a model")),
    }
}

/// Runs `action` on a scene, which is locked meanwhile.
pub(super) fn with_scene<T>(handle: RiglHandle, action: impl FnOnce(&mut Scene) -> Result<T>) -> Result<T> {
    let Some(Object::Scene(scene)) = find(handle) else { return Err(stale_handle("a scene")) };
    action(&mut lock(&scene))
}

/// Runs `action` on an instance, whose scene is locked meanwhile.
pub(super) fn with_instance(
    handle: RiglHandle,
    action: impl FnOnce(&mut Instance) -> Result<()>,
) -> Result<()> {
    let Some(Object::Instance { scene, id }) = find(handle) else { return Err(stale_handle("an instance")) };
    with_scene(scene, |scene| action(scene.instance_mut(id)?))
}

/// The error for a handle that does not stand for the `expected` kind of object.
pub(super) fn stale_handle(expected: &str) -> Error {
    Error::new(ErrorKind::StaleHandle, format_args!("the handle is null, destroyed, or not {expected}"))
}

/// Ignores poisoning, so that one call's panic does not make all later calls fail.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
