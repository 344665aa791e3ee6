//! Loads a model from a file or from memory, with the reader for its format.

use super::budget::Budget;
use super::context::Import;
use super::folder::Folder;
use super::options::LoadOptions;
use super::source::{self, Source};
use super::{gltf, obj};
use crate::error::{At, Result};
use crate::model::{Model, ModelBuilder};
use std::io;
use std::path::Path;

impl Model {
    /// Reads a .gltf, .glb, .vrm or .obj file with the default options. Needs no GL, and runs on any thread.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        Self::load_with(path, &LoadOptions::default())
    }

    /// Reads a model file.
    pub fn load_with(path: impl AsRef<Path>, options: &LoadOptions) -> Result<Self> {
        let path = path.as_ref();
        load_file(path, options).at(path.display())
    }

    /// Reads a model from memory. `name` stands for the file in messages, and says whether it is an .obj.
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
    let builder = ModelBuilder::with_options(options.build.clone());
    let mut import = Import { source, budget, builder };

    let is_obj = Path::new(name).extension().is_some_and(|extension| extension.eq_ignore_ascii_case("obj"));
    if is_obj {
        obj::read(bytes, &mut import)?;
    } else {
        gltf::read(bytes, &mut import)?;
    }

    Ok(import.builder.build_within(import.budget.bytes.remaining()))
}
