//! The springs of the character's scarf.

use super::skeleton::{SCARF_LINK, Skeleton};
use rigl::glam::{Vec3, vec3};
use rigl::{Collider, ColliderShape, Model, Result, SpringChain, SpringJoint};

pub fn with_swinging_scarf(model: &Model, skeleton: &Skeleton) -> Result<Model> {
    let mut scarf = SpringChain::default();
    for joint in skeleton.scarf {
        let mut spring = SpringJoint::new(joint.id, SCARF_LINK);
        spring.stiffness = 0.15;
        spring.drag = 0.12;
        spring.gravity = Vec3::NEG_Y * 0.4;
        spring.radius = 0.02;
        scarf.joints.push(spring);
    }
    for x in [-0.06, 0.06] {
        let half_of_torso =
            ColliderShape::Capsule { start: vec3(x, -0.1, 0.0), end: vec3(x, 0.12, 0.0), radius: 0.15 };
        scarf.colliders.push(Collider::new(skeleton.chest.id, half_of_torso));
    }
    model.with_springs(&[scarf])
}
