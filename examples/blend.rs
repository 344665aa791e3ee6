//! Idle, walk and run blended by speed, with a masked wave, a head that follows a ball, and a prop.

mod common;

use anyhow::Result;
use common::camera::Orbit;
use common::canvas::{BACKGROUND, Show, Stage, StageFlags};
use common::flags::RenderFlags;
use common::shapes::{capsule, ellipsoid, painted, placed, ramp, static_model};
use rigl::glam::{Mat4, Vec3, vec2, vec3};
use rigl::{InstanceId, Renderer, Scene};
use winit::event::WindowEvent;

/// Blends idle, walk and run by speed, under a wave, a look-at and a prop.
#[derive(clap::Parser)]
#[command(name = "blend")]
struct Flags {
    #[command(flatten)]
    render: RenderFlags,
    #[command(flatten)]
    stage: StageFlags,
}

struct Blend {
    renderer: Renderer,
    scene: Scene,
    person: InstanceId,
    ball: InstanceId,
    camera: Orbit,
    time: f32,
}

fn main() -> std::process::ExitCode {
    common::main(|flags: Flags| flags.stage.run("rigl blend", |stage| Blend::new(stage, &flags)))
}

impl Blend {
    fn new(stage: &Stage, flags: &Flags) -> Result<Self> {
        let mut scene = Scene::new();
        let person = scene.spawn(&common::character::build(Default::default())?, Mat4::IDENTITY);
        let instance = scene.instance_mut(person)?.set_phase_matching(true);
        instance.animation_layer(0).set_branch_mask("upper_arm.L", 1.0)?.play("wave")?;

        let stick = painted(capsule(vec2(0.014, -0.08), vec2(0.014, 0.36), 1), 0xe8d8b8);
        let sweet = placed(
            painted(ellipsoid(Vec3::ZERO, vec3(0.03, 0.1, 0.1), 8), 0xf25f8c),
            Mat4::from_translation(Vec3::Y * 0.44),
        );
        let grip = Mat4::from_translation(Vec3::NEG_Y * 0.04) * Mat4::from_rotation_x(1.4);
        let prop = scene.spawn(&static_model([stick, sweet])?, grip);
        scene.attach(prop, person, "hand.R")?;

        let ball = scene.spawn(
            &static_model([painted(ellipsoid(Vec3::ZERO, Vec3::splat(0.06), 8), 0x7fd8e8)])?,
            Mat4::IDENTITY,
        );
        let camera = Orbit::new(vec3(-0.9, 1.3, 3.1), Vec3::Y * 0.85);
        Ok(Self { renderer: stage.renderer(flags.render.config())?, scene, person, ball, camera, time: 0.0 })
    }
}

impl Show for Blend {
    fn frame(&mut self, stage: &Stage, seconds: f32) -> Result<()> {
        self.time += seconds;
        // 0 stands, 1 walks and 2 runs.
        let speed = 1.0 - (0.5 * self.time).cos();
        let near = |gait: f32| (1.0 - (speed - gait).abs()).max(0.0);
        let target = vec3(0.55 * (0.9 * self.time).sin(), 1.4 + 0.25 * (1.3 * self.time).cos(), 0.8);

        self.scene.instance_mut(self.ball)?.set_transform(Mat4::from_translation(target));
        let person = self.scene.instance_mut(self.person)?;
        person.blend(&[("idle", near(0.0)), ("walk", near(1.0)), ("run", near(2.0))])?;
        person.set_look_at("head", Vec3::Z, target, 0.9)?;
        person.animation_layer(0).set_weight(ramp(-0.2, 0.4, (0.8 * self.time).sin()));
        self.scene.advance(seconds);

        stage.clear(BACKGROUND);
        Ok(self.renderer.draw(&mut self.scene, &self.camera.view(stage.aspect()))?)
    }

    fn event(&mut self, stage: &Stage, event: &WindowEvent) {
        self.camera.event(stage, event);
    }
}
