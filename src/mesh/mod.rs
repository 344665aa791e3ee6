//! Vertex data: from what users and importers supply to what GL draws. No GL.

mod batch;
mod influences;
mod lists;
mod morph;
mod optimize;
mod pack;
mod palettes;
mod select;
mod source;
mod tangents;

pub use batch::Batch;
pub(crate) use batch::{Piece, Section, SkinForm, Surface};
pub use influences::Influences;
pub use morph::MorphTarget;
pub use pack::VertexFormat;
pub(crate) use pack::{Attribute, Encoding, Packed, pack};
pub(crate) use palettes::Palettes;
pub(crate) use select::Selector;
pub use source::{Mesh, Topology};
