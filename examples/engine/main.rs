//! rigl as a guest in a deferred renderer. docs/embedding.md walks through it.

#[path = "../common/mod.rs"]
mod common;
mod deferred;

use anyhow::Result;
use common::camera::Orbit;
use common::canvas::{Show, Stage, StageFlags};
use common::flags::RenderFlags;
use deferred::Deferred;
use rigl::glam::camera::rh::{proj::opengl::orthographic, view::look_at_mat4};
use rigl::glam::{Mat4, Vec3, vec3};
use rigl::{InstanceId, Pass, Renderer, Scene, View};
use std::f32::consts::TAU;
use winit::event::WindowEvent;

const TO_SUN: Vec3 = vec3(-0.64, 0.48, 0.6);

/// Characters in a deferred renderer, which casts their shadows.
#[derive(clap::Parser)]
#[command(name = "engine")]
struct Flags {
    #[command(flatten)]
    render: RenderFlags,
    #[command(flatten)]
    stage: StageFlags,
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

fn main() -> std::process::ExitCode {
    common::main(|flags: Flags| flags.stage.run("rigl engine", |stage| Engine::new(stage, &flags)))
}

impl Engine {
    fn new(stage: &Stage, flags: &Flags) -> Result<Self> {
        let mut renderer = stage.renderer(flags.render.config())?;
        let (mut shadow_pass, mut gbuffer_pass) = (Pass::depth(), Pass::opaque());
        shadow_pass.set_depth_bias(2.0, 4.0);
        renderer.set_shader(
            &mut gbuffer_pass,
            &deferred::shader("character.frag", include_str!("character.frag")),
        )?;

        let (model, mut scene) = (common::character::build(Default::default())?, Scene::new());
        renderer.warm_up(&model, &shadow_pass)?;
        renderer.warm_up(&model, &gbuffer_pass)?;
        let walkers: Vec<_> = (0..6).map(|_| scene.spawn(&model, Mat4::IDENTITY)).collect();
        for (index, &id) in walkers.iter().enumerate() {
            scene.instance_mut(id)?.play("walk")?.seek(index as f32 * 0.3);
        }
        // This giant stands outside the camera's view; only the waving shadow shows.
        let giant = scene
            .spawn(&model, Mat4::from_translation(vec3(-4.6, 0.0, 5.6)) * Mat4::from_scale(Vec3::splat(2.6)));
        scene.instance_mut(giant)?.play("wave")?;

        let camera = Orbit::new(vec3(0.0, 3.2, 5.6), Vec3::Y * 0.4);
        Ok(Self {
            deferred: Deferred::new(stage)?,
            renderer,
            shadow_pass,
            gbuffer_pass,
            scene,
            walkers,
            camera,
            time: 0.0,
        })
    }
}

impl Show for Engine {
    const SAMPLES: u8 = 0;

    fn frame(&mut self, stage: &Stage, seconds: f32) -> Result<()> {
        self.time += seconds;
        self.scene.advance(seconds);
        for (index, &id) in self.walkers.iter().enumerate() {
            let around = Mat4::from_rotation_y(0.6 * self.time + TAU * index as f32 / 6.0);
            self.scene.instance_mut(id)?.set_transform(around * Mat4::from_translation(Vec3::NEG_X * 1.7));
        }
        let camera = self.camera.view(stage.aspect());
        // The sun's volume fits the floor in view. The giant is before its near plane, and casts all the
        // same.
        let mut sun = View::new(
            look_at_mat4(TO_SUN, Vec3::ZERO, Vec3::Y),
            orthographic(-6.0, 6.0, -6.0, 6.0, -4.0, 12.0),
        );
        sun.near_plane_culls = false;

        self.deferred.fit(stage)?;
        let mut frame = self.renderer.frame();
        self.deferred.shadow_map.begin(&stage.gl);
        frame.draw(&mut self.scene, &sun, &self.shadow_pass)?;
        self.deferred.gbuffer.begin(&stage.gl);
        self.deferred.draw_floor(&stage.gl, camera.projection * camera.view);
        frame.draw(&mut self.scene, &camera, &self.gbuffer_pass)?;
        self.deferred.resolve(&stage.gl, sun.projection * sun.view, TO_SUN);
        Ok(())
    }

    fn event(&mut self, stage: &Stage, event: &WindowEvent) {
        self.camera.event(stage, event);
    }
}
