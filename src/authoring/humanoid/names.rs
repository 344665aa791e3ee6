//! What a joint's name says about it, in the conventions of any tool.

use crate::model::Side;

/// Only this many of a name's last words are read.
const MOST_WORDS: usize = 12;

/// Words that mark a joint as a control or a helper beside the bone that it is named after.
const HELPER_WORDS: [&str; 19] = [
    "control", "ctrl", "dummy", "effector", "end", "fk", "helper", "ik", "leaf", "mch", "nub", "pole",
    "roll", "share", "slot", "socket", "target", "tweak", "twist",
];

/// What some words stand for. Where names are ambiguous, the skeleton decides.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    /// The pelvis if it has no side, and otherwise a thigh.
    Hip,
    Neck,
    Head,
    Jaw,
    Eye,
    Thigh,
    Shin,
    /// Either bone of the leg.
    Leg,
    Foot,
    Toes,
    Collar,
    /// The collarbone, or the upper arm if nothing else is.
    Shoulder,
    UpperArm,
    /// Either bone of the arm.
    Arm,
    Forearm,
    Hand,
    /// From 0 for the thumb.
    Finger(usize),
    /// A bone within the hand.
    Palm,
}

/// The first role that has a term in the name counts.
const TERMS: [(Role, &[&str]); 22] = [
    (Role::Toes, &["toe", "toes", "ball"]),
    (Role::Finger(0), &["thumb"]),
    (Role::Palm, &["metacarpal", "carpal", "palm", "inhand"]),
    (Role::Forearm, &["forearm", "lowerarm", "lowarm", "loarm", "armlower", "armlow", "radius", "elbow"]),
    (Role::UpperArm, &["upperarm", "uparm", "armupper", "armup", "shldr", "humerus", "bicep"]),
    (Role::Thigh, &["upperleg", "upleg", "legupper", "legup", "thigh", "femur"]),
    (
        Role::Shin,
        &["lowerleg", "lowleg", "loleg", "leglower", "leglow", "foreleg", "calf", "shin", "knee", "tibia"],
    ),
    (Role::Finger(1), &["index", "forefinger", "pointer"]),
    (Role::Finger(2), &["middle", "mid"]),
    (Role::Finger(4), &["pinky", "pinkie", "little"]),
    (Role::Finger(3), &["ring"]),
    (Role::Hand, &["hand", "wrist"]),
    (Role::Foot, &["foot", "ankle"]),
    (Role::Collar, &["clavicle", "collar", "collarbone"]),
    (Role::Shoulder, &["shoulder"]),
    (Role::Arm, &["arm"]),
    (Role::Leg, &["leg"]),
    (Role::Eye, &["eye", "eyeball"]),
    (Role::Jaw, &["jaw"]),
    (Role::Head, &["head", "skull", "skullbase"]),
    (Role::Neck, &["neck"]),
    (Role::Hip, &["hips", "hip", "pelvis"]),
];

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Meaning {
    pub side: Option<Side>,
    /// A helper has none.
    pub role: Option<Role>,
    pub is_helper: bool,
    /// The role that it has, or that a helper is named after.
    pub named_after: Option<Role>,
}

impl Meaning {
    pub fn of(name: &str) -> Self {
        let mut words = words_of(name);
        let mut side = None;
        for word in &mut words {
            if let Some((found, rest)) = split_side(word) {
                side = Some(found);
                *word = rest.into();
            }
        }
        words.retain(|word| !word.is_empty());

        // MakeHuman marks the joints that only connect two bones.
        let is_helper = name.starts_with("__")
            || words.iter().any(|word| HELPER_WORDS.contains(&word.as_str()))
            || has_twist(&words);
        let pairs = words.array_windows().map(|[first, second]| format!("{first}{second}"));
        let terms: Vec<String> = pairs.chain(words.iter().cloned()).collect();
        let has_term = |known: &[&str]| terms.iter().any(|term| known.contains(&term.as_str()));
        let named_after = TERMS.iter().find(|(_, known)| has_term(known)).map(|&(role, _)| role);
        Self { side, role: named_after.filter(|_| !is_helper), is_helper, named_after }
    }
}

/// Whether a name is that of a joint which spreads a limb's twist.
pub(crate) fn is_twist_joint(name: &str) -> bool {
    has_twist(&words_of(name))
}

fn has_twist(words: &[String]) -> bool {
    words.iter().any(|word| word.contains("twist") || word == "roll")
}

/// The side that a word is or begins with, and the rest of it. A single letter counts only before a known term.
fn split_side(word: &str) -> Option<(Side, &str)> {
    let is_term = |rest: &&str| rest.is_empty() || TERMS.iter().any(|(_, terms)| terms.contains(rest));
    let left = word.strip_prefix("left").or(word.strip_prefix('l').filter(is_term));
    let right = word.strip_prefix("right").or(word.strip_prefix('r').filter(is_term));
    left.map(|rest| (Side::Left, rest)).or(right.map(|rest| (Side::Right, rest)))
}

/// The words of a name in lower case, without its namespace and its digits. A capital begins a word.
pub(crate) fn words_of(name: &str) -> Vec<String> {
    let letters: Vec<char> = name.rsplit([':', '|']).next().unwrap_or(name).chars().collect();
    let mut words = vec![String::new()];
    for (index, letter) in letters.iter().enumerate() {
        let follows_small = index > 0 && letters[index - 1].is_lowercase();
        let precedes_small = letters.get(index + 1).is_some_and(|next| next.is_lowercase());
        if !letter.is_alphabetic() || (letter.is_uppercase() && (follows_small || precedes_small)) {
            words.push(String::new());
        }
        if let Some(word) = words.last_mut().filter(|_| letter.is_alphabetic()) {
            word.extend(letter.to_lowercase());
        }
    }
    words.retain(|word| !word.is_empty());
    words.split_off(words.len().saturating_sub(MOST_WORDS))
}
