//! What a model is made of.

use super::build::levels::Levels;
use super::face::compile::FaceRig;
use super::material::Material;
use super::texture::Image;
use crate::anim::{Clip, Skeleton};
use crate::bounds::Bone;
use crate::error::Warning;
use crate::handle::{ClipId, MaterialId, Names, PartId};
use crate::mesh::Batch;
use std::sync::Arc;

/// What a model is made of. Models derived from one another share the large parts.
#[derive(Clone, Default)]
pub(crate) struct Asset {
    pub skeleton: Skeleton,
    pub bones: Vec<Bone>,
    pub batches: Vec<Arc<Batch>>,
    /// For each batch with several materials, their base-colour images as one.
    pub arrays: Vec<Option<Image>>,
    pub levels: Levels,
    pub face: Option<FaceRig>,
    pub clips: Vec<Arc<Clip>>,
    pub clip_names: Names<ClipId>,
    pub materials: Vec<Material>,
    pub material_names: Names<MaterialId>,
    pub parts: Vec<Arc<Part>>,
    pub part_names: Names<PartId>,
    pub warnings: Vec<Warning>,
}

#[derive(Clone, Default)]
pub(crate) struct Part {
    /// For each source vertex, the source vertex that it was welded to.
    pub twins: Vec<u32>,
    pub face_count: u32,
    pub positions: Vec<glam::Vec3>,
    pub corners: usize,
    /// For a group of an OBJ file, each source vertex's number in that file.
    pub file_numbers: Vec<u32>,
}
