//! A grid of characters, each at its own time and speed.

#[path = "../common/mod.rs"]
mod common;

use anyhow::Result;
use common::camera::Orbit;
use common::canvas::{BACKGROUND, STEP, Show, Stage, StageFlags, with_progress};
use common::flags::{self, ModelFlags, RenderFlags};
use rigl::glam::{Mat4, Vec3, vec3};
use rigl::{Aabb, ClipId, Lod, Model, RayonPool, Renderer, Scene, Shading};
use serde_json::json;
use std::path::PathBuf;
use std::time::{Duration, Instant};
use winit::event::WindowEvent;

const WARM_UP_FRAMES: u32 = 10;
const TIMER_FRAMES: u32 = 4;

#[derive(Clone, Copy, clap::ValueEnum)]
enum Viewpoint {
    /// From above, with everyone in sight
    All,
    /// From the middle, with most out of sight
    Inside,
}

/// Draws a grid of characters, each at its own time and speed. The mouse turns the camera, and W, A, S, D, Q
/// and E fly it.
#[derive(clap::Parser)]
#[command(name = "crowd")]
struct Flags {
    /// A .gltf, .glb, .vrm or .obj file [default: a built-in character]
    model: Option<PathBuf>,
    /// How many characters
    #[arg(long, default_value = "400", value_parser = clap::value_parser!(u32).range(1..=20_000_000))]
    count: u32,
    /// Where the camera stands
    #[arg(long, default_value = "all")]
    view: Viewpoint,
    /// Simplify characters for as long as their error stays under this
    #[arg(long, value_name = "PIXELS", value_parser = flags::positive)]
    lod: Option<f32>,
    /// Draw the same meshes frozen in the first pose, through the static program
    #[arg(long = "static")]
    frozen: bool,
    /// How many threads pose
    #[arg(long, default_value = "1", value_parser = clap::value_parser!(u8).range(1..))]
    threads: u8,
    /// Time frames without a window, and print one JSON line
    #[arg(long, conflicts_with = "screenshot")]
    bench: bool,
    /// How many frames to time, after 10 that are not
    #[arg(long, default_value = "30", requires = "bench", value_parser = clap::value_parser!(u32).range(1..))]
    frames: u32,
    #[command(flatten)]
    load: ModelFlags,
    #[command(flatten)]
    render: RenderFlags,
    #[command(flatten)]
    stage: StageFlags,
}

struct Crowd {
    scene: Scene,
    renderer: Renderer,
    camera: Orbit,
    /// The side of the grid, in world units.
    extent: f32,
    lod: Option<f32>,
    advance_time: Duration,
}

fn main() -> std::process::ExitCode {
    common::main(|flags: Flags| {
        let (model, clip) = flags.load.load(flags.model.as_deref())?;
        let clip = clip.or(model.clips().find(0).ok());
        let open = |stage: &Stage| Crowd::new(stage, &flags, &model, clip);
        if flags.bench { bench(&flags, open) } else { flags.stage.run("rigl crowd", open) }
    })
}

impl Crowd {
    fn new(stage: &Stage, flags: &Flags, model: &Model, clip: Option<ClipId>) -> Result<Self> {
        let mut scene = Scene::new();
        let lighting = &mut scene.lighting;
        (lighting.sun, lighting.sky, lighting.ground) =
            (Vec3::splat(0.7), Vec3::splat(0.3), Vec3::splat(0.3));

        let probe = scene.spawn(model, Mat4::IDENTITY);
        let first_pose = scene.instance_mut(probe)?;
        clip.map(|clip| first_pose.play(clip).map(drop)).transpose()?;
        let size =
            Aabb::from_points(first_pose.deformed()?.iter().flat_map(|batch| &batch.positions).copied())
                .diagonal();
        let size = if size > 0.0 { size } else { 1.0 };
        let (model, clip) = if flags.frozen {
            (&first_pose.freeze(flags.load.options().build)?, None)
        } else {
            (model, clip)
        };
        scene.despawn(probe)?;

        let side = f64::from(flags.count).sqrt().ceil() as u32;
        for index in 0..flags.count {
            let offset = |cell: u32| (cell as f32 - (side - 1) as f32 / 2.0) * size;
            let id = scene
                .spawn(model, Mat4::from_translation(vec3(offset(index % side), 0.0, offset(index / side))));
            if let Some(clip) = clip {
                let spread = |ratio: f64| (f64::from(index) * ratio).fract() as f32;
                scene
                    .instance_mut(id)?
                    .play(clip)?
                    .set_speed(0.5 + spread(0.618034))
                    .seek(spread(0.754878) * model.clip_duration(clip)?);
            }
        }

        let extent = side as f32 * size;
        let camera = match flags.view {
            Viewpoint::All => Orbit::new(vec3(0.0, 0.8, 1.1) * extent, Vec3::ZERO),
            Viewpoint::Inside => Orbit::new(Vec3::Y * size, Vec3::NEG_Z * extent / 4.0),
        };
        let mut config = flags.render.config();
        config.shading = Shading::Lambert;
        let mut renderer = stage.renderer(config)?;
        if flags.threads > 1 {
            rayon::ThreadPoolBuilder::new().num_threads(flags.threads.into()).build_global()?;
            renderer.set_job_pool(Some(Box::new(RayonPool::default())));
        }
        Ok(Self { scene, renderer, camera, extent, lod: flags.lod, advance_time: Duration::ZERO })
    }
}

impl Show for Crowd {
    const SAMPLES: u8 = 0;

    fn frame(&mut self, stage: &Stage, seconds: f32) -> Result<()> {
        let started = Instant::now();
        self.scene.advance(seconds);
        self.advance_time = started.elapsed();
        let mut view = self.camera.view_between(stage.aspect(), 0.01 * self.extent, 4.0 * self.extent);
        view.lod = self.lod.map(|pixels| Lod::new(&view, stage.size[1], pixels));
        stage.clear(BACKGROUND);
        self.renderer.draw(&mut self.scene, &view)?;
        if let Some(window) = &stage.window {
            let (visible, count) = (self.renderer.stats().visible, self.scene.instances().len());
            let frame_time = stage.frame_time;
            window.set_title(&format!("rigl crowd: {visible} of {count} in view, {frame_time:.1?} a frame"));
        }
        Ok(())
    }

    fn event(&mut self, stage: &Stage, event: &WindowEvent) {
        self.camera.event(stage, event);
        self.camera.fly(event);
    }
}

fn bench(flags: &Flags, open: impl FnOnce(&Stage) -> Result<Crowd>) -> Result<()> {
    let (stage, headless) = Stage::headless(flags.stage.size)?;
    let mut crowd = open(&stage)?;
    crowd.scene.advance(flags.stage.time);
    let (mut frame_times, mut cpu_times, mut stalls) = (Vec::new(), Vec::new(), 0);
    for frame in with_progress(flags.frames.saturating_add(WARM_UP_FRAMES)) {
        let started = Instant::now();
        crowd.frame(&stage, STEP)?;
        headless.finish();
        if frame >= WARM_UP_FRAMES {
            frame_times.push(started.elapsed());
            cpu_times.push(crowd.advance_time + crowd.renderer.stats().cpu_time);
            stalls += crowd.renderer.stats().stalls;
        }
    }
    let (stats, peak_rss_mb) = (&crowd.renderer.stats().clone(), peak_rss_mb());
    // Timer queries have a cost of their own, so they get frames of their own.
    let mut config = crowd.renderer.config().clone();
    config.gpu_timing = true;
    std::mem::replace(&mut crowd.renderer, stage.renderer(config)?).destroy();
    let mut gpu_times = Vec::new();
    for _ in 0..TIMER_FRAMES {
        crowd.frame(&stage, STEP)?;
        headless.finish();
        gpu_times.extend(crowd.renderer.stats().gpu_time);
    }
    let report = json!({
        "frame_ms": median_ms(frame_times),
        "cpu_ms": median_ms(cpu_times),
        "gpu_ms": median_ms(gpu_times),
        "count": flags.count,
        "visible": stats.visible,
        "draw_calls": stats.draw_calls,
        "triangles": stats.triangles,
        "stalls": stalls,
        "bones": flags.render.bones_in_use(stats),
        "upload": flags::spelling(&flags.render.upload),
        "renderer": crowd.renderer.capabilities().renderer,
        "peak_rss_mb": peak_rss_mb,
    });
    println!("{report}");
    Ok(())
}

fn median_ms(mut times: Vec<Duration>) -> Option<f64> {
    times.sort();
    Some(times.get(times.len() / 2)?.as_micros() as f64 / 1000.0)
}

/// Known on Linux only.
fn peak_rss_mb() -> Option<u64> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    let kilobytes = status.lines().find_map(|line| line.strip_prefix("VmHWM:"))?.split_whitespace().next()?;
    Some((kilobytes.parse::<u64>().ok()? + 512) / 1024)
}
