//! Finds files on the disk under a model's folder, in any letter case, and nowhere else.

use crate::error::{At, Error, ErrorKind, Result};
use foldhash::HashMap;
use std::path::{Component, Path, PathBuf};
use std::{fs, io};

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

pub(super) fn io_error(error: io::Error) -> Error {
    Error::new(ErrorKind::Io, error)
}
