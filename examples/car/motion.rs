//! How the car moves: a kinematic bicycle model, with a body that trails its wheels.

use crate::controls::Input;
use crate::ground;
use crate::rig::{FRONT_LEFT, FRONT_RIGHT, REAR_LEFT, REAR_RIGHT, TRACK, WHEEL_RADIUS, WHEELBASE};
use rigl::glam::{Mat4, Quat, Vec2, Vec3, Vec3Swizzles, vec2, vec3};

/// In metres a second.
const TOP_SPEED: f32 = 9.0;
/// In radians.
const FULL_LOCK: f32 = 0.5;

// How quickly each closes on its target: see `approach`.
const SPEED_RATE: f32 = 1.2;
const STEERING_RATE: f32 = 6.0;
const SUSPENSION_RATE: f32 = 9.0;

/// How the body sits on the suspension.
#[derive(Default)]
pub struct Attitude {
    pub height: f32,
    pub pitch: f32,
    pub roll: f32,
}

#[derive(Default)]
pub struct Motion {
    /// The world's x and z.
    pub position: Vec2,
    /// The front wheels' angle to the left.
    pub steering: f32,
    /// How far the wheels have rolled, in radians.
    pub wheel_angle: f32,
    pub body: Attitude,
    heading: f32,
    speed: f32,
}

impl Motion {
    pub fn advance(&mut self, input: Input, seconds: f32) {
        self.speed += (TOP_SPEED * input.throttle - self.speed) * approach(SPEED_RATE, seconds);
        self.steering += (FULL_LOCK * input.turn - self.steering) * approach(STEERING_RATE, seconds);

        let travelled = self.speed * seconds;
        self.heading += travelled * self.steering.tan() / WHEELBASE;
        self.position += vec2(self.heading.sin(), self.heading.cos()) * travelled;
        self.wheel_angle += travelled / WHEEL_RADIUS;

        self.settle_body(seconds);
    }

    /// From the car's space to the world's. It stays at height 0: the joints do the rising and tilting.
    pub fn transform(&self) -> Mat4 {
        let translation = vec3(self.position.x, 0.0, self.position.y);
        Mat4::from_rotation_translation(Quat::from_rotation_y(self.heading), translation)
    }

    /// The height of the hub of a wheel that stands on the ground at `position`, in the car's space.
    pub fn hub_height(&self, position: Vec3) -> f32 {
        let in_world = self.transform().transform_point3(position);
        ground::height(in_world.xz()) + WHEEL_RADIUS
    }

    fn settle_body(&mut self, seconds: f32) {
        let target = self.attitude_of_wheels();
        // A car that has yet to move starts settled.
        let share = if self.wheel_angle == 0.0 { 1.0 } else { approach(SUSPENSION_RATE, seconds) };
        let mix = |from: f32, to: f32| from * (1.0 - share) + to * share;
        self.body = Attitude {
            height: mix(self.body.height, target.height),
            pitch: mix(self.body.pitch, target.pitch),
            roll: mix(self.body.roll, target.roll),
        };
    }

    /// The plane through the four hubs, for small angles.
    fn attitude_of_wheels(&self) -> Attitude {
        let front_left = self.hub_height(FRONT_LEFT);
        let front_right = self.hub_height(FRONT_RIGHT);
        let rear_left = self.hub_height(REAR_LEFT);
        let rear_right = self.hub_height(REAR_RIGHT);
        Attitude {
            height: (front_left + front_right + rear_left + rear_right) / 4.0,
            pitch: (rear_left + rear_right - front_left - front_right) / (2.0 * WHEELBASE),
            roll: (front_left + rear_left - front_right - rear_right) / (2.0 * TRACK),
        }
    }
}

/// The share of a gap that closes in `seconds`, when it decays exponentially at `rate` a second.
fn approach(rate: f32, seconds: f32) -> f32 {
    1.0 - (-rate * seconds).exp()
}
