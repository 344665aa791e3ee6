//! Matches a garment's joints to its wearer's by their names.

use crate::handle::{JointId, Names};
use foldhash::{HashMap, HashSet};
use std::cmp::Reverse;
use std::collections::BTreeMap;

/// A tag begins and ends at one of a name's first so many words.
const MOST_WORDS: usize = 16;
/// One that is no prefix has at most this many.
const LONGEST_TAG: usize = 2;
/// A rest that more joints have, such as `end`, says nothing about tags.
const MOST_SHARERS: usize = 16;
/// A rest needs a word of this many letters, or `cape_01` would match `spine_01`.
const SHORTEST_WORD: usize = 3;

/// A joint's name, with some words in a row cut out.
struct SplitName<'a> {
    joint: JointId,
    tag: &'a str,
    /// In lower case and without separators.
    rest: String,
}

/// For each of the garment's joints, its match among the wearer's. Equal names match, and so do those that differ only
/// by the one pair of tags which matches the most, such as `mixamorig` in front or `C2` within. The sorted `left_out` joints of
/// the wearer match nothing.
pub(super) fn match_joints(
    garment: &Names<JointId>,
    wearer: &Names<JointId>,
    left_out: &[JointId],
) -> Vec<Option<JointId>> {
    let may_match =
        |joint: &JointId| left_out.binary_search_by_key(&joint.index(), |other| other.index()).is_err();
    let by_name = garment.iter().zip(garment.matches_in(wearer));
    let mut matches: Vec<Option<JointId>> = by_name
        .map(|((_, name), found)| found.filter(|joint| !name.is_empty() && may_match(joint)))
        .collect();

    let mut by_rest = HashMap::<String, Vec<SplitName>>::default();
    for split in split_names(wearer).into_iter().filter(|split| may_match(&split.joint)) {
        by_rest.entry(split.rest.clone()).or_default().push(split);
    }
    let mut pairs_by_tags = BTreeMap::<[&str; 2], Vec<[JointId; 2]>>::new();
    for own in split_names(garment) {
        for other in by_rest.get(&own.rest).filter(|all| all.len() <= MOST_SHARERS).into_iter().flatten() {
            pairs_by_tags.entry([own.tag, other.tag]).or_default().push([own.joint, other.joint]);
        }
    }

    // The bones of a skirt or a sleeve are often named after those that they hang from.
    let taken = HashSet::from_iter(matches.iter().flatten().copied());
    for pairs in pairs_by_tags.values_mut() {
        pairs.retain(|&[own, other]| {
            matches[own.index()].map_or(!taken.contains(&other), |known| known == other)
        });
    }
    let best = pairs_by_tags
        .into_iter()
        .max_by_key(|([own, other], pairs)| (pairs.len(), Reverse(own.len() + other.len())));
    for [own, other] in best.map(|(_, pairs)| pairs).unwrap_or_default() {
        matches[own.index()].get_or_insert(other);
    }
    matches
}

/// Each name whole, and without each tag that it may have.
fn split_names(names: &Names<JointId>) -> Vec<SplitName<'_>> {
    let mut splits = Vec::new();
    for (joint, name) in names.iter() {
        let mut starts = word_starts(name);
        starts.push(name.len());
        let tags = starts.iter().enumerate().flat_map(|(first, &start)| {
            let most = if first == 0 { MOST_WORDS } else { LONGEST_TAG };
            starts[first + 1..].iter().take(most).map(move |&end| start..end)
        });
        for tag in tags.chain(std::iter::once(0..0)) {
            let rest = [&name[..tag.start], &name[tag.end..]];
            let mut words = rest.iter().flat_map(|part| part.split(|letter: char| !letter.is_alphabetic()));
            if words.any(|word| word.len() >= SHORTEST_WORD) {
                let letters =
                    rest.iter().flat_map(|part| part.chars()).filter(|letter| letter.is_alphanumeric());
                let tag = name[tag].trim_matches(|letter: char| !letter.is_alphanumeric());
                splits.push(SplitName { joint, tag, rest: letters.flat_map(char::to_lowercase).collect() });
            }
        }
    }
    splits
}

fn word_starts(name: &str) -> Vec<usize> {
    let before = std::iter::once(' ').chain(name.chars());
    let begins_word = |&((_, letter), previous): &((usize, char), char)| {
        letter.is_alphanumeric()
            && (!previous.is_alphanumeric() || (letter.is_uppercase() && !previous.is_uppercase()))
    };
    name.char_indices()
        .zip(before)
        .filter(begins_word)
        .map(|((start, _), _)| start)
        .take(MOST_WORDS)
        .collect()
}
