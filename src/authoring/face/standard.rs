//! Gives FAPs a face that has no feature points: one with VRM's expressions, or with ARKit's blend shapes.
//!
//! No standard relates MPEG-4's signals, those expressions and those shapes. The numbers that do so here are
//! model-labelled, from what each is defined to move.

use super::spellings::Spellings;
use crate::anim::rotation_of;
use crate::error::{Error, ErrorKind, Result};
use crate::handle::{ChannelId, MorphId};
use crate::model::Signal::{self, Emotion, Fap, Viseme};
use crate::model::{Asset, Expression, FaceRig, FapJoint, HumanBone, Humanoid, Mix, Model, RotationFaps};
use std::collections::BTreeMap;

impl Model {
    /// This model with a face that [`Instance::set_faps`](crate::Instance::set_faps) and
    /// [`with_fap_clip`](Self::with_fap_clip) drive through its own expressions, and through a humanoid's head and eyes.
    ///
    /// A model with ARKit's blend shapes first gains those of VRM's expressions that it lacks, such as `aa`, `blink` and
    /// `happy`. It is an error if the model then has nothing to talk with.
    pub fn with_standard_face(&self) -> Result<Self> {
        let arkit = Spellings::of_shapes(&self.asset().skeleton);
        let mut asset = self.asset_with_forward();
        add_missing_expressions(&mut asset, &arkit, |_| true)?;
        asset.renew_gaze()?;

        let of_expression = |name: &str| Vec::from_iter(asset.skeleton.expression_named(name));
        let mut mixes = BTreeMap::new();
        add_mixes(&mut mixes, &EXPRESSIONS_FROM_SELECTIONS, of_expression);
        if mixes.is_empty() {
            let cause = "the model has neither VRM's expressions nor ARKit's blend shapes; `with_face` takes feature points";
            return Err(Error::new(ErrorKind::NotFound, cause));
        }
        if !arkit.named("jawOpen").is_empty() {
            add_mixes(&mut mixes, &ARKIT_FROM_FAPS, |name| {
                arkit.named(name).into_iter().map(|morph| asset.skeleton.channels.of_shape(morph)).collect()
            });
        } else {
            add_mixes(&mut mixes, &EXPRESSIONS_FROM_FAPS, of_expression);
        }

        let joints = head_and_eyes(&asset, &self.humanoid());
        asset.face = Some(FaceRig { joints, mixes: mixes.into_values().collect(), ..FaceRig::default() });
        Ok(Self::new(asset))
    }
}

pub(super) fn add_missing_expressions(
    asset: &mut Asset,
    arkit: &Spellings<MorphId>,
    is_wanted: fn(&str) -> bool,
) -> Result<()> {
    for (name, shapes) in EXPRESSIONS_FROM_ARKIT.into_iter().filter(|(name, _)| is_wanted(name)) {
        let mut expression = Expression::new(name);
        let mut is_empty = true;
        for &(shape, weight) in shapes {
            for morph in arkit.named(shape) {
                expression.add_morph(morph, weight);
                is_empty = false;
            }
        }
        if !is_empty && asset.skeleton.expression_named(name).is_none() {
            asset.add_expression(&expression)?;
        }
    }
    Ok(())
}

fn add_mixes(
    mixes: &mut BTreeMap<ChannelId, Mix>,
    rows: &[SignalRow],
    channels_of: impl Fn(&str) -> Vec<ChannelId>,
) {
    for &(name, signals) in rows {
        for channel in channels_of(name) {
            let mix = mixes.entry(channel).or_insert(Mix { channel, terms: Vec::new() });
            mix.terms
                .extend(signals.iter().map(|&(signal, at_full_weight)| (signal, at_full_weight.recip())));
        }
    }
}

fn head_and_eyes(asset: &Asset, humanoid: &Humanoid) -> Vec<FapJoint> {
    let rest = asset.skeleton.rest_in_model_space();
    let fap_joint = |(bone, driven_by)| {
        let joint = humanoid.joint(bone)?;
        let rest_rotation = asset.facing().inverse() * rotation_of(&rest[joint.index()].matrix3);
        Some(FapJoint { joint, rest_rotation, driven_by })
    };
    let bones = [
        (HumanBone::Head, RotationFaps::HEAD),
        (HumanBone::LeftEye, RotationFaps::LEFT_EYE),
        (HumanBone::RightEye, RotationFaps::RIGHT_EYE),
    ];
    bones.into_iter().filter_map(fap_joint).collect()
}

/// A name, and the value of each signal that alone takes it to full weight.
type SignalRow = (&'static str, &'static [(Signal, f32)]);

/// The visemes are PP, FF, TH, DD, kk, CH, SS, nn, RR, aa, E, I, O and U. The expressions are joy, sadness, anger, fear,
/// disgust and surprise.
const EXPRESSIONS_FROM_SELECTIONS: [SignalRow; 9] = [
    ("aa", &[(Viseme(10), 1.0), (Viseme(3), 5.0), (Viseme(5), 4.0), (Viseme(8), 5.0)]),
    ("ih", &[(Viseme(12), 1.0), (Viseme(2), 5.0), (Viseme(4), 2.5), (Viseme(7), 2.0)]),
    ("ou", &[(Viseme(14), 1.0), (Viseme(6), 2.0), (Viseme(9), 2.5)]),
    ("ee", &[(Viseme(11), 1.0), (Viseme(5), 4.0)]),
    ("oh", &[(Viseme(13), 1.0)]),
    ("happy", &[(Emotion(1), 1.0)]),
    ("sad", &[(Emotion(2), 1.0), (Emotion(4), 2.0), (Emotion(5), 3.0)]),
    ("angry", &[(Emotion(3), 1.0), (Emotion(5), 1.5)]),
    ("surprised", &[(Emotion(6), 1.0), (Emotion(4), 1.5)]),
];

/// For a model that lacks ARKit's shapes. Many recordings have only these FAPs, and no visemes.
const EXPRESSIONS_FROM_FAPS: [SignalRow; 8] = [
    ("aa", &[(Fap(3), 1200.0), (Fap(5), -1200.0)]),
    ("ih", &[(Fap(6), 600.0), (Fap(7), 600.0)]),
    ("ou", &[(Fap(6), -600.0), (Fap(7), -600.0), (Fap(16), 800.0), (Fap(17), 800.0)]),
    ("happy", &[(Fap(12), 600.0), (Fap(13), 600.0)]),
    ("sad", &[(Fap(12), -600.0), (Fap(13), -600.0)]),
    ("angry", &[(Fap(31), -400.0), (Fap(32), -400.0)]),
    ("blinkLeft", &[(Fap(19), 1024.0)]),
    ("blinkRight", &[(Fap(20), 1024.0)]),
];

const ARKIT_FROM_FAPS: [SignalRow; 29] = [
    ("jawOpen", &[(Fap(3), 1200.0)]),
    ("jawForward", &[(Fap(14), 600.0)]),
    ("jawLeft", &[(Fap(15), -300.0)]),
    ("jawRight", &[(Fap(15), 300.0)]),
    ("mouthUpperUpLeft", &[(Fap(8), -400.0)]),
    ("mouthUpperUpRight", &[(Fap(9), -400.0)]),
    // A lip's FAP includes the fall of the jaw.
    ("mouthLowerDownLeft", &[(Fap(10), -600.0), (Fap(3), -600.0)]),
    ("mouthLowerDownRight", &[(Fap(11), -600.0), (Fap(3), -600.0)]),
    ("mouthStretchLeft", &[(Fap(6), 300.0)]),
    ("mouthStretchRight", &[(Fap(7), 300.0)]),
    ("mouthPucker", &[(Fap(6), -500.0), (Fap(7), -500.0)]),
    ("mouthFunnel", &[(Fap(16), 800.0), (Fap(17), 800.0)]),
    ("mouthSmileLeft", &[(Fap(12), 300.0)]),
    ("mouthSmileRight", &[(Fap(13), 300.0)]),
    ("mouthFrownLeft", &[(Fap(12), -300.0), (Fap(3), -600.0)]),
    ("mouthFrownRight", &[(Fap(13), -300.0), (Fap(3), -600.0)]),
    ("eyeBlinkLeft", &[(Fap(19), 1024.0)]),
    ("eyeBlinkRight", &[(Fap(20), 1024.0)]),
    ("eyeWideLeft", &[(Fap(19), -300.0)]),
    ("eyeWideRight", &[(Fap(20), -300.0)]),
    ("eyeSquintLeft", &[(Fap(21), 400.0)]),
    ("eyeSquintRight", &[(Fap(22), 400.0)]),
    ("browInnerUp", &[(Fap(31), 400.0), (Fap(32), 400.0)]),
    ("browDownLeft", &[(Fap(31), -200.0)]),
    ("browDownRight", &[(Fap(32), -200.0)]),
    ("browOuterUpLeft", &[(Fap(35), 200.0)]),
    ("browOuterUpRight", &[(Fap(36), 200.0)]),
    ("cheekSquintLeft", &[(Fap(41), 150.0)]),
    ("cheekSquintRight", &[(Fap(42), 150.0)]),
];

/// An expression, and the weights of ARKit's shapes in it. A name with no side means both.
const EXPRESSIONS_FROM_ARKIT: [(&str, &[(&str, f32)]); 17] = [
    ("aa", &[("jawOpen", 0.6), ("mouthLowerDown", 0.2)]),
    ("ih", &[("jawOpen", 0.12), ("mouthStretch", 0.4), ("mouthLowerDown", 0.3), ("mouthUpperUp", 0.25)]),
    ("ou", &[("jawOpen", 0.12), ("mouthPucker", 0.8), ("mouthFunnel", 0.3)]),
    ("ee", &[("jawOpen", 0.28), ("mouthStretch", 0.3), ("mouthSmile", 0.25), ("mouthLowerDown", 0.3)]),
    ("oh", &[("jawOpen", 0.4), ("mouthFunnel", 0.6), ("mouthPucker", 0.25)]),
    ("happy", &[("mouthSmile", 0.85), ("cheekSquint", 0.5), ("eyeSquint", 0.3)]),
    ("sad", &[("mouthFrown", 0.8), ("browInnerUp", 0.9)]),
    ("angry", &[("browDown", 1.0), ("noseSneer", 0.5), ("eyeSquint", 0.4), ("mouthPress", 0.5)]),
    ("relaxed", &[("mouthSmile", 0.35), ("eyeSquint", 0.2)]),
    ("surprised", &[("browInnerUp", 0.8), ("browOuterUp", 0.8), ("eyeWide", 0.8), ("jawOpen", 0.3)]),
    ("blink", &[("eyeBlink", 1.0)]),
    ("blinkLeft", &[("eyeBlinkLeft", 1.0)]),
    ("blinkRight", &[("eyeBlinkRight", 1.0)]),
    ("lookLeft", &[("eyeLookOutLeft", 1.0), ("eyeLookInRight", 1.0), ("lookLeft", 1.0)]),
    ("lookRight", &[("eyeLookInLeft", 1.0), ("eyeLookOutRight", 1.0), ("lookRight", 1.0)]),
    ("lookUp", &[("eyeLookUp", 1.0)]),
    ("lookDown", &[("eyeLookDown", 1.0)]),
];
