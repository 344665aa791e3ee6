//! Finds the limbs of a rig, by the names of its joints or else by its shape.
//!
//! By shape, a pair of limbs is two chains from one joint whose bones are equally long. Lengths do not depend on the
//! rest pose.

use super::names::Role;
use super::tree::{Limb, Tree};
use crate::handle::JointId;
use crate::model::Side;
use std::ops::RangeInclusive;

/// Twist joints and helpers may lie within a limb, but no more than this many.
const MOST_JOINTS_BETWEEN: usize = 6;
/// A limb's bones are looked for among this many joints from the trunk.
const MOST_CHAIN_JOINTS: usize = 9;
/// Of a joint's children, this many of the longest are compared.
const MOST_SIBLINGS: usize = 8;
/// Lengths count as equal from this ratio of the shorter to the longer.
const EQUAL_RATIO: f32 = 0.85;
/// Two limbs begin at least this share of their upper bone apart. Collarbones begin closer.
const LEAST_SPACING: f32 = 0.2;
/// Named ones that begin closer than this are stubs.
const STUB_SPACING: f32 = 0.1;
/// A lower bone is no shorter and no longer than these shares of the upper.
const LOWER_BONES: RangeInclusive<f32> = 0.3..=2.5;
/// Bones further out are taken for the limb only if they are this many times as long, since a foot may be large.
const CLEARLY_LONGER: f32 = 1.25;
/// Bones count as in line from this cosine.
const STRAIGHT_COSINE: f32 = 0.995;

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
    let mut limbs = [named_limb(tree, roles, Side::Left)?, named_limb(tree, roles, Side::Right)?];
    // Stubs in the middle of the body are often named as the limbs that they lead to.
    let next =
        |limb: Limb| tree.skeleton.ancestors(limb.lower).take_while(|&joint| joint != limb.upper).last();
    while tree.distance(limbs[0].upper, limbs[1].upper)
        < STUB_SPACING * tree.distance(limbs[0].upper, limbs[0].lower)
        && let [Some(left), Some(right)] = limbs.map(next)
    {
        limbs = [Limb { upper: left, ..limbs[0] }, Limb { upper: right, ..limbs[1] }];
    }
    Some(limbs)
}

fn named_limb(tree: &Tree, roles: &LimbRoles, side: Side) -> Option<Limb> {
    for &role in roles.lower {
        let lowers = tree.skeleton.joint_ids().filter(|&joint| tree.is(joint, role, Some(side)));
        let with_uppers = lowers.filter_map(|joint| bones_around(tree, joint, roles, side));
        if let Some((upper, lower)) =
            with_uppers.min_by_key(|&(_, lower)| (!tree.deforms(lower), tree.rank(lower)))
        {
            return Some(Limb { upper, lower, end: end_of(tree, [upper, lower], roles.end, side) });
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

/// In rigs that were animated with IK, a foot may hang from a control or be one, and not hang from its leg.
fn end_of(tree: &Tree, [upper, lower]: [JointId; 2], role: Role, side: Side) -> Option<JointId> {
    let named_below = tree.below(lower).find(|&joint| tree.is(joint, role, Some(side)));
    let outside = || {
        let is_named = |&joint: &JointId| {
            tree.meaning(joint).named_after == Some(role) && tree.meaning(joint).side == Some(side)
        };
        tree.skeleton.joint_ids().filter(is_named).filter(move |&joint| !tree.is_within(lower, joint))
    };
    let rank = |&joint: &JointId| (tree.meaning(joint).is_helper, tree.rank(joint));
    let deforming = || outside().filter(|&joint| tree.has_flesh(joint)).min_by_key(rank);
    let is_in_hand =
        |joint: &JointId| matches!(tree.meaning(*joint).role, Some(Role::Finger(_) | Role::Palm));
    let unnamed = || tree.main_child(lower).filter(|child| !is_in_hand(child));
    // A mesh may be named for the hand that it shows, and a leg cannot do without its end.
    let fits = |&joint: &JointId| {
        role == Role::Foot
            && LOWER_BONES.contains(&(tree.distance(lower, joint) / tree.distance(upper, lower)))
    };
    named_below.or_else(deforming).or_else(unnamed).or_else(|| outside().filter(fits).min_by_key(rank))
}

/// Two limbs that mirror each other, in no known order.
pub(super) struct LimbPair {
    pub limbs: [Limb; 2],
    /// The joint that both hang from.
    pub trunk: JointId,
    /// The length of a limb's shorter bone.
    pub length: f32,
}

/// Every pair, from the longest.
pub(super) fn limb_pairs(tree: &Tree) -> Vec<LimbPair> {
    let mut pairs = Vec::new();
    for trunk in tree.skeleton.joint_ids().filter(|&joint| tree.children(joint).len() > 1) {
        let mut children = tree.children(trunk).to_vec();
        children.retain(|&child| !tree.meaning(child).is_helper);
        children.sort_by(|&a, &b| tree.reach(b).total_cmp(&tree.reach(a)));
        let choices: Vec<Vec<Limb>> =
            children.iter().take(MOST_SIBLINGS).map(|&child| possible_limbs(tree, child)).collect();

        for (index, first) in choices.iter().enumerate() {
            for second in &choices[index + 1..] {
                pairs.extend(best_pair(tree, trunk, first, second));
            }
        }
    }

    // A control rig may have limbs as long as those of the skin.
    let deforms = |pair: &LimbPair| pair.limbs.iter().all(|limb| tree.deforms(limb.lower));
    if pairs.iter().any(deforms) {
        pairs.retain(deforms);
    }
    pairs.sort_by(|a, b| b.length.total_cmp(&a.length));
    pairs
}

/// Of the limbs that two chains may be, the matching ones whose shorter bone is the longest.
fn best_pair(tree: &Tree, trunk: JointId, first: &[Limb], second: &[Limb]) -> Option<LimbPair> {
    let combinations = first.iter().flat_map(|&first| second.iter().map(move |&second| [first, second]));
    let measured = combinations.filter(|&limbs| are_alike(tree, trunk, limbs)).map(|limbs| {
        let [upper, lower] = bone_lengths(tree, limbs[0]);
        LimbPair { limbs, trunk, length: upper.min(lower) }
    });
    let longer =
        |best: LimbPair, next: LimbPair| if next.length > CLEARLY_LONGER * best.length { next } else { best };
    measured.filter(|pair| pair.length > 0.0).reduce(longer)
}

/// Each two bones in a row along the main line from `start`, whole or halved by twist joints.
fn possible_limbs(tree: &Tree, start: JointId) -> Vec<Limb> {
    let line = std::iter::successors(Some(start), |&joint| tree.main_child(joint));
    let line: Vec<JointId> = line.take(MOST_CHAIN_JOINTS).collect();

    // The places in the line at which a bone may end that starts at `first`.
    let bone_ends = |first: usize| {
        let is_halved = line[first..].first_chunk().is_some_and(|&joints| is_halfway(tree, joints));
        (first + 1..line.len()).take(if is_halved { 2 } else { 1 })
    };
    let mut limbs = Vec::new();
    for upper in 0..line.len() {
        for lower in bone_ends(upper) {
            limbs.extend(bone_ends(lower).map(|end| Limb {
                upper: line[upper],
                lower: line[lower],
                end: Some(line[end]),
            }));
        }
    }
    limbs
}

/// Whether the second joint lies midway between the others, as one that spreads a twist does.
fn is_halfway(tree: &Tree, joints: [JointId; 3]) -> bool {
    let [start, middle, end] = joints.map(|joint| tree.position(joint));
    let is_straight =
        (middle - start).normalize_or_zero().dot((end - middle).normalize_or_zero()) > STRAIGHT_COSINE;
    is_straight && are_equal(start.distance(middle), middle.distance(end))
}

fn bone_lengths(tree: &Tree, limb: Limb) -> [f32; 2] {
    [tree.distance(limb.upper, limb.lower), limb.end.map_or(0.0, |end| tree.distance(limb.lower, end))]
}

fn are_alike(tree: &Tree, trunk: JointId, limbs: [Limb; 2]) -> bool {
    let [first, second] = limbs.map(|limb| bone_lengths(tree, limb));
    let [first_depth, second_depth] = limbs.map(|limb| tree.skeleton.depths[limb.upper.index()]);
    let [first_offset, second_offset] = limbs.map(|limb| tree.distance(trunk, limb.upper) + first[0]);
    let is_apart = tree.distance(limbs[0].upper, limbs[1].upper) > LEAST_SPACING * first[0];
    first_depth == second_depth
        && is_apart
        && are_equal(first_offset, second_offset)
        && are_equal(first[0], second[0])
        && are_equal(first[1], second[1])
}

fn are_equal(a: f32, b: f32) -> bool {
    a.min(b) >= EQUAL_RATIO * a.max(b)
}
