//! Finds a face's blend shapes and expressions by what their names mean, however a tool has spelt them.

use crate::anim::Skeleton;
use crate::authoring::humanoid::names::words_of;
use crate::handle::MorphId;
use std::collections::BTreeMap;

/// A name counts from its first word that begins so. What comes before is a mesh's name or a tool's prefix.
const FIRST_WORDS: [&str; 13] = [
    "blink", "brow", "cheek", "eye", "frown", "jaw", "lip", "look", "mouth", "nose", "smile", "squint",
    "tongue",
];

/// What other tools call a shape, and what ARKit or VRM does, both without a side.
const SYNONYMS: [(&str, &str); 27] = [
    ("blink", "eyeblink"),
    ("eyeclosed", "eyeblink"),
    ("eyeclose", "eyeblink"),
    ("squint", "eyesquint"),
    ("eyewiden", "eyewide"),
    ("eyeopen", "eyewide"),
    ("eyeup", "eyelookup"),
    ("eyedown", "eyelookdown"),
    ("eyein", "eyelookin"),
    ("eyeout", "eyelookout"),
    ("lookup", "eyelookup"),
    ("lookdown", "eyelookdown"),
    ("look", "eyelook"),
    ("browdrop", "browdown"),
    ("browinnerdn", "browdown"),
    ("browraiseinner", "browinnerup"),
    ("browraiseouter", "browouterup"),
    ("cheekraise", "cheeksquint"),
    ("cheekout", "cheekpuff"),
    ("jawdrop", "jawopen"),
    ("jawfwd", "jawforward"),
    ("smile", "mouthsmile"),
    ("frown", "mouthfrown"),
    ("lipfunnel", "mouthfunnel"),
    ("lippucker", "mouthpucker"),
    ("mouthupupper", "mouthupperup"),
    ("mouthdownlower", "mouthlowerdown"),
];

/// Things by the [meaning](meaning_of) of their names.
pub(in crate::authoring) struct Spellings<T>(BTreeMap<String, Vec<T>>);

impl Spellings<MorphId> {
    pub fn of_shapes(skeleton: &Skeleton) -> Self {
        Self::new(skeleton.morphs.iter())
    }
}

impl<T: Copy> Spellings<T> {
    pub fn new<'a>(things: impl Iterator<Item = (T, &'a str)>) -> Self {
        let mut by_meaning = BTreeMap::<_, Vec<T>>::new();
        for (thing, name) in things {
            by_meaning.entry(meaning_of(name)).or_default().push(thing);
        }
        Self(by_meaning)
    }

    /// Those that mean what `name` does.
    pub fn exactly(&self, name: &str) -> &[T] {
        self.0.get(&meaning_of(name)).map_or(&[], Vec::as_slice)
    }

    /// The same, or else those of both its sides.
    pub fn named(&self, name: &str) -> Vec<T> {
        match self.exactly(name) {
            [] => ["Left", "Right"].map(|side| self.exactly(&format!("{name}{side}"))).concat(),
            whole => whole.to_vec(),
        }
    }
}

/// Small letters, without a prefix, digits or plurals, and with any sides at the end: `A14_Eyes_L_Blink` is `eyeblinkleft`.
fn meaning_of(name: &str) -> String {
    let is_suffix = |part: &str| part.len() < 2 || part.bytes().all(|letter| letter.is_ascii_digit());
    let own = name.rmatch_indices('.').find(|&(dot, _)| !name[dot + 1..].split('.').all(is_suffix));
    let mut words = words_of(own.map_or(name, |(dot, _)| &name[dot + 1..]));
    words.pop_if(|last| last == "div");

    let mut sides = String::new();
    words.retain(|word| {
        let side = match word.as_str() {
            "l" | "left" => "left",
            "r" | "right" => "right",
            _ => return true,
        };
        sides.push_str(side);
        false
    });
    let first = words.iter().position(|word| FIRST_WORDS.iter().any(|start| word.starts_with(start)));
    let singular = |word: &String| {
        word.strip_suffix('s').filter(|stem| FIRST_WORDS.contains(stem)).unwrap_or(word).to_owned()
    };
    let joined: String = words[first.unwrap_or(0)..].iter().map(singular).collect();
    SYNONYMS.iter().find(|(other, _)| *other == joined).map_or(joined, |(_, usual)| (*usual).into()) + &sides
}
