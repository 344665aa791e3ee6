//! Poses eight instances of one clip at a time, each at its own time.

use super::lanes::{LANES, Lanes, compose, load, row_times, scale, scatter, store, transpose};
use super::plan::Plan;
use crate::anim::{Curves, Interpolation, Taps};
use crate::bounds::{Aabb, Rows, rows};
use fearless_simd::{Level, dispatch, f32x8, prelude::*};
use glam::{Affine3A, Vec3};
use std::cell::RefCell;

/// Working memory, kept between frames.
#[derive(Default)]
struct Scratch {
    columns: Vec<Lanes>,
    steps: Vec<Rows<Lanes>>,
    /// One after another. Mapped memory is slow unless it is written in order, so they are gathered here.
    palettes: Vec<Rows>,
}

thread_local! {
    static SCRATCH: RefCell<Scratch> = RefCell::default();
}

impl Plan {
    /// Poses the clip at each of `times`. `palettes` is empty or has room for them all, and `emit` gets the
    /// boxes in order.
    pub fn pose(&self, times: &[f32], palettes: &mut [Rows], mut emit: impl FnMut(Aabb)) {
        SCRATCH.with_borrow_mut(|scratch| {
            let lanes = |value: f32| Lanes([value; LANES]);
            scratch.columns.resize(self.sampled, Lanes::default());
            scratch.columns.extend(self.constants.iter().copied().map(lanes));
            scratch.steps.resize(self.steps.len() + 1, rows(&Affine3A::IDENTITY).map(|row| row.map(lanes)));
            scratch.palettes.resize(self.bones.len() * LANES, Rows::default());
            let mut palettes = palettes.chunks_mut(scratch.palettes.len().max(1));
            for group in times.chunks(LANES) {
                let times = std::array::from_fn(|lane| group[lane.min(group.len() - 1)]);
                let [min, max] = dispatch!(Level::new(), simd => self.pose_lanes(simd, &times, scratch));
                if let Some(out) = palettes.next() {
                    out.copy_from_slice(&scratch.palettes[..out.len()]);
                }
                for lane in 0..group.len() {
                    emit(
                        Aabb { min: Vec3::from_slice(&min[lane]), max: Vec3::from_slice(&max[lane]) }
                            .with_slack(),
                    );
                }
            }
        });
    }

    /// Fills the scratch palettes, and returns each lane's lowest and highest corner.
    #[inline(always)]
    fn pose_lanes<S: Simd>(
        &self,
        simd: S,
        times: &[f32; LANES],
        Scratch { columns, steps, palettes }: &mut Scratch,
    ) -> [[[f32; 4]; LANES]; 2] {
        let mut first = 0;
        for curves in &self.clip.curves {
            let count = curves.width.next_multiple_of(LANES);
            sample(simd, curves, times, &mut columns[first..first + count]);
            first += count;
        }
        for (index, step) in self.steps.iter().enumerate() {
            let (done, rest) = steps.split_at_mut(index + 1);
            let mut local =
                compose(load(simd, &columns[step.translation..]), load(simd, &columns[step.rotation..]));
            if let Some(column) = step.scale {
                scale(&mut local, load(simd, &columns[column..]));
            }
            for (parent, out) in done[step.parent].iter().zip(&mut rest[0]) {
                let mut row = load(simd, parent);
                if let Some(between) = &step.between {
                    row = row_times(row, between);
                }
                store(row_times(row, &local), out);
            }
        }
        let (mut min, mut max) = ([f32x8::splat(simd, 0.0); 4], [f32x8::splat(simd, 0.0); 4]);
        let (out, stride) = (palettes.as_flattened_mut(), 3 * self.bones.len());
        for axis in 0..3 {
            let (mut low, mut high) =
                (f32x8::splat(simd, self.unbound.min[axis]), f32x8::splat(simd, self.unbound.max[axis]));
            for (index, bone) in self.bones.iter().enumerate() {
                let row @ [x, y, z, w] = row_times(load(simd, &steps[bone.step][axis]), &bone.below);
                scatter(row, &mut out[3 * index + axis..], stride);
                if let Some([center, half]) = bone.bounds {
                    let middle = x.mul_add(center.x, y.mul_add(center.y, z.mul_add(center.z, w)));
                    let reach = x.abs().mul_add(half.x, y.abs().mul_add(half.y, z.abs() * half.z));
                    (low, high) = (low.min(middle - reach), high.max(middle + reach));
                }
            }
            (min[axis], max[axis]) = (low, high);
        }
        let mut corners = [[[0.0; 4]; LANES]; 2];
        scatter(min, &mut corners[0], 1);
        scatter(max, &mut corners[1], 1);
        corners
    }
}

/// Interpolates eight columns of a lane's own rows at once, then turns them to a column a vector.
#[inline(always)]
fn sample<S: Simd>(simd: S, curves: &Curves, times: &[f32; LANES], columns: &mut [Lanes]) {
    let mut taps = [Taps::default(); LANES];
    for (taps, &time) in taps.iter_mut().zip(times) {
        *taps = curves.taps(time);
    }
    let tap_count = if curves.interpolation == Interpolation::Cubic { 4 } else { 2 };
    for (block, out) in columns.as_chunks_mut().0.iter_mut().enumerate() {
        let (mut values, rows) = ([f32x8::splat(simd, 0.0); LANES], &curves.rows[block * LANES..]);
        for tap in 0..tap_count {
            for (value, taps) in values.iter_mut().zip(&taps) {
                let row = f32x8::from_slice(simd, &rows[taps.rows[tap]..][..LANES]);
                *value = row.mul_add(taps.weights[tap], *value);
            }
        }
        store(transpose(values), out);
    }
}
