//! An image of the surroundings, blurred once for each roughness.

use super::blur::blurred;
use super::panorama::Panorama;
use super::studio::studio_light;
use crate::error::{Result, ensure};
use crate::model::texture::{Image, ImageData};
use glam::{Vec3, Vec3A};
use std::sync::{Arc, LazyLock};

/// The width of the sharpest level.
pub(crate) const ENVIRONMENT_WIDTH: usize = 512;

/// The index of the level for a roughness of 1: `RIGL_ROUGHEST_LEVEL` in GLSL.
const ROUGHEST_LEVEL: usize = 4;

/// A level is blurred from an image of half its width, but of no less than this.
const LEAST_SOURCE_WIDTH: usize = 32;

/// The largest half float.
const BRIGHTEST: f32 = 65_504.0;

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
