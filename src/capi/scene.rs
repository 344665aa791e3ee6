//! The C calls on scenes.

use super::registry::{Object, RiglHandle, boundary, register, with_scene};
use crate::Scene;
use std::sync::{Arc, Mutex};

/// An empty scene.
#[unsafe(no_mangle)]
pub extern "C" fn rigl_scene_new() -> RiglHandle {
    boundary(|| Ok(register(Object::Scene(Arc::new(Mutex::new(Scene::new()))))))
}

/// Moves a scene's clocks on.
#[unsafe(no_mangle)]
pub extern "C" fn rigl_scene_advance(scene: RiglHandle, seconds: f32) -> bool {
    let advance = |scene: &mut Scene| {
        scene.advance(seconds);
        Ok(true)
    };
    boundary(|| with_scene(scene, advance))
}
