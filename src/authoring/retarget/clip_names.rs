//! Names the clips that a model takes from another.

use crate::handle::{ClipId, Names};
use foldhash::HashMap;

/// What tools call a clip that nobody has named, in small letters and without digits or separators.
const STOCK_NAMES: [&str; 16] = [
    "",
    "action",
    "allanimations",
    "anim",
    "animation",
    "animstack",
    "armatureaction",
    "basestack",
    "cinemadmain",
    "clip",
    "defaulttake",
    "mixamocom",
    "motion",
    "scene",
    "take",
    "unrealtake",
];

/// A clip's own name, unless that says less than its file's.
pub(super) fn telling_name<'a>(name: &'a str, title: &'a str) -> &'a str {
    // Blender and the FBX SDK join the names of the object, the take and its layer with bars.
    let letters =
        |part: &str| part.chars().filter(|letter| letter.is_alphabetic()).collect::<String>().to_lowercase();
    let take = name.rsplit('|').map(letters).find(|part| part != "layer" && part != "baselayer");
    let is_number = !name.is_empty() && name.chars().all(|letter| !letter.is_alphabetic());
    let is_stock = !is_number && STOCK_NAMES.contains(&take.unwrap_or_default().as_str());
    [title, name, "clip"]
        .into_iter()
        .skip(usize::from(!is_stock))
        .find(|name| !name.is_empty())
        .unwrap_or(name)
}

/// `numbers` has the last that each name was given, so that many clips of one name take linear time.
pub(super) fn free_name<'a>(
    wanted: &'a str,
    taken: &Names<ClipId>,
    numbers: &mut HashMap<&'a str, usize>,
) -> String {
    let number = numbers.entry(wanted).or_insert(1);
    let mut name = wanted.to_owned();
    while taken.get(&name).is_some() {
        *number += 1;
        name = format!("{wanted} {number}");
    }
    name
}
