//! The coarser shape of a proxy: a tetrahedron for each main bone, with the area and the colour of its skin.
//!
//! Simplified limbs would vanish at this size. A tetrahedron has as few vertices as a sprite, but needs no turning to the
//! camera, and so shades, casts shadows and covers pixels by its area as any mesh does.

use super::portrait::{Portrait, Sample};
use super::shape::{Paint, Shape};
use super::surface::Surface;
use crate::mesh::Influence;
use crate::model::detail::reductions::Folding;
use glam::{Mat3, Vec3};
use std::collections::BTreeMap;

const MOST_BLOBS: usize = 24;

/// A blob is cut in two while its samples spread sideways by more than this many errors.
const WIDEST_SPREAD: f32 = 1.2;

/// A bone that has less of the area than this, and is narrower than the error, gives it to the nearest blob.
const SMALL_SHARE: f32 = 0.08;

/// Models rest with their limbs spread. In use, limbs cover one another, and real characters keep about this share of their area.
const POSED_COVERAGE: f32 = 0.91;

const LOST_LENGTH_SHARE: f32 = 0.35;

/// Against normals that point along the blob, this much of a face's own gives the spread of normals that a limb has.
const FACETING: f32 = 0.53;

/// Only so many samples are used.
const SAMPLE_COUNT: usize = 3000;

const SIZING_STEPS: usize = 5;
/// How close the blobs must come to the right area.
const USABLE_SHARE: f32 = 0.05;

/// The corners by the axes of a blob, from its longest to its shortest, and the triangles between them.
const CORNERS: [Vec3; 4] = [
    Vec3::new(-1.0, 1.0, -1.0),
    Vec3::new(-1.0, -1.0, 1.0),
    Vec3::new(1.0, -1.0, -1.0),
    Vec3::new(1.0, 1.0, 1.0),
];
const TRIANGLES: [u32; 12] = [0, 1, 3, 0, 2, 1, 2, 3, 1, 2, 0, 3];

struct Blob<'a> {
    /// One of the model's bones.
    bone: u32,
    samples: Vec<&'a Sample>,
    center: Vec3,
    /// Unit and right-handed, from the longest to the shortest.
    axes: Mat3,
    /// The standard deviation along each.
    spread: Vec3,
}

impl<'a> Blob<'a> {
    fn new(bone: u32, samples: Vec<&'a Sample>) -> Self {
        let count = samples.len() as f32;
        let center = samples.iter().map(|sample| sample.position).sum::<Vec3>() / count;
        let offsets = samples.iter().map(|sample| sample.position - center);
        let covariance = offsets.map(|offset| outer(offset) / count).sum::<Mat3>();

        let longest = main_axis(covariance).unwrap_or(Vec3::Y);
        let across = Mat3::IDENTITY - outer(longest);
        let second = main_axis(across * covariance * across).and_then(|axis| (across * axis).try_normalize());
        let second = second.unwrap_or_else(|| longest.any_orthonormal_vector());
        let axes = [longest, second, longest.cross(second)];
        let spread = Vec3::from(axes.map(|axis| axis.dot(covariance * axis).max(0.0).sqrt()));
        Self { bone, samples, center, axes: Mat3::from_cols(axes[0], axes[1], axes[2]), spread }
    }

    /// Evenly spread samples reach √3 deviations. `girth` scales the two short axes.
    fn corners(&self, girth: f32) -> [Vec3; 4] {
        let reach =
            3f32.sqrt() * self.spread.max(Vec3::splat(0.01 * self.spread.x)) * Vec3::new(1.0, girth, girth);
        CORNERS.map(|corner| self.center + self.axes * (corner * reach))
    }

    /// Each corner shows as much as the others, so it takes a quarter of the samples.
    fn paints(&mut self) -> [Paint; 4] {
        let [low, high] = halves(&mut self.samples, self.axes.x_axis);
        let quarters = [halves(low, -self.axes.y_axis), halves(high, self.axes.y_axis)];
        let long_axis = self.axes.x_axis;
        let fallback = quarters[1][1][0];
        std::array::from_fn(|corner| {
            let mut paint = Paint::default();
            paint.add(fallback, 1e-3);
            for sample in quarters[corner / 2][corner % 2].iter() {
                paint.add(sample, 1.0);
            }
            // A long blob's faces all look sideways, where much of its skin looked up or down.
            paint.set_normal(long_axis * CORNERS[corner].x);
            paint
        })
    }
}

/// The blobs for an error, if they have fewer triangles than `most`.
pub(super) fn blobs(
    surface: &Surface,
    portrait: &mut Portrait,
    folding: &Folding,
    error: f32,
    most: usize,
) -> Option<Shape> {
    let Portrait { samples, lens, .. } = portrait;
    let stride = samples.len().div_ceil(SAMPLE_COUNT) | 1;
    let bone_of = |sample: &Sample| {
        surface.influences[sample.vertex as usize]
            .first()
            .map_or(folding.len() as u32 - 1, |first| first.bone)
    };
    let mut by_joint = BTreeMap::<_, (u32, Vec<&Sample>)>::new();
    for sample in samples.iter().step_by(stride) {
        let bone = bone_of(sample);
        by_joint.entry(folding[bone as usize]).or_insert((bone, Vec::new())).1.push(sample);
    }
    let has_limbs = samples.iter().any(|sample| bone_of(sample) != bone_of(&samples[0]));
    let of_bones = by_joint.into_values().map(|(bone, samples)| Blob::new(bone, samples)).collect();
    let (large, shares) = without_small(of_bones, error);
    let most_blobs = MOST_BLOBS.min(most.saturating_sub(1) / 4);
    let (mut blobs, shares): (Vec<Blob>, Vec<f32>) =
        split_wide(large.into_iter().zip(shares).collect(), error, most_blobs)?.into_iter().unzip();

    if let [whole] = blobs.as_mut_slice()
        && has_limbs
    {
        // A limb that is spread at rest would make the one blob a long sheet.
        whole.spread.x -= (LOST_LENGTH_SHARE * whole.spread.x).min(error / 2.0);
    }

    let indices: Vec<u32> =
        (0..blobs.len() as u32).flat_map(|blob| TRIANGLES.map(|corner| 4 * blob + corner)).collect();
    let coverage = samples.len() as f32 * if has_limbs { POSED_COVERAGE } else { 1.0 };
    let mut girths = vec![1.0; blobs.len()];
    for step in 0..=SIZING_STEPS {
        let positions: Vec<Vec3> =
            blobs.iter().zip(&girths).flat_map(|(blob, &girth)| blob.corners(girth)).collect();
        let mut shown = vec![0f32; blobs.len()];
        for view in 0..lens.view_count() {
            for hit in lens.shoot(view, &positions, &indices, |hit| !hit.is_back) {
                shown[hit.triangle as usize / 4] += 1.0 / coverage;
            }
        }

        let total: f32 = shown.iter().sum();
        if step + 2 >= SIZING_STEPS
            && (total - 1.0).abs() < if step == SIZING_STEPS { USABLE_SHARE } else { USABLE_SHARE / 4.0 }
        {
            let influences = blobs.iter().flat_map(|blob| [Influence { bone: blob.bone, weight: 1.0 }; 4]);
            let influences = influences.map(|influence| [influence].as_slice().into()).collect();
            return Some(Shape {
                positions,
                influences,
                paints: blobs.iter_mut().flat_map(Blob::paints).collect(),
                indices,
                faceting: FACETING,
            });
        }
        for ((girth, shown), share) in girths.iter_mut().zip(shown).zip(&shares) {
            // Blobs that cover one another would trade their areas for ever, so the last steps size them together.
            let lacking = if step + 2 >= SIZING_STEPS { total.recip() } else { share / shown };
            // A blob's area follows something between its girth and the square of that.
            *girth = (*girth * lacking.clamp(0.4, 2.5).powf(0.75)).min(4.0);
        }
    }
    None
}

/// The blobs that are worth their triangles, and each one's share of the whole area.
fn without_small(blobs: Vec<Blob>, error: f32) -> (Vec<Blob>, Vec<f32>) {
    let total = blobs.iter().map(|blob| blob.samples.len()).sum::<usize>() as f32;
    let largest = blobs.iter().map(|blob| blob.samples.len()).max().unwrap_or(0);
    let is_small = |blob: &Blob| {
        blob.samples.len() < largest
            && (blob.samples.len() as f32) < SMALL_SHARE * total
            && 2.0 * blob.spread.x < error
    };
    let (small, mut large): (Vec<Blob>, Vec<Blob>) = blobs.into_iter().partition(is_small);
    for blob in small {
        if let Some(nearest) =
            large.iter_mut().min_by_key(|other| other.center.distance_squared(blob.center).to_bits())
        {
            nearest.samples.extend(blob.samples);
        }
    }
    let shares = large.iter().map(|blob| blob.samples.len() as f32 / total).collect();
    (large.into_iter().map(|blob| Blob::new(blob.bone, blob.samples)).collect(), shares)
}

/// `None` if that makes more than `most`, or there are none.
fn split_wide(mut waiting: Vec<(Blob, f32)>, error: f32, most: usize) -> Option<Vec<(Blob, f32)>> {
    let mut done = Vec::new();
    while let Some((mut blob, share)) = waiting.pop() {
        if done.len() + waiting.len() >= most {
            return None;
        }
        if blob.spread.y > WIDEST_SPREAD * error {
            let parts = halves(&mut blob.samples, blob.axes.x_axis);
            waiting.extend(parts.map(|samples| (Blob::new(blob.bone, samples.to_vec()), share / 2.0)));
        } else {
            done.push((blob, share));
        }
    }
    (!done.is_empty()).then_some(done)
}

/// The samples below and above their median along an axis.
fn halves<'a, 'b>(samples: &'b mut [&'a Sample], axis: Vec3) -> [&'b mut [&'a Sample]; 2] {
    samples.sort_by(|a, b| a.position.dot(axis).total_cmp(&b.position.dot(axis)));
    samples.split_at_mut(samples.len() / 2).into()
}

fn outer(vector: Vec3) -> Mat3 {
    Mat3::from_cols(vector * vector.x, vector * vector.y, vector * vector.z)
}

/// The eigenvector of the largest eigenvalue, to which a high power of the matrix takes every direction.
fn main_axis(mut matrix: Mat3) -> Option<Vec3> {
    for _ in 0..8 {
        matrix /= matrix.x_axis.x + matrix.y_axis.y + matrix.z_axis.z;
        matrix *= matrix;
    }
    let columns = [matrix.x_axis, matrix.y_axis, matrix.z_axis];
    columns.into_iter().max_by(|a, b| a.length().total_cmp(&b.length()))?.try_normalize()
}
