//! A scene and its instances behind C handles.

use super::boundary::bool_call;
use super::registry::{NO_HANDLE, Object, RiglHandle, find, lock, register, stale_handle, unregister};
use crate::error::Result;
use crate::model::Model;
use crate::scene::{Instance, InstanceId, Scene};
use foldhash::HashMap;
use glam::Mat4;
use std::ffi::CString;
use std::sync::{Arc, Mutex};

/// A scene knows its instances' handles, so that a call on a crowd needs no other lock.
#[derive(Default)]
pub(crate) struct SceneState {
    pub scene: Scene,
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
