//! The table of model formats, which chooses a file's reader.

use super::context::Import;
use super::source::has_extension;
use super::{bvh, face, gltf, obj, text, x3d};
use crate::error::{Error, Result};
use crate::model::Model;

/// A signature is looked for in this many of a file's first bytes.
const SIGNATURE_BYTES: usize = 256;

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

#[cfg(feature = "fbx")]
use super::fbx::read as read_fbx;

#[cfg(not(feature = "fbx"))]
fn read_fbx(_bytes: &[u8], _import: &mut Import) -> Result<Model> {
    Err(Error::new(crate::error::ErrorKind::Unsupported, "FBX needs rigl's feature `fbx`"))
}
