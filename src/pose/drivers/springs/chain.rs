//! Springs as a host or a file describes them. Lengths are in the model's units, and scale with an instance.

use super::collider::Collider;
use crate::anim::Skeleton;
use crate::error::{At, Result, ensure};
use crate::handle::JointId;
use glam::Vec3;

/// A joint that swings. The numbers mean what they do in VRM, at 60 steps a second.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct SpringJoint {
    /// The joint that is turned.
    pub joint: JointId,
    /// The far end of what it carries, in its own space.
    pub tail: Vec3,
    /// How hard the tail is pulled back to where the animation puts it; 1 by default.
    pub stiffness: f32,
    /// The share of its speed that the tail loses in a step, from 0 to 1; 0.5 by default.
    pub drag: f32,
    /// A steady pull in world space, on the scale of `stiffness`; none by default.
    pub gravity: Vec3,
    /// How far the tail keeps from colliders; 0 by default.
    pub radius: f32,
}

impl SpringJoint {
    /// A spring with VRM's default numbers.
    pub fn new(joint: JointId, tail: Vec3) -> Self {
        Self { joint, tail, stiffness: 1.0, drag: 0.5, gravity: Vec3::ZERO, radius: 0.0 }
    }
}

/// Joints that swing against the same colliders. See [`Model::with_springs`](crate::Model::with_springs).
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct SpringChain {
    /// They may come in any order, and may branch.
    pub joints: Vec<SpringJoint>,
    /// What their tails cannot pass through.
    pub colliders: Vec<Collider>,
    /// The springs feel only motion against this joint, so that running need not sweep hair back. By default they feel all
    /// motion through the world.
    pub center: Option<JointId>,
}

impl SpringChain {
    pub(super) fn validate(&self, skeleton: &Skeleton) -> Result<()> {
        for &SpringJoint { joint, tail, stiffness, drag, gravity, radius } in &self.joints {
            let name = skeleton.joints.name(joint)?;
            let is_finite =
                tail.is_finite() && gravity.is_finite() && Vec3::new(stiffness, drag, radius).is_finite();
            ensure!(is_finite, "the spring of joint {name:?} has a number that is not finite");
        }
        for collider in &self.colliders {
            collider.validate(skeleton).at("collider")?;
        }
        if let Some(center) = self.center {
            skeleton.joints.find(center).at("center")?;
        }
        Ok(())
    }
}
