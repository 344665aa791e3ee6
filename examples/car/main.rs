//! A rigged car with no clips: steering, wheels and suspension are all joints set from code.

#[path = "../common/mod.rs"]
mod common;
mod controls;
mod ground;
mod motion;
mod rig;

use anyhow::Result;
use common::camera::Orbit;
use common::canvas::Canvas;
use common::example::Example;
use common::flags::{CanvasFlags, RenderFlags};
use common::runner;
use controls::Controls;
use ground::Ground;
use motion::Motion;
use rig::Rig;
use rigl::glam::{EulerRot, Mat4, Quat, Vec3, Vec4, vec3, vec4};
use rigl::{InstanceId, Renderer, Scene, Transform};
use std::process::ExitCode;
use winit::event::WindowEvent;

const SKY: Vec4 = vec4(0.66, 0.79, 0.9, 1.0);
/// Where the camera looks, in the car's space.
const CAMERA_TARGET: Vec3 = vec3(0.0, 0.9, 0.0);

/// A car on bumpy ground. The arrow keys or WASD drive it; left alone, it drives itself.
#[derive(clap::Parser)]
#[command(name = "car")]
struct Flags {
    #[command(flatten)]
    render: RenderFlags,
    #[command(flatten)]
    canvas: CanvasFlags,
}

struct Drive {
    renderer: Renderer,
    scene: Scene,
    rig: Rig,
    car: InstanceId,
    ground: Ground,
    motion: Motion,
    controls: Controls,
    camera: Orbit,
}

fn main() -> ExitCode {
    runner::main(|flags: Flags| runner::run("rigl car", &flags.canvas, |canvas| Drive::new(canvas, &flags)))
}

impl Drive {
    fn new(canvas: &Canvas, flags: &Flags) -> Result<Self> {
        let mut scene = Scene::new();
        let rig = Rig::build()?;
        let car = scene.spawn(&rig.model, Mat4::IDENTITY);
        let ground = Ground::spawn(&mut scene)?;

        let mut config = flags.render.config();
        config.depth_prepass = true;
        Ok(Self {
            renderer: canvas.renderer(config)?,
            scene,
            rig,
            car,
            ground,
            motion: Motion::default(),
            controls: Controls::new(),
            camera: Orbit::new(vec3(6.0, 2.4, 4.0), Vec3::ZERO),
        })
    }

    fn pose_car(&mut self) -> Result<()> {
        let motion = &self.motion;
        let car = self.scene.instance_mut(self.car)?;
        car.set_transform(motion.transform());

        let tilt = Quat::from_euler(EulerRot::XYZ, motion.body.pitch, 0.0, motion.body.roll);
        car.set_joint(self.rig.body, Transform::new(Vec3::Y * motion.body.height, tilt, Vec3::ONE))?;

        let spin = Transform::from_rotation(Quat::from_rotation_x(motion.wheel_angle));
        for corner in &self.rig.corners {
            let lift = Vec3::Y * motion.hub_height(corner.position);
            let steering = if corner.is_front() { motion.steering } else { 0.0 };
            car.set_joint_offset(
                corner.hub,
                Transform::new(lift, Quat::from_rotation_y(steering), Vec3::ONE),
            )?;
            car.set_joint(corner.wheel, spin)?;
        }
        Ok(())
    }
}

impl Example for Drive {
    fn frame(&mut self, canvas: &Canvas, seconds: f32) -> Result<()> {
        self.controls.advance(seconds);
        self.motion.advance(self.controls.input(), seconds);
        self.pose_car()?;

        self.ground.center_on(&mut self.scene, self.motion.position)?;
        self.camera.target = self.motion.transform().transform_point3(CAMERA_TARGET);

        canvas.clear(SKY);
        let view = self.camera.view(canvas.aspect());
        self.renderer.draw(&mut self.scene, &view)?;
        Ok(())
    }

    fn event(&mut self, canvas: &Canvas, event: &WindowEvent) {
        self.camera.event(canvas, event);
        if let WindowEvent::KeyboardInput { event: key, .. } = event {
            self.controls.key_event(key);
        }
    }
}
