//! A third-person hero: blend spaces, root motion, one-shots, an aim, planted feet, garments and a ragdoll.

mod clips;
#[path = "../common/mod.rs"]
mod common;
mod controls;
mod ground;
mod hero;
mod moves;
mod ragdoll;
mod wardrobe;

use anyhow::{Context, Result};
use common::camera::Orbit;
use common::canvas::Canvas;
use common::example::Example;
use common::flags::{CanvasFlags, RenderFlags};
use common::model_flags::{model_name, print_warnings};
use common::runner;
use common::shapes::{ellipsoid, painted, static_model};
use controls::{Controls, Input};
use ground::Terrain;
use hero::{Hero, SavedHero};
use rigl::glam::{Mat4, Vec3, Vec4, vec3, vec4};
use rigl::{BuildOptions, InstanceId, Model, Renderer, Scene, Shadows};
use std::collections::VecDeque;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use winit::event::WindowEvent;

const SKY: Vec4 = vec4(0.66, 0.79, 0.9, 1.0);
/// Where the camera looks, above the hero's feet.
const CAMERA_HEIGHT: f32 = 0.8;
/// How quickly it follows a change of height, per second.
const CAMERA_AGILITY: f32 = 6.0;
const SHADOW_DISTANCE: f32 = 10.0;
const REMEMBERED_FRAMES: usize = 1200;

/// A hero on uneven ground. WASD moves, Shift runs, Q and E turn, Space dodges, F attacks, G aims, C changes clothes,
/// R falls, H hides, and holding Backspace rewinds. Left alone, it plays by itself.
#[derive(clap::Parser)]
#[command(name = "hero")]
struct Flags {
    /// Any humanoid [default: the built-in character]
    model: Option<PathBuf>,
    /// Files whose clips it takes in place of its own. It finds its moves by words in their names, such as idle, walk, jog or
    /// run, attack, aim, and roll or jump
    #[arg(long, value_name = "FILE", num_args = 1..)]
    clips: Vec<PathBuf>,
    /// What it holds, with its grip at the origin and its blade along +y
    #[arg(long, value_name = "FILE")]
    weapon: Option<PathBuf>,
    /// What it walks on
    #[arg(long, value_enum, default_value = "hills")]
    ground: Terrain,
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
    ground: InstanceId,
    controls: Controls,
    camera: Orbit,
    time: f32,
    /// The time and the hero before each of the latest frames.
    past: VecDeque<(f32, SavedHero)>,
}

fn main() -> ExitCode {
    runner::main(|flags: Flags| runner::run("rigl hero", &flags.canvas, |canvas| Game::new(canvas, &flags)))
}

impl Flags {
    fn body(&self) -> Result<Model> {
        let built_in = || wardrobe::dress(&common::character::build(BuildOptions::default())?);
        let mut body = self.model.as_deref().map_or_else(built_in, load)?;
        if !self.clips.is_empty() {
            body = body.without_clips();
        }
        for path in &self.clips {
            body = body
                .with_retargeted_clips(&load(path)?)
                .with_context(|| format!("{} on {}", path.display(), self.name()))?;
        }
        Ok(body)
    }

    fn name(&self) -> String {
        model_name(self.model.as_deref())
    }
}

fn load(path: &Path) -> rigl::Result<Model> {
    Model::load(path).inspect(|model| print_warnings(model, Some(path)))
}

impl Game {
    fn new(canvas: &Canvas, flags: &Flags) -> Result<Self> {
        let model = moves::with_moves(&flags.body()?).with_context(|| flags.name())?;
        let weapon = flags.weapon.as_deref().map_or_else(wardrobe::sword, load)?;
        let mut scene = Scene::new();
        scene.lighting.shadows = Some(Shadows::new(SHADOW_DISTANCE));
        let firefly = static_model([painted(ellipsoid(Vec3::ZERO, Vec3::splat(0.05), 6), 0xffe14a)])?;
        Ok(Self {
            renderer: canvas.renderer(flags.render.config())?,
            hero: Hero::spawn(&mut scene, &model, &weapon, flags.ground).with_context(|| flags.name())?,
            firefly: scene.spawn(&firefly, Mat4::IDENTITY),
            ground: flags.ground.spawn(&mut scene)?,
            scene,
            controls: Controls::default(),
            camera: Orbit::new(vec3(-3.3, 1.8, 1.3), Vec3::Y * CAMERA_HEIGHT),
            time: 0.0,
            past: VecDeque::new(),
        })
    }

    fn play(&mut self, input: &Input, seconds: f32) -> Result<()> {
        if self.past.len() == REMEMBERED_FRAMES {
            self.past.pop_front();
        }
        self.past.push_back((self.time, self.hero.save(&self.scene)?));
        self.time += seconds;
        self.hero.obey(&mut self.scene, input, seconds)?;
        self.scene.advance(seconds);
        let firefly = self.firefly_position();
        self.hero.react(&mut self.scene, firefly, seconds)
    }

    fn firefly_position(&self) -> Vec3 {
        self.hero.position() + vec3((1.1 * self.time).sin(), 1.5 + 0.3 * (1.7 * self.time).sin(), 0.8)
    }
}

impl Example for Game {
    fn frame(&mut self, canvas: &Canvas, seconds: f32) -> Result<()> {
        self.skip(canvas, seconds)?;
        canvas.clear(SKY);
        self.renderer.draw(&mut self.scene, &self.camera.view(canvas.aspect()))?;
        Ok(())
    }

    fn skip(&mut self, _: &Canvas, seconds: f32) -> Result<()> {
        let input = self.controls.advance(seconds);
        if !input.rewinds {
            self.play(&input, seconds)?;
        } else if let Some((time, saved)) = self.past.pop_back() {
            self.time = time;
            self.hero.restore(&mut self.scene, saved)?;
        }
        let firefly = Mat4::from_translation(self.firefly_position());
        self.scene.instance_mut(self.firefly)?.set_transform(firefly);
        self.scene.instance_mut(self.ground)?.set_transform(ground::centered_on(self.hero.position()));

        let target = self.hero.position() + Vec3::Y * CAMERA_HEIGHT;
        let kept = (-CAMERA_AGILITY * seconds).exp();
        self.camera.target = target.with_y(target.y + (self.camera.target.y - target.y) * kept);
        Ok(())
    }

    fn event(&mut self, canvas: &Canvas, event: &WindowEvent) {
        self.camera.event(canvas, event);
        if let WindowEvent::KeyboardInput { event: key, .. } = event {
            self.controls.key_event(key);
        }
    }
}
