//! The GLB container: a header, then chunks of JSON and binary data.

use crate::error::{Error, Result, ensure};

const MAGIC: &[u8] = b"glTF";
const VERSION_OFFSET: usize = 4;
const LENGTH_OFFSET: usize = 8;
const HEADER_BYTES: usize = 12;
/// A chunk starts with four bytes of length and four of type.
const CHUNK_HEADER_BYTES: usize = 8;

/// The contents of a .glb or .gltf file.
pub(super) struct Chunks<'a> {
    pub json: &'a [u8],
    pub binary: Option<&'a [u8]>,
}

impl<'a> Chunks<'a> {
    /// Finds the first chunk of each type. A file that is no GLB is taken to be all JSON.
    pub fn split(file: &'a [u8]) -> Result<Self> {
        ensure!(!file.is_empty(), "the file is empty");
        if !file.starts_with(MAGIC) {
            return Ok(Self { json: file, binary: None });
        }
        let length = checked_length(file)?;

        let mut json = None;
        let mut binary = None;
        let mut rest = &file[HEADER_BYTES..length];
        while let Some((header, body)) = rest.split_first_chunk::<CHUNK_HEADER_BYTES>() {
            let offset = length - rest.len();
            let size = read_u32(header, 0);
            ensure!(size <= body.len(), "GLB chunk at byte {offset}: its {size} bytes run past the end");

            let (chunk, after_chunk) = body.split_at(size);
            if header.ends_with(b"JSON") && json.is_none() {
                json = Some(chunk);
            } else if header.ends_with(b"BIN\0") && binary.is_none() {
                binary = Some(chunk);
            }
            rest = after_chunk;
        }

        let json = json.ok_or_else(|| Error::invalid("the GLB has no JSON chunk"))?;
        Ok(Self { json, binary })
    }
}

/// Checks a GLB's header, and returns the length that it gives the file.
fn checked_length(file: &[u8]) -> Result<usize> {
    ensure!(file.len() >= HEADER_BYTES, "GLB header: the file ends inside it");

    let version = read_u32(file, VERSION_OFFSET);
    ensure!(version == 2, "GLB header: the version is {version}, and only 2 is read");

    let length = read_u32(file, LENGTH_OFFSET);
    ensure!(
        length >= HEADER_BYTES + CHUNK_HEADER_BYTES,
        "GLB header: a length of {length} bytes leaves no room for the JSON"
    );
    ensure!(length <= file.len(), "GLB header: the file is cut short, at {} of {length} bytes", file.len());
    Ok(length)
}

/// The little-endian field at `offset`, which must lie inside `header`.
fn read_u32(header: &[u8], offset: usize) -> usize {
    let bytes = std::array::from_fn(|index| header[offset + index]);
    u32::from_le_bytes(bytes) as usize
}
