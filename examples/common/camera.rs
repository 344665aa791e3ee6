//! A camera that orbits, pans and zooms.

use super::canvas::Canvas;
use rigl::glam::camera::rh::{proj::opengl::perspective, view::look_at_mat4};
use rigl::glam::{Quat, Vec2, Vec3, vec2, vec3};
use rigl::{Aabb, Shadows, View};
use winit::event::{MouseButton, MouseScrollDelta, WindowEvent};
use winit::keyboard::{KeyCode, PhysicalKey};

/// Vertical, in radians.
const FIELD_OF_VIEW: f32 = std::f32::consts::FRAC_PI_4;
/// From a framed box towards the eye.
const FRAMING_DIRECTION: Vec3 = vec3(0.4, 0.22, 1.0);
/// The eye's distance from a framed box, over the least that shows all of it.
const FRAMING_MARGIN: f32 = 1.08;
/// The radians turned by a drag as long as the window is high.
const ORBIT_RATE: f32 = 4.0;
/// Just short of straight up or down, where the view would flip.
const STEEPEST_PITCH: f32 = 1.55;
/// The share of the distance that is left after one notch of the wheel.
const ZOOM_PER_NOTCH: f32 = 0.88;
/// A touchpad scrolls by pixels.
const PIXELS_PER_NOTCH: f32 = 40.0;
/// The share of the distance that one key press flies.
const FLY_STEP: f32 = 0.03;

#[derive(Clone)]
pub struct Orbit {
    pub target: Vec3,
    pub distance: f32,
    /// 0 looks along -z; a positive angle moves the eye towards +x.
    pub yaw: f32,
    /// 0 is level; a positive angle moves the eye upwards.
    pub pitch: f32,
    /// In pixels from the top left.
    pub cursor: Vec2,
    /// The size of what is looked at, which sets the far plane and the limits of zooming.
    subject_size: f32,
    held_button: Option<MouseButton>,
}

impl Orbit {
    pub fn new(eye: Vec3, target: Vec3) -> Self {
        let offset = eye - target;
        let distance = offset.length();
        Self {
            target,
            distance,
            yaw: offset.x.atan2(offset.z),
            pitch: (offset.y / distance).asin(),
            cursor: Vec2::ZERO,
            subject_size: distance,
            held_button: None,
        }
    }

    /// Shows all of `bounds`, whatever its scale, from the front and a little to the side.
    pub fn framing(bounds: Aabb, aspect: f32) -> Self {
        let has_size = bounds.diagonal() > 0.0 && bounds.diagonal().is_finite();
        let bounds = if has_size { bounds } else { Aabb::from_points([Vec3::NEG_ONE, Vec3::ONE]) };
        let half_size = (bounds.max - bounds.min) / 2.0;

        let mut orbit = Self::new(FRAMING_DIRECTION, Vec3::ZERO);
        orbit.target = bounds.center();
        orbit.subject_size = 2.0 * half_size.length();
        orbit.distance = FRAMING_MARGIN * orbit.distance_to_fit(half_size, aspect);
        orbit
    }

    /// Fills the view with `points`, which a box around them would not, from the front of what faces `forward`.
    pub fn filling(points: &[Vec3], forward: Vec3, aspect: f32) -> Self {
        let bounds = Aabb::from_points(points.iter().copied());
        let mut orbit = Self::framing(bounds, aspect);
        orbit.yaw += forward.x.atan2(forward.z);
        if !bounds.diagonal().is_normal() {
            return orbit;
        }

        // The eye stands where the frustum's opposite sides, each pushed in until it touches a point, meet.
        let rotation = orbit.rotation();
        let slope = vec2(aspect, 1.0) * (FIELD_OF_VIEW / 2.0).tan() / FRAMING_MARGIN;
        let mut highest = Vec2::MIN;
        let mut lowest = Vec2::MAX;
        for point in points.iter().map(|point| rotation.inverse() * (point - orbit.target)) {
            highest = highest.max(point.truncate() + slope * point.z);
            lowest = lowest.min(point.truncate() - slope * point.z);
        }
        orbit.target += rotation * highest.midpoint(lowest).extend(0.0);
        orbit.distance = ((highest - lowest) / (2.0 * slope)).max_element();
        orbit
    }

    /// The least distance at which every corner of a box around the target is in view.
    fn distance_to_fit(&self, half_size: Vec3, aspect: f32) -> f32 {
        let to_view_space = self.rotation().inverse();
        let frustum_slope = vec2(aspect, 1.0) * (FIELD_OF_VIEW / 2.0).tan();

        let mut distance: f32 = 0.0;
        for x in [-half_size.x, half_size.x] {
            for y in [-half_size.y, half_size.y] {
                for z in [-half_size.z, half_size.z] {
                    let corner = to_view_space * vec3(x, y, z);
                    let depth_needed = (corner.truncate().abs() / frustum_slope).max_element();
                    distance = distance.max(corner.z + depth_needed);
                }
            }
        }
        distance
    }

    /// One shadow map around the subject.
    pub fn shadows(&self) -> Shadows {
        let mut shadows = Shadows::new(self.distance + self.subject_size);
        shadows.near = (self.distance - self.subject_size).max(0.0);
        shadows.cascades = 1;
        shadows
    }

    fn rotation(&self) -> Quat {
        Quat::from_rotation_y(self.yaw) * Quat::from_rotation_x(-self.pitch)
    }

    pub fn eye(&self) -> Vec3 {
        self.target + self.rotation() * Vec3::Z * self.distance
    }

    /// The view, with near and far planes that suit the distance and the subject.
    pub fn view(&self, aspect: f32) -> View {
        let near = 0.02 * self.distance;
        let far = self.distance + 12.0 * self.subject_size;
        self.view_between(aspect, near, far)
    }

    pub fn view_between(&self, aspect: f32, near: f32, far: f32) -> View {
        let view = look_at_mat4(self.eye(), self.target, Vec3::Y);
        let projection = perspective(FIELD_OF_VIEW, aspect, near, far);
        View::new(view, projection)
    }

    /// W, A, S and D fly the camera, and Q and E lower and raise it.
    pub fn fly(&mut self, event: &WindowEvent) {
        let WindowEvent::KeyboardInput { event: key, .. } = event else { return };
        if !key.state.is_pressed() {
            return;
        }

        let direction = match key.physical_key {
            PhysicalKey::Code(KeyCode::KeyW) => Vec3::NEG_Z,
            PhysicalKey::Code(KeyCode::KeyA) => Vec3::NEG_X,
            PhysicalKey::Code(KeyCode::KeyS) => Vec3::Z,
            PhysicalKey::Code(KeyCode::KeyD) => Vec3::X,
            PhysicalKey::Code(KeyCode::KeyQ) => Vec3::NEG_Y,
            PhysicalKey::Code(KeyCode::KeyE) => Vec3::Y,
            _ => return,
        };
        self.target += self.rotation() * direction * FLY_STEP * self.distance;
    }

    /// The left button orbits, any other pans, and the wheel zooms.
    pub fn event(&mut self, canvas: &Canvas, event: &WindowEvent) {
        match *event {
            WindowEvent::MouseInput { state, button, .. } => {
                self.held_button = state.is_pressed().then_some(button);
            }
            WindowEvent::CursorMoved { position, .. } => {
                let cursor = vec2(position.x as f32, position.y as f32);
                let moved = (cursor - self.cursor) / canvas.size.height as f32;
                self.cursor = cursor;
                self.drag(moved);
            }
            WindowEvent::MouseWheel { delta, .. } => self.zoom(delta),
            _ => {}
        }
    }

    /// `moved` is the cursor's movement in window heights.
    fn drag(&mut self, moved: Vec2) {
        match self.held_button {
            Some(MouseButton::Left) => {
                self.yaw -= ORBIT_RATE * moved.x;
                self.pitch = (self.pitch + ORBIT_RATE * moved.y).clamp(-STEEPEST_PITCH, STEEPEST_PITCH);
            }
            Some(_) => {
                let height_in_view = 2.0 * self.distance * (FIELD_OF_VIEW / 2.0).tan();
                self.target += self.rotation() * vec3(-moved.x, moved.y, 0.0) * height_in_view;
            }
            None => {}
        }
    }

    fn zoom(&mut self, scrolled: MouseScrollDelta) {
        let notches = match scrolled {
            MouseScrollDelta::LineDelta(_, lines) => lines,
            MouseScrollDelta::PixelDelta(pixels) => pixels.y as f32 / PIXELS_PER_NOTCH,
        };
        let nearest = 1e-3 * self.subject_size;
        let farthest = 1e3 * self.subject_size;
        self.distance = (self.distance * ZOOM_PER_NOTCH.powf(notches)).clamp(nearest, farthest);
    }
}
