//! Buffers and buffer views, each loaded when first needed.

use super::meshopt;
use crate::error::{At, Error, Result};
use crate::import::context::Import;
use crate::import::gltf::document::Document;
use crate::import::gltf::schema::to_usize;
use data_url::DataUrl;
use gltf::json::Buffer;
use percent_encoding::percent_decode_str;
use std::borrow::Cow;

/// The bytes of a document's buffers and compressed views, by index; `None` until they are needed.
pub(crate) struct Buffers<'a> {
    document: &'a Document,
    buffers: Vec<Option<Cow<'a, [u8]>>>,
    decompressed_views: Vec<Option<Vec<u8>>>,
}

impl<'a> Buffers<'a> {
    pub fn new(document: &'a Document, binary_chunk: Option<&'a [u8]>) -> Self {
        let mut buffers = vec![None; document.buffers.len()];

        // A first buffer with no URI stands for the GLB's binary chunk.
        if !buffers.is_empty() && document.raw["buffers"][0]["uri"].is_null() {
            buffers[0] = binary_chunk.map(Cow::Borrowed);
        }

        Self { document, buffers, decompressed_views: vec![None; document.buffer_views.len()] }
    }

    /// The bytes of a buffer view, decompressed if need be.
    pub fn view(&mut self, index: usize, import: &mut Import) -> Result<&[u8]> {
        let view = self.document.buffer_views.get(index)?;
        let location = format_args!("bufferViews[{index}]");

        let compressed = meshopt::Compressed::of(&self.document.raw["bufferViews"][index]).at(location)?;
        if let Some(compressed) = compressed {
            return self.decompressed_view(index, &compressed, import).at(location);
        }

        let start = view.byte_offset.map_or(0, to_usize);
        let length = to_usize(view.byte_length);
        self.slice(view.buffer.value(), start, length, import).at(location)
    }

    fn decompressed_view(
        &mut self,
        index: usize,
        view: &meshopt::Compressed,
        import: &mut Import,
    ) -> Result<&[u8]> {
        if self.decompressed_views[index].is_none() {
            let source = self.slice(view.buffer, view.byte_offset, view.byte_length, import)?;
            let bytes = view.decode(source, &mut import.budget)?;
            self.decompressed_views[index] = Some(bytes);
        }
        Ok(self.decompressed_views[index].as_deref().unwrap_or_default())
    }

    /// `length` bytes of a buffer, from `start`.
    fn slice(&mut self, buffer: usize, start: usize, length: usize, import: &mut Import) -> Result<&[u8]> {
        let bytes = self.buffer(buffer, import)?;
        bytes.get(start..start.saturating_add(length)).ok_or_else(|| {
            let size = bytes.len();
            Error::invalid(format_args!(
                "{length} bytes from {start} run past the {size} of buffers[{buffer}]"
            ))
        })
    }

    fn buffer(&mut self, index: usize, import: &mut Import) -> Result<&[u8]> {
        let buffer = self.document.buffers.get(index)?;
        if self.buffers[index].is_none() {
            let bytes = read_buffer(buffer, import).at(format_args!("buffers[{index}]"))?;
            self.buffers[index] = Some(Cow::Owned(bytes));
        }
        Ok(self.buffers[index].as_deref().unwrap_or_default())
    }
}

fn read_buffer(buffer: &Buffer, import: &mut Import) -> Result<Vec<u8>> {
    match &buffer.uri {
        Some(uri) => read_uri(uri, import),
        None => Err(Error::invalid("it has neither a uri nor a GLB chunk")),
    }
}

/// The contents of a data URI or of a file beside the model.
pub(crate) fn read_uri(uri: &str, import: &mut Import) -> Result<Vec<u8>> {
    if let Ok(data) = DataUrl::process(uri) {
        // The result grows by doubling.
        import.budget.bytes.spend_each(uri.len(), 2)?;
        let (bytes, _fragment) = data.decode_to_vec().map_err(Error::invalid).at("data URI")?;
        return Ok(bytes);
    }

    let path = percent_decode_str(uri).decode_utf8_lossy();
    import.read_file(&path)
}
