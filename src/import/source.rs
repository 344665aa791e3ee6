//! Reads the files that a model names.

use super::budget::{Budget, LoadOptions};
use super::image_search::{EXTENSIONS, ImageIndex};
use super::paths::{is_absolute, nearby_paths, stem_of};
use crate::error::{At, Error, ErrorKind, Result};
use foldhash::HashMap;
use std::cell::OnceCell;
use std::path::{Component, Path, PathBuf};
use std::{fs, io};

const STEPS_PER_MATCH: u64 = 1000;

/// The work of looking for a file.
const STEPS_PER_PATH: u64 = 10_000;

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

        budget.work.spend(STEPS_PER_PATH)?;
        match self {
            Self::Resolver(resolve) => {
                let bytes = resolve(path).map_err(io_error)?;
                budget.note_file(&bytes);
                budget.bytes.spend(bytes.len())?;
                Ok(bytes)
            }
            Self::Folder(folder) => read_file(&folder.find(path)?, budget),
            Self::Nowhere => Err(io_error(io::ErrorKind::NotFound.into())),
        }
    }
}

impl Source<'_> {
    /// The bytes and the name of the one image that can be meant by `name`, which is relative to `folder`.
    pub fn search_for_image(
        &mut self,
        folder: &str,
        name: &str,
        budget: &mut Budget,
    ) -> Result<Option<(Vec<u8>, String)>> {
        let mut found = Vec::new();
        if let Self::Folder(own) = self {
            let path = format!("{folder}{name}");
            let matches =
                own.image_indices().map(|index| index.best_matches(&path)).find(|all| !all.is_empty());
            let matches = matches.unwrap_or_default();
            budget.work.spend(matches.len() as u64 * STEPS_PER_MATCH)?;
            for path in matches.into_iter().take(2) {
                found.push((read_file(path, budget)?, path.to_string_lossy().into_owned()));
            }
        } else {
            for other in EXTENSIONS.map(|extension| format!("{}.{extension}", stem_of(name))) {
                match self.read(folder, &other, budget) {
                    Ok(bytes) if other != name => found.push((bytes, other)),
                    Err(error) if error.kind() == ErrorKind::Limit => return Err(error),
                    _ => {}
                }
            }
        }
        if let [(_, first), (_, second), ..] = &found[..] {
            let cause = format!("{name:?} is not there, and both {first:?} and {second:?} may be meant");
            return Err(Error::new(ErrorKind::Io, cause));
        }
        Ok(found.pop())
    }
}

fn is_unreadable(outcome: &Result<Vec<u8>>) -> bool {
    outcome.as_ref().is_err_and(|error| error.kind() == ErrorKind::Io)
}

/// Reads a regular file, if its size fits the budget.
pub(super) fn read_file(path: &Path, budget: &mut Budget) -> Result<Vec<u8>> {
    let metadata = fs::metadata(path).map_err(io_error)?;
    if !metadata.is_file() {
        return Err(Error::new(ErrorKind::Io, "it is not a regular file"));
    }

    let size = usize::try_from(metadata.len()).unwrap_or(usize::MAX);
    budget.bytes.check(size)?;
    let bytes = fs::read(path).map_err(io_error)?;
    budget.note_file(&bytes);
    budget.bytes.spend(bytes.len())?;
    Ok(bytes)
}

/// Reads a file that is no part of a model's load, within the default limits. An error names the file.
pub(super) fn read_standalone_file(path: &Path) -> Result<Vec<u8>> {
    let mut budget = Budget::new(&LoadOptions::default());
    read_file(path, &mut budget).at(path.display())
}

/// The folder that holds a model. All paths here are canonical.
pub(super) struct Folder {
    path: PathBuf,
    /// A wider folder under which files may lie too.
    root: Option<PathBuf>,
    /// For each folder that has been searched, its entries by their names in lower case.
    listings: HashMap<PathBuf, HashMap<String, String>>,
    /// Of the folder and of the root, once an image has been missed.
    images: [OnceCell<ImageIndex>; 2],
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
            images: Default::default(),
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

    /// The images under the folder, and then those under the root.
    pub fn image_indices(&self) -> impl Iterator<Item = &ImageIndex> {
        let folders = std::iter::once(&self.path).chain(&self.root);
        folders.zip(&self.images).map(|(folder, index)| index.get_or_init(|| ImageIndex::of(folder)))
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
