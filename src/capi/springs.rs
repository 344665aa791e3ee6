//! Springs and their colliders, as C reads and defines them.

use super::arguments::{choose, index_of, optional_joint, read_slice};
use crate::error::Result;
use crate::model::Model;
use crate::pose::{Collider, ColliderShape, SpringChain, SpringJoint};
use glam::Vec3;

/// A sphere around `start`.
pub const RIGL_COLLIDER_SPHERE: u32 = 0;
/// A capsule from `start` to `end`.
pub const RIGL_COLLIDER_CAPSULE: u32 = 1;
/// A plane through `start`, with `end` as its normal.
pub const RIGL_COLLIDER_PLANE: u32 = 2;

/// A joint that swings. The numbers mean what they do in VRM.
#[repr(C)]
pub struct RiglSpringJoint {
    /// Its index.
    joint: usize,
    /// The far end of what it carries, in its own space.
    tail: [f32; 3],
    stiffness: f32,
    /// From 0 to 1.
    drag: f32,
    /// In world space.
    gravity: [f32; 3],
    /// How far the tail keeps from colliders.
    radius: f32,
}

/// A shape in the space of the joint that has this index.
#[repr(C)]
pub struct RiglCollider {
    joint: usize,
    /// A `RIGL_COLLIDER_` constant.
    shape: u32,
    start: [f32; 3],
    end: [f32; 3],
    radius: f32,
    /// Whether it holds tails in, where it would otherwise keep them out.
    is_inside: bool,
}

/// Joints that swing against the same colliders.
#[repr(C)]
pub struct RiglSpringChain {
    joint_count: usize,
    joints: *const RiglSpringJoint,
    collider_count: usize,
    colliders: *const RiglCollider,
    /// The index of the joint against which they feel motion, or -1 for the world.
    center: isize,
}

/// Owns the arrays of a chain that C has asked for.
pub(crate) struct ListedChain {
    joints: Vec<RiglSpringJoint>,
    colliders: Vec<RiglCollider>,
    center: isize,
}

impl ListedChain {
    pub(super) fn of(chain: &SpringChain) -> Self {
        Self {
            joints: chain.joints.iter().map(RiglSpringJoint::of).collect(),
            colliders: chain.colliders.iter().map(RiglCollider::of).collect(),
            center: index_of(chain.center),
        }
    }

    pub(super) fn for_c(&self) -> RiglSpringChain {
        RiglSpringChain {
            joint_count: self.joints.len(),
            joints: self.joints.as_ptr(),
            collider_count: self.colliders.len(),
            colliders: self.colliders.as_ptr(),
            center: self.center,
        }
    }
}

impl RiglSpringChain {
    pub(super) fn to_chain(&self, model: &Model) -> Result<SpringChain> {
        // SAFETY: the header's rule for arrays.
        let (joints, colliders) = unsafe {
            (read_slice(self.joints, self.joint_count)?, read_slice(self.colliders, self.collider_count)?)
        };
        Ok(SpringChain {
            joints: joints.iter().map(|joint| joint.to_joint(model)).collect::<Result<_>>()?,
            colliders: colliders.iter().map(|collider| collider.to_collider(model)).collect::<Result<_>>()?,
            center: optional_joint(model, self.center)?,
        })
    }
}

impl RiglSpringJoint {
    pub(super) fn of(&SpringJoint { joint, tail, stiffness, drag, gravity, radius }: &SpringJoint) -> Self {
        Self { joint: joint.index(), tail: tail.into(), stiffness, drag, gravity: gravity.into(), radius }
    }

    fn to_joint(&self, model: &Model) -> Result<SpringJoint> {
        let &Self { joint, tail, stiffness, drag, gravity, radius } = self;
        Ok(SpringJoint {
            joint: model.joints().find(joint)?,
            tail: tail.into(),
            stiffness,
            drag,
            gravity: gravity.into(),
            radius,
        })
    }
}

impl RiglCollider {
    fn of(&Collider { joint, shape, is_inside }: &Collider) -> Self {
        let (shape, start, end, radius) = match shape {
            ColliderShape::Sphere { center, radius } => (RIGL_COLLIDER_SPHERE, center, Vec3::ZERO, radius),
            ColliderShape::Capsule { start, end, radius } => (RIGL_COLLIDER_CAPSULE, start, end, radius),
            ColliderShape::Plane { point, normal } => (RIGL_COLLIDER_PLANE, point, normal, 0.0),
        };
        Self { joint: joint.index(), shape, start: start.into(), end: end.into(), radius, is_inside }
    }

    fn to_collider(&self, model: &Model) -> Result<Collider> {
        let (start, end, radius) = (self.start.into(), self.end.into(), self.radius);
        let shapes = [
            (RIGL_COLLIDER_SPHERE, ColliderShape::Sphere { center: start, radius }),
            (RIGL_COLLIDER_CAPSULE, ColliderShape::Capsule { start, end, radius }),
            (RIGL_COLLIDER_PLANE, ColliderShape::Plane { point: start, normal: end }),
        ];
        let shape = choose(self.shape, "RIGL_COLLIDER_", &shapes)?;
        Ok(Collider { joint: model.joints().find(self.joint)?, shape, is_inside: self.is_inside })
    }
}
