//! Chooses what a rig is measured by: the pose of its skin, a pose in which it stands straight, or its motion.

use super::axes::{Axes, LEAST_TOE_LEAD};
use super::body::{Body, basis};
use super::stage::{PoseSamples, Stage, agreed_facing};
use crate::anim::rotation_of;
use crate::authoring::humanoid::bind_pose::bind_pose;
use crate::bounds::Aabb;
use crate::model::{Asset, HumanBone, Humanoid, Model, Side};
use glam::{Affine3A, Quat, Vec3};

/// A rest pose is posed if a bone of the legs or the spine is turned this many radians from how it was bound.
const POSED_ANGLE: f32 = 0.2;
const BONES_OF_STANCE: [HumanBone; 6] = [
    HumanBone::Spine,
    HumanBone::Chest,
    HumanBone::LeftUpperLeg,
    HumanBone::LeftLowerLeg,
    HumanBone::RightUpperLeg,
    HumanBone::RightLowerLeg,
];

/// In a body that stands straight, what should be in line is within the first of these cosines, and the rest within the second.
const IN_LINE_COSINE: f32 = 0.975;
const ROUGHLY_COSINE: f32 = 0.9;
/// Its hips and its shoulders are within this cosine of square to its back.
const SQUARE_COSINE: f32 = 0.999;
/// Its neck leans by no more than this cosine, and an arm that is spread points outwards by as much.
const LEANING_COSINE: f32 = 0.6;
/// Its shoulders are at least this share of its back's length apart.
const NARROWEST_SHOULDERS: f32 = 0.25;

/// A humanoid, measured.
pub(super) struct Reference<'a> {
    pub rest: Body<'a>,
    pub axes: Axes<'a>,
    /// The one that clips which are made for it stand on.
    pub stage: Stage,
    /// Whether no pose of it stands straight, so that its axes come from its motion.
    pub is_from_motion: bool,
}

impl<'a> Reference<'a> {
    /// `humanoid` must be complete.
    pub fn of(model: &'a Model, humanoid: &'a Humanoid) -> Self {
        let asset = model.asset();
        let rest = Body::at_rest(&asset.skeleton, humanoid);
        let is_of_leg = humanoid.joint(HumanBone::LeftUpperLeg).map(|thigh| asset.skeleton.subtree(thigh));
        let has_flesh =
            is_of_leg.is_some_and(|is_of_leg| asset.bones.iter().any(|bone| is_of_leg[bone.joint.index()]));
        if has_flesh {
            return Self::as_bound(asset, rest);
        }

        let poses = (!asset.is_t_posed && !stands_straight(&rest)).then(|| PoseSamples::take(asset, &rest));
        let Some(poses) = poses.filter(|poses| !poses.all().is_empty()) else {
            return Self {
                stage: Stage::under(&rest),
                axes: Axes::of_stance(rest.clone(), false),
                rest,
                is_from_motion: false,
            };
        };
        // Many captures begin in a T-pose, or have one as a take of its own.
        let stage = Stage::of_motion(&poses);
        let is_spread = |body: &Body| along(body, HumanBone::LeftUpperArm).dot(body.left()) > LEANING_COSINE;
        let straight = poses.starts().iter().find(|body| stands_straight(body) && is_spread(body));
        let axes = match straight {
            Some(body) => Axes::of_stance(body.clone(), false),
            None => Axes::of_motion(poses.all(), stage.up()),
        };
        Self { rest, axes, stage, is_from_motion: straight.is_none() }
    }

    /// The height of its stage's floor.
    pub fn floor(&self, model: &Model) -> f32 {
        // Large feet put the ankles far above the soles.
        let (guess, up) = (self.stage.floor(&self.rest), self.stage.up());
        let Aabb { min, max } = model.bounds();
        let soles = min.dot(up).min(max.dot(up));
        if soles.abs() < (soles - guess).abs() { 0.0 } else { guess }
    }

    fn as_bound(asset: &Asset, rest: Body<'a>) -> Self {
        let locals = bind_pose(asset);
        let mut body = rest.clone();
        body.set_pose(&locals);

        let is_turned = |index: usize| {
            locals[index].rotation.angle_between(asset.skeleton.rest.joints[index].rotation) > POSED_ANGLE
        };
        let mut of_stance = BONES_OF_STANCE.iter().filter_map(|&bone| rest.humanoid.joint(bone));
        let mut stage = if of_stance.any(|joint| is_turned(joint.index())) {
            move_to_where_it_was_bound(asset, &mut body);
            Stage::under_posed(&rest, &body)
        } else {
            Stage::under(&rest)
        };
        if let Some(ahead) = agreed_facing(asset, &rest).filter(|_| stage.up() == Vec3::Y) {
            stage.basis = basis(Vec3::Y, Vec3::Y.cross(ahead));
        }
        Self { rest, axes: Axes::of_stance(body, true), stage, is_from_motion: false }
    }
}

/// The direction of the upper or the lower bone of a limb.
fn along(body: &Body, bone: HumanBone) -> Vec3 {
    let next = HumanBone::all().nth(bone as usize + 1);
    next.and_then(|next| body.direction(bone, next)).unwrap_or_default()
}

fn stands_straight(body: &Body) -> bool {
    let (up, left) = (body.up(), body.left());
    let across = |bone: HumanBone| body.direction(bone.mirrored(), bone).unwrap_or_default();
    let is_square = [HumanBone::LeftUpperLeg, HumanBone::LeftUpperArm]
        .into_iter()
        .all(|bone| across(bone).dot(left.reject_from_normalized(up).normalize_or_zero()) > SQUARE_COSINE);
    let is_symmetric = [HumanBone::LeftUpperLeg, HumanBone::LeftUpperArm]
        .into_iter()
        .all(|bone| along(body, bone).reflect(left).dot(along(body, bone.mirrored())) > IN_LINE_COSINE);
    let is_standing = up.dot(body.up_the_legs()) > IN_LINE_COSINE
        && along(body, HumanBone::LeftUpperLeg).dot(along(body, HumanBone::LeftLowerLeg)) > ROUGHLY_COSINE
        && body.along_foot(Side::Left).is_none_or(|foot| foot.dot(left.cross(up)) > LEAST_TOE_LEAD);

    let [pelvis, shoulders, head] = body.trunk_points();
    let width = body.position(HumanBone::LeftUpperArm).map_or(0.0, |arm| 2.0 * arm.distance(shoulders));
    let has_head_up = (head - shoulders).try_normalize().is_none_or(|neck| neck.dot(up) > LEANING_COSINE);
    is_square
        && is_symmetric
        && is_standing
        && has_head_up
        && width > NARROWEST_SHOULDERS * pelvis.distance(shoulders)
}

/// Moves the whole body rigidly, so that its first skinned bone has its place among the vertices, in the model's units.
fn move_to_where_it_was_bound(asset: &Asset, body: &mut Body) {
    let skinned = || asset.bones.iter().filter(|bone| bone.inverse_bind != Affine3A::IDENTITY);
    let Some(bone) = body.humanoid.iter().find_map(|(_, joint)| skinned().find(|bone| bone.joint == joint))
    else {
        return;
    };

    let to_model = body.joints[bone.joint.index()] * bone.inverse_bind;
    let scale = to_model.matrix3.determinant().abs().cbrt();
    let rigid =
        Affine3A::from_rotation_translation(rotation_of(&to_model.matrix3), Vec3::from(to_model.translation));
    if scale.is_normal() {
        for joint in &mut body.joints {
            *joint = rigid.inverse() * *joint;
        }
    }
}

/// The joints of a whole humanoid in its reference pose, in model space, and the orientation of its trunk there.
pub(in crate::authoring) fn standing_pose(model: &Model, humanoid: &Humanoid) -> (Vec<Affine3A>, Quat) {
    let Axes { reference, trunk, .. } = Reference::of(model, humanoid).axes;
    (reference.joints, trunk)
}

/// The axis that a humanoid faces along in its own clips, if they agree on one.
pub(in crate::authoring) fn facing_in_clips(model: &Model) -> Option<Vec3> {
    let (asset, humanoid) = (model.asset(), model.humanoid());
    let rest = humanoid.missing().is_empty().then(|| Body::at_rest(&asset.skeleton, &humanoid))?;
    agreed_facing(asset, &rest)
}
