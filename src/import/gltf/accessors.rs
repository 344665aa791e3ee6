//! Reads accessors: packed, interleaved or sparse.

use super::reader::Reader;
use super::schema::{enum_value, to_usize};
use crate::error::{At, Result, ensure};
use crate::import::budget::Budget;
use bytemuck::Pod;
use glam::Vec3;
use gltf::json::Accessor;
use gltf::json::accessor::{ComponentType, Type};

/// The size of every [`Scalar`].
const SCALAR_BYTES: usize = 4;

/// How far a morph target moves one attribute of one vertex.
pub(crate) struct VertexOffset {
    pub vertex: u32,
    pub offset: Vec3,
}

/// The elements that a sparse accessor replaces.
struct SparseElements<T> {
    /// Each is below the accessor's count.
    indices: Vec<u32>,
    /// The components of one element for each index.
    scalars: Vec<T>,
}

impl<'a> Reader<'a, '_> {
    pub fn accessor(&self, index: usize) -> Result<&'a Accessor> {
        self.document.accessors.get(index)
    }

    /// How many elements an accessor has.
    pub fn accessor_count(&self, index: usize) -> Result<usize> {
        Ok(to_usize(self.accessor(index)?.count))
    }

    /// Fails unless an accessor exists and has `count` elements of one of these `widths`. It reads no data.
    pub fn check_shape(&self, index: usize, count: usize, widths: &[usize]) -> Result<()> {
        let width = ElementFormat::of(self.accessor(index)?).at(format_args!("accessors[{index}]"))?.width;
        ensure!(widths.contains(&width), "accessors[{index}]: its elements have {width} components");
        let found = self.accessor_count(index)?;
        ensure!(found == count, "{count} positions come with {found} values in accessors[{index}]");
        Ok(())
    }

    /// An accessor's elements, each as a `V` made of floats.
    pub fn read_floats<V: Pod>(&mut self, index: usize) -> Result<Vec<V>> {
        let elements = self.read_elements::<f32>(index)?;
        elements.cast().at(format_args!("accessors[{index}]"))
    }

    /// An accessor's elements, whatever their width.
    pub fn read_elements<T: Scalar>(&mut self, index: usize) -> Result<Elements<T>> {
        let accessor = self.accessor(index)?;
        self.decode_accessor(accessor).at(format_args!("accessors[{index}]"))
    }

    /// The vectors of a morph target's accessor that are not zero. The cost follows what the file stores, so
    /// a sparse accessor is not expanded.
    pub fn read_offsets(&mut self, index: usize) -> Result<Vec<VertexOffset>> {
        let accessor = self.accessor(index)?;
        if accessor.buffer_view.is_none() {
            return self.decode_sparse_offsets(accessor).at(format_args!("accessors[{index}]"));
        }

        let offsets = self.read_floats(index)?;
        Ok(nonzero_offsets(0.., offsets))
    }

    fn decode_sparse_offsets(&mut self, accessor: &Accessor) -> Result<Vec<VertexOffset>> {
        let SparseElements { indices, scalars } = self.decode_sparse::<f32>(accessor)?;
        let width = ElementFormat::of(accessor)?.width;
        let offsets = Elements { width, scalars }.cast()?;
        Ok(nonzero_offsets(indices, offsets))
    }

    fn decode_accessor<T: Scalar>(&mut self, accessor: &Accessor) -> Result<Elements<T>> {
        let format = ElementFormat::of(accessor)?;
        let width = format.width;
        let count = to_usize(accessor.count);

        let mut scalars = if let Some(view) = accessor.buffer_view {
            let offset = accessor.byte_offset.map_or(0, to_usize);
            self.decode_view(view.value(), offset, format, count)?
        } else {
            // A few bytes of JSON can ask for any number of these, and each takes time.
            self.import.budget.objects.spend(count)?;
            reserve_elements(&mut self.import.budget, count, format)?;
            vec![T::zeroed(); count * width]
        };

        let sparse = self.decode_sparse::<T>(accessor)?;
        for (&index, element) in sparse.indices.iter().zip(sparse.scalars.chunks_exact(width)) {
            let start = index as usize * width;
            scalars[start..start + width].copy_from_slice(element);
        }
        Ok(Elements { width, scalars })
    }

    /// The elements that an accessor replaces; none unless it is sparse.
    fn decode_sparse<T: Scalar>(&mut self, accessor: &Accessor) -> Result<SparseElements<T>> {
        let Some(sparse) = &accessor.sparse else {
            return Ok(SparseElements { indices: Vec::new(), scalars: Vec::new() });
        };
        let count = to_usize(sparse.count);

        let component_type = enum_value(sparse.indices.component_type, "sparse componentType")?.0;
        let index_format = ElementFormat { component_type, normalized: false, width: 1 };
        let index_view = sparse.indices.buffer_view.value();
        let index_offset = to_usize(sparse.indices.byte_offset);
        let indices: Vec<u32> = self.decode_view(index_view, index_offset, index_format, count)?;

        if let Some(&largest) = indices.iter().max() {
            let length = to_usize(accessor.count);
            ensure!((largest as usize) < length, "sparse index {largest} is past its {length} elements");
        }

        let value_format = ElementFormat::of(accessor)?;
        let value_view = sparse.values.buffer_view.value();
        let value_offset = to_usize(sparse.values.byte_offset);
        let scalars = self.decode_view(value_view, value_offset, value_format, count)?;
        Ok(SparseElements { indices, scalars })
    }

    /// The components of `count` elements, from byte `offset` of a buffer view.
    fn decode_view<T: Scalar>(
        &mut self,
        view: usize,
        offset: usize,
        format: ElementFormat,
        count: usize,
    ) -> Result<Vec<T>> {
        let bytes = self.buffers.view(view, self.import)?;

        let size = format.stored_size();
        let stride = match self.document.buffer_views.get(view)?.byte_stride {
            Some(stride) if stride.0 > 0 => stride.0,
            _ => size,
        };
        ensure!(stride >= size, "elements of {size} bytes overlap at a stride of {stride}");

        let last_start = count.saturating_sub(1).saturating_mul(stride).saturating_add(offset);
        ensure!(
            count == 0 || last_start.saturating_add(size) <= bytes.len(),
            "{count} elements from byte {offset} run past the {} bytes of bufferViews[{view}]",
            bytes.len()
        );

        reserve_elements(&mut self.import.budget, count, format)?;
        let mut scalars = Vec::with_capacity(count * format.width);
        // Most data is like this.
        if format.component_type == ComponentType::F32 && stride == size && count > 0 {
            let (floats, _) = bytes[offset..][..count * size].as_chunks();
            scalars.extend(floats.iter().map(|&bytes| T::from_f64(f32::from_le_bytes(bytes).into())));
            return Ok(scalars);
        }
        for index in 0..count {
            format.decode(&bytes[offset + index * stride..], &mut scalars);
        }
        Ok(scalars)
    }
}

/// Elements are copied once more, when they get their final type.
fn reserve_elements(budget: &mut Budget, count: usize, format: ElementFormat) -> Result<()> {
    budget.bytes.spend_each(count, format.decoded_size())?;
    budget.bytes.check(count * format.decoded_size())
}

fn nonzero_offsets(vertices: impl IntoIterator<Item = u32>, offsets: Vec<Vec3>) -> Vec<VertexOffset> {
    let all = vertices.into_iter().zip(offsets).map(|(vertex, offset)| VertexOffset { vertex, offset });
    all.filter(|entry| entry.offset != Vec3::ZERO).collect()
}

/// The type that components are decoded to.
pub(super) trait Scalar: Pod {
    fn from_f64(value: f64) -> Self;
}

impl Scalar for f32 {
    fn from_f64(value: f64) -> Self {
        value as f32
    }
}

impl Scalar for u32 {
    /// A negative value or NaN becomes an index that is out of range.
    fn from_f64(value: f64) -> Self {
        if value >= 0.0 { value as u32 } else { u32::MAX }
    }
}

/// How the elements of an accessor are stored.
#[derive(Clone, Copy)]
pub(crate) struct ElementFormat {
    pub component_type: ComponentType,
    /// Whether integers stand for fractions of their type's largest value.
    pub normalized: bool,
    /// The number of components in an element.
    pub width: usize,
}

impl ElementFormat {
    pub fn of(accessor: &Accessor) -> Result<Self> {
        let shape = enum_value(accessor.type_, "type")?;
        ensure!(!matches!(shape, Type::Mat2 | Type::Mat3), "nothing in a model is of type {shape:?}");

        let component_type = enum_value(accessor.component_type, "componentType")?.0;
        Ok(Self { component_type, normalized: accessor.normalized, width: shape.multiplicity() })
    }

    /// The bytes of one element in the file.
    pub fn stored_size(self) -> usize {
        self.width * self.component_type.size()
    }

    /// The bytes of one element once decoded.
    pub fn decoded_size(self) -> usize {
        self.width * SCALAR_BYTES
    }

    /// Appends the components of the element at the start of `bytes`.
    pub fn decode<T: Scalar>(self, bytes: &[u8], scalars: &mut Vec<T>) {
        let components = bytes[..self.stored_size()].chunks_exact(self.component_type.size());
        scalars.extend(components.map(|component| T::from_f64(self.decode_component(component))));
    }

    #[inline]
    fn decode_component(self, bytes: &[u8]) -> f64 {
        match self.component_type {
            ComponentType::I8 => self.normalize(i8::from_le_bytes(first_bytes(bytes)), i8::MAX),
            ComponentType::U8 => self.normalize(u8::from_le_bytes(first_bytes(bytes)), u8::MAX),
            ComponentType::I16 => self.normalize(i16::from_le_bytes(first_bytes(bytes)), i16::MAX),
            ComponentType::U16 => self.normalize(u16::from_le_bytes(first_bytes(bytes)), u16::MAX),
            ComponentType::U32 => self.normalize(u32::from_le_bytes(first_bytes(bytes)), u32::MAX),
            ComponentType::F32 => f32::from_le_bytes(first_bytes(bytes)).into(),
        }
    }

    /// An integer's value: a fraction from -1 to 1 if the format is normalised, and otherwise itself.
    fn normalize<I: Into<f64>>(self, value: I, largest: I) -> f64 {
        if self.normalized { (value.into() / largest.into()).max(-1.0) } else { value.into() }
    }
}

fn first_bytes<const N: usize>(bytes: &[u8]) -> [u8; N] {
    std::array::from_fn(|index| bytes[index])
}

/// Decoded elements: their components, element after element.
pub(crate) struct Elements<T> {
    /// The number of components in an element.
    pub width: usize,
    pub scalars: Vec<T>,
}

impl<T: Scalar> Elements<T> {
    /// The elements as `V`s, which must have exactly as many components.
    pub fn cast<V: Pod>(self) -> Result<Vec<V>> {
        let needed = size_of::<V>() / SCALAR_BYTES;
        ensure!(self.width == needed, "its elements have {} components instead of {needed}", self.width);
        // Types with a wider alignment need new memory.
        Ok(bytemuck::try_cast_vec(self.scalars)
            .unwrap_or_else(|(_, scalars)| bytemuck::pod_collect_to_vec(&scalars)))
    }
}
