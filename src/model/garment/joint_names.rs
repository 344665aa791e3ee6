//! Matches the joints of two rigs whose names differ by a prefix, by letter case or by their separators.

use crate::handle::{JointId, Names};
use foldhash::HashMap;
use std::cmp::Reverse;
use std::collections::BTreeMap;

/// Prefixes are looked for in this many bytes of a name.
const LONGEST_PREFIX: usize = 64;

/// An ending that more joints have, such as `end`, says nothing about prefixes.
const MOST_SHARERS: usize = 16;

/// An ending needs a word of this many letters, or `cape_01` would match `spine_01`.
const SHORTEST_WORD: usize = 3;

/// A joint's name, cut in two.
struct SplitName<'a> {
    joint: JointId,
    prefix: &'a str,
    /// The rest, in lower case and without separators.
    ending: String,
}

/// For each of the garment's joints, its match among the wearer's. Equal names match, and so do those that differ only
/// by the one pair of prefixes which matches the most. The sorted `left_out` joints of the wearer match nothing.
pub(super) fn match_joints(
    garment: &Names<JointId>,
    wearer: &Names<JointId>,
    left_out: &[JointId],
) -> Vec<Option<JointId>> {
    let may_match =
        |joint: &JointId| left_out.binary_search_by_key(&joint.index(), |other| other.index()).is_err();
    let mut by_ending = HashMap::<String, Vec<SplitName>>::default();
    for split in split_names(wearer).into_iter().filter(|split| may_match(&split.joint)) {
        by_ending.entry(split.ending.clone()).or_default().push(split);
    }

    let mut pairs_by_prefixes = BTreeMap::<[&str; 2], Vec<[JointId; 2]>>::new();
    for own in split_names(garment) {
        let Some(sharers) = by_ending.get(&own.ending).filter(|all| all.len() <= MOST_SHARERS) else {
            continue;
        };
        for other in sharers {
            pairs_by_prefixes.entry([own.prefix, other.prefix]).or_default().push([own.joint, other.joint]);
        }
    }
    let best = pairs_by_prefixes
        .into_iter()
        .max_by_key(|([own, other], pairs)| (pairs.len(), Reverse(own.len() + other.len())));

    let mut matches: Vec<Option<JointId>> =
        garment.matches_in(wearer).into_iter().map(|found| found.ok().filter(may_match)).collect();
    for [own, other] in best.map(|(_, pairs)| pairs).unwrap_or_default() {
        matches[own.index()].get_or_insert(other);
    }
    matches
}

/// Each name, cut at the start of each of its words.
fn split_names(names: &Names<JointId>) -> Vec<SplitName<'_>> {
    let mut splits = Vec::new();
    for (joint, name) in names.iter() {
        let mut previous = ' ';
        for (start, letter) in name.char_indices().take_while(|&(start, _)| start <= LONGEST_PREFIX) {
            let begins_word =
                !previous.is_alphanumeric() || (letter.is_uppercase() && !previous.is_uppercase());
            previous = letter;

            let (prefix, rest) = name.split_at(start);
            let has_word =
                || rest.split(|letter: char| !letter.is_alphabetic()).any(|word| word.len() >= SHORTEST_WORD);
            if begins_word && letter.is_alphanumeric() && has_word() {
                let ending = rest
                    .chars()
                    .filter(|letter| letter.is_alphanumeric())
                    .flat_map(char::to_lowercase)
                    .collect();
                splits.push(SplitName { joint, prefix, ending });
            }
        }
    }
    splits
}
