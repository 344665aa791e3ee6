//! The immutable asset: meshes, rig, clips and materials. No GL.

mod asset;
mod blend_space;
mod build;
mod edit;
mod face;
mod garment;
mod hidden;
mod levels;
mod material;
mod prepared;
mod prepared_rig;
mod stats;
mod texture;

pub use blend_space::BlendSpace;
pub use build::binding::{Binding, SkinId};
pub(crate) use build::budget::MemoryBudget;
pub use build::builder::ModelBuilder;
pub use build::options::BuildOptions;
pub use build::polygons::PolygonStyle;
pub use face::definition::{
    FaceBinding, FaceDefinition, FaceUnits, FapInfluence, FeaturePoint, InfluenceCalculator, Region,
};
pub use face::faps::{FapAnimation, Faps};
pub(crate) use hidden::HiddenMeshes;
pub(crate) use levels::Levels;
pub(crate) use material::MaterialMap;
pub use material::{AlphaMode, Material};
pub use prepared::Model;
pub(crate) use prepared::Prepared;
pub(crate) use prepared_rig::PreparedRig;
pub use stats::MeshStats;
pub(crate) use texture::ImageData;
pub use texture::{Filter, Image, Sampler, Texture, TextureWrap};
