//! Buffers and buffer views, each loaded when first needed, and unpacked if meshoptimizer compressed it.

use super::document::Document;
use super::schema::{deserialize, to_usize};
use crate::error::{At, Error, Result, ensure};
use crate::import::budget::Budget;
use crate::import::import::Import;
use bytemuck::cast_slice_mut;
use data_url::DataUrl;
use gltf::json::Buffer;
use optimesh::indexcodec::{decode_index_buffer, decode_index_sequence};
use optimesh::vertexcodec::decode_vertex_buffer;
use optimesh::vertexfilter as filter;
use percent_encoding::percent_decode_str;
use serde::Deserialize;
use serde_json::Value;
use std::borrow::Cow;

/// The widest vertex that the codec handles, in bytes.
const MAX_VERTEX_STRIDE: usize = 256;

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

        let compressed = Compressed::of(&view.extensions).at(location)?;
        if let Some(compressed) = compressed {
            return self.decompressed_view(index, &compressed, import).at(location);
        }

        let start = view.byte_offset.map_or(0, to_usize);
        let length = to_usize(view.byte_length);
        self.slice(view.buffer.value(), start, length, import).at(location)
    }

    fn decompressed_view(&mut self, index: usize, view: &Compressed, import: &mut Import) -> Result<&[u8]> {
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

/// A buffer view's meshopt extension: where the compressed bytes lie, and what they decode to.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Compressed {
    pub buffer: usize,
    #[serde(default)]
    pub byte_offset: usize,
    pub byte_length: usize,
    byte_stride: usize,
    count: usize,
    mode: String,
    filter: Option<String>,
}

impl Compressed {
    /// The extension of a buffer view, under either of its names.
    pub fn of(extensions: &Value) -> Result<Option<Self>> {
        let name = ["EXT_meshopt_compression", "KHR_meshopt_compression"]
            .into_iter()
            .find(|&name| !extensions[name].is_null());
        name.map(|name| deserialize(&extensions[name]).at(name)).transpose()
    }

    pub fn decode(&self, source: &[u8], budget: &mut Budget) -> Result<Vec<u8>> {
        budget.bytes.spend_each(self.count, self.byte_stride)?;
        let length = self.count * self.byte_stride;
        budget.bytes.check(length)?;

        // Allocated as words, so that the bytes are aligned for use as wider integers.
        let mut words = vec![0u32; length.div_ceil(size_of::<u32>())];
        let bytes: &mut [u8] = &mut cast_slice_mut(&mut words)[..length];

        self.decompress(source, bytes)?;
        self.apply_filter(bytes)?;
        Ok(bytes.to_vec())
    }

    fn decompress(&self, source: &[u8], bytes: &mut [u8]) -> Result<()> {
        let count = self.count;
        let stride = self.byte_stride;
        let mode = self.mode.as_str();
        if mode == "TRIANGLES" {
            ensure!(count.is_multiple_of(3), "{count} compressed indices are not whole triangles");
        }

        let is_intact = match (mode, stride) {
            ("ATTRIBUTES", 4..=MAX_VERTEX_STRIDE) if stride.is_multiple_of(4) => {
                decode_vertex_buffer(bytes, count, stride, source).is_ok()
            }
            ("TRIANGLES", 2) => decode_index_buffer::<u16>(cast_slice_mut(bytes), source).is_ok(),
            ("TRIANGLES", 4) => decode_index_buffer::<u32>(cast_slice_mut(bytes), source).is_ok(),
            ("INDICES", 2) => decode_index_sequence::<u16>(cast_slice_mut(bytes), source).is_ok(),
            ("INDICES", 4) => decode_index_sequence::<u32>(cast_slice_mut(bytes), source).is_ok(),
            _ => {
                let cause = format!("meshopt has no mode {mode:?} with a stride of {stride}");
                return Err(Error::invalid(cause));
            }
        };
        ensure!(is_intact, "the meshopt data is damaged");
        Ok(())
    }

    fn apply_filter(&self, bytes: &mut [u8]) -> Result<()> {
        let name = self.filter.as_deref().unwrap_or("NONE");
        let stride = self.byte_stride;
        match (name, stride) {
            ("NONE", _) => {}
            ("OCTAHEDRAL", 4) => filter::decode_filter_oct8(cast_slice_mut(bytes)),
            ("OCTAHEDRAL", 8) => filter::decode_filter_oct16(cast_slice_mut(bytes)),
            ("QUATERNION", 8) => filter::decode_filter_quat(cast_slice_mut(bytes)),
            ("EXPONENTIAL", 4..) => filter::decode_filter_exp(cast_slice_mut(bytes)),
            ("COLOR", 4) => filter::decode_filter_color8(bytes),
            ("COLOR", 8) => filter::decode_filter_color16(cast_slice_mut(bytes)),
            _ => {
                let cause = format!("meshopt has no filter {name:?} with a stride of {stride}");
                return Err(Error::invalid(cause));
            }
        }
        Ok(())
    }
}
