//! What posing needs to know of a model.

use super::drivers::Drivers;
use crate::anim::{Bone, Clip, ConstantTrack, Mixer, Skeleton, Transform};
use crate::bounds::{Aabb, JointBoxes, Reach};
use crate::handle::{ClipId, JointId};
use glam::Vec3;
use std::sync::{Arc, OnceLock};

/// A model without its meshes and materials.
#[derive(Clone, Copy)]
pub(crate) struct Rig<'a> {
    pub skeleton: &'a Skeleton,
    pub clips: &'a [Arc<Clip>],
    pub bones: &'a [Bone],
    pub joint_boxes: &'a JointBoxes,
    pub reach: &'a Reach,
    pub layout: &'a BatchLayout,
    pub drivers: &'a Drivers,
    /// See [`Drivers::moved_joints`].
    pub driven_joints: &'a [bool],
}

impl<'a> Rig<'a> {
    #[inline]
    pub fn clip(&self, clip: ClipId) -> &'a Clip {
        &self.clips[clip.index()]
    }

    /// One joint of a mixer's clips, blended over `beneath`, which keeps the weight that they leave and what they do not animate.
    pub fn mix_joint(&self, mixer: &Mixer, joint: JointId, beneath: Transform) -> Transform {
        let mut mixed = beneath;
        for sample in mixer.samples() {
            mixed =
                mixed.towards(self.clip(sample.clip).sample_joint(joint, beneath, sample.time), sample.share);
        }
        mixed
    }

    #[inline]
    pub fn sorted_constants(&self, clip: ClipId) -> &'a SortedConstants {
        self.layout.constants[clip.index()].get_or_init(|| {
            let constants = self.clip(clip).constants();
            let (at_rest, off_rest) =
                constants.partition(|constant| constant.is_at_rest(&self.skeleton.rest));
            SortedConstants { at_rest, off_rest }
        })
    }
}

/// The constant tracks of a clip. Exporters write many that only repeat the rest pose.
#[derive(Clone)]
pub(crate) struct SortedConstants {
    pub at_rest: Vec<ConstantTrack>,
    pub off_rest: Vec<ConstantTrack>,
}

/// A rig in the form that posing in batches reads. One layout serves all of the rig's clips.
pub(crate) struct BatchLayout {
    /// The joints that have a bone at or below them.
    pub skinned_joints: JointSet,
    /// Every joint, for poses in which the others matter too.
    pub all_joints: JointSet,
    /// The rest vertices that each bone moves; `None` if all its weights rounded to zero.
    pub bone_boxes: Vec<Option<CenteredBox>>,
    /// The bones that decide the winding of a mesh.
    pub winding_bones: Vec<usize>,
    constants: Vec<OnceLock<SortedConstants>>,
}

/// Some joints with all their ancestors.
pub(crate) struct JointSet {
    /// For each of the rig's joints.
    pub includes: Vec<bool>,
}

#[derive(Clone, Copy, Default)]
pub(crate) struct CenteredBox {
    pub center: Vec3,
    pub half_extent: Vec3,
}

impl CenteredBox {
    /// `None` for an empty box.
    #[inline]
    pub fn new(bounds: &Aabb) -> Option<Self> {
        (!bounds.is_empty()).then(|| Self { center: bounds.center(), half_extent: bounds.half_extent() })
    }
}

impl JointSet {
    pub fn new(skeleton: &Skeleton, joints: impl Iterator<Item = JointId>) -> Self {
        let mut includes = vec![false; skeleton.parents.len()];
        for joint in joints {
            includes[joint.index()] = true;
        }
        for (joint, parent) in skeleton.parents.iter().enumerate().rev() {
            if let Some(parent) = parent {
                includes[parent.index()] |= includes[joint];
            }
        }
        Self { includes }
    }
}

impl BatchLayout {
    /// `winding_bones` are indices into `bones`.
    pub fn new(
        skeleton: &Skeleton,
        bones: &[Bone],
        joint_boxes: &JointBoxes,
        winding_bones: impl Iterator<Item = usize>,
        clip_count: usize,
    ) -> Self {
        Self {
            skinned_joints: JointSet::new(skeleton, bones.iter().map(|bone| bone.joint)),
            all_joints: JointSet::new(skeleton, skeleton.joint_ids()),
            bone_boxes: joint_boxes.boxes[..bones.len()].iter().map(CenteredBox::new).collect(),
            winding_bones: winding_bones.collect(),
            constants: vec![OnceLock::new(); clip_count],
        }
    }
}
