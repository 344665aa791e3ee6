//! Rows on posing, and on the CPU's side of a frame.

use crate::common::measure::{exact_bounds, milliseconds};
use crate::common::runner::TIME_STEP;
use crate::harness::{Harness, fastest_ms, print_row};
use crate::scenes::Grid;
use anyhow::Result;
use rigl::glam::Vec3;
use rigl::{Aabb, Config, Instance, Lod, Model, RayonPool};
use std::hint::black_box;
use std::time::{Duration, Instant};

/// The instances in the rows that give a time for each joint.
const CROWD_SIZE: u32 = 2000;
/// An error, in pixels, that allows the coarsest level of detail.
const ANY_ERROR: f32 = 99.0;

/// What may shorten the CPU's side of a frame.
#[derive(Clone, Copy, PartialEq)]
enum Speedup {
    None,
    ReducedRig,
    Tables,
    Threads,
}

pub fn print_rows(harness: &Harness) -> Result<()> {
    let model = harness.load()?;
    print_bounding_row(&model)?;
    print_blending_rows(harness, &model)?;
    print_garment_row(harness, &model)?;
    print_spring_row(harness, &model)?;
    print_culling_row(harness, &model)
}

fn print_bounding_row(model: &Model) -> Result<()> {
    let by_vertices = pose_and_bound_us(model, exact_bounds)?;
    let by_joint_boxes = pose_and_bound_us(model, |instance| Ok(instance.bounds()))?;
    print_row(
        "Posing and bounding by the software deformer, against by joint boxes",
        "µs",
        by_vertices,
        by_joint_boxes,
    );
    Ok(())
}

fn pose_and_bound_us(model: &Model, bound: fn(&mut Instance) -> rigl::Result<Aabb>) -> Result<f64> {
    // A thousand, so that milliseconds for all are microseconds for one.
    const POSES: u32 = 1000;

    let mut grid = Grid::new(model, 1)?;
    let id = grid.first_instance()?;
    fastest_ms(9, || {
        for pose in 0..POSES {
            let instance = grid.scene.instance_mut(id)?;
            instance.seek(pose as f32 * 1e-3);
            black_box(bound(instance)?);
        }
        Ok(())
    })
}

fn print_blending_rows(harness: &Harness, model: &Model) -> Result<()> {
    let reduced = cpu_ms(harness, blending_grid(model)?, Speedup::ReducedRig)?;
    let tables = cpu_ms(harness, blending_grid(model)?, Speedup::Tables)?;
    print_row("The CPU side of far blends on a reduced rig, against from tables", "ms", reduced, tables);

    let threads = cpu_ms(harness, blending_grid(model)?, Speedup::Threads)?;
    print_row("Far blends on a reduced rig on one thread, against on every core", "ms", reduced, threads);
    Ok(())
}

/// A grid whose instances blend the first two clips equally.
fn blending_grid(model: &Model) -> Result<Grid> {
    let mut grid = Grid::new(model, CROWD_SIZE)?;
    for instance in grid.scene.instances_mut() {
        instance.blend(&[(0, 1.0), (1, 1.0)])?;
    }
    Ok(grid)
}

/// Each garment is a whole copy of the model, so that it uses every joint.
fn print_garment_row(harness: &Harness, model: &Model) -> Result<()> {
    const WEARERS: u32 = 500;
    const OUTFITS: [[&str; 3]; 2] = [["hat", "coat", "boots"], ["helmet", "armour", "greaves"]];

    let mut dressed = model.clone();
    for garment in OUTFITS.as_flattened() {
        dressed = dressed.with_garment(garment, model)?;
    }

    let mut grid = Grid::new(&dressed, WEARERS)?;
    for (instance, not_worn) in grid.scene.instances_mut().zip(OUTFITS.iter().cycle()) {
        for &garment in not_worn {
            instance.set_part_visible(garment, false)?;
        }
    }

    let with_garments = cpu_ms(harness, grid, Speedup::None)?;
    let bare = cpu_ms(harness, Grid::new(model, WEARERS)?, Speedup::None)?;
    print_row(
        "The CPU side for 500 that wear three of six garments, against bare ones",
        "ms",
        with_garments,
        bare,
    );
    Ok(())
}

/// A model that has no springs gets one on every joint.
fn print_spring_row(harness: &Harness, model: &Model) -> Result<()> {
    const INSTANCES: u32 = 500;

    let model =
        if model.springs().is_empty() { &model.with_springs(&[model.spring_chain(0)?])? } else { model };
    let mut swinging = Grid::new(model, INSTANCES)?;
    for instance in swinging.scene.instances_mut() {
        instance.set_wind(Vec3::X)?;
    }

    let mut stiff = Grid::new(model, INSTANCES)?;
    for instance in stiff.scene.instances_mut() {
        instance.set_springs(false);
    }

    let joints: usize = model.springs().iter().map(|chain| chain.joints.len()).sum();
    let ns_per_joint = |ms: f64| 1e6 * ms / (f64::from(INSTANCES) * joints as f64);
    let with_springs = ns_per_joint(cpu_ms(harness, swinging, Speedup::None)?);
    let without = ns_per_joint(cpu_ms(harness, stiff, Speedup::None)?);
    print_row(
        &format!("The CPU side for each of {joints} spring joints, against with springs off"),
        "ns",
        with_springs,
        without,
    );
    Ok(())
}

fn print_culling_row(harness: &Harness, model: &Model) -> Result<()> {
    const IN_VIEW: u32 = 10_000;
    const HIDDEN_PER_VISIBLE: u32 = 99;

    let scattered = cpu_ms(harness, Grid::with_hidden(model, IN_VIEW, HIDDEN_PER_VISIBLE)?, Speedup::Tables)?;
    let alone = cpu_ms(harness, Grid::new(model, IN_VIEW)?, Speedup::Tables)?;
    print_row(
        "The CPU side for 10,000 far ones in view, scattered among 1,000,000, against alone",
        "ms",
        scattered,
        alone,
    );
    Ok(())
}

/// The CPU's side of the fastest frame. Drawing is not timed.
fn cpu_ms(harness: &Harness, mut grid: Grid, speedup: Speedup) -> Result<f64> {
    const FRAMES: usize = 13;

    let mut config = Config::default();
    if speedup != Speedup::Tables {
        config.animation_table_bytes = 0;
    }
    let mut renderer = harness.canvas.renderer(config)?;
    if speedup == Speedup::Threads {
        renderer.set_job_pool(Some(Box::new(RayonPool::default())));
    }

    if speedup != Speedup::None {
        grid.view.lod = Some(Lod::new(&grid.view, harness.canvas.size.height, ANY_ERROR));
    }

    let mut fastest = Duration::MAX;
    for _ in 0..FRAMES {
        let started = Instant::now();
        grid.scene.advance(TIME_STEP);
        let advance_time = started.elapsed();

        renderer.draw(&mut grid.scene, &grid.view)?;
        harness.context.finish();
        fastest = fastest.min(advance_time + renderer.stats().cpu_time);
    }

    renderer.destroy();
    Ok(milliseconds(fastest))
}
