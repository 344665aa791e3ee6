//! Decodes Draco data with `draco-core`, within the limits.

use super::accessors::{ElementFormat, Elements};
use super::draco::{Compressed, Decompressed};
use super::reader::Reader;
use crate::error::{At, Error, Result};
use crate::import::budget::Budget;
use draco_core::{DataType, DecodeLimits, DecoderBuffer, Mesh, MeshDecoder, PointAttribute, PointIndex};
use gltf::json::accessor::ComponentType;
use std::collections::BTreeMap;

impl Reader<'_, '_> {
    /// Decodes a primitive's triangles, and those of its attributes that have one of its `accessors`.
    pub(super) fn decompress_draco(
        &mut self,
        compressed: &Compressed,
        accessors: &BTreeMap<String, usize>,
    ) -> Result<Decompressed> {
        let bytes = self.copy_view(compressed.buffer_view)?;
        let mesh = decode_mesh(&bytes, &self.import.budget).at("Draco data")?;

        let mut attributes = BTreeMap::new();
        for (name, &id) in &compressed.attributes {
            if let Some(&accessor) = accessors.get(name) {
                let elements = self.read_draco_attribute(&mesh, name, id, accessor)?;
                attributes.insert(name.clone(), elements);
            }
        }

        let indices = mesh.faces().iter().flatten().map(|point| point.0).collect();
        Ok(Decompressed { indices: Some(indices), attributes })
    }

    fn read_draco_attribute(
        &mut self,
        mesh: &Mesh,
        name: &str,
        id: u32,
        accessor: usize,
    ) -> Result<Elements<f32>> {
        let damaged =
            || Error::invalid(format_args!("Draco attribute {id} does not hold the {name} it should"));
        let attribute = mesh.attribute_by_unique_id(id).ok_or_else(damaged)?;
        let accessor = self.accessor(accessor)?;
        let format = ElementFormat {
            component_type: component_type(attribute.data_type()).ok_or_else(damaged)?,
            normalized: accessor.normalized,
            width: attribute.num_components().into(),
        };

        let point_count = mesh.num_points();
        self.import.budget.bytes.spend_each(point_count, format.decoded_size())?;

        let mut scalars = Vec::with_capacity(point_count * format.width);
        for point in 0..point_count as u32 {
            let bytes = element_bytes(attribute, PointIndex(point), format).ok_or_else(damaged)?;
            format.decode(bytes, &mut scalars);
        }
        Ok(Elements { width: format.width, scalars })
    }
}

fn decode_mesh(bytes: &[u8], budget: &Budget) -> Result<Mesh> {
    let limits = DecodeLimits::default()
        .with_max_points(budget.vertices.remaining() as u64)
        .with_max_faces(budget.indices.remaining() as u64 / 3)
        .with_max_decoded_bytes(budget.bytes.remaining() as u64);
    let mut buffer = DecoderBuffer::new(bytes).with_limits(limits);

    let mut mesh = Mesh::new();
    MeshDecoder::new().decode(&mut buffer, &mut mesh).map_err(Error::invalid)?;
    Ok(mesh)
}

/// The stored value of one point; `None` if it lies outside the attribute's data.
fn element_bytes(attribute: &PointAttribute, point: PointIndex, format: ElementFormat) -> Option<&[u8]> {
    let value_index = attribute.mapped_index(point).0 as usize;
    let start = value_index.saturating_mul(attribute.byte_stride() as usize);
    let end = start.saturating_add(format.stored_size());
    attribute.buffer().data().get(start..end)
}

fn component_type(stored: DataType) -> Option<ComponentType> {
    match stored {
        DataType::Int8 => Some(ComponentType::I8),
        DataType::Uint8 => Some(ComponentType::U8),
        DataType::Int16 => Some(ComponentType::I16),
        DataType::Uint16 => Some(ComponentType::U16),
        DataType::Int32 | DataType::Uint32 => Some(ComponentType::U32),
        DataType::Float32 => Some(ComponentType::F32),
        _ => None,
    }
}
