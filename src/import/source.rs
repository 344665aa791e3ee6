//! Reads the files that a model names, and only where that is allowed.

use super::Budget;
use crate::error::At;
use crate::{Error, ErrorKind, Result};
use std::borrow::Cow;
use std::path::{Path, PathBuf};
use std::{fs, io};

pub(super) enum Source<'a> {
    /// Both paths are canonical.
    Folder {
        folder: PathBuf,
        root: Option<PathBuf>,
    },
    Resolver(&'a mut dyn FnMut(&str) -> io::Result<Vec<u8>>),
}

impl Source<'_> {
    pub fn folder_of(model: &Path, root: Option<&Path>) -> Result<Self> {
        let canonical = |path: &Path| path.canonicalize().map_err(unreadable).at(path.display());
        let folder = model.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
        Ok(Self::Folder { folder: canonical(folder)?, root: root.map(canonical).transpose()? })
    }

    /// Reads a file by its path relative to the model. Backslashes separate folders too.
    pub fn read(&mut self, name: &str, budget: &mut Budget) -> Result<Vec<u8>> {
        let name = name.replace('\\', "/");
        let mut read = || match self {
            // Windows would reach a share over the network merely to resolve its path.
            _ if name.contains("://") || name.starts_with("//") => {
                Err(Error::new(ErrorKind::Io, "only local files are read, never URLs or network paths"))
            }
            Self::Resolver(resolve) => {
                let bytes = resolve(&name).map_err(unreadable)?;
                budget.bytes.spend(bytes.len(), 1).map(|()| bytes)
            }
            Self::Folder { folder, root } => {
                // Resolving first keeps symbolic links from leading out.
                let path = folder.join(&name).canonicalize().map_err(unreadable)?;
                if !(path.starts_with(&folder) || root.as_ref().is_some_and(|root| path.starts_with(root))) {
                    let allowed = root.as_ref().unwrap_or(folder).display();
                    let advice = "to allow it, name a wider folder with --root or `LoadOptions::root`";
                    return Err(Error::new(
                        ErrorKind::Io,
                        format_args!("it lies outside {allowed}; {advice}"),
                    ));
                }
                read_file(&path, budget)
            }
        };
        read().at(format_args!("{name:?}"))
    }
}

pub(super) fn read_file(path: &Path, budget: &mut Budget) -> Result<Vec<u8>> {
    let metadata = fs::metadata(path).map_err(unreadable)?;
    if !metadata.is_file() {
        return Err(Error::new(ErrorKind::Io, "it is not a regular file"));
    }
    budget.bytes.spend(metadata.len().try_into().unwrap_or(usize::MAX), 1)?;
    fs::read(path).map_err(unreadable)
}

/// UTF-8, or what a byte-order mark announces.
pub(super) fn text(bytes: &[u8]) -> Cow<'_, str> {
    encoding_rs::UTF_8.decode(bytes).0
}

/// Numbered from 1. Old Macintosh tools end them with a carriage return alone.
pub(super) fn lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    (1..).zip(text.lines().flat_map(|line| line.split('\r')).map(str::trim))
}

pub(super) fn number<T: std::str::FromStr>(word: &str) -> Result<T> {
    word.parse().map_err(|_| {
        Error::invalid(format_args!(
            "{:?} is not a number that fits here",
            String::from_iter(word.chars().take(30))
        ))
    })
}

/// The statements of an OBJ or MTL file: line number, keyword and the rest. A backslash continues a line.
pub(super) fn statements(text: &str) -> impl Iterator<Item = (usize, &str, Cow<'_, str>)> {
    let mut lines = lines(text);
    std::iter::from_fn(move || {
        let (number, line) = lines.find(|(_, line)| !line.is_empty() && !line.starts_with('#'))?;
        let (keyword, rest) = line.split_once(char::is_whitespace).unwrap_or((line, ""));
        let mut rest = Cow::Borrowed(rest.trim_start());
        while rest.ends_with('\\') {
            rest.to_mut().pop();
            rest.to_mut().extend([" ", lines.next().map_or("", |(_, line)| line)]);
        }
        Some((number, keyword, rest))
    })
}

fn unreadable(error: io::Error) -> Error {
    Error::new(ErrorKind::Io, error)
}
