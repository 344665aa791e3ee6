//! Finds an arm or a leg by the names of its joints.

use super::bone::Side;
use super::names::Role;
use super::tree::{Limb, Tree};
use crate::handle::JointId;

/// Twist joints and helpers may lie within a limb, but no more than this many.
const MOST_JOINTS_BETWEEN: usize = 6;

/// The roles that each joint of a limb may have, from the most certain.
pub(super) struct LimbRoles {
    upper: &'static [Role],
    lower: &'static [Role],
    end: Role,
}

pub(super) const ARM: LimbRoles = LimbRoles {
    upper: &[Role::UpperArm, Role::Arm, Role::Shoulder],
    lower: &[Role::Forearm, Role::Arm],
    end: Role::Hand,
};

pub(super) const LEG: LimbRoles = LimbRoles {
    upper: &[Role::Thigh, Role::Leg, Role::Hip],
    lower: &[Role::Shin, Role::Leg],
    end: Role::Foot,
};

/// The left and the right limb, if both are named.
pub(super) fn named_limbs(tree: &Tree, roles: &LimbRoles) -> Option<[Limb; 2]> {
    Some([named_limb(tree, roles, Side::Left)?, named_limb(tree, roles, Side::Right)?])
}

fn named_limb(tree: &Tree, roles: &LimbRoles, side: Side) -> Option<Limb> {
    for &role in roles.lower {
        let lowers = tree.skeleton.joint_ids().filter(|&joint| tree.is(joint, role, Some(side)));
        let with_uppers = lowers.filter_map(|joint| bones_around(tree, joint, roles, side));
        if let Some((upper, lower)) =
            with_uppers.min_by_key(|&(_, lower)| (!tree.deforms(lower), tree.rank(lower)))
        {
            return Some(Limb { upper, lower, end: end_of(tree, lower, roles.end, side) });
        }
    }
    None
}

/// The upper and the lower bone of the limb that `joint` is named for. Just two joints in a row that are both called an
/// arm, or a leg, are that limb, unless one above is plainly its upper bone.
fn bones_around(tree: &Tree, joint: JointId, roles: &LimbRoles, side: Side) -> Option<(JointId, JointId)> {
    let role = |joint: JointId| tree.meaning(joint).role;
    let is_alike = |other: &JointId| role(*other) == role(joint);
    let upper = upper_above(tree, joint, roles, side);
    let is_vague =
        matches!(role(joint), Some(Role::Arm | Role::Leg)) && upper.and_then(role) != Some(roles.upper[0]);

    if let Some(next) = tree.main_child(joint).filter(is_alike).filter(|_| is_vague) {
        let neighbours = [tree.skeleton.parents[joint.index()], tree.main_child(next)];
        return (!neighbours.iter().flatten().any(is_alike)).then_some((joint, next));
    }
    Some((upper?, joint))
}

/// Of a bone that is cut into several joints, the first counts.
fn upper_above(tree: &Tree, lower: JointId, roles: &LimbRoles, side: Side) -> Option<JointId> {
    let mut other_roles = roles.upper.iter().filter(|&&role| tree.meaning(lower).role != Some(role));
    other_roles.find_map(|&role| {
        let above = tree.skeleton.ancestors(lower).take(MOST_JOINTS_BETWEEN);
        let named = above.filter(|&joint| tree.is(joint, role, Some(side)));
        named.max_by_key(|&joint| tree.deforms(joint))
    })
}

/// In rigs that were animated with IK, a foot may hang from the root and not from its leg.
fn end_of(tree: &Tree, lower: JointId, role: Role, side: Side) -> Option<JointId> {
    let named_below = tree.below(lower).find(|&joint| tree.is(joint, role, Some(side)));
    let deforming =
        tree.skeleton.joint_ids().filter(|&joint| tree.deforms(joint) && !tree.is_within(lower, joint));
    let is_in_hand =
        |joint: &JointId| matches!(tree.meaning(*joint).role, Some(Role::Finger(_) | Role::Palm));
    let unnamed = || tree.main_child(lower).filter(|child| !is_in_hand(child));
    named_below.or_else(|| tree.best(deforming, role, Some(side))).or_else(unnamed)
}
