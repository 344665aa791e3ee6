//! Shows one model.

#[path = "../common/mod.rs"]
mod common;

use anyhow::Result;
use common::camera::Orbit;
use common::flags::{ModelFlags, RenderFlags};
use common::stage::{BACKGROUND, Show, Stage, StageFlags};
use rigl::glam::Mat4;
use rigl::{Renderer, Scene};
use std::path::PathBuf;
use winit::event::WindowEvent;

/// Shows a model. Drag to orbit, drag with the right button to pan, and scroll to zoom.
#[derive(clap::Parser)]
#[command(name = "viewer")]
struct Flags {
    /// A .gltf, .glb, .vrm or .obj file [default: a built-in character]
    model: Option<PathBuf>,
    #[command(flatten)]
    load: ModelFlags,
    #[command(flatten)]
    render: RenderFlags,
    #[command(flatten)]
    stage: StageFlags,
}

struct Viewer {
    scene: Scene,
    renderer: Renderer,
    camera: Orbit,
}

fn main() -> std::process::ExitCode {
    common::main(|flags: Flags| {
        let (model, clip) = flags.load.load(flags.model.as_deref())?;
        let mut scene = Scene::new();
        let id = scene.spawn(&model, Mat4::IDENTITY);
        if let Some(clip) = clip.or(model.clips().find(0).ok()) {
            scene.instance_mut(id)?.play(clip)?.seek(flags.stage.time);
        }
        let bounds = scene.instance_mut(id)?.bounds();
        StageFlags { time: 0.0, ..flags.stage }.run("rigl viewer", |stage| {
            Ok(Viewer {
                scene,
                renderer: stage.renderer(flags.render.config())?,
                camera: Orbit::framing(bounds, stage.aspect()),
            })
        })
    })
}

impl Show for Viewer {
    fn frame(&mut self, stage: &Stage, seconds: f32) -> Result<()> {
        self.scene.advance(seconds);
        stage.clear(BACKGROUND);
        Ok(self.renderer.draw(&mut self.scene, &self.camera.view(stage.aspect()))?)
    }

    fn event(&mut self, stage: &Stage, event: &WindowEvent) {
        self.camera.event(stage, event);
    }
}
