//! Unpacks a file, parses it in its encoding, and adds its scene to the model.

use super::scene::add_nodes;
use super::shapes::PartNames;
use super::{classic, xml_encoding};
use crate::error::{At, Error, ErrorKind, Result};
use crate::import::context::Import;
use crate::import::text;
use crate::model::Model;
use flate2::read::GzDecoder;
use std::borrow::Cow;
use std::io::Read;

pub(in crate::import) const EXTENSIONS: [&str; 7] = ["wrl", "vrml", "wrz", "x3d", "x3dz", "x3dv", "x3dvz"];

const GZIP_SIGNATURE: [u8; 2] = [0x1f, 0x8b];

/// While it is unpacked, a text may take this many times its size, since its list grows by doubling.
const UNPACKING_FACTOR: usize = 3;

pub(in crate::import) fn read(bytes: &[u8], import: &mut Import) -> Result<Model> {
    add_scene(bytes, PartNames::FromFile, import)?;
    Ok(import.build())
}

pub(in crate::import) fn add_scene(bytes: &[u8], names: PartNames, import: &mut Import) -> Result<()> {
    let bytes = unpacked(bytes, import).at("gzip")?;
    import.budget.bytes.spend(text::decoded_bytes(&bytes))?;
    let text = text::decode(&bytes);

    let start = text.trim_start();
    if start.starts_with("#VRML V1") {
        return Err(Error::new(
            ErrorKind::Unsupported,
            "line 1: it is VRML 1.0, and only VRML 97 and X3D are read",
        ));
    }
    let tree = if start.starts_with('<') {
        xml_encoding::parse(&text, import)?
    } else {
        classic::parse(&text, import)?
    };
    add_nodes(&tree, names, import)
}

/// The specifications allow gzip, and such files often keep their plain extension.
fn unpacked<'a>(bytes: &'a [u8], import: &mut Import) -> Result<Cow<'a, [u8]>> {
    if !bytes.starts_with(&GZIP_SIGNATURE) {
        return Ok(Cow::Borrowed(bytes));
    }

    let most_bytes = import.budget.bytes.remaining() / UNPACKING_FACTOR;
    let mut unpacked = Vec::new();
    GzDecoder::new(bytes).take(most_bytes as u64 + 1).read_to_end(&mut unpacked).map_err(Error::invalid)?;
    import.budget.bytes.spend_each(unpacked.len(), UNPACKING_FACTOR)?;
    Ok(Cow::Owned(unpacked))
}
