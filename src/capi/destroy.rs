//! The C call that destroys an object of any kind.

use super::boundary::{RiglHandle, bool_call};
use super::registry::{InstanceObject, SceneObject, find_any, lock, stale_handle, unregister};
use super::renderer::{RendererObject, take_renderer};

/// Destroys any handle. A scene takes its instances with it. A model, an image, an environment or a shader source lives on in
/// whatever uses it.
#[unsafe(no_mangle)]
pub extern "C" fn rigl_destroy(handle: RiglHandle) -> bool {
    bool_call(|| {
        let object = find_any(handle).ok_or_else(|| stale_handle("one of rigl's"))?;
        if let Some(instance) = object.downcast_ref::<InstanceObject>() {
            lock(&instance.scene).despawn(handle)?;
        } else if let Some(scene) = object.downcast_ref::<SceneObject>() {
            lock(scene).forget_instances();
        } else if object.is::<RendererObject>() {
            take_renderer(handle)?.destroy();
        }

        unregister(handle);
        Ok(())
    })
}
