//! Finds the bones that joints outside a humanoid's skeleton belong to. Rigs tie weapons and some deforming joints to the
//! body by constraints, which files do not hold.

use super::body::Body;
use super::plan::{Driver, Rule};
use super::reference::Reference;
use crate::bounds::Aabb;
use crate::handle::JointId;
use crate::model::{HumanBone, Model, Side};
use crate::pose::JointSet;
use glam::{Affine3A, Vec3};

// These are shares of a leg's length.

/// A joint this near to a bone's is its twin.
const TWIN_REACH: f32 = 0.02;
/// A hand holds what comes this near to its wrist, and is no thicker than this.
const GRIP_REACH: f32 = 0.2;
const THICKEST_PROP: f32 = 1.5;
/// Other vertices follow a bone within this. Those as low as the second must be that near, or they are a pedestal.
const FOLLOWING_REACH: f32 = 0.5;
const FLOOR_HEIGHT: f32 = 0.08;
/// What is larger than this is scenery.
const LARGEST_PART: f32 = 5.0;

struct Finder<'a> {
    bones: &'a [Driver],
    bound: &'a Body<'a>,
    rest: &'a Body<'a>,
    up: Vec3,
    leg_length: f32,
}

/// The drivers of the joints that `bones` do not carry. A rigid part may be scenery, so it follows only a hand.
pub(super) fn followers(bones: &[Driver], reference: &Reference, model: &Model) -> Vec<Driver> {
    let (asset, extents) = (model.asset(), model.joint_extents());
    let mut is_skinned = vec![false; extents.len()];
    for bone in asset.bones.iter().filter(|bone| bone.inverse_bind != Affine3A::IDENTITY) {
        is_skinned[bone.joint.index()] = true;
    }
    let Reference { rest, axes, .. } = reference;
    let (bound, up) = (&axes.reference, axes.trunk * Vec3::Y);
    let finder = Finder { bones, bound, rest, up, leg_length: bound.leg_length() };
    let is_above_bones = JointSet::new(rest.skeleton, bones.iter().map(|bone| bone.joint)).includes;
    let mut is_of_body = vec![false; extents.len()];
    for bone in bones {
        is_of_body[bone.joint.index()] = true;
    }

    let mut followers = Vec::new();
    let mut is_carried = vec![false; extents.len()];
    for ((joint, parent), extent) in rest.skeleton.joint_ids().zip(&rest.skeleton.parents).zip(&extents) {
        let index = joint.index();
        if let Some(parent) = parent {
            is_of_body[index] |= is_of_body[parent.index()];
            // What hangs beside the body from its root may belong to any bone.
            is_carried[index] = is_carried[parent.index()] && !is_above_bones[parent.index()];
        }
        if is_of_body[index] || extent.is_empty() {
            continue;
        }
        let as_bound = |anchor: usize| (anchor, bound.joints[index]);
        let mut found = finder.twin(joint).filter(|_| is_skinned[index]).map(as_bound);
        if !is_carried[index] {
            found = found.or_else(|| finder.holding_hand(joint, extent).filter(|_| !is_above_bones[index]));
            found = found
                .or_else(|| finder.nearest_bone(joint, extent).filter(|_| is_skinned[index]).map(as_bound));
        }
        if let Some((anchor, seat)) = found {
            let in_reference = bones[anchor].in_reference;
            followers.push(Driver { joint, rule: Rule::Follow, seat, in_reference, anchor: Some(anchor) });
            is_carried[index] = true;
        }
    }
    followers
}

impl Finder<'_> {
    fn twin(&self, joint: JointId) -> Option<usize> {
        let place = self.bound.joint_position(joint);
        self.bones.iter().position(|bone| {
            self.bound.joint_position(bone.joint).distance(place) < TWIN_REACH * self.leg_length
        })
    }

    /// The hand that holds a joint at rest, and where that puts it in the reference pose. It may have been bound elsewhere.
    fn holding_hand(&self, joint: JointId, extent: &Aabb) -> Option<(usize, Affine3A)> {
        let (rest, to_model) = (self.rest, self.rest.joints[joint.index()]);
        let size = (extent.max - extent.min) * to_model.to_scale_rotation_translation().0.abs();
        let is_handy = size.element_sum() - size.max_element() < THICKEST_PROP * self.leg_length;
        let touches = |&hand: &JointId| {
            let wrist = rest.joint_position(hand);
            let nearest = to_model.inverse().transform_point3(wrist).max(extent.min).min(extent.max);
            wrist.distance(to_model.transform_point3(nearest)) < GRIP_REACH * self.leg_length
        };
        let distance = |&hand: &JointId| rest.joint_position(hand).distance(rest.joint_position(joint));
        let hands =
            Side::BOTH.into_iter().filter_map(|side| rest.humanoid.joint(HumanBone::LeftHand.on(side)));
        let hand = hands
            .filter(|hand| is_handy && touches(hand))
            .min_by(|a, b| distance(a).total_cmp(&distance(b)))?;
        let anchor = self.bones.iter().position(|bone| bone.joint == hand)?;
        Some((anchor, self.bones[anchor].seat * rest.joints[hand.index()].inverse() * to_model))
    }

    fn nearest_bone(&self, joint: JointId, extent: &Aabb) -> Option<usize> {
        let body = self.bound;
        let bounds = extent.transformed(&body.joints[joint.index()]);
        let distance = |&index: &usize| {
            let start = body.joint_position(self.bones[index].joint);
            let next = self.bones.iter().find(|bone| bone.anchor == Some(index));
            let along = next.map_or(Vec3::ZERO, |next| body.joint_position(next.joint) - start);
            let share = (bounds.center() - start).dot(along) / along.length_squared().max(f32::MIN_POSITIVE);
            bounds.center().distance(start + along * share.clamp(0.0, 1.0))
        };
        let (nearest, distance) = (0..self.bones.len())
            .map(|index| (index, distance(&index)))
            .min_by(|(_, a), (_, b)| a.total_cmp(b))?;
        let is_low = bounds.center().dot(self.up) - body.lowest(self.up) < FLOOR_HEIGHT * self.leg_length;
        let reach = if is_low { FLOOR_HEIGHT } else { FOLLOWING_REACH };
        (distance < reach * self.leg_length && bounds.diagonal() < LARGEST_PART * self.leg_length)
            .then_some(nearest)
    }
}
