//! Takes a batch from local to model space. Still joints are folded away, and those that move in some lane remain as
//! steps.

use super::lane_pose::LanePose;
use super::lanes::{Lanes, load_lanes, store_lanes};
use crate::anim::{Bone, Skeleton, Target};
use crate::handle::JointId;
use crate::pose::algebra::{Affine, Rows, Vector, from_rows, row_times, to_rows};
use fearless_simd::prelude::*;
use glam::{Affine3A, Vec3};

/// The step that stands for model space itself.
const MODEL_SPACE: usize = 0;

#[derive(Default)]
pub(super) struct Steps {
    /// Parents first. These count from 1, after [`MODEL_SPACE`].
    pub steps: Vec<Step>,
    pub bones: Vec<FoldedBone>,
    /// For each joint.
    joints: Vec<FoldedJoint>,
    is_moving: Vec<bool>,
    is_scaled: Vec<bool>,
    /// Whether the lists above have fallen behind `is_moving` and `is_scaled`.
    is_outdated: bool,
}

/// A joint that moves.
pub(super) struct Step {
    pub joint: JointId,
    pub parent: usize,
    /// The still joints between the parent step and this one.
    pub between: Option<Rows>,
    pub is_scaled: bool,
}

/// A joint as the step that it hangs from, and its fixed offset from that step.
#[derive(Clone, Copy)]
pub(super) struct FoldedJoint {
    pub step: usize,
    pub offset: Option<Affine3A>,
}

pub(super) struct FoldedBone {
    pub step: usize,
    /// The still joints below the step, and the inverse bind matrix.
    pub offset: Rows,
    pub offset_determinant: f32,
}

impl Steps {
    /// Starts with no joint moving.
    pub fn load_rig(&mut self, skeleton: &Skeleton) {
        self.is_moving.clear();
        self.is_moving.resize(skeleton.parents.len(), false);
        self.is_scaled.clear();
        self.is_scaled.extend(skeleton.rest.joints.iter().map(|rest| rest.scale != Vec3::ONE));
        self.is_outdated = true;
    }

    /// Makes steps of the joints that `targets` belong to. Steps are only ever added until the next rig is
    /// loaded, so that batches of different clips do not take turns in folding the skeleton again.
    pub fn include(&mut self, targets: impl Iterator<Item = Target>) {
        for target in targets {
            let Some(joint) = target.joint() else { continue };
            self.is_outdated |= !self.is_moving[joint.index()];
            self.is_moving[joint.index()] = true;
            if let Target::Scale(_) = target {
                self.is_outdated |= !self.is_scaled[joint.index()];
                self.is_scaled[joint.index()] = true;
            }
        }
    }

    /// Folds the skeleton again if steps have been added.
    pub fn fold(&mut self, skeleton: &Skeleton, bones: &[Bone]) {
        if !self.is_outdated {
            return;
        }
        self.is_outdated = false;
        self.steps.clear();
        self.joints.clear();
        for joint in skeleton.joint_ids() {
            let index = joint.index();
            let root = FoldedJoint { step: MODEL_SPACE, offset: None };
            let parent = skeleton.parents[index].map_or(root, |parent| self.joints[parent.index()]);
            if self.is_moving[index] {
                let between = parent.offset.as_ref().map(to_rows);
                self.steps.push(Step {
                    joint,
                    parent: parent.step,
                    between,
                    is_scaled: self.is_scaled[index],
                });
                self.joints.push(FoldedJoint { step: self.steps.len(), offset: None });
            } else {
                let offset = parent.followed_by(skeleton.rest.joints[index].to_affine());
                self.joints.push(FoldedJoint {
                    step: parent.step,
                    offset: (offset != Affine3A::IDENTITY).then_some(offset),
                });
            }
        }

        self.bones.clear();
        for bone in bones {
            let joint = self.joints[bone.joint.index()];
            let offset = joint.followed_by(bone.inverse_bind);
            let offset_determinant = offset.matrix3.determinant();
            self.bones.push(FoldedBone { step: joint.step, offset: to_rows(&offset), offset_determinant });
        }
    }

    #[inline]
    pub fn joint(&self, joint: JointId) -> &FoldedJoint {
        &self.joints[joint.index()]
    }
}

impl FoldedJoint {
    /// The offset from the step to something that lies at `local` below this joint.
    fn followed_by(&self, local: Affine3A) -> Affine3A {
        self.offset.map_or(local, |offset| offset * local)
    }
}

/// The steps of a batch in model space.
#[derive(Default)]
pub(super) struct LaneJoints {
    matrices: Vec<Rows<Lanes>>,
}

impl LaneJoints {
    /// Takes the steps to model space in one flat, parents-first loop.
    #[inline(always)]
    pub fn update<S: Simd>(&mut self, simd: S, steps: &Steps, pose: &LanePose) {
        if self.matrices.len() <= steps.steps.len() {
            // The first stays as it is, since it stands for model space.
            let identity = to_rows(&Affine3A::IDENTITY).map(|row| row.map(Lanes::splat));
            self.matrices.resize(steps.steps.len() + 1, identity);
        }

        for (index, step) in steps.steps.iter().enumerate() {
            let [translation, rotation, scale] = pose.joint_properties(step.joint);
            let mut local = Affine::rigid(Vector(load_lanes(simd, translation)), load_lanes(simd, rotation));
            if step.is_scaled {
                local = local.scaled_first(Vector(load_lanes(simd, scale)));
            }

            let (earlier, later) = self.matrices.split_at_mut(index + 1);
            for (parent_row, row) in earlier[step.parent].iter().zip(&mut later[0]) {
                let mut above = load_lanes(simd, parent_row);
                if let Some(between) = &step.between {
                    above = row_times(above, &Affine::splat(above[0], between).0);
                }
                store_lanes(row_times(above, &local.0), row);
            }
        }
    }

    #[inline(always)]
    pub fn matrix(&self, step: usize) -> &Rows<Lanes> {
        &self.matrices[step]
    }

    /// One joint of one lane.
    #[inline]
    pub fn joint(&self, joint: &FoldedJoint, lane: usize) -> Affine3A {
        let row = |[x, y, z, w]: &[Lanes; 4]| [x.0[lane], y.0[lane], z.0[lane], w.0[lane]];
        let [x, y, z] = self.matrix(joint.step);
        let step = from_rows(&[row(x), row(y), row(z)]);
        joint.offset.map_or(step, |offset| step * offset)
    }

    /// Gives one lane the host's model-space matrices, if it has any. Every joint must then be a step.
    pub fn apply_model_pose(&mut self, joints: &[Affine3A], lane: usize) {
        for (matrix, joint) in self.matrices[MODEL_SPACE + 1..].iter_mut().zip(joints) {
            for (lanes, &number) in matrix.as_flattened_mut().iter_mut().zip(to_rows(joint).as_flattened()) {
                lanes.0[lane] = number;
            }
        }
    }
}
