//! The calls of rigl.h that the rows use, and a crowd that is made through them.

use anyhow::{Result, ensure};
use rigl::View;
use rigl::glam::{Mat4, Vec3};
use std::ffi::{CStr, CString, c_char, c_void};
use std::path::Path;
use std::ptr::null;

pub type Handle = u64;

/// The height in pixels of every view that has a level of detail, and the error that it allows.
pub const LOD_HEIGHT: u32 = 720;
pub const LOD_PIXELS: f32 = 0.5;

const RIGL_PASS_OPAQUE: u32 = 1;

#[repr(C)]
pub struct RiglKey {
    name: *const c_char,
    index: usize,
}

#[repr(C)]
pub struct RiglCrowd {
    pub size: usize,
    pub count: usize,
    pub instances: *const Handle,
    pub transforms: *const f32,
    pub fade_out_seconds: *const f32,
    pub clips_per_instance: usize,
    pub clips: *const [u32; 2],
    pub weights: *const [f32; 2],
    pub blend_space: Handle,
    /// From `points` to `user_data`.
    pub unused: [*const f32; 5],
}

#[repr(C)]
pub struct RiglView {
    size: usize,
    view: [f32; 16],
    projection: [f32; 16],
    flags: u32,
    layer_mask: u32,
    lod_pixels: f32,
    lod_height: u32,
    /// From `lod_view` to `previous_projection`.
    unused: [*const f32; 4],
}

#[derive(Default)]
#[repr(C)]
struct RiglLighting {
    size: usize,
    sun_and_sky: [f32; 12],
    lamps: [usize; 4],
    shadow_near: f32,
    shadow_far: f32,
    /// From `shadow_cascades` to `tone_mapping`.
    choices: [u32; 4],
    environment: Handle,
    intensities: [f32; 3],
}

#[repr(C)]
pub struct RiglGround {
    pub height: f32,
    pub normal: Vec3,
    pub velocity: Vec3,
}

pub type GroundUnder = extern "C" fn(&Vec3, &mut RiglGround, usize) -> bool;

unsafe extern "C" {
    safe fn rigl_last_error() -> *const c_char;
    pub safe fn rigl_index(index: usize) -> RiglKey;
    pub safe fn rigl_destroy(handle: Handle) -> bool;
    fn rigl_model_load(path: *const c_char) -> Handle;
    pub safe fn rigl_model_with_retargeted_clips(model: Handle, source: Handle) -> Handle;
    pub fn rigl_model_with_garment(model: Handle, name: *const c_char, garment: Handle) -> Handle;
    safe fn rigl_scene_new() -> Handle;
    fn rigl_scene_spawn(
        scene: Handle,
        model: Handle,
        at: *const f32,
        made: *mut Handle,
        count: usize,
    ) -> bool;
    pub fn rigl_scene_set_crowd(scene: Handle, crowd: &RiglCrowd) -> bool;
    pub safe fn rigl_scene_advance(scene: Handle, seconds: f32) -> bool;
    pub fn rigl_scene_pick(
        scene: Handle,
        origin: &Vec3,
        along: &Vec3,
        mask: u32,
        hit: *mut usize,
        size: usize,
    ) -> isize;
    fn rigl_lighting_default(lighting: &mut RiglLighting, size: usize) -> bool;
    fn rigl_scene_set_lighting(scene: Handle, lighting: &RiglLighting) -> bool;
    safe fn rigl_instance_play(instance: Handle, clip: RiglKey) -> bool;
    safe fn rigl_instance_seek(instance: Handle, seconds: f32) -> bool;
    pub safe fn rigl_instance_set_wind(instance: Handle, wind: &Vec3) -> bool;
    pub safe fn rigl_instance_joint_transform(
        instance: Handle,
        joint: RiglKey,
        transform: &mut [f32; 16],
    ) -> bool;
    pub safe fn rigl_instance_plant_feet(
        instance: Handle,
        ground: GroundUnder,
        user: usize,
        weight: f32,
    ) -> bool;
    pub fn rigl_instance_set_bones(
        instance: Handle,
        bones: *const *const c_char,
        rotations: *const f32,
        weights: *const f32,
        count: usize,
    ) -> bool;
    pub fn rigl_instance_set_arkit(
        instance: Handle,
        names: *const *const c_char,
        values: *const f32,
        count: usize,
    ) -> bool;
    pub fn rigl_instance_playback(instance: Handle, bytes: *mut u8, capacity: usize) -> isize;
    pub fn rigl_instance_set_playback(instance: Handle, bytes: *const u8, length: usize) -> bool;
    fn rigl_renderer_new(loader: *const c_void, config: *const c_void) -> Handle;
    pub safe fn rigl_renderer_draw(renderer: Handle, scene: Handle, view: &RiglView) -> bool;
    safe fn rigl_pass_new(kind: u32) -> Handle;
    safe fn rigl_pass_set_material_tags(pass: Handle, mask: u32) -> bool;
    safe fn rigl_frame_draw(renderer: Handle, scene: Handle, view: &RiglView, pass: Handle) -> bool;
    safe fn rigl_end_frame(renderer: Handle) -> bool;
}

pub fn check(succeeded: bool) -> Result<()> {
    // SAFETY: the message is a C string, and lives until the next failure.
    ensure!(succeeded, "{}", unsafe { CStr::from_ptr(rigl_last_error()) }.to_string_lossy());
    Ok(())
}

/// A handle that is destroyed when this is dropped.
pub struct Owned(pub Handle);

impl Owned {
    pub fn new(handle: Handle) -> Result<Self> {
        check(handle != 0).map(|()| Self(handle))
    }

    pub fn load(path: &Path) -> Result<Self> {
        let path = CString::new(path.as_os_str().as_encoded_bytes())?;
        // SAFETY: the path is a C string.
        Self::new(unsafe { rigl_model_load(path.as_ptr()) })
    }
}

impl Drop for Owned {
    fn drop(&mut self) {
        rigl_destroy(self.0);
    }
}

/// The twin of a [`Grid`](crate::scenes::Grid).
pub struct CGrid {
    pub scene: Owned,
    pub renderer: Owned,
    pub instances: Vec<Handle>,
    pub view: RiglView,
    empty_pass: Owned,
}

impl CGrid {
    /// Each instance has a place, and a time in the first clip. A context must be current for as long as this lives.
    pub fn new(model: &Owned, places: &[Mat4], times: &[f32], view: &View) -> Result<Self> {
        let scene = Owned::new(rigl_scene_new())?;
        let mut instances = vec![0; places.len()];
        // SAFETY: both arrays have that many elements.
        check(unsafe {
            rigl_scene_spawn(scene.0, model.0, places.as_ptr().cast(), instances.as_mut_ptr(), places.len())
        })?;
        for (&instance, &time) in instances.iter().zip(times) {
            check(rigl_instance_play(instance, rigl_index(0)) && rigl_instance_seek(instance, time))?;
        }
        // SAFETY: the harness's context stays current.
        let renderer = Owned::new(unsafe { rigl_renderer_new(null(), null()) })?;
        let empty_pass = Owned::new(rigl_pass_new(RIGL_PASS_OPAQUE))?;
        check(rigl_pass_set_material_tags(empty_pass.0, 0))?;

        let view = RiglView {
            size: size_of::<RiglView>(),
            view: view.view.to_cols_array(),
            projection: view.projection.to_cols_array(),
            flags: 0,
            layer_mask: view.layer_mask,
            lod_pixels: if view.lod.is_some() { LOD_PIXELS } else { 0.0 },
            lod_height: LOD_HEIGHT,
            unused: [null(); 4],
        };
        Ok(Self { scene, renderer, instances, view, empty_pass })
    }

    pub fn set_shadows(&self, far: f32) -> Result<()> {
        let mut lighting = RiglLighting::default();
        // SAFETY: the size is the struct's, and the default light points to no lamps.
        unsafe {
            check(rigl_lighting_default(&mut lighting, size_of::<RiglLighting>()))?;
            lighting.shadow_far = far;
            check(rigl_scene_set_lighting(self.scene.0, &lighting))
        }
    }

    /// Poses and uploads everyone, and draws nothing.
    pub fn upload(&self) -> Result<()> {
        check(rigl_frame_draw(self.renderer.0, self.scene.0, &self.view, self.empty_pass.0))?;
        check(rigl_end_frame(self.renderer.0))
    }
}
