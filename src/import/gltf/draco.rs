//! Primitives compressed with Draco. The decoder is behind the Cargo feature `draco`.

use super::accessors::Elements;
#[cfg(not(feature = "draco"))]
use super::reader::Reader;
#[cfg(not(feature = "draco"))]
use crate::error::{Error, ErrorKind, Result};
use serde::Deserialize;
use std::collections::BTreeMap;

pub(super) const EXTENSION: &str = "KHR_draco_mesh_compression";

/// A primitive's Draco extension.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(not(feature = "draco"), expect(dead_code))]
pub(super) struct Compressed {
    pub buffer_view: usize,
    /// Draco's id for each glTF attribute.
    pub attributes: BTreeMap<String, u32>,
}

/// What Draco decoded for a primitive. Whatever is missing here is read from its accessors.
#[derive(Default)]
pub(super) struct Decompressed {
    pub indices: Option<Vec<u32>>,
    pub attributes: BTreeMap<String, Elements<f32>>,
}

#[cfg(not(feature = "draco"))]
impl Reader<'_, '_> {
    /// Without the decoder, only a file that also carries uncompressed data can be read.
    pub(super) fn decompress_draco(
        &mut self,
        _compressed: &Compressed,
        accessors: &BTreeMap<String, usize>,
    ) -> Result<Decompressed> {
        let has_data = |index| self.accessor(index).is_ok_and(|accessor| accessor.buffer_view.is_some());
        if accessors.values().copied().all(has_data) {
            return Ok(Decompressed::default());
        }

        let cause = "it is compressed with Draco; build rigl with the Cargo feature `draco` to read it";
        Err(Error::new(ErrorKind::Unsupported, cause))
    }
}
