//! Makes a model from joints, meshes, materials and clips. The importers use it too.

use super::asset::{Asset, Metadata, Part, SeenBy};
use super::batching::{
    BoundPiece, BuildOptions, SkinId, array_for_batch, bind_rigid_pieces, bind_skinned_pieces,
    merge_into_batches,
};
use super::expression::Expression;
use super::humanoid::Humanoid;
use super::material::{Material, VariedMaterial};
use super::material_tracks::MaterialTracks;
use super::model::Model;
use crate::anim::{Bone, Channel, ClipBuilder, MaterialProperty, Skeleton, Transform};
use crate::error::{At, Result, Warning, WarningKind, ensure};
use crate::handle::{ClipId, ExpressionId, JointId, MaterialId, MorphId, PartId};
use crate::pose::{Gaze, JointConstraint, SpringChain};
use foldhash::HashMap;
use glam::{Affine3A, Mat4, Vec3};
use std::fmt::Display;
use std::sync::Arc;

/// A small file can repeat one fault without end.
const MOST_WARNINGS: usize = 200;

/// Collects the contents of a [`Model`]. Names may repeat or be empty.
#[derive(Default)]
pub struct ModelBuilder {
    options: BuildOptions,
    /// The model so far. It gets its bones and batches in [`Self::build`].
    pub(super) asset: Asset,
    /// Each joint at rest, in model space.
    rest_joints: Vec<Affine3A>,
    /// The joints of each skin, whether or not a vertex uses them.
    pub(super) skins: Vec<Vec<Bone>>,
    pub(super) pieces: Vec<BoundPiece>,
    /// The materials that were made for polygons with an image of their own.
    pub(super) retextured_materials: HashMap<RetextureKey, MaterialId>,
}

/// A material, and the image that takes the place of its base-colour image.
#[derive(PartialEq, Eq, Hash)]
pub(super) struct RetextureKey {
    pub material: MaterialId,
    pub image_address: usize,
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
        let parent_to_model = match parent {
            Some(parent) => self.rest_in_model_space(parent)?,
            None => Affine3A::IDENTITY,
        };
        let rest = rest.checked().at(format_args!("joint {name:?}"))?;
        let joint_to_model = parent_to_model * rest.to_affine();
        ensure!(
            joint_to_model.is_finite(),
            "joint {name:?} and its ancestors scale or move beyond what a float holds"
        );

        self.rest_joints.push(joint_to_model);
        Ok(self.asset.skeleton.add_joint(name, parent, rest))
    }

    /// Adds a skin for meshes that are modelled in model space around the rest pose.
    pub fn add_skin(&mut self, joints: &[JointId]) -> Result<SkinId> {
        let mut with_inverse_binds = Vec::with_capacity(joints.len());
        for &joint in joints {
            let inverse_bind = self.rest_in_model_space(joint)?.inverse();
            with_inverse_binds.push((joint, Mat4::from(inverse_bind)));
        }
        self.add_skin_with_inverse_binds(&with_inverse_binds)
    }

    /// Adds a skin whose joints each come with an inverse bind matrix.
    pub fn add_skin_with_inverse_binds(&mut self, joints: &[(JointId, Mat4)]) -> Result<SkinId> {
        let mut bones = Vec::with_capacity(joints.len());
        for (index, &(joint, inverse_bind)) in joints.iter().enumerate() {
            ensure!(inverse_bind.is_finite(), "inverse bind matrix {index} is not finite");
            let joint = self.asset.skeleton.joints.find(joint)?;
            bones.push(Bone { joint, inverse_bind: Affine3A::from_mat4(inverse_bind) });
        }

        let skin = SkinId(self.skins.len());
        self.skins.push(bones);
        Ok(skin)
    }

    /// Adds a blend shape, which any number of meshes may have a [`MorphTarget`](crate::MorphTarget) for.
    pub fn add_morph(&mut self, name: &str, rest_weight: f32) -> Result<MorphId> {
        ensure!(rest_weight.is_finite(), "the rest weight of blend shape {name:?} is not finite");
        Ok(self.asset.skeleton.add_morph(name, rest_weight))
    }

    /// Adds a material.
    pub fn add_material(&mut self, name: &str, material: Material) -> Result<MaterialId> {
        material.validate().at(format_args!("material {name:?}"))?;
        self.asset.materials.push(Material { tracks: MaterialTracks::default(), ..material });
        Ok(self.asset.material_names.push(name))
    }

    /// Adds a part: a name for some meshes.
    pub fn add_part(&mut self, name: &str) -> PartId {
        self.asset.parts.push(Arc::new(Part::default()));
        self.asset.part_names.push(name)
    }

    /// Adds a clip.
    pub fn add_clip(&mut self, name: &str, clip: ClipBuilder) -> Result<ClipId> {
        let baked = self.asset.bake_clip(clip)?;
        self.asset.clips.push(baked);
        Ok(self.asset.clip_names.push(name))
    }

    /// Builds, with levels of detail only if making them takes no more than `spare_bytes`.
    pub(crate) fn build_within(self, spare_bytes: usize) -> Model {
        let Self { options, mut asset, skins, mut pieces, .. } = self;

        asset.skins = bind_skinned_pieces(&skins, &mut pieces, &mut asset.bones);
        let rigid_bones = bind_rigid_pieces(&mut pieces, &mut asset.bones);

        asset.batches = merge_into_batches(pieces, &rigid_bones, &asset.materials, &options);
        asset.measure_dual_margins(0);
        if options.levels_of_detail {
            asset.allow_levels(spare_bytes);
        }
        asset.arrays = asset.batches.iter().map(|batch| array_for_batch(batch, &asset.materials)).collect();

        Model::new(asset)
    }

    /// Adds to the model's [warnings](Model::warnings).
    pub(crate) fn warn(&mut self, kind: WarningKind, message: impl Display) {
        let warnings = &mut self.asset.warnings;
        if warnings.len() < MOST_WARNINGS {
            warnings.push(Warning::new(kind, message));
        } else if warnings.len() == MOST_WARNINGS {
            warnings.push(Warning::new(WarningKind::Ignored, "further warnings are left out"));
        }
    }

    pub(super) fn part_mut(&mut self, part: PartId) -> &mut Part {
        Arc::make_mut(&mut self.asset.parts[part.index()])
    }

    /// Fails if this builder has no such joint.
    fn rest_in_model_space(&self, joint: JointId) -> Result<Affine3A> {
        let joint = self.asset.skeleton.joints.find(joint)?;
        Ok(self.rest_joints[joint.index()])
    }

    /// Records the number that each of a part's source vertices has in its OBJ file.
    pub(crate) fn set_file_numbers(&mut self, part: PartId, numbers: Vec<u32>) {
        self.part_mut(part).file_numbers = numbers;
    }

    /// How many vertices the parts have been given.
    pub(crate) fn source_vertex_count(&self) -> usize {
        self.asset.parts.iter().map(|part| part.positions.len()).sum()
    }

    /// Returns the channel of the in-between of `morph` that is whole at the weight `peak`.
    #[cfg(feature = "fbx")]
    pub(crate) fn add_in_between(
        &mut self,
        morph: MorphId,
        peak: f32,
        [below, above]: [crate::anim::Flank; 2],
    ) -> crate::handle::ChannelId {
        let driver = self.asset.skeleton.channels.of_shape(morph);
        self.asset.skeleton.add_in_between(crate::anim::InBetween {
            channel: driver,
            driver,
            peak,
            below,
            above,
        })
    }

    pub(crate) fn skeleton(&self) -> &Skeleton {
        &self.asset.skeleton
    }

    pub(crate) fn set_title(&mut self, title: &str) {
        title.clone_into(&mut self.asset.title);
    }

    pub(crate) fn hang_part(&mut self, part: PartId, joint: JointId) {
        self.part_mut(part).joint = Some(joint);
    }

    pub(crate) fn hide_at_rest(&mut self, joint: JointId) {
        self.asset.skeleton.channel_or_add(Channel::Visible(joint), 0.0);
    }

    /// Gives a material's property channels, which rest at the file's own numbers.
    pub(crate) fn animate_material(
        &mut self,
        material: MaterialId,
        property: MaterialProperty,
        rest: &[f32],
    ) -> Result<()> {
        self.asset.material_channels(material, property, Some(rest)).map(drop)
    }

    /// VRM counts the blend shapes that an expression drives from 0, whatever weights their meshes give them.
    pub(crate) fn add_expression(&mut self, expression: &Expression) -> Result<()> {
        let Skeleton { rest, channels, .. } = &mut self.asset.skeleton;
        for &(morph, _) in &expression.morphs {
            rest.morph_weights[morph.index()] = 0.0;
            rest.channels[channels.of_shape(morph).index()] = 0.0;
        }
        self.asset.add_expression(expression)
    }

    /// An expression that drives nothing here, for clips that are meant for other models.
    pub(crate) fn name_expression(&mut self, name: &str) -> ExpressionId {
        self.asset.skeleton.expression_or_add(name).0
    }

    /// For a rig that rests in VRM's T-pose.
    pub(crate) fn set_humanoid(&mut self, humanoid: Humanoid) {
        self.asset.humanoid = Some(humanoid);
        self.asset.is_t_posed = true;
    }

    pub(crate) fn humanoid(&self) -> Option<&Humanoid> {
        self.asset.humanoid.as_ref()
    }

    pub(crate) fn set_forward(&mut self, forward: Vec3) {
        self.asset.forward = Some(forward);
    }

    pub(crate) fn set_gaze(&mut self, gaze: Gaze) -> Result<()> {
        self.asset.set_gaze(gaze)
    }

    pub(crate) fn set_springs(&mut self, chains: Vec<SpringChain>) -> Result<()> {
        self.asset.set_springs(chains)
    }

    pub(crate) fn set_constraints(&mut self, constraints: &[JointConstraint]) -> Result<()> {
        self.asset.set_constraints(constraints)
    }

    pub(crate) fn set_metadata(&mut self, metadata: Metadata) {
        self.asset.metadata = Some(Arc::new(metadata));
    }

    pub(crate) fn set_variant_names(&mut self, names: Vec<String>) {
        self.asset.variants.names = names;
    }

    pub(crate) fn add_varied_material(&mut self, varied: VariedMaterial) {
        self.asset.variants.materials.push(Arc::new(varied));
    }

    pub(crate) fn set_seen_by(&mut self, part: PartId, seen_by: SeenBy) {
        self.part_mut(part).seen_by = seen_by;
    }
}
