//! Times the parts of rigl, each against its alternative in the same run.

#[path = "../common/mod.rs"]
mod common;

use anyhow::{Context, Result};
use common::canvas::{STEP, Stage};
use rigl::glam::{Mat4, Vec3, Vec4, vec3};
use rigl::*;
use std::hint::black_box;
use std::path::PathBuf;
use std::time::Instant;

/// Prints a Markdown table of timings. Each is the fastest of several runs.
#[derive(clap::Parser)]
#[command(name = "bench")]
struct Flags {
    /// A character with two clips or more [default: a built-in one]
    model: Option<PathBuf>,
    /// How many instances the drawing rows use
    #[arg(long, default_value = "100")]
    count: u32,
}

/// The fastest run in milliseconds, since other work on the machine only ever adds time.
fn fastest(runs: usize, mut work: impl FnMut() -> Result<()>) -> Result<f64> {
    (0..runs).try_fold(f64::INFINITY, |best, _| {
        let started = Instant::now();
        work().map(|()| best.min(started.elapsed().as_secs_f64() * 1e3))
    })
}

fn row(what: &str, unit: &str, a: f64, b: f64) {
    println!("| {what} | {unit} | {a:.2} | {b:.2} | {:.2} |", a / b);
}

/// What may shorten the CPU's side of a frame.
#[derive(Clone, Copy, PartialEq)]
enum Aid {
    None,
    SlowUpdates,
    Threads,
}

struct Bench {
    flags: Flags,
    stage: Stage,
    context: std::rc::Rc<Headless>,
}

fn main() -> std::process::ExitCode {
    common::main(|flags: Flags| {
        let (stage, context) = Stage::headless([1280, 720])?;
        let bench = Bench { flags, stage, context };
        println!("| A against B | Unit | A | B | A / B |\n|---|---|---|---|---|");
        bench.building()?;
        bench.sampling()?;
        bench.posing()?;
        bench.drawing()
    })
}

impl Bench {
    fn load(&self, change: impl FnOnce(&mut BuildOptions)) -> Result<Model> {
        let mut options = LoadOptions::default();
        change(&mut options.build);
        Ok(self.flags.model.as_ref().map_or_else(
            || common::character::build(options.build.clone()),
            |path| Model::load_with(path, &options),
        )?)
    }

    fn building(&self) -> Result<()> {
        let load = |levels| fastest(3, || self.load(|options| options.levels_of_detail = levels).map(drop));
        row("Loading with levels of detail, without", "ms", load(true)?, load(false)?);
        let build = |side| fastest(3, || sheet(side, 0, 1, false).map(drop));
        row("Building 1,000,000 polygons, 500,000", "ms", build(1000)?, build(707)?);
        Ok(())
    }

    fn sampling(&self) -> Result<()> {
        let search = |keys: usize| {
            let (mut builder, mut clip, mut pose) =
                (ModelBuilder::new(), ClipBuilder::new(), Pose::default());
            let (times, values): (Vec<_>, Vec<_>) =
                (0..keys).map(|key| (key as f32 / keys as f32, Vec3::X * key as f32)).unzip();
            clip.add_translation(
                builder.add_joint("", None, Transform::IDENTITY)?,
                Interpolation::Linear,
                &times,
                &values,
            );
            builder.add_clip("", clip)?;
            let model = builder.build();
            fastest(5, || {
                Ok((0..1_000_000u32).try_for_each(|i| {
                    model.sample_clip(
                        0,
                        (i.wrapping_mul(2_654_435_761) >> 8) as f32 / 16_777_216.0,
                        &mut pose,
                    )
                })?)
            })
        };
        row("A sample at a random time among 10,000 keys, among 10", "ns", search(10_000)?, search(10)?);

        let face = sheet(150, 50, 1, false)?;
        let deform = |active: usize| {
            let (mut scene, _) = grid(&face, 1, 0)?;
            let id = scene.instances().next().context("no instance")?.id();
            let mut weight = 0.0;
            fastest(9, || {
                let instance = scene.instance_mut(id)?;
                weight += 0.1;
                (0..50).try_for_each(|shape| {
                    instance.set_morph_weight(shape, weight * f32::from(shape < active)).map(drop)
                })?;
                Ok(_ = black_box(instance.deformed()?))
            })
        };
        row(
            "The software deformer on 22,801 vertices with 50 blend shapes active, 1",
            "ms",
            deform(50)?,
            deform(1)?,
        );
        Ok(())
    }

    fn posing(&self) -> Result<()> {
        let model = self.load(|_| {})?;
        let (mut scene, _) = grid(&model, 1, 0)?;
        let id = scene.instances().next().context("no instance")?.id();
        let mut posed = |then: fn(&mut Instance) -> rigl::Result<Aabb>| {
            fastest(9, || {
                Ok((0..1000).try_for_each(|step| {
                    then(scene.instance_mut(id)?.seek(step as f32 * 1e-3)).map(|bounds| _ = black_box(bounds))
                })?)
            })
        };
        let from_vertices = posed(|one| {
            Ok(Aabb::from_points(one.deformed()?.iter().flat_map(|batch| &batch.positions).copied()))
        })?;
        row(
            "Posing and bounding by the software deformer, by joint boxes",
            "µs",
            from_vertices,
            posed(|one| Ok(one.bounds()))?,
        );

        let per_joint = |blends: bool, aid: Aid| {
            let (mut scene, view) = grid(&model, 2000, 0)?;
            for instance in scene.instances_mut().filter(|_| blends) {
                instance.blend(&[(0, 1.0), (1, 1.0)])?;
            }
            anyhow::Ok(self.cpu_ms((scene, view), aid)? * 1e6 / 2000.0 / model.joints().len() as f64)
        };
        let blended = per_joint(true, Aid::None)?;
        row(
            "A frame's CPU side for a two-clip blend, for one clip",
            "ns a joint",
            blended,
            per_joint(false, Aid::None)?,
        );
        row(
            "That blend updated every frame, every fourth",
            "ns a joint",
            blended,
            per_joint(true, Aid::SlowUpdates)?,
        );
        row("That blend on one thread, on every core", "ns a joint", blended, per_joint(true, Aid::Threads)?);
        let among = |hidden| self.cpu_ms(grid(&model, 10_000, hidden)?, Aid::None);
        row("The CPU side for 10,000 in view, scattered among 1,000,000, alone", "ms", among(99)?, among(0)?);
        Ok(())
    }

    /// Only the CPU's share is timed, so the coarsest level keeps the run short.
    fn cpu_ms(&self, (mut scene, mut view): (Scene, View), aid: Aid) -> Result<f64> {
        let (mut renderer, mut times) = (self.stage.renderer(Config::default())?, Vec::new());
        renderer.set_job_pool((aid == Aid::Threads).then(|| Box::new(RayonPool::default()) as _));
        view.lod = Some(
            Lod::new(&view, 720, 99.0)
                .with_slow_updates(if aid == Aid::SlowUpdates { 99.0 } else { 0.0 }, 4.0 * STEP),
        );
        for _ in 0..13 {
            let started = Instant::now();
            scene.advance(STEP);
            let advancing = started.elapsed();
            renderer.draw(&mut scene, &view)?;
            self.context.finish();
            times.push(advancing + renderer.stats().cpu_time);
        }
        renderer.destroy();
        times.sort();
        Ok(times[0].as_secs_f64() * 1e3)
    }

    /// A frame of one shaded pass after `passes - 1` depth passes.
    fn frame_ms(&self, model: &Model, passes: usize, change: impl FnOnce(&mut Config)) -> Result<f64> {
        let mut config = Config::default();
        config.shading = Shading::Lambert;
        change(&mut config);
        let ((mut scene, view), mut renderer) =
            (grid(model, self.flags.count, 0)?, self.stage.renderer(config)?);
        let time = fastest(15, || {
            scene.advance(STEP);
            self.context.clear(Vec4::ZERO);
            let mut frame = renderer.frame();
            (1..=passes).try_for_each(|pass| {
                frame.draw(&mut scene, &view, &if pass < passes { Pass::depth() } else { Pass::opaque() })
            })?;
            self.context.finish();
            Ok(())
        });
        renderer.destroy();
        time
    }

    fn drawing(&self) -> Result<()> {
        let (model, plainly) = (self.load(|_| {})?, |model: &Model| self.frame_ms(model, 1, |_| {}));
        let plain = plainly(&model)?;
        row(
            "Float vertices and weights, packed",
            "ms",
            plainly(&self.load(|options| options.vertex_format = VertexFormat::Float)?)?,
            plain,
        );
        row("Strips, lists", "ms", plainly(&self.load(|options| options.strips = true)?)?, plain);
        row(
            "A texture array, 16 batches",
            "ms",
            plainly(&sheet(32, 0, 16, true)?)?,
            plainly(&sheet(32, 0, 16, false)?)?,
        );
        row(
            "50 blend shapes active on the GPU, none",
            "ms",
            plainly(&sheet(50, 50, 1, false)?)?,
            plainly(&sheet(50, 0, 1, false)?)?,
        );
        row(
            "Accurate normals, standard",
            "ms",
            self.frame_ms(&model, 1, |config| config.normals = Normals::Accurate)?,
            plain,
        );
        let has_compute = self.stage.renderer(Config::default())?.capabilities().compute;
        for passes in [1, 2, 5] {
            let direct = self.frame_ms(&model, passes, |_| {})?;
            for method in
                [SkinMethod::Feedback, SkinMethod::Compute].into_iter().take(1 + usize::from(has_compute))
            {
                let cached = self.frame_ms(&model, passes, |config| {
                    (config.skin_once, config.skin_method) = (true, Some(method))
                })?;
                row(&format!("Skinned once by {method:?}, directly; passes: {passes}"), "ms", cached, direct);
            }
        }
        Ok(())
    }
}

/// Instances at different times and a view of them all, with `hidden` more out of sight after each.
fn grid(model: &Model, count: u32, hidden: u32) -> Result<(Scene, View)> {
    let (mut scene, side, size) = (Scene::new(), count.isqrt() + 1, model.bounds().diagonal());
    for (index, copy) in (0..count).flat_map(|index| (0..=hidden).map(move |copy| (index, copy))) {
        let cell = vec3((index % side) as f32, 0.0, (index / side + 9 * side * copy) as f32);
        let id = scene.spawn(model, Mat4::from_translation(cell * size));
        if !model.clips().is_empty() {
            scene.instance_mut(id)?.play(0)?.seek(index as f32 * 0.37);
        }
    }
    let middle = vec3(0.5, 0.0, 0.5) * side as f32 * size;
    Ok((scene, common::camera::Orbit::new(middle + vec3(0.0, 1.6, 2.2) * middle.x, middle).view(16.0 / 9.0)))
}

/// A wavy square of quads, with blend shapes that each move a fifth of it, in stripes of different textures.
fn sheet(side: u32, shapes: u32, textures: u32, texture_arrays: bool) -> Result<Model> {
    let mut options = BuildOptions::default();
    (options.texture_arrays, options.levels_of_detail) = (texture_arrays, false);
    let (mut builder, row) = (ModelBuilder::with_options(options), side + 1);
    let mut mesh = PolygonMesh::new(
        (0..row * row)
            .map(|index| vec3((index % row) as f32, (index / row) as f32, (index as f32).sin()))
            .collect(),
    );
    (0..side * side).for_each(|cell| {
        mesh.add_polygon(&[0, 1, row + 1, row].map(|corner| cell + cell / side + corner), 1)
    });
    for shape in 0..shapes {
        mesh.morphs.push(MorphTarget::new(
            builder.add_morph("", 0.02)?,
            (shape % 5..row * row).step_by(5).map(|vertex| (vertex, Vec3::Z)),
        ));
    }
    let (part, material) = (builder.add_part(""), builder.add_material("", Material::default())?);
    let images =
        (0..textures).map(|_| Image::from_rgba(16, 16, vec![255; 1024])).collect::<rigl::Result<Vec<_>>>()?;
    let styles = Vec::from_iter(
        (0..side * side)
            .map(|cell| (material, images[(cell / side * textures / side) as usize].clone()).into()),
    );
    builder.add_polygons(part, Binding::Static, &styles, mesh)?;
    Ok(builder.build())
}
