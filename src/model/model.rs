//! A model: an asset, with what is worked out from it for posing and drawing.

use super::arkit::ArkitFace;
use super::asset::{Asset, Metadata, SeenBy};
use super::detail::details::Details;
use super::detail::fidelity::Fidelity;
use super::detail::proxy::proxies::Cut;
use super::face_rig::FaceRig;
use super::fingerprint::Fingerprint;
use super::humanoid::{Anatomy, Guess};
use super::material::{AlphaMode, Material};
use super::outfit::Wardrobe;
use super::prepared_rig::{PreparedRig, Switches};
use super::toon::Outline;
use crate::anim::{Clip, Gait, Pose, RootMotion, RootPath};
use crate::bounds::{Aabb, enclose_clip};
use crate::error::{Error, Result, Warning};
use crate::handle::{ClipId, ExpressionId, JointId, Key, MaterialId, MorphId, Names, PartId};
use crate::mesh::{Batch, Section};
use crate::pose::{Gaze, JointConstraint, Rig, SpringChain};
use foldhash::HashMap;
use glam::{Affine3A, Mat3A, Vec3};
use std::sync::{Arc, Mutex, OnceLock, Weak};

/// A character or prop, ready to [spawn](crate::Scene::spawn). Cheap to clone, `Send` and `Sync`.
#[derive(Clone)]
pub struct Model {
    pub(crate) prepared: Arc<Prepared>,
}

/// An asset with what is worked out from it.
pub(crate) struct Prepared {
    pub asset: Asset,
    pub rig: Arc<PreparedRig>,
    /// The diagonal of the rest pose's box.
    pub size: f32,
    /// Where each batch begins among all the model's vertices, and where the last ends.
    pub first_vertices: Vec<usize>,
    /// Where each batch begins among all the model's sections.
    pub first_sections: Vec<usize>,
    /// The middle of each section of each batch, at rest in model space.
    pub section_centers: Vec<Vec3>,
    /// For each section likewise, what takes its vertices to model space at rest.
    pub section_matrices: Vec<Affine3A>,
    /// Whether the shader of any material includes `rigl/identity.glsl`.
    pub uses_identity: bool,
    pub has_opaque: bool,
    pub has_blended: bool,
    /// Whether a batch has lost its texture array, and so must be drawn section by section.
    pub has_mixed_batch: bool,

    pub switches: Switches,
    /// Whether some sections have layer masks of their own.
    pub has_layer_masks: bool,
    pub has_outlines: bool,
    /// The widest of those in model units, and the widest as a share of the viewport's height.
    pub outline_in_model: f32,
    pub outline_on_screen: f32,
    /// Whether any material is masked or blended.
    pub uses_alpha: bool,
    /// How the proxies of an instance that hides nothing are cut.
    pub cut: Cut,
    pub details: Details,
    pub wardrobe: Wardrobe,
    pub(super) fidelity: OnceLock<Option<Fidelity>>,
    /// Whether the drivers [act unasked](crate::pose::Drivers::act_unasked).
    pub is_driven: bool,
    driven_joints: Vec<bool>,
    has_texture_arrays: bool,
    /// For each joint, the directions in its own space in which the model faces and stands.
    pub headings: OnceLock<Vec<[Vec3; 2]>>,
    pub guess: OnceLock<Box<Guess>>,
    pub anatomy: OnceLock<Box<Anatomy>>,
    pub arkit: OnceLock<ArkitFace>,
    fingerprint: OnceLock<Fingerprint>,
    /// For each clip.
    pub gaits: Vec<OnceLock<Gait>>,
    pub(super) in_place: Mutex<Vec<Arc<InPlace>>>,
    /// What has become of its clips on other rigs, by a hash of each rig.
    pub retargeted: Mutex<HashMap<u64, Vec<Weak<Clip>>>>,
}

/// A model's clips, split for root motion.
pub(crate) struct InPlace {
    pub joint: JointId,
    pub mode: RootMotion,
    /// `None` if every clip plays in place as it is.
    pub model: Option<Model>,
    /// For each clip.
    pub paths: Vec<RootPath>,
}

impl Prepared {
    /// Whether the sections of some batch cannot share a draw, given whether instances have colours for materials.
    #[inline]
    pub fn is_drawn_by_section(&self, has_colors: bool) -> bool {
        self.has_mixed_batch
            || self.uses_identity
            || !self.switches.is_empty()
            || self.has_layer_masks
            || (has_colors && self.has_texture_arrays)
    }
}

impl Model {
    pub(crate) fn new(asset: Asset) -> Self {
        let rig = Arc::new(PreparedRig::new(&asset));
        Self::with_rig(asset, rig, &Details::default())
    }

    /// A model of an `asset` that began as a copy of this one's.
    pub(crate) fn derived(&self, asset: Asset) -> Self {
        let rig = Arc::new(PreparedRig::new(&asset));
        Self::with_rig(asset, rig, &self.prepared.details)
    }

    /// A model of an `asset` that has this one's joints, vertices and keys.
    pub(crate) fn with_same_rig(&self, asset: Asset) -> Self {
        Self::with_rig(asset, self.prepared.rig.clone(), &self.prepared.details)
    }

    /// A model of an `asset` that differs from this one's only in its clips, and any channels that they brought.
    pub(crate) fn with_other_clips(&self, asset: Asset) -> Self {
        if asset.skeleton.channels.len() > self.channel_count() {
            return self.derived(asset);
        }
        let rig = Arc::new(self.prepared.rig.with_clips(self.asset(), &asset));
        Self::with_rig(asset, rig, &self.prepared.details)
    }

    fn with_rig(asset: Asset, rig: Arc<PreparedRig>, details: &Details) -> Self {
        let mut first_vertices = vec![0];
        let mut first_sections = vec![0];
        for (index, batch) in asset.batches.iter().enumerate() {
            first_sections.push(first_sections[index] + batch.sections.len());
            first_vertices.push(first_vertices[index] + batch.positions().len());
        }

        let is_blended = |section: &Section| asset.materials[section.material.index()].is_blended();
        let has_opaque = !asset.sections().all(is_blended);
        let has_blended = asset.sections().any(is_blended);
        let has_layer_masks = asset.sections().any(|section| section.layer_mask != u32::MAX);
        let mut with_arrays = asset.batches.iter().zip(&asset.arrays);
        let has_mixed_batch = with_arrays.any(|(batch, array)| batch.materials.len() > 1 && array.is_none());

        let has_mixed_tags = asset.materials.array_windows().any(|[first, second]| first.tags != second.tags);
        // The unlit eyes of a toon avatar are not worth a draw, as a lamp on a lit model is.
        let is_toon = asset.materials.iter().any(|material| material.toon.is_some());
        let has_lamps =
            !is_toon && asset.materials.array_windows().any(|[first, second]| first.unlit != second.unlit);
        let widest = |is_of_kind: fn(&Outline) -> bool| {
            let outlines =
                asset.materials.iter().flat_map(|material| &material.toon).map(|toon| toon.outline);
            outlines.filter(is_of_kind).map(Outline::width).fold(0.0, f32::max)
        };
        let switches = Switches::new(&asset);
        let rest_palette = asset.rest_palette();
        let section_matrices: Vec<Affine3A> =
            asset.sections().map(|section| section.main_bone_matrix(&rest_palette)).collect();
        let rest_center = |(section, matrix): (&Section, &Affine3A)| matrix.transform_point3(section.center);
        let prepared = Prepared {
            size: rig.rest_bounds.diagonal(),
            first_vertices,
            section_centers: asset.sections().zip(&section_matrices).map(rest_center).collect(),
            section_matrices,
            uses_identity: asset
                .materials
                .iter()
                .flat_map(|material| &material.shader)
                .any(|shader| shader.0.uses_identity),
            first_sections,
            has_opaque,
            has_blended,
            has_mixed_batch,

            uses_alpha: asset.materials.iter().any(|material| material.alpha_mode != AlphaMode::Opaque),
            cut: if has_layer_masks || has_mixed_tags || has_lamps || !switches.is_empty() {
                Cut::BySection
            } else {
                Cut::Whole
            },
            details: Details::renewed(details, &asset),
            wardrobe: Wardrobe::default(),
            fidelity: OnceLock::new(),
            switches,
            has_layer_masks,
            has_outlines: asset.materials.iter().any(Material::has_outline),
            outline_in_model: widest(|outline| matches!(outline, Outline::InModel(_))),
            outline_on_screen: widest(|outline| matches!(outline, Outline::OnScreen { .. })),
            is_driven: asset.drivers.act_unasked(&asset.clips),
            driven_joints: asset.drivers.moved_joints(&asset.skeleton),
            has_texture_arrays: asset.arrays.iter().any(Option::is_some),
            headings: OnceLock::new(),
            guess: OnceLock::new(),
            anatomy: OnceLock::new(),
            arkit: OnceLock::new(),
            fingerprint: OnceLock::new(),
            gaits: vec![OnceLock::new(); asset.clips.len()],
            in_place: Mutex::default(),
            retargeted: Mutex::default(),
            rig,
            asset,
        };
        Self { prepared: Arc::new(prepared) }
    }

    #[inline]
    pub(crate) fn asset(&self) -> &Asset {
        &self.prepared.asset
    }

    #[inline]
    pub(crate) fn rig(&self) -> Rig<'_> {
        let asset = self.asset();
        let PreparedRig { joint_boxes, reach, layout, .. } = &*self.prepared.rig;
        Rig {
            skeleton: &asset.skeleton,
            clips: &asset.clips,
            bones: &asset.bones,
            joint_boxes,
            reach,
            layout,
            drivers: &asset.drivers,
            driven_joints: &self.prepared.driven_joints,
        }
    }

    /// What takes a joint's frame, which is rigid and in model units, to its own space.
    #[inline]
    pub(crate) fn frame(&self, joint: JointId) -> Mat3A {
        self.prepared.rig.frames[joint.index()]
    }

    /// The same for the space in which a joint's translation counts.
    pub(crate) fn parent_frame(&self, joint: JointId) -> Mat3A {
        self.asset().skeleton.parents[joint.index()].map_or(Mat3A::IDENTITY, |parent| self.frame(parent))
    }

    #[inline]
    pub(crate) fn fingerprint(&self) -> &Fingerprint {
        self.prepared.fingerprint.get_or_init(|| Fingerprint::new(self.asset()))
    }

    /// Tells live models apart.
    #[inline]
    pub(crate) fn address(&self) -> usize {
        Arc::as_ptr(&self.prepared) as usize
    }

    /// A box that holds the model all through one clip; `None` if none could be proven.
    #[inline]
    pub(crate) fn clip_bounds(&self, clip: ClipId) -> Option<Aabb> {
        let enclose = || {
            let rig = self.rig();
            enclose_clip(rig.skeleton, rig.bones, rig.joint_boxes, rig.clip(clip))
        };
        *self.prepared.rig.clip_bounds[clip.index()].get_or_init(enclose)
    }

    /// Whether any pose can move a vertex.
    #[inline]
    pub(crate) fn can_deform(&self) -> bool {
        !self.asset().bones.is_empty() || self.channel_count() > 0
    }

    /// How many numbers a pose has beside its joints.
    #[inline]
    pub(crate) fn channel_count(&self) -> usize {
        self.asset().skeleton.channels.len()
    }

    pub(crate) fn vertex_count(&self) -> usize {
        self.prepared.first_vertices[self.asset().batches.len()]
    }

    /// Every node of the hierarchy, parents first.
    pub fn joints(&self) -> &Names<JointId> {
        &self.asset().skeleton.joints
    }

    /// The animations.
    pub fn clips(&self) -> &Names<ClipId> {
        &self.asset().clip_names
    }

    /// The blend shapes. Expressions have a list of their own.
    pub fn morphs(&self) -> &Names<MorphId> {
        &self.asset().skeleton.morphs
    }

    /// The parts: one for each node with a mesh, or each OBJ group.
    pub fn parts(&self) -> &Names<PartId> {
        &self.asset().part_names
    }

    /// The materials.
    pub fn materials(&self) -> &Names<MaterialId> {
        &self.asset().material_names
    }

    /// A joint's parent; `None` for a root.
    pub fn joint_parent(&self, joint: impl Key<JointId>) -> Result<Option<JointId>> {
        Ok(self.asset().skeleton.parents[self.joints().find(joint)?.index()])
    }

    /// Whether any vertex follows a joint itself, and not only the joints below it.
    pub fn joint_has_weights(&self, joint: impl Key<JointId>) -> Result<bool> {
        Ok(self.prepared.rig.has_weights[self.joints().find(joint)?.index()])
    }

    /// For each joint, a box in its own space around the vertices that follow it.
    pub(crate) fn joint_extents(&self) -> Vec<Aabb> {
        let mut extents = vec![Aabb::EMPTY; self.joints().len()];
        for (bone, moved) in self.asset().bones.iter().zip(&self.prepared.rig.joint_boxes.boxes) {
            let extent = &mut extents[bone.joint.index()];
            *extent = extent.union(moved.transformed(&bone.inverse_bind));
        }
        extents
    }

    /// The time of a clip's last key, in seconds.
    pub fn clip_duration(&self, clip: impl Key<ClipId>) -> Result<f32> {
        Ok(self.asset().clips[self.clips().find(clip)?.index()].duration)
    }

    /// A material's properties.
    pub fn material(&self, material: impl Key<MaterialId>) -> Result<&Material> {
        Ok(&self.asset().materials[self.materials().find(material)?.index()])
    }

    /// The pose when nothing plays.
    pub fn rest_pose(&self) -> &Pose {
        &self.asset().skeleton.rest
    }

    /// Samples a clip into `pose`, with no scene. `time` is clamped to the clip.
    pub fn sample_clip(&self, clip: impl Key<ClipId>, time: f32, pose: &mut Pose) -> Result<()> {
        let clip = &self.asset().clips[self.clips().find(clip)?.index()];
        pose.clone_from(self.rest_pose());
        clip.sample(time.clamp(0.0, clip.duration), pose);
        self.asset().skeleton.channels.list_shapes(&pose.channels, &mut pose.morph_weights);
        Ok(())
    }

    /// A model-space box that holds the rest pose.
    pub fn bounds(&self) -> Aabb {
        self.prepared.rig.rest_bounds
    }

    /// The geometry as it is drawn.
    pub fn batches(&self) -> impl ExactSizeIterator<Item = &Batch> {
        self.asset().batches.iter().map(Arc::as_ref)
    }

    /// What was wrong with the input but survived.
    pub fn warnings(&self) -> &[Warning] {
        &self.asset().warnings
    }

    /// The constraints, in the order in which they are solved.
    pub fn constraints(&self) -> &[JointConstraint] {
        &self.asset().drivers.constraints
    }

    /// The expressions.
    pub fn expressions(&self) -> &Names<ExpressionId> {
        &self.asset().skeleton.expressions
    }

    /// How the eyes move: as the file or the host has said, or else as the model's eye joints or look shapes suggest.
    pub fn gaze(&self) -> Option<&Gaze> {
        self.asset().drivers.gaze.as_ref().map(|rig| &rig.gaze)
    }

    /// The springs. They swing in every instance that does not [turn them off](crate::Instance::set_springs).
    pub fn springs(&self) -> &[SpringChain] {
        &self.asset().drivers.springs.chains
    }

    /// The credits and licence terms, as a VRM file or the host gave them.
    pub fn metadata(&self) -> Option<&Metadata> {
        self.asset().metadata.as_deref()
    }

    /// Which cameras are to show a part, as a VRM file or the host has said.
    pub fn seen_by(&self, part: impl Key<PartId>) -> Result<SeenBy> {
        Ok(self.asset().parts[self.parts().find(part)?.index()].seen_by)
    }

    /// The names of the file's material variants.
    pub fn material_variants(&self) -> impl ExactSizeIterator<Item = &str> {
        self.asset().variants.names.iter().map(String::as_str)
    }

    /// The positions of a part's vertices, in the order in which they were given.
    pub fn source_positions(&self, part: impl Key<PartId>) -> Result<&[Vec3]> {
        let part = self.parts().find(part)?;
        Ok(&self.asset().parts[part.index()].positions)
    }

    /// Fails unless the model was given a face.
    pub(crate) fn face(&self) -> Result<&FaceRig> {
        let rig = self.asset().face.as_ref();
        rig.ok_or_else(|| {
            Error::invalid("the model has no face: see `Model::with_face` and `with_standard_face`")
        })
    }
}

impl std::fmt::Debug for Model {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Model")
            .field("joints", &self.joints().len())
            .field("clips", &self.clips().len())
            .field("batches", &self.batches().len())
            .finish_non_exhaustive()
    }
}
