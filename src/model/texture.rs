//! Images, and how materials sample them.

use crate::error::{Result, ensure};
use glam::Affine2;
use std::sync::Arc;

/// Pixels for a [`Texture`]. Cheap to clone; clones share one GPU copy.
#[derive(Clone)]
pub struct Image(pub(crate) Arc<ImageData>);

pub(crate) enum ImageData {
    Pixels(image::RgbaImage),
    Gl(u32),
    /// Images of one size, as a texture array.
    Layers(Vec<Image>),
}

impl Image {
    /// An image from 8-bit RGBA rows, top row first. The map that uses it decides whether it is sRGB.
    pub fn from_rgba(width: u32, height: u32, pixels: Vec<u8>) -> Result<Self> {
        let (found, needed) = (pixels.len() as u128, u128::from(width) * u128::from(height) * 4);
        ensure!(
            found == needed && needed > 0,
            "a {width}x{height} image needs {needed} bytes, and has {found}"
        );
        let pixels = image::RgbaImage::from_raw(width, height, pixels).unwrap_or_default();
        Ok(Self(Arc::new(ImageData::Pixels(pixels))))
    }

    /// A `GL_TEXTURE_2D` that the host owns and keeps alive. It is sampled with its own parameters,
    /// and must give linear values: use an sRGB format for sRGB data.
    pub fn from_gl(name: u32) -> Self {
        Self(Arc::new(ImageData::Gl(name)))
    }
}

impl PartialEq for Image {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl std::fmt::Debug for Image {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match &*self.0 {
            ImageData::Pixels(pixels) => write!(f, "Image({}x{})", pixels.width(), pixels.height()),
            ImageData::Gl(name) => write!(f, "Image(GL texture {name})"),
            ImageData::Layers(layers) => layers.fmt(f),
        }
    }
}

/// How texels, or mipmap levels, are combined.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Filter {
    /// The closest one.
    Nearest,
    /// A weighted mean.
    Linear,
}

/// What lies outside 0 to 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum TextureWrap {
    /// The image again.
    Repeat,
    /// The image again, mirrored each time.
    Mirror,
    /// The edge.
    Clamp,
}

/// Filtering and wrapping. The default is trilinear and repeats.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Sampler {
    /// When texels are larger than pixels.
    pub magnify: Filter,
    /// When they are smaller.
    pub minify: Filter,
    /// Between mipmap levels; `None` uses the full-size image alone.
    pub mipmap: Option<Filter>,
    /// Along u and v.
    pub wrap: [TextureWrap; 2],
}

impl Default for Sampler {
    fn default() -> Self {
        let linear = Filter::Linear;
        Self { magnify: linear, minify: linear, mipmap: Some(linear), wrap: [TextureWrap::Repeat; 2] }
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
    /// Applied to the UVs.
    pub transform: Affine2,
}

impl From<Image> for Texture {
    fn from(image: Image) -> Self {
        Self { image, sampler: Sampler::default(), uv_set: 0, transform: Affine2::IDENTITY }
    }
}
