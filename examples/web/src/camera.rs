//! A camera that orbits the crowd.

use rigl::View;
use rigl::glam::camera::rh::{proj::opengl::perspective, view::look_at_mat4};
use rigl::glam::{Quat, Vec3};

/// Vertical, in radians.
const FIELD_OF_VIEW: f32 = std::f32::consts::FRAC_PI_4;
/// Just short of straight up or down, where the view would flip.
const STEEPEST_PITCH: f32 = 1.55;

pub struct Orbit {
    yaw: f32,
    pitch: f32,
    /// In sizes of the crowd.
    distance: f32,
}

impl Orbit {
    pub const START: Self = Self { yaw: 0.5, pitch: 0.4, distance: 1.25 };

    pub fn turn(&mut self, yaw: f32, pitch: f32) {
        self.yaw += yaw;
        self.pitch = (self.pitch + pitch).clamp(-STEEPEST_PITCH, STEEPEST_PITCH);
    }

    pub fn zoom(&mut self, factor: f32) {
        self.distance = (self.distance * factor).clamp(0.01, 10.0);
    }

    /// Looks at a crowd that is `size` across.
    pub fn view(&self, target: Vec3, size: f32, aspect: f32) -> View {
        let distance = self.distance * size;
        let direction = Quat::from_rotation_y(self.yaw) * Quat::from_rotation_x(-self.pitch) * Vec3::Z;
        let view = look_at_mat4(target + direction * distance, target, Vec3::Y);
        View::new(view, perspective(FIELD_OF_VIEW, aspect, distance / 100.0, distance + 2.0 * size))
    }
}
