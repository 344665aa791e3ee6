//! What posing needs to know of a model.

use crate::anim::{Bone, Clip, ConstantTrack, Pose, Skeleton, Target};
use crate::bounds::{Aabb, JointBoxes, Reach};
use crate::handle::{ClipId, JointId};
use glam::{Affine3A, Mat4, Vec3, Vec4};
use std::sync::{Arc, OnceLock};

/// The top three rows of an affine matrix: what a shader reads as a bone.
pub(crate) type Rows<T = f32> = [[T; 4]; 3];

#[inline]
pub(crate) fn to_rows(matrix: &Affine3A) -> Rows {
    let transposed = Mat4::from(*matrix).transpose();
    [transposed.x_axis.into(), transposed.y_axis.into(), transposed.z_axis.into()]
}

#[inline]
pub(crate) fn from_rows(&[x, y, z]: &Rows) -> Affine3A {
    Affine3A::from_mat4(Mat4::from_cols(x.into(), y.into(), z.into(), Vec4::W).transpose())
}

/// A model without its meshes and materials.
#[derive(Clone, Copy)]
pub(crate) struct Rig<'a> {
    pub skeleton: &'a Skeleton,
    pub clips: &'a [Arc<Clip>],
    pub bones: &'a [Bone],
    pub joint_boxes: &'a JointBoxes,
    pub reach: &'a Reach,
    pub layout: &'a BatchLayout,
}

impl<'a> Rig<'a> {
    #[inline]
    pub fn clip(&self, clip: ClipId) -> &'a Clip {
        &self.clips[clip.index()]
    }

    /// The constant tracks of a clip that leave the rest pose. Exporters write many that do not.
    #[inline]
    pub fn constants_off_rest(&self, clip: ClipId) -> &'a [ConstantTrack] {
        self.layout.constants_off_rest[clip.index()].get_or_init(|| {
            let constants = self.clip(clip).constants.iter().copied();
            constants.filter(|constant| !is_at_rest(constant, &self.skeleton.rest)).collect()
        })
    }
}

/// Whether a constant is the rest pose's value, but for an exporter's rounding.
fn is_at_rest(constant: &ConstantTrack, rest: &Pose) -> bool {
    let at_rest = constant.target.read(rest);
    let tolerance = 1e-6 * at_rest.abs().max_element();
    let is_rotation = matches!(constant.target, Target::Rotation(_));
    constant.value.abs_diff_eq(at_rest, tolerance)
        || (is_rotation && constant.value.abs_diff_eq(-at_rest, tolerance))
}

/// A rig in the form that posing in batches reads. One layout serves all of the rig's clips.
pub(crate) struct BatchLayout {
    /// The joints that have a bone at or below them.
    pub skinned_joints: JointSet,
    /// Every joint, for poses in which the others matter too.
    pub all_joints: JointSet,
    pub bones: Vec<BatchBone>,
    /// The bones that decide the winding of a mesh.
    pub winding_bones: Vec<WindingBone>,
    constants_off_rest: Vec<OnceLock<Vec<ConstantTrack>>>,
}

/// Some joints with all their ancestors.
pub(crate) struct JointSet {
    /// Parents first.
    pub joints: Vec<JointId>,
    /// For each of the rig's joints.
    pub includes: Vec<bool>,
}

pub(crate) struct BatchBone {
    pub joint: JointId,
    pub inverse_bind: Rows,
    /// The box of the rest vertices that it moves; `None` if all its weights rounded to zero.
    pub bounds: Option<CenteredBox>,
}

#[derive(Clone, Copy, Default)]
pub(crate) struct CenteredBox {
    pub center: Vec3,
    pub half_extent: Vec3,
}

pub(crate) struct WindingBone {
    pub joint: JointId,
    pub inverse_bind_determinant: f32,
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
        let joints = skeleton.joint_ids().filter(|joint| includes[joint.index()]).collect();
        Self { joints, includes }
    }

    /// Whether a track has any bearing on these joints. Blend shapes always count.
    #[inline]
    pub fn needs(&self, target: Target) -> bool {
        target.joint().is_none_or(|joint| self.includes[joint.index()])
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
        let batch_bone = |(bone, bounds): (&Bone, &Aabb)| BatchBone {
            joint: bone.joint,
            inverse_bind: to_rows(&bone.inverse_bind),
            bounds: CenteredBox::new(bounds),
        };
        let winding_bone = |index: usize| WindingBone {
            joint: bones[index].joint,
            inverse_bind_determinant: bones[index].inverse_bind.matrix3.determinant(),
        };
        Self {
            skinned_joints: JointSet::new(skeleton, bones.iter().map(|bone| bone.joint)),
            all_joints: JointSet::new(skeleton, skeleton.joint_ids()),
            bones: bones.iter().zip(&joint_boxes.boxes).map(batch_bone).collect(),
            winding_bones: winding_bones.map(winding_bone).collect(),
            constants_off_rest: vec![OnceLock::new(); clip_count],
        }
    }
}
