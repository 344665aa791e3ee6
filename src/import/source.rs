//! Reads the files that a model names.

use super::budget::{Budget, LoadOptions};
use crate::error::{At, Error, ErrorKind, Result};
use foldhash::HashMap;
use std::path::{Component, Path, PathBuf};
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

/// The folder that holds a model. All paths here are canonical.
pub(super) struct Folder {
    path: PathBuf,
    /// A wider folder under which files may lie too.
    root: Option<PathBuf>,
    /// For each folder that has been searched, its entries by their names in lower case.
    listings: HashMap<PathBuf, HashMap<String, String>>,
}

impl Folder {
    pub fn of(model: &Path, root: Option<&Path>) -> Result<Self> {
        let folder = match model.parent() {
            Some(parent) if !parent.as_os_str().is_empty() => parent,
            _ => Path::new("."),
        };
        let canonical = |path: &Path| path.canonicalize().map_err(io_error).at(path.display());
        Ok(Self {
            path: canonical(folder)?,
            root: root.map(canonical).transpose()?,
            listings: HashMap::default(),
        })
    }

    /// The canonical path of `name`, if it lies under the folder or the root.
    pub fn find(&mut self, name: &str) -> Result<PathBuf> {
        // Resolving first keeps symbolic links from leading out.
        let path = match self.path.join(name).canonicalize() {
            Ok(path) => path,
            Err(error) => self.find_in_any_case(name).ok_or_else(|| io_error(error))?,
        };
        if self.allows(&path) {
            return Ok(path);
        }

        let allowed = self.root.as_ref().unwrap_or(&self.path).display();
        let advice = "to allow it, name a wider folder with --root or `LoadOptions::root`";
        Err(Error::new(ErrorKind::Io, format_args!("it lies outside {allowed}; {advice}")))
    }

    fn allows(&self, path: &Path) -> bool {
        path.starts_with(&self.path) || self.root.as_ref().is_some_and(|root| path.starts_with(root))
    }

    /// Follows `name` as Windows and macOS would. No folder outside the allowed ones is listed.
    fn find_in_any_case(&mut self, name: &str) -> Option<PathBuf> {
        let mut path = self.path.clone();
        for component in Path::new(name).components() {
            let mut next = path.join(component);
            if let Component::Normal(entry) = component
                && !next.exists()
                && self.allows(&path)
            {
                let listing = self.listings.entry(path.clone()).or_insert_with(|| list(&path));
                next = path.join(listing.get(&entry.to_string_lossy().to_lowercase())?);
            }
            path = next.canonicalize().ok()?;
        }
        Some(path)
    }
}

/// A folder's entries by their names in lower case. Of those that differ only in case, the last in order counts.
fn list(folder: &Path) -> HashMap<String, String> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    // A name in an unknown encoding has no letter case, and could only be mistaken for another.
    let mut names: Vec<String> = entries.filter_map(|entry| entry.file_name().into_string().ok()).collect();
    names.sort();
    names.into_iter().map(|name| (name.to_lowercase(), name)).collect()
}

fn io_error(error: io::Error) -> Error {
    Error::new(ErrorKind::Io, error)
}
