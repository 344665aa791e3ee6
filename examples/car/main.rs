//! A rigged car with no clips: steering, wheels and suspension are all joints set from code.

#[path = "../common/mod.rs"]
mod common;
mod models;

use anyhow::Result;
use common::camera::Orbit;
use common::canvas::{Show, Stage, StageFlags};
use common::flags::RenderFlags;
use models::{Rig, TILE, WHEEL_RADIUS, WHEELS};
use rigl::glam::{EulerRot, Mat4, Quat, Vec2, Vec3, Vec3Swizzles, vec2, vec3};
use rigl::{InstanceId, Renderer, Scene, Transform};
use winit::event::WindowEvent;
use winit::keyboard::{KeyCode, PhysicalKey};

/// After this many seconds without a key, the car drives itself.
const PATIENCE: f32 = 3.0;

/// A car on bumpy ground. The arrow keys or WASD drive it; left alone, it drives itself.
#[derive(clap::Parser)]
#[command(name = "car")]
struct Flags {
    #[command(flatten)]
    render: RenderFlags,
    #[command(flatten)]
    stage: StageFlags,
}

#[derive(Default)]
struct Motion {
    position: Vec2,
    heading: f32,
    speed: f32,
    steering: f32,
    spin: f32,
    /// The body's height, pitch and roll, which trail the wheels'.
    attitude: Vec3,
}

struct Drive {
    renderer: Renderer,
    scene: Scene,
    rig: Rig,
    car: InstanceId,
    tiles: Vec<InstanceId>,
    motion: Motion,
    /// Forward, back, left and right.
    keys: [bool; 4],
    unattended: f32,
    camera: Orbit,
}

fn main() -> std::process::ExitCode {
    common::main(|flags: Flags| {
        flags.stage.run("rigl car", |stage| {
            let (rig, ground, mut scene) = (models::car()?, models::ground()?, Scene::new());
            let renderer = stage.renderer(RenderFlags { prepass: true, ..flags.render.clone() }.config())?;
            let (car, tiles) = (
                scene.spawn(&rig.model, Mat4::IDENTITY),
                (0..9).map(|_| scene.spawn(&ground, Mat4::IDENTITY)).collect(),
            );
            let camera = Orbit::new(vec3(6.0, 2.4, 4.0), Vec3::ZERO);
            Ok(Drive {
                renderer,
                scene,
                rig,
                car,
                tiles,
                motion: Motion::default(),
                keys: [false; 4],
                unattended: PATIENCE,
                camera,
            })
        })
    })
}

impl Drive {
    fn drive(&mut self, seconds: f32) {
        self.unattended = if self.keys.contains(&true) { 0.0 } else { self.unattended + seconds };
        let [forward, back, left, right] = self.keys.map(f32::from);
        let (throttle, turn) = if self.unattended < PATIENCE {
            (forward - back, left - right)
        } else {
            (0.6, (0.4 * self.unattended).sin())
        };
        let motion = &mut self.motion;
        motion.speed += (9.0 * throttle - motion.speed) * ease(1.2, seconds);
        motion.steering += (0.5 * turn - motion.steering) * ease(6.0, seconds);
        let travelled = motion.speed * seconds;
        motion.heading += travelled * motion.steering.tan() / (2.0 * WHEELS[0].z);
        motion.position += vec2(motion.heading.sin(), motion.heading.cos()) * travelled;
        motion.spin += travelled / WHEEL_RADIUS;
    }

    fn pose(&mut self, seconds: f32) -> Result<()> {
        let motion = &mut self.motion;
        let placement = Mat4::from_rotation_translation(
            Quat::from_rotation_y(motion.heading),
            vec3(motion.position.x, 0.0, motion.position.y),
        );
        let heights =
            WHEELS.map(|wheel| models::height(placement.transform_point3(wheel).xz()) + WHEEL_RADIUS);
        let [a, b, c, d] = heights;
        let level = vec3(
            (a + b + c + d) / 4.0,
            (c + d - a - b) / (4.0 * WHEELS[0].z),
            (a + c - b - d) / (4.0 * WHEELS[0].x),
        );
        motion.attitude = motion.attitude.lerp(level, ease(9.0, seconds).max(f32::from(motion.spin == 0.0)));

        let car = self.scene.instance_mut(self.car)?.set_transform(placement);
        let tilt = Quat::from_euler(EulerRot::XYZ, motion.attitude.y, 0.0, motion.attitude.z);
        car.set_joint(self.rig.body, Transform::new(Vec3::Y * motion.attitude.x, tilt, Vec3::ONE))?;
        for ((&[hub, wheel], place), height) in self.rig.corners.iter().zip(WHEELS).zip(heights) {
            let steered = Quat::from_rotation_y(if place.z > 0.0 { motion.steering } else { 0.0 });
            car.set_joint_offset(hub, Transform::new(Vec3::Y * height, steered, Vec3::ONE))?;
            car.set_joint(wheel, Transform::from_rotation(Quat::from_rotation_x(motion.spin)))?;
        }
        self.camera.target = placement.transform_point3(Vec3::Y * 0.9);
        for (index, &tile) in self.tiles.iter().enumerate() {
            let corner = ((motion.position / TILE).floor() + vec2((index % 3) as f32, (index / 3) as f32)
                - 1.0)
                * TILE;
            self.scene
                .instance_mut(tile)?
                .set_transform(Mat4::from_translation(vec3(corner.x, 0.0, corner.y)));
        }
        Ok(())
    }
}

/// The share of a gap that closes in `seconds`.
fn ease(rate: f32, seconds: f32) -> f32 {
    1.0 - (-rate * seconds).exp()
}

impl Show for Drive {
    fn frame(&mut self, stage: &Stage, seconds: f32) -> Result<()> {
        self.drive(seconds);
        self.pose(seconds)?;
        stage.clear([0.66, 0.79, 0.9, 1.0]);
        Ok(self.renderer.draw(&mut self.scene, &self.camera.view(stage.aspect()))?)
    }

    fn event(&mut self, stage: &Stage, event: &WindowEvent) {
        use KeyCode::*;
        self.camera.event(stage, event);
        if let WindowEvent::KeyboardInput { event, .. } = event {
            for (held, codes) in self.keys.iter_mut().zip([
                [ArrowUp, KeyW],
                [ArrowDown, KeyS],
                [ArrowLeft, KeyA],
                [ArrowRight, KeyD],
            ]) {
                if codes.map(PhysicalKey::Code).contains(&event.physical_key) {
                    *held = event.state.is_pressed();
                }
            }
        }
    }
}
