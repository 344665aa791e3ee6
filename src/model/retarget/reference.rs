//! Chooses the pose in which a rig is measured.

use super::body::Body;
use crate::anim::rotation_of;
use crate::model::asset::Asset;
use crate::model::humanoid::bind_pose::bind_pose;
use crate::model::humanoid::bone::HumanBone;
use glam::{Affine3A, Vec3};

/// Legs at a smaller cosine to the back than this are folded up along it.
const FOLDED_COSINE: f32 = -0.5;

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

pub(super) struct Reference<'a> {
    pub body: Body<'a>,
    /// Whether the rest pose is a frame of some motion, and so says little about the floor.
    pub is_rest_posed: bool,
}

impl<'a> Reference<'a> {
    /// The pose that the skin was bound in, as far as it is known, and otherwise the rest pose. Some capture tools write
    /// a rest pose that is folded up; the first frame of the first clip then takes its place.
    pub fn of(asset: &Asset, rest: &Body<'a>) -> Self {
        let locals = bind_pose(asset);
        let mut body = rest.clone();
        body.set_pose(&locals);

        let is_turned = |index: usize| {
            locals[index].rotation.angle_between(asset.skeleton.rest.joints[index].rotation) > POSED_ANGLE
        };
        let is_rest_posed = BONES_OF_STANCE
            .iter()
            .filter_map(|&bone| rest.humanoid.joint(bone))
            .any(|joint| is_turned(joint.index()));
        if is_rest_posed {
            move_to_where_it_was_bound(asset, &mut body);
        }

        let is_folded = body.up().dot(body.up_the_legs()) < FOLDED_COSINE;
        if let Some(clip) = asset.clips.first().filter(|_| is_folded) {
            let mut pose = asset.skeleton.rest.clone();
            clip.sample(0.0, &mut pose);
            body.set_pose(&pose.joints);
        }
        Self { body, is_rest_posed }
    }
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
