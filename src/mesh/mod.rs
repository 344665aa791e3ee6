//! Vertex data: from what users and importers supply to what GL draws. No GL.

mod batch;
mod cells;
mod draw_order;
mod faces;
mod gradients;
mod influences;
mod level;
mod lists;
mod morph;
mod neighbours;
mod optimize;
mod pack;
mod palettes;
mod select;
mod simplify;
mod source;
mod tangents;

pub use batch::Batch;
pub(crate) use batch::{Piece, Section, SkinForm, Surface};
pub(crate) use draw_order::{DrawOrder, RESTART};
pub use faces::FaceMesh;
pub(crate) use faces::{Indexed, polygon_normal};
pub(crate) use gradients::Gradients;
pub use gradients::Normals;
pub use influences::Influences;
pub(crate) use level::Level;
pub(crate) use lists::Lists;
pub use morph::MorphTarget;
pub(crate) use neighbours::Neighbours;
pub(crate) use optimize::cache_misses;
pub use pack::VertexFormat;
pub(crate) use pack::{Attribute, Encoding, Packed, pack, pack_for_compute};
pub(crate) use palettes::Palettes;
pub(crate) use select::Selector;
pub(crate) use simplify::Simplifier;
pub use source::{Mesh, Topology};
