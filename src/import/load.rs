//! Loads a model from a file or from memory, with the reader for its format.

use super::budget::Budget;
use super::context::Import;
use super::folder::Folder;
use super::formats::Format;
use super::options::LoadOptions;
use super::source::{self, Source};
use crate::error::{At, Result};
use crate::model::{Model, ModelBuilder};
use std::io;
use std::path::Path;

impl Model {
    /// Reads a glTF, VRM, FBX, OBJ, BVH, VRML, X3D or .fdp file with the default options. Needs no GL, and runs on any
    /// thread.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        Self::load_with(path, &LoadOptions::default())
    }

    /// Reads a model file.
    pub fn load_with(path: impl AsRef<Path>, options: &LoadOptions) -> Result<Self> {
        let path = path.as_ref();
        load_file(path, options).at(path.display())
    }

    /// Reads a model from memory. `name` stands for the file in messages, and its extension gives the format of a
    /// file that has no signature.
    ///
    /// `resolve` supplies the files that the model names. It is given decoded paths with `/` between
    /// folders, relative to the model; they may contain `..`, and `resolve` decides what that reaches.
    /// If it fails for such a path or an absolute one, it is asked for the ends of that path, down to the file's name.
    /// Its errors are [`std::io::Error`]s.
    pub fn from_bytes(
        name: &str,
        bytes: &[u8],
        options: &LoadOptions,
        mut resolve: impl FnMut(&str) -> io::Result<Vec<u8>>,
    ) -> Result<Self> {
        let source = Source::Resolver(&mut resolve);
        read_model(name, bytes, source, Budget::new(options), options).at(name)
    }
}

fn load_file(path: &Path, options: &LoadOptions) -> Result<Model> {
    let mut budget = Budget::new(options);
    let bytes = source::read_file(path, &mut budget)?;
    let source = Source::Folder(Folder::of(path, options.root.as_deref())?);
    read_model(&path.to_string_lossy(), &bytes, source, budget, options)
}

fn read_model(
    name: &str,
    bytes: &[u8],
    source: Source,
    budget: Budget,
    options: &LoadOptions,
) -> Result<Model> {
    let format = Format::of(name, bytes)?;
    let mut import = Import {
        title: Path::new(name).file_stem().unwrap_or_default().to_string_lossy().into(),
        source,
        folder: String::new(),
        budget,
        builder: ModelBuilder::with_options(options.build.clone()),
    };
    (format.read)(bytes, &mut import)
}
