//! Chooses the pose in which a rig is measured. A file's rest pose may be any frame that its artist left it in.

use super::body::Body;
use crate::anim::{Transform, rotation_of};
use crate::model::asset::Asset;
use glam::{Affine3A, Mat3A, Vec3};

/// Of the bones on one joint, this many are tried.
const MOST_BONES_PER_JOINT: usize = 4;

/// Two bones were bound together if the offset between them is that of the rest pose, within this share.
const OFFSET_TOLERANCE: f32 = 0.02;

/// The pose that the skin was bound in, as far as it is known, and otherwise the rest pose. Some capture tools write
/// a rest pose that is folded up; the first frame of the first clip then takes its place.
pub(super) fn reference_pose<'a>(asset: &Asset, rest: &Body<'a>) -> Body<'a> {
    let mut body = rest.clone();
    body.set_pose(&bind_pose(asset));

    let is_folded = body.up().dot(body.up_the_legs()) < -0.5;
    if let Some(clip) = asset.clips.first().filter(|_| is_folded) {
        let mut pose = asset.skeleton.rest.clone();
        clip.sample(0.0, &mut pose);
        body.set_pose(&pose.joints);
    }
    body
}

/// The rest pose, with each joint turned as it was bound wherever it and its parent are in one skin.
fn bind_pose(asset: &Asset) -> Vec<Transform> {
    let mut inverse_binds = vec![Vec::new(); asset.skeleton.joints.len()];
    for bone in asset.bones.iter().filter(|bone| bone.inverse_bind != Affine3A::IDENTITY) {
        let of_joint = &mut inverse_binds[bone.joint.index()];
        if of_joint.len() < MOST_BONES_PER_JOINT {
            of_joint.push(bone.inverse_bind);
        }
    }

    let mut locals = asset.skeleton.rest.joints.clone();
    for (index, local) in locals.iter_mut().enumerate() {
        let Some(parent) = asset.skeleton.parents[index] else { continue };
        let of_parent = &inverse_binds[parent.index()];
        let mut as_bound =
            inverse_binds[index].iter().flat_map(|own| of_parent.iter().map(|above| above * own.inverse()));
        let tolerance = OFFSET_TOLERANCE * local.translation.length();
        if let Some(bound) =
            as_bound.find(|bound| Vec3::from(bound.translation).distance(local.translation) < tolerance)
        {
            local.rotation =
                rotation_of(&bound.matrix3) * rotation_of(&Mat3A::from_diagonal(local.scale)).inverse();
        }
    }
    locals
}
