//! Vertex data: from what users and importers supply to what GL draws. No GL.

mod batch;
mod gradients;
mod influences;
mod lists;
mod lod;
mod merged_batches;
mod mesh;
mod morph_target;
mod normals;
mod pack;
mod piece;
mod polygon_mesh;
mod selector;
mod tangents;
mod transplant;
mod vertex_cache;
mod weld;

pub use batch::Batch;
pub use gradients::Normals;
pub use influences::Influences;
pub use mesh::{Mesh, Topology};
pub use morph_target::MorphTarget;
pub use pack::format::VertexFormat;
pub use polygon_mesh::PolygonMesh;

pub(crate) use batch::{Section, SkinForm};
pub(crate) use gradients::Gradients;
pub(crate) use influences::{Influence, Normalized, blend_dual, mean_least_stretch};
pub(crate) use lists::Lists;
pub(crate) use lod::copies::DistinctSections;
pub(crate) use lod::rest_surface::RestSurface;
pub(crate) use lod::silhouette::Silhouette;
pub(crate) use lod::simplifier::Simplifier;
pub(crate) use merged_batches::{BatchTarget, MergedBatches};
pub(crate) use mesh::AttributeSet;
pub(crate) use normals::{Adjacency, area_normal, polygon_normal};
pub(crate) use pack::draw_order::{RESTART, Strips};
pub(crate) use pack::format::{Attribute, Encoding};
pub(crate) use pack::palettes::{Palettes, SkinnedPrimitives};
pub(crate) use pack::vertices::{Packed, PackedAttribute, pack, pack_for_compute};
pub(crate) use piece::{Piece, Surface};
pub(crate) use polygon_mesh::Indexed;
pub(crate) use selector::{Selection, Selector};
pub(crate) use transplant::{NewNumbers, SourceStart};
pub(crate) use vertex_cache::cache_misses;
