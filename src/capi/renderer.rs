//! The C calls on renderers, each of which stays on the thread that made it.

use super::boundary::{bool_call, handle_call};
use super::pointers::read_matrix;
use super::registry::{Object, RiglHandle, register, stale_handle, unregister, with_scene};
use crate::error::{Error, Result, ensure};
use crate::render::{Config, Frame, Pass, Renderer};
use crate::visibility::View;
use std::cell::RefCell;
use std::collections::HashMap;
use std::ffi::{c_char, c_void};
use std::mem::ManuallyDrop;

/// Opaque and masked materials, into depth alone.
pub const RIGL_PASS_DEPTH: u32 = 0;
/// Opaque and masked materials, shaded.
pub const RIGL_PASS_OPAQUE: u32 = 1;
/// Blended materials, back to front.
pub const RIGL_PASS_BLENDED: u32 = 2;
/// Blended materials where their alpha is 1, into depth alone. Draw it before `RIGL_PASS_BLENDED`.
pub const RIGL_PASS_BLENDED_DEPTH: u32 = 3;

/// Clip depth runs from 0 to 1.
pub const RIGL_VIEW_ZERO_TO_ONE: u32 = 1;
/// Near things have the greater depth.
pub const RIGL_VIEW_REVERSED: u32 = 2;
/// Shadow casters before the near plane are drawn, clamped to it.
pub const RIGL_VIEW_NO_NEAR_CULL: u32 = 4;
/// Colour is written linear, for a float or sRGB target.
pub const RIGL_VIEW_LINEAR_OUTPUT: u32 = 8;

const KNOWN_VIEW_FLAGS: u32 =
    RIGL_VIEW_ZERO_TO_ONE | RIGL_VIEW_REVERSED | RIGL_VIEW_NO_NEAR_CULL | RIGL_VIEW_LINEAR_OUTPUT;

thread_local! {
    static RENDERERS: RefCell<HashMap<RiglHandle, RendererState>> = RefCell::default();
}

/// A renderer whose frames span several C calls.
struct RendererState {
    renderer: Renderer,
    /// Whether a frame has been begun and not ended.
    in_frame: bool,
}

impl RendererState {
    /// The frame under way, or else a new one. Dropping a frame ends it, so this one is never dropped.
    fn begin_or_continue_frame(&mut self) -> ManuallyDrop<Frame<'_>> {
        if self.in_frame {
            return ManuallyDrop::new(self.renderer.current_frame());
        }
        self.in_frame = true;
        ManuallyDrop::new(self.renderer.frame())
    }

    fn end_frame(&mut self) {
        self.in_frame = false;
        drop(self.renderer.current_frame());
    }
}

/// A renderer for the current context, which must be current on this thread for every call on it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rigl_renderer_new(
    get_proc_address: Option<unsafe extern "C" fn(name: *const c_char) -> *const c_void>,
) -> RiglHandle {
    handle_call(|| {
        let load = get_proc_address.ok_or_else(|| Error::invalid("the loader is null"))?;
        // SAFETY: the caller vouches for the loader and the context, as stated above.
        let renderer = unsafe { Renderer::new(|name| load(name.as_ptr()), Config::default()) }?;

        let handle = register(Object::Renderer);
        let state = RendererState { renderer, in_frame: false };
        RENDERERS.with_borrow_mut(|renderers| renderers.insert(handle, state));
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
    renderer_call(renderer, |state| {
        // SAFETY: the header's rule for matrices.
        let mut view = unsafe { View::new(read_matrix(view)?, read_matrix(projection)?) };
        apply_view_flags(&mut view, flags)?;
        let pass = pass_from_constant(pass)?;

        let mut frame = state.begin_or_continue_frame();
        with_scene(scene, |scene| frame.draw(scene, &view, &pass))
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

/// Frees a renderer whose context is lost, with no GL call.
#[unsafe(no_mangle)]
pub extern "C" fn rigl_renderer_abandon(renderer: RiglHandle) -> bool {
    bool_call(|| {
        let abandoned = take_renderer(renderer)?;
        drop(abandoned);
        Ok(())
    })
}

/// Takes a renderer out of this thread's table, and forgets its handle.
pub(super) fn take_renderer(handle: RiglHandle) -> Result<Renderer> {
    let removed = RENDERERS.with_borrow_mut(|renderers| renderers.remove(&handle));
    let state = removed.ok_or_else(unknown_renderer)?;
    unregister(handle);
    Ok(state.renderer)
}

/// Runs the body of a C function on a renderer, and returns whether it succeeded.
fn renderer_call(handle: RiglHandle, body: impl FnOnce(&mut RendererState) -> Result<()>) -> bool {
    bool_call(|| {
        RENDERERS.with_borrow_mut(|renderers| {
            let state = renderers.get_mut(&handle).ok_or_else(unknown_renderer)?;
            body(state)
        })
    })
}

fn unknown_renderer() -> Error {
    stale_handle("a renderer of this thread")
}

fn apply_view_flags(view: &mut View, flags: u32) -> Result<()> {
    ensure!(flags & !KNOWN_VIEW_FLAGS == 0, "the view flags {flags:#x} are unknown");

    let is_set = |flag: u32| flags & flag != 0;
    view.zero_to_one_depth = is_set(RIGL_VIEW_ZERO_TO_ONE);
    view.reversed_depth = is_set(RIGL_VIEW_REVERSED);
    view.near_plane_culls = !is_set(RIGL_VIEW_NO_NEAR_CULL);
    view.linear_output = is_set(RIGL_VIEW_LINEAR_OUTPUT);
    Ok(())
}

fn pass_from_constant(pass: u32) -> Result<Pass> {
    match pass {
        RIGL_PASS_DEPTH => Ok(Pass::depth()),
        RIGL_PASS_OPAQUE => Ok(Pass::opaque()),
        RIGL_PASS_BLENDED => Ok(Pass::blended()),
        RIGL_PASS_BLENDED_DEPTH => Ok(Pass::blended_depth()),
        _ => Err(Error::invalid(format_args!("there is no pass {pass}"))),
    }
}
