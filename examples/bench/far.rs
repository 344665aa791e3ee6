//! Rows that hold far characters against the full mesh: their triangles, and how much of the picture they cover.

use crate::c_host::LOD_PIXELS;
use crate::harness::{Harness, print_row};
use crate::scenes::STAGGER;
use anyhow::Result;
use rigl::glam::camera::rh::proj::opengl::orthographic;
use rigl::glam::{Mat4, Quat, Vec3, Vec4, vec3};
use rigl::{Config, Lod, Model, Scene, View};

/// The most characters along a side of the wall.
const LONGEST_SIDE: u32 = 40;
/// From one character to the next, in their heights. It is no whole number of pixels, so each meets those differently.
const SPACING: f32 = 1.37;

/// What one character costs and shows, on average.
struct Sight {
    triangles: f64,
    pixels: f64,
}

pub fn print_rows(harness: &Harness) -> Result<()> {
    let model = harness.load()?;
    for height in [64, 16, 4, 1] {
        let [far, full] = [true, false].map(|has_lod| look_at_wall(harness, &model, height as f32, has_lod));
        let (far, full) = (far?, full?);
        print_row(
            &format!("A character {height} px tall under a `Lod`, against the full mesh"),
            "triangles",
            far.triangles,
            full.triangles,
        );
        print_row("The same", "pixels covered", far.pixels, full.pixels);
    }
    Ok(())
}

fn look_at_wall(harness: &Harness, model: &Model, height: f32, has_lod: bool) -> Result<Sight> {
    let size = harness.canvas.size;
    let side = ((size.height as f32 / (SPACING * height)) as u32 - 1).min(LONGEST_SIDE);
    let scale = height / (model.bounds().max.y - model.bounds().min.y);
    let mut scene = Scene::new();
    for index in 0..side * side {
        let place = vec3((index % side + 1) as f32, (index / side) as f32 + 0.2, 0.0) * SPACING * height;
        let turn = Quat::from_rotation_y(index as f32);
        let id = scene.spawn(model, Mat4::from_scale_rotation_translation(Vec3::splat(scale), turn, place));
        if !model.clips().is_empty() {
            scene.instance_mut(id)?.play(0)?.seek(index as f32 * STAGGER);
        }
    }

    let depth = 4.0 * height;
    let mut view = View::new(
        Mat4::IDENTITY,
        orthographic(0.0, size.width as f32, 0.0, size.height as f32, -depth, depth),
    );
    view.lod = has_lod.then(|| Lod::new(&view, size.height, LOD_PIXELS));
    let mut renderer = harness.canvas.renderer(Config::default())?;
    harness.context.clear(Vec4::ZERO);
    renderer.draw(&mut scene, &view)?;
    let triangles = renderer.stats().triangles as f64;
    renderer.destroy();

    let alphas: f64 = harness.context.read_pixels().chunks(4).map(|pixel| f64::from(pixel[3]) / 255.0).sum();
    let count = f64::from(side * side);
    Ok(Sight { triangles: triangles / count, pixels: alphas / count })
}
