//! Finds the fingers of a hand, by their names or by where they begin.

use super::bone::{BONES_PER_FINGER, FINGER_COUNT, HumanBone, Side};
use super::map::Humanoid;
use super::names::Role;
use super::tree::Tree;
use crate::handle::JointId;

/// A bone within the hand is at least this many times as long as the next.
const PALM_RATIO: f32 = 1.4;

/// A finger's joints from the hand outwards.
type Chain = Vec<JointId>;

pub(super) fn find_fingers(tree: &Tree, hand: JointId, side: Side, humanoid: &mut Humanoid) {
    let chains = chains_below(tree, hand);
    let is_named = |chain: &Chain, finger: usize| {
        chain.iter().any(|&joint| tree.meaning(joint).role == Some(Role::Finger(finger)))
    };
    let mut fingers: Vec<Option<&Chain>> =
        (0..FINGER_COUNT).map(|finger| chains.iter().find(|chain| is_named(chain, finger))).collect();
    if fingers.iter().all(Option::is_none) {
        fingers = ordered_by_place(tree, hand, &chains).into_iter().map(Some).collect();
    }

    for (finger, chain) in fingers.into_iter().enumerate() {
        for (bone, &joint) in HumanBone::of_finger(side, finger).into_iter().zip(chain.into_iter().flatten())
        {
            humanoid.set(bone, Some(joint));
        }
    }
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
