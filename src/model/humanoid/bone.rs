//! The bones of a humanoid, as VRM 1.0 names them.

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

pub(in crate::model) const BONE_COUNT: usize = 55;
const BONES_PER_SIDE: usize = HumanBone::RightEye as usize - HumanBone::LeftEye as usize;

/// The fingers of a hand, counting the thumb, which is the first.
pub(in crate::model) const FINGER_COUNT: usize = 5;
pub(in crate::model) const BONES_PER_FINGER: usize = 3;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::model) enum Side {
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

    pub(crate) fn from_name(name: &str) -> Option<Self> {
        Self::all().find(|bone| bone.name() == name)
    }

    /// The bone's name in VRM, such as `leftUpperArm`.
    pub(crate) fn name(self) -> String {
        let mut name = format!("{self:?}");
        name[..1].make_ascii_lowercase();
        name
    }

    /// A left bone's counterpart on `side`.
    pub(in crate::model) fn on(self, side: Side) -> Self {
        if side == Side::Right { ALL[self as usize + BONES_PER_SIDE] } else { self }
    }

    /// A finger's bones, from the hand outwards.
    pub(in crate::model) fn of_finger(side: Side, finger: usize) -> [Self; BONES_PER_FINGER] {
        let first = Self::LeftThumbMetacarpal.on(side) as usize + finger * BONES_PER_FINGER;
        std::array::from_fn(|bone| ALL[first + bone])
    }
}
