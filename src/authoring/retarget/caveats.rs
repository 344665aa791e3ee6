//! Tells the host what will not carry over from one humanoid to another.

use super::flesh::{extent_of, radius_of};
use super::plan::{FEWEST_FINGERS, fingers_of};
use super::reference::Reference;
use super::rig_match::RigMatch;
use crate::anim::{Clip, Target, Transform};
use crate::authoring::humanoid::names::is_twist_joint;
use crate::error::{Warning, WarningKind};
use crate::handle::JointId;
use crate::model::{HumanBone, Humanoid, Model, Side};
use crate::pose::JointSet;
use std::collections::BTreeSet;

/// Proportions differ beyond this factor.
const WIDEST_RATIO: f32 = 1.5;
/// A head's radius and a foot's length are large above these shares of a leg's length, and that factor of the source's.
const LARGE_HEAD: f32 = 0.25;
const LARGE_FOOT: f32 = 0.55;

/// A joint moves if it turns by this many radians, or slides or grows by this share, among this many moments of a clip.
const LEAST_CHANGE: f32 = 0.05;
const MOMENTS: usize = 8;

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
        if model.asset().humanoid.is_none() && !model.guessed_humanoid().sides.are_sure {
            causes.push(format!("the feet and the knees of {name} do not plainly show its front, so its left and right may be swapped"));
        }
    }
    causes.extend(of_fingers(models[0], references));
    causes.extend(of_proportions(models, references));
    causes.into_iter().map(|cause| Warning::new(WarningKind::Rig, cause)).collect()
}

fn of_fingers(source: &Model, references: &[Reference; 2]) -> Option<String> {
    let bodies = references.each_ref().map(|reference| &reference.rest);
    let has_hands = bodies
        .map(|body| Side::BOTH.iter().all(|&side| body.position(HumanBone::LeftHand.on(side)).is_some()));
    if has_hands[0] != has_hands[1] {
        let name = NAMES[usize::from(has_hands[0])];
        return Some(format!("{name} has no joints for its hands, so the wrists and any fingers stay still"));
    }
    let is_lost = |side: Side| {
        let [own, other] = bodies.map(|body| fingers_of(body, side));
        let bones = own.iter().flat_map(|&finger| HumanBone::of_finger(side, finger));
        let mut joints = bones.filter_map(|bone| bodies[0].humanoid.joint(bone));
        own.len() < FEWEST_FINGERS
            && !other.is_empty()
            && joints.any(|joint| source.asset().clips.iter().any(|clip| moves(source, clip, joint)))
    };
    Side::BOTH.into_iter().any(is_lost).then(|| {
        format!(
            "the hands of {} have fewer than {FEWEST_FINGERS} fingers, so those of the model stay still",
            NAMES[0]
        )
    })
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
            references[1].rest.has_toes() && other.foot > LARGE_FOOT.max(WIDEST_RATIO * own.foot),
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

/// Lists the source's joints whose skin the clips move in a way that does not carry over, such as a tail's or a growing head's.
/// The target's joints that are `driven` do not count.
pub(super) fn of_lost_motion(
    models @ [source, _]: [&Model; 2],
    humanoid: &Humanoid,
    rigs: &RigMatch,
    driven: &BTreeSet<JointId>,
) -> Option<Warning> {
    let extents = models.map(Model::joint_extents);
    let is_of_body =
        JointSet::new(&source.asset().skeleton, humanoid.iter().map(|(_, joint)| joint)).includes;
    let has_skin = |joint: JointId| {
        !extents[0][joint.index()].is_empty()
            || rigs.match_joint(joint).is_some_and(|matched| !extents[1][matched.index()].is_empty())
    };
    let is_carried = Vec::from_iter(source.joints().iter().map(|(joint, name)| {
        is_of_body[joint.index()]
            || rigs.match_joint(joint).is_some_and(|matched| driven.contains(&matched))
            || is_twist_joint(name)
    }));
    let mut lost = BTreeSet::new();
    for clip in &source.asset().clips {
        lost.extend(clip.targets().filter_map(|target| {
            let joint = target.joint().filter(|&joint| has_skin(joint))?;
            let is_lost = match target {
                Target::Scale(_) => grows(source, clip, joint),
                _ => !is_carried[joint.index()] && moves(source, clip, joint),
            };
            is_lost.then_some(joint)
        }));
    }
    let listed = Vec::from_iter(lost.into_iter().map(|joint| source.joints().label(joint))).join(", ");
    let cause = format_args!(
        "only the turns of a humanoid's bones carry over, so other motion of these joints is left out: {listed}"
    );
    (!listed.is_empty()).then(|| Warning::new(WarningKind::Rig, cause))
}

fn moments(model: &Model, clip: &Clip, joint: JointId) -> impl Iterator<Item = Transform> {
    let rest = model.rest_pose().joints[joint.index()];
    (0..MOMENTS).map(move |moment| {
        clip.sample_joint(joint, rest, clip.duration * moment as f32 / (MOMENTS - 1) as f32)
    })
}

/// Whether a joint turns or slides within a clip.
fn moves(model: &Model, clip: &Clip, joint: JointId) -> bool {
    let mut moments = moments(model, clip, joint);
    let Some(first) = moments.next() else { return false };
    moments.any(|now| {
        now.rotation.angle_between(first.rotation) > LEAST_CHANGE
            || now.translation.distance(first.translation) > LEAST_CHANGE * first.translation.length()
    })
}

/// Whether a clip gives a joint another scale than it has at rest.
fn grows(model: &Model, clip: &Clip, joint: JointId) -> bool {
    let rest = model.rest_pose().joints[joint.index()].scale;
    moments(model, clip, joint).any(|now| now.scale.distance(rest) > LEAST_CHANGE * rest.length())
}
