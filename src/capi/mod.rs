//! The C interface. `rigl.h` is generated from this file, and its preamble states what pointers must satisfy.

mod registry;

use crate::error::ensure;
use crate::{Config, Error, LoadOptions, Model, Pass, Renderer, Result, Scene, Transform, View};
use glam::{Mat4, Quat, Vec3};
use registry::{Object, boundary, change, register, render, with_scene};
use std::ffi::{CStr, c_char, c_void};
use std::mem::ManuallyDrop;
use std::sync::{Arc, Mutex};

/// A model, scene, instance or renderer. 0 is never a valid handle.
pub type RiglHandle = u64;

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

/// A joint relative to its parent.
#[repr(C)]
#[derive(Debug)]
pub struct RiglTransform {
    translation: [f32; 3],
    /// A unit quaternion: x, y, z, w.
    rotation: [f32; 4],
    scale: [f32; 3],
}

/// # Safety
/// `start` is null or points to `count` values.
unsafe fn slice<'a, T>(start: *const T, count: usize) -> Result<&'a [T]> {
    ensure!(!start.is_null(), "a pointer is null");
    // SAFETY: it is not null, and the caller vouches for the rest.
    Ok(unsafe { std::slice::from_raw_parts(start, count) })
}

/// # Safety
/// `start` is null or points to 16 floats.
unsafe fn matrix(start: *const f32) -> Result<Mat4> {
    // SAFETY: this function's contract.
    unsafe { slice(start, 16) }.map(Mat4::from_cols_slice)
}

/// # Safety
/// `start` is null or points to a C string.
unsafe fn text<'a>(start: *const c_char) -> Result<&'a str> {
    ensure!(!start.is_null(), "a string is null");
    // SAFETY: it is not null, and the caller vouches for the rest.
    unsafe { CStr::from_ptr(start) }.to_str().map_err(Error::invalid)
}

/// Why the last failed call on this thread failed. The text lives until the next one fails.
#[unsafe(no_mangle)]
pub extern "C" fn rigl_last_error() -> *const c_char {
    registry::LAST_ERROR.try_with(|message| message.borrow().as_ptr()).unwrap_or(c"".as_ptr())
}

/// Reads a model file. Needs no GL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rigl_model_load(path: *const c_char) -> RiglHandle {
    // SAFETY: the header's rule for strings.
    boundary(|| Ok(register(Object::Model(Model::load(unsafe { text(path) }?)?))))
}

/// Reads a model that refers to no other file from memory. `name` stands for it in messages.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rigl_model_from_bytes(
    name: *const c_char,
    bytes: *const u8,
    length: usize,
) -> RiglHandle {
    boundary(|| {
        // SAFETY: the header's rules for strings and arrays.
        let (name, bytes) = unsafe { (text(name)?, slice(bytes, length)?) };
        let nothing = |_: &str| Err(std::io::ErrorKind::NotFound.into());
        Ok(register(Object::Model(Model::from_bytes(name, bytes, &LoadOptions::default(), nothing)?)))
    })
}

/// Writes a model's rest pose to the first `capacity` places of `pose`, which may be null if that is
/// 0, and returns how many joints the model has. Parents come before their children.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rigl_model_rest_pose(
    model: RiglHandle,
    pose: *mut RiglTransform,
    capacity: usize,
) -> isize {
    let count = boundary(|| {
        ensure!(capacity == 0 || !pose.is_null(), "a pointer is null");
        let model = registry::model(model)?;
        for (index, joint) in model.rest_pose().joints.iter().take(capacity).enumerate() {
            let (translation, rotation, scale) =
                (joint.translation.into(), joint.rotation.into(), joint.scale.into());
            // SAFETY: the index is below the capacity that the caller gave.
            unsafe { pose.add(index).write(RiglTransform { translation, rotation, scale }) };
        }
        Ok(Some(model.joints().len() as isize))
    });
    count.unwrap_or(-1)
}

/// A joint's place in a pose.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rigl_model_find_joint(model: RiglHandle, name: *const c_char) -> isize {
    // SAFETY: the header's rule for strings.
    boundary(|| Ok(Some(registry::model(model)?.joints().find(unsafe { text(name) }?)?.index() as isize)))
        .unwrap_or(-1)
}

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

/// Adds an instance at the origin, in its rest pose.
#[unsafe(no_mangle)]
pub extern "C" fn rigl_spawn(scene: RiglHandle, model: RiglHandle) -> RiglHandle {
    boundary(|| {
        let id = with_scene(scene, |scene| Ok(scene.spawn(&registry::model(model)?, Mat4::IDENTITY)))?;
        Ok(register(Object::Instance(scene, id)))
    })
}

/// Moves an instance.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rigl_instance_set_transform(instance: RiglHandle, transform: *const f32) -> bool {
    // SAFETY: the header's rule for matrices.
    change(instance, |instance| Ok(instance.set_transform(unsafe { matrix(transform) }?)))
}

/// Loops a clip from its start, in place of any pose that was set. A null name means the first clip.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rigl_instance_play(instance: RiglHandle, clip: *const c_char, speed: f32) -> bool {
    change(instance, |instance| {
        // SAFETY: the header's rule for strings.
        let playing = if clip.is_null() { instance.play(0) } else { instance.play(unsafe { text(clip) }?) };
        Ok(playing?.clear_pose().set_speed(speed))
    })
}

/// Sets every joint from the host's own animation system.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rigl_instance_set_pose(
    instance: RiglHandle,
    pose: *const RiglTransform,
    count: usize,
) -> bool {
    let convert = |joint: &RiglTransform| Transform {
        translation: Vec3::from(joint.translation),
        rotation: Quat::from_array(joint.rotation),
        scale: Vec3::from(joint.scale),
    };
    change(instance, |instance| {
        // SAFETY: the header's rule for arrays.
        let joints = unsafe { slice(pose, count) }?;
        instance.set_local_pose(&Vec::from_iter(joints.iter().map(convert)))
    })
}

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

/// Destroys any handle. A scene takes its instances with it; a model lives on in its instances.
#[unsafe(no_mangle)]
pub extern "C" fn rigl_destroy(handle: RiglHandle) -> bool {
    boundary(|| {
        match registry::find(handle).ok_or_else(|| registry::stale("one of rigl's"))? {
            Object::Instance(scene, id) => with_scene(scene, |scene| scene.despawn(id))?,
            Object::Renderer => registry::take_renderer(handle)?.destroy(),
            Object::Model(_) | Object::Scene(_) => {}
        }
        registry::unregister(handle);
        Ok(true)
    })
}
