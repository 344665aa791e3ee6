//! Reads a glTF file into the model: nodes, then meshes, then animations.

use super::document::Document;
use super::glb::Chunks;
use super::reader::Reader;
use crate::error::{Result, WarningKind};
use crate::import::context::Import;

pub(in crate::import) fn read(bytes: &[u8], import: &mut Import) -> Result<()> {
    let chunks = Chunks::split(bytes)?;
    let document = Document::parse(chunks.json, &mut import.budget)?;

    document.check_required_extensions()?;
    for name in document.unknown_extensions() {
        import.builder.warn(WarningKind::UnknownExtension, format_args!("the extension {name:?} is ignored"));
    }

    let mut reader = Reader::new(&document, chunks.binary, import);
    reader.add_nodes()?;
    reader.add_meshes()?;
    reader.add_animations()
}
