//! Vertex data: from what users and importers supply to what GL draws. No GL.

mod batch;
mod clusters;
mod gradients;
mod indexed;
mod influences;
mod lists;
mod lod;
mod morph;
mod pack;
mod polygons;
mod process;

pub use batch::Batch;
pub(crate) use batch::{Piece, Section, SkinForm, Surface};
pub(crate) use gradients::Gradients;
pub use gradients::Normals;
pub(crate) use indexed::area_normal;
pub use indexed::{Mesh, Topology};
pub use influences::Influences;
pub(crate) use lists::Lists;
pub(crate) use lod::level::Level;
pub(crate) use lod::rest_surface::Whole;
pub(crate) use lod::silhouette::Silhouette;
pub(crate) use lod::simplify::Simplifier;
pub use morph::MorphTarget;
pub(crate) use pack::draw_order::{DrawOrder, RESTART};
pub(crate) use pack::palettes::Palettes;
pub use pack::vertices::VertexFormat;
pub(crate) use pack::vertices::{Attribute, Encoding, Packed, pack, pack_for_compute};
pub use polygons::PolygonMesh;
pub(crate) use polygons::{Indexed, polygon_normal};
pub(crate) use process::morph_normals::Neighbours;
pub(crate) use process::select::Selector;
pub(crate) use process::weld::cache_misses;
