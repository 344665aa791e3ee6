//! A face driven by MPEG-4 facial animation parameters.

#[path = "../common/mod.rs"]
mod common;
mod head;

use anyhow::Result;
use common::camera::Orbit;
use common::canvas::{BACKGROUND, Show, Stage, StageFlags};
use common::flags::{ModelFlags, RenderFlags};
use rigl::glam::Mat4;
use rigl::{FaceDefinition, FapAnimation, Faps, InstanceId, Renderer, Scene};
use std::path::PathBuf;
use winit::event::WindowEvent;

/// A face that talks, blinks and looks around; or real FAP data on a model of yours.
#[derive(clap::Parser)]
#[command(name = "face")]
struct Flags {
    /// A .gltf, .glb, .vrm or .obj file [default: a built-in head]
    #[arg(requires = "fdp")]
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
    stage: StageFlags,
}

struct Face {
    renderer: Renderer,
    scene: Scene,
    id: InstanceId,
    camera: Orbit,
    /// `None` while a file plays.
    chatter_time: Option<f32>,
}

fn main() -> std::process::ExitCode {
    common::main(|flags: Flags| {
        let mut model = match &flags.fdp {
            Some(fdp) => flags.load.load(flags.model.as_deref())?.0.with_face(&FaceDefinition::load(fdp)?)?,
            None => head::build()?,
        };
        if let Some(fap) = &flags.fap {
            model = model.with_fap_clip("fap", &FapAnimation::load(fap)?)?;
        }
        let mut scene = Scene::new();
        let (id, time) = (scene.spawn(&model, Mat4::IDENTITY), flags.stage.time);
        if flags.fap.is_some() {
            scene.instance_mut(id)?.play(model.clips().len() - 1)?.seek(time);
        }
        StageFlags { time: 0.0, ..flags.stage }.run("rigl face", |stage| {
            let mut camera = Orbit::framing(model.bounds(), stage.aspect());
            (camera.yaw, camera.pitch, camera.distance) = (0.1, 0.0, 0.8 * camera.distance);
            Ok(Face {
                renderer: stage.renderer(flags.render.config())?,
                scene,
                id,
                camera,
                chatter_time: flags.fap.is_none().then_some(time),
            })
        })
    })
}

fn chatter(time: f32) -> rigl::Result<Faps> {
    let (wave, mut faps) = (|rate: f32| (time * rate).sin(), Faps::default());
    let blink = (1.0 - ((time % 3.0) - 2.0).abs() / 0.12).max(0.0);
    faps.set(3, 300.0 * (wave(11.0) + 0.5 * wave(4.3) + 0.3).max(0.0))?;
    for right in 0..2 {
        faps.set(6 + right, 60.0 * wave(7.0))?.set(12 + right, 150.0 + 120.0 * wave(0.9))?;
        faps.set(19 + right, 950.0 * blink)?.set(31 + right, 130.0 * wave(1.7))?;
        faps.set(23 + right, 35_000.0 * wave(1.1))?.set(25 + right, 12_000.0 * wave(0.7))?;
    }
    faps.set(48, 6_000.0 * wave(1.3))?.set(49, 22_000.0 * wave(0.8))?.set(50, 5_000.0 * wave(0.5))?;
    Ok(faps)
}

impl Show for Face {
    fn frame(&mut self, stage: &Stage, seconds: f32) -> Result<()> {
        self.scene.advance(seconds);
        if let Some(time) = &mut self.chatter_time {
            *time += seconds;
            self.scene.instance_mut(self.id)?.set_faps(&chatter(*time)?)?;
        }
        stage.clear(BACKGROUND);
        Ok(self.renderer.draw(&mut self.scene, &self.camera.view(stage.aspect()))?)
    }

    fn event(&mut self, stage: &Stage, event: &WindowEvent) {
        self.camera.event(stage, event);
    }
}
