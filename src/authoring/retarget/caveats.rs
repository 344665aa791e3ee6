//! Tells the host what will not carry over from one humanoid to another.

use super::body::Body;
use super::flesh::{extent_of, radius_of};
use super::plan::{FEWEST_FINGERS, fingers_of};
use super::reference::Reference;
use super::rig_match::RigMatch;
use crate::anim::Target;
use crate::error::{Warning, WarningKind};
use crate::handle::JointId;
use crate::model::{HumanBone, Model, Side};
use std::collections::BTreeSet;

/// Arms are out of proportion beyond this factor.
const WIDEST_RATIO: f32 = 1.5;
/// A head's radius and a foot's length are large above these shares of a leg's length, and that factor of the source's.
const LARGE_HEAD: f32 = 0.25;
const LARGE_FOOT: f32 = 0.45;

const NAMES: [&str; 2] = ["the clips' rig", "the model"];

/// Each array has the source and then the target.
pub(super) fn caveats(models: [&Model; 2], references: &[Reference; 2]) -> Vec<Warning> {
    let mut causes = Vec::new();
    for ((model, reference), name) in models.into_iter().zip(references).zip(NAMES) {
        if reference.is_from_motion {
            causes.push(format!(
                "{name} never stands straight, so its head and its wrists count as straight on average"
            ));
        }
        if model.asset().humanoid.is_none() && !model.guessed_humanoid().shows_front {
            causes.push(format!("neither the feet nor the knees of {name} show its front, so its left and right may be swapped"));
        }
    }
    causes.extend(of_fingers(references));
    causes.extend(of_proportions(models, references));
    causes.into_iter().map(|cause| Warning::new(WarningKind::Rig, cause)).collect()
}

fn of_fingers([source, target]: &[Reference; 2]) -> Option<String> {
    let bodies = [&source.rest, &target.rest];
    let [own, other] = bodies.map(|body| fingers_of(body, Side::Left).len());
    let has_no_hand = |body: &Body| body.position(HumanBone::LeftHand).is_none();
    if let Some(rig) = (0..2).find(|&rig| has_no_hand(bodies[rig]) && !has_no_hand(bodies[1 - rig])) {
        Some(format!("{} has no joints for its hands, so the wrists and any fingers stay still", NAMES[rig]))
    } else {
        ((1..FEWEST_FINGERS).contains(&own) && other > 0).then(|| {
            format!(
                "the hands of {} have fewer than {FEWEST_FINGERS} fingers, so those of the model stay still",
                NAMES[0]
            )
        })
    }
}

fn of_proportions(models: [&Model; 2], references: &[Reference; 2]) -> Vec<String> {
    let [own, other] = [0, 1].map(|rig| Proportions::of(models[rig], &references[rig]));
    let differ = |a: f32, b: f32| a.max(b) > WIDEST_RATIO * a.min(b);
    let faults = [
        (
            differ(own.arm, other.arm) || differ(own.shoulders / own.arm, other.shoulders / other.arm),
            "the model's arms have other proportions than those of the clips' rig, so its hands may miss what they should touch; IK can steer them",
        ),
        (
            other.head > LARGE_HEAD.max(WIDEST_RATIO * own.head),
            "the model's head is large for these clips, so it may sink into the floor when the body rolls or lies",
        ),
        (
            other.foot > LARGE_FOOT.max(WIDEST_RATIO * own.foot),
            "the model's feet are large for these clips, so they may dip into the floor unless `plant_feet` is called",
        ),
    ];
    faults.into_iter().filter(|&(holds, _)| holds).map(|(_, cause)| cause.into()).collect()
}

/// As shares of a leg's length. A rig with no skin has no head and no feet.
struct Proportions {
    arm: f32,
    shoulders: f32,
    head: f32,
    foot: f32,
}

impl Proportions {
    fn of(model: &Model, reference: &Reference) -> Self {
        let body = &reference.axes.reference;
        let between = |from, to| Some(body.position(from)?.distance(body.position(to)?) / body.leg_length());
        let upper = between(HumanBone::LeftUpperArm, HumanBone::LeftLowerArm).unwrap_or(0.0);
        let foot = extent_of(model, reference, HumanBone::LeftFoot);
        Self {
            arm: upper + between(HumanBone::LeftLowerArm, HumanBone::LeftHand).unwrap_or(upper),
            shoulders: between(HumanBone::LeftUpperArm, HumanBone::RightUpperArm).unwrap_or(0.0),
            head: radius_of(&extent_of(model, reference, HumanBone::Head)) / body.leg_length(),
            foot: (foot.max.z - foot.min.z).max(0.0) / body.leg_length(),
        }
    }
}

/// For joints such as a tail's: both rigs have them, the clips turn them, and none of the `driven` tracks does.
pub(super) fn of_extra_joints(
    [source, target]: [&Model; 2],
    rigs: &RigMatch,
    driven: &BTreeSet<JointId>,
) -> Option<Warning> {
    let curves = source.asset().clips.iter().flat_map(|clip| &clip.curves).flat_map(|curves| &curves.tracks);
    let turned = curves.filter_map(|track| match track.target {
        Target::Rotation(joint) => rigs.match_joint(joint),
        _ => None,
    });
    let humanoid = target.humanoid();
    let extents = target.joint_extents();
    let is_extra = |joint: &JointId| {
        !driven.contains(joint)
            && !extents[joint.index()].is_empty()
            && humanoid.iter().all(|(_, bone)| bone != *joint)
    };
    let extra = BTreeSet::from_iter(turned.filter(is_extra));
    let listed =
        Vec::from_iter(extra.into_iter().map(|joint| target.joints().label(joint).to_string())).join(", ");
    let cause = format_args!(
        "these joints are no bones of a humanoid, so they rest although the clips turn them: {listed}"
    );
    (!listed.is_empty()).then(|| Warning::new(WarningKind::Rig, cause))
}
