//! An image of the surroundings, blurred once for each roughness.
//!
//! Images are equirectangular: the top row is +y, the middle +x, and three quarters across is +z, as in three.js. The blur
//! is a GGX highlight that is seen head-on (Karis, 2013). It sums every texel that matters, so it has no noise.

use crate::error::{Result, ensure};
use crate::model::{Image, ImageData};
use glam::{Vec2, Vec3, Vec3A};
use std::f32::consts::{PI, TAU};
use std::sync::{Arc, LazyLock};

/// The width of the sharpest level.
pub(crate) const ENVIRONMENT_WIDTH: usize = 512;
/// The index of the level for a roughness of 1: `RIGL_ROUGHEST_LEVEL` in GLSL.
const ROUGHEST_LEVEL: usize = 4;
/// A level is blurred from an image of half its width, but of no less than this.
const LEAST_SOURCE_WIDTH: usize = 32;
/// The largest half float.
const BRIGHTEST: f32 = 65_504.0;
const FLOOR: Vec3 = Vec3::new(0.2, 0.19, 0.18);
const WALLS: Vec3 = Vec3::new(0.27, 0.28, 0.3);
/// The edge of a soft box fades over this share of its half size.
const EDGE: f32 = 0.25;
/// Directions with less than this share of the highlight's peak are left out.
const FAINTEST_SHARE: f32 = 0.005;

/// Light from all around, for [`Lighting::environment`](crate::Lighting::environment). Cheap to clone, and needs no GL.
///
/// [`Renderer::environment_from_cube_map`](crate::Renderer::environment_from_cube_map) makes one from a GL texture.
#[derive(Clone, Debug, PartialEq)]
pub struct Environment {
    pub(crate) image: Image,
}

impl Environment {
    /// A grey room with soft lights, for a character that faces +z.
    pub fn studio() -> Self {
        static STUDIO: LazyLock<Environment> =
            LazyLock::new(|| Environment::from_panorama(&Panorama::from_fn(ENVIRONMENT_WIDTH, studio_light)));
        STUDIO.clone()
    }

    /// From the linear colours of an equirectangular image, top row first. Its middle lies along +x.
    pub fn from_pixels(width: u32, height: u32, pixels: &[Vec3]) -> Result<Self> {
        let needed = u64::from(width) * u64::from(height);
        let found = pixels.len() as u64;
        ensure!(needed > 0, "the image is {width}x{height}, and so has no pixels");
        ensure!(found == needed, "a {width}x{height} image needs {needed} pixels, and has {found}");

        // What is negative or NaN counts as black.
        let storable = |pixel: &Vec3| {
            Vec3A::from(pixel.map(|channel| if channel > 0.0 { channel.min(f32::MAX / 2.0) } else { 0.0 }))
        };
        let texels = pixels.iter().map(storable).collect();
        Ok(Self::from_panorama(&Panorama { width: width as usize, height: height as usize, texels }))
    }

    fn from_panorama(panorama: &Panorama) -> Self {
        let mut levels = vec![panorama.resized(ENVIRONMENT_WIDTH)];
        for level in 1..=ROUGHEST_LEVEL {
            let width = ENVIRONMENT_WIDTH >> level;
            let source = levels[0].resized((width / 2).max(LEAST_SOURCE_WIDTH));
            levels.push(blurred(&source, width, level as f32 / ROUGHEST_LEVEL as f32));
        }

        let stored = |level: Panorama| {
            level.texels.iter().map(|texel| texel.min(Vec3A::splat(BRIGHTEST)).into()).collect()
        };
        let data = ImageData::Radiance {
            width: ENVIRONMENT_WIDTH as u32,
            levels: levels.into_iter().map(stored).collect(),
        };
        Self { image: Image { data: Arc::new(data) } }
    }
}

struct SoftBox {
    towards: Vec3,
    /// The tangents of half its width and height.
    half_size: Vec2,
    color: Vec3,
}

/// The key light, the fill, and two rim lights, for a subject that faces +z.
const SOFT_BOXES: [SoftBox; 4] = [
    SoftBox {
        towards: Vec3::new(-0.45, 0.6, 0.66),
        half_size: Vec2::new(0.34, 0.28),
        color: Vec3::new(3.6, 3.45, 3.2),
    },
    SoftBox {
        towards: Vec3::new(0.85, 0.15, 0.5),
        half_size: Vec2::new(0.25, 0.5),
        color: Vec3::new(2.0, 2.1, 2.3),
    },
    SoftBox {
        towards: Vec3::new(0.3, 0.35, -0.9),
        half_size: Vec2::new(0.55, 0.25),
        color: Vec3::new(3.4, 3.5, 3.7),
    },
    SoftBox {
        towards: Vec3::new(-0.8, 0.25, -0.5),
        half_size: Vec2::new(0.15, 0.5),
        color: Vec3::splat(2.5),
    },
];

/// The light that comes from a unit direction.
fn studio_light(direction: Vec3) -> Vec3 {
    let room = FLOOR.lerp(WALLS, (0.5 + 3.0 * direction.y).clamp(0.0, 1.0));
    room + SOFT_BOXES.iter().map(|lamp| lamp.color * lamp.coverage(direction)).sum::<Vec3>()
}

impl SoftBox {
    fn coverage(&self, direction: Vec3) -> f32 {
        let axis = self.towards.normalize();
        let across = Vec3::Y.cross(axis).normalize();
        let depth = direction.dot(axis);
        if depth <= 0.0 {
            return 0.0;
        }
        let place = Vec2::new(direction.dot(across), direction.dot(axis.cross(across))) / depth;
        ((1.0 - place.abs() / self.half_size) / EDGE).clamp(Vec2::ZERO, Vec2::ONE).element_product()
    }
}

struct Panorama {
    pub width: usize,
    pub height: usize,
    pub texels: Vec<Vec3A>,
}

/// The direction at a place of the image, which runs from 0 to 1 both ways.
fn direction_at(u: f32, v: f32) -> Vec3 {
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
    fn resized(&self, width: usize) -> Self {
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

struct Tap {
    row: usize,
    column: usize,
    weight: f32,
}

/// `width` is a multiple of the source's, which is a power of two.
fn blurred(source: &Panorama, width: usize, roughness: f32) -> Panorama {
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
