//! Decodes PNG, JPEG, WebP, BMP, TGA, TIFF, GIF, DDS and KTX2 within the limits, and repacks their channels.

use super::budget::Budget;
use super::image_search::EXTENSIONS;
use super::ktx2;
use super::paths::has_extension;
use crate::error::{Error, ErrorKind, Result, ensure};
use crate::model::{Image, MemoryBudget, Origin};
use crate::pose::{JobPool, run_jobs};
use image::{ColorType, DynamicImage, ImageDecoder, ImageFormat, ImageReader, RgbaImage};
use std::io::Cursor;

/// The memory that a decoder may use however little of the budget remains, so that it can read a header.
const MIN_DECODER_BYTES: usize = 1 << 20;
pub(super) const RGBA8_PIXEL_BYTES: usize = 4;
/// JPEG and WebP decoders hold whole planes of coefficients or samples beside their result.
const PLANE_BYTES_PER_PIXEL: usize = 8;
/// BMP, DDS and TGA pack no more than this, even in runs. A header that claims more is damaged.
const MOST_PIXELS_PER_PLAIN_BYTE: usize = 256;
const STEPS_PER_REPACKED_PIXEL: u64 = 10;
const KTX2_SIGNATURE: &[u8] = b"\xabKTX 20\xbb";

/// Whether a file is of a kind that is read, and not, say, Photoshop's.
pub(super) fn is_image(bytes: &[u8], name: &str) -> bool {
    has_extension(name, &EXTENSIONS)
        || image::guess_format(bytes).is_ok_and(|format| format.reading_enabled())
}

/// An image whose header has been read, and whose pixels have been charged to the budget.
pub(super) struct EncodedImage {
    bytes: Vec<u8>,
    /// `None` for KTX2.
    format: Option<ImageFormat>,
    width: u32,
    height: u32,
    pub has_color: bool,
    /// What decoding takes beside the result.
    working_bytes: usize,
}

impl EncodedImage {
    /// Allocates no pixel. `name` gives the format of an image that has no signature, as TGA has none.
    pub fn open(bytes: Vec<u8>, name: &str, budget: &mut Budget) -> Result<Self> {
        if bytes.starts_with(KTX2_SIGNATURE) {
            let (width, height) = ktx2::read_size(&bytes)?;
            let pixel_count = check_size(width, height, budget)?;
            budget.bytes.spend_each(pixel_count, RGBA8_PIXEL_BYTES)?;
            let working_bytes = pixel_count.saturating_mul(RGBA8_PIXEL_BYTES);
            return Ok(Self { bytes, format: None, width, height, has_color: true, working_bytes });
        }

        let format = image::guess_format(&bytes).or_else(|_| ImageFormat::from_path(name));
        let format = format.map_err(|_| {
            Error::invalid("it is no PNG, JPEG, WebP, BMP, TGA, TIFF, GIF, DDS or KTX2 image")
        })?;

        let ((width, height), color) = if format == ImageFormat::Dds {
            let size = open_dds(&bytes)?.main_size();
            ((size.width, size.height), ColorType::Rgba8)
        } else {
            let decoder = open_decoder(&bytes, format, budget.bytes.remaining())?;
            (decoder.dimensions(), decoder.color_type())
        };
        let pixel_count = check_size(width, height, budget)?;
        let is_plain = matches!(format, ImageFormat::Bmp | ImageFormat::Dds | ImageFormat::Tga);
        ensure!(
            !is_plain || pixel_count / MOST_PIXELS_PER_PLAIN_BYTE <= bytes.len(),
            "{} bytes cannot hold {width}x{height} pixels",
            bytes.len()
        );
        budget.bytes.spend_each(pixel_count, RGBA8_PIXEL_BYTES)?;
        let working_bytes = pixel_count.saturating_mul(working_bytes_per_pixel(format, color));
        Ok(Self { bytes, format: Some(format), width, height, has_color: color.has_color(), working_bytes })
    }

    pub fn decode(self, budget: &Budget) -> Result<Image> {
        budget.bytes.borrow(self.working_bytes)?;
        self.decode_within(budget.bytes.remaining())
    }

    /// Decodes some images at once, if there is a pool and they fit the budget together.
    pub fn decode_all(
        images: Vec<Self>,
        pool: Option<&dyn JobPool>,
        budget: &Budget,
    ) -> Result<Vec<Result<Image>>> {
        let working_bytes = images.iter().map(|image| image.working_bytes).fold(0, usize::saturating_add);
        if pool.is_none() || budget.bytes.check(working_bytes).is_err() {
            return Ok(images.into_iter().map(|image| image.decode(budget)).collect());
        }
        budget.bytes.borrow(working_bytes)?;
        let (count, most_bytes) = (images.len(), budget.bytes.remaining());
        let mut decoded = Vec::from_iter(images.iter().map(|_| None));
        let mut jobs = Vec::from_iter(images.into_iter().zip(&mut decoded));
        jobs.sort_by_key(|(image, _)| image.bytes.len());
        run_jobs(
            pool,
            count,
            || jobs.pop(),
            |(image, decoded)| *decoded = Some(image.decode_within(most_bytes)),
        );
        Ok(decoded.into_iter().flatten().collect())
    }

    fn decode_within(self, most_bytes: usize) -> Result<Image> {
        let Some(format) = self.format else { return ktx2::read_image(self.bytes) };
        let (bytes, width, height) = (self.bytes.into_boxed_slice(), self.width, self.height);
        let decode = move || {
            let pixels = if format == ImageFormat::Dds {
                decode_dds(&bytes)?
            } else {
                let decoder = open_decoder(&bytes, format, most_bytes)?;
                DynamicImage::from_decoder(decoder).map_err(Error::invalid)?.into_rgba8().into_raw()
            };
            RgbaImage::from_raw(width, height, pixels)
                .filter(|pixels| !pixels.is_empty())
                .ok_or_else(|| Error::invalid("it has no pixels"))
        };
        Ok(Image::from_origin(
            decode()?,
            Origin { make: Box::new(move || decode().ok()), sources: Vec::new() },
        ))
    }
}

/// Returns the number of pixels.
pub(super) fn check_size(width: u32, height: u32, budget: &Budget) -> Result<usize> {
    if width.max(height) > budget.image_size {
        let cause =
            format!("{width}x{height} is past the limit of {} in `Limits::image_size`", budget.image_size);
        return Err(Error::new(ErrorKind::Limit, cause));
    }
    Ok((width as usize).saturating_mul(height as usize))
}

fn working_bytes_per_pixel(format: ImageFormat, color: ColorType) -> usize {
    if format == ImageFormat::Tiff {
        return 2 * usize::from(color.bytes_per_pixel());
    }
    let before_conversion = if color == ColorType::Rgba8 { 0 } else { color.bytes_per_pixel().into() };
    let has_planes = matches!(format, ImageFormat::Jpeg | ImageFormat::WebP | ImageFormat::Gif);
    if has_planes { PLANE_BYTES_PER_PIXEL } else { before_conversion }
}

fn open_decoder<'a>(
    bytes: &'a [u8],
    format: ImageFormat,
    most_bytes: usize,
) -> Result<impl ImageDecoder + use<'a>> {
    let mut limits = image::Limits::default();
    limits.max_alloc = Some(most_bytes.max(MIN_DECODER_BYTES) as u64);

    let mut reader = ImageReader::with_format(Cursor::new(bytes), format);
    reader.limits(limits);
    reader.into_decoder().map_err(Error::invalid)
}

/// `image` reads only three of the compressed kinds of DDS, and none of the plain ones.
fn open_dds(bytes: &[u8]) -> Result<dds::Decoder<Cursor<&[u8]>>> {
    let options = dds::header::ParseOptions::new_permissive(Some(bytes.len() as u64));
    dds::Decoder::new_with_options(Cursor::new(bytes), &options).map_err(Error::invalid)
}

/// The first surface, at its full size.
fn decode_dds(bytes: &[u8]) -> Result<Vec<u8>> {
    let mut decoder = open_dds(bytes)?;
    let size = decoder.main_size();
    let mut pixels = vec![0; size.pixels() as usize * RGBA8_PIXEL_BYTES];
    let surface = dds::ImageViewMut::new(&mut pixels, size, dds::ColorFormat::RGBA_U8);
    decoder
        .read_surface(surface.ok_or_else(|| Error::invalid("it has no pixels"))?)
        .map_err(Error::invalid)?;
    Ok(pixels)
}

pub(super) type Pixel = [u8; 4];

/// An image as wide and as high as the larger of two, whose pixels are what `combine` makes of theirs. A missing
/// image is white.
pub(super) fn repack(
    images: [Option<&Image>; 2],
    budget: &mut Budget,
    combine: impl Fn([Pixel; 2]) -> Pixel + Send + Sync + 'static,
) -> Result<Image> {
    let planes = || images.into_iter().flatten().flat_map(|image| image.data.planes());
    let width = planes().map(|source| source.width).max().unwrap_or(1);
    let height = planes().map(|source| source.height).max().unwrap_or(1);
    budget.bytes.spend_each(width as usize * height as usize, RGBA8_PIXEL_BYTES)?;
    budget.work.spend(u64::from(width) * u64::from(height) * STEPS_PER_REPACKED_PIXEL)?;

    let kept = images.map(Option::<&Image>::cloned);
    let make = move || {
        let sources = kept.each_ref().map(|image| image.as_ref().and_then(Image::pixels));
        RgbaImage::from_fn(width, height, |x, y| {
            let nearest = |source: &RgbaImage| {
                source.get_pixel(rescale(x, width, source.width()), rescale(y, height, source.height())).0
            };
            combine(sources.each_ref().map(|source| source.as_deref().map_or([u8::MAX; 4], nearest))).into()
        })
    };
    let sources = images.into_iter().flatten().cloned().collect();
    Ok(Image::from_origin(make(), Origin { make: Box::new(move || Some(make())), sources }))
}

/// The place among `to` pixels that matches `place` among `from`.
fn rescale(place: u32, from: u32, to: u32) -> u32 {
    if from == to { place } else { (u64::from(place) * u64::from(to) / u64::from(from)) as u32 }
}
