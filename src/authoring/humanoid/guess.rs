//! Gives a model's humanoid map, and guesses it where neither the file nor the host gave one.

use super::bind_pose::bind_pose;
use super::checks::{objection, stands};
use super::fingers::fingers_of;
use super::limbs::{ARM, LEG, LimbPair, limb_pairs, named_limbs};
use super::names::Role;
use super::sides::sides;
use super::tree::{Limb, Tree};
use crate::error::{At, Result, ensure};
use crate::handle::JointId;
use crate::model::{Asset, Guess, HumanBone, Humanoid, Model, Side};
use glam::Vec3;

/// An arm's bones are at least this share of a leg's. Shorter pairs are fingers, ears or hair.
const SHORTEST_ARM: f32 = 0.3;
/// A joint of the neck lies no further to one side than this share of the shoulders' width.
const CENTRAL_SHARE: f32 = 0.05;
/// [Heights](Axis::height) below which no joint is the chest, and none the neck.
const LOWEST_CHEST: f32 = -0.25;
const LOWEST_NECK: f32 = 0.9;
/// The hips' joint lies within this share of the back's length from the pelvis.
const PELVIS_REACH: f32 = 0.5;

/// The left limb and the right.
type Limbs = Option<[Limb; 2]>;

impl Model {
    /// Which joints are the bones of a humanoid: as the host or a VRM file gave them, or else guessed from the joints'
    /// names and the skeleton's shape. For a rig that is no humanoid, bones are [missing](Humanoid::missing).
    pub fn humanoid(&self) -> Humanoid {
        self.asset().humanoid.clone().unwrap_or_else(|| self.guessed_humanoid().humanoid.clone())
    }

    /// A file of clips may rest in no pose of a body. It is then guessed in a frame of its motion.
    pub(crate) fn guessed_humanoid(&self) -> &Guess {
        self.prepared.guess.get_or_init(|| {
            let (asset, extents) = (self.asset(), self.joint_extents());
            let as_bound = guess(&Tree::new(&asset.skeleton, &bind_pose(asset), &extents), asset);
            let thigh = as_bound.humanoid.joint(HumanBone::LeftUpperLeg);
            let is_trusted = as_bound.stands
                || !asset.skins.is_empty()
                || thigh.is_some_and(|thigh| !extents[thigh.index()].is_empty());
            let Some(clip) = asset.moving_clips().next().filter(|_| !is_trusted) else {
                return Box::new(as_bound);
            };

            let mut pose = asset.skeleton.rest.clone();
            clip.sample(0.0, &mut pose);
            let in_motion = guess(&Tree::new(&asset.skeleton, &pose.joints, &extents), asset);
            let is_better = in_motion.humanoid.missing().len() <= as_bound.humanoid.missing().len();
            Box::new(if is_better { in_motion } else { as_bound })
        })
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
        Ok(self.with_same_rig(asset).with_found_gaze())
    }
}

fn guess(tree: &Tree, asset: &Asset) -> Guess {
    let mut legs = named_limbs(tree, &LEG);
    let mut arms = named_limbs(tree, &ARM);
    let are_named = legs.is_some() && arms.is_some();
    if !are_named {
        complete_by_shape(tree, &mut legs, &mut arms);
    }
    let sides = legs.map(|legs| sides(tree, legs, asset)).unwrap_or_default();
    legs = legs.map(|legs| if sides.are_swapped { [legs[1], legs[0]] } else { legs });
    let objection = legs.zip(arms).and_then(|(legs, arms)| objection(tree, legs, arms, are_named));
    arms.take_if(|_| objection.is_some());
    if let Some(legs) = legs.filter(|&legs| arms.is_some_and(|arms| stands(tree, legs, arms))) {
        arms = arms.map(|arms| match_sides(tree, arms, legs));
    } else if legs.is_some_and(|legs| tree.meaning(legs[0].upper).side == Some(Side::Right)) && are_named {
        arms = arms.map(|[left, right]| [right, left]);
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
    let stands = legs.zip(arms).is_some_and(|(legs, arms)| stands(tree, legs, arms));
    Guess { humanoid: without_repeats(&humanoid), objection, stands, sides }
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

fn add_leg(tree: &Tree, leg: Limb, side: Side, humanoid: &mut Humanoid) {
    humanoid.set(HumanBone::LeftUpperLeg.on(side), Some(leg.upper));
    humanoid.set(HumanBone::LeftLowerLeg.on(side), Some(leg.lower));
    humanoid.set(HumanBone::LeftFoot.on(side), leg.end);
    if let Some(foot) = leg.end {
        let named = tree.best(tree.below(foot), Role::Toes, tree.meaning(foot).side);
        // A foot that has no vertices of its own carries its mesh as a child.
        let has_toes = |&child: &JointId| !tree.is_tip(child) && tree.deforms(foot) == tree.has_flesh(foot);
        let toes = named.or_else(|| tree.main_child(foot).filter(has_toes));
        humanoid.set(HumanBone::LeftToes.on(side), toes);
    }
}

fn add_arm(tree: &Tree, arms: [Limb; 2], side: Side, humanoid: &mut Humanoid) {
    let [arm, other] = if side == Side::Left { arms } else { [arms[1], arms[0]] };
    humanoid.set(HumanBone::LeftUpperArm.on(side), Some(arm.upper));
    humanoid.set(HumanBone::LeftLowerArm.on(side), Some(arm.lower));
    humanoid.set(HumanBone::LeftHand.on(side), arm.end);
    // The names may have the sides the wrong way round.
    let named_side = tree.meaning(arm.lower).side.unwrap_or(side);
    if let Some(hand) = arm.end {
        for (finger, chain) in fingers_of(tree, hand, named_side).into_iter().enumerate() {
            for (bone, joint) in HumanBone::of_finger(side, finger).into_iter().zip(chain) {
                humanoid.set(bone, Some(joint));
            }
        }
    }

    // Rigify's deforming collarbone is no ancestor of the arm.
    let own_ancestors =
        || tree.skeleton.ancestors(arm.upper).take_while(|&joint| !tree.is_within(other.upper, joint));
    let elsewhere = || {
        tree.skeleton.joint_ids().filter(|&joint| tree.deforms(joint) && !tree.is_within(joint, arm.upper))
    };
    let named = |role: Role| {
        let own = tree.best(own_ancestors(), role, Some(named_side));
        own.filter(|&joint| tree.deforms(joint))
            .or_else(|| tree.best(elsewhere(), role, Some(named_side)))
            .or(own)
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

fn find_torso(tree: &Tree, legs: [Limb; 2], arms: Option<[Limb; 2]>, humanoid: &mut Humanoid) {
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
    let mut eyes = Side::BOTH.map(|side| tree.best(tree.below(head), Role::Eye, Some(side)));
    if let [Some(left), Some(right)] = eyes
        && tree.meaning(upper_arms[0]).side == Some(Side::Right)
        && (tree.position(left) - tree.position(right)).dot(axis.across) < 0.0
    {
        eyes.reverse();
    }
    humanoid.set(HumanBone::LeftEye, eyes[0]).set(HumanBone::RightEye, eyes[1]);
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

/// The hips among `line`, which runs from a root up the body. A joint on the floor is none, whatever it is called.
fn hips_among(tree: &Tree, line: &[JointId], thighs: [JointId; 2], axis: &Axis) -> Option<JointId> {
    let carries_legs = |joint: &JointId| thighs.iter().all(|&thigh| tree.is_within(thigh, *joint));
    let (carriers, above_legs) = line.split_at(line.partition_point(carries_legs));
    let is_named = |joint: &JointId| tree.is(*joint, Role::Hip, None);
    let distance = |joint: &JointId| tree.position(*joint).distance(axis.pelvis);
    let is_near = |joint: &JointId| distance(joint) <= PELVIS_REACH * axis.pelvis.distance(axis.shoulders);

    // In Biped the legs hang from the spine, just above the pelvis.
    let named_carrier = carriers.iter().rev().copied().filter(is_near).find(is_named);
    let innermost = carriers.last().copied();
    // Where only deforming joints were exported, the legs hang from a root on the floor.
    let nearest_above = above_legs.iter().copied().min_by(|a, b| distance(a).total_cmp(&distance(b)));
    let above = above_legs.iter().copied().find(is_named).or(nearest_above);
    named_carrier.or(innermost.filter(is_near)).or(above).or(innermost)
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
