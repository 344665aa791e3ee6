//! Finds the hips, the spine and the head, given the limbs.

use super::bone::{HumanBone, Side};
use super::map::Humanoid;
use super::names::Role;
use super::tree::{Limb, Tree};
use crate::handle::JointId;
use glam::Vec3;

/// A joint of the neck lies no further to one side than this share of the shoulders' width.
const CENTRAL_SHARE: f32 = 0.05;

/// [Heights](Axis::height) below which no joint is the chest, and none the neck.
const LOWEST_CHEST: f32 = -0.25;
const LOWEST_NECK: f32 = 0.9;

/// The hips' joint lies within this share of the back's length from the pelvis.
const PELVIS_REACH: f32 = 0.5;

/// The line from between the thighs to between the arms.
struct Axis {
    pelvis: Vec3,
    shoulders: Vec3,
    /// From the right arm to the left.
    across: Vec3,
}

impl Axis {
    /// 0 at the pelvis, and 1 at the shoulders.
    fn height(&self, point: Vec3) -> f32 {
        let along = self.shoulders - self.pelvis;
        (point - self.pelvis).dot(along) / along.length_squared()
    }

    fn is_central(&self, point: Vec3) -> bool {
        (point - self.shoulders).dot(self.across).abs() <= CENTRAL_SHARE * self.across.length_squared()
    }
}

pub(super) fn find_torso(tree: &Tree, legs: [Limb; 2], arms: Option<[Limb; 2]>, humanoid: &mut Humanoid) {
    let thighs = legs.map(|leg| leg.upper);
    let Some(upper_arms) = arms.map(|arms| arms.map(|arm| arm.upper)) else {
        humanoid.set(HumanBone::Hips, tree.common_ancestor(thighs));
        return;
    };
    let axis = Axis {
        pelvis: tree.midpoint(thighs),
        shoulders: tree.midpoint(upper_arms),
        across: tree.position(upper_arms[0]) - tree.position(upper_arms[1]),
    };

    // Where only deforming joints were exported, the arms may hang from a root on the floor.
    let chest =
        tree.common_ancestor(upper_arms).filter(|&joint| axis.height(tree.position(joint)) > LOWEST_CHEST);
    let limbs = [thighs, upper_arms];
    let is_free = |joint: &JointId| {
        let mut roots = limbs.as_flattened().iter();
        roots.all(|&root| !tree.is_within(*joint, root) && !tree.is_within(root, *joint))
    };
    let free: Vec<JointId> = tree.skeleton.joint_ids().filter(is_free).collect();
    let head = named_head(tree, &free, chest).or_else(|| head_by_shape(tree, &free, &axis));
    let Some(top) = head.or(chest).or(tree.common_ancestor(thighs)) else { return };

    let mut line: Vec<JointId> = tree.upwards(top).collect();
    line.reverse();
    let Some(hips) = hips_among(tree, &line, thighs, &axis) else { return };
    humanoid.set(HumanBone::Hips, Some(hips));
    let is_between = |joint: &JointId| *joint != hips && tree.is_within(*joint, hips) && Some(*joint) != head;
    line.retain(is_between);
    add_spine(tree, &line, chest, &axis, humanoid);

    let Some(head) = head else { return };
    humanoid.set(HumanBone::Head, Some(head));
    humanoid.set(HumanBone::Jaw, tree.best(tree.below(head), Role::Jaw, None));
    for side in Side::BOTH {
        humanoid.set(HumanBone::LeftEye.on(side), tree.best(tree.below(head), Role::Eye, Some(side)));
    }
}

/// A mesh's node or a control may have the name too, so the head must hang from the chest or from a joint that deforms.
fn named_head(tree: &Tree, free: &[JointId], chest: Option<JointId>) -> Option<JointId> {
    let hangs_well = |joint: &JointId| {
        chest.is_some_and(|chest| tree.is_within(*joint, chest)) || is_skinned_link(tree, *joint)
    };
    tree.best(free.iter().copied().filter(hangs_well), Role::Head, None)
}

/// Whether both a joint and its parent deform.
fn is_skinned_link(tree: &Tree, joint: JointId) -> bool {
    tree.deforms(joint) && tree.skeleton.parents[joint.index()].is_some_and(|parent| tree.deforms(parent))
}

/// The neck is the first central joint near the shoulders' height, and the head is where its chain ends or branches.
fn head_by_shape(tree: &Tree, free: &[JointId], axis: &Axis) -> Option<JointId> {
    let height = |joint: JointId| axis.height(tree.position(joint));
    let is_bone = |joint: &JointId| {
        !tree.meaning(*joint).is_helper && !tree.is_tip(*joint) && axis.is_central(tree.position(*joint))
    };
    let candidates = free.iter().copied().filter(is_bone).filter(|&joint| height(joint) > LOWEST_NECK);
    let mut head =
        candidates.min_by_key(|&joint| (!tree.deforms(joint), tree.skeleton.depths[joint.index()]))?;
    while let &[only] = tree.children(head)
        && is_bone(&only)
        && height(only) > height(head)
    {
        head = only;
    }
    Some(head)
}

/// The hips among `line`, which runs from a root up the body.
fn hips_among(tree: &Tree, line: &[JointId], thighs: [JointId; 2], axis: &Axis) -> Option<JointId> {
    let carries_legs = |joint: &JointId| thighs.iter().all(|&thigh| tree.is_within(thigh, *joint));
    let (carriers, above_legs) = line.split_at(line.partition_point(carries_legs));
    let is_named = |joint: &&JointId| tree.is(**joint, Role::Hip, None);
    let distance = |joint: JointId| tree.position(joint).distance(axis.pelvis);
    let nearest =
        |joints: &[JointId]| joints.iter().copied().min_by(|&a, &b| distance(a).total_cmp(&distance(b)));

    if let Some(&named) = carriers.iter().rev().find(is_named) {
        return Some(named);
    }
    // In Biped the legs hang from the spine, just above the pelvis.
    let innermost: Vec<JointId> = carriers.iter().rev().take(2).copied().collect();
    let carrier = nearest(&innermost);
    if carrier.is_some_and(|joint| distance(joint) < PELVIS_REACH * axis.pelvis.distance(axis.shoulders)) {
        return carrier;
    }
    // The legs hang from a root on the floor, as where only deforming joints were exported.
    above_legs.iter().find(is_named).copied().or(nearest(above_legs)).or(carrier)
}

/// `between` runs from above the hips to below the head.
fn add_spine(tree: &Tree, between: &[JointId], chest: Option<JointId>, axis: &Axis, humanoid: &mut Humanoid) {
    let named_neck = between.iter().position(|&joint| tree.is(joint, Role::Neck, None));
    let above_chest = between.iter().position(|&joint| Some(joint) == chest).map(|index| index + 1);
    let by_height = || between.iter().position(|&joint| axis.height(tree.position(joint)) > 1.0);
    let (spine, neck) =
        between.split_at(named_neck.or(above_chest).or_else(by_height).unwrap_or(between.len()));

    humanoid.set(HumanBone::Neck, neck.first().copied());
    humanoid.set(HumanBone::Spine, spine.first().copied());
    if spine.len() > 1 {
        humanoid.set(HumanBone::Chest, Some(spine[spine.len() / 2]));
    }
    if spine.len() > 2 {
        humanoid.set(HumanBone::UpperChest, spine.last().copied());
    }
}
