//! Chooses the joints that the game drives: by common names, or else by the skeleton's shape.
//!
//! As glTF says, a model is taken to stand with +y up and to face +z.

use super::names::find_by_words;
use super::skeleton::{Joint, Skeleton};
use rigl::glam::Vec3;
use rigl::{JointId, Model, Result};

const HEAD_WORDS: &[&str] = &["head", "neck"];
const HAND_WORDS: &[&str] = &["hand", "wrist", "palm"];
const FOOT_WORDS: &[&str] = &["foot", "ankle"];
const CHEST_WORDS: &[&str] = &["chest", "spine", "torso"];

/// A hand below this share of the model's height is a paw, which cannot carry anything.
const LOWEST_FREE_HAND: f32 = 0.15;

#[derive(Clone, Copy)]
pub struct Head {
    pub joint: Joint,
    /// Where the face points, in the joint's own space.
    pub forward: Vec3,
    /// Straight above the joint and level with the model's top, in model space.
    pub crown: Vec3,
}

/// An arm or a leg, for two-bone IK.
#[derive(Clone, Copy)]
pub struct Limb {
    /// From the body outwards.
    pub chain: [JointId; 3],
    /// The shoulder or the hip, in model space.
    pub root_position: Vec3,
    pub length: f32,
}

/// A joint is `None` where the model has nothing that could serve as it.
pub struct Rig {
    pub head: Option<Head>,
    /// A hand that the model does not stand on.
    pub free_hand: Option<Joint>,
    /// The root of the branch that holds the head and the arms.
    pub upper_body: Option<JointId>,
    pub limb: Option<Limb>,
    /// The middle of the model at rest, on the ground.
    pub center: Vec3,
}

impl Rig {
    pub fn choose(model: &Model) -> Result<Self> {
        let skeleton = Skeleton::new(model)?;
        let center =
            if skeleton.bounds.is_empty() { Vec3::ZERO } else { skeleton.bounds.center().with_y(0.0) };

        let parts = skeleton.body_parts();
        let named_parts: Vec<_> = parts.iter().map(|&joint| (joint, skeleton.name(joint))).collect();
        let highest = joint_with_most(&parts, |position| position.y);
        let Some(head) = find_by_words(&named_parts, HEAD_WORDS).or(highest) else {
            return Ok(Self { head: None, free_hand: None, upper_body: None, limb: None, center });
        };

        // The tip that is farthest to one side ends a limb, unless it carries the head.
        let tips: Vec<Joint> = parts.iter().copied().filter(|&joint| skeleton.is_tip(joint)).collect();
        let outermost = joint_with_most(&tips, |position| (position.x - center.x).abs());
        let outermost = outermost.filter(|&joint| !skeleton.is_in_branch(head, joint));
        let hand = find_by_words(&named_parts, HAND_WORDS).or(outermost);
        let foot = find_by_words(&named_parts, FOOT_WORDS);
        let limb = [hand, foot].into_iter().flatten().find_map(|end| find_limb(&skeleton, end, head));

        let forward = head.rest.inverse().transform_vector3(Vec3::Z).normalize_or(Vec3::Z);
        let crown = head.position().with_y(skeleton.bounds.max.y);
        let upper_body = find_upper_body(&skeleton, head, hand);
        let free_hand = hand.filter(|&hand| is_off_the_ground(&skeleton, hand));
        Ok(Self {
            head: Some(Head { joint: head, forward, crown }),
            free_hand,
            upper_body: Some(upper_body.id),
            limb,
            center,
        })
    }
}

fn joint_with_most(joints: &[Joint], measure: impl Fn(Vec3) -> f32) -> Option<Joint> {
    joints.iter().copied().max_by(|a, b| measure(a.position()).total_cmp(&measure(b.position())))
}

fn is_off_the_ground(skeleton: &Skeleton, joint: Joint) -> bool {
    let ground = skeleton.bounds.min.y;
    let height = skeleton.bounds.max.y - ground;
    joint.position().y - ground > LOWEST_FREE_HAND * height
}

/// The head's ancestor that is named as a chest is, or else the nearest one that carries the hand too.
fn find_upper_body(skeleton: &Skeleton, head: Joint, hand: Option<Joint>) -> Joint {
    let spine: Vec<_> = skeleton.ancestors(head).map(|joint| (joint, skeleton.name(joint))).collect();
    let chest = find_by_words(&spine, CHEST_WORDS);

    let carries_hand = |&joint: &Joint| hand.is_some_and(|hand| skeleton.is_in_branch(hand, joint));
    let shoulders = skeleton.ancestors(head).find(carries_hand);
    chest.or(shoulders).unwrap_or(head)
}

/// The two longest bones between `end` and the spine, which passes over wrists and collarbones.
fn find_limb(skeleton: &Skeleton, end: Joint, head: Joint) -> Option<Limb> {
    struct Bone {
        joint: Joint,
        length: f32,
    }
    let distance = |a: Joint, b: Joint| a.position().distance(b.position());

    let mut bones = Vec::new();
    let mut child = end;
    for joint in skeleton.ancestors(end).take_while(|&joint| !skeleton.is_in_branch(head, joint)) {
        bones.push(Bone { joint, length: distance(joint, child) });
        child = joint;
    }
    bones.sort_by(|a, b| b.length.total_cmp(&a.length));
    let [longest, second, ..] = &bones[..] else { return None };

    let mut root = longest.joint;
    let mut middle = second.joint;
    if skeleton.is_in_branch(root, middle) {
        std::mem::swap(&mut root, &mut middle);
    }
    Some(Limb {
        chain: [root.id, middle.id, end.id],
        root_position: root.position(),
        length: distance(root, middle) + distance(middle, end),
    })
}
