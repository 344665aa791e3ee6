//! The C calls on scenes.

use super::boundary::{bool_call, handle_call};
use super::registry::{Object, RiglHandle, register, with_scene};
use crate::scene::Scene;
use std::sync::{Arc, Mutex};

/// An empty scene.
#[unsafe(no_mangle)]
pub extern "C" fn rigl_scene_new() -> RiglHandle {
    handle_call(|| {
        let scene = Arc::new(Mutex::new(Scene::new()));
        Ok(register(Object::Scene(scene)))
    })
}

/// Moves a scene's clocks on.
#[unsafe(no_mangle)]
pub extern "C" fn rigl_scene_advance(scene: RiglHandle, seconds: f32) -> bool {
    bool_call(|| {
        with_scene(scene, |scene| {
            scene.advance(seconds);
            Ok(())
        })
    })
}
