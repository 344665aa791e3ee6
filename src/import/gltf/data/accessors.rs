//! Accessors of any component type and layout, as floats or integers.

use crate::Result;
use crate::error::{At, ensure};
use crate::import::gltf::{Reader, item, known, size};
use gltf::json::Accessor;
use gltf::json::accessor::{ComponentType, Type};

/// What an accessor's components are read as.
pub(in crate::import::gltf) trait Scalar: bytemuck::Pod {
    fn convert(value: f64) -> Self;
}

impl Scalar for f32 {
    fn convert(value: f64) -> Self {
        value as f32
    }
}

impl Scalar for u32 {
    /// What is no index becomes one that is out of range.
    fn convert(value: f64) -> Self {
        if value >= 0.0 { value as u32 } else { u32::MAX }
    }
}

/// How the elements of an accessor are stored.
#[derive(Clone, Copy)]
pub(in crate::import::gltf) struct Element {
    pub component: ComponentType,
    pub normalized: bool,
    pub width: usize,
}

impl Element {
    pub fn of(accessor: &Accessor) -> Result<Self> {
        let shape = known(accessor.type_, "type")?;
        ensure!(!matches!(shape, Type::Mat2 | Type::Mat3), "nothing in a model is of type {shape:?}");
        let component = known(accessor.component_type, "componentType")?.0;
        Ok(Self { component, normalized: accessor.normalized, width: shape.multiplicity() })
    }

    pub fn size(self) -> usize {
        self.width * self.component.size()
    }

    /// Appends the components of the element at the start of `bytes`.
    pub fn decode<T: Scalar>(self, bytes: &[u8], out: &mut Vec<T>) {
        let components = bytes[..self.size()].chunks_exact(self.component.size());
        out.extend(components.map(|b| {
            let (value, largest): (f64, f64) = match self.component {
                ComponentType::I8 => ((b[0] as i8).into(), 127.0),
                ComponentType::U8 => (b[0].into(), 255.0),
                ComponentType::I16 => (i16::from_le_bytes([b[0], b[1]]).into(), 32767.0),
                ComponentType::U16 => (u16::from_le_bytes([b[0], b[1]]).into(), 65535.0),
                ComponentType::U32 => (u32::from_le_bytes([b[0], b[1], b[2], b[3]]).into(), u32::MAX.into()),
                ComponentType::F32 => return T::convert(f32::from_le_bytes([b[0], b[1], b[2], b[3]]).into()),
            };
            T::convert(if self.normalized { (value / largest).max(-1.0) } else { value })
        }));
    }
}

/// An accessor's components, element after element.
pub(in crate::import::gltf) struct Values<T> {
    pub width: usize,
    pub scalars: Vec<T>,
}

impl<T: Scalar> Values<T> {
    /// The elements as vectors of exactly their width.
    pub fn typed<V: bytemuck::Pod>(self) -> Result<Vec<V>> {
        let needed = size_of::<V>() / 4;
        ensure!(self.width == needed, "its elements have {} components instead of {needed}", self.width);
        Ok(bytemuck::pod_collect_to_vec(&self.scalars))
    }
}

impl Reader<'_, '_> {
    pub(in crate::import::gltf) fn accessor_count(&self, index: usize) -> Result<usize> {
        Ok(size(item(&self.document.root.accessors, index, "accessors")?.count))
    }

    /// An accessor's float elements, each a `V`.
    pub(in crate::import::gltf) fn floats<V: bytemuck::Pod>(&mut self, index: usize) -> Result<Vec<V>> {
        self.values::<f32>(index)?.typed().at(format_args!("accessors[{index}]"))
    }

    pub(in crate::import::gltf) fn values<T: Scalar>(&mut self, index: usize) -> Result<Values<T>> {
        let accessor = item(&self.document.root.accessors, index, "accessors")?;
        let mut read = || {
            let (element, count) = (Element::of(accessor)?, size(accessor.count));
            let mut scalars = match accessor.buffer_view {
                Some(view) => {
                    self.elements(view.value(), accessor.byte_offset.map_or(0, size), element, count)?
                }
                None => {
                    self.import.budget.bytes.spend(count, element.width * 4)?;
                    vec![T::zeroed(); count * element.width]
                }
            };
            let (places, replacements) = self.replacements::<T>(accessor)?;
            for (place, replacement) in places.into_iter().zip(replacements.chunks_exact(element.width)) {
                scalars[place as usize * element.width..][..element.width].copy_from_slice(replacement);
            }
            Ok(Values { width: element.width, scalars })
        };
        read().at(format_args!("accessors[{index}]"))
    }

    /// An accessor's non-zero vectors with their places, at a cost that follows what the file stores.
    pub(in crate::import::gltf) fn offsets(&mut self, index: usize) -> Result<Vec<(u32, glam::Vec3)>> {
        let accessor = item(&self.document.root.accessors, index, "accessors")?;
        let moves = |&(_, offset): &(u32, glam::Vec3)| offset != glam::Vec3::ZERO;
        if accessor.buffer_view.is_some() {
            return Ok((0..).zip(self.floats(index)?).filter(moves).collect());
        }
        let mut read = || {
            let (places, scalars) = self.replacements::<f32>(accessor)?;
            let offsets = Values { width: Element::of(accessor)?.width, scalars }.typed()?;
            Ok(places.into_iter().zip(offsets).filter(moves).collect())
        };
        read().at(format_args!("accessors[{index}]"))
    }

    /// The places and components of a sparse accessor's replaced elements.
    fn replacements<T: Scalar>(&mut self, accessor: &Accessor) -> Result<(Vec<u32>, Vec<T>)> {
        let Some(sparse) = &accessor.sparse else { return Ok(Default::default()) };
        let (count, indices, values) = (size(sparse.count), &sparse.indices, &sparse.values);
        let component = known(indices.component_type, "sparse componentType")?.0;
        let index = Element { component, normalized: false, width: 1 };
        let places: Vec<u32> =
            self.elements(indices.buffer_view.value(), size(indices.byte_offset), index, count)?;
        let (last, length) = (places.iter().max().map_or(0, |&last| last as usize), size(accessor.count));
        ensure!(places.is_empty() || last < length, "sparse index {last} is past its {length} elements");
        let element = Element::of(accessor)?;
        Ok((places, self.elements(values.buffer_view.value(), size(values.byte_offset), element, count)?))
    }

    fn elements<T: Scalar>(
        &mut self,
        view: usize,
        offset: usize,
        element: Element,
        count: usize,
    ) -> Result<Vec<T>> {
        let bytes = self.buffers.view(view, self.document, self.import)?;
        let stride = self.document.root.buffer_views[view].byte_stride.map(|stride| stride.0);
        let stride = stride.filter(|&stride| stride > 0).unwrap_or(element.size());
        ensure!(
            stride >= element.size(),
            "elements of {} bytes overlap at a stride of {stride}",
            element.size()
        );
        let last = count.saturating_sub(1).saturating_mul(stride).saturating_add(offset);
        ensure!(
            count == 0 || last.saturating_add(element.size()) <= bytes.len(),
            "{count} elements from byte {offset} run past the {} bytes of bufferViews[{view}]",
            bytes.len()
        );
        self.import.budget.bytes.spend(count, element.width * 4)?;
        let mut scalars = Vec::with_capacity(count * element.width);
        (0..count).for_each(|index| element.decode(&bytes[offset + index * stride..], &mut scalars));
        Ok(scalars)
    }
}
