//! Holds limbs that were found by their names or their lengths against the body's shape and its skin.

use super::names::Role;
use super::tree::{Limb, Tree};
use crate::handle::JointId;
use glam::Vec3;

/// An animal's limbs are within the first cosine of each other, and its back is beyond the second from them.
const PARALLEL_COSINE: f32 = 0.7;
const LEVEL_COSINE: f32 = 0.5;
/// A person's thighs lead down from the back at this cosine or more.
const THIGH_COSINE: f32 = 0.5;
/// A body that stands has its back within this cosine of its legs.
const STANDING_COSINE: f32 = 0.9;

// These are shares of a leg's length.

/// Hands that are no higher than this above the feet stand on the ground.
const PAW_HEIGHT: f32 = 0.3;
/// A person's back is no longer than this, and no part of the trunk reaches farther than this beyond the feet.
const LONGEST_BACK: f32 = 4.0;
const LONGEST_TAIL: f32 = 1.0;

fn roots(tree: &Tree, limbs: [Limb; 2]) -> Vec3 {
    tree.midpoint(limbs.map(|limb| limb.upper))
}

fn ends(tree: &Tree, limbs: [Limb; 2]) -> Vec3 {
    tree.midpoint(limbs.map(|limb| limb.end.unwrap_or(limb.lower)))
}

fn length(tree: &Tree, limb: Limb) -> f32 {
    tree.distance(limb.upper, limb.lower) + limb.end.map_or(0.0, |end| tree.distance(limb.lower, end))
}

/// Whether the back is in line with the legs.
pub(super) fn stands(tree: &Tree, legs: [Limb; 2], arms: [Limb; 2]) -> bool {
    let back = (roots(tree, arms) - roots(tree, legs)).normalize_or_zero();
    back.dot((roots(tree, legs) - ends(tree, legs)).normalize_or_zero()) > STANDING_COSINE
}

/// Why a body with these limbs is no person, if it is none. Animals are rigged with a person's names too, but limbs
/// that `are_named` so get more benefit of the doubt.
pub(super) fn objection(
    tree: &Tree,
    legs: [Limb; 2],
    arms: [Limb; 2],
    are_named: bool,
) -> Option<&'static str> {
    let is_leg =
        |joint: JointId| matches!(tree.meaning(joint).role, Some(Role::Thigh | Role::Shin | Role::Leg));
    if arms.iter().any(|arm| is_leg(arm.upper) || is_leg(arm.lower)) {
        return Some("all four of its limbs are named as legs");
    }
    // Without a skin, any stance may be a mere pose.
    if are_named && !tree.has_flesh(legs[0].upper) {
        return None;
    }

    let (pelvis, feet, leg_length) = (roots(tree, legs), ends(tree, legs), length(tree, legs[0]));
    let back = roots(tree, arms) - pelvis;
    let [up, along_legs] = [back, feet - pelvis].map(Vec3::normalize_or_zero);
    let along_arms = (ends(tree, arms) - roots(tree, arms)).normalize_or_zero();
    let is_level = |down: Vec3| up.dot(down.normalize_or_zero()).abs() < LEVEL_COSINE;
    let has_paws_down = (feet - ends(tree, arms)).dot(along_legs) < PAW_HEIGHT * leg_length;
    if (along_legs.dot(along_arms) > PARALLEL_COSINE && is_level(along_legs + along_arms))
        || (has_paws_down && is_level(along_legs))
    {
        return Some("it stands on all fours");
    }
    if are_named {
        return None;
    }

    let thigh = (tree.position(legs[0].lower) - tree.position(legs[0].upper)).normalize_or_zero();
    let is_of_arms = |joint: JointId| arms.iter().any(|arm| tree.is_within(joint, arm.upper));
    let is_tail = |joint: JointId| {
        tree.deforms(joint)
            && !is_of_arms(joint)
            && (feet - tree.position(joint)).dot(up) > LONGEST_TAIL * leg_length
    };
    let trunk = tree.common_ancestor([legs[0].upper, arms[0].upper]);
    if -along_legs.dot(up) < LEVEL_COSINE || -thigh.dot(up) < THIGH_COSINE {
        Some("its legs do not lead down from its back")
    } else if back.length() > LONGEST_BACK * leg_length
        || trunk.is_some_and(|trunk| tree.below(trunk).any(is_tail))
    {
        Some("its legs are too short to stand on")
    } else {
        None
    }
}
