//! Rows on sampling clips and applying blend shapes.

use crate::harness::{fastest_ms, print_row};
use crate::scenes::{Grid, Sheet};
use anyhow::Result;
use rigl::glam::Vec3;
use rigl::{ClipBuilder, Interpolation, Model, ModelBuilder, Pose, Transform};
use std::hint::black_box;

const BLEND_SHAPES: u32 = 50;

pub fn print_rows() -> Result<()> {
    let many_keys = sample_ns(10_000)?;
    let few_keys = sample_ns(10)?;
    print_row("A sample at a random time among 10,000 keys, against among 10", "ns", many_keys, few_keys);

    let sheet = Sheet { blend_shapes: BLEND_SHAPES, ..Sheet::plain(150) }.build()?;
    let all_active = deform_ms(&sheet, BLEND_SHAPES)?;
    let one_active = deform_ms(&sheet, 1)?;
    let title = "The software deformer on 22,801 vertices with 50 blend shapes active, against 1";
    print_row(title, "ms", all_active, one_active);
    Ok(())
}

/// The time of one sample from a track with this many keys.
fn sample_ns(keys: usize) -> Result<f64> {
    // A million, so that milliseconds for all are nanoseconds for one.
    const SAMPLES: u32 = 1_000_000;

    let model = one_track_model(keys)?;
    let mut pose = Pose::default();
    fastest_ms(5, || {
        for sample in 0..SAMPLES {
            model.sample_clip(0, random_time(sample), &mut pose)?;
        }
        Ok(())
    })
}

/// From 0 to 1: the top 24 bits of Knuth's multiplicative hash.
fn random_time(seed: u32) -> f32 {
    let hash = seed.wrapping_mul(2_654_435_761);
    (hash >> 8) as f32 / (1 << 24) as f32
}

/// One joint, and one clip whose keys are spread over a second.
fn one_track_model(keys: usize) -> Result<Model> {
    let mut builder = ModelBuilder::new();
    let joint = builder.add_joint("", None, Transform::IDENTITY)?;

    let times: Vec<f32> = (0..keys).map(|key| key as f32 / keys as f32).collect();
    let translations: Vec<Vec3> = (0..keys).map(|key| Vec3::X * key as f32).collect();
    let mut clip = ClipBuilder::new();
    clip.add_translation(joint, Interpolation::Linear, &times, &translations);

    builder.add_clip("", clip)?;
    Ok(builder.build())
}

fn deform_ms(sheet: &Model, active_shapes: u32) -> Result<f64> {
    let mut grid = Grid::new(sheet, 1)?;
    let id = grid.first_instance()?;

    // The weights change in every run, so that no result can be reused.
    let mut active_weight = 0.0;
    fastest_ms(9, || {
        active_weight += 0.1;
        let instance = grid.scene.instance_mut(id)?;
        for shape in 0..BLEND_SHAPES {
            let weight = if shape < active_shapes { active_weight } else { 0.0 };
            instance.set_morph_weight(shape as usize, weight)?;
        }
        black_box(instance.deformed()?);
        Ok(())
    })
}
