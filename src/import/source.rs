//! Reads the files that a model names.

use super::budget::Budget;
use super::folder::{Folder, io_error};
use super::options::LoadOptions;
use crate::error::{At, Error, ErrorKind, Result};
use std::path::Path;
use std::{fs, io};

/// Of a path from another disk, at most this many of the last components are looked for beside the model.
const MOST_KEPT_COMPONENTS: usize = 4;

/// Where a model's buffers, images and material libraries come from.
pub(super) enum Source<'a> {
    Folder(Folder),
    /// The host's callback.
    Resolver(&'a mut dyn FnMut(&str) -> io::Result<Vec<u8>>),
    /// For a file of which only the vertices are wanted.
    Nowhere,
}

impl Source<'_> {
    /// Reads the file `name`, which is relative to `folder` unless it is absolute. `folder` is relative to the
    /// model. Backslashes separate folders too.
    ///
    /// A path that is absolute, or climbs, is often one from the artist's disk. If it leads to no file that may be
    /// read, its end is looked for in `folder` and beside the model.
    pub fn read(&mut self, folder: &str, name: &str, budget: &mut Budget) -> Result<Vec<u8>> {
        let folder = folder.replace('\\', "/");
        let name = name.replace('\\', "/");
        let path = if is_absolute(&name) { name.clone() } else { format!("{folder}{name}") };

        let as_named = self.read_path(&path, budget).at(format_args!("{path:?}"));
        let is_foreign = is_absolute(&name) || name.starts_with("../");
        if is_foreign && is_unreadable(&as_named) {
            for nearby in nearby_paths(&folder, &name) {
                let found = self.read_path(&nearby, budget).at(format_args!("{nearby:?}"));
                if !is_unreadable(&found) {
                    return found;
                }
            }
        }
        as_named
    }

    fn read_path(&mut self, path: &str, budget: &mut Budget) -> Result<Vec<u8>> {
        // Windows would reach a share over the network merely to resolve its path.
        if path.contains("://") || path.starts_with("//") {
            return Err(Error::new(ErrorKind::Io, "only local files are read, never URLs or network paths"));
        }

        match self {
            Self::Resolver(resolve) => {
                let bytes = resolve(path).map_err(io_error)?;
                budget.bytes.spend(bytes.len())?;
                Ok(bytes)
            }
            Self::Folder(folder) => read_file(&folder.find(path)?, budget),
            Self::Nowhere => Err(io_error(io::ErrorKind::NotFound.into())),
        }
    }
}

/// Whether a path is absolute on any system.
fn is_absolute(path: &str) -> bool {
    let has_drive = matches!(path.as_bytes(), [letter, b':', ..] if letter.is_ascii_alphabetic());
    path.starts_with('/') || path.starts_with("file:") || has_drive
}

fn is_unreadable(outcome: &Result<Vec<u8>>) -> bool {
    outcome.as_ref().is_err_and(|error| error.kind() == ErrorKind::Io)
}

/// The ends of a path from the longest to its file name, each in `folder` and then beside the model.
fn nearby_paths(folder: &str, path: &str) -> Vec<String> {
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

/// Reads a regular file, if its size fits the budget.
pub(super) fn read_file(path: &Path, budget: &mut Budget) -> Result<Vec<u8>> {
    let metadata = fs::metadata(path).map_err(io_error)?;
    if !metadata.is_file() {
        return Err(Error::new(ErrorKind::Io, "it is not a regular file"));
    }

    let size = usize::try_from(metadata.len()).unwrap_or(usize::MAX);
    budget.bytes.spend(size)?;
    fs::read(path).map_err(io_error)
}

/// Reads a file that is no part of a model's load, within the default limits. An error names the file.
pub(super) fn read_standalone_file(path: &Path) -> Result<Vec<u8>> {
    let mut budget = Budget::new(&LoadOptions::default());
    read_file(path, &mut budget).at(path.display())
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
