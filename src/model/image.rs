//! Images. Pixels that can be made again from a file are let go once the GPU has them.

use crate::error::{Result, ensure};
use glam::Vec3;
use image::RgbaImage;
use std::fmt;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

const BYTES_PER_PIXEL: u128 = 4;

/// Pixels for a [`Texture`](crate::Texture). Cheap to clone; clones share one GPU copy.
#[derive(Clone)]
pub struct Image {
    pub(crate) data: Arc<ImageData>,
}

/// Where an image's pixels are.
pub(crate) enum ImageData {
    /// Pixels in memory, which the renderer uploads.
    Pixels(Pixels),
    #[cfg_attr(not(feature = "ktx2"), expect(dead_code))]
    Compressed(CompressedImage),
    /// The name of a GL texture that the host owns.
    Gl(u32),
    /// The mip levels of an environment, each twice as wide as it is high.
    Radiance { width: u32, levels: Vec<Vec<Vec3>> },
    /// Images of one size, as a texture array.
    Array(Vec<Image>),
}

impl ImageData {
    fn own_pixels(&self) -> Option<&Pixels> {
        match self {
            Self::Pixels(pixels) | Self::Compressed(CompressedImage { pixels, .. }) => Some(pixels),
            Self::Gl(_) | Self::Array(_) | Self::Radiance { .. } => None,
        }
    }

    /// Its own pixels, or those of each image of an array.
    pub fn planes(&self) -> impl Iterator<Item = &Pixels> {
        let images = if let Self::Array(images) = self { images.as_slice() } else { &[] };
        images.iter().filter_map(|image| image.data.own_pixels()).chain(self.own_pixels())
    }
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
        Ok(Self { data: Arc::new(ImageData::Pixels(Pixels::new(pixels, None))) })
    }

    /// A `GL_TEXTURE_2D` that the host owns and keeps alive. It is sampled with its own parameters,
    /// and must give linear values: use an sRGB format for sRGB data. In WebGL, `Renderer::name_texture` sets the name.
    pub fn from_gl(name: u32) -> Self {
        Self { data: Arc::new(ImageData::Gl(name)) }
    }

    /// The width and the height in pixels, unless this is a GL texture.
    pub fn size(&self) -> Option<[u32; 2]> {
        self.data.own_pixels().map(|pixels| [pixels.width, pixels.height])
    }

    /// An image whose pixels are let go once they are uploaded, since `origin` can make them again.
    pub(crate) fn from_origin(pixels: RgbaImage, origin: Origin) -> Self {
        Self { data: Arc::new(ImageData::Pixels(Pixels::new(pixels, Some(origin)))) }
    }

    /// The pixels, unless this is a GL texture or an array.
    pub(crate) fn pixels(&self) -> Option<Arc<RgbaImage>> {
        self.data.own_pixels()?.get()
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
            ImageData::Pixels(pixels) => write!(f, "Image({}x{})", pixels.width, pixels.height),
            ImageData::Compressed(image) => write!(f, "Image({}x{}, compressed)", image.width, image.height),
            ImageData::Radiance { width, .. } => write!(f, "Image({width}x{}, radiance)", width / 2),
            ImageData::Gl(name) => write!(f, "Image(GL texture {name})"),
            ImageData::Array(images) => images.fmt(f),
        }
    }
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
    pub file: Arc<[u8]>,
    /// Turns one level of `file` into a format.
    pub transcode: fn(file: &[u8], level: u32, format: TexelFormat) -> Result<Vec<u8>>,
    /// If it has only two channels, which of RGBA holds the second.
    pub second_channel: Option<usize>,
    /// At its full size.
    pub pixels: Pixels,
}

impl CompressedImage {
    pub fn level(&self, level: u32, format: TexelFormat) -> Result<Vec<u8>> {
        (self.transcode)(&self.file, level, format)
    }
}

pub(crate) struct Pixels {
    pub width: u32,
    pub height: u32,
    held: Mutex<Option<Arc<RgbaImage>>>,
    origin: Option<Origin>,
    is_uploaded: AtomicBool,
}

/// What makes pixels again.
pub(crate) struct Origin {
    pub make: Box<dyn Fn() -> Option<RgbaImage> + Send + Sync>,
    /// The images that it reads.
    pub sources: Vec<Image>,
}

impl Pixels {
    pub fn new(pixels: RgbaImage, origin: Option<Origin>) -> Self {
        let (width, height) = pixels.dimensions();
        Self { width, height, held: Mutex::new(Some(Arc::new(pixels))), origin, is_uploaded: false.into() }
    }

    /// They are made at first use.
    #[cfg(feature = "ktx2")]
    pub fn unmade(width: u32, height: u32, origin: Origin) -> Self {
        Self { width, height, held: Mutex::default(), origin: Some(origin), is_uploaded: false.into() }
    }

    fn held(&self) -> MutexGuard<'_, Option<Arc<RgbaImage>>> {
        self.held.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn get(&self) -> Option<Arc<RgbaImage>> {
        let mut held = self.held();
        if held.is_none() {
            *held = (self.origin.as_ref()?.make)().map(Arc::new);
        }
        held.clone()
    }

    pub fn note_upload(&self) {
        self.is_uploaded.store(true, Ordering::Relaxed);
        self.let_go();
    }

    pub fn let_go_if_uploaded(&self) {
        if self.is_uploaded.load(Ordering::Relaxed) {
            self.let_go();
        }
    }

    pub fn let_go(&self) {
        let Some(origin) = &self.origin else { return };
        *self.held() = None;
        for source in origin.sources.iter().flat_map(|source| source.data.planes()) {
            source.let_go();
        }
    }
}
