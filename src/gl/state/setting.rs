//! Each piece of context state that rigl may change.

/// A setting's numbers, in the order that its variant gives. Unused numbers are 0, and floats are kept
/// as their bits.
pub(in crate::gl) type Value = [i64; 6];

/// The value of a binding that has no object.
pub(super) const UNBOUND: Value = [0; 6];

/// Widens and pads `numbers`.
pub(super) fn to_value<const N: usize>(numbers: [impl Into<i64>; N]) -> Value {
    let mut value = Value::default();
    for (slot, number) in value.iter_mut().zip(numbers) {
        *slot = number.into();
    }
    value
}

/// The value is one number, unless the variant says otherwise.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(in crate::gl) enum Setting {
    Enabled {
        capability: u32,
    },
    PixelStore {
        parameter: u32,
    },
    /// The active texture unit, counted from 0.
    ActiveUnit,
    Program,
    VertexArray,
    DrawFramebuffer,
    ReadFramebuffer,
    /// The corner and the size.
    Viewport,
    /// The near and the far value.
    DepthRange,
    Buffer {
        target: u32,
    },
    /// A buffer, an offset and a size. Size 0 binds the whole buffer.
    BufferRange {
        target: u32,
        index: u32,
    },
    Texture {
        unit: u32,
        target: u32,
    },
    Sampler {
        unit: u32,
    },
    BlendEnabled {
        draw_buffer: u32,
    },
    /// The source and destination factors for colour, the same for alpha, and then the two equations.
    BlendFunction {
        draw_buffer: u32,
    },
    /// Red, green, blue and alpha.
    ColorMask {
        draw_buffer: u32,
    },
    DepthMask,
    DepthFunction,
    FrontFace,
    CullFace,
    /// The modes of front and of back faces.
    PolygonMode,
    /// The factor, the units and the clamp.
    PolygonOffset,
    LineWidth,
    PointSize,
    RestartIndex,
}

impl Setting {
    /// Whether the value is the name of an object, framebuffers aside.
    pub fn is_binding(self) -> bool {
        matches!(
            self,
            Self::Program
                | Self::VertexArray
                | Self::Buffer { .. }
                | Self::BufferRange { .. }
                | Self::Texture { .. }
                | Self::Sampler { .. }
        )
    }
}
