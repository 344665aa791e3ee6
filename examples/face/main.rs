//! A face driven by MPEG-4 facial animation parameters.

#[path = "../common/mod.rs"]
mod common;
mod fap;
mod head;

use anyhow::{Context, Result};
use common::camera::Orbit;
use common::canvas::{BACKGROUND, Canvas};
use common::example::Example;
use common::flags::{CanvasFlags, RenderFlags};
use common::model_flags::{ModelFlags, has_extension};
use common::runner;
use rigl::glam::Mat4;
use rigl::{FaceDefinition, FapAnimation, Faps, InstanceId, Model, Renderer, Scene};
use std::path::PathBuf;
use std::process::ExitCode;
use winit::event::WindowEvent;

/// A face that talks, blinks and looks around; or real FAP data on a model of yours.
#[derive(clap::Parser)]
#[command(name = "face")]
struct Flags {
    /// An Xface head's .fdp, a VRM or ARKit-style avatar, or a model file to go with --fdp [default: a built-in head]
    model: Option<PathBuf>,
    /// The model's feature points
    #[arg(long, value_name = "F.fdp", requires = "model")]
    fdp: Option<PathBuf>,
    /// An animation to play [default: made-up chatter]
    #[arg(long, value_name = "F.fap")]
    fap: Option<PathBuf>,
    #[command(flatten)]
    load: ModelFlags,
    #[command(flatten)]
    render: RenderFlags,
    #[command(flatten)]
    canvas: CanvasFlags,
}

struct Face {
    renderer: Renderer,
    scene: Scene,
    id: InstanceId,
    camera: Orbit,
    /// `None` while a file plays.
    chatter_time: Option<f32>,
}

fn main() -> ExitCode {
    runner::main(run)
}

fn run(flags: Flags) -> Result<()> {
    let mut model = load_face(&flags)?;
    if let Some(path) = &flags.fap {
        let animation = FapAnimation::load(path)?;
        model = model.with_fap_clip("fap", &animation)?;
    }
    runner::run("rigl face", &flags.canvas.without_time(), |canvas| Face::new(canvas, &flags, &model))
}

/// The model with its feature points, or the built-in head.
fn load_face(flags: &Flags) -> Result<Model> {
    let Some(model_path) = &flags.model else { return Ok(head::build()?) };
    let path = flags.model.as_deref();
    let model = flags.load.load(path)?;
    // The face plays no clip of the model's, but a wrong `--clip` is still reported.
    flags.load.find_clip(&model, path)?;

    if has_extension(model_path, "fdp") && flags.fdp.is_none() {
        return Ok(model);
    }
    let Some(definition_path) = &flags.fdp else {
        return model
            .with_standard_face()
            .with_context(|| format!("{}, with no --fdp", model_path.display()));
    };
    let definition = FaceDefinition::load(definition_path)?;
    Ok(model.with_face(&definition)?)
}

impl Face {
    /// Under `--fap`, the model's last clip must be that animation.
    fn new(canvas: &Canvas, flags: &Flags, model: &Model) -> Result<Self> {
        let mut scene = Scene::new();
        let id = scene.spawn(model, Mat4::IDENTITY);

        let time = flags.canvas.time;
        let plays_file = flags.fap.is_some();
        if plays_file {
            let last_clip = model.clips().len() - 1;
            scene.instance_mut(id)?.play(last_clip)?.seek(time);
        }
        let chatter_time = if plays_file { None } else { Some(time) };

        let mut camera = Orbit::framing(model.bounds(), canvas.aspect());
        camera.yaw = 0.1 + model.forward().x.atan2(model.forward().z);
        camera.pitch = 0.0;
        camera.distance *= 0.8;

        let renderer = canvas.renderer(flags.render.config())?;
        Ok(Self { renderer, scene, id, camera, chatter_time })
    }
}

impl Example for Face {
    fn frame(&mut self, canvas: &Canvas, seconds: f32) -> Result<()> {
        self.scene.advance(seconds);
        if let Some(time) = &mut self.chatter_time {
            *time += seconds;
            let faps = chatter(*time)?;
            self.scene.instance_mut(self.id)?.set_faps(&faps)?;
        }

        canvas.clear(BACKGROUND);
        let view = self.camera.view(canvas.aspect());
        self.renderer.draw(&mut self.scene, &view)?;
        Ok(())
    }

    fn event(&mut self, canvas: &Canvas, event: &WindowEvent) {
        self.camera.event(canvas, event);
    }
}

/// Made-up talking, blinking and looking around, from sine waves that seldom line up.
fn chatter(time: f32) -> rigl::Result<Faps> {
    let wave = |rate: f32| (time * rate).sin();
    let mut faps = Faps::default();

    let mouth_opening = (wave(11.0) + 0.5 * wave(4.3) + 0.3).max(0.0);
    faps.set(fap::OPEN_JAW, 300.0 * mouth_opening)?;

    for side in [fap::LEFT, fap::RIGHT] {
        faps.set(side.stretch_lip_corner, 60.0 * wave(7.0))?;
        faps.set(side.raise_lip_corner, 150.0 + 120.0 * wave(0.9))?;
        faps.set(side.close_top_eyelid, 950.0 * blink(time))?;
        faps.set(side.raise_inner_eyebrow, 130.0 * wave(1.7))?;
        faps.set(side.yaw_eyeball, 35_000.0 * wave(1.1))?;
        faps.set(side.pitch_eyeball, 12_000.0 * wave(0.7))?;
    }

    faps.set(fap::HEAD_PITCH, 6_000.0 * wave(1.3))?;
    faps.set(fap::HEAD_YAW, 22_000.0 * wave(0.8))?;
    faps.set(fap::HEAD_ROLL, 5_000.0 * wave(0.5))?;
    Ok(faps)
}

/// From 0 for open eyes to 1 for shut ones.
fn blink(time: f32) -> f32 {
    const PERIOD: f32 = 3.0;
    const SHUT_AT: f32 = 2.0;
    const CLOSING_SECONDS: f32 = 0.12;

    let seconds_from_shut = (time % PERIOD - SHUT_AT).abs();
    (1.0 - seconds_from_shut / CLOSING_SECONDS).max(0.0)
}
