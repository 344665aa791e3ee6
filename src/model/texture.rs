//! Images, and how materials sample them.

use crate::error::{Result, ensure};
use glam::{Affine2, Vec2, Vec3, Vec4};
use image::RgbaImage;
use std::fmt;
use std::sync::{Arc, LazyLock, OnceLock};

const BYTES_PER_PIXEL: u128 = 4;

/// Pixels for a [`Texture`]. Cheap to clone; clones share one GPU copy.
#[derive(Clone)]
pub struct Image {
    pub(crate) data: Arc<ImageData>,
}

/// Where an image's pixels are.
pub(crate) enum ImageData {
    /// Pixels in memory, which the renderer uploads.
    Pixels(image::RgbaImage),
    #[cfg_attr(not(feature = "ktx2"), expect(dead_code))]
    Compressed(CompressedImage),
    /// The name of a GL texture that the host owns.
    Gl(u32),
    /// The mip levels of an environment, each twice as wide as it is high.
    Radiance { width: u32, levels: Vec<Vec<Vec3>> },
    /// Images of one size, as a texture array.
    Array(Vec<Image>),
}

impl Image {
    /// An image from 8-bit RGBA rows, top row first. The map that uses it decides whether it is sRGB.
    pub fn from_rgba(width: u32, height: u32, pixels: Vec<u8>) -> Result<Self> {
        // The largest width and height would overflow 64 bits.
        let needed = u128::from(width) * u128::from(height) * BYTES_PER_PIXEL;
        let found = pixels.len() as u128;
        ensure!(
            found == needed && needed > 0,
            "a {width}x{height} image needs {needed} bytes, and has {found}"
        );

        let pixels = image::RgbaImage::from_raw(width, height, pixels).unwrap_or_default();
        Ok(Self { data: Arc::new(ImageData::Pixels(pixels)) })
    }

    /// A `GL_TEXTURE_2D` that the host owns and keeps alive. It is sampled with its own parameters,
    /// and must give linear values: use an sRGB format for sRGB data. In WebGL, `Renderer::name_texture` sets the name.
    pub fn from_gl(name: u32) -> Self {
        Self { data: Arc::new(ImageData::Gl(name)) }
    }

    /// The pixels, unless this is a GL texture or an array.
    pub(crate) fn pixels(&self) -> Option<&image::RgbaImage> {
        match &*self.data {
            ImageData::Pixels(pixels) => Some(pixels),
            ImageData::Compressed(compressed) => compressed.pixels(),
            ImageData::Gl(_) | ImageData::Array(_) | ImageData::Radiance { .. } => None,
        }
    }

    /// Tells live images apart.
    pub(crate) fn address(&self) -> usize {
        Arc::as_ptr(&self.data) as usize
    }
}

/// An image equals only its own clones; pixels are not compared.
impl PartialEq for Image {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.data, &other.data)
    }
}

impl fmt::Debug for Image {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &*self.data {
            ImageData::Pixels(pixels) => write!(f, "Image({}x{})", pixels.width(), pixels.height()),
            ImageData::Compressed(image) => write!(f, "Image({}x{}, compressed)", image.width, image.height),
            ImageData::Radiance { width, .. } => write!(f, "Image({width}x{}, radiance)", width / 2),
            ImageData::Gl(name) => write!(f, "Image(GL texture {name})"),
            ImageData::Array(images) => images.fmt(f),
        }
    }
}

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

/// What a compressed image can become. All but `Rgba8` hold 4x4 pixels with alpha in 16 bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum TexelFormat {
    Rgba8,
    Bc3,
    Bc7,
    Etc2,
    Astc,
}

pub(crate) struct CompressedImage {
    pub width: u32,
    pub height: u32,
    /// How many mip levels it has, the full size included.
    pub level_count: u32,
    pub file: Vec<u8>,
    /// Turns one level of `file` into a format.
    pub transcode: fn(file: &[u8], level: u32, format: TexelFormat) -> Result<Vec<u8>>,
    /// If it has only two channels, which of RGBA holds the second.
    pub second_channel: Option<usize>,
    pub decoded: OnceLock<Option<RgbaImage>>,
}

impl CompressedImage {
    pub fn level(&self, level: u32, format: TexelFormat) -> Result<Vec<u8>> {
        (self.transcode)(&self.file, level, format)
    }

    /// The full-size pixels, decoded at first use.
    pub fn pixels(&self) -> Option<&RgbaImage> {
        let decode = || RgbaImage::from_raw(self.width, self.height, self.level(0, TexelFormat::Rgba8).ok()?);
        self.decoded.get_or_init(decode).as_ref()
    }
}
