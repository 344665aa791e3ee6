//! Keeps an avatar alive: wind and sway for its springs, and a target for its eyes.

use rigl::glam::{Mat4, Vec3};
use rigl::{Instance, Result};

/// How far the model sways to each side, as a share of its size, and how fast in radians a second.
const SWAY_SHARE: f32 = 0.05;
const SWAY_RATE: f32 = 5.0;

/// The eyes aim this share of the way from the camera to the head.
const TARGET_SHARE: f32 = 0.7;

#[derive(Clone)]
pub struct Avatar {
    pub swings: bool,
    pub sways: bool,
    pub wind: f32,
    pub follows_pointer: bool,
    time: f32,
}

impl Avatar {
    pub fn new() -> Self {
        Self { swings: true, sways: false, wind: 0.0, follows_pointer: true, time: 0.0 }
    }

    pub fn advance(&mut self, instance: &mut Instance, seconds: f32) -> Result<()> {
        self.time += seconds;
        let sideways = Vec3::Y.cross(instance.model().forward());
        let sway = if self.sways { SWAY_SHARE * (SWAY_RATE * self.time).sin() } else { 0.0 };
        instance
            .set_transform(Mat4::from_translation(sideways * sway * instance.model().bounds().diagonal()));

        let gust = (1.3 * self.time).sin() + 0.5 * (3.1 * self.time).sin();
        instance.set_springs(self.swings).set_wind(sideways * self.wind * gust)?;
        Ok(())
    }

    /// `direction` is that of the pointer from the camera at `eye`, if the pointer is over the model's view.
    pub fn aim_eyes(&self, instance: &mut Instance, eye: Vec3, direction: Option<Vec3>) -> Result<()> {
        let Some(head) = instance.model().gaze().map(|gaze| gaze.head) else { return Ok(()) };
        let distance = eye.distance(instance.joint_transform(head)?.w_axis.truncate());
        let target = direction.map(|direction| eye + direction * TARGET_SHARE * distance);
        instance.set_gaze(target.filter(|_| self.follows_pointer))?;
        Ok(())
    }
}
