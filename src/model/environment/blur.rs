//! Blurs a panorama by a GGX highlight that is seen head-on (Karis, 2013).
//!
//! The sum runs over every texel that matters, so it has no noise. All texels of a row share their weights.

use super::panorama::{Panorama, direction_at, middle};
use glam::Vec3A;
use std::f32::consts::PI;

/// Directions with less than this share of the highlight's peak are left out.
const FAINTEST_SHARE: f32 = 0.005;

struct Tap {
    row: usize,
    column: usize,
    weight: f32,
}

/// `width` is a multiple of the source's, which is a power of two.
pub(super) fn blurred(source: &Panorama, width: usize, roughness: f32) -> Panorama {
    let height = width / 2;
    let ratio = width / source.width;
    let directions = Panorama::from_fn(source.width, |direction| direction);

    let mut texels = vec![Vec3A::ZERO; width * height];
    for (y, row) in texels.chunks_mut(width).enumerate() {
        for first in 0..ratio {
            let normal = direction_at(middle(first, width), middle(y, height));
            for tap in taps_around(normal.into(), &directions, roughness) {
                let (before, from_tap) = source.row(tap.row).split_at(tap.column);
                for (texel, &light) in
                    row[first..].iter_mut().step_by(ratio).zip(from_tap.iter().chain(before))
                {
                    *texel += light * tap.weight;
                }
            }
        }
    }
    Panorama { width, height, texels }
}

/// The texels of the highlight around `normal`, with weights that sum to 1.
fn taps_around(normal: Vec3A, directions: &Panorama, roughness: f32) -> Vec<Tap> {
    let alpha_squared = roughness.powi(4);
    let mut taps = Vec::new();
    for row in 0..directions.height {
        let solid_angle = (middle(row, directions.height) * PI).sin();
        for (column, direction) in directions.row(row).iter().enumerate() {
            let cosine = direction.dot(normal);
            // The first factor is the squared cosine of the halfway vector.
            let spread = (1.0 + cosine) / 2.0 * (alpha_squared - 1.0) + 1.0;
            let share = (alpha_squared / spread) * (alpha_squared / spread) * cosine;
            if share > FAINTEST_SHARE {
                taps.push(Tap { row, column, weight: share * solid_angle });
            }
        }
    }

    let total: f32 = taps.iter().map(|tap| tap.weight).sum();
    for tap in &mut taps {
        tap.weight /= total;
    }
    taps
}
