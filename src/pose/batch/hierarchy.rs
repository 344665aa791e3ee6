//! The local-to-model job.

use super::lane_pose::LanePose;
use super::lanes::{Lanes, compose, load_lanes, row_times, scale_first, store_lanes};
use crate::anim::{Skeleton, Target};
use crate::handle::JointId;
use crate::pose::rig::{JointSet, Rows, from_rows, to_rows};
use fearless_simd::prelude::*;
use glam::{Affine3A, Vec3};

/// The joints of a batch in model space.
#[derive(Default)]
pub(super) struct LaneJoints {
    matrices: Vec<Rows<Lanes>>,
}

impl LaneJoints {
    pub fn load_rig(&mut self, skeleton: &Skeleton) {
        self.matrices.resize(skeleton.parents.len(), Rows::default());
    }

    /// Takes `joints` to model space in one flat, parents-first loop.
    #[inline(always)]
    pub fn update<S: Simd>(&mut self, simd: S, skeleton: &Skeleton, joints: &JointSet, pose: &LanePose) {
        for &joint in &joints.joints {
            let [translation, rotation, scale] = pose.joint_channels(joint);
            let mut local = compose(load_lanes(simd, translation), load_lanes(simd, rotation));
            if pose.is_written(Target::Scale(joint)) || skeleton.rest.joints[joint.index()].scale != Vec3::ONE
            {
                scale_first(&mut local, load_lanes(simd, scale));
            }

            let (earlier, from_joint) = self.matrices.split_at_mut(joint.index());
            let in_model = &mut from_joint[0];
            match skeleton.parents[joint.index()] {
                Some(parent) => {
                    for (parent_row, row) in earlier[parent.index()].iter().zip(in_model) {
                        store_lanes(row_times(load_lanes(simd, parent_row), &local), row);
                    }
                }
                None => {
                    for (local_row, row) in local.into_iter().zip(in_model) {
                        store_lanes(local_row, row);
                    }
                }
            }
        }
    }

    #[inline(always)]
    pub fn matrix(&self, joint: JointId) -> &Rows<Lanes> {
        &self.matrices[joint.index()]
    }

    /// One joint of one lane.
    #[inline]
    pub fn joint(&self, joint: JointId, lane: usize) -> Affine3A {
        let row = |[x, y, z, w]: &[Lanes; 4]| [x.0[lane], y.0[lane], z.0[lane], w.0[lane]];
        let [x, y, z] = self.matrix(joint);
        from_rows(&[row(x), row(y), row(z)])
    }

    /// Gives one lane the host's model-space matrices, if it has any.
    pub fn apply_model_pose(&mut self, joints: &[Affine3A], lane: usize) {
        for (matrix, joint) in self.matrices.iter_mut().zip(joints) {
            for (lanes, &number) in matrix.as_flattened_mut().iter_mut().zip(to_rows(joint).as_flattened()) {
                lanes.0[lane] = number;
            }
        }
    }
}
