//! Gives FAPs a face that has no feature points: one with VRM's expressions, or with ARKit's blend shapes.

use super::faps::RotationFaps;
use super::rig::{FaceRig, FapJoint, Mix};
use super::standard_tables::{
    ARKIT_FROM_FAPS, EXPRESSIONS_FROM_ARKIT, EXPRESSIONS_FROM_FAPS, EXPRESSIONS_FROM_SELECTIONS, SignalRow,
};
use crate::anim::rotation_of;
use crate::error::{Error, ErrorKind, Result};
use crate::handle::{MorphId, Names};
use crate::model::asset::Asset;
use crate::model::avatar::expression::Expression;
use crate::model::avatar::expressions::weight_name;
use crate::model::humanoid::{HumanBone, Humanoid};
use crate::model::prepared::Model;
use std::collections::BTreeMap;

/// A model's blend shapes, by their names as ARKit would spell them in small letters.
struct ArkitShapes(BTreeMap<String, Vec<MorphId>>);

impl ArkitShapes {
    /// Exporters put a mesh's name in front, and shorten the sides to `_L` and `_R`.
    fn new(morphs: &Names<MorphId>) -> Self {
        let mut shapes = BTreeMap::<String, Vec<MorphId>>::new();
        for (morph, name) in morphs.iter().filter(|(_, name)| !name.starts_with(&weight_name(""))) {
            let own = name.rsplit('.').next().unwrap_or(name).to_lowercase();
            let spelled_out =
                (own + ";").replace("_l;", "left").replace("_r;", "right").replace(['_', ';'], "");
            shapes.entry(spelled_out).or_default().push(morph);
        }
        Self(shapes)
    }

    /// The shapes of a name, or of both of its sides.
    fn named(&self, name: &str) -> impl Iterator<Item = MorphId> {
        let name = name.to_lowercase();
        ["", "left", "right"]
            .into_iter()
            .filter_map(move |side| self.0.get(&format!("{name}{side}")))
            .flatten()
            .copied()
    }
}

impl Model {
    /// This model with a face that [`Instance::set_faps`](crate::Instance::set_faps) and
    /// [`with_fap_clip`](Self::with_fap_clip) drive through its own expressions, and through a humanoid's head and eyes.
    ///
    /// A model with ARKit's blend shapes first gains those of VRM's expressions that it lacks, such as `aa`, `blink` and
    /// `happy`. It is an error if the model then has nothing to talk with.
    pub fn with_standard_face(&self) -> Result<Self> {
        let arkit = ArkitShapes::new(self.morphs());
        let mut asset = self.asset_with_forward();
        add_missing_expressions(&mut asset, &arkit)?;
        asset.renew_gaze()?;

        let of_expression = |name: &str| Vec::from_iter(asset.skeleton.morphs.get(&weight_name(name)));
        let mut mixes = BTreeMap::new();
        add_mixes(&mut mixes, &EXPRESSIONS_FROM_SELECTIONS, of_expression);
        if mixes.is_empty() {
            let cause = "the model has neither VRM's expressions nor ARKit's blend shapes; `with_face` takes feature points";
            return Err(Error::new(ErrorKind::NotFound, cause));
        }
        if arkit.named("jawOpen").next().is_some() {
            add_mixes(&mut mixes, &ARKIT_FROM_FAPS, |name| arkit.named(name).collect());
        } else {
            add_mixes(&mut mixes, &EXPRESSIONS_FROM_FAPS, of_expression);
        }

        let joints = head_and_eyes(&asset, &self.humanoid());
        asset.face = Some(FaceRig { joints, mixes: mixes.into_values().collect(), ..FaceRig::default() });
        Ok(Self::new(asset))
    }
}

fn add_missing_expressions(asset: &mut Asset, arkit: &ArkitShapes) -> Result<()> {
    for (name, shapes) in EXPRESSIONS_FROM_ARKIT {
        let mut expression = Expression::new(name);
        let mut is_empty = true;
        for &(shape, weight) in shapes {
            for morph in arkit.named(shape) {
                expression.add_morph(morph, weight);
                is_empty = false;
            }
        }
        if !is_empty && asset.skeleton.morphs.get(&weight_name(name)).is_none() {
            asset.add_expression(&expression)?;
        }
    }
    Ok(())
}

fn add_mixes(
    mixes: &mut BTreeMap<MorphId, Mix>,
    rows: &[SignalRow],
    morphs_of: impl Fn(&str) -> Vec<MorphId>,
) {
    for &(name, signals) in rows {
        for morph in morphs_of(name) {
            let mix = mixes.entry(morph).or_insert(Mix { morph, terms: Vec::new() });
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
