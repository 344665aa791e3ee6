//! Springs and their colliders, as a host or a file describes them. Lengths are in the model's units, and scale with an
//! instance.

use crate::anim::Skeleton;
use crate::error::{At, Result, ensure};
use crate::handle::JointId;
use glam::{Affine3A, Vec3, Vec3A};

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

/// Points and directions are in the space of the collider's joint, and radii in the model's units.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
#[expect(missing_docs, reason = "the names of the fields say it all")]
pub enum ColliderShape {
    Sphere {
        center: Vec3,
        radius: f32,
    },
    Capsule {
        start: Vec3,
        end: Vec3,
        radius: f32,
    },
    /// Tails stay on the side that the normal points to.
    Plane {
        point: Vec3,
        normal: Vec3,
    },
}

/// A shape that rides on a joint.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Collider {
    /// The joint that carries it.
    pub joint: JointId,
    /// Its shape.
    pub shape: ColliderShape,
    /// Whether a sphere or a capsule holds tails in, where it would otherwise keep them out.
    pub is_inside: bool,
}

impl Collider {
    /// A collider that keeps tails out.
    pub fn new(joint: JointId, shape: ColliderShape) -> Self {
        Self { joint, shape, is_inside: false }
    }

    pub(super) fn validate(&self, skeleton: &Skeleton) -> Result<()> {
        let name = skeleton.joints.name(self.joint)?;
        let PlacedCollider { point, direction, radius, .. } = self.placed(&Affine3A::IDENTITY);
        let is_sound = point.is_finite() && direction.is_finite() && radius.is_finite();
        ensure!(is_sound, "the shape on joint {name:?} has a number that is not finite, or no normal");
        Ok(())
    }

    /// The collider in the space into which `joint` leads.
    pub(crate) fn placed(&self, joint: &Affine3A) -> PlacedCollider {
        let solid = if self.is_inside { Solid::Outside } else { Solid::Inside };
        let (point, direction, radius, solid) = match self.shape {
            ColliderShape::Sphere { center, radius } => (center, Vec3::ZERO, radius, solid),
            ColliderShape::Capsule { start, end, radius } => {
                (start, joint.transform_vector3(end - start), radius, solid)
            }
            ColliderShape::Plane { point, normal } => {
                (point, (joint.matrix3.inverse().transpose() * normal).normalize(), 0.0, Solid::Behind)
            }
        };
        PlacedCollider {
            point: joint.transform_point3a(point.into()),
            direction: direction.into(),
            radius,
            solid,
        }
    }
}

/// Which side of a collider's surface is solid.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Solid {
    Inside,
    Outside,
    /// Of a plane.
    Behind,
}

/// A plane, or a capsule. A sphere is a capsule with no length.
#[derive(Clone, Copy)]
pub(crate) struct PlacedCollider {
    pub point: Vec3A,
    /// A plane's unit normal, or the way from one end of a capsule to the other.
    pub direction: Vec3A,
    pub radius: f32,
    pub solid: Solid,
}
