//! Carries a garment's springs and constraints over to its wearer.

use super::fit::Fit;
use crate::bounds::stretch;
use crate::error::Result;
use crate::handle::JointId;
use crate::model::asset::Asset;
use crate::pose::{Collider, ColliderShape, JointConstraint, SpringChain, SpringJoint};
use glam::Affine3A;

/// `joints` has what each of the garment's joints has become.
pub(super) fn add_springs(
    asset: &mut Asset,
    garment: &Asset,
    joints: &[Option<JointId>],
    fit: &Fit,
) -> Result<()> {
    if garment.drivers.springs.chains.is_empty() {
        return Ok(());
    }
    let scale = stretch(&Affine3A::from_mat3(fit.alignment.into()));
    let spring_on_wearer = |spring: &SpringJoint| {
        Some(SpringJoint {
            joint: joints[spring.joint.index()]?,
            tail: fit.to_wearer[spring.joint.index()] * spring.tail,
            stiffness: scale * spring.stiffness,
            gravity: scale * spring.gravity,
            radius: scale * spring.radius,
            ..*spring
        })
    };
    let collider_on_wearer = |collider: &Collider| {
        let to_wearer = fit.to_wearer[collider.joint.index()];
        let shape = match collider.shape {
            ColliderShape::Sphere { center, radius } => {
                ColliderShape::Sphere { center: to_wearer * center, radius: scale * radius }
            }
            ColliderShape::Capsule { start, end, radius } => ColliderShape::Capsule {
                start: to_wearer * start,
                end: to_wearer * end,
                radius: scale * radius,
            },
            ColliderShape::Plane { point, normal } => {
                ColliderShape::Plane { point: to_wearer * point, normal: to_wearer * normal }
            }
        };
        Some(Collider { joint: joints[collider.joint.index()]?, shape, ..*collider })
    };

    let mut chains = asset.drivers.springs.chains.clone();
    for chain in &garment.drivers.springs.chains {
        chains.push(SpringChain {
            joints: chain.joints.iter().filter_map(spring_on_wearer).collect(),
            colliders: chain.colliders.iter().filter_map(collider_on_wearer).collect(),
            center: chain.center.and_then(|center| joints[center.index()]),
        });
    }
    asset.set_springs(chains)
}

/// Only the joints that the garment has added, from `first_added` on, take constraints from it.
pub(super) fn add_constraints(
    asset: &mut Asset,
    garment: &Asset,
    joints: &[Option<JointId>],
    first_added: usize,
) -> Result<()> {
    let on_wearer = |constraint: &JointConstraint| {
        let joint = joints[constraint.joint.index()].filter(|joint| joint.index() >= first_added)?;
        Some(JointConstraint { joint, source: joints[constraint.source.index()]?, ..*constraint })
    };
    let mut constraints = asset.drivers.constraints.clone();
    constraints.extend(garment.drivers.constraints.iter().filter_map(on_wearer));
    asset.set_constraints(&constraints)
}
