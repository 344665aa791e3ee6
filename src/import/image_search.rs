//! Finds an image that is not where a model says. Asset packs sort theirs into folders, and convert them to other formats.

use super::paths::{folder_of, has_extension, stem_of};
use foldhash::HashMap;
use std::collections::VecDeque;
use std::path::{Path, PathBuf};

/// A folder is searched this deep, and only through this many entries.
const DEEPEST: usize = 6;
const MOST_ENTRIES: usize = 20_000;

pub(super) const EXTENSIONS: [&str; 11] =
    ["png", "jpg", "jpeg", "webp", "bmp", "tga", "tif", "tiff", "gif", "dds", "ktx2"];

/// The images under one folder, by their names in lower case and without their extensions.
pub(super) struct ImageIndex(HashMap<String, Vec<PathBuf>>);

impl ImageIndex {
    /// Follows no symbolic link.
    pub fn of(folder: &Path) -> Self {
        let mut images = HashMap::<String, Vec<PathBuf>>::default();
        let (mut waiting, mut entries_left) = (VecDeque::from([(folder.to_owned(), 0)]), MOST_ENTRIES);
        while let Some((folder, depth)) = waiting.pop_front().filter(|_| entries_left > 0) {
            for entry in std::fs::read_dir(folder).into_iter().flatten().flatten().take(entries_left) {
                entries_left -= 1;
                let (name, Ok(kind)) = (entry.file_name().to_string_lossy().into_owned(), entry.file_type())
                else {
                    continue;
                };
                if kind.is_dir() && depth < DEEPEST && !name.starts_with('.') {
                    waiting.push_back((entry.path(), depth + 1));
                } else if kind.is_file() && has_extension(&name, &EXTENSIONS) {
                    images.entry(stem_of(&name).to_lowercase()).or_default().push(entry.path());
                }
            }
        }
        Self(images)
    }

    /// Those that match `path` best: by their extension, and then by the folders at the end of it.
    pub fn best_matches(&self, path: &str) -> Vec<&PathBuf> {
        let path = path.to_lowercase();
        let likeness = |found: &PathBuf| {
            let found = found.to_string_lossy().to_lowercase();
            let mut pairs = found.rsplit(['/', '\\']).zip(path.rsplit(['/', '\\'])).map(|(a, b)| a == b);
            (pairs.next(), pairs.take_while(|&is_equal| is_equal).count())
        };
        let alike = self.0.get(stem_of(&path[folder_of(&path).len()..])).map_or(&[][..], Vec::as_slice);
        let best = alike.iter().map(likeness).max();
        alike.iter().filter(|found| Some(likeness(found)) == best).collect()
    }
}
