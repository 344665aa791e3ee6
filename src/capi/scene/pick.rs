//! The C call that casts a ray.

use crate::capi::support::boundary::index_call;
use crate::capi::support::growable::{Growable, write_struct};
use crate::capi::support::pointers::RiglVec3;
use crate::capi::support::registry::RiglHandle;
use crate::capi::support::scene_object::{SceneState, with_scene};

/// Where a ray met a posed triangle.
#[repr(C)]
#[derive(Default)]
pub struct RiglHit {
    size: usize,
    /// 0 if the ray met nothing.
    instance: RiglHandle,
    part: usize,
    /// The joint with the most weight there, or -1 on a static mesh.
    joint: isize,
    /// In world space.
    point: [f32; 3],
    distance: f32,
}

impl Growable for RiglHit {
    const SET_UP_BY: &'static str = "rigl_scene_pick";
}

/// Writes the nearest hit of a world-space ray on the instances that share a bit with `layer_mask`. Returns 1 if there is
/// one, and 0 if not.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rigl_scene_pick(
    scene: RiglHandle,
    origin: RiglVec3,
    direction: RiglVec3,
    layer_mask: u32,
    hit: *mut RiglHit,
    size: usize,
) -> isize {
    let pick = |state: &mut SceneState| {
        let nearest = state.scene.pick(origin.read()?, direction.read()?, layer_mask)?;
        let for_c = nearest.as_ref().map(|nearest| RiglHit {
            size,
            instance: state.handle_of(nearest.instance),
            part: nearest.part.index(),
            joint: nearest.joint.map_or(-1, |joint| joint.index() as isize),
            point: nearest.point.to_array(),
            distance: nearest.distance,
        });
        // SAFETY: the header's rule for structs.
        unsafe { write_struct(hit, size, &for_c.unwrap_or_default()) }?;
        Ok(usize::from(nearest.is_some()))
    };
    index_call(|| with_scene(scene, pick))
}
