//! Writes a posed model as an OBJ file, read back from the chosen bone path.

mod common;

use anyhow::{Context, Result};
use common::canvas::{Canvas, ContextFlags, Size};
use common::flags::{self, Bones, RenderFlags};
use common::model_flags::ModelFlags;
use common::{output, runner};
use rigl::glam::{Mat4, Vec3};
use rigl::{Aabb, Batch, Deformed, Instance, InstanceId, Model, Scene, Topology, Wrap};
use serde_json::{Value, json};
use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;

/// Writes a posed model as world-space triangles, and prints a JSON report.
#[derive(clap::Parser)]
#[command(name = "bake")]
struct Flags {
    /// A glTF, VRM, FBX, OBJ, BVH, VRML, X3D or .fdp file [default: a built-in character]
    model: Option<PathBuf>,
    /// The file to write
    #[arg(long, value_name = "F.obj")]
    out: PathBuf,
    /// The time in the clip, clamped to it; without --clip, the rest pose is written
    #[arg(long, value_name = "SECONDS", default_value = "0")]
    #[arg(value_parser = flags::parse_seconds, allow_negative_numbers = true)]
    time: f32,
    /// Add each joint's name and model-space position to the report
    #[arg(long)]
    joints: bool,
    #[command(flatten)]
    load: ModelFlags,
    #[command(flatten)]
    render: RenderFlags,
    #[command(flatten)]
    context: ContextFlags,
}

/// An instance's deformed batches, and where the bones for them were.
struct Baked {
    batches: Vec<Deformed>,
    bones: Bones,
}

fn main() -> ExitCode {
    runner::main(bake)
}

fn bake(flags: Flags) -> Result<()> {
    let path = flags.model.as_deref();
    let model = flags.load.load(path)?;

    let mut scene = Scene::new();
    let id = scene.spawn(&model, Mat4::IDENTITY);
    if let Some(clip) = flags.load.find_clip(&model, path)? {
        scene.instance_mut(id)?.set_wrap(Wrap::Once).play(clip)?.seek(flags.time);
    }

    let baked = match flags.render.bones {
        Some(Bones::Cpu) => deform_on_cpu(&flags, &mut scene, id)?,
        _ => deform_on_gpu(&flags, &mut scene, id)?,
    };
    let instance = scene.instance_mut(id)?;
    let shown_parts = model.parts().iter().map(|(part, _)| instance.shows_part(part));
    let shown_parts: Vec<bool> = shown_parts.collect::<rigl::Result<_>>()?;
    output::write_file(&flags.out, |file| write_obj(file, &model, &baked.batches, &shown_parts))?;

    let mut report = report(&model, instance.bounds(), &flags::spelling(&baked.bones));
    if flags.joints {
        report["joints"] = joint_positions(&model, instance)?.into();
    }
    writeln!(std::io::stdout(), "{report}")?;
    Ok(())
}

/// `[name, x, y, z]` for each joint.
fn joint_positions(model: &Model, instance: &mut Instance) -> Result<Vec<Value>> {
    let mut rows = Vec::new();
    for (joint, name) in model.joints().iter() {
        let position = instance.joint_transform(joint)?.w_axis;
        rows.push(json!([name, position.x, position.y, position.z]));
    }
    Ok(rows)
}

fn deform_on_cpu(flags: &Flags, scene: &mut Scene, id: InstanceId) -> Result<Baked> {
    let normals = flags.render.config().normals;
    let batches = scene.instance_mut(id)?.deformed_with(normals)?.to_vec();
    Ok(Baked { batches, bones: Bones::Cpu })
}

fn deform_on_gpu(flags: &Flags, scene: &mut Scene, id: InstanceId) -> Result<Baked> {
    let (canvas, _) = Canvas::headless(Size::new(1, 1), flags.context)?;
    let mut renderer = canvas.renderer(flags.render.config())?;

    let path = flags.model.clone().unwrap_or_default();
    let batches = renderer.read_back(scene, id).with_context(|| path.display().to_string())?;
    Ok(Baked { batches, bones: Bones::in_use(&renderer) })
}

fn report(model: &Model, bounds: Aabb, bones: &str) -> Value {
    let bounds = if bounds.is_empty() { Aabb::from_points([Vec3::ZERO]) } else { bounds };
    let vertices: usize = model.batches().map(|batch| batch.positions().len()).sum();
    let triangle_batches = model.batches().filter(|batch| batch.topology() == Topology::Triangles);
    let triangles: usize = triangle_batches.map(|batch| batch.indices().len() / 3).sum();

    json!({
        "bounds": { "min": bounds.min.to_array(), "max": bounds.max.to_array() },
        "vertices": vertices,
        "triangles": triangles,
        "batches": model.batches().len(),
        "bones": bones,
    })
}

/// A part that the pose hides keeps its vertices, and loses its primitives.
fn write_obj(file: &mut dyn Write, model: &Model, batches: &[Deformed], shown_parts: &[bool]) -> Result<()> {
    // OBJ counts from 1, through the whole file.
    let mut first_position = 1;
    let mut first_normal = 1;

    for (batch, Deformed { positions, normals, .. }) in model.batches().zip(batches) {
        write_vectors(file, "v", positions)?;
        write_vectors(file, "vn", normals)?;

        let has_normals = batch.topology() == Topology::Triangles && !normals.is_empty();
        write_primitives(file, batch, shown_parts, first_position, has_normals.then_some(first_normal))?;

        first_position += positions.len();
        first_normal += normals.len();
    }
    Ok(())
}

fn write_vectors(file: &mut dyn Write, keyword: &str, vectors: &[Vec3]) -> Result<()> {
    for Vec3 { x, y, z } in vectors {
        writeln!(file, "{keyword} {x} {y} {z}")?;
    }
    Ok(())
}

fn write_primitives(
    file: &mut dyn Write,
    batch: &Batch,
    shown_parts: &[bool],
    first_position: usize,
    first_normal: Option<usize>,
) -> Result<()> {
    let (keyword, corners) = match batch.topology() {
        Topology::Points => ("p", 1),
        Topology::Lines => ("l", 2),
        _ => ("f", 3),
    };
    for (number, primitive) in batch.indices().chunks_exact(corners).enumerate() {
        if batch.source_polygon(number).is_some_and(|(part, _)| !shown_parts[part.index()]) {
            continue;
        }
        write!(file, "{keyword}")?;
        for &index in primitive {
            write!(file, " {}", first_position + index as usize)?;
            if let Some(first_normal) = first_normal {
                write!(file, "//{}", first_normal + index as usize)?;
            }
        }
        writeln!(file)?;
    }
    Ok(())
}
