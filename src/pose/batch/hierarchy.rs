//! The local-to-model job.

use super::lane_pose::LanePose;
use super::lanes::{Lanes, compose, load_lanes, row_times, scale_first, store_lanes};
use super::steps::{FoldedJoint, MODEL_SPACE, Steps};
use crate::pose::rig::{Rows, from_rows, to_rows};
use fearless_simd::prelude::*;
use glam::Affine3A;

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
            let [translation, rotation, scale] = pose.joint_channels(step.joint);
            let mut local = compose(load_lanes(simd, translation), load_lanes(simd, rotation));
            if step.is_scaled {
                scale_first(&mut local, load_lanes(simd, scale));
            }

            let (earlier, later) = self.matrices.split_at_mut(index + 1);
            for (parent_row, row) in earlier[step.parent].iter().zip(&mut later[0]) {
                let mut above = load_lanes(simd, parent_row);
                if let Some(between) = &step.between {
                    above = row_times(above, between);
                }
                store_lanes(row_times(above, &local), row);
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
