//! The pose that a skin was bound in. A file's rest pose may be any frame that its artist left it in.

use crate::anim::{Transform, rotation_of};
use crate::model::asset::Asset;
use glam::{Affine3A, Mat3A, Vec3};

/// Of the bones on one joint, this many are tried.
const MOST_BONES_PER_JOINT: usize = 4;

/// Two bones were bound together if the offset between them is that of the rest pose, within this share.
const OFFSET_TOLERANCE: f32 = 0.02;

/// The rest pose, with each joint turned as it was bound wherever it and its parent are in one skin.
pub(in crate::model) fn bind_pose(asset: &Asset) -> Vec<Transform> {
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
