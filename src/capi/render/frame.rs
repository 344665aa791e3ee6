//! The C calls that draw. The first of them begins a frame, and `rigl_end_frame` ends it.

use super::pass::{pass_from_constant, with_pass};
use super::renderer::renderer_call;
use super::view::{RiglView, view_with_flags};
use crate::capi::support::growable::read_struct;
use crate::capi::support::pointers::{RiglMat4, write_value};
use crate::capi::support::registry::RiglHandle;
use crate::capi::support::scene_object::with_scene;
use crate::error::Error;
use crate::render::{Frame, Pass};
use crate::visibility::View;
use glam::Vec4;
use std::ffi::c_void;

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
        let outcome = with_scene(scene, |drawn| {
            frame.draw_shadows(&mut drawn.scene, &view)?;
            frame.draw_builtin(&mut drawn.scene, &view)
        });
        state.end_frame();
        outcome
    })
}

/// Draws one `RIGL_PASS_` into the bound framebuffer and viewport. `flags` are `RIGL_VIEW_` bits.
/// The draws up to `rigl_end_frame` share their poses and uploads.
#[unsafe(no_mangle)]
pub extern "C" fn rigl_draw(
    renderer: RiglHandle,
    scene: RiglHandle,
    view: RiglMat4,
    projection: RiglMat4,
    pass: u32,
    flags: u32,
) -> bool {
    renderer_call(renderer, |state| {
        let view = view_with_flags(view.read()?, projection.read()?, flags)?;
        let pass = pass_from_constant(pass)?;
        let mut frame = state.begin_or_continue_frame();
        with_scene(scene, |drawn| frame.draw(&mut drawn.scene, &view, &pass))
    })
}

/// As `rigl_draw`, with a view and a pass of the host's own.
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
        with_pass(pass, |pass| with_scene(scene, |drawn| frame.draw(&mut drawn.scene, &view, pass)))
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
        with_scene(scene, |drawn| frame.draw_builtin(&mut drawn.scene, &view))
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
        with_scene(scene, |drawn| frame.draw(&mut drawn.scene, sun, &Pass::shadow()))?;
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
