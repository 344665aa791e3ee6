//! Gives a bone to each joint that moves vertices, and makes the pieces' influences count in bones.

use super::binding::{Binding, BoundPiece};
use crate::anim::Bone;
use crate::handle::JointId;
use foldhash::HashMap;
use glam::Affine3A;

/// Adds each skin's used joints to `bones`, and renumbers the influences of skinned pieces to match.
pub(super) fn bind_skinned_pieces(skins: &[Vec<Bone>], pieces: &mut [BoundPiece], bones: &mut Vec<Bone>) {
    let used_joints = find_used_joints(skins, pieces);

    // For each skin, the bone of each joint. No influence reads the entry of an unused joint.
    let mut bone_indices = Vec::with_capacity(skins.len());
    for (skin, is_used) in skins.iter().zip(&used_joints) {
        let mut indices = vec![0; skin.len()];
        for (joint, &bone) in skin.iter().enumerate() {
            if is_used[joint] {
                indices[joint] = add_bone(bones, bone);
            }
        }
        bone_indices.push(indices);
    }

    for BoundPiece { binding, piece } in pieces {
        let Binding::Skin(skin) = binding else { continue };
        for influence in &mut piece.mesh.influences.lists.items {
            influence.bone = bone_indices[skin.index()][influence.bone as usize];
        }
    }
}

/// Weights each piece that follows one joint fully to a bone for that joint. Returns those joints' bones.
pub(super) fn bind_rigid_pieces(pieces: &mut [BoundPiece], bones: &mut Vec<Bone>) -> HashMap<JointId, u32> {
    let mut rigid_bones = HashMap::default();
    for BoundPiece { binding, piece } in pieces {
        let Binding::Joint(joint) = *binding else { continue };
        let bone = match rigid_bones.get(&joint) {
            Some(&bone) => bone,
            None => {
                let bone = add_bone(bones, Bone { joint, inverse_bind: Affine3A::IDENTITY });
                rigid_bones.insert(joint, bone);
                bone
            }
        };

        let vertex_count = piece.mesh.positions.len();
        piece.mesh.influences = std::iter::repeat_n([(bone, 1.0)], vertex_count).collect();
    }
    rigid_bones
}

/// For each joint of each skin, whether it influences any vertex.
fn find_used_joints(skins: &[Vec<Bone>], pieces: &[BoundPiece]) -> Vec<Vec<bool>> {
    let mut is_used: Vec<Vec<bool>> = skins.iter().map(|skin| vec![false; skin.len()]).collect();
    for BoundPiece { binding, piece } in pieces {
        let Binding::Skin(skin) = binding else { continue };
        for influence in &piece.mesh.influences.lists.items {
            is_used[skin.index()][influence.bone as usize] = true;
        }
    }
    is_used
}

/// Returns the new bone's index.
fn add_bone(bones: &mut Vec<Bone>, bone: Bone) -> u32 {
    let index = bones.len() as u32;
    bones.push(bone);
    index
}
