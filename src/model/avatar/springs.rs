//! A model's springs.

use crate::anim::Skeleton;
use crate::error::Result;
use crate::handle::{JointId, Key};
use crate::model::asset::Asset;
use crate::model::prepared::Model;
use crate::pose::{SpringChain, SpringJoint, SpringRig};
use std::sync::Arc;

/// The tail of a joint that has no child is this long, as in VRM 0.x.
const LAST_TAIL_LENGTH: f32 = 0.07;

impl Model {
    /// The springs. They are still until an instance [turns them on](crate::Instance::set_springs).
    pub fn springs(&self) -> &[SpringChain] {
        &self.asset().drivers.springs.chains
    }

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

impl Asset {
    pub(crate) fn set_springs(&mut self, chains: Vec<SpringChain>) -> Result<()> {
        self.drivers.springs = Arc::new(SpringRig::new(chains, &self.skeleton)?);
        Ok(())
    }
}
