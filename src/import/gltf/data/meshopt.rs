//! Buffer views compressed with meshoptimizer.

use crate::error::ensure;
use crate::import::Budget;
use crate::{Error, Result};
use bytemuck::cast_slice_mut;
use optimesh::indexcodec::{decode_index_buffer, decode_index_sequence};
use optimesh::vertexcodec::decode_vertex_buffer;
use optimesh::vertexfilter as filter;
use serde::Deserialize;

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
    pub fn decode(&self, source: &[u8], budget: &mut Budget) -> Result<Vec<u8>> {
        let (count, stride, mode) = (self.count, self.byte_stride, self.mode.as_str());
        budget.bytes.spend(count, stride)?;
        // Words, so that the filters can see the bytes as wider integers.
        let mut words = vec![0u32; (count * stride).div_ceil(4)];
        let bytes: &mut [u8] = &mut cast_slice_mut(&mut words)[..count * stride];
        ensure!(mode != "TRIANGLES" || count % 3 == 0, "{count} compressed indices are not whole triangles");
        let intact = match (mode, stride) {
            ("ATTRIBUTES", 4..=256) if stride % 4 == 0 => {
                decode_vertex_buffer(bytes, count, stride, source).is_ok()
            }
            ("TRIANGLES", 2) => decode_index_buffer::<u16>(cast_slice_mut(bytes), source).is_ok(),
            ("TRIANGLES", 4) => decode_index_buffer::<u32>(cast_slice_mut(bytes), source).is_ok(),
            ("INDICES", 2) => decode_index_sequence::<u16>(cast_slice_mut(bytes), source).is_ok(),
            ("INDICES", 4) => decode_index_sequence::<u32>(cast_slice_mut(bytes), source).is_ok(),
            _ => {
                return Err(Error::invalid(format_args!(
                    "meshopt has no mode {mode:?} with a stride of {stride}"
                )));
            }
        };
        ensure!(intact, "the meshopt data is damaged");
        match (self.filter.as_deref().unwrap_or("NONE"), stride) {
            ("NONE", _) => {}
            ("OCTAHEDRAL", 4) => filter::decode_filter_oct8(cast_slice_mut(bytes)),
            ("OCTAHEDRAL", 8) => filter::decode_filter_oct16(cast_slice_mut(bytes)),
            ("QUATERNION", 8) => filter::decode_filter_quat(cast_slice_mut(bytes)),
            ("EXPONENTIAL", 4..) => filter::decode_filter_exp(cast_slice_mut(bytes)),
            ("COLOR", 4) => filter::decode_filter_color8(bytes),
            ("COLOR", 8) => filter::decode_filter_color16(cast_slice_mut(bytes)),
            (name, _) => {
                return Err(Error::invalid(format_args!(
                    "meshopt has no filter {name:?} with a stride of {stride}"
                )));
            }
        }
        Ok(bytes.to_vec())
    }
}
