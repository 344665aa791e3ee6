//! A shader before preprocessing: its files and its macros.

use super::embedded;
use foldhash::HashMap;
use std::collections::BTreeMap;
use std::fmt::Display;
use std::sync::{Arc, LazyLock, Mutex, PoisonError, Weak};

/// A GLSL file with the files that it may include and the macros that it starts with.
///
/// `#include "name"` looks beside the including file, then from the top, then among rigl's own files
/// under `rigl/`. Each file is included once.
#[derive(Clone, Debug)]
pub struct ShaderSource {
    /// The name of the file that expansion starts from.
    pub(super) main: String,
    /// The text of each file, by its normalised name.
    files: BTreeMap<String, String>,
    /// The value of each macro, by its name.
    pub(super) defines: BTreeMap<String, String>,
}

/// Sources are equal if these are.
#[derive(PartialEq, Eq, Hash)]
struct Contents {
    main: String,
    files: BTreeMap<String, String>,
    defines: BTreeMap<String, String>,
}

impl ShaderSource {
    /// A shader whose main file is `text`. `name` stands for it in messages. Without a `#version`
    /// line it gets `#version 330 core`.
    pub fn new(name: &str, text: &str) -> Self {
        Self::embedded(name).with_file(name, text)
    }

    /// A shader whose main file is one of rigl's own.
    pub(crate) fn embedded(name: &str) -> Self {
        Self { main: normalize_path(name), files: BTreeMap::new(), defines: BTreeMap::new() }
    }

    /// Adds a file that can be included.
    #[must_use]
    pub fn with_file(mut self, name: &str, text: &str) -> Self {
        self.files.insert(normalize_path(name), text.to_owned());
        self
    }

    /// Makes `name` stand for another file.
    pub(crate) fn with_alias(self, name: &str, file: &str) -> Self {
        self.with_file(name, &format!("#include \"{file}\""))
    }

    /// Takes in the files and defines of `other`, with `name`, under `rigl/`, standing for its main file.
    pub(crate) fn with_library(mut self, name: &str, other: &Self) -> Self {
        self.files.extend(other.files.clone());
        self.defines.extend(other.defines.clone());
        // Without the step up, a file of rigl's own that has the same name would be found first.
        self.with_alias(name, &format!("../{}", other.main))
    }

    /// Adds `#define name value` after the `#version` line.
    #[must_use]
    pub fn with_define(mut self, name: &str, value: impl Display) -> Self {
        self.defines.insert(name.to_owned(), value.to_string());
        self
    }

    fn contents(&self) -> Contents {
        let Self { main, files, defines } = self.clone();
        Contents { main, files, defines }
    }

    /// The text of a file that was added, or else of one of rigl's own. `name` must be normalised.
    pub(super) fn file(&self, name: &str) -> Option<&str> {
        match self.files.get(name) {
            Some(text) => Some(text),
            None => embedded::file(name),
        }
    }

    /// The one live copy of this source.
    pub(crate) fn into_shared(self) -> Arc<Self> {
        let mut shared = SHARED.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(known) = shared.get(&self.contents()).and_then(Weak::upgrade) {
            return known;
        }

        // Looking for dropped sources only when the table would grow keeps the time linear.
        if shared.len() == shared.capacity() {
            shared.retain(|_, source| source.strong_count() > 0);
            let live_count = shared.len();
            shared.reserve(live_count);
        }
        let source = Arc::new(self);
        shared.insert(source.contents(), Arc::downgrade(&source));
        source
    }
}

/// One spelling for each path: forward slashes, and no `.` or `..`.
pub(super) fn normalize_path(path: &str) -> String {
    let mut components = Vec::new();
    for component in path.split(['/', '\\']) {
        match component {
            "" | "." => {}
            ".." => {
                components.pop();
            }
            name => components.push(name),
        }
    }
    components.join("/")
}

static SHARED: LazyLock<Mutex<HashMap<Contents, Weak<ShaderSource>>>> = LazyLock::new(Mutex::default);
