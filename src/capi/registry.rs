//! The objects behind C handles. The table's lock is the last that a call takes, and is held only for a lookup.

use super::boundary::{RiglHandle, bool_call, handle_call};
use super::springs::ListedChain;
use crate::error::{Error, ErrorKind, Result};
use crate::model::Model;
use crate::scene::{Instance, InstanceId, Scene};
use foldhash::HashMap;
use glam::Mat4;
use slotmap::{DefaultKey, Key, KeyData, SlotMap};
use std::any::Any;
use std::ffi::CString;
use std::sync::{Arc, LazyLock, Mutex, MutexGuard, OnceLock, PoisonError};

pub(crate) const NO_HANDLE: RiglHandle = 0;

/// What a handle can stand for.
pub(crate) trait Object: Any + Send + Sync {
    /// Its kind in messages, with an article.
    const NOUN: &'static str;
}

type AnyObject = Arc<dyn Any + Send + Sync>;

/// All kinds share one table, so that a handle of the wrong kind is caught too.
static OBJECTS: LazyLock<Mutex<SlotMap<DefaultKey, AnyObject>>> = LazyLock::new(Mutex::default);

pub(crate) fn register(object: impl Object) -> RiglHandle {
    let key = lock(&OBJECTS).insert(Arc::new(object));
    key.data().as_ffi()
}

/// Two integers decode to each key, and only one of them was ever handed out.
fn key_of(handle: RiglHandle) -> DefaultKey {
    let key = KeyData::from_ffi(handle);
    if key.as_ffi() == handle { key.into() } else { DefaultKey::null() }
}

pub(crate) fn unregister(handle: RiglHandle) {
    let removed = lock(&OBJECTS).remove(key_of(handle));
    // Freeing a model takes a while, so it happens after the lock is released.
    drop(removed);
}

pub(crate) fn find_any(handle: RiglHandle) -> Option<AnyObject> {
    lock(&OBJECTS).get(key_of(handle)).cloned()
}

pub(crate) fn find<T: Object>(handle: RiglHandle) -> Result<Arc<T>> {
    find_any(handle).and_then(|object| object.downcast().ok()).ok_or_else(|| stale_handle(T::NOUN))
}

/// Finds an object that the host may leave out with a handle of 0.
pub(crate) fn find_optional<T: Object>(handle: RiglHandle) -> Result<Option<Arc<T>>> {
    if handle == NO_HANDLE { Ok(None) } else { find(handle).map(Some) }
}

/// The error for a handle that does not stand for the `expected` kind of object.
pub(crate) fn stale_handle(expected: &str) -> Error {
    Error::new(ErrorKind::StaleHandle, format_args!("the handle is null, destroyed, or not {expected}"))
}

/// Ignores poisoning, so that one call's panic does not make all later calls fail.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// A scene knows its instances' handles, so that a call on a crowd needs no other lock.
#[derive(Default)]
pub(crate) struct SceneState {
    pub scene: Scene,
    /// How far through the last step draws show it, if the host has said.
    pub drawn_share: Option<f32>,
    ids: HashMap<RiglHandle, InstanceId>,
    handles: HashMap<InstanceId, RiglHandle>,
    /// The names of the events that C has seen. They stay until the scene is destroyed.
    pub event_names: HashMap<Arc<str>, CString>,
}

pub(crate) type SceneObject = Mutex<SceneState>;

pub(crate) struct InstanceObject {
    pub scene: Arc<SceneObject>,
    pub id: InstanceId,
}

impl Object for SceneObject {
    const NOUN: &'static str = "a scene";
}

impl Object for InstanceObject {
    const NOUN: &'static str = "an instance";
}

impl SceneState {
    pub fn for_drawing(&mut self) -> &mut Scene {
        match self.drawn_share {
            Some(share) => self.scene.between_steps(share),
            None => &mut self.scene,
        }
    }

    /// `owner` is the object that holds this state.
    pub fn spawn(&mut self, owner: &Arc<SceneObject>, model: &Model, transform: Mat4) -> RiglHandle {
        let id = self.scene.spawn(model, transform);
        let handle = register(InstanceObject { scene: owner.clone(), id });
        self.ids.insert(handle, id);
        self.handles.insert(id, handle);
        handle
    }

    pub fn despawn(&mut self, handle: RiglHandle) -> Result<()> {
        let id = self.id_of(handle)?;
        self.ids.remove(&handle);
        self.handles.remove(&id);
        self.scene.despawn(id)
    }

    /// Makes the handles of all instances stale.
    pub fn forget_instances(&mut self) {
        self.handles.clear();
        for (handle, _) in self.ids.drain() {
            unregister(handle);
        }
    }

    pub fn id_of(&self, handle: RiglHandle) -> Result<InstanceId> {
        self.ids.get(&handle).copied().ok_or_else(|| stale_handle("an instance of this scene"))
    }

    /// 0 for an instance that has been destroyed.
    pub fn handle_of(&self, id: InstanceId) -> RiglHandle {
        self.handles.get(&id).copied().unwrap_or(NO_HANDLE)
    }

    pub fn instance_mut(&mut self, handle: RiglHandle) -> Result<&mut Instance> {
        self.scene.instance_mut(self.id_of(handle)?)
    }
}

/// Runs `action` on a scene, which is locked meanwhile.
pub(crate) fn with_scene<T>(
    handle: RiglHandle,
    action: impl FnOnce(&mut SceneState) -> Result<T>,
) -> Result<T> {
    let scene = find::<SceneObject>(handle)?;
    action(&mut lock(&scene))
}

/// Runs `action` on an instance, whose scene is locked meanwhile.
pub(crate) fn with_instance<T>(
    handle: RiglHandle,
    action: impl FnOnce(&mut Instance) -> Result<T>,
) -> Result<T> {
    let instance = find::<InstanceObject>(handle)?;
    action(lock(&instance.scene).scene.instance_mut(instance.id)?)
}

/// Runs the body of a C function that calls one of an instance's setters, and returns whether it succeeded.
pub(crate) fn instance_call(
    handle: RiglHandle,
    body: impl FnOnce(&mut Instance) -> Result<&mut Instance>,
) -> bool {
    bool_call(|| with_instance(handle, |instance| body(instance).map(drop)))
}

pub(crate) struct ModelObject {
    pub model: Model,
    /// The names that C has asked for, by their `RIGL_LIST_` constant. They stay until the handle is destroyed.
    pub names: Mutex<HashMap<u32, Vec<CString>>>,
    /// The texts of its metadata that C has asked for, by their keys. They stay as long.
    pub metadata: Mutex<HashMap<String, CString>>,
    pub springs: OnceLock<Vec<ListedChain>>,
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
        Ok(register(ModelObject {
            model: body()?,
            names: Mutex::default(),
            metadata: Mutex::default(),
            springs: OnceLock::new(),
        }))
    })
}
