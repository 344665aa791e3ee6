//! How materials sample images.

use super::image::Image;
use glam::{Affine2, Vec2, Vec4};
use std::sync::LazyLock;

/// How texels, or mipmap levels, are combined.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Filter {
    /// The closest one is used.
    Nearest,
    /// The closest ones are interpolated.
    Linear,
}

/// What is sampled at texture coordinates outside 0 to 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum TextureWrap {
    /// The image again.
    Repeat,
    /// The image again, mirrored each time.
    Mirror,
    /// The image's edge.
    Clamp,
}

/// Filtering and wrapping. The default is trilinear and repeats.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Sampler {
    /// The filter for when texels are larger than pixels.
    pub magnify: Filter,
    /// The filter for when texels are smaller than pixels.
    pub minify: Filter,
    /// The filter between mipmap levels; `None` uses the full-size image alone.
    pub mipmap: Option<Filter>,
    /// The wrapping along u and along v.
    pub wrap: [TextureWrap; 2],
}

impl Default for Sampler {
    fn default() -> Self {
        Self {
            magnify: Filter::Linear,
            minify: Filter::Linear,
            mipmap: Some(Filter::Linear),
            wrap: [TextureWrap::Repeat; 2],
        }
    }
}

/// An image as one map of a material.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Texture {
    /// The pixels.
    pub image: Image,
    /// Filtering and wrapping.
    pub sampler: Sampler,
    /// Which of the mesh's UV sets to use: 0 or 1.
    pub uv_set: usize,
    /// The transform that is applied to the UVs.
    pub transform: Affine2,
}

impl From<Image> for Texture {
    fn from(image: Image) -> Self {
        Self { image, sampler: Sampler::default(), uv_set: 0, transform: Affine2::IDENTITY }
    }
}

impl Texture {
    /// The nearest texel as linear values. It is white where the image has no pixels.
    pub(crate) fn sample(&self, uv: Vec2, is_srgb: bool) -> Vec4 {
        static LINEAR: LazyLock<[f32; 256]> =
            LazyLock::new(|| std::array::from_fn(|byte| srgb_to_linear(byte as f32 / 255.0)));
        let Some(pixels) = self.image.pixels() else { return Vec4::ONE };
        let placed = self.transform.transform_point2(uv);
        let texel = |axis: usize, count: u32| {
            let wrapped = match self.sampler.wrap[axis] {
                TextureWrap::Repeat => placed[axis].rem_euclid(1.0),
                TextureWrap::Mirror => 1.0 - (placed[axis].rem_euclid(2.0) - 1.0).abs(),
                TextureWrap::Clamp => placed[axis],
            };
            ((wrapped * count as f32) as u32).min(count - 1)
        };
        let bytes = pixels.get_pixel(texel(0, pixels.width()), texel(1, pixels.height())).0;
        let plain = Vec4::from(bytes.map(f32::from)) / 255.0;
        if is_srgb { Vec4::from(bytes.map(|byte| LINEAR[usize::from(byte)])).with_w(plain.w) } else { plain }
    }
}

pub(crate) fn srgb_to_linear(value: f32) -> f32 {
    if value <= 0.04045 { value / 12.92 } else { ((value + 0.055) / 1.055).powf(2.4) }
}

pub(crate) fn linear_to_srgb(value: f32) -> f32 {
    if value <= 0.0031308 { value * 12.92 } else { 1.055 * value.powf(1.0 / 2.4) - 0.055 }
}

/// One of a material's texture slots.
pub(crate) struct MaterialMap<'a> {
    pub texture: Option<&'a Texture>,
    /// Whether the slot holds sRGB colours instead of linear data.
    pub is_srgb: bool,
}
