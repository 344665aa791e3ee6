//! A model: an asset, with what is worked out from it for posing and drawing.

use super::asset::Asset;
use super::material::Material;
use crate::anim::Pose;
use crate::bounds::{Aabb, Rig, cost, enclose, may_mirror};
use crate::error::{Result, Warning};
use crate::handle::{ClipId, JointId, Key, MaterialId, MorphId, Names, PartId};
use crate::mesh::{Batch, Section};
use crate::pose::Plan;
use std::sync::{Arc, OnceLock};

/// Clips get their bounds at load until this many joint samples are spent, and on first use after.
const EAGER_JOINT_SAMPLES: usize = 2_000_000;

/// A character or prop, ready to [spawn](crate::Scene::spawn). Cheap to clone, `Send` and `Sync`.
#[derive(Clone)]
pub struct Model(pub(crate) Arc<Prepared>);

/// An asset with what is worked out from it for drawing.
pub(crate) struct Prepared {
    pub asset: Asset,
    pub rig: Rig,
    pub rest_bounds: Aabb,
    clip_bounds: Vec<OnceLock<Option<Aabb>>>,
    plans: Vec<OnceLock<Option<Plan>>>,
    /// Where each batch begins among all the model's vertices, and where the last ends.
    pub first_vertices: Vec<usize>,
    /// For each joint.
    has_weights: Vec<bool>,
    pub has_opaque: bool,
    pub has_blended: bool,
    /// Whether a batch has lost its texture array, and so must be drawn section by section.
    pub has_mixed_batch: bool,
    /// Whether the rest pose or a clip turns a joint inside out.
    may_mirror: bool,
}

impl Model {
    pub(crate) fn new(asset: Asset) -> Self {
        let rig = Rig::new(&asset);
        let sections = || asset.batches.iter().flat_map(|batch| &batch.sections);
        let blended = |section: &Section| asset.materials[section.material.index()].is_blended();
        let mut first_vertices = vec![0];
        for (index, batch) in asset.batches.iter().enumerate() {
            first_vertices.push(first_vertices[index] + batch.positions().len());
        }
        let mut has_weights = vec![false; asset.skeleton.joints.len()];
        asset
            .bones
            .iter()
            .zip(&rig.boxes)
            .for_each(|(bone, moved)| has_weights[bone.joint.index()] |= !moved.is_empty());
        Self(Arc::new(Prepared {
            has_weights,
            rest_bounds: rig.rest_bounds(&asset),
            clip_bounds: vec![OnceLock::new(); asset.clips.len()],
            plans: asset.clips.iter().map(|_| OnceLock::new()).collect(),
            first_vertices,
            has_opaque: !sections().all(blended),
            has_blended: sections().any(blended),
            has_mixed_batch: asset
                .batches
                .iter()
                .zip(&asset.arrays)
                .any(|(batch, array)| batch.layers.len() > 1 && array.is_none()),
            may_mirror: may_mirror(&asset),
            rig,
            asset,
        }))
    }

    pub(crate) fn with_clips_prepared(self) -> Self {
        let mut samples = 0;
        for (id, _) in self.clips().iter() {
            samples += cost(self.asset(), id);
            if samples <= EAGER_JOINT_SAMPLES {
                self.solo_bounds(Some(id));
                self.plan(id);
            }
        }
        self
    }

    pub(crate) fn asset(&self) -> &Asset {
        &self.0.asset
    }

    /// Tells live models apart.
    pub(crate) fn address(&self) -> usize {
        Arc::as_ptr(&self.0) as usize
    }

    /// A box that holds the model all through one clip, or at rest; `None` if none could be proven.
    #[inline]
    pub(crate) fn solo_bounds(&self, clip: Option<ClipId>) -> Option<Aabb> {
        let Some(clip) = clip else { return Some(self.0.rest_bounds) };
        *self.0.clip_bounds[clip.index()].get_or_init(|| enclose(&self.0, clip))
    }

    /// How to pose a clip in bulk, if its pose is needed for nothing but its palette and its box.
    #[inline]
    pub(crate) fn plan(&self, clip: ClipId) -> Option<&Plan> {
        let Prepared { asset, rig, plans, has_blended, may_mirror, .. } = &*self.0;
        let plan = || Plan::new(asset, rig, &asset.clips[clip.index()]);
        plans[clip.index()].get_or_init(|| (!has_blended && !may_mirror).then(plan)?).as_ref()
    }

    pub(crate) fn vertex_count(&self) -> usize {
        self.0.first_vertices[self.asset().batches.len()]
    }

    /// Every node of the hierarchy, parents first.
    pub fn joints(&self) -> &Names<JointId> {
        &self.asset().skeleton.joints
    }

    /// The animations.
    pub fn clips(&self) -> &Names<ClipId> {
        &self.asset().clip_names
    }

    /// The blend shapes.
    pub fn morphs(&self) -> &Names<MorphId> {
        &self.asset().skeleton.morphs
    }

    /// The parts: one for each glTF node with a mesh, or each OBJ group.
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
        Ok(self.0.has_weights[self.joints().find(joint)?.index()])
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
        Ok(())
    }

    /// A model-space box that holds the rest pose.
    pub fn bounds(&self) -> Aabb {
        self.0.rest_bounds
    }

    /// The geometry as it is drawn.
    pub fn batches(&self) -> impl ExactSizeIterator<Item = &Batch> {
        self.asset().batches.iter().map(Arc::as_ref)
    }

    /// What was wrong with the input but survived.
    pub fn warnings(&self) -> &[Warning] {
        &self.asset().warnings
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
