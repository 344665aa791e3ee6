//! The step of time that both feet and the hips follow.

use glam::Vec3;

/// A body stands if it goes fewer lengths of a leg in a second than this.
const STANDING_SPEED: f32 = 0.5;

/// What the whole body has done since the last call.
pub(super) struct Moment {
    /// `None` at the first call, and after a jump in time or in place.
    pub seconds: Option<f32>,
    /// The instance's place on the floor that the animation stands on, and how far that has risen.
    pub place: Vec3,
    pub rise: f32,
    /// That of the ground which carries it, if a foot has any.
    pub ground_velocity: Option<Vec3>,
    /// Over the ground. The way is a direction, or zero.
    pub speed: f32,
    pub way: Vec3,
    pub turn: f32,
    pub leg_length: f32,
    /// The length of a model's unit.
    pub scale: f32,
}

impl Moment {
    pub fn travel(&self, velocity: Vec3) -> Vec3 {
        velocity * self.seconds.unwrap_or(0.0)
    }

    pub fn stands(&self) -> bool {
        self.speed < STANDING_SPEED * self.leg_length
    }

    /// `None` while time stands still.
    pub fn velocity(&self, travel: Vec3) -> Option<Vec3> {
        self.seconds.filter(|&seconds| seconds > 0.0).map(|seconds| travel / seconds)
    }
}
