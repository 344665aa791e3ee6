//! Unpacks a file, and parses it in its encoding.

use super::tree::{NodeId, Tree};
use super::{classic, xml};
use crate::error::{At, Error, ErrorKind, Result};
use crate::import::import::Import;
use crate::import::text;
use flate2::read::GzDecoder;
use percent_encoding::percent_decode_str;
use std::borrow::Cow;
use std::io::Read;

const GZIP_SIGNATURE: [u8; 2] = [0x1f, 0x8b];

/// While it is unpacked, a text may take this many times its size, since its list grows by doubling.
const UNPACKING_FACTOR: usize = 3;

/// The path that a URL names, and the bytes of that file.
pub(super) fn read_linked(url: &str, import: &mut Import) -> Result<(String, Vec<u8>)> {
    let path = percent_decode_str(url).decode_utf8_lossy().into_owned();
    import.read_file(&path).map(|bytes| (path, bytes))
}

/// Returns the roots.
pub(super) fn parse_into(bytes: &[u8], tree: &mut Tree, import: &mut Import) -> Result<Vec<NodeId>> {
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
    if start.starts_with('<') { xml::parse(&text, tree, import) } else { classic::parse(&text, tree, import) }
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
