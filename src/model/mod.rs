//! The immutable asset: meshes, rig, clips and materials. No GL.

mod asset;
mod avatar;
mod blend_space;
mod build;
mod compressed;
mod dual_skinning;
mod edit;
mod environment;
mod face;
mod garment;
mod hidden;
mod humanoid;
mod levels;
mod material;
mod prepared;
mod prepared_rig;
mod retarget;
mod stats;
mod texture;

pub use asset::SeenBy;
pub use avatar::expression::Expression;
pub(crate) use avatar::expressions::weight_name;
pub(crate) use avatar::gaze::{PITCH_NAME, YAW_NAME};
pub use avatar::metadata::Metadata;
pub(crate) use avatar::springs::swinging_joint;
pub use blend_space::BlendSpace;
pub use build::binding::{Binding, SkinId};
pub(crate) use build::budget::MemoryBudget;
pub use build::builder::ModelBuilder;
pub use build::options::BuildOptions;
pub use build::polygons::PolygonStyle;
pub(crate) use compressed::{CompressedImage, TexelFormat};
pub(crate) use environment::ENVIRONMENT_WIDTH;
pub use environment::Environment;
pub use face::definition::{
    FaceBinding, FaceDefinition, FaceUnits, FapInfluence, FeaturePoint, InfluenceCalculator, Region,
};
pub use face::faps::{FapAnimation, Faps};
pub(crate) use hidden::HiddenMeshes;
pub use humanoid::{HumanBone, Humanoid};
pub(crate) use levels::Levels;
pub use material::{
    AlphaMode, Clearcoat, Material, MaterialColor, MaterialShader, Outline, ShaderValues, Sheen, Specular,
    Toon,
};
pub(crate) use material::{
    HostShader, HostValue, LAYER_MAP_COUNT, MaterialMap, TrackGroup, VariedMaterial, uv_transform,
};
pub use prepared::Model;
pub(crate) use prepared::Prepared;
pub(crate) use prepared_rig::PreparedRig;
pub use stats::MeshStats;
pub(crate) use texture::ImageData;
pub use texture::{Filter, Image, Sampler, Texture, TextureWrap};
