//! The C call that destroys an object of any kind.

use super::registry::{self, Object, RiglHandle, boundary, with_scene};

/// Destroys any handle. A scene takes its instances with it; a model lives on in its instances.
#[unsafe(no_mangle)]
pub extern "C" fn rigl_destroy(handle: RiglHandle) -> bool {
    boundary(|| {
        match registry::find(handle).ok_or_else(|| registry::stale("one of rigl's"))? {
            Object::Instance(scene, id) => with_scene(scene, |scene| scene.despawn(id))?,
            Object::Renderer => registry::take_renderer(handle)?.destroy(),
            Object::Model(_) | Object::Scene(_) => {}
        }
        registry::unregister(handle);
        Ok(true)
    })
}
