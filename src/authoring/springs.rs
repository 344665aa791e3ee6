//! Gives a model springs: the host's own, or those of a garment.

use super::garment::fit::Fit;
use crate::anim::Skeleton;
use crate::bounds::stretch;
use crate::error::Result;
use crate::handle::{JointId, Key};
use crate::model::{Asset, Model};
use crate::pose::{Collider, ColliderShape, SpringChain, SpringJoint};
use glam::Affine3A;

/// The tail of a joint that has no child is this long, as in VRM 0.x.
const LAST_TAIL_LENGTH: f32 = 0.07;

impl Model {
    /// This model with these springs in place of its own. A joint that several chains name swings with the first.
    pub fn with_springs(&self, chains: &[SpringChain]) -> Result<Self> {
        let mut asset = self.asset().clone();
        asset.set_springs(chains.to_vec())?;
        Ok(self.with_same_rig(asset))
    }

    /// A chain of `root` and all the joints below it, to adjust and hand to [`with_springs`](Self::with_springs). Each has its
    /// first child as its tail. One with no child goes on for 0.07 units in the direction that it came from.
    pub fn spring_chain(&self, root: impl Key<JointId>) -> Result<SpringChain> {
        let root = self.joints().find(root)?;
        let skeleton = &self.asset().skeleton;
        let is_below = skeleton.subtree(root);
        let mut first_children = vec![None; skeleton.parents.len()];
        for (joint, parent) in skeleton.joint_ids().zip(&skeleton.parents) {
            if let Some(parent) = parent {
                first_children[parent.index()].get_or_insert(joint);
            }
        }

        let below = skeleton.joint_ids().filter(|joint| is_below[joint.index()]);
        let joints =
            below.map(|joint| swinging_joint(skeleton, joint, first_children[joint.index()])).collect();
        Ok(SpringChain { joints, ..SpringChain::default() })
    }
}

/// A spring whose tail is where a descendant rests, or else straight on.
pub(crate) fn swinging_joint(skeleton: &Skeleton, joint: JointId, tail: Option<JointId>) -> SpringJoint {
    let rest = |joint: JointId| skeleton.rest.joints[joint.index()];
    let Some(tail) = tail else {
        let onwards = rest(joint).rotation.inverse() * rest(joint).translation.normalize_or_zero();
        return SpringJoint::new(joint, onwards * LAST_TAIL_LENGTH);
    };
    let between = skeleton.ancestors(tail).take_while(|&above| above != joint);
    let offset =
        between.fold(rest(tail).translation, |point, above| rest(above).to_affine().transform_point3(point));
    SpringJoint::new(joint, offset)
}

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
