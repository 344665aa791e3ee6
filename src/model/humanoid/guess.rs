//! Gives a model's humanoid map, and guesses it where neither the file nor the host gave one.

use super::bone::{HumanBone, Side};
use super::fingers::find_fingers;
use super::limbs_by_name::{ARM, LEG, named_limbs};
use super::limbs_by_shape::{LimbPair, limb_pairs};
use super::map::Humanoid;
use super::names::Role;
use super::torso::find_torso;
use super::tree::{Limb, Tree};
use crate::error::{At, Result, ensure};
use crate::handle::JointId;
use crate::model::prepared::Model;
use glam::Vec3;

/// An arm's bones are at least this share of a leg's. Shorter pairs are fingers, ears or hair.
const SHORTEST_ARM: f32 = 0.3;

/// An animal's limbs are within the first cosine of each other, and its back is beyond the second from them.
const PARALLEL_COSINE: f32 = 0.7;
const LEVEL_COSINE: f32 = 0.5;

/// The left limb and the right.
type Limbs = Option<[Limb; 2]>;

impl Model {
    /// Which joints are the bones of a humanoid: as the host or a VRM file gave them, or else guessed from the joints'
    /// names and the skeleton's shape. For a rig that is no humanoid, bones are [missing](Humanoid::missing).
    pub fn humanoid(&self) -> Humanoid {
        self.asset().humanoid.clone().unwrap_or_else(|| guess(&Tree::new(self.asset())))
    }

    /// This model with a corrected map, which retargeting and garments then use.
    pub fn with_humanoid(&self, humanoid: &Humanoid) -> Result<Self> {
        for (bone, joint) in humanoid.iter() {
            let name = self.joints().name(joint).at(format_args!("{bone:?}"))?;
            for (other, _) in humanoid.iter().filter(|&(_, other_joint)| other_joint == joint) {
                ensure!(other == bone, "joint {name:?} cannot be both {bone:?} and {other:?}");
            }
        }
        let mut asset = self.asset().clone();
        asset.is_t_posed &= asset.humanoid.as_ref() == Some(humanoid);
        asset.humanoid = Some(humanoid.clone());
        Ok(self.with_same_rig(asset))
    }
}

fn guess(tree: &Tree) -> Humanoid {
    let mut legs = named_limbs(tree, &LEG);
    let mut arms = named_limbs(tree, &ARM);
    let are_named = legs.is_some() && arms.is_some();
    if !are_named {
        complete_by_shape(tree, &mut legs, &mut arms);
    }
    // Animals are rigged with a person's names too. Without a skin, though, all fours may be a mere pose.
    if let Some(legs) = legs.filter(|legs| !are_named || tree.deforms(legs[0].lower)) {
        arms.take_if(|arms| is_on_all_fours(tree, legs, *arms));
    }

    let mut humanoid = Humanoid::default();
    for (index, side) in Side::BOTH.into_iter().enumerate() {
        if let Some(legs) = legs {
            add_leg(tree, legs[index], side, &mut humanoid);
        }
        if let Some(arms) = arms {
            add_arm(tree, arms, side, &mut humanoid);
        }
    }
    if let Some(legs) = legs {
        find_torso(tree, legs, arms, &mut humanoid);
    }
    without_repeats(&humanoid)
}

/// Fills in the pairs of limbs that names did not give.
fn complete_by_shape(tree: &Tree, legs: &mut Limbs, arms: &mut Limbs) {
    let pairs = limb_pairs(tree);
    let beside = |known: [Limb; 2]| {
        let length = tree.distance(known[0].upper, known[0].lower);
        let is_apart = |a: JointId, b: JointId| !tree.is_within(a, b) && !tree.is_within(b, a);
        let is_other = |pair: &&LimbPair| {
            pair.limbs.iter().all(|new| known.iter().all(|old| is_apart(new.upper, old.upper)))
        };
        pairs.iter().filter(|pair| pair.length >= SHORTEST_ARM * length).find(is_other)
    };

    if let Some(known) = legs.or(*arms) {
        let found = beside(known).map(|pair| match_sides(tree, pair.limbs, known));
        *legs = legs.or(found);
        *arms = arms.or(found);
    } else if let Some(longest) = pairs.first() {
        // Arms hang further from the root than legs do.
        let mut found_legs = longest;
        let mut found_arms = beside(longest.limbs);
        if let Some(other) = found_arms
            .filter(|other| other.trunk != longest.trunk && tree.is_within(longest.trunk, other.trunk))
        {
            found_legs = other;
            found_arms = Some(longest);
        }
        let sided_legs = left_leg_first(tree, found_legs.limbs);
        *legs = Some(sided_legs);
        *arms = found_arms.map(|pair| match_sides(tree, pair.limbs, sided_legs));
    }
}

/// Orders `limbs` as `known` are.
fn match_sides(tree: &Tree, limbs: [Limb; 2], known: [Limb; 2]) -> [Limb; 2] {
    let across = |[first, second]: [Limb; 2]| tree.position(first.upper) - tree.position(second.upper);
    if across(limbs).dot(across(known)) < 0.0 { [limbs[1], limbs[0]] } else { limbs }
}

/// Toes and knees point ahead. A rig that shows neither faces +z, as in glTF.
fn left_leg_first(tree: &Tree, legs: [Limb; 2]) -> [Limb; 2] {
    let mut ahead = Vec3::ZERO;
    let mut up = Vec3::ZERO;
    for leg in legs {
        let Some(foot) = leg.end else { continue };
        up += tree.position(leg.upper) - tree.position(foot);
        ahead += tree.position(leg.lower) - tree.midpoint([leg.upper, foot]);
        if let Some(toes) = tree.main_child(foot) {
            ahead += tree.position(toes) - tree.position(foot);
        }
    }
    let left = up.cross(ahead + Vec3::Z * 0.01 * up.length());
    let is_left_first = match tree.meaning(legs[0].upper).side {
        Some(side) if tree.meaning(legs[1].upper).side.is_some_and(|other| other != side) => {
            side == Side::Left
        }
        _ => (tree.position(legs[0].upper) - tree.position(legs[1].upper)).dot(left) >= 0.0,
    };
    if is_left_first { legs } else { [legs[1], legs[0]] }
}

/// Whether the back is level and the arms stand beside the legs, as an animal's forelegs do.
fn is_on_all_fours(tree: &Tree, legs: [Limb; 2], arms: [Limb; 2]) -> bool {
    let roots = |limbs: [Limb; 2]| tree.midpoint(limbs.map(|limb| limb.upper));
    let direction = |limbs: [Limb; 2]| {
        let ends = tree.midpoint(limbs.map(|limb| limb.end.unwrap_or(limb.lower)));
        (ends - roots(limbs)).normalize_or_zero()
    };
    let back = (roots(arms) - roots(legs)).normalize_or_zero();
    let down = (direction(legs) + direction(arms)).normalize_or_zero();
    direction(legs).dot(direction(arms)) > PARALLEL_COSINE && back.dot(down).abs() < LEVEL_COSINE
}

fn add_leg(tree: &Tree, leg: Limb, side: Side, humanoid: &mut Humanoid) {
    humanoid.set(HumanBone::LeftUpperLeg.on(side), Some(leg.upper));
    humanoid.set(HumanBone::LeftLowerLeg.on(side), Some(leg.lower));
    humanoid.set(HumanBone::LeftFoot.on(side), leg.end);
    if let Some(foot) = leg.end {
        let named = tree.best(tree.below(foot), Role::Toes, Some(side));
        let toes = named.or_else(|| tree.main_child(foot).filter(|&child| !tree.is_tip(child)));
        humanoid.set(HumanBone::LeftToes.on(side), toes);
    }
}

fn add_arm(tree: &Tree, arms: [Limb; 2], side: Side, humanoid: &mut Humanoid) {
    let [arm, other] = if side == Side::Left { arms } else { [arms[1], arms[0]] };
    humanoid.set(HumanBone::LeftUpperArm.on(side), Some(arm.upper));
    humanoid.set(HumanBone::LeftLowerArm.on(side), Some(arm.lower));
    humanoid.set(HumanBone::LeftHand.on(side), arm.end);
    if let Some(hand) = arm.end {
        find_fingers(tree, hand, side, humanoid);
    }

    // Rigify's deforming collarbone is no ancestor of the arm.
    let own_ancestors =
        || tree.skeleton.ancestors(arm.upper).take_while(|&joint| !tree.is_within(other.upper, joint));
    let elsewhere = || {
        tree.skeleton.joint_ids().filter(|&joint| tree.deforms(joint) && !tree.is_within(joint, arm.upper))
    };
    let named = |role: Role| {
        let own = tree.best(own_ancestors(), role, Some(side));
        own.filter(|&joint| tree.deforms(joint)).or_else(|| tree.best(elsewhere(), role, Some(side))).or(own)
    };
    let collarbone = named(Role::Collar).or_else(|| named(Role::Shoulder)).or_else(|| own_ancestors().last());
    humanoid.set(HumanBone::LeftShoulder.on(side), collarbone);
}

/// A joint that was taken for two bones keeps the first.
fn without_repeats(humanoid: &Humanoid) -> Humanoid {
    let mut distinct = Humanoid::default();
    for (bone, joint) in humanoid.iter() {
        if distinct.iter().all(|(_, taken)| taken != joint) {
            distinct.set(bone, Some(joint));
        }
    }
    distinct
}
