//! The C calls that draw. The first of them begins a frame, and `rigl_end_frame` ends it.

use super::arguments::{Growable, RiglMat4, default_call, read_struct, write_struct, write_value};
use super::boundary::RiglHandle;
use super::pass::with_pass;
use super::registry::with_scene;
use super::renderer::renderer_call;
use crate::error::{Error, Result, ensure};
use crate::render::{Frame, Pass};
use crate::visibility::{Lod, View};
use glam::{Mat4, Vec4};
use std::ffi::c_void;

/// Clip depth runs from 0 to 1.
pub const RIGL_VIEW_ZERO_TO_ONE: u32 = 1;
/// Near things have the greater depth.
pub const RIGL_VIEW_REVERSED: u32 = 2;
/// Shadow casters before the near plane are drawn, clamped to it.
pub const RIGL_VIEW_NO_NEAR_CULL: u32 = 4;
/// Colour is written linear, for a float or sRGB target.
pub const RIGL_VIEW_LINEAR_OUTPUT: u32 = 8;

/// Far instances keep to simplified meshes, which have their UVs, and are not drawn as proxies.
pub const RIGL_VIEW_NO_PROXIES: u32 = 16;
const KNOWN_FLAGS: u32 = RIGL_VIEW_ZERO_TO_ONE
    | RIGL_VIEW_REVERSED
    | RIGL_VIEW_NO_NEAR_CULL
    | RIGL_VIEW_LINEAR_OUTPUT
    | RIGL_VIEW_NO_PROXIES;

/// Draws the host's own geometry into the bound depth map with plain GL, through the sun's matrices. Its depth test must
/// keep the smaller value. It cannot call a renderer.
pub type RiglDrawCasters =
    Option<unsafe extern "C" fn(user: *mut c_void, view: *const f32, projection: *const f32)>;

/// What the host's own program needs to receive shadows through `rigl/shadow.glsl`.
#[repr(C)]
pub struct RiglShadowMap {
    /// The `GL_TEXTURE_2D_ARRAY` for the sampler `rigl_shadow_map`. Bind it with no sampler object.
    texture: u32,
    /// The value of `uniform vec4 rigl_shadow[8]`.
    uniforms: [[f32; 4]; 8],
}

/// Draws a whole frame into the bound framebuffer and viewport: the shadow maps, the built-in passes and `rigl_end_frame`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rigl_renderer_draw(
    renderer: RiglHandle,
    scene: RiglHandle,
    view: *const RiglView,
) -> bool {
    renderer_call(renderer, |state| {
        // SAFETY: the header's rule for structs.
        let view = unsafe { read_struct(view) }?.to_view()?;
        let mut frame = state.begin_or_continue_frame();
        let outcome = with_scene(scene, |drawn| frame.draw_whole(drawn.for_drawing(), &view));
        state.end_frame();
        outcome
    })
}

/// Draws one pass into the bound framebuffer and viewport. The draws up to `rigl_end_frame` share their poses and uploads.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rigl_frame_draw(
    renderer: RiglHandle,
    scene: RiglHandle,
    view: *const RiglView,
    pass: RiglHandle,
) -> bool {
    renderer_call(renderer, |state| {
        // SAFETY: the header's rule for structs.
        let view = unsafe { read_struct(view) }?.to_view()?;
        let mut frame = state.begin_or_continue_frame();
        with_pass(pass, |pass| with_scene(scene, |drawn| frame.draw(drawn.for_drawing(), &view, pass)))
    })
}

/// Draws all the built-in passes but the shadows, and leaves the frame open.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rigl_frame_draw_builtin(
    renderer: RiglHandle,
    scene: RiglHandle,
    view: *const RiglView,
) -> bool {
    renderer_call(renderer, |state| {
        // SAFETY: the header's rule for structs.
        let view = unsafe { read_struct(view) }?.to_view()?;
        let mut frame = state.begin_or_continue_frame();
        with_scene(scene, |drawn| frame.draw_builtin(drawn.for_drawing(), &view))
    })
}

/// Draws the shadow maps for a camera, if the scene's light has shadows. `draw_casters` may be null, and is otherwise called
/// for each cascade.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rigl_frame_draw_shadows(
    renderer: RiglHandle,
    scene: RiglHandle,
    view: *const RiglView,
    draw_casters: RiglDrawCasters,
    user: *mut c_void,
) -> bool {
    let draw_cascade = |frame: &mut Frame<'_>, sun: &View| {
        with_scene(scene, |drawn| frame.draw(drawn.for_drawing(), sun, &Pass::shadow()))?;
        if let Some(draw_casters) = draw_casters {
            // SAFETY: the host vouches for its callback. The scene is not locked, so the callback may ask it for poses.
            unsafe { draw_casters(user, sun.view.as_ref().as_ptr(), sun.projection.as_ref().as_ptr()) };
        }
        Ok(())
    };
    renderer_call(renderer, |state| {
        // SAFETY: the header's rule for structs.
        let view = unsafe { read_struct(view) }?.to_view()?;
        let lighting = with_scene(scene, |lit| Ok(lit.scene.lighting.clone()))?;
        state.begin_or_continue_frame().draw_shadows_with(&lighting, &view, draw_cascade)
    })
}

/// Writes the shadow maps that were last drawn. It fails if there are none.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rigl_frame_shadow_map(renderer: RiglHandle, shadow_map: *mut RiglShadowMap) -> bool {
    renderer_call(renderer, |state| {
        let drawn = state.begin_or_continue_frame().shadow_map();
        let drawn = drawn.ok_or_else(|| Error::invalid("no shadow maps have been drawn"))?;
        let uniforms = drawn.uniforms.map(Vec4::into);
        // SAFETY: the header's rule for pointers.
        unsafe { write_value(shadow_map, RiglShadowMap { texture: drawn.texture, uniforms }) }
    })
}

/// Ends a frame. Call it once after each frame's draws, so that their memory can be used again.
#[unsafe(no_mangle)]
pub extern "C" fn rigl_end_frame(renderer: RiglHandle) -> bool {
    renderer_call(renderer, |state| {
        state.end_frame();
        Ok(())
    })
}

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
    fn to_view(&self) -> Result<View> {
        ensure!(self.flags & !KNOWN_FLAGS == 0, "the view flags {:#x} are unknown", self.flags);
        let is_set = |flag: u32| self.flags & flag != 0;
        let mut view = View {
            zero_to_one_depth: is_set(RIGL_VIEW_ZERO_TO_ONE),
            reversed_depth: is_set(RIGL_VIEW_REVERSED),
            near_plane_culls: !is_set(RIGL_VIEW_NO_NEAR_CULL),
            linear_output: is_set(RIGL_VIEW_LINEAR_OUTPUT),
            layer_mask: self.layer_mask,
            previous_view: self.previous_view.read_optional(),
            previous_projection: self.previous_projection.read_optional(),
            ..View::new(Mat4::from_cols_array(&self.view), Mat4::from_cols_array(&self.projection))
        };

        if self.lod_pixels > 0.0 {
            ensure!(self.lod_height > 0, "a view with lod_pixels needs its lod_height");
            let mut camera = view;
            camera.view = self.lod_view.read_optional().unwrap_or(view.view);
            camera.projection = self.lod_projection.read_optional().unwrap_or(view.projection);
            let lod = Lod::new(&camera, self.lod_height, self.lod_pixels);
            view.lod = Some(if is_set(RIGL_VIEW_NO_PROXIES) { lod.without_proxies() } else { lod });
        }
        Ok(view)
    }
}

/// Sets a view to its defaults, with identity matrices.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rigl_view_default(view: *mut RiglView, size: usize) -> bool {
    // SAFETY: the header's rule for structs.
    unsafe { default_call(view, size) }
}

/// What the last frame did.
#[repr(C)]
#[derive(Default)]
pub struct RiglFrameStats {
    size: usize,
    /// Instances that some draw showed.
    visible: usize,
    posed: usize,
    uploaded: usize,
    /// Uploaded instances whose rig was too large for the chosen bone storage.
    texture_fallbacks: usize,
    /// Instances that were deformed into the skin cache.
    skinned: usize,
    dispatches: usize,
    draw_calls: usize,
    triangles: usize,
    uploaded_bytes: usize,
    /// 1 if the frame waited for the GPU.
    stalls: usize,
    /// The GPU memory of all uploaded models.
    model_bytes: usize,
    /// The time of all but the draw calls.
    cpu_seconds: f64,
    /// Under `gpu_timing`, the GPU's time for the latest frame that it has finished. Otherwise -1.
    gpu_seconds: f64,
}

impl Growable for RiglFrameStats {
    const SET_UP_BY: &'static str = "rigl_renderer_stats";
}

/// Writes the statistics of the last frame.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rigl_renderer_stats(
    renderer: RiglHandle,
    stats: *mut RiglFrameStats,
    size: usize,
) -> bool {
    renderer_call(renderer, |state| {
        let last = state.renderer.stats();
        let for_c = RiglFrameStats {
            size,
            visible: last.visible,
            posed: last.posed,
            uploaded: last.uploaded,
            texture_fallbacks: last.texture_fallbacks,
            skinned: last.skinned,
            dispatches: last.dispatches,
            draw_calls: last.draw_calls,
            triangles: last.triangles,
            uploaded_bytes: last.uploaded_bytes,
            stalls: last.stalls,
            model_bytes: state.renderer.model_bytes(),
            cpu_seconds: last.cpu_time.as_secs_f64(),
            gpu_seconds: last.gpu_time.map_or(-1.0, |time| time.as_secs_f64()),
        };
        // SAFETY: the header's rule for structs.
        unsafe { write_struct(stats, size, &for_c) }
    })
}
