//! rigl as a guest in a deferred renderer. docs/embedding.md walks through it.

#[path = "../common/mod.rs"]
mod common;
mod deferred;
mod program;
mod target;

use anyhow::Result;
use common::camera::Orbit;
use common::canvas::Canvas;
use common::example::Example;
use common::flags::{CanvasFlags, RenderFlags};
use common::{character, runner};
use deferred::Deferred;
use rigl::glam::camera::rh::{proj::opengl::orthographic, view::look_at_mat4};
use rigl::glam::{Mat4, Vec3, vec3};
use rigl::{BuildOptions, InstanceId, Model, Pass, Renderer, Scene, View, WarmUp};
use std::f32::consts::TAU;
use std::process::ExitCode;
use winit::event::WindowEvent;

const TO_SUN: Vec3 = vec3(-0.64, 0.48, 0.6);

const WALKERS: usize = 6;
const CIRCLE_RADIUS: f32 = 1.7;
/// In radians a second.
const CIRCLE_SPEED: f32 = 0.6;

/// Characters in a deferred renderer, which casts their shadows.
#[derive(clap::Parser)]
#[command(name = "engine")]
struct Flags {
    #[command(flatten)]
    render: RenderFlags,
    #[command(flatten)]
    canvas: CanvasFlags,
}

struct Engine {
    deferred: Deferred,
    renderer: Renderer,
    shadow_pass: Pass,
    gbuffer_pass: Pass,
    scene: Scene,
    walkers: Vec<InstanceId>,
    camera: Orbit,
    time: f32,
}

fn main() -> ExitCode {
    runner::main(|flags: Flags| {
        runner::run("rigl engine", &flags.canvas, |canvas| Engine::new(canvas, &flags))
    })
}

impl Engine {
    fn new(canvas: &Canvas, flags: &Flags) -> Result<Self> {
        let mut renderer = canvas.renderer(flags.render.config())?;

        let mut shadow_pass = Pass::depth();
        shadow_pass.set_depth_bias(2.0, 4.0);

        let mut gbuffer_pass = Pass::opaque();
        let fragment = program::source("character.frag", include_str!("character.frag"));
        renderer.set_shader(&mut gbuffer_pass, &fragment)?;

        let model = character::build(BuildOptions::default())?;
        let mut scene = Scene::new();
        let (mut warm_up, passes) = (WarmUp::default(), [&shadow_pass, &gbuffer_pass]);
        (warm_up.builtin, warm_up.passes) = (false, &passes);
        renderer.warm_up(&model, &scene.lighting, warm_up)?;

        let walkers = spawn_walkers(&mut scene, &model)?;
        spawn_giant(&mut scene, &model)?;

        let camera = Orbit::new(vec3(0.0, 3.2, 5.6), Vec3::Y * 0.4);
        let deferred = Deferred::new(canvas, renderer.capabilities())?;
        Ok(Self { deferred, renderer, shadow_pass, gbuffer_pass, scene, walkers, camera, time: 0.0 })
    }

    fn move_walkers(&mut self) -> Result<()> {
        let to_circle = Mat4::from_translation(Vec3::NEG_X * CIRCLE_RADIUS);
        for (index, &id) in self.walkers.iter().enumerate() {
            let angle = CIRCLE_SPEED * self.time + TAU * index as f32 / WALKERS as f32;
            self.scene.instance_mut(id)?.set_transform(Mat4::from_rotation_y(angle) * to_circle);
        }
        Ok(())
    }

    fn draw(&mut self, canvas: &Canvas) -> Result<()> {
        let gl = &canvas.gl;
        let camera = self.camera.view(canvas.aspect());
        let sun = sun_view();
        self.deferred.resize(gl, canvas.size)?;

        let mut frame = self.renderer.frame();
        self.deferred.begin_shadow_map(gl);
        frame.draw(&mut self.scene, &sun, &self.shadow_pass)?;

        self.deferred.begin_gbuffer(gl);
        self.deferred.draw_floor(gl, camera.projection * camera.view);
        frame.draw(&mut self.scene, &camera, &self.gbuffer_pass)?;

        self.deferred.draw_lighting(gl, sun.projection * sun.view, TO_SUN);
        Ok(())
    }
}

impl Example for Engine {
    const SAMPLES: u8 = 0;

    fn frame(&mut self, canvas: &Canvas, seconds: f32) -> Result<()> {
        self.time += seconds;
        self.scene.advance(seconds);
        self.move_walkers()?;
        self.draw(canvas)
    }

    fn event(&mut self, canvas: &Canvas, event: &WindowEvent) {
        self.camera.event(canvas, event);
    }
}

fn spawn_walkers(scene: &mut Scene, model: &Model) -> Result<Vec<InstanceId>> {
    /// From one walker's start in the clip to the next one's, in seconds.
    const STAGGER: f32 = 0.3;

    let mut walkers = Vec::new();
    for index in 0..WALKERS {
        let id = scene.spawn(model, Mat4::IDENTITY);
        scene.instance_mut(id)?.play("walk")?.seek(index as f32 * STAGGER);
        walkers.push(id);
    }
    Ok(walkers)
}

/// The giant stands outside the camera's view; only its waving shadow shows.
fn spawn_giant(scene: &mut Scene, model: &Model) -> Result<()> {
    let transform = Mat4::from_translation(vec3(-4.6, 0.0, 5.6)) * Mat4::from_scale(Vec3::splat(2.6));
    let giant = scene.spawn(model, transform);
    scene.instance_mut(giant)?.play("wave")?;
    Ok(())
}

/// The shadow map's view, whose volume fits the part of the floor that the camera sees.
fn sun_view() -> View {
    let view = look_at_mat4(TO_SUN, Vec3::ZERO, Vec3::Y);
    let projection = orthographic(-6.0, 6.0, -6.0, 6.0, -4.0, 12.0);
    let mut sun = View::new(view, projection);
    // The giant is before the near plane, and casts a shadow all the same.
    sun.near_plane_culls = false;
    sun
}
