//! The C calls on renderers, each of which stays on the thread that made it, and those for the host's own shaders.

use super::arguments::{Growable, RiglString, default_call, read_options, read_slice};
use super::boundary::{RiglHandle, bool_call, c_string, handle_call, string_call};
use super::config::RiglConfig;
use super::job_pool::{HostPool, RiglRunJob};
use super::pass::with_pass;
use super::registry::{Object, find, find_model, register, stale_handle, unregister, with_scene};
use crate::error::{Error, Result};
use crate::pose::JobPool;
use crate::render::{Config, Frame, Renderer, WarmUp};
use crate::shader::ShaderSource;
use std::cell::{RefCell, RefMut};
use std::collections::HashMap;
use std::ffi::{CString, c_char, c_void};
use std::mem::ManuallyDrop;
use std::time::Duration;

type Renderers = HashMap<RiglHandle, RendererState>;

thread_local! {
    static RENDERERS: RefCell<Renderers> = RefCell::default();
}

/// Gives the address of a GL function, as `glfwGetProcAddress` does.
pub type RiglLoader = Option<unsafe extern "C" fn(name: *const c_char) -> *const c_void>;

/// Only reserves a handle. The renderer itself stays on its own thread.
pub(crate) struct RendererObject;

impl Object for RendererObject {
    const NOUN: &'static str = "a renderer of this thread";
}

/// A renderer whose frames span several C calls.
pub(super) struct RendererState {
    pub renderer: Renderer,
    /// Whether a frame has been begun and not ended.
    in_frame: bool,
    /// What `rigl_renderer_expand` returned last.
    pub expanded_shader: CString,
}

impl RendererState {
    /// The frame under way, or else a new one. Dropping a frame ends it, so this one is never dropped.
    pub(super) fn begin_or_continue_frame(&mut self) -> ManuallyDrop<Frame<'_>> {
        if self.in_frame {
            return ManuallyDrop::new(self.renderer.current_frame());
        }
        self.in_frame = true;
        ManuallyDrop::new(self.renderer.frame())
    }

    pub(super) fn end_frame(&mut self) {
        self.in_frame = false;
        drop(self.renderer.current_frame());
    }
}

fn with_renderers<T>(action: impl FnOnce(RefMut<Renderers>) -> Result<T>) -> Result<T> {
    let is_busy = |_| Error::invalid("a callback cannot use renderers while one is drawing");
    let outcome = RENDERERS.try_with(|renderers| action(renderers.try_borrow_mut().map_err(is_busy)?));
    outcome.map_err(|_| Error::invalid("the thread has begun to exit, and its renderers are gone"))?
}

pub(crate) fn with_renderer<T>(
    handle: RiglHandle,
    action: impl FnOnce(&mut RendererState) -> Result<T>,
) -> Result<T> {
    with_renderers(|mut renderers| {
        action(renderers.get_mut(&handle).ok_or_else(|| stale_handle(RendererObject::NOUN))?)
    })
}

/// Runs the body of a C function on a renderer, and returns whether it succeeded.
pub(super) fn renderer_call(handle: RiglHandle, body: impl FnOnce(&mut RendererState) -> Result<()>) -> bool {
    bool_call(|| with_renderer(handle, body))
}

/// Takes a renderer out of this thread's table, and forgets its handle.
pub(crate) fn take_renderer(handle: RiglHandle) -> Result<Renderer> {
    let state = with_renderers(|mut renderers| {
        renderers.remove(&handle).ok_or_else(|| stale_handle(RendererObject::NOUN))
    })?;
    unregister(handle);
    Ok(state.renderer)
}

/// # Safety
/// The loader gives the functions of a context that is current on this thread for every call on the renderer.
unsafe fn add_renderer(get_proc_address: RiglLoader, config: Config) -> Result<RiglHandle> {
    with_renderers(|mut renderers| {
        // SAFETY: this function's contract.
        let renderer = unsafe {
            match get_proc_address {
                Some(load) => Renderer::new(|name| load(name.as_ptr()), config)?,
                None => Renderer::for_current_context(config)?,
            }
        };
        let handle = register(RendererObject);
        renderers
            .insert(handle, RendererState { renderer, in_frame: false, expanded_shader: CString::default() });
        Ok(handle)
    })
}

/// A renderer for the current context, which must be current on this thread for every call on it. `config` may be null.
/// With a null loader, rigl asks the system for the context's functions.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rigl_renderer_new(
    get_proc_address: RiglLoader,
    config: *const RiglConfig,
) -> RiglHandle {
    // SAFETY: the header's rule for structs, and the caller vouches for the loader and the context.
    handle_call(|| unsafe { add_renderer(get_proc_address, read_options(config)?.to_config()?) })
}

/// Frees a renderer whose context is lost, with no GL call.
#[unsafe(no_mangle)]
pub extern "C" fn rigl_renderer_abandon(renderer: RiglHandle) -> bool {
    bool_call(|| take_renderer(renderer).map(drop))
}

/// Copies a model to the GPU now, and not at its first draw.
#[unsafe(no_mangle)]
pub extern "C" fn rigl_renderer_upload(renderer: RiglHandle, model: RiglHandle) -> bool {
    renderer_call(renderer, |state| state.renderer.upload(&find_model(model)?))
}

/// What `rigl_renderer_warm_up` readies, and how long it may take.
#[repr(C)]
pub struct RiglWarmUp {
    size: usize,
    /// Whether to ready the passes of `rigl_renderer_draw`. On by default.
    builtin: bool,
    /// Whether to ready `rigl_instance_set_skin_once` too. On by default.
    skin_once: bool,
    /// The time after which a call begins no further piece of work. With 0, the default, it does them all.
    budget_seconds: f32,
    /// The host's own passes.
    pass_count: usize,
    passes: *const RiglHandle,
}

impl Default for RiglWarmUp {
    fn default() -> Self {
        Self {
            size: size_of::<Self>(),
            builtin: true,
            skin_once: true,
            budget_seconds: 0.0,
            pass_count: 0,
            passes: std::ptr::null(),
        }
    }
}

impl Growable for RiglWarmUp {
    const SET_UP_BY: &'static str = "rigl_warm_up_default";
}

/// Sets the options to their defaults.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rigl_warm_up_default(options: *mut RiglWarmUp, size: usize) -> bool {
    // SAFETY: the header's rule for structs.
    unsafe { default_call(options, size) }
}

/// Readies all that drawing a model under the light of `scene` may need. `options` may be null. Returns 1 once that is done, and
/// 0 if the budget has run out before.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rigl_renderer_warm_up(
    renderer: RiglHandle,
    model: RiglHandle,
    scene: RiglHandle,
    options: *const RiglWarmUp,
) -> isize {
    let mut is_done = false;
    let succeeded = renderer_call(renderer, |state| {
        // SAFETY: the header's rules for structs and arrays.
        let (options, handles) = unsafe {
            let options: RiglWarmUp = read_options(options)?;
            let handles = read_slice(options.passes, options.pass_count)?;
            (options, handles)
        };
        let passes = handles
            .iter()
            .map(|&pass| with_pass(pass, |pass| Ok(pass.clone())))
            .collect::<Result<Vec<_>>>()?;
        let lighting = with_scene(scene, |lit| Ok(lit.scene.lighting.clone()))?;
        let budget =
            Duration::try_from_secs_f32(options.budget_seconds).ok().filter(|_| options.budget_seconds > 0.0);
        let (builtin, skin_once) = (options.builtin, options.skin_once);
        is_done = state.renderer.warm_up(
            &find_model(model)?,
            &lighting,
            WarmUp { builtin, passes: &Vec::from_iter(&passes), skin_once, budget },
        )?;
        Ok(())
    });
    if succeeded { is_done.into() } else { -1 }
}

/// Frees a model's copy on the GPU now.
#[unsafe(no_mangle)]
pub extern "C" fn rigl_renderer_release(renderer: RiglHandle, model: RiglHandle) -> bool {
    renderer_call(renderer, |state| {
        state.renderer.release(&find_model(model)?);
        Ok(())
    })
}

/// Culls and poses crowds through `run_job` from now on. Null goes back to the calling thread.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rigl_renderer_set_job_pool(
    renderer: RiglHandle,
    run_job: RiglRunJob,
    user: *mut c_void,
) -> bool {
    renderer_call(renderer, |state| {
        let pool = run_job.map(|run_job| Box::new(HostPool { run_job, user }) as Box<dyn JobPool>);
        state.renderer.set_job_pool(pool);
        Ok(())
    })
}

impl Object for ShaderSource {
    const NOUN: &'static str = "a shader source";
}

fn copy_of(source: RiglHandle) -> Result<ShaderSource> {
    Ok(ShaderSource::clone(&*find(source)?))
}

/// GLSL text that may `#include` other files. `name` stands for it in messages.
#[unsafe(no_mangle)]
pub extern "C" fn rigl_shader_source_new(name: RiglString, text: RiglString) -> RiglHandle {
    handle_call(|| Ok(register(ShaderSource::new(name.read()?, text.read()?))))
}

/// A new source, with one more file for `#include` to find.
#[unsafe(no_mangle)]
pub extern "C" fn rigl_shader_source_with_file(
    source: RiglHandle,
    name: RiglString,
    text: RiglString,
) -> RiglHandle {
    handle_call(|| Ok(register(copy_of(source)?.with_file(name.read()?, text.read()?))))
}

/// A new source, with one more `#define`.
#[unsafe(no_mangle)]
pub extern "C" fn rigl_shader_source_with_define(
    source: RiglHandle,
    name: RiglString,
    value: RiglString,
) -> RiglHandle {
    handle_call(|| Ok(register(copy_of(source)?.with_define(name.read()?, value.read()?))))
}

/// Compiles a fragment shader for a pass. If that fails, the error names the file and the line, and the pass keeps its old one.
#[unsafe(no_mangle)]
pub extern "C" fn rigl_renderer_set_shader(
    renderer: RiglHandle,
    pass: RiglHandle,
    source: RiglHandle,
) -> bool {
    renderer_call(renderer, |state| with_pass(pass, |pass| state.renderer.set_shader(pass, &*find(source)?)))
}

/// Compiles a vertex hook for a pass. `margin` is how far it may move a vertex in the world.
#[unsafe(no_mangle)]
pub extern "C" fn rigl_renderer_set_vertex_hook(
    renderer: RiglHandle,
    pass: RiglHandle,
    source: RiglHandle,
    margin: f32,
) -> bool {
    renderer_call(renderer, |state| {
        with_pass(pass, |pass| state.renderer.set_vertex_hook(pass, &*find(source)?, margin))
    })
}

/// The text of a source with its includes resolved, for a program that the host links itself in the renderer's context. It
/// lives until the next such call on the renderer.
#[unsafe(no_mangle)]
pub extern "C" fn rigl_renderer_expand(renderer: RiglHandle, source: RiglHandle) -> *const c_char {
    string_call(|| {
        with_renderer(renderer, |state| {
            let expanded = state.renderer.capabilities().expand(&*find(source)?)?;
            state.expanded_shader = c_string(expanded.text());
            Ok(state.expanded_shader.as_ptr())
        })
    })
}
