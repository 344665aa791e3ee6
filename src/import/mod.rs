//! File readers: bytes in, a model builder out.

mod budget;
mod face;
mod gltf;
mod images;
mod obj;
mod source;

pub use budget::{Limits, LoadProgress};

use crate::error::At;
use crate::{BuildOptions, Model, ModelBuilder, Result};
use budget::Budget;
use source::Source;
use std::io;
use std::path::{Path, PathBuf};

/// How a model is read.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct LoadOptions {
    /// A wider folder under which the files that a model names may lie. By default they must be under
    /// the model's own folder.
    pub root: Option<PathBuf>,
    /// The sizes past which a file is refused.
    pub limits: Limits,
    /// How meshes become batches.
    pub build: BuildOptions,
    /// Keep a clone of this to watch the load.
    pub progress: LoadProgress,
}

/// What every reader works with.
struct Import<'a> {
    source: Source<'a>,
    budget: Budget,
    builder: ModelBuilder,
}

impl Model {
    /// Reads a .gltf, .glb, .vrm or .obj file with the default options. Needs no GL, and runs on any thread.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        Self::load_with(path, &LoadOptions::default())
    }

    /// Reads a model file.
    pub fn load_with(path: impl AsRef<Path>, options: &LoadOptions) -> Result<Self> {
        let path = path.as_ref();
        let load = || {
            let mut budget = Budget::new(options);
            let bytes = source::read_file(path, &mut budget)?;
            import(
                &path.to_string_lossy(),
                &bytes,
                Source::folder_of(path, options.root.as_deref())?,
                budget,
                options,
            )
        };
        load().at(path.display())
    }

    /// Reads a model from memory. `name` stands for the file in messages, and says whether it is an .obj.
    ///
    /// `resolve` supplies the files that the model names. It is given decoded paths with `/` between
    /// folders, relative to the model; they may contain `..`, and `resolve` decides what that reaches.
    /// Its errors are [`std::io::Error`]s.
    pub fn from_bytes(
        name: &str,
        bytes: &[u8],
        options: &LoadOptions,
        mut resolve: impl FnMut(&str) -> io::Result<Vec<u8>>,
    ) -> Result<Self> {
        import(name, bytes, Source::Resolver(&mut resolve), Budget::new(options), options).at(name)
    }
}

fn import(name: &str, bytes: &[u8], source: Source, budget: Budget, options: &LoadOptions) -> Result<Model> {
    let mut import = Import { source, budget, builder: ModelBuilder::with_options(options.build.clone()) };
    let is_obj = Path::new(name).extension().is_some_and(|extension| extension.eq_ignore_ascii_case("obj"));
    if is_obj { obj::read(bytes, &mut import) } else { gltf::read(bytes, &mut import) }?;
    Ok(import.builder.build())
}
