//! The C calls on renderers.

use super::pointers::matrix;
use super::registry::{self, Object, RiglHandle, boundary, register, render, with_scene};
use crate::error::ensure;
use crate::{Config, Error, Pass, Renderer, View};
use std::ffi::{c_char, c_void};
use std::mem::ManuallyDrop;

/// Opaque and masked materials, into depth alone.
pub const RIGL_PASS_DEPTH: u32 = 0;
/// Opaque and masked materials, shaded.
pub const RIGL_PASS_OPAQUE: u32 = 1;
/// Blended materials, back to front.
pub const RIGL_PASS_BLENDED: u32 = 2;

/// Clip depth runs from 0 to 1.
pub const RIGL_VIEW_ZERO_TO_ONE: u32 = 1;
/// Near things have the greater depth.
pub const RIGL_VIEW_REVERSED: u32 = 2;
/// Shadow casters before the near plane are drawn, clamped to it.
pub const RIGL_VIEW_NO_NEAR_CULL: u32 = 4;
/// Colour is written linear, for a float or sRGB target.
pub const RIGL_VIEW_LINEAR_OUTPUT: u32 = 8;

/// A renderer for the current context, which must be current on this thread for every call on it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rigl_renderer_new(
    get_proc_address: Option<unsafe extern "C" fn(name: *const c_char) -> *const c_void>,
) -> RiglHandle {
    boundary(|| {
        let load = get_proc_address.ok_or_else(|| Error::invalid("the loader is null"))?;
        // SAFETY: the caller vouches for the loader and the context, as stated above.
        let renderer = unsafe { Renderer::new(|name| load(name.as_ptr()), Config::default()) }?;
        let handle = register(Object::Renderer);
        registry::RENDERERS.with_borrow_mut(|renderers| renderers.insert(handle, (renderer, false)));
        Ok(handle)
    })
}

/// Draws one `RIGL_PASS_` into the bound framebuffer and viewport. `flags` are `RIGL_VIEW_` bits.
/// The draws up to `rigl_end_frame` share their poses and uploads.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rigl_draw(
    renderer: RiglHandle,
    scene: RiglHandle,
    view: *const f32,
    projection: *const f32,
    pass: u32,
    flags: u32,
) -> bool {
    render(renderer, |(renderer, in_frame)| {
        // SAFETY: the header's rule for matrices.
        let mut view = unsafe { View::new(matrix(view)?, matrix(projection)?) };
        ensure!(flags < 2 * RIGL_VIEW_LINEAR_OUTPUT, "the view flags {flags:#x} are unknown");
        view.zero_to_one_depth = flags & RIGL_VIEW_ZERO_TO_ONE != 0;
        view.reversed_depth = flags & RIGL_VIEW_REVERSED != 0;
        view.near_plane_culls = flags & RIGL_VIEW_NO_NEAR_CULL == 0;
        view.linear_output = flags & RIGL_VIEW_LINEAR_OUTPUT != 0;
        let pass = match pass {
            RIGL_PASS_DEPTH => Pass::depth(),
            RIGL_PASS_OPAQUE => Pass::opaque(),
            RIGL_PASS_BLENDED => Pass::blended(),
            _ => return Err(Error::invalid(format_args!("there is no pass {pass}"))),
        };
        let frame =
            if std::mem::replace(in_frame, true) { renderer.current_frame() } else { renderer.frame() };
        let mut frame = ManuallyDrop::new(frame);
        with_scene(scene, |scene| frame.draw(scene, &view, &pass))
    })
}

/// Ends a frame. Call it once after each frame's draws, so that their memory can be used again.
#[unsafe(no_mangle)]
pub extern "C" fn rigl_end_frame(renderer: RiglHandle) -> bool {
    render(renderer, |(renderer, in_frame)| {
        *in_frame = false;
        drop(renderer.current_frame());
        Ok(())
    })
}

/// Frees a renderer whose context is lost, with no GL call.
#[unsafe(no_mangle)]
pub extern "C" fn rigl_renderer_abandon(renderer: RiglHandle) -> bool {
    boundary(|| registry::take_renderer(renderer).map(|_| true))
}
