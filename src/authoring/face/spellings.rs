//! Finds a face's blend shapes and expressions by what their names mean, however a tool has spelt them.

use crate::anim::Skeleton;
use crate::authoring::humanoid::names::words_of;
use crate::handle::MorphId;
use crate::model::ARKIT_NAMES;
use std::collections::BTreeMap;

const PARTS_OF_FACE: [&str; 8] = ["brow", "cheek", "eye", "jaw", "lip", "mouth", "nose", "tongue"];

/// What other tools call a shape, and what ARKit or VRM does, both without a side.
#[rustfmt::skip]
const SYNONYMS: &[(&str, &str)] = &[
    ("blink", "eyeblink"), ("eyeclosed", "eyeblink"), ("eyeclose", "eyeblink"), ("squint", "eyesquint"),
    ("eyewiden", "eyewide"), ("eyeopen", "eyewide"), ("eyeup", "eyelookup"), ("eyedown", "eyelookdown"),
    ("eyein", "eyelookin"), ("eyeout", "eyelookout"), ("lookup", "eyelookup"), ("lookdown", "eyelookdown"),
    ("eyelook", "look"), ("browdrop", "browdown"), ("browinnerdn", "browdown"), ("browup", "browouterup"),
    ("browraiseinner", "browinnerup"), ("browraiseouter", "browouterup"), ("cheekraise", "cheeksquint"),
    ("cheekout", "cheekpuff"), ("jawdrop", "jawopen"), ("jawdown", "jawopen"), ("jawfwd", "jawforward"),
    ("smile", "mouthsmile"), ("frown", "mouthfrown"), ("lipfunnel", "mouthfunnel"),
    ("mouthfunnelup", "mouthfunnel"), ("lippucker", "mouthpucker"), ("mouthpuckerup", "mouthpucker"),
    ("mouthupupper", "mouthupperup"), ("mouthdownlower", "mouthlowerdown"), ("mouthopen", "aa"),
    ("visemeaa", "aa"), ("vaa", "aa"), ("mtha", "aa"), ("visemei", "ih"), ("vih", "ih"), ("mthi", "ih"),
    ("visemeu", "ou"), ("vou", "ou"), ("mthu", "ou"), ("visemeo", "oh"), ("voh", "oh"), ("mtho", "oh"),
];

/// Things by the meanings of their names. Of those that mean the same, only the best spelt count, so that none moves twice.
pub(super) struct Spellings<T>(BTreeMap<String, (Rank, Vec<T>)>);

/// The lowest is the best: a usual name before a synonym, and either before its numbered variants.
type Rank = (bool, Option<char>);

impl Spellings<MorphId> {
    pub fn of_shapes(skeleton: &Skeleton) -> Self {
        Self::new(skeleton.morphs.iter())
    }
}

impl<T: Copy> Spellings<T> {
    pub fn new<'a>(things: impl Iterator<Item = (T, &'a str)>) -> Self {
        let mut by_meaning = BTreeMap::new();
        for (thing, name) in things {
            let (meaning, rank) = meaning_of(name);
            let (best, alike) = by_meaning.entry(meaning).or_insert((rank, Vec::new()));
            if rank < *best {
                (*best, *alike) = (rank, Vec::new());
            }
            alike.extend((rank == *best).then_some(thing));
        }
        Self(by_meaning)
    }

    /// Those that mean what `name` does.
    pub fn exactly(&self, name: &str) -> &[T] {
        self.0.get(&meaning_of(name).0).map_or(&[], |(_, alike)| alike)
    }

    /// The same, or else those of both its sides.
    pub fn named(&self, name: &str) -> Vec<T> {
        match self.exactly(name) {
            [] if !name.ends_with("Left") && !name.ends_with("Right") => {
                ["Left", "Right"].map(|side| self.exactly(&format!("{name}{side}"))).concat()
            }
            whole => whole.to_vec(),
        }
    }
}

fn side_of(word: &str) -> Option<&'static str> {
    match word {
        "l" | "left" => Some("left"),
        "r" | "right" => Some("right"),
        _ => None,
    }
}

/// Small letters with the side at the end, so that `A14_Eyes_L_Blink` is `eyeblinkleft`. It is the longest end of the name that is
/// known, since a mesh's name or a tool's prefix may come before that.
fn meaning_of(name: &str) -> (String, Rank) {
    let mut words = words_of(name);
    let is_subdivided = words.pop_if(|last| last == "div").is_some();
    for word in &mut words {
        if word.strip_suffix('s').is_some_and(|stem| PARTS_OF_FACE.contains(&stem)) {
            word.pop();
        }
    }
    // Blender numbers the copies of a name after a dot.
    let is_copy = name.trim_end_matches(|letter: char| letter.is_ascii_digit()).ends_with('.');
    let number = name.chars().last().filter(|last| last.is_ascii_digit() && !is_copy && !is_subdivided);

    let is_part = |word: &String| PARTS_OF_FACE.iter().any(|part| word.starts_with(part));
    let mut ends =
        (0..words.len()).filter(|&start| start == 0 || is_part(&words[start]) || !is_part(&words[start - 1]));
    let found = ends.find_map(|start| Some((start, known_meaning(&words[start..])?)));
    // A shape that is named after two others corrects their sum.
    let is_corrective = |start: usize| {
        (0..start).any(|first| {
            known_meaning(&words[first..start]).is_some_and(|(meaning, _)| meaning.len() > "mouth".len())
        })
    };
    match found.filter(|&(start, _)| !is_corrective(start)) {
        Some((_, (meaning, is_synonym))) => (meaning, (is_synonym, number)),
        None => {
            let whole = words.concat();
            let vowel = [("a", "aa"), ("i", "ih"), ("u", "ou"), ("o", "oh")]
                .into_iter()
                .find(|(short, _)| *short == whole);
            (vowel.map_or(whole, |(_, usual)| usual.into()), (vowel.is_some(), number))
        }
    }
}

/// What some words mean, and whether they are a synonym for that.
fn known_meaning(words: &[String]) -> Option<(String, bool)> {
    let sides = Vec::from_iter(words.iter().filter_map(|word| side_of(word)));
    let own: String = words.iter().map(String::as_str).filter(|word| side_of(word).is_none()).collect();
    let synonym = SYNONYMS.iter().find(|(other, _)| *other == own).map(|&(_, usual)| usual);
    let stem = synonym.unwrap_or(&own);
    let meaning = match (stem, &sides[..]) {
        // The first side is the eye's, and the second is the way that it looks.
        ("look", &[eye, way]) => format!("eyelook{}{eye}", if eye == way { "out" } else { "in" }),
        (stem, []) => stem.into(),
        (stem, [side]) => format!("{stem}{side}"),
        _ => return None,
    };
    let without_side =
        |name: &'static str| name.strip_suffix("Left").or(name.strip_suffix("Right")).unwrap_or(name);
    let is_arkits = ARKIT_NAMES
        .into_iter()
        .any(|name| name.eq_ignore_ascii_case(&meaning) || without_side(name).eq_ignore_ascii_case(stem));
    (is_arkits || synonym.is_some() || stem == "look").then_some((meaning, synonym.is_some()))
}
