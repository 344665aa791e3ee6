//! The immutable asset: meshes, rig, clips and materials. No GL.

mod arkit;
mod asset;
mod batching;
mod detail;
mod dual_margins;
mod expression;
mod face_rig;
mod fingerprint;
mod hit_boxes;
mod humanoid;
mod image;

mod in_place;
mod material;
mod material_shader;
mod material_tracks;
mod mesh_stats;
mod model;
mod model_builder;
mod outfit;
mod pieces;
mod prepared_rig;
mod texture;
mod toon;

pub use arkit::ARKIT_NAMES;
pub(crate) use arkit::{ArkitFace, ArkitMix, ArkitTurn, arkit_index};
pub use asset::{Metadata, SeenBy};
pub use batching::{Binding, BuildOptions, SkinId};
pub use expression::Expression;
pub use face_rig::{FaceUnits, FapAnimation, Faps};
pub use humanoid::{HumanBone, Humanoid};
pub use image::Image;
pub use material::{AlphaMode, Clearcoat, Material, Sheen, Specular};
pub use material_shader::{MaterialShader, ShaderValues};
pub use mesh_stats::{MeshSize, MeshStats};
pub use model::Model;
pub use model_builder::ModelBuilder;
pub use pieces::PolygonStyle;
pub use texture::{Filter, Sampler, Texture, TextureWrap};
pub use toon::{Outline, Toon};

pub(crate) use asset::{Asset, HiddenMeshes, Hull, OwnBones, Part};
pub(crate) use detail::proxy::look::square_root;
pub(crate) use detail::proxy::proxies::Cut;
pub(crate) use detail::rung::{Rung, Rungs};
pub(crate) use face_rig::{
    FAP_AT_FULL_WEIGHT, FaceRig, FapJoint, FapShape, LOW_LEVEL_FAPS, Mix, RotationFaps, Signal, displacement,
};
pub(crate) use humanoid::{
    Anatomy, BONE_COUNT, BONES_PER_FINGER, FINGER_COUNT, Guess, Member, Side, Sides, Tie,
};
pub(crate) use material::{OPTIONAL_MAP_COUNT, VariedMaterial};
pub(crate) use material_shader::{HostShader, HostValue};
pub(crate) use material_tracks::uv_transform;
pub(crate) use model::{InPlace, Prepared};
pub(crate) use outfit::Outfit;
pub(crate) use pieces::MemoryBudget;
pub(crate) use texture::MaterialMap;

pub(crate) use image::{CompressedImage, ImageData, Origin, TexelFormat};
pub(crate) use texture::{linear_to_srgb, srgb_to_linear};

#[cfg(feature = "ktx2")]
pub(crate) use image::Pixels;

pub(crate) use fingerprint::{Fingerprint, checksum};
