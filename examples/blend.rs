//! Idle, walk and run blended by speed, with a masked wave, a head that follows a ball, and a prop.

mod common;

use anyhow::Result;
use common::camera::Orbit;
use common::canvas::{BACKGROUND, Canvas};
use common::example::Example;
use common::flags::{CanvasFlags, RenderFlags};
use common::shapes::{capsule, ellipsoid, painted, smoothstep, static_model, transformed};
use common::{character, runner};
use rigl::glam::{Mat4, Vec3, vec2, vec3};
use rigl::{BuildOptions, InstanceId, Model, Renderer, Scene};
use std::process::ExitCode;
use winit::event::WindowEvent;

// The speed at which each clip plays alone.
const IDLE_SPEED: f32 = 0.0;
const WALK_SPEED: f32 = 1.0;
const RUN_SPEED: f32 = 2.0;

const WAVE_LAYER: u8 = 0;
const LOOK_AT_WEIGHT: f32 = 0.9;

/// Blends idle, walk and run by speed, under a wave, a look-at and a prop.
#[derive(clap::Parser)]
#[command(name = "blend")]
struct Flags {
    #[command(flatten)]
    render: RenderFlags,
    #[command(flatten)]
    canvas: CanvasFlags,
}

struct Blend {
    renderer: Renderer,
    scene: Scene,
    person: InstanceId,
    ball: InstanceId,
    camera: Orbit,
    time: f32,
}

fn main() -> ExitCode {
    runner::main(|flags: Flags| runner::run("rigl blend", &flags.canvas, |canvas| Blend::new(canvas, &flags)))
}

impl Blend {
    fn new(canvas: &Canvas, flags: &Flags) -> Result<Self> {
        let mut scene = Scene::new();

        let model = character::build(BuildOptions::default())?;
        let person = scene.spawn(&model, Mat4::IDENTITY);
        let instance = scene.instance_mut(person)?;
        instance.set_phase_matching(true);
        instance.animation_layer(WAVE_LAYER).set_branch_mask("upper_arm.L", 1.0)?.play("wave")?;

        let grip = Mat4::from_translation(Vec3::NEG_Y * 0.04) * Mat4::from_rotation_x(1.4);
        let prop = scene.spawn(&lollipop_model()?, grip);
        scene.attach(prop, person, "hand.R")?;

        let ball = scene.spawn(&ball_model()?, Mat4::IDENTITY);
        let camera = Orbit::new(vec3(-0.9, 1.3, 3.1), Vec3::Y * 0.85);
        let renderer = canvas.renderer(flags.render.config())?;
        Ok(Self { renderer, scene, person, ball, camera, time: 0.0 })
    }

    fn animate(&mut self) -> Result<()> {
        let time = self.time;
        let ball_position = vec3(0.55 * (0.9 * time).sin(), 1.4 + 0.25 * (1.3 * time).cos(), 0.8);
        self.scene.instance_mut(self.ball)?.set_transform(Mat4::from_translation(ball_position));

        let person = self.scene.instance_mut(self.person)?;
        let speed = WALK_SPEED - (0.5 * time).cos();
        let weight = |clip_speed: f32| (1.0 - (speed - clip_speed).abs()).max(0.0);
        person.blend(&[
            ("idle", weight(IDLE_SPEED)),
            ("walk", weight(WALK_SPEED)),
            ("run", weight(RUN_SPEED)),
        ])?;

        person.set_aim("head", Vec3::Z, ball_position, LOOK_AT_WEIGHT)?;

        let wave_weight = smoothstep(-0.2, 0.4, (0.8 * time).sin());
        person.animation_layer(WAVE_LAYER).set_weight(wave_weight);
        Ok(())
    }
}

impl Example for Blend {
    fn frame(&mut self, canvas: &Canvas, seconds: f32) -> Result<()> {
        self.time += seconds;
        self.animate()?;
        self.scene.advance(seconds);

        canvas.clear(BACKGROUND);
        let view = self.camera.view(canvas.aspect());
        self.renderer.draw(&mut self.scene, &view)?;
        Ok(())
    }

    fn event(&mut self, canvas: &Canvas, event: &WindowEvent) {
        self.camera.event(canvas, event);
    }
}

fn lollipop_model() -> rigl::Result<Model> {
    const WOOD: u32 = 0xe8d8b8;
    const PINK: u32 = 0xf25f8c;

    let stick = capsule(vec2(0.014, -0.08), vec2(0.014, 0.36), 1);
    let disc = ellipsoid(Vec3::ZERO, vec3(0.03, 0.1, 0.1), 8);
    let sweet = transformed(disc, Mat4::from_translation(Vec3::Y * 0.44));
    static_model([painted(stick, WOOD), painted(sweet, PINK)])
}

fn ball_model() -> rigl::Result<Model> {
    const BLUE: u32 = 0x7fd8e8;

    let ball = ellipsoid(Vec3::ZERO, Vec3::splat(0.06), 8);
    static_model([painted(ball, BLUE)])
}
