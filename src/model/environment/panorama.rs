//! Equirectangular images. The top row is +y, the middle of the image +x, and three quarters across is +z, as in three.js.

use glam::{Vec3, Vec3A};
use std::f32::consts::{PI, TAU};

pub(super) struct Panorama {
    pub width: usize,
    pub height: usize,
    pub texels: Vec<Vec3A>,
}

/// The direction at a place of the image, which runs from 0 to 1 both ways.
pub(super) fn direction_at(u: f32, v: f32) -> Vec3 {
    let (sin_u, cos_u) = (u * TAU).sin_cos();
    let (sin_v, cos_v) = (v * PI).sin_cos();
    Vec3::new(-cos_u * sin_v, cos_v, -sin_u * sin_v)
}

/// The middle of one of `count` texels, from 0 to 1.
pub(super) fn middle(index: usize, count: usize) -> f32 {
    (index as f32 + 0.5) / count as f32
}

impl Panorama {
    /// An image twice as wide as it is high, of what `light` gives for each direction.
    pub(super) fn from_fn(width: usize, light: impl Fn(Vec3) -> Vec3) -> Self {
        let height = width / 2;
        let texel = |index: usize| {
            light(direction_at(middle(index % width, width), middle(index / width, height))).into()
        };
        Self { width, height, texels: (0..width * height).map(texel).collect() }
    }

    pub(super) fn row(&self, y: usize) -> &[Vec3A] {
        &self.texels[y * self.width..][..self.width]
    }

    /// The image at another width and half that height. Under a tent filter, a small sun keeps its energy and its place.
    pub(super) fn resized(&self, width: usize) -> Self {
        let height = width / 2;
        let wrapped = |(x, share): (isize, f32)| (x.rem_euclid(self.width as isize) as usize, share);
        let clamped = |(y, share): (isize, f32)| (y.clamp(0, self.height as isize - 1) as usize, share);
        let columns: Vec<Vec<_>> =
            (0..width).map(|x| tent(x, width, self.width).map(wrapped).collect()).collect();
        let mut texels = Vec::with_capacity(width * height);
        for y in 0..height {
            let rows: Vec<_> = tent(y, height, self.height).map(clamped).collect();
            for column in &columns {
                let mut sum = Vec3A::ZERO;
                for &(row, row_share) in &rows {
                    sum +=
                        row_share * column.iter().map(|&(x, share)| self.row(row)[x] * share).sum::<Vec3A>();
                }
                texels.push(sum);
            }
        }
        Self { width, height, texels }
    }
}

/// The old texels under a tent around one of `count` new ones, each with its share. Those beyond the edges are included.
fn tent(index: usize, count: usize, old_count: usize) -> impl Iterator<Item = (isize, f32)> {
    let center = middle(index, count) * old_count as f32 - 0.5;
    let radius = (old_count as f32 / count as f32).max(1.0);
    let covered = (center - radius).ceil() as isize..=(center + radius).floor() as isize;
    let height = move |old: isize| (radius - (old as f32 - center).abs()).max(0.0);
    let total: f32 = covered.clone().map(height).sum();
    covered.map(move |old| (old, height(old) / total))
}
