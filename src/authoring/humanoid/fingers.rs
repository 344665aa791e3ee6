//! Finds the fingers of a hand, by their names or else by their places.

use super::names::Role;
use super::tree::Tree;
use crate::handle::JointId;
use crate::model::{BONES_PER_FINGER, FINGER_COUNT, Side};

/// A bone within the hand is at least this many times as long as the next.
const PALM_RATIO: f32 = 1.4;

/// A finger's joints from the hand outwards.
type Chain = Vec<JointId>;

/// From the thumb on. One that the hand lacks is empty. `side` is the one that its names have.
pub(super) fn fingers_of(tree: &Tree, hand: JointId, side: Side) -> Vec<Chain> {
    let chains = chains_below(tree, hand);
    let is_named = |chain: &&Chain, finger: usize| {
        chain.iter().any(|&joint| tree.meaning(joint).role == Some(Role::Finger(finger)))
    };
    let named = |finger: usize| chains.iter().find(|chain| is_named(chain, finger)).cloned();
    if (0..FINGER_COUNT).all(|finger| named(finger).is_none()) && !chains.is_empty() {
        return ordered_by_place(tree, hand, &chains).into_iter().cloned().collect();
    }
    (0..FINGER_COUNT).map(|finger| named(finger).unwrap_or_else(|| stray(tree, hand, finger, side))).collect()
}

/// A finger that lies at the hand, but hangs from the forearm or from a control.
fn stray(tree: &Tree, hand: JointId, finger: usize, side: Side) -> Chain {
    let forearm =
        tree.skeleton.ancestors(hand).map(|joint| tree.distance(joint, hand)).find(|&length| length > 0.0);
    let is_of_finger = |&joint: &JointId| tree.is(joint, Role::Finger(finger), Some(side));
    let is_near = |&joint: &JointId| tree.deforms(joint) && Some(tree.distance(joint, hand)) < forearm;
    let first = tree.skeleton.joint_ids().filter(is_of_finger).find(is_near);
    std::iter::successors(first, |&joint| tree.main_child(joint).filter(is_of_finger))
        .take(BONES_PER_FINGER)
        .collect()
}

/// The unbranched ends of the tree below a hand, cut to the bones that bend.
fn chains_below(tree: &Tree, hand: JointId) -> Vec<Chain> {
    let mut chains = Vec::new();
    for leaf in tree.below(hand).filter(|&joint| tree.children(joint).is_empty()) {
        let is_own = |joint: &JointId| *joint != hand && tree.children(*joint).len() <= 1;
        let mut chain: Chain = tree.upwards(leaf).take_while(is_own).collect();
        chain.reverse();
        chain.retain(|&joint| {
            let meaning = tree.meaning(joint);
            !meaning.is_helper && !matches!(meaning.role, Some(Role::Palm | Role::Hand))
        });

        if chain.len() > BONES_PER_FINGER && begins_in_palm(tree, hand, &chain) {
            chain.remove(0);
        }
        chain.truncate(BONES_PER_FINGER);
        if !chain.is_empty() {
            chains.push(chain);
        }
    }
    chains
}

/// Whether a chain's first bone is a long one that starts near the wrist.
fn begins_in_palm(tree: &Tree, hand: JointId, chain: &Chain) -> bool {
    let length = tree.distance(chain[0], chain[1]);
    tree.distance(hand, chain[0]) < length && PALM_RATIO * tree.distance(chain[1], chain[2]) < length
}

/// The thumb begins nearest the wrist, and the others follow by their distance from it.
fn ordered_by_place<'a>(tree: &Tree, hand: JointId, chains: &'a [Chain]) -> Vec<&'a Chain> {
    let mut fingers: Vec<&Chain> = chains.iter().filter(|chain| chain.len() > 1).collect();
    if !(2..=FINGER_COUNT).contains(&fingers.len()) {
        return Vec::new();
    }
    fingers.sort_by(|a, b| tree.distance(hand, a[0]).total_cmp(&tree.distance(hand, b[0])));
    let thumb = fingers[0][1];
    fingers[1..].sort_by(|a, b| tree.distance(thumb, a[0]).total_cmp(&tree.distance(thumb, b[0])));
    fingers
}
