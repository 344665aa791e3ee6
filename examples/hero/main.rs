//! A third-person hero: blend spaces, one-shots, foot and head IK, garments and a ragdoll.

mod clips;
#[path = "../common/mod.rs"]
mod common;
mod controls;
mod ground;
mod hero;
mod ragdoll;
mod wardrobe;

use anyhow::Result;
use common::camera::Orbit;
use common::canvas::Canvas;
use common::example::Example;
use common::flags::{CanvasFlags, RenderFlags};
use common::runner;
use common::shapes::{ellipsoid, painted, static_model};
use controls::Controls;
use ground::Ground;
use hero::Hero;
use rigl::glam::{Mat4, Vec3, Vec4, vec3, vec4};
use rigl::{InstanceId, Renderer, Scene};
use std::process::ExitCode;
use winit::event::WindowEvent;

const SKY: Vec4 = vec4(0.66, 0.79, 0.9, 1.0);
/// Where the camera looks, above the hero's feet.
const CAMERA_HEIGHT: f32 = 0.8;

/// A hero on hilly ground. WASD moves, Shift runs, Q and E turn, Space jumps, F attacks, C changes clothes, R falls and
/// H hides. Left alone, it plays by itself.
#[derive(clap::Parser)]
#[command(name = "hero")]
struct Flags {
    #[command(flatten)]
    render: RenderFlags,
    #[command(flatten)]
    canvas: CanvasFlags,
}

struct Game {
    renderer: Renderer,
    scene: Scene,
    hero: Hero,
    /// What the hero's gaze follows.
    firefly: InstanceId,
    ground: Ground,
    controls: Controls,
    camera: Orbit,
    time: f32,
}

fn main() -> ExitCode {
    runner::main(|flags: Flags| runner::run("rigl hero", &flags.canvas, |canvas| Game::new(canvas, &flags)))
}

impl Game {
    fn new(canvas: &Canvas, flags: &Flags) -> Result<Self> {
        let mut scene = Scene::new();
        let firefly = static_model([painted(ellipsoid(Vec3::ZERO, Vec3::splat(0.05), 6), 0xffe14a)])?;
        Ok(Self {
            renderer: canvas.renderer(flags.render.config())?,
            hero: Hero::spawn(&mut scene)?,
            firefly: scene.spawn(&firefly, Mat4::IDENTITY),
            ground: Ground::spawn(&mut scene)?,
            scene,
            controls: Controls::default(),
            camera: Orbit::new(vec3(-2.6, 0.8, 2.8), Vec3::ZERO),
            time: 0.0,
        })
    }
}

impl Example for Game {
    fn frame(&mut self, canvas: &Canvas, seconds: f32) -> Result<()> {
        self.time += seconds;
        let input = self.controls.advance(seconds);
        self.hero.obey(&mut self.scene, &input, seconds)?;
        self.scene.advance(seconds);

        let firefly =
            self.hero.position() + vec3((1.1 * self.time).sin(), 1.5 + 0.3 * (1.7 * self.time).sin(), 0.8);
        self.scene.instance_mut(self.firefly)?.set_transform(Mat4::from_translation(firefly));
        self.hero.react(&mut self.scene, firefly, seconds)?;
        self.ground.center_on(&mut self.scene, self.hero.position())?;

        canvas.clear(SKY);
        self.camera.target = self.hero.position() + Vec3::Y * CAMERA_HEIGHT;
        self.renderer.draw(&mut self.scene, &self.camera.view(canvas.aspect()))?;
        Ok(())
    }

    fn event(&mut self, canvas: &Canvas, event: &WindowEvent) {
        self.camera.event(canvas, event);
        if let WindowEvent::KeyboardInput { event: key, .. } = event {
            self.controls.key_event(key);
        }
    }
}
