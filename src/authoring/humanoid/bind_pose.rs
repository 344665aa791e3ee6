//! Recovers the pose that a skin was bound in. A file's rest pose may be any frame that its artist left it in.

use crate::anim::{Bone, Skeleton, Transform, rotation_of};
use crate::bounds::Aabb;
use crate::handle::JointId;
use crate::model::Asset;
use crate::pose::JointSet;
use glam::{Affine3A, Vec3};
use std::cmp::Reverse;

/// A bone was bound as it rests if the two offsets from its parent are within this cosine.
const SAME_WAY_COSINE: f32 = 0.9995;
/// A control lies within this share of the skeleton's size of the joint that it drives. No body has more of them than this.
const CONTROL_REACH: f32 = 0.1;
const MOST_CONTROLS: usize = 128;

/// A joint as one skin, or several that share joints, had it.
#[derive(Clone, Copy)]
struct Bound {
    /// The joint of those skins that carries the most. It stays as it rests, and places the others.
    anchor: usize,
    from_anchor: Affine3A,
}

/// Each joint's local transform. One that no skin knows keeps its rest transform, and a bone keeps its length at rest.
pub(crate) fn bind_pose(asset: &Asset) -> Vec<Transform> {
    let skeleton = &asset.skeleton;
    let at_rest = skeleton.rest_in_model_space();
    let bound = bound_joints(asset, &at_rest);
    let mut locals = skeleton.rest.joints.clone();
    let mut joints: Vec<Affine3A> = Vec::new();
    // For each joint, the nearest bound one at or above it.
    let mut nearest: Vec<Option<(usize, Bound)>> = Vec::new();
    for (index, local) in locals.iter_mut().enumerate() {
        let parent = skeleton.parents[index].map(|parent| parent.index());
        let to_model = parent.map_or(Affine3A::IDENTITY, |parent| joints[parent]);
        let above = parent.and_then(|parent| nearest[parent]);
        if let Some(own) = bound[index].filter(|own| own.anchor != index) {
            let anchor = match above.filter(|(_, above)| above.anchor == own.anchor) {
                Some((joint, above)) => joints[joint] * above.from_anchor.inverse(),
                None => at_rest[own.anchor],
            };
            let wanted = anchor * own.from_anchor;
            let offset = to_model.inverse().transform_point3(wanted.translation.into());
            let mut placed = *local;
            placed.turn_to(&to_model, rotation_of(&wanted.matrix3));
            if above.map(|(joint, _)| joint) != parent || !point_alike(offset, local.translation) {
                placed.translation = offset;
            }
            if placed.is_finite() {
                *local = placed;
            }
        }
        joints.push(to_model * local.to_affine());
        nearest.push(bound[index].map(|own| (index, own)).or(above));
    }
    locals
}

fn point_alike(a: Vec3, b: Vec3) -> bool {
    a.dot(b) >= SAME_WAY_COSINE * a.length() * b.length()
}

fn bound_joints(asset: &Asset, at_rest: &[Affine3A]) -> Vec<Option<Bound>> {
    let skeleton = &asset.skeleton;
    let mut sizes = vec![1; skeleton.parents.len()];
    for (joint, parent) in skeleton.parents.iter().enumerate().rev() {
        if let Some(parent) = parent {
            sizes[parent.index()] += sizes[joint];
        }
    }

    let mut skins = Vec::from_iter(asset.skins.iter().map(|bones| &asset.bones[bones.clone()]));
    skins.sort_by_key(|bones| Reverse(bones.len()));
    let mut bound: Vec<Option<Bound>> = vec![None; sizes.len()];
    for bones in skins.into_iter().filter(|bones| is_of_skeleton(asset, bones)) {
        let Some(top) = bones.iter().max_by_key(|bone| sizes[bone.joint.index()]) else { continue };
        let shared = bones.iter().find_map(|bone| Some((bone, bound[bone.joint.index()]?)));
        let fresh = Bound { anchor: top.joint.index(), from_anchor: Affine3A::IDENTITY };
        let (known, Bound { anchor, from_anchor }) = shared.unwrap_or((top, fresh));
        for bone in bones {
            let from_anchor = from_anchor * known.inverse_bind * bone.inverse_bind.inverse();
            bound[bone.joint.index()].get_or_insert(Bound { anchor, from_anchor });
        }
    }

    // A head, say, may leave its vertices to a child in the same place.
    for (joint, parent) in skeleton.parents.iter().enumerate().rev() {
        let (Some(parent), Some(child)) = (parent, bound[joint]) else { continue };
        let [own, above] = [joint, parent.index()].map(|joint| skeleton.rest.joints[joint]);
        if own.translation.length() < 0.01 * above.translation.length() && child.anchor != joint {
            let from_anchor = child.from_anchor * own.to_affine().inverse();
            bound[parent.index()].get_or_insert(Bound { from_anchor, ..child });
        }
    }
    bind_controls(&asset.skeleton, at_rest, &mut bound);
    bound
}

/// A control that carries bound joints was bound as the joint that it drives. That is the nearest one that hangs elsewhere,
/// unless the control's own ancestor explains better where those joints were bound.
fn bind_controls(skeleton: &Skeleton, at_rest: &[Affine3A], bound: &mut [Option<Bound>]) {
    let known = Vec::from_iter(skeleton.joint_ids().filter_map(|joint| Some((joint, bound[joint.index()]?))));
    let mut carriers: Vec<Option<(JointId, Bound)>> = Vec::new();
    for parent in &skeleton.parents {
        let own = parent.and_then(|parent| Some((parent, bound[parent.index()]?)));
        carriers.push(own.or(parent.and_then(|parent| carriers[parent.index()])));
    }
    let carrier = |joint: JointId| carriers[joint.index()].map(|(carrier, _)| carrier);
    let place = |joint: JointId| at_rest[joint.index()].translation.to_vec3();
    let from_rest = |(joint, own): (JointId, Bound)| own.from_anchor * at_rest[joint.index()].inverse();
    let reach = CONTROL_REACH * Aabb::from_points(known.iter().map(|&(joint, _)| place(joint))).diagonal();

    let carries = JointSet::new(skeleton, known.iter().map(|&(joint, _)| joint)).includes;
    let is_control = |joint: &JointId| carries[joint.index()] && bound[joint.index()].is_none();
    for control in Vec::from_iter(skeleton.joint_ids().filter(is_control).take(MOST_CONTROLS)) {
        let (is_below, distance) = (skeleton.subtree(control), |joint| place(joint).distance(place(control)));
        let near = known.iter().filter(|&&(joint, _)| !is_below[joint.index()] && distance(joint) < reach);
        let Some(&driven) = near.min_by(|a, b| distance(a.0).total_cmp(&distance(b.0))) else { continue };
        let miss = |leader: (JointId, Bound)| {
            let to_bound = from_rest(leader);
            let carried = known
                .iter()
                .filter(|&&(joint, _)| is_below[joint.index()] && carrier(joint) == carrier(control));
            carried
                .map(|&(joint, own)| {
                    to_bound.transform_point3(place(joint)).distance(own.from_anchor.translation.into())
                })
                .sum::<f32>()
        };
        if carriers[control.index()].is_none_or(|ancestor| miss(driven) <= miss(ancestor)) {
            bound[control.index()] =
                Some(Bound { from_anchor: from_rest(driven) * at_rest[control.index()], ..driven.1 });
        }
    }
}

/// Whether a skin's matrices describe a pose of the skeleton. Some only undo the packing of each bone's own vertices.
fn is_of_skeleton(asset: &Asset, bones: &[Bone]) -> bool {
    let skeleton = &asset.skeleton;
    let by_joint = foldhash::HashMap::from_iter(bones.iter().map(|bone| (bone.joint, bone.inverse_bind)));
    let agrees = |bone: &Bone| {
        let above = by_joint.get(&skeleton.parents[bone.joint.index()]?)?;
        let offset = Vec3::from((above * bone.inverse_bind.inverse()).translation);
        let at_rest = skeleton.rest.joints[bone.joint.index()].translation.try_normalize()?;
        Some(offset.try_normalize().is_some_and(|offset| point_alike(offset, at_rest)))
    };
    let votes = Vec::from_iter(bones.iter().filter_map(agrees));
    2 * votes.iter().filter(|&&agrees| agrees).count() >= votes.len().max(1)
}
