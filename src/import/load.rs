//! Loads a model from a file or from memory, with the reader for its format.

use super::budget::{Budget, LoadOptions};
#[cfg(feature = "fbx")]
use super::fbx::read as read_fbx;
use super::import::Import;
use super::paths::has_extension;
use super::source::{self, Folder, Source};
use super::{bvh, face, gltf, obj, text, x3d};
use crate::error::{At, Error, Result};
use crate::model::{Model, ModelBuilder};
use std::io;
use std::path::Path;

/// A signature is looked for in this many of a file's first bytes.
const SIGNATURE_BYTES: usize = 256;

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
    /// If it fails for such a path or an absolute one, it is asked for the ends of that path, down to the file's name. For a
    /// missing image, it is asked for the same name with other extensions.
    /// Its errors are [`std::io::Error`]s.
    pub fn from_bytes(
        name: &str,
        bytes: &[u8],
        options: &LoadOptions,
        mut resolve: impl FnMut(&str) -> io::Result<Vec<u8>>,
    ) -> Result<Self> {
        let source = Source::Resolver(&mut resolve);
        let mut budget = Budget::new(options);
        budget.note_file(bytes);
        read_model(name, bytes, source, budget, options).at(name)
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
        pool: options.job_pool.clone(),
        skips_images: options.without_meshes,
        builder: ModelBuilder::with_options(options.build.clone()),
    };
    let model = (format.read)(bytes, &mut import)?.with_found_gaze();
    model.asset().let_go_of_spare_pixels();
    Ok(if options.without_meshes { model.without_meshes() } else { model })
}

pub(super) struct Format {
    name: &'static str,
    extensions: &'static [&'static str],
    /// How a file may begin, after any white space.
    signatures: &'static [&'static str],
    pub read: fn(&[u8], &mut Import) -> Result<Model>,
}

static FORMATS: [Format; 6] = [
    Format {
        name: "glTF",
        extensions: &["gltf", "glb", "vrm", "vrma"],
        signatures: &["glTF", "{"],
        read: gltf::read,
    },
    Format {
        name: "FBX",
        extensions: &["fbx"],
        signatures: &["Kaydara FBX Binary", "; FBX"],
        read: read_fbx,
    },
    Format { name: "OBJ", extensions: &["obj"], signatures: &[], read: obj::read },
    Format { name: "BVH", extensions: &["bvh"], signatures: &["HIERARCHY"], read: bvh::read },
    Format {
        name: "VRML 97 and X3D",
        extensions: &x3d::EXTENSIONS,
        signatures: &["#VRML V", "#X3D V", "<X3D", "<!DOCTYPE X3D"],
        read: x3d::read,
    },
    Format { name: "Xface heads", extensions: &["fdp"], signatures: &[], read: face::read_head },
];

impl Format {
    /// The format whose signature the file has, or else the one that its name says.
    pub fn of(name: &str, bytes: &[u8]) -> Result<&'static Self> {
        let start = text::decode(&bytes[..bytes.len().min(SIGNATURE_BYTES)]);
        let start = start.trim_start();
        let by_signature = FORMATS
            .iter()
            .find(|format| format.signatures.iter().any(|signature| start.starts_with(signature)));
        let by_name = || FORMATS.iter().find(|format| has_extension(name, format.extensions));
        by_signature.or_else(by_name).ok_or_else(unknown_format)
    }
}

fn unknown_format() -> Error {
    let describe = |format: &Format| format!("{} (.{})", format.name, format.extensions.join(", ."));
    let known: Vec<String> = FORMATS.iter().map(describe).collect();
    Error::invalid(format_args!("its format is unknown; these are read: {}", known.join("; ")))
}

#[cfg(not(feature = "fbx"))]
fn read_fbx(_bytes: &[u8], _import: &mut Import) -> Result<Model> {
    Err(Error::new(crate::error::ErrorKind::Unsupported, "FBX needs rigl's feature `fbx`"))
}
