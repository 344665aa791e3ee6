//! Gives a model's humanoid map, and guesses it where neither the file nor the host gave one.

use super::limbs::{ARM, LEG, LimbPair, limb_pairs, named_limbs};
use super::names::Role;
use super::tree::{Limb, Tree};
use crate::error::{At, Result, ensure};
use crate::handle::JointId;
use crate::model::{BONES_PER_FINGER, FINGER_COUNT, HumanBone, Humanoid, Model, Side};
use glam::Vec3;

/// An arm's bones are at least this share of a leg's. Shorter pairs are fingers, ears or hair.
const SHORTEST_ARM: f32 = 0.3;
/// An animal's limbs are within the first cosine of each other, and its back is beyond the second from them.
const PARALLEL_COSINE: f32 = 0.7;
const LEVEL_COSINE: f32 = 0.5;
/// A joint of the neck lies no further to one side than this share of the shoulders' width.
const CENTRAL_SHARE: f32 = 0.05;
/// [Heights](Axis::height) below which no joint is the chest, and none the neck.
const LOWEST_CHEST: f32 = -0.25;
const LOWEST_NECK: f32 = 0.9;
/// The hips' joint lies within this share of the back's length from the pelvis.
const PELVIS_REACH: f32 = 0.5;
/// A bone within the hand is at least this many times as long as the next.
const PALM_RATIO: f32 = 1.4;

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

/// A finger's joints from the hand outwards.
type Chain = Vec<JointId>;

fn find_fingers(tree: &Tree, hand: JointId, side: Side, humanoid: &mut Humanoid) {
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
