//! Writes a posed model as an OBJ file, read back from the chosen bone path.

mod common;

use anyhow::{Context, Result};
use common::flags::{self, Bones, ModelFlags, RenderFlags};
use common::{canvas::Stage, output};
use rigl::glam::{Mat4, Vec3};
use rigl::{Aabb, Batch, Deformed, FrameStats, Model, Scene, Topology, Wrap};
use serde_json::json;
use std::io::Write;
use std::path::PathBuf;

/// Writes a posed model as world-space triangles, and prints a JSON report.
#[derive(clap::Parser)]
#[command(name = "bake")]
struct Flags {
    /// A .gltf, .glb, .vrm or .obj file [default: a built-in character]
    model: Option<PathBuf>,
    /// The file to write
    #[arg(long, value_name = "F.obj")]
    out: PathBuf,
    /// The time in the clip, clamped to it; without --clip, the rest pose is written
    #[arg(long, value_name = "SECONDS", default_value = "0", value_parser = flags::seconds, allow_negative_numbers = true)]
    time: f32,
    #[command(flatten)]
    load: ModelFlags,
    #[command(flatten)]
    render: RenderFlags,
}

fn main() -> std::process::ExitCode {
    common::main(bake)
}

fn bake(flags: Flags) -> Result<()> {
    let (model, clip) = ModelFlags { levels_of_detail: false, ..flags.load }.load(flags.model.as_deref())?;
    let mut scene = Scene::new();
    let id = scene.spawn(&model, Mat4::IDENTITY);
    if let Some(clip) = clip {
        scene.instance_mut(id)?.set_wrap(Wrap::Once).play(clip)?.seek(flags.time);
    }
    let (deformed, stats) = if flags.render.bones() == Bones::Cpu {
        (
            scene.instance_mut(id)?.deformed_with(flags.render.config().normals)?.to_vec(),
            FrameStats::default(),
        )
    } else {
        let (stage, _) = Stage::headless([1, 1])?;
        let (mut renderer, name) = (stage.renderer(flags.render.config())?, flags.model.unwrap_or_default());
        (
            renderer.read_back(&mut scene, id).with_context(|| name.display().to_string())?,
            renderer.stats().clone(),
        )
    };
    output::write_file(&flags.out, |file| write_obj(file, &model, &deformed))?;

    let bounds = scene.instance_mut(id)?.bounds();
    let bounds = if bounds.is_empty() { Aabb::from_points([Vec3::ZERO]) } else { bounds };
    let triangles =
        |batch: &Batch| if batch.topology() == Topology::Triangles { batch.indices().len() / 3 } else { 0 };
    let report = json!({
        "bounds": { "min": bounds.min.to_array(), "max": bounds.max.to_array() },
        "vertices": model.batches().map(|batch| batch.positions().len()).sum::<usize>(),
        "triangles": model.batches().map(triangles).sum::<usize>(),
        "batches": model.batches().len(),
        "bones": flags.render.bones_in_use(&stats),
    });
    Ok(writeln!(std::io::stdout(), "{report}")?)
}

fn write_obj(file: &mut dyn Write, model: &Model, deformed: &[Deformed]) -> Result<()> {
    let (mut first_position, mut first_normal) = (1, 1);
    for (batch, Deformed { positions, normals, .. }) in model.batches().zip(deformed) {
        for (keyword, vectors) in [("v", positions), ("vn", normals)] {
            vectors.iter().try_for_each(|Vec3 { x, y, z }| writeln!(file, "{keyword} {x} {y} {z}"))?;
        }
        let (keyword, corners) = match batch.topology() {
            Topology::Points => ("p", 1),
            Topology::Lines => ("l", 2),
            _ => ("f", 3),
        };
        for primitive in batch.indices().chunks_exact(corners) {
            write!(file, "{keyword}")?;
            for index in primitive.iter().map(|&index| index as usize) {
                write!(file, " {}", first_position + index)?;
                if corners == 3 && !normals.is_empty() {
                    write!(file, "//{}", first_normal + index)?;
                }
            }
            writeln!(file)?;
        }
        first_position += positions.len();
        first_normal += normals.len();
    }
    Ok(())
}
