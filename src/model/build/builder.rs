//! Makes a model from joints, meshes, materials and clips. The importers use it too.

use super::batching::finish;
use crate::anim::{ClipBuilder, Transform};
use crate::bounds::Bone;
use crate::error::{At, Result, Warning, WarningKind, ensure};
use crate::handle::{ClipId, JointId, MaterialId, MorphId, PartId};
use crate::mesh::Piece;
use crate::model::asset::{Asset, Part};
use crate::model::material::Material;
use crate::model::prepared::Model;
use glam::{Affine3A, Mat4};
use std::sync::Arc;

pub use super::binding::{Binding, SkinId};
pub use super::options::BuildOptions;

/// Collects the contents of a [`Model`]. Names may repeat or be empty.
#[derive(Default)]
pub struct ModelBuilder {
    pub(crate) options: BuildOptions,
    pub(crate) asset: Asset,
    /// Each joint at rest, in model space.
    rest_joints: Vec<Affine3A>,
    pub(crate) skins: Vec<Vec<Bone>>,
    pub(crate) pieces: Vec<(Binding, Piece)>,
    /// Materials made for polygons with their own texture, by the image's address.
    pub(crate) retextured: foldhash::HashMap<(MaterialId, usize), MaterialId>,
}

impl ModelBuilder {
    /// An empty builder with the default options.
    pub fn new() -> Self {
        Self::default()
    }

    /// An empty builder.
    pub fn with_options(options: BuildOptions) -> Self {
        Self { options, ..Self::default() }
    }

    /// Adds a joint, with its rest transform relative to `parent`.
    pub fn add_joint(&mut self, name: &str, parent: Option<JointId>, rest: Transform) -> Result<JointId> {
        let skeleton = &mut self.asset.skeleton;
        parent.map(|parent| skeleton.joints.find(parent)).transpose()?;
        let rest = rest.checked().at(format_args!("joint {name:?}"))?;
        let in_model =
            parent.map_or(Affine3A::IDENTITY, |parent| self.rest_joints[parent.index()]) * rest.to_affine();
        ensure!(
            in_model.is_finite(),
            "joint {name:?} and its ancestors scale or move beyond what a float holds"
        );
        self.rest_joints.push(in_model);
        Ok(skeleton.add_joint(name, parent, rest))
    }

    /// Adds a skin for meshes that are modelled in model space around the rest pose.
    pub fn add_skin(&mut self, joints: &[JointId]) -> Result<SkinId> {
        let rest = |joint| Ok(self.rest_joints[self.asset.skeleton.joints.find(joint)?.index()]);
        let bind = |&joint: &JointId| rest(joint).map(|rest| (joint, rest.inverse().into()));
        self.add_skin_with_inverse_binds(&joints.iter().map(bind).collect::<Result<Vec<_>>>()?)
    }

    /// Adds a skin whose joints each come with an inverse bind matrix.
    pub fn add_skin_with_inverse_binds(&mut self, joints: &[(JointId, Mat4)]) -> Result<SkinId> {
        let bone = |(index, &(joint, inverse_bind)): (usize, &(JointId, Mat4))| {
            ensure!(inverse_bind.is_finite(), "inverse bind matrix {index} is not finite");
            Ok(Bone {
                joint: self.asset.skeleton.joints.find(joint)?,
                inverse_bind: Affine3A::from_mat4(inverse_bind),
            })
        };
        let bones = joints.iter().enumerate().map(bone).collect::<Result<_>>()?;
        self.skins.push(bones);
        Ok(SkinId(self.skins.len() - 1))
    }

    /// Adds a blend shape, which any number of meshes may have a [`MorphTarget`](crate::MorphTarget) for.
    pub fn add_morph(&mut self, name: &str, rest_weight: f32) -> Result<MorphId> {
        ensure!(rest_weight.is_finite(), "the rest weight of blend shape {name:?} is not finite");
        Ok(self.asset.skeleton.add_morph(name, rest_weight))
    }

    /// Adds a material.
    pub fn add_material(&mut self, name: &str, material: Material) -> Result<MaterialId> {
        material.validate().at(format_args!("material {name:?}"))?;
        self.asset.materials.push(material);
        Ok(self.asset.material_names.push(name))
    }

    /// Adds a part: a name for some meshes.
    pub fn add_part(&mut self, name: &str) -> PartId {
        self.asset.parts.push(Arc::new(Part::default()));
        self.asset.part_names.push(name)
    }

    /// Adds a clip.
    pub fn add_clip(&mut self, name: &str, clip: ClipBuilder) -> Result<ClipId> {
        self.asset.clips.push(Arc::new(clip.bake(&self.asset.skeleton)?));
        Ok(self.asset.clip_names.push(name))
    }

    /// Merges the meshes into batches.
    pub fn build(self) -> Model {
        Model::new(finish(self)).with_clips_prepared()
    }

    pub(crate) fn set_file_numbers(&mut self, part: PartId, numbers: Vec<u32>) {
        Arc::make_mut(&mut self.asset.parts[part.index()]).file_numbers = numbers;
    }

    pub(crate) fn warn(&mut self, kind: WarningKind, message: impl std::fmt::Display) {
        self.asset.warnings.push(Warning::new(kind, message));
    }
}
