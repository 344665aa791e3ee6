//! Poses eight instances of one clip at a time, one to each SIMD lane, each at its own time.
//!
//! A [`Plan`] is the clip's skeleton with everything constant folded away: only joints that both
//! move and carry a bone remain as steps.

use super::{Asset, Rig};
use crate::anim::{Clip, Curves, Target};
use crate::{Aabb, Interpolation, Transform};
use fearless_simd::{Level, dispatch, f32x8, prelude::*};
use glam::{Affine3A, Mat4, Vec3};

const LANES: usize = 8;
type Lanes = [f32; LANES];

/// The top three rows of an affine matrix, one after another: what a shader reads as a bone.
pub(crate) type Rows<T = f32> = [T; 12];

#[inline]
pub(crate) fn rows(matrix: &Affine3A) -> Rows {
    let transposed = Mat4::from(*matrix).transpose();
    bytemuck::cast([transposed.x_axis, transposed.y_axis, transposed.z_axis])
}

/// A joint that moves. Its properties are found by column among the sampled values.
struct Step {
    parent: usize,
    /// The still joints between the parent step and this one.
    between: Option<Rows>,
    translation: usize,
    rotation: usize,
    scale: Option<usize>,
}

struct PlannedBone {
    step: usize,
    /// The still joints below the step, and the inverse bind matrix.
    below: Rows,
    center: [f32; 3],
    half_extent: [f32; 3],
}

pub(crate) struct Plan {
    /// Columns sampled from the clip's curves. The constant ones follow.
    sampled: usize,
    constants: Vec<f32>,
    /// Steps count from 1; 0 is model space itself.
    steps: Vec<Step>,
    bones: Vec<PlannedBone>,
    unbound: Aabb,
}

/// Working memory, kept between frames.
#[derive(Default)]
struct WideScratch {
    columns: Vec<Lanes>,
    steps: Vec<Rows<Lanes>>,
    bones: Vec<Lanes>,
    palettes: Vec<f32>,
}

thread_local! {
    static SCRATCH: std::cell::RefCell<WideScratch> = std::cell::RefCell::default();
}

impl Plan {
    pub(super) fn new(asset: &Asset, rig: &Rig, clip: &Clip) -> Self {
        let skeleton = &asset.skeleton;
        let mut still = skeleton.rest.clone();
        clip.constants.iter().for_each(|&(target, value)| target.write(value, &mut still));
        let (columns, sampled) = animated_columns(clip, still.joints.len());

        let mut carries = vec![false; still.joints.len()];
        asset.bones.iter().for_each(|bone| carries[bone.joint.index()] = true);
        for (joint, parent) in skeleton.parents.iter().enumerate().rev() {
            parent.inspect(|parent| carries[parent.index()] |= carries[joint]);
        }

        let unbound = rig.boxes[asset.bones.len()];
        let mut plan = Self { sampled, constants: Vec::new(), steps: Vec::new(), bones: Vec::new(), unbound };
        // Each joint as the step that it hangs from, and its fixed offset from that step.
        let mut hung: Vec<(usize, Affine3A)> = Vec::new();
        for (joint, local) in still.joints.iter().enumerate() {
            let (step, offset) =
                skeleton.parents[joint].map_or((0, Affine3A::IDENTITY), |parent| hung[parent.index()]);
            hung.push(if carries[joint] && columns[joint] != [None; 3] {
                (plan.add_step(step, offset, local, columns[joint]), Affine3A::IDENTITY)
            } else {
                (step, offset * local.to_affine())
            });
        }
        for (bone, bounds) in asset.bones.iter().zip(&rig.boxes) {
            let (step, offset) = hung[bone.joint.index()];
            let (center, half_extent) = (bounds.center().into(), bounds.half_extent().into());
            plan.bones.push(PlannedBone {
                step,
                below: rows(&(offset * bone.inverse_bind)),
                center,
                half_extent,
            });
        }
        plan
    }

    fn add_step(
        &mut self,
        parent: usize,
        between: Affine3A,
        still: &Transform,
        columns: [Option<usize>; 3],
    ) -> usize {
        let mut constant = |value: &[f32]| {
            self.constants.extend(value);
            self.sampled + self.constants.len() - value.len()
        };
        let step = Step {
            parent,
            between: (between != Affine3A::IDENTITY).then(|| rows(&between)),
            translation: columns[0].unwrap_or_else(|| constant(still.translation.as_ref())),
            rotation: columns[1].unwrap_or_else(|| constant(still.rotation.as_ref())),
            scale: columns[2].or_else(|| (still.scale != Vec3::ONE).then(|| constant(still.scale.as_ref()))),
        };
        self.steps.push(step);
        self.steps.len()
    }

    /// Poses `clip` at each of `times`, and hands each palette with its box to `emit` in order.
    pub fn pose(&self, clip: &Clip, times: &[f32], emit: &mut dyn FnMut(&[Rows], Aabb)) {
        SCRATCH.with_borrow_mut(|scratch| self.pose_in(clip, times, scratch, emit));
    }

    fn pose_in(
        &self,
        clip: &Clip,
        times: &[f32],
        scratch: &mut WideScratch,
        emit: &mut dyn FnMut(&[Rows], Aabb),
    ) {
        scratch.columns.resize(self.sampled, [0.0; LANES]);
        scratch.columns.extend(self.constants.iter().map(|&constant| [constant; LANES]));
        scratch.steps.resize(self.steps.len() + 1, rows(&Affine3A::IDENTITY).map(|value| [value; LANES]));
        let stride = (self.bones.len() * 12).next_multiple_of(LANES);
        scratch.bones.resize(stride, [0.0; LANES]);
        scratch.palettes.resize(stride * LANES, 0.0);
        for group in times.chunks(LANES) {
            let times = std::array::from_fn(|lane| group[lane.min(group.len() - 1)]);
            let [min, max] = dispatch!(Level::new(), simd => self.pose_lanes(simd, clip, &times, scratch));
            for lane in 0..group.len() {
                let corner =
                    |corner: &[Lanes; 3]| Vec3::new(corner[0][lane], corner[1][lane], corner[2][lane]);
                let bounds = Aabb { min: corner(&min), max: corner(&max) }.union(self.unbound);
                emit(
                    &scratch.palettes[lane * stride..].as_chunks().0[..self.bones.len()],
                    bounds.with_slack(),
                );
            }
        }
    }

    #[inline(always)]
    fn pose_lanes<S: Simd>(
        &self,
        simd: S,
        clip: &Clip,
        times: &Lanes,
        scratch: &mut WideScratch,
    ) -> [[Lanes; 3]; 2] {
        let mut first = 0;
        for curves in &clip.curves {
            let count = curves.width.next_multiple_of(LANES);
            sample(simd, curves, times, &mut scratch.columns[first..first + count]);
            first += count;
        }
        for (index, step) in self.steps.iter().enumerate() {
            let mut parent = load(simd, &scratch.steps[step.parent]);
            if let Some(between) = &step.between {
                parent = product(&parent, &splat(simd, between));
            }
            store(&product(&parent, &local(simd, step, &scratch.columns)), &mut scratch.steps[index + 1]);
        }
        let (mut min, mut max) = (splat(simd, &[f32::INFINITY; 3]), splat(simd, &[f32::NEG_INFINITY; 3]));
        for (bone, out) in self.bones.iter().zip(scratch.bones.as_chunks_mut().0) {
            let matrix = product(&load(simd, &scratch.steps[bone.step]), &splat(simd, &bone.below));
            store(&matrix, out);
            let ([cx, cy, cz], [hx, hy, hz]) = (bone.center, bone.half_extent);
            for (axis, &[x, y, z, w]) in matrix.as_chunks().0.iter().enumerate() {
                let center = x.mul_add(cx, y.mul_add(cy, z.mul_add(cz, w)));
                let half = x.abs().mul_add(hx, y.abs().mul_add(hy, z.abs() * hz));
                // A bone whose weights all rounded to zero has an empty box, which gives NaN here.
                min[axis] = min[axis].min_precise(center - half);
                max[axis] = max[axis].max_precise(center + half);
            }
        }
        let stride = scratch.bones.len();
        for (block, columns) in scratch.bones.as_chunks::<LANES>().0.iter().enumerate() {
            for (lane, values) in transpose(load(simd, columns)).iter().enumerate() {
                values.store_slice(&mut scratch.palettes[lane * stride + block * LANES..][..LANES]);
            }
        }
        let mut corners = [[[0.0; LANES]; 3]; 2];
        store(&min, &mut corners[0]);
        store(&max, &mut corners[1]);
        corners
    }
}

/// For each joint, the columns of its translation, rotation and scale; and how many columns there are.
fn animated_columns(clip: &Clip, joints: usize) -> (Vec<[Option<usize>; 3]>, usize) {
    let (mut columns, mut first) = (vec![[None; 3]; joints], 0);
    for curves in &clip.curves {
        for &(target, column) in &curves.tracks {
            match target {
                Target::Translation(joint) => columns[joint.index()][0] = Some(first + column),
                Target::Rotation(joint) => columns[joint.index()][1] = Some(first + column),
                Target::Scale(joint) => columns[joint.index()][2] = Some(first + column),
                Target::Morph(_) => {}
            }
        }
        first += curves.width.next_multiple_of(LANES);
    }
    (columns, first)
}

// From here on, loops stand where `map` would: a closure that is not inlined loses the CPU features.

/// Interpolates eight columns of a lane's own rows at once, then turns them to a column a vector.
#[inline(always)]
fn sample<S: Simd>(simd: S, curves: &Curves, times: &Lanes, columns: &mut [Lanes]) {
    let taps = times.map(|time| curves.taps(time));
    let tap_count = if curves.interpolation == Interpolation::Cubic { 4 } else { 2 };
    for (block, out) in columns.as_chunks_mut().0.iter_mut().enumerate() {
        let mut values = [f32x8::splat(simd, 0.0); LANES];
        for tap in 0..tap_count {
            for (value, taps) in values.iter_mut().zip(&taps) {
                let row = f32x8::from_slice(simd, &curves.rows[taps.rows[tap] + block * LANES..][..LANES]);
                *value = row.mul_add(taps.weights[tap], *value);
            }
        }
        store(&transpose(values), out);
    }
}

#[inline(always)]
fn local<S: Simd>(simd: S, step: &Step, columns: &[Lanes]) -> Rows<f32x8<S>> {
    let ([tx, ty, tz], [x, y, z, w]) =
        (load(simd, &columns[step.translation..]), load(simd, &columns[step.rotation..]));
    // Dividing by the squared length normalises the quaternion without a square root.
    let norm = x.mul_add(x, y.mul_add(y, z.mul_add(z, w * w))).max(1e-30);
    let (twice, one) = (f32x8::splat(simd, 2.0) / norm, f32x8::splat(simd, 1.0));
    let (x2, y2, z2) = (x * twice, y * twice, z * twice);
    let (xx, yy, zz, wx, wy, wz) = (x * x2, y * y2, z * z2, w * x2, w * y2, w * z2);
    #[rustfmt::skip]
    let mut matrix = [
        one - yy - zz,    x.mul_sub(y2, wz), x.mul_add(z2, wy), tx,
        x.mul_add(y2, wz), one - xx - zz,    y.mul_sub(z2, wx), ty,
        x.mul_sub(z2, wy), y.mul_add(z2, wx), one - xx - yy,    tz,
    ];
    if let Some(column) = step.scale {
        let scale: [_; 3] = load(simd, &columns[column..]);
        for row in matrix.as_chunks_mut::<4>().0 {
            for axis in 0..3 {
                row[axis] *= scale[axis];
            }
        }
    }
    matrix
}

#[inline(always)]
fn product<S: Simd>(a: &Rows<f32x8<S>>, b: &Rows<f32x8<S>>) -> Rows<f32x8<S>> {
    let mut result = *a;
    for row in result.as_chunks_mut().0 {
        let [x, y, z, w] = *row;
        for column in 0..3 {
            row[column] = x.mul_add(b[column], y.mul_add(b[4 + column], z * b[8 + column]));
        }
        row[3] = x.mul_add(b[3], y.mul_add(b[7], z.mul_add(b[11], w)));
    }
    result
}

#[inline(always)]
fn transpose<S: Simd>(vectors: [f32x8<S>; LANES]) -> [f32x8<S>; LANES] {
    shuffle(shuffle(shuffle(vectors)))
}

#[inline(always)]
fn shuffle<S: Simd>([a, b, c, d, e, f, g, h]: [f32x8<S>; LANES]) -> [f32x8<S>; LANES] {
    let (ae, bf, cg, dh) = (a.interleave(e), b.interleave(f), c.interleave(g), d.interleave(h));
    [ae.0, ae.1, bf.0, bf.1, cg.0, cg.1, dh.0, dh.1]
}

#[inline(always)]
fn load<S: Simd, const N: usize>(simd: S, values: &[Lanes]) -> [f32x8<S>; N] {
    let mut vectors = [f32x8::splat(simd, 0.0); N];
    for (vector, lanes) in vectors.iter_mut().zip(&values[..N]) {
        *vector = f32x8::load_array_ref(simd, lanes);
    }
    vectors
}

#[inline(always)]
fn splat<S: Simd, const N: usize>(simd: S, values: &[f32; N]) -> [f32x8<S>; N] {
    let mut vectors = [f32x8::splat(simd, 0.0); N];
    for (vector, &value) in vectors.iter_mut().zip(values) {
        *vector = f32x8::splat(simd, value);
    }
    vectors
}

#[inline(always)]
fn store<S: Simd, const N: usize>(vectors: &[f32x8<S>; N], values: &mut [Lanes; N]) {
    for (vector, lanes) in vectors.iter().zip(values) {
        vector.store_array(lanes);
    }
}
