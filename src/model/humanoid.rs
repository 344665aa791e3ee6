//! The bones of a humanoid as VRM 1.0 names them, and the map from those to a model's joints.

use crate::anim::Transform;
use crate::handle::JointId;
use crate::pose::Legs;
use glam::{Mat3A, Quat, Vec3};

pub(crate) const BONE_COUNT: usize = 55;
const BONES_PER_SIDE: usize = HumanBone::RightEye as usize - HumanBone::LeftEye as usize;
/// The fingers of a hand, counting the thumb, which is the first.
pub(crate) const FINGER_COUNT: usize = 5;
pub(crate) const BONES_PER_FINGER: usize = 3;

macro_rules! human_bones {
    ($($bone:ident),* $(,)?) => {
        /// A bone of a humanoid, as in VRM 1.0. Left and right are the character's own.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        #[non_exhaustive]
        #[expect(missing_docs, reason = "the names are VRM's, and say it all")]
        pub enum HumanBone {
            $($bone),*
        }

        const ALL: [HumanBone; BONE_COUNT] = [$(HumanBone::$bone),*];
        const NAMES: [&str; BONE_COUNT] = [$(stringify!($bone)),*];
    };
}

// The middle of the body, and then each side in the same order.
human_bones! {
    Hips, Spine, Chest, UpperChest, Neck, Head, Jaw,
    LeftEye, LeftUpperLeg, LeftLowerLeg, LeftFoot, LeftToes,
    LeftShoulder, LeftUpperArm, LeftLowerArm, LeftHand,
    LeftThumbMetacarpal, LeftThumbProximal, LeftThumbDistal,
    LeftIndexProximal, LeftIndexIntermediate, LeftIndexDistal,
    LeftMiddleProximal, LeftMiddleIntermediate, LeftMiddleDistal,
    LeftRingProximal, LeftRingIntermediate, LeftRingDistal,
    LeftLittleProximal, LeftLittleIntermediate, LeftLittleDistal,
    RightEye, RightUpperLeg, RightLowerLeg, RightFoot, RightToes,
    RightShoulder, RightUpperArm, RightLowerArm, RightHand,
    RightThumbMetacarpal, RightThumbProximal, RightThumbDistal,
    RightIndexProximal, RightIndexIntermediate, RightIndexDistal,
    RightMiddleProximal, RightMiddleIntermediate, RightMiddleDistal,
    RightRingProximal, RightRingIntermediate, RightRingDistal,
    RightLittleProximal, RightLittleIntermediate, RightLittleDistal,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Side {
    Left,
    Right,
}

impl Side {
    pub const BOTH: [Self; 2] = [Self::Left, Self::Right];
}

impl HumanBone {
    /// Every bone.
    pub fn all() -> impl ExactSizeIterator<Item = Self> {
        ALL.into_iter()
    }

    /// The bone that has a name, such as `leftUpperArm`, in either case.
    pub fn from_name(name: &str) -> Option<Self> {
        Self::all().find(|&bone| NAMES[bone as usize].eq_ignore_ascii_case(name))
    }

    /// The bone that carries this one in the body. It comes earlier in [`all`](Self::all).
    pub fn parent(self) -> Option<Self> {
        if self >= Self::RightEye {
            return self.mirrored().parent().map(Self::mirrored);
        }
        match self {
            Self::Hips => None,
            Self::LeftEye => Some(Self::Head),
            Self::LeftUpperLeg => Some(Self::Hips),
            Self::LeftShoulder => Some(Self::UpperChest),
            _ if (0..FINGER_COUNT).any(|finger| Self::of_finger(Side::Left, finger)[0] == self) => {
                Some(Self::LeftHand)
            }
            _ => Some(ALL[self as usize - 1]),
        }
    }

    /// A left bone's counterpart on `side`.
    pub(crate) fn on(self, side: Side) -> Self {
        if side == Side::Right { ALL[self as usize + BONES_PER_SIDE] } else { self }
    }

    /// The same bone on the other side, or itself in the middle of the body.
    pub(crate) fn mirrored(self) -> Self {
        match self {
            _ if self >= Self::RightEye => ALL[self as usize - BONES_PER_SIDE],
            _ if self >= Self::LeftEye => self.on(Side::Right),
            _ => self,
        }
    }

    /// A finger's bones, from the hand outwards.
    pub(crate) fn of_finger(side: Side, finger: usize) -> [Self; BONES_PER_FINGER] {
        let first = Self::LeftThumbMetacarpal.on(side) as usize + finger * BONES_PER_FINGER;
        std::array::from_fn(|bone| ALL[first + bone])
    }
}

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

    /// The nearest bone above one in the body that the model has.
    pub(crate) fn carrier(&self, bone: HumanBone) -> Option<HumanBone> {
        std::iter::successors(bone.parent(), |above| above.parent())
            .find(|&above| self.joint(above).is_some())
    }
}

/// What is measured on a whole humanoid.
pub(crate) struct Anatomy {
    /// For each bone, its joint and what takes its frame in the standard T-pose to that joint's own space.
    pub frames: Vec<Option<(JointId, Mat3A)>>,
    /// `None` if they cannot be planted.
    pub legs: Option<Legs>,
    /// The orientation of the standard body in model space.
    pub stance: Quat,
    /// Where each bone is in the standard frame of the one that carries it.
    pub places: Vec<Vec3>,
    /// The joints that turn with the bones, and all above them, parents first.
    pub members: Vec<Member>,
}

pub(crate) struct Member {
    pub joint: JointId,
    pub tie: Tie,
    /// Its local transform in the pose that the body is measured by.
    pub seat: Transform,
}

/// How a joint goes with the bones.
#[derive(Clone, Copy)]
pub(crate) enum Tie {
    /// Only through its parent.
    None,
    /// `is_apart` if it does not hang from the bone that carries it in the body, as a foot under an IK control.
    Bone { bone: HumanBone, is_apart: bool },
    /// It lies between this bone and the one that carries it.
    Before(HumanBone),
    /// It hangs elsewhere, and belongs to this bone.
    Follower(HumanBone),
    /// It takes `share` of the twist about `axis` that the second bone has against the first. `frame` is as a bone's.
    Twist { bones: [HumanBone; 2], axis: Vec3, share: f32, frame: Mat3A },
}

/// The map that a rig's names and shape suggest.
pub(crate) struct Guess {
    pub humanoid: Humanoid,
    /// Why it was given no arms, though it has two pairs of limbs.
    pub objection: Option<&'static str>,
    /// Whether it has both pairs, and its back was in line with its legs.
    pub stands: bool,
    pub sides: Sides,
}

/// What a rig's shape says of the left and the right that its names gave.
#[derive(Clone, Copy, Default)]
pub(crate) struct Sides {
    pub are_swapped: bool,
    pub are_sure: bool,
    /// Whether they are swapped by the way that the knees bend in its clips, if that was asked and shows.
    pub by_clips: Option<bool>,
}
