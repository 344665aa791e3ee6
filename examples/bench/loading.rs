//! Rows on loading and building models, and on the memory that they hold.

use crate::harness::{Harness, fastest_ms, print_row};
use crate::heap::held_kb;
use crate::scenes::Sheet;
use anyhow::Result;
use rigl::glam::Mat4;
use rigl::{Config, Model, Scene, View};

const RUNS: usize = 3;

pub fn print_rows(harness: &Harness) -> Result<()> {
    let with_levels = fastest_ms(RUNS, || harness.load_with(|_| {}).inspect(Model::make_levels))?;
    let without_levels = fastest_ms(RUNS, || harness.load_with(|_| {}))?;
    print_row(
        "Loading and making the levels of detail, against loading alone",
        "ms",
        with_levels,
        without_levels,
    );

    print_memory_rows(harness)?;

    let million = fastest_ms(RUNS, || Sheet::plain(1000).build())?;
    let half_million = fastest_ms(RUNS, || Sheet::plain(707).build())?;
    print_row("Building 1,000,000 polygons, against 500,000", "ms", million, half_million);
    Ok(())
}

fn print_memory_rows(harness: &Harness) -> Result<()> {
    let before = held_kb();
    let model = harness.load()?;
    let loaded = held_kb() - before;
    let bare = model.without_clips();
    drop(model);
    let undrawn = held_kb() - before;
    print_row("The heap of the clips, against that of the whole model", "kB", loaded - undrawn, loaded);

    let mut renderer = harness.canvas.renderer(Config::default())?;
    let mut scene = Scene::new();
    scene.spawn(&bare, Mat4::from_translation(-bare.bounds().center()));
    renderer.draw(&mut scene, &View::new(Mat4::IDENTITY, Mat4::IDENTITY))?;
    renderer.destroy();
    drop(scene);
    print_row(
        "The heap of the rest once it has been drawn, against before",
        "kB",
        held_kb() - before,
        undrawn,
    );
    Ok(())
}
