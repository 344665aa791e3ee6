//! Decodes elements of any component type, as floats or integers.

use crate::error::{Result, ensure};
use crate::import::gltf::schema::enum_value;
use bytemuck::Pod;
use gltf::json::Accessor;
use gltf::json::accessor::{ComponentType, Type};

/// The size of every [`Scalar`].
const SCALAR_BYTES: usize = 4;

/// The type that components are decoded to.
pub(crate) trait Scalar: Pod {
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
