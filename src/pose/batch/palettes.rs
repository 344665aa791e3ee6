//! The palette job.

use super::hierarchy::LaneJoints;
use super::lanes::{LANES, determinant, lanes_to_rows, load_lanes, row_times};
use super::steps::Steps;
use crate::pose::rig::Rows;
use fearless_simd::prelude::*;
use std::ops::Range;

/// The palettes of a batch.
#[derive(Default)]
pub(super) struct LanePalettes {
    /// One palette after another. Mapped memory is slow unless it is written in order, so they are gathered here.
    rows: Vec<Rows>,
    bone_count: usize,
    /// A bit for each lane in which a mesh is turned inside out.
    mirrored: u64,
}

impl LanePalettes {
    #[inline(always)]
    pub fn update<S: Simd>(
        &mut self,
        simd: S,
        steps: &Steps,
        joints: &LaneJoints,
        winding_bones: impl Iterator<Item = usize>,
    ) {
        self.bone_count = steps.bones.len();
        self.rows.resize(self.bone_count * LANES, Rows::default());
        let mut palettes: [&mut [Rows]; LANES] = Default::default();
        for (palette, rows) in palettes.iter_mut().zip(self.rows.chunks_mut(self.bone_count.max(1))) {
            *palette = rows;
        }
        // With one length for all, the compiler needs no bounds check in the loop.
        let [a, b, c, d, e, f, g, h] = palettes;
        let count = steps.bones.len();
        let mut palettes = [
            &mut a[..count],
            &mut b[..count],
            &mut c[..count],
            &mut d[..count],
            &mut e[..count],
            &mut f[..count],
            &mut g[..count],
            &mut h[..count],
        ];

        for (index, bone) in steps.bones.iter().enumerate() {
            for (axis, joint_row) in joints.matrix(bone.step).iter().enumerate() {
                let row = row_times(load_lanes(simd, joint_row), &bone.offset);
                for (palette, of_lane) in palettes.iter_mut().zip(lanes_to_rows(row)) {
                    of_lane.store_array(&mut palette[index][axis]);
                }
            }
        }

        self.mirrored = 0;
        for bone in winding_bones.map(|bone| &steps.bones[bone]) {
            let volume = determinant(simd, joints.matrix(bone.step)) * bone.offset_determinant;
            self.mirrored |= volume.simd_lt(0.0).to_bitmask();
        }
    }

    #[inline]
    pub fn rows(&self, lanes: Range<usize>) -> &[Rows] {
        &self.rows[lanes.start * self.bone_count..lanes.end * self.bone_count]
    }

    #[inline]
    pub fn is_mirrored(&self, lane: usize) -> bool {
        self.mirrored & (1 << lane) != 0
    }
}
