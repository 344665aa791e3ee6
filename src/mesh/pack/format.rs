//! The attributes of a GPU vertex, and the forms in which they are stored.

/// How precisely vertices are stored on the GPU. Positions are always floats.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum VertexFormat {
    /// 10 bits for normals, tangents and weights; 16 bits for UVs and colours that lie in 0 to 1.
    #[default]
    Compact,
    /// 32-bit floats throughout.
    Float,
}

/// How one attribute is stored, with its number of components where that can vary.
///
/// Signed normalised forms are left out: they cannot hold 0 before GL 4.2.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Encoding {
    Floats(u8),
    Unorm16(u8),
    Rgb10A2,
    Bytes4,
    Uints(u8),
}

impl Encoding {
    /// The size of one value, in 32-bit words.
    pub(super) fn words(self) -> usize {
        match self {
            Self::Floats(count) | Self::Uints(count) => count.into(),
            Self::Unorm16(count) => usize::from(count) / 2,
            Self::Rgb10A2 | Self::Bytes4 => 1,
        }
    }
}

/// Vertex attributes, by shader location.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Attribute {
    Position,
    Normal,
    Tangent,
    Uv0,
    Uv1,
    Color,
    Bones,
    Weights,
    MorphSlice,
    Instance,
    Previous,
    Layer,
    Host0,
    Host1,
    Host2,
    Host3,
}
