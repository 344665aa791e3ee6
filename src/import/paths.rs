//! The parts of the paths by which a model names other files, as any system writes them.

use std::path::Path;

/// Of a path from another disk, at most this many of the last components are looked for beside the model.
const MOST_KEPT_COMPONENTS: usize = 4;

/// Whether a path is absolute on any system.
pub(super) fn is_absolute(path: &str) -> bool {
    let has_drive = matches!(path.as_bytes(), [letter, b':', ..] if letter.is_ascii_alphabetic());
    path.starts_with('/') || path.starts_with("file:") || has_drive
}

/// The ends of a path from the longest to its file name, each in `folder` and then beside the model.
pub(super) fn nearby_paths(folder: &str, path: &str) -> Vec<String> {
    let is_plain = |component: &&str| !matches!(*component, "" | "..") && !component.contains(':');
    let mut components: Vec<&str> =
        path.rsplit('/').take_while(is_plain).take(MOST_KEPT_COMPONENTS).collect();
    components.reverse();

    let mut paths = Vec::new();
    for first in 0..components.len() {
        let end = components[first..].join("/");
        if !folder.is_empty() {
            paths.push(format!("{folder}{end}"));
        }
        paths.push(end);
    }
    paths
}

/// Whether a file's name ends in one of `extensions`, in any letter case.
pub(super) fn has_extension(name: &str, extensions: &[&str]) -> bool {
    let found = Path::new(name).extension().unwrap_or_default();
    extensions.iter().any(|extension| found.eq_ignore_ascii_case(extension))
}

/// A path up to and including its last separator, or nothing if it has none.
pub(super) fn folder_of(path: &str) -> &str {
    let end = path.rfind(['/', '\\']).map_or(0, |separator| separator + 1);
    &path[..end]
}

pub(super) fn stem_of(name: &str) -> &str {
    name.rsplit_once('.')
        .filter(|(_, extension)| !extension.contains(['/', '\\']))
        .map_or(name, |(stem, _)| stem)
}

/// The same path with as few `.` and `..` as can be.
pub(super) fn without_dots(path: &str) -> String {
    let mut kept = Vec::new();
    for component in path.split('/').filter(|&component| component != ".") {
        if component != ".." || kept.pop_if(|last| *last != "..").is_none() {
            kept.push(component);
        }
    }
    kept.join("/")
}
