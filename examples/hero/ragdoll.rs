//! Stands in for a physics engine: it topples the pose that it is given, and writes model-space matrices.

use crate::common::shapes::smoothstep;
use rigl::Instance;
use rigl::glam::{Mat4, Quat, Vec3};

/// The seconds at which it hits the ground, and between which the hero gets up again.
const LANDING: f32 = 0.7;
const RISING: std::ops::Range<f32> = 2.0..2.8;
const TAKING_OVER_SECONDS: f32 = 0.15;

/// How high the spine lies above the ground, as a share of the model's height.
const LYING_SHARE: f32 = 0.09;

#[derive(Clone)]
pub struct Ragdoll {
    standing: Vec<Mat4>,
    /// From standing to lying on its back.
    fall: Quat,
    lying_height: f32,
    age: f32,
    pub joints: Vec<Mat4>,
}

impl Ragdoll {
    /// `ground_normal` is in model space.
    pub fn new(instance: &mut Instance, ground_normal: Vec3) -> Self {
        let mut standing = Vec::new();
        instance.model_pose(&mut standing);
        let lying_height = LYING_SHARE * instance.model().bounds().max.y;
        let fall = Quat::from_rotation_arc(Vec3::Y, ground_normal)
            * Quat::from_rotation_x(-std::f32::consts::FRAC_PI_2);
        Self { joints: standing.clone(), standing, fall, lying_height, age: 0.0 }
    }

    pub fn advance(&mut self, seconds: f32) {
        self.age += seconds;
        let progress = (self.age / LANDING).min(1.0).powi(2);
        let toppled = Mat4::from_rotation_translation(
            Quat::IDENTITY.slerp(self.fall, progress),
            Vec3::Y * self.lying_height * progress,
        );
        for (joint, standing) in self.joints.iter_mut().zip(&self.standing) {
            *joint = toppled * *standing;
        }
    }

    /// How much of the hero's pose it makes.
    pub fn weight(&self) -> f32 {
        smoothstep(0.0, TAKING_OVER_SECONDS, self.age) - smoothstep(RISING.start, RISING.end, self.age)
    }

    pub fn is_over(&self) -> bool {
        self.age >= RISING.end
    }
}
