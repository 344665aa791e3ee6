//! The C call that destroys an object of any kind.

use super::boundary::bool_call;
use super::registry::{Object, RiglHandle, find, stale_handle, unregister, with_scene};
use super::renderer::take_renderer;

/// Destroys any handle. A scene takes its instances with it; a model lives on in its instances.
#[unsafe(no_mangle)]
pub extern "C" fn rigl_destroy(handle: RiglHandle) -> bool {
    bool_call(|| {
        let object = find(handle).ok_or_else(|| stale_handle("one of rigl's"))?;
        match object {
            Object::Instance { scene, id } => with_scene(scene, |scene| scene.despawn(id))?,
            Object::Renderer => take_renderer(handle)?.destroy(),
            Object::Model(_) | Object::Scene(_) => {}
        }

        unregister(handle);
        Ok(())
    })
}
