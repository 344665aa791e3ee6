//! ARKit's values for a face, and what they move on one model.

use crate::error::{Error, ErrorKind, Result};
use crate::handle::{ChannelId, JointId};
use glam::{Quat, Vec3};

/// The names that [`Instance::set_arkit`](crate::Instance::set_arkit) takes, in alphabetical order. Left and right are the
/// character's own.
#[rustfmt::skip]
pub const ARKIT_NAMES: [&str; 52] = [
    "browDownLeft", "browDownRight", "browInnerUp", "browOuterUpLeft", "browOuterUpRight", "cheekPuff",
    "cheekSquintLeft", "cheekSquintRight", "eyeBlinkLeft", "eyeBlinkRight", "eyeLookDownLeft",
    "eyeLookDownRight", "eyeLookInLeft", "eyeLookInRight", "eyeLookOutLeft", "eyeLookOutRight",
    "eyeLookUpLeft", "eyeLookUpRight", "eyeSquintLeft", "eyeSquintRight", "eyeWideLeft", "eyeWideRight",
    "jawForward", "jawLeft", "jawOpen", "jawRight", "mouthClose", "mouthDimpleLeft", "mouthDimpleRight",
    "mouthFrownLeft", "mouthFrownRight", "mouthFunnel", "mouthLeft", "mouthLowerDownLeft",
    "mouthLowerDownRight", "mouthPressLeft", "mouthPressRight", "mouthPucker", "mouthRight",
    "mouthRollLower", "mouthRollUpper", "mouthShrugLower", "mouthShrugUpper", "mouthSmileLeft",
    "mouthSmileRight", "mouthStretchLeft", "mouthStretchRight", "mouthUpperUpLeft", "mouthUpperUpRight",
    "noseSneerLeft", "noseSneerRight", "tongueOut",
];

type Values = [Option<f32>; ARKIT_NAMES.len()];

pub(crate) fn arkit_index(name: &str) -> Result<usize> {
    let small = |letter: u8| letter.to_ascii_lowercase();
    let found = ARKIT_NAMES.binary_search_by(|known| known.bytes().map(small).cmp(name.bytes().map(small)));
    found.map_err(|_| {
        Error::new(
            ErrorKind::NotFound,
            format_args!("{name:?} is none of ARKit's 52 names, such as \"jawOpen\""),
        )
    })
}

/// A sum of values, each with a factor.
#[derive(Clone, Default)]
pub(crate) struct ArkitMix(pub Vec<(usize, f32)>);

impl ArkitMix {
    /// `None` if it has none of them.
    fn of(&self, values: &Values) -> Option<f32> {
        self.0
            .iter()
            .filter_map(|&(index, factor)| Some(values[index]? * factor))
            .reduce(|sum, term| sum + term)
    }
}

/// An eye or the jaw.
pub(crate) struct ArkitTurn {
    pub joint: JointId,
    /// In its own space, the axes that turn it to the left and downwards, each with its angle.
    pub axes: [(Vec3, ArkitMix); 2],
}

pub(crate) struct ArkitFace {
    pub channels: Vec<(ChannelId, ArkitMix)>,
    pub turns: Vec<ArkitTurn>,
}

impl ArkitFace {
    pub fn weights(&self, values: &Values) -> impl Iterator<Item = (ChannelId, f32)> {
        self.channels.iter().filter_map(|(channel, mix)| Some((*channel, mix.of(values)?.clamp(0.0, 1.0))))
    }

    pub fn rotations(&self, values: &Values) -> impl Iterator<Item = (JointId, Quat)> {
        self.turns.iter().filter_map(|ArkitTurn { joint, axes }| {
            let turns =
                axes.iter().filter_map(|(axis, angle)| Some(Quat::from_axis_angle(*axis, angle.of(values)?)));
            Some((*joint, turns.reduce(Quat::mul_quat)?))
        })
    }
}
