//! One crowd that moves and blends, through the C interface and through Rust.

use crate::common::runner::TIME_STEP;
use crate::harness::{Harness, fastest_ms, print_row};
use anyhow::{Result, ensure};
use rigl::glam::{Mat4, Vec3, vec3};
use rigl::{Config, Lod, Model, Pass, Scene, View};
use std::ffi::{CStr, CString, c_char, c_void};
use std::path::Path;
use std::ptr::null;

const COUNT: usize = 10_000;
const SIDE: usize = 100;
static CLIPS: [[u32; 2]; COUNT] = [[0, 1]; COUNT];

/// The two sides take turns, with this many frames in each.
const TURNS: usize = 10;
const FRAMES: usize = 6;

/// Each character is then some pixels tall.
const LOD_PIXELS: f32 = 0.5;
const LOD_HEIGHT: u32 = 1080;

/// `RiglCrowd` in rigl.h.
#[repr(C)]
struct RiglCrowd {
    size: usize,
    count: usize,
    instances: *const u64,
    transforms: *const f32,
    fade_out_seconds: *const f32,
    clips_per_instance: usize,
    clips: *const [u32; 2],
    weights: *const [f32; 2],
    blend_space: u64,
    /// From `points` to `user_data`.
    unused: [*const f32; 5],
}

/// `RiglView` in rigl.h.
#[repr(C)]
struct RiglView {
    size: usize,
    view: [f32; 16],
    projection: [f32; 16],
    flags: u32,
    layer_mask: u32,
    lod_pixels: f32,
    lod_height: u32,
    /// From `lod_view` to `previous_projection`.
    unused_matrices: [*const f32; 4],
}

const RIGL_PASS_OPAQUE: u32 = 1;

unsafe extern "C" {
    safe fn rigl_last_error() -> *const c_char;
    fn rigl_model_load(path: *const c_char) -> u64;
    safe fn rigl_scene_new() -> u64;
    fn rigl_scene_spawn(
        scene: u64,
        model: u64,
        transforms: *const f32,
        instances: *mut u64,
        count: usize,
    ) -> bool;
    fn rigl_scene_set_crowd(scene: u64, crowd: &RiglCrowd) -> bool;
    safe fn rigl_scene_advance(scene: u64, seconds: f32) -> bool;
    fn rigl_renderer_new(loader: *const c_void, config: *const c_void) -> u64;
    safe fn rigl_pass_new(kind: u32) -> u64;
    safe fn rigl_pass_set_material_tags(pass: u64, mask: u32) -> bool;
    fn rigl_frame_draw(renderer: u64, scene: u64, view: &RiglView, pass: u64) -> bool;
    safe fn rigl_end_frame(renderer: u64) -> bool;
    safe fn rigl_destroy(handle: u64) -> bool;
}

fn check(succeeded: bool) -> Result<()> {
    // SAFETY: the message is a C string, and lives until the next failure.
    ensure!(succeeded, "{}", unsafe { CStr::from_ptr(rigl_last_error()) }.to_string_lossy());
    Ok(())
}

/// What the game has worked out for one frame.
struct GameState {
    transforms: Vec<Mat4>,
    weights: Vec<[f32; 2]>,
}

impl GameState {
    fn at(frame: usize, spacing: f32) -> Self {
        let place =
            |index: usize| vec3((index % SIDE) as f32, 0.01 * frame as f32, (index / SIDE) as f32) * spacing;
        let share = |index: usize| 0.5 + 0.4 * (index as f32 + 0.1 * frame as f32).sin();
        Self {
            transforms: (0..COUNT).map(|index| Mat4::from_translation(place(index))).collect(),
            weights: (0..COUNT).map(|index| [share(index), 1.0 - share(index)]).collect(),
        }
    }
}

pub fn print_rows(harness: &Harness) -> Result<()> {
    // C has no way to reach the built-in character, or the retargeted clips of the harness.
    let Some(path) = &harness.model_path else { return Ok(()) };
    let model = Model::load(path)?;
    if model.clips().len() < 2 {
        return Ok(());
    }

    let side = SIDE as f32 * model.bounds().diagonal();
    let mut view = View::new(Mat4::IDENTITY, Mat4::from_scale(Vec3::splat(0.5 / side)));
    let (from_c, from_rust) = frame_ms(harness, path, &model, &view)?;
    print_row(
        "The CPU side for 10,000 that move and blend from C, against from Rust",
        "ms",
        from_c,
        from_rust,
    );

    view.lod = Some(Lod::new(&view, LOD_HEIGHT, LOD_PIXELS));
    let (from_c, from_rust) = frame_ms(harness, path, &model, &view)?;
    print_row("The same far away from C, against from Rust", "ms", from_c, from_rust);
    Ok(())
}

/// From C, and from Rust. Each pass draws no material, so all instances are uploaded, and the driver has nothing to do.
fn frame_ms(harness: &Harness, path: &Path, model: &Model, view: &View) -> Result<(f64, f64)> {
    let spacing = model.bounds().diagonal();
    let states: Vec<GameState> = (0..FRAMES).map(|frame| GameState::at(frame, spacing)).collect();

    let c_crowd = CCrowd::new(path, &states[0])?;

    let mut scene = Scene::new();
    let ids: Vec<_> = states[0].transforms.iter().map(|&transform| scene.spawn(model, transform)).collect();
    let mut renderer = harness.canvas.renderer(Config::default())?;
    let mut pass = Pass::opaque();
    pass.set_material_tags(0);
    let mut rust_frame = |state: &GameState| -> Result<()> {
        for ((&id, &transform), &[first, second]) in ids.iter().zip(&state.transforms).zip(&state.weights) {
            scene.instance_mut(id)?.set_transform(transform).blend(&[(0, first), (1, second)])?;
        }
        scene.advance(TIME_STEP);
        renderer.frame().draw(&mut scene, view, &pass)?;
        ensure!(renderer.stats().uploaded == COUNT, "not all instances were uploaded");
        Ok(())
    };

    let mut from_c = f64::INFINITY;
    let mut from_rust = f64::INFINITY;
    for _ in 0..TURNS {
        for state in &states {
            from_c = from_c.min(fastest_ms(1, || c_crowd.frame(state, view))?);
        }
        for state in &states {
            from_rust = from_rust.min(fastest_ms(1, || rust_frame(state))?);
        }
    }
    renderer.destroy();
    c_crowd.destroy()?;
    Ok((from_c, from_rust))
}

struct CCrowd {
    model: u64,
    scene: u64,
    renderer: u64,
    pass: u64,
    instances: Vec<u64>,
}

impl CCrowd {
    fn new(path: &Path, start: &GameState) -> Result<Self> {
        let path = CString::new(path.as_os_str().as_encoded_bytes())?;
        // SAFETY: the path is a C string.
        let model = unsafe { rigl_model_load(path.as_ptr()) };
        check(model != 0)?;

        let scene = rigl_scene_new();
        let mut instances = vec![0; COUNT];
        // SAFETY: both arrays have that many elements.
        check(unsafe {
            rigl_scene_spawn(scene, model, start.transforms.as_ptr().cast(), instances.as_mut_ptr(), COUNT)
        })?;
        // SAFETY: the harness's context stays current.
        let renderer = unsafe { rigl_renderer_new(null(), null()) };
        check(renderer != 0)?;

        let pass = rigl_pass_new(RIGL_PASS_OPAQUE);
        check(rigl_pass_set_material_tags(pass, 0))?;
        Ok(Self { model, scene, renderer, pass, instances })
    }

    fn frame(&self, state: &GameState, view: &View) -> Result<()> {
        let crowd = RiglCrowd {
            size: size_of::<RiglCrowd>(),
            count: COUNT,
            instances: self.instances.as_ptr(),
            transforms: state.transforms.as_ptr().cast(),
            fade_out_seconds: null(),
            clips_per_instance: 2,
            clips: CLIPS.as_ptr(),
            weights: state.weights.as_ptr(),
            blend_space: 0,
            unused: [null(); 5],
        };
        // SAFETY: each array has an entry for each instance.
        check(unsafe { rigl_scene_set_crowd(self.scene, &crowd) })?;
        check(rigl_scene_advance(self.scene, TIME_STEP))?;

        let view = RiglView {
            size: size_of::<RiglView>(),
            view: view.view.to_cols_array(),
            projection: view.projection.to_cols_array(),
            flags: 0,
            layer_mask: view.layer_mask,
            lod_pixels: if view.lod.is_some() { LOD_PIXELS } else { 0.0 },
            lod_height: LOD_HEIGHT,
            unused_matrices: [null(); 4],
        };
        // SAFETY: the view states its size.
        check(unsafe { rigl_frame_draw(self.renderer, self.scene, &view, self.pass) })?;
        check(rigl_end_frame(self.renderer))
    }

    fn destroy(self) -> Result<()> {
        for handle in [self.scene, self.model, self.pass, self.renderer] {
            check(rigl_destroy(handle))?;
        }
        Ok(())
    }
}
