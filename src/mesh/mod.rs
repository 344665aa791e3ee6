//! Vertex data: from what users and importers supply to what GL draws. No GL.

mod batch;
mod clusters;
mod gradients;
mod indexed;
mod influences;
mod lists;
mod lod;
mod memory;
mod merged;
mod morph;
mod pack;
mod piece;
mod polygons;
mod process;
mod transplant;

pub use batch::Batch;
pub use gradients::Normals;
pub use indexed::{Mesh, Topology};
pub use influences::Influences;
pub use morph::MorphTarget;
pub use pack::format::VertexFormat;
pub use polygons::PolygonMesh;

pub(crate) use batch::{Section, SkinForm};
pub(crate) use gradients::Gradients;
pub(crate) use indexed::AttributeSet;
pub(crate) use influences::{Influence, Normalized};
pub(crate) use lists::Lists;
pub(crate) use lod::copies::DistinctSections;
pub(crate) use lod::rest_surface::RestSurface;
pub(crate) use lod::silhouette::Silhouette;
pub(crate) use lod::simplify::Simplifier;
pub(crate) use merged::{BatchTarget, MergedBatches};
pub(crate) use pack::compute::pack_for_compute;
pub(crate) use pack::draw_order::{RESTART, Strips};
pub(crate) use pack::format::{Attribute, Encoding};
pub(crate) use pack::palettes::{Palettes, SkinnedPrimitives};
pub(crate) use pack::vertices::{Packed, PackedAttribute, pack};
pub(crate) use piece::{Piece, Surface};
pub(crate) use polygons::Indexed;
pub(crate) use process::morph_normals::Adjacency;
pub(crate) use process::normals::{area_normal, polygon_normal};
pub(crate) use process::select::{Selection, Selector};
pub(crate) use process::vertex_cache::cache_misses;
pub(crate) use transplant::{Renumbering, SourceStart};
