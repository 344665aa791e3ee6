//! Fits a garment's joints to its wearer's across units, up axes, bone axes and rest poses.

use crate::anim::Skeleton;
use crate::handle::JointId;
use glam::{Affine3A, Mat3A, Quat, Vec3};

/// Two rigs have the same bone axes if this share of their bones points the same way in their parents' spaces.
const LEAST_AGREEING_SHARE: f32 = 0.9;
const AGREEING_COSINE: f32 = 0.95;
/// Rest poses count as the same if no bone differs by this many radians.
const SAME_POSE_ANGLE: f32 = 0.05;
/// Another up axis or facing must fit this many times better than the same one.
const REORIENTING_MARGIN: f32 = 1.1;

pub(crate) struct Fit {
    /// From the garment's model space to the wearer's.
    pub alignment: Mat3A,
    /// For each of the garment's joints that has a match, from its space to that of the match.
    pub to_wearer: Vec<Mat3A>,
}

/// One rig at rest.
struct RestRig<'a> {
    skeleton: &'a Skeleton,
    joints: Vec<Affine3A>,
}

/// From a matched joint to a matched child, in each rig's model space.
struct BonePair {
    parent: JointId,
    wearers_parent: JointId,
    own: Vec3,
    wearers: Vec3,
}

impl<'a> RestRig<'a> {
    fn new(skeleton: &'a Skeleton) -> Self {
        Self { skeleton, joints: skeleton.rest_in_model_space() }
    }

    fn position(&self, joint: JointId) -> Vec3 {
        self.joints[joint.index()].translation.into()
    }

    fn axes(&self, joint: JointId) -> Mat3A {
        self.joints[joint.index()].matrix3
    }

    fn scale(&self, joint: JointId) -> f32 {
        self.axes(joint).determinant().abs().cbrt()
    }
}

impl Fit {
    pub fn new(garment: &Skeleton, wearer: &Skeleton, matches: &[Option<JointId>]) -> Self {
        let garment = RestRig::new(garment);
        let wearer = RestRig::new(wearer);
        let bones = bone_pairs(&garment, &wearer, matches);
        let matched =
            || garment.skeleton.joint_ids().zip(matches).filter_map(|(own, &other)| Some((own, other?)));

        // A hat on a single joint has no bone, but that joint's height tells its units too.
        let by_bones = median(bones.iter().map(|bone| bone.wearers.length() / bone.own.length()));
        let by_heights = || {
            median(
                matched()
                    .map(|(own, other)| wearer.position(other).length() / garment.position(own).length()),
            )
        };
        let scale = by_bones.or_else(by_heights).unwrap_or(1.0);
        let alignment = nearest_orientation(&bones) * scale;

        // Bones that point alike may still differ in roll. That is taken for granted only where the rest poses differ.
        let swings = swings(garment.skeleton, &bones, &alignment);
        let has_same_pose = swings.iter().all(|swing| swing.angle_between(Quat::IDENTITY) < SAME_POSE_ANGLE);
        let swings = (has_same_pose || !have_same_axes(&garment, &wearer, &bones)).then_some(swings);
        let mut to_wearer = vec![Mat3A::IDENTITY; matches.len()];
        for (own, other) in matched() {
            let matrix = match &swings {
                Some(swings) => {
                    wearer.axes(other).inverse()
                        * Mat3A::from_quat(swings[own.index()])
                        * alignment
                        * garment.axes(own)
                }
                None => Mat3A::IDENTITY * (scale * garment.scale(own) / wearer.scale(other)),
            };
            if matrix.is_finite() {
                to_wearer[own.index()] = matrix;
            }
        }
        Self { alignment, to_wearer }
    }
}

/// The bones that have a length in both rigs.
fn bone_pairs(garment: &RestRig, wearer: &RestRig, matches: &[Option<JointId>]) -> Vec<BonePair> {
    let pair_of = |child: JointId| {
        let parent = garment.skeleton.parents[child.index()]?;
        let wearers_parent = matches[parent.index()]?;
        let own = garment.position(child) - garment.position(parent);
        let wearers = wearer.position(matches[child.index()]?) - wearer.position(wearers_parent);
        let has_length = own.try_normalize().is_some() && wearers.try_normalize().is_some();
        has_length.then_some(BonePair { parent, wearers_parent, own, wearers })
    };
    garment.skeleton.joint_ids().filter_map(pair_of).collect()
}

fn median(ratios: impl Iterator<Item = f32>) -> Option<f32> {
    let mut ratios: Vec<f32> = ratios.filter(|ratio| ratio.is_normal()).collect();
    ratios.sort_by(f32::total_cmp);
    ratios.get(ratios.len() / 2).copied()
}

/// Of the 24 turns by which the conventions of files can differ, the one that best lines the bones up.
fn nearest_orientation(bones: &[BonePair]) -> Mat3A {
    let agreement = |turn: &Mat3A| -> f32 {
        bones.iter().map(|bone| (turn * bone.own.normalize()).dot(bone.wearers)).sum()
    };
    let directions = || Vec3::AXES.into_iter().flat_map(|axis| [axis, -axis]);

    let mut best = Mat3A::IDENTITY;
    for x in directions() {
        for y in directions().filter(|y| y.dot(x) == 0.0) {
            let turn = Mat3A::from_cols(x.into(), y.into(), x.cross(y).into());
            let margin = if best == Mat3A::IDENTITY { REORIENTING_MARGIN } else { 1.0 };
            if agreement(&turn) > margin * agreement(&best).max(0.0) {
                best = turn;
            }
        }
    }
    best
}

/// If so, the rest poses do not matter.
fn have_same_axes(garment: &RestRig, wearer: &RestRig, bones: &[BonePair]) -> bool {
    let agrees = |bone: &&BonePair| {
        let own = garment.axes(bone.parent).inverse() * bone.own;
        let wearers = wearer.axes(bone.wearers_parent).inverse() * bone.wearers;
        own.normalize_or_zero().dot(wearers.normalize_or_zero()) > AGREEING_COSINE
    };
    bones.len() > 1 && bones.iter().filter(agrees).count() as f32 >= LEAST_AGREEING_SHARE * bones.len() as f32
}

/// For each of the garment's joints, the model-space turn that takes it from its rest pose to the wearer's. A joint at
/// which the skeleton ends or branches turns with its parent.
fn swings(garment: &Skeleton, bones: &[BonePair], alignment: &Mat3A) -> Vec<Quat> {
    let mut bones_of = vec![Vec::new(); garment.parents.len()];
    for bone in bones {
        bones_of[bone.parent.index()].push(bone);
    }

    let mut swings: Vec<Quat> = Vec::new();
    for (parent, bones) in garment.parents.iter().zip(bones_of) {
        let mut swing = parent.map_or(Quat::IDENTITY, |parent| swings[parent.index()]);
        if let [bone] = bones[..] {
            let own = swing * (alignment * bone.own).normalize_or(Vec3::Y);
            swing = Quat::from_rotation_arc(own, bone.wearers.normalize()) * swing;
        }
        swings.push(swing);
    }
    swings
}
