//! The map from a humanoid's bones to a model's joints.

use super::bone::{BONE_COUNT, HumanBone};
use crate::handle::JointId;

const REQUIRED: [HumanBone; 11] = [
    HumanBone::Hips,
    HumanBone::LeftUpperLeg,
    HumanBone::LeftLowerLeg,
    HumanBone::LeftFoot,
    HumanBone::LeftUpperArm,
    HumanBone::LeftLowerArm,
    HumanBone::RightUpperLeg,
    HumanBone::RightLowerLeg,
    HumanBone::RightFoot,
    HumanBone::RightUpperArm,
    HumanBone::RightLowerArm,
];

/// Which joint of a model each [`HumanBone`] is. See [`Model::humanoid`](crate::Model::humanoid).
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Humanoid {
    joints: [Option<JointId>; BONE_COUNT],
}

impl Default for Humanoid {
    fn default() -> Self {
        Self { joints: [None; BONE_COUNT] }
    }
}

impl Humanoid {
    /// A bone's joint, if the model has that bone.
    pub fn joint(&self, bone: HumanBone) -> Option<JointId> {
        self.joints[bone as usize]
    }

    /// Gives a bone a joint, or takes it away.
    pub fn set(&mut self, bone: HumanBone, joint: Option<JointId>) -> &mut Self {
        self.joints[bone as usize] = joint;
        self
    }

    /// The bones that retargeting needs and this map lacks. It needs the hips, both bones of each limb, and the feet.
    pub fn missing(&self) -> Vec<HumanBone> {
        REQUIRED.into_iter().filter(|&bone| self.joint(bone).is_none()).collect()
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = (HumanBone, JointId)> {
        HumanBone::all().filter_map(|bone| Some((bone, self.joint(bone)?)))
    }
}
