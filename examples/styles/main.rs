//! One character in five styles. However many passes draw an instance, it is posed once in a frame.

#[path = "../common/mod.rs"]
mod common;
mod hair;
mod multisampled;
mod styles;

use anyhow::{Result, ensure};
use common::camera::Orbit;
use common::canvas::{BACKGROUND, Canvas};
use common::example::Example;
use common::flags::{CanvasFlags, RenderFlags};
use common::shapes::{cuboid, painted, static_model};
use common::{character, runner};
use multisampled::Multisampled;
use rigl::glam::{Mat4, Vec3, Vec4, vec3};
use rigl::{BuildOptions, InstanceId, Lighting, Model, Pass, Renderer, Scene, View};
use std::process::ExitCode;
use winit::event::WindowEvent;

// Views pick instances by these layers.
const ORDINARY: u32 = 1;
const TOON: u32 = 2;
const SEEN_THROUGH_WALLS: u32 = 4;

const SPACING: f32 = 1.05;
const CHARACTER_COUNT: usize = 5;

/// From the left: toon with an outline, x-ray behind a wall, dissolving, fading, and hair by alpha to coverage.
#[derive(clap::Parser)]
#[command(name = "styles")]
struct Flags {
    #[command(flatten)]
    render: RenderFlags,
    #[command(flatten)]
    canvas: CanvasFlags,
}

struct Styles {
    renderer: Renderer,
    target: Multisampled,
    scene: Scene,
    /// In the order of drawing, each with the layers that it draws.
    passes: Vec<(Pass, u32)>,
    dissolving: InstanceId,
    fading: InstanceId,
    camera: Orbit,
    time: f32,
}

fn main() -> ExitCode {
    runner::main(|flags: Flags| {
        runner::run("rigl styles", &flags.canvas, |canvas| Styles::new(canvas, &flags))
    })
}

impl Styles {
    fn new(canvas: &Canvas, flags: &Flags) -> Result<Self> {
        let mut renderer = canvas.renderer(flags.render.config())?;
        let passes = vec![
            (styles::plain(), ORDINARY),
            (styles::x_ray(&mut renderer)?, SEEN_THROUGH_WALLS),
            (styles::plain(), SEEN_THROUGH_WALLS),
            (styles::toon(&mut renderer)?, TOON),
            (styles::outline(&mut renderer)?, TOON),
            (styles::hair(), ORDINARY),
        ];

        let mut scene = Scene::new();
        scene.lighting = Lighting::studio();
        let floor = painted(cuboid(Vec3::NEG_Y * 0.05, vec3(3.2, 0.05, 1.6)), 0xb9bcc2);
        let wall = painted(cuboid(vec3(-0.9 * SPACING, 0.52, 0.55), vec3(0.42, 0.52, 0.05)), 0x59606e);
        scene.spawn(&static_model([floor, wall])?, Mat4::IDENTITY);

        let model = character::build(BuildOptions::default())?;
        spawn_walker(&mut scene, &model, 0, TOON)?;
        spawn_walker(&mut scene, &model, 1, SEEN_THROUGH_WALLS)?;
        let dissolving = spawn_walker(&mut scene, &styles::dissolving(&model)?, 2, ORDINARY)?;
        let fading = spawn_walker(&mut scene, &model, 3, ORDINARY)?;
        let long_haired = spawn_walker(&mut scene, &model, 4, ORDINARY)?;
        let wig = scene.spawn(&hair::wig()?, Mat4::from_translation(Vec3::Y * 0.17));
        scene.attach(wig, long_haired, "head")?;

        let camera = Orbit::new(vec3(0.0, 1.9, 4.2), Vec3::Y * 0.7);
        Ok(Self {
            renderer,
            target: Multisampled::new(canvas)?,
            scene,
            passes,
            dissolving,
            fading,
            camera,
            time: 0.0,
        })
    }
}

/// `place` counts from the left.
fn spawn_walker(scene: &mut Scene, model: &Model, place: usize, layer: u32) -> Result<InstanceId> {
    let x = (place as f32 - (CHARACTER_COUNT / 2) as f32) * SPACING;
    let id = scene.spawn(model, Mat4::from_translation(Vec3::X * x));
    scene.instance_mut(id)?.set_layer_mask(layer).play("walk")?;
    Ok(id)
}

impl Example for Styles {
    const SAMPLES: u8 = 0;

    fn frame(&mut self, canvas: &Canvas, seconds: f32) -> Result<()> {
        self.time += seconds;
        self.scene.advance(seconds);
        let gone = 0.45 + 0.45 * self.time.sin();
        self.scene.instance_mut(self.dissolving)?.set_user_data(Vec4::X * gone);
        self.scene.instance_mut(self.fading)?.set_opacity(1.0 - gone);
        self.scene.lighting.shadows = Some(self.camera.shadows());

        let camera = self.camera.view(canvas.aspect());
        self.target.draw(canvas, || {
            canvas.clear(BACKGROUND);
            let mut frame = self.renderer.frame();
            frame.draw_shadows(&mut self.scene, &camera)?;
            for (pass, layers) in &self.passes {
                let mut view: View = camera;
                view.layer_mask = *layers;
                frame.draw(&mut self.scene, &view, pass)?;
            }
            Ok(())
        })?;

        let posed = self.renderer.stats().posed;
        ensure!(posed <= CHARACTER_COUNT, "{CHARACTER_COUNT} characters took {posed} poses");
        Ok(())
    }

    fn event(&mut self, canvas: &Canvas, event: &WindowEvent) {
        self.camera.event(canvas, event);
    }
}
