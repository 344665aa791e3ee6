//! The C calls that let one instance carry another.

use crate::capi::support::boundary::bool_call;
use crate::capi::support::key::RiglKey;
use crate::capi::support::registry::RiglHandle;
use crate::capi::support::scene_object::with_scene;

/// Makes `child` follow a joint of `parent`. Its transform is relative to that joint from now on.
#[unsafe(no_mangle)]
pub extern "C" fn rigl_scene_attach(
    scene: RiglHandle,
    child: RiglHandle,
    parent: RiglHandle,
    joint: RiglKey,
) -> bool {
    bool_call(|| {
        with_scene(scene, |state| state.scene.attach(state.id_of(child)?, state.id_of(parent)?, joint))
    })
}

/// Lets go of an attached instance.
#[unsafe(no_mangle)]
pub extern "C" fn rigl_scene_detach(scene: RiglHandle, child: RiglHandle) -> bool {
    bool_call(|| with_scene(scene, |state| state.scene.detach(state.id_of(child)?)))
}
