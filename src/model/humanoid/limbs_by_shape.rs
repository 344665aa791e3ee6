//! Finds arms and legs with no help from names: as two chains from one joint whose bones are equally long.
//! Lengths do not depend on the rest pose.

use super::tree::{Limb, Tree};
use crate::handle::JointId;

/// A limb's bones are looked for among this many joints from the trunk.
const MOST_CHAIN_JOINTS: usize = 9;

/// Of a joint's children, this many of the longest are compared.
const MOST_SIBLINGS: usize = 8;

/// Lengths count as equal from this ratio of the shorter to the longer.
const EQUAL_RATIO: f32 = 0.9;

/// Bones count as in line from this cosine.
const STRAIGHT_COSINE: f32 = 0.995;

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
        let limbs: Vec<Limb> =
            children.iter().take(MOST_SIBLINGS).filter_map(|&child| limb_from(tree, child)).collect();

        for (index, &first) in limbs.iter().enumerate() {
            for &second in
                limbs[index + 1..].iter().filter(|&&second| are_alike(tree, trunk, [first, second]))
            {
                let [upper, lower] = bone_lengths(tree, first);
                pairs.push(LimbPair { limbs: [first, second], trunk, length: upper.min(lower) });
            }
        }
    }
    pairs.sort_by(|a, b| b.length.total_cmp(&a.length));
    pairs
}

/// The two longest bones in a row, along the main line from `start`.
fn limb_from(tree: &Tree, start: JointId) -> Option<Limb> {
    let line = std::iter::successors(Some(start), |&joint| tree.main_child(joint));
    let line: Vec<JointId> = line.take(MOST_CHAIN_JOINTS).collect();

    let whole = line.array_windows().map(|&[upper, lower, end]| Limb { upper, lower, end: Some(end) });
    let halved = line.array_windows().filter_map(|&[upper, first_twist, lower, second_twist, end]| {
        let is_halved =
            is_halfway(tree, [upper, first_twist, lower]) && is_halfway(tree, [lower, second_twist, end]);
        let limb = Limb { upper, lower, end: Some(end) };
        let [upper_length, lower_length] = bone_lengths(tree, limb);
        (is_halved && upper_length.min(lower_length) > 0.5 * upper_length.max(lower_length)).then_some(limb)
    });
    let shorter_bone = |limb: &Limb| bone_lengths(tree, *limb).into_iter().fold(f32::MAX, f32::min);
    whole
        .chain(halved)
        .filter(|limb| shorter_bone(limb) > 0.0)
        .max_by(|a, b| shorter_bone(a).total_cmp(&shorter_bone(b)))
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
    let is_apart = tree.distance(limbs[0].upper, limbs[1].upper) > 0.0;
    first_depth == second_depth
        && is_apart
        && are_equal(first_offset, second_offset)
        && are_equal(first[0], second[0])
        && are_equal(first[1], second[1])
}

fn are_equal(a: f32, b: f32) -> bool {
    a.min(b) >= EQUAL_RATIO * a.max(b)
}
