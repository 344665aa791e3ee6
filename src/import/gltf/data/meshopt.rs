//! Buffer views compressed with meshoptimizer.

use crate::error::{Error, Result, ensure};
use crate::import::budget::Budget;
use crate::import::gltf::schema::extension;
use bytemuck::cast_slice_mut;
use optimesh::indexcodec::{decode_index_buffer, decode_index_sequence};
use optimesh::vertexcodec::decode_vertex_buffer;
use optimesh::vertexfilter as filter;
use serde::Deserialize;
use serde_json::Value;

/// The widest vertex that the codec handles, in bytes.
const MAX_VERTEX_STRIDE: usize = 256;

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
    pub fn of(view: &Value) -> Result<Option<Self>> {
        let ext = extension(view, "EXT_meshopt_compression")?;
        let khr = extension(view, "KHR_meshopt_compression")?;
        Ok(ext.or(khr))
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
