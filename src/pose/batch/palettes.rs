//! The results of a batch: its palettes, and the boxes around its poses.

use super::hierarchy::{LaneJoints, Steps};
use super::lane_pose::LanePose;
use super::lanes::{LANES, Lanes, lanes_to_rows, load_lanes, load_matrix, store_lanes};
use crate::anim::Target;
use crate::bounds::Aabb;
use crate::handle::ChannelId;
use crate::pose::algebra::{Affine, Rows, row_times};
use crate::pose::rig::{CenteredBox, Rig};
use fearless_simd::f32x8;
use fearless_simd::prelude::*;
use glam::Vec3;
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
                let row = row_times(
                    load_lanes(simd, joint_row),
                    &Affine::splat(Lanes::ZERO.load(simd), &bone.offset).0,
                );
                for (palette, of_lane) in palettes.iter_mut().zip(lanes_to_rows(row)) {
                    of_lane.store_array(&mut palette[index][axis]);
                }
            }
        }

        self.mirrored = 0;
        for bone in winding_bones.map(|bone| &steps.bones[bone]) {
            let volume = load_matrix(simd, joints.matrix(bone.step)).determinant() * bone.offset_determinant;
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

/// The posed boxes of a batch.
#[derive(Default)]
pub(super) struct LaneBounds {
    lowest: [Lanes; 3],
    highest: [Lanes; 3],
    /// The joint boxes under each lane's blend shapes; empty while all weights are 0.
    morphed_boxes: Vec<LaneBox>,
}

#[derive(Clone, Copy)]
struct LaneBox {
    center: [Lanes; 3],
    half_extent: [Lanes; 3],
}

impl LaneBox {
    #[inline(always)]
    fn splat(bounds: CenteredBox) -> Self {
        let splat = |vector: Vec3| [Lanes::splat(vector.x), Lanes::splat(vector.y), Lanes::splat(vector.z)];
        Self { center: splat(bounds.center), half_extent: splat(bounds.half_extent) }
    }
}

impl LaneBounds {
    #[inline(always)]
    pub fn update<S: Simd>(
        &mut self,
        simd: S,
        rig: &Rig,
        pose: &LanePose,
        steps: &Steps,
        joints: &LaneJoints,
    ) {
        self.morph_boxes(simd, rig, pose);
        let [boneless_lowest, boneless_highest] = self.boneless_corners(simd, rig);
        for axis in 0..3 {
            let mut lowest = boneless_lowest[axis];
            let mut highest = boneless_highest[axis];
            for (index, (bone, bounds)) in steps.bones.iter().zip(&rig.layout.bone_boxes).enumerate() {
                let Some(bounds) = bounds else { continue };
                let row = row_times(
                    load_lanes(simd, &joints.matrix(bone.step)[axis]),
                    &Affine::splat(Lanes::ZERO.load(simd), &bone.offset).0,
                );
                let [low, high] = match self.morphed_boxes.get(index) {
                    Some(morphed) => {
                        span(row, load_lanes(simd, &morphed.center), load_lanes(simd, &morphed.half_extent))
                    }
                    None => {
                        span(row, splat_vector(simd, bounds.center), splat_vector(simd, bounds.half_extent))
                    }
                };
                lowest = lowest.min(low);
                highest = highest.max(high);
            }
            lowest.store_array(&mut self.lowest[axis].0);
            highest.store_array(&mut self.highest[axis].0);
        }
    }

    /// Grows the joint boxes by each blend shape's offsets times its weight.
    #[inline(always)]
    fn morph_boxes<S: Simd>(&mut self, simd: S, rig: &Rig, pose: &LanePose) {
        self.morphed_boxes.clear();
        for (ranges, channel) in rig.joint_boxes.morph_offsets.iter().zip((0..).map(ChannelId)) {
            let [weights, ..] = pose.property(Target::Channel(channel));
            if *weights == Lanes::ZERO {
                continue;
            }
            if self.morphed_boxes.is_empty() {
                for bounds in &rig.joint_boxes.boxes {
                    self.morphed_boxes.push(LaneBox::splat(CenteredBox::new(bounds).unwrap_or_default()));
                }
            }

            let weight = weights.load(simd);
            for range in ranges {
                let grown = &mut self.morphed_boxes[range.index];
                let mut center: [_; 3] = load_lanes(simd, &grown.center);
                let mut half_extent: [_; 3] = load_lanes(simd, &grown.half_extent);
                for axis in 0..3 {
                    center[axis] = weight.mul_add(range.offsets.center()[axis], center[axis]);
                    half_extent[axis] =
                        weight.abs().mul_add(range.offsets.half_extent()[axis], half_extent[axis]);
                }
                store_lanes(center, &mut grown.center);
                store_lanes(half_extent, &mut grown.half_extent);
            }
        }
    }

    /// The lowest and the highest corner of the vertices that have no bone.
    #[inline(always)]
    fn boneless_corners<S: Simd>(&self, simd: S, rig: &Rig) -> [[f32x8<S>; 3]; 2] {
        let boneless = &rig.joint_boxes.boxes[rig.bones.len()];
        let mut lowest = splat_vector(simd, boneless.min);
        let mut highest = splat_vector(simd, boneless.max);
        if let Some(morphed) = self.morphed_boxes.last()
            && !boneless.is_empty()
        {
            for axis in 0..3 {
                let center = morphed.center[axis].load(simd);
                let half_extent = morphed.half_extent[axis].load(simd);
                lowest[axis] = center - half_extent;
                highest[axis] = center + half_extent;
            }
        }
        [lowest, highest]
    }

    #[inline]
    pub fn bounds(&self, lane: usize) -> Aabb {
        let corner = |[x, y, z]: &[Lanes; 3]| Vec3::new(x.0[lane], y.0[lane], z.0[lane]);
        Aabb { min: corner(&self.lowest), max: corner(&self.highest) }.with_slack()
    }
}

#[inline(always)]
fn splat_vector<S: Simd>(simd: S, vector: Vec3) -> [f32x8<S>; 3] {
    [f32x8::splat(simd, vector.x), f32x8::splat(simd, vector.y), f32x8::splat(simd, vector.z)]
}

/// Where a box begins and ends along one axis, after the matrix that has this row for that axis.
#[inline(always)]
fn span<S: Simd>([x, y, z, w]: [f32x8<S>; 4], center: [f32x8<S>; 3], half: [f32x8<S>; 3]) -> [f32x8<S>; 2] {
    let middle = x.mul_add(center[0], y.mul_add(center[1], z.mul_add(center[2], w)));
    let reach = x.abs().mul_add(half[0], y.abs().mul_add(half[1], z.abs() * half[2]));
    [middle - reach, middle + reach]
}
