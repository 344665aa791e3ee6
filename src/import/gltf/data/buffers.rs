//! Buffers and buffer views, each loaded when first needed.

use super::meshopt;
use crate::error::At;
use crate::import::Import;
use crate::import::gltf::document::extension;
use crate::import::gltf::{Document, Reader, item, size};
use crate::{Error, Result};
use std::borrow::Cow;

pub(in crate::import::gltf) struct Buffers<'a> {
    buffers: Vec<Option<Cow<'a, [u8]>>>,
    decompressed_views: Vec<Option<Vec<u8>>>,
}

impl<'a> Buffers<'a> {
    pub fn new(document: &Document, binary_chunk: Option<&'a [u8]>) -> Self {
        let mut buffers = vec![None; document.root.buffers.len()];
        if document.root.buffers.first().is_some_and(|buffer| buffer.uri.is_none()) {
            buffers[0] = binary_chunk.map(Cow::Borrowed);
        }
        Self { buffers, decompressed_views: vec![None; document.root.buffer_views.len()] }
    }

    /// The bytes of a buffer view.
    pub fn view(&mut self, index: usize, document: &Document, import: &mut Import) -> Result<&[u8]> {
        let view = item(&document.root.buffer_views, index, "bufferViews")?;
        let place = format_args!("bufferViews[{index}]");
        let raw = &document.raw["bufferViews"][index];
        let compressed = extension::<meshopt::Compressed>(raw, "EXT_meshopt_compression").at(place)?;
        let Some(compressed) = compressed.or(extension(raw, "KHR_meshopt_compression").at(place)?) else {
            let range = (view.byte_offset.map_or(0, size), size(view.byte_length));
            return self.range(view.buffer.value(), range, document, import).at(place);
        };
        if self.decompressed_views[index].is_none() {
            let range = (compressed.byte_offset, compressed.byte_length);
            let bytes = self.range(compressed.buffer, range, document, import).at(place)?;
            self.decompressed_views[index] = Some(compressed.decode(bytes, &mut import.budget).at(place)?);
        }
        Ok(self.decompressed_views[index].as_deref().unwrap_or_default())
    }

    fn range(
        &mut self,
        index: usize,
        range: (usize, usize),
        document: &Document,
        import: &mut Import,
    ) -> Result<&[u8]> {
        let buffer = item(&document.root.buffers, index, "buffers")?;
        if self.buffers[index].is_none() {
            let uri =
                buffer.uri.as_deref().ok_or_else(|| Error::invalid("it has neither a uri nor a GLB chunk"));
            let bytes = uri.and_then(|uri| read_uri(uri, import)).at(format_args!("buffers[{index}]"))?;
            self.buffers[index] = Some(bytes.into());
        }
        let (bytes, (start, length)) = (self.buffers[index].as_deref().unwrap_or_default(), range);
        bytes.get(start..start.saturating_add(length)).ok_or_else(|| {
            Error::invalid(format_args!(
                "{length} bytes from {start} run past the {} of buffers[{index}]",
                bytes.len()
            ))
        })
    }
}

impl Reader<'_, '_> {
    /// A copy of a view's bytes, for decoders that need the reader meanwhile.
    pub(in crate::import::gltf) fn copy_view(&mut self, index: usize) -> Result<Vec<u8>> {
        let bytes = self.buffers.view(index, self.document, self.import)?;
        self.import.budget.bytes.spend(bytes.len(), 1)?;
        Ok(bytes.to_vec())
    }
}

/// The contents of a data URI or of a file beside the model.
pub(in crate::import::gltf) fn read_uri(uri: &str, import: &mut Import) -> Result<Vec<u8>> {
    if let Ok(data) = data_url::DataUrl::process(uri) {
        import.budget.bytes.spend(uri.len(), 1)?;
        return Ok(data.decode_to_vec().map_err(Error::invalid).at("data URI")?.0);
    }
    import.source.read(&percent_encoding::percent_decode_str(uri).decode_utf8_lossy(), &mut import.budget)
}
