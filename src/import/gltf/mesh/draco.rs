//! Primitives compressed with Draco.

use crate::Result;
use crate::import::gltf::Reader;
use crate::import::gltf::data::accessors::Values;
use serde::Deserialize;
use std::collections::BTreeMap;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(not(feature = "draco"), expect(dead_code))]
pub(super) struct Compressed {
    buffer_view: usize,
    attributes: BTreeMap<String, u32>,
}

#[derive(Default)]
pub(super) struct Decompressed {
    pub indices: Option<Vec<u32>>,
    pub attributes: BTreeMap<String, Values<f32>>,
}

impl Reader<'_, '_> {
    /// Without the decoder, only a file that also carries uncompressed data can be read.
    #[cfg(not(feature = "draco"))]
    pub(super) fn decompress(
        &mut self,
        _: &Compressed,
        accessors: &BTreeMap<String, usize>,
    ) -> Result<Decompressed> {
        let stored =
            |&index: &usize| self.document.root.accessors.get(index).is_some_and(|a| a.buffer_view.is_some());
        if accessors.values().all(stored) {
            return Ok(Decompressed::default());
        }
        let cause = "it is compressed with Draco; build rigl with the Cargo feature `draco` to read it";
        Err(crate::Error::new(crate::ErrorKind::Unsupported, cause))
    }

    #[cfg(feature = "draco")]
    pub(super) fn decompress(
        &mut self,
        from: &Compressed,
        accessors: &BTreeMap<String, usize>,
    ) -> Result<Decompressed> {
        use crate::Error;
        use crate::error::At;
        use crate::import::gltf::data::accessors::Element;
        use draco_core::{DecodeLimits, DecoderBuffer, Mesh, MeshDecoder, PointIndex};

        let bytes = self.copy_view(from.buffer_view)?;
        let budget = &mut self.import.budget;
        let limits = DecodeLimits::default()
            .with_max_points(budget.vertices.left as u64)
            .with_max_faces(budget.indices.left as u64 / 3)
            .with_max_decoded_bytes(budget.bytes.left as u64);
        let mut mesh = Mesh::new();
        let decoded =
            MeshDecoder::new().decode(&mut DecoderBuffer::new(&bytes).with_limits(limits), &mut mesh);
        decoded.map_err(Error::invalid).at("Draco data")?;

        let mut attributes = BTreeMap::new();
        for (name, &id, &accessor) in
            from.attributes.iter().filter_map(|(k, id)| Some((k, id, accessors.get(k)?)))
        {
            let damaged =
                || Error::invalid(format_args!("Draco attribute {id} does not hold the {name} it should"));
            let attribute = mesh.attribute_by_unique_id(id).ok_or_else(damaged)?;
            let accessor = crate::import::gltf::item(&self.document.root.accessors, accessor, "accessors")?;
            let component = component_type(attribute.data_type()).ok_or_else(damaged)?;
            let element = Element {
                component,
                normalized: accessor.normalized,
                width: attribute.num_components().into(),
            };
            budget.bytes.spend(mesh.num_points(), element.width * 4)?;
            let mut scalars = Vec::with_capacity(mesh.num_points() * element.width);
            for point in 0..mesh.num_points() as u32 {
                let value = attribute.mapped_index(PointIndex(point)).0 as usize;
                let start = value.saturating_mul(attribute.byte_stride() as usize);
                let bytes = attribute.buffer().data().get(start..start.saturating_add(element.size()));
                element.decode(bytes.ok_or_else(damaged)?, &mut scalars);
            }
            attributes.insert(name.clone(), Values { width: element.width, scalars });
        }
        Ok(Decompressed {
            indices: Some(mesh.faces().iter().flatten().map(|point| point.0).collect()),
            attributes,
        })
    }
}

#[cfg(feature = "draco")]
fn component_type(stored: draco_core::DataType) -> Option<gltf::json::accessor::ComponentType> {
    use draco_core::DataType as Draco;
    use gltf::json::accessor::ComponentType as Gltf;
    Some(match stored {
        Draco::Int8 => Gltf::I8,
        Draco::Uint8 => Gltf::U8,
        Draco::Int16 => Gltf::I16,
        Draco::Uint16 => Gltf::U16,
        Draco::Int32 | Draco::Uint32 => Gltf::U32,
        Draco::Float32 => Gltf::F32,
        _ => return None,
    })
}
