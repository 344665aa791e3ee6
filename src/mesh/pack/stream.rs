//! Encodes one attribute of every vertex as 32-bit words.

use super::format::{Attribute, Encoding, VertexFormat};
use bytemuck::Pod;
use glam::Vec4;
use std::ops::Range;

/// The largest value of each component in RGB10A2.
const RGB10A2_MAX: Vec4 = Vec4::new(1023.0, 1023.0, 1023.0, 3.0);

pub(super) struct Stream {
    pub attribute: Attribute,
    pub encoding: Encoding,
    /// Empty if the vertices lack the attribute.
    pub words: Vec<u32>,
}

impl Stream {
    pub fn floats<T: Pod>(attribute: Attribute, values: &[T]) -> Self {
        let words = bytemuck::cast_slice(values).to_vec();
        Self { attribute, encoding: Encoding::Floats(components::<T>()), words }
    }

    /// Unit vectors with a sign in `w`, moved from -1..1 to 0..1 in either format.
    pub fn directions(
        attribute: Attribute,
        values: impl Iterator<Item = Vec4>,
        format: VertexFormat,
    ) -> Self {
        let biased = values.map(|value| (value * 0.5 + 0.5).clamp(Vec4::ZERO, Vec4::ONE));
        match format {
            VertexFormat::Float => Self::floats(attribute, &Vec::from_iter(biased)),
            VertexFormat::Compact => {
                Self { attribute, encoding: Encoding::Rgb10A2, words: biased.map(rgb10a2).collect() }
            }
        }
    }

    /// 16 bits a component if the format is compact and all lie in 0 to 1, or else floats.
    pub fn unorms_or_floats<T: Pod>(attribute: Attribute, values: &[T], format: VertexFormat) -> Self {
        let scalars: &[f32] = bytemuck::cast_slice(values);
        let in_range = |scalar: &f32| (0.0..=1.0).contains(scalar);
        if format != VertexFormat::Compact || !scalars.iter().all(in_range) {
            return Self::floats(attribute, values);
        }

        let (pairs, _) = scalars.as_chunks();
        let words = pairs.iter().copied().map(unorm16_pair).collect();
        Self { attribute, encoding: Encoding::Unorm16(components::<T>()), words }
    }

    /// The start and end of each vertex's slice of the table.
    pub fn slices(attribute: Attribute, slices: &[Range<u32>]) -> Self {
        let words = slices.iter().flat_map(|slice| [slice.start, slice.end]).collect();
        Self { attribute, encoding: Encoding::Uints(2), words }
    }

    /// One vertex's words.
    pub fn of(&self, vertex: usize) -> &[u32] {
        let width = self.encoding.words();
        &self.words[vertex * width..][..width]
    }
}

/// How many floats a vector type holds.
fn components<T>() -> u8 {
    (size_of::<T>() / size_of::<f32>()) as u8
}

fn rgb10a2(value: Vec4) -> u32 {
    let [x, y, z, w] = (value * RGB10A2_MAX + 0.5).to_array().map(|component| component as u32);
    x | y << 10 | z << 20 | w << 30
}

fn unorm16_pair(pair: [f32; 2]) -> u32 {
    bytemuck::cast(pair.map(|scalar| (scalar * f32::from(u16::MAX) + 0.5) as u16))
}
