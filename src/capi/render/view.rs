//! A camera, as C describes it.

use crate::capi::support::growable::{Growable, default_call};
use crate::capi::support::pointers::RiglMat4;
use crate::error::{Result, ensure};
use crate::visibility::{Lod, View};
use glam::Mat4;

/// Clip depth runs from 0 to 1.
pub const RIGL_VIEW_ZERO_TO_ONE: u32 = 1;
/// Near things have the greater depth.
pub const RIGL_VIEW_REVERSED: u32 = 2;
/// Shadow casters before the near plane are drawn, clamped to it.
pub const RIGL_VIEW_NO_NEAR_CULL: u32 = 4;
/// Colour is written linear, for a float or sRGB target.
pub const RIGL_VIEW_LINEAR_OUTPUT: u32 = 8;

const KNOWN_FLAGS: u32 =
    RIGL_VIEW_ZERO_TO_ONE | RIGL_VIEW_REVERSED | RIGL_VIEW_NO_NEAR_CULL | RIGL_VIEW_LINEAR_OUTPUT;

/// A camera, and how much detail it needs.
#[repr(C)]
pub struct RiglView {
    size: usize,
    /// From the world to the camera, by columns.
    view: [f32; 16],
    /// From the camera to clip space, by columns.
    projection: [f32; 16],
    /// `RIGL_VIEW_` bits.
    flags: u32,
    /// Only instances that share a bit with this are drawn. All bits by default.
    layer_mask: u32,
    /// The error that levels of detail may make, in pixels; 0, the default, draws everything.
    lod_pixels: f32,
    /// The viewport's height in pixels, which levels of detail need.
    lod_height: u32,
    /// Instances that are fewer pixels across than this are posed only once in `slow_update_seconds`.
    slow_update_pixels: f32,
    slow_update_seconds: f32,
    /// For a shadow map, the matrices of the camera whose levels of detail it shares. Null means its own.
    lod_view: RiglMat4,
    lod_projection: RiglMat4,
    /// The previous frame's matrices, for motion vectors. Null means that they are the same.
    previous_view: RiglMat4,
    previous_projection: RiglMat4,
}

impl Default for RiglView {
    fn default() -> Self {
        Self {
            size: size_of::<Self>(),
            view: Mat4::IDENTITY.to_cols_array(),
            projection: Mat4::IDENTITY.to_cols_array(),
            flags: 0,
            layer_mask: u32::MAX,
            lod_pixels: 0.0,
            lod_height: 0,
            slow_update_pixels: 0.0,
            slow_update_seconds: 0.0,
            lod_view: RiglMat4::NULL,
            lod_projection: RiglMat4::NULL,
            previous_view: RiglMat4::NULL,
            previous_projection: RiglMat4::NULL,
        }
    }
}

impl Growable for RiglView {
    const SET_UP_BY: &'static str = "rigl_view_default";
}

impl RiglView {
    pub(super) fn to_view(&self) -> Result<View> {
        let mut view = view_with_flags(
            Mat4::from_cols_array(&self.view),
            Mat4::from_cols_array(&self.projection),
            self.flags,
        )?;
        view.layer_mask = self.layer_mask;
        view.previous_view = self.previous_view.read_optional();
        view.previous_projection = self.previous_projection.read_optional();

        if self.lod_pixels > 0.0 {
            ensure!(self.lod_height > 0, "a view with lod_pixels needs its lod_height");
            let mut camera = view;
            camera.view = self.lod_view.read_optional().unwrap_or(view.view);
            camera.projection = self.lod_projection.read_optional().unwrap_or(view.projection);
            let lod = Lod::new(&camera, self.lod_height, self.lod_pixels);
            view.lod = Some(lod.with_slow_updates(self.slow_update_pixels, self.slow_update_seconds));
        }
        Ok(view)
    }
}

pub(super) fn view_with_flags(view: Mat4, projection: Mat4, flags: u32) -> Result<View> {
    ensure!(flags & !KNOWN_FLAGS == 0, "the view flags {flags:#x} are unknown");

    let is_set = |flag: u32| flags & flag != 0;
    Ok(View {
        zero_to_one_depth: is_set(RIGL_VIEW_ZERO_TO_ONE),
        reversed_depth: is_set(RIGL_VIEW_REVERSED),
        near_plane_culls: !is_set(RIGL_VIEW_NO_NEAR_CULL),
        linear_output: is_set(RIGL_VIEW_LINEAR_OUTPUT),
        ..View::new(view, projection)
    })
}

/// Sets a view to its defaults, with identity matrices.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rigl_view_default(view: *mut RiglView, size: usize) -> bool {
    // SAFETY: the header's rule for structs.
    unsafe { default_call(view, size) }
}
