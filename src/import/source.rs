//! Reads the files that a model names, and only where that is allowed.

use super::budget::Budget;
use super::options::LoadOptions;
use crate::error::{At, Error, ErrorKind, Result};
use std::path::{Path, PathBuf};
use std::{fs, io};

/// Where a model's buffers, images and material libraries come from.
pub(super) enum Source<'a> {
    /// The disk: under the model's `folder`, or under a wider `root`. Both paths are canonical.
    Folder { folder: PathBuf, root: Option<PathBuf> },
    /// The host's callback.
    Resolver(&'a mut dyn FnMut(&str) -> io::Result<Vec<u8>>),
}

impl Source<'_> {
    /// The folder that holds the file `model`.
    pub fn folder_of(model: &Path, root: Option<&Path>) -> Result<Self> {
        let folder = match model.parent() {
            Some(parent) if !parent.as_os_str().is_empty() => parent,
            _ => Path::new("."),
        };
        let canonical = |path: &Path| path.canonicalize().map_err(io_error).at(path.display());
        Ok(Self::Folder { folder: canonical(folder)?, root: root.map(canonical).transpose()? })
    }

    /// Reads a file by its path relative to the model. Backslashes separate folders too.
    pub fn read(&mut self, name: &str, budget: &mut Budget) -> Result<Vec<u8>> {
        let name = name.replace('\\', "/");
        self.read_normalized(&name, budget).at(format_args!("{name:?}"))
    }

    fn read_normalized(&mut self, name: &str, budget: &mut Budget) -> Result<Vec<u8>> {
        // Windows would reach a share over the network merely to resolve its path.
        if name.contains("://") || name.starts_with("//") {
            return Err(Error::new(ErrorKind::Io, "only local files are read, never URLs or network paths"));
        }

        match self {
            Self::Resolver(resolve) => {
                let bytes = resolve(name).map_err(io_error)?;
                budget.bytes.spend(bytes.len())?;
                Ok(bytes)
            }
            Self::Folder { folder, root } => {
                let path = allowed_path(name, folder, root.as_deref())?;
                read_file(&path, budget)
            }
        }
    }
}

/// The canonical path of `name` in `folder`, if it lies under `folder` or `root`.
fn allowed_path(name: &str, folder: &Path, root: Option<&Path>) -> Result<PathBuf> {
    // Resolving first keeps symbolic links from leading out.
    let path = folder.join(name).canonicalize().map_err(io_error)?;
    if path.starts_with(folder) || root.is_some_and(|root| path.starts_with(root)) {
        return Ok(path);
    }

    let allowed = root.unwrap_or(folder).display();
    let advice = "to allow it, name a wider folder with --root or `LoadOptions::root`";
    Err(Error::new(ErrorKind::Io, format_args!("it lies outside {allowed}; {advice}")))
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

fn io_error(error: io::Error) -> Error {
    Error::new(ErrorKind::Io, error)
}
