//! A camera that orbits, pans and zooms.

use super::canvas::Stage;
use rigl::glam::camera::rh::{proj::opengl::perspective, view::look_at_mat4};
use rigl::glam::{Quat, Vec2, Vec3};
use rigl::{Aabb, View};
use winit::event::{MouseButton, MouseScrollDelta, WindowEvent};
use winit::keyboard::KeyCode;

pub const FIELD_OF_VIEW: f32 = std::f32::consts::FRAC_PI_4;

pub struct Orbit {
    pub target: Vec3,
    pub distance: f32,
    /// 0 looks along -z; positive angles move the eye towards +x and upwards.
    pub yaw: f32,
    pub pitch: f32,
    /// The size of what is looked at, which sets the far plane.
    pub size: f32,
    /// In pixels from the top left.
    pub cursor: Vec2,
    dragging: Option<MouseButton>,
}

impl Orbit {
    pub fn new(eye: Vec3, target: Vec3) -> Self {
        let (offset, distance) = (eye - target, eye.distance(target));
        let (yaw, pitch) = (offset.x.atan2(offset.z), (offset.y / distance).asin());
        Self { target, distance, yaw, pitch, size: distance, cursor: Vec2::ZERO, dragging: None }
    }

    /// Shows all of `bounds`, whatever its scale, from the front and a little to the side.
    pub fn framing(bounds: Aabb, aspect: f32) -> Self {
        let usable = bounds.diagonal() > 0.0 && bounds.diagonal().is_finite();
        let (center, half) =
            if usable { (bounds.center(), (bounds.max - bounds.min) / 2.0) } else { (Vec3::ZERO, Vec3::ONE) };
        let mut orbit = Self {
            target: center,
            size: 2.0 * half.length(),
            ..Self::new(Vec3::new(0.4, 0.22, 1.0), Vec3::ZERO)
        };
        let (to_camera, slope) =
            (orbit.rotation().inverse(), Vec2::new(aspect, 1.0) * (FIELD_OF_VIEW / 2.0).tan());
        let corner =
            |bits: u32| to_camera * half.copysign(Vec3::from([1, 2, 4].map(|bit| (bits & bit) as f32 - 0.5)));
        let needed =
            (0..8).map(corner).map(|corner| corner.z + (corner.truncate().abs() / slope).max_element());
        orbit.distance = 1.08 * needed.fold(0.0, f32::max);
        orbit
    }

    pub fn rotation(&self) -> Quat {
        Quat::from_rotation_y(self.yaw) * Quat::from_rotation_x(-self.pitch)
    }

    pub fn eye(&self) -> Vec3 {
        self.target + self.rotation() * Vec3::Z * self.distance
    }

    pub fn view(&self, aspect: f32) -> View {
        self.view_between(aspect, 0.02 * self.distance, self.distance + 12.0 * self.size)
    }

    pub fn view_between(&self, aspect: f32, near: f32, far: f32) -> View {
        View::new(
            look_at_mat4(self.eye(), self.target, Vec3::Y),
            perspective(FIELD_OF_VIEW, aspect, near, far),
        )
    }

    /// W, A, S and D fly the camera, and Q and E lower and raise it.
    pub fn fly(&mut self, event: &WindowEvent) {
        if let WindowEvent::KeyboardInput { event, .. } = event {
            let keys =
                [KeyCode::KeyD, KeyCode::KeyA, KeyCode::KeyE, KeyCode::KeyQ, KeyCode::KeyS, KeyCode::KeyW];
            let key = keys.iter().position(|&key| event.physical_key == key && event.state.is_pressed());
            let direction = key.map_or(Vec3::ZERO, |key| Vec3::AXES[key / 2] * [1.0, -1.0][key % 2]);
            self.target += self.rotation() * direction * 0.03 * self.distance;
        }
    }

    /// The left button orbits, any other pans, and the wheel zooms.
    pub fn event(&mut self, stage: &Stage, event: &WindowEvent) {
        match *event {
            WindowEvent::MouseInput { state, button, .. } => {
                self.dragging = state.is_pressed().then_some(button)
            }
            WindowEvent::CursorMoved { position, .. } => {
                let cursor = Vec2::new(position.x as f32, position.y as f32);
                let moved = (cursor - std::mem::replace(&mut self.cursor, cursor)) / stage.size[1] as f32;
                if self.dragging == Some(MouseButton::Left) {
                    self.yaw -= 4.0 * moved.x;
                    self.pitch = (self.pitch + 4.0 * moved.y).clamp(-1.55, 1.55);
                } else if self.dragging.is_some() {
                    let height = 2.0 * self.distance * (FIELD_OF_VIEW / 2.0).tan();
                    self.target += self.rotation() * Vec3::new(-moved.x, moved.y, 0.0) * height;
                }
            }
            WindowEvent::MouseWheel { delta, .. } => {
                let notches = match delta {
                    MouseScrollDelta::LineDelta(_, lines) => lines,
                    MouseScrollDelta::PixelDelta(pixels) => pixels.y as f32 / 40.0,
                };
                self.distance =
                    (self.distance * 0.88f32.powf(notches)).clamp(1e-3 * self.size, 1e3 * self.size);
            }
            _ => {}
        }
    }
}
