//! Rows that time whole frames, the GPU's work included.

use crate::common::runner::TIME_STEP;
use crate::harness::{Harness, fastest_ms, print_row};
use crate::scenes::{Grid, Sheet};
use anyhow::Result;
use rigl::glam::Vec4;
use rigl::{Config, Model, Normals, Pass, Shading, SkinMethod, VertexFormat};

pub fn print_rows(harness: &Harness) -> Result<()> {
    let model = harness.load()?;
    let baseline = frame_ms(harness, &model)?;

    let floats = harness.load_with(|options| options.vertex_format = VertexFormat::Float)?;
    print_row("Float vertices and weights, against packed ones", "ms", frame_ms(harness, &floats)?, baseline);

    let strips = harness.load_with(|options| options.strips = true)?;
    print_row("Strips, against lists", "ms", frame_ms(harness, &strips)?, baseline);

    print_sheet_rows(harness)?;

    let mut config = lambert_config();
    config.normals = Normals::Accurate;
    let accurate = passes_ms(harness, &model, 1, config)?;
    print_row("Accurate normals, against standard ones", "ms", accurate, baseline);

    let dual = model.with_dual_quaternion_skinning(1.0)?;
    print_row("Dual quaternions, against linear skinning", "ms", frame_ms(harness, &dual)?, baseline);

    print_skin_cache_rows(harness, &model)
}

fn print_sheet_rows(harness: &Harness) -> Result<()> {
    let sheet_ms = |sheet: Sheet| frame_ms(harness, &sheet.build()?);

    let striped = Sheet { textures: 16, ..Sheet::plain(32) };
    let array = sheet_ms(Sheet { texture_arrays: true, ..striped })?;
    let batches = sheet_ms(striped)?;
    print_row("A texture array, against 16 batches", "ms", array, batches);

    let one_material = sheet_ms(Sheet::plain(64))?;
    let colors = sheet_ms(Sheet { materials: 16, ..Sheet::plain(64) })?;
    print_row("One material, against 16 that differ in their colours", "ms", one_material, colors);

    let with_shapes = sheet_ms(Sheet { blend_shapes: 50, ..Sheet::plain(50) })?;
    let without_shapes = sheet_ms(Sheet::plain(50))?;
    print_row("50 blend shapes active on the GPU, against none", "ms", with_shapes, without_shapes);
    let resting = sheet_ms(Sheet { blend_shapes: 50, shape_weight: 0.0, ..Sheet::plain(50) })?;
    print_row("50 blend shapes at weight 0, against none", "ms", resting, without_shapes);
    Ok(())
}

fn print_skin_cache_rows(harness: &Harness, model: &Model) -> Result<()> {
    let has_compute = harness.canvas.renderer(Config::default())?.capabilities().compute;
    let mut methods = vec![SkinMethod::Feedback];
    if has_compute {
        methods.push(SkinMethod::Compute);
    }

    for passes in [1, 2, 5] {
        let direct = passes_ms(harness, model, passes, lambert_config())?;
        for &method in &methods {
            let mut config = lambert_config();
            config.skin_once = true;
            config.skin_method = Some(method);
            let cached = passes_ms(harness, model, passes, config)?;
            print_row(
                &format!("Skinned once by {method:?}, against directly; passes: {passes}"),
                "ms",
                cached,
                direct,
            );
        }
    }
    Ok(())
}

fn lambert_config() -> Config {
    let mut config = Config::default();
    config.shading = Shading::Lambert;
    config
}

/// The time of a frame of one shaded pass.
fn frame_ms(harness: &Harness, model: &Model) -> Result<f64> {
    passes_ms(harness, model, 1, lambert_config())
}

/// The time of a frame of one shaded pass after `passes - 1` depth passes.
fn passes_ms(harness: &Harness, model: &Model, passes: usize, config: Config) -> Result<f64> {
    let Grid { mut scene, view } = Grid::new(model, harness.instance_count)?;
    let mut renderer = harness.canvas.renderer(config)?;

    let time = fastest_ms(15, || {
        scene.advance(TIME_STEP);
        harness.context.clear(Vec4::ZERO);

        let mut frame = renderer.frame();
        for _ in 1..passes {
            frame.draw(&mut scene, &view, &Pass::depth())?;
        }
        frame.draw(&mut scene, &view, &Pass::opaque())?;
        harness.context.finish();
        Ok(())
    });

    renderer.destroy();
    time
}
