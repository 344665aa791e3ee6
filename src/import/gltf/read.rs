//! Reads a glTF file into the model: nodes, then meshes, then animations.

use super::document::Document;
use super::glb::Chunks;
use super::reader::Reader;
use crate::error::{Result, WarningKind};
use crate::import::context::Import;
use crate::model::Model;

pub(in crate::import) fn read(bytes: &[u8], import: &mut Import) -> Result<Model> {
    let chunks = Chunks::split(bytes)?;
    let document = Document::parse(chunks.json, import)?;

    let mut reader = Reader::new(&document, chunks.binary, import);
    reader.add_nodes()?;
    let shown_nodes = reader.shown_nodes()?;
    reader.open_images(&shown_nodes)?;
    reader.name_variants();
    reader.add_meshes(&shown_nodes)?;
    reader.add_visibility()?;
    reader.add_material_tracks()?;
    reader.add_avatar()?;
    reader.add_animations()?;

    for error in document.unused_damage() {
        import.builder.warn(WarningKind::Ignored, format_args!("{error}; nothing uses it"));
    }
    Ok(import.build())
}
