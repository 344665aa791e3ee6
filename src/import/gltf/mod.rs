//! glTF 2.0. The `gltf` crate serves as the schema alone: every index and range is checked here.

mod animations;
mod data;
mod document;
mod material;
mod mesh;
mod nodes;

use super::Import;
use crate::{Error, Result, WarningKind};
use data::buffers::Buffers;
use document::Document;

/// What the parts of the reader share.
struct Reader<'a, 'i> {
    document: &'a Document,
    buffers: Buffers<'a>,
    import: &'a mut Import<'i>,
}

pub(super) fn read(bytes: &[u8], import: &mut Import) -> Result<()> {
    let (json, binary) = document::split_container(bytes)?;
    let document = Document::parse(json, &mut import.budget)?;
    for name in document.unknown_extensions()? {
        import.builder.warn(WarningKind::UnknownExtension, format_args!("the extension {name:?} is ignored"));
    }
    let mut reader = Reader { buffers: Buffers::new(&document, binary), document: &document, import };
    let mut nodes = reader.hierarchy()?;
    reader.meshes(&mut nodes)?;
    reader.animations(&nodes)
}

/// An item of one of the document's arrays.
fn item<'a, T>(items: &'a [T], index: usize, array: &str) -> Result<&'a T> {
    let missing =
        || Error::invalid(format_args!("{array}[{index}] does not exist: there are {}", items.len()));
    items.get(index).ok_or_else(missing)
}

/// The value of an enumerated property, if it is one that glTF defines.
fn known<T: Copy>(value: gltf::json::validation::Checked<T>, property: &str) -> Result<T> {
    match value {
        gltf::json::validation::Checked::Valid(value) => Ok(value),
        gltf::json::validation::Checked::Invalid => {
            Err(Error::invalid(format_args!("its {property} is unknown")))
        }
    }
}

/// Sizes that do not fit are too large for any later check too.
fn size(value: gltf::json::validation::USize64) -> usize {
    value.0.try_into().unwrap_or(usize::MAX)
}
