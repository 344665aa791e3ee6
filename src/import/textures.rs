//! Textures of the formats that name image files, and that divide a material's channels otherwise than glTF does.

use super::images::{EncodedImage, Pixel, repack};
use super::import::Import;
use crate::error::{At, ErrorKind, Result, WarningKind};
use crate::model::{Image, Texture};
use foldhash::HashMap;
use glam::{Affine2, Vec2, Vec3};
use std::collections::hash_map::Entry;

/// Colours that are stored for display become linear by this power.
const DISPLAY_GAMMA: f32 = 2.2;

/// In a normal map, the mean of blue exceeds those of red and green by at least this. A flat one has 127.
const LEAST_BLUE_EXCESS: i64 = 32;

/// About this many pixels are looked at to tell a normal map from a height map.
const SAMPLED_PIXELS: usize = 4096;

/// How two of a file's maps share one of a material's.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Packing {
    ColorAndOpacity,
    RoughnessAndMetal,
}

/// Loads textures, and decodes or packs each image once.
#[derive(Default)]
pub(super) struct TextureLoader {
    /// Images by path; `None` for one that could not be read.
    images: HashMap<String, Option<Image>>,
    /// By the addresses of their sources.
    packed: HashMap<(Packing, [Option<usize>; 2]), Image>,
    /// The results of [`Self::has_alpha`] by address, each with the image, which keeps that address its own.
    alphas: HashMap<usize, (Image, bool)>,
}

impl TextureLoader {
    /// Whether any pixel is less than opaque.
    pub fn has_alpha(&mut self, image: &Image) -> bool {
        let (_, found) =
            self.alphas.entry(image.address()).or_insert_with(|| (image.clone(), has_alpha(image)));
        *found
    }

    /// One texture for two, which is placed as the first of them is; `None` if both are missing.
    pub fn pack(
        &mut self,
        packing: Packing,
        textures: [Option<Texture>; 2],
        import: &mut Import,
    ) -> Result<Option<Texture>> {
        let Some(first) = textures.iter().flatten().next() else { return Ok(None) };
        let images = textures.each_ref().map(|texture| texture.as_ref().map(|texture| &texture.image));
        let key = (packing, images.map(|image| image.map(Image::address)));
        let packed = match self.packed.entry(key) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(new) => new.insert(pack_images(packing, images, import)?),
        };
        Ok(Some(Texture { image: packed.clone(), ..first.clone() }))
    }

    /// The first image among `names` that can be read from `folder`. If none can, a warning gives the first one's
    /// fault.
    pub fn image(&mut self, folder: &str, names: &[&str], import: &mut Import) -> Result<Option<Image>> {
        let mut first_fault = None;
        for name in names {
            let outcome = match self.images.entry(format!("{folder}{name}")) {
                Entry::Occupied(known) if known.get().is_some() => return Ok(known.get().clone()),
                Entry::Occupied(_) => continue,
                Entry::Vacant(new) => {
                    let outcome = read_image(folder, name, import);
                    new.insert(outcome.as_ref().ok().cloned());
                    outcome
                }
            };
            match outcome {
                Ok(image) => return Ok(Some(image)),
                Err(error) if error.kind() == ErrorKind::Limit => return Err(error),
                Err(error) => first_fault = first_fault.or(Some(error)),
            }
        }
        if let Some(fault) = first_fault {
            import.builder.warn(WarningKind::Texture, fault);
        }
        Ok(None)
    }
}

fn read_image(folder: &str, name: &str, import: &mut Import) -> Result<Image> {
    let bytes = import.read_file_in(folder, name)?;
    decode_image(bytes, name, import)
}

pub(super) fn decode_image(bytes: Vec<u8>, name: &str, import: &mut Import) -> Result<Image> {
    let opened = EncodedImage::open(bytes, name, &mut import.budget);
    opened.and_then(|image| image.decode(&import.budget)).at(format_args!("{name:?}"))
}

fn pack_images(packing: Packing, images: [Option<&Image>; 2], import: &mut Import) -> Result<Image> {
    match packing {
        Packing::ColorAndOpacity => {
            // A mask is in its image's alpha if that has any, and otherwise is grey.
            let channel = if images[1].is_some_and(has_alpha) { 3 } else { 1 };
            repack(images, &mut import.budget, |[[red, green, blue, _], mask]: [Pixel; 2]| {
                [red, green, blue, mask[channel]]
            })
        }
        // Grey images are the same in every channel, and one that is packed for glTF keeps its own.
        Packing::RoughnessAndMetal => repack(images, &mut import.budget, |[roughness, metal]| {
            [u8::MAX, roughness[1], metal[2], u8::MAX]
        }),
    }
}

/// Whether an image is mostly blue, as one of tangent-space normals is.
pub(super) fn holds_normals(image: &Image) -> bool {
    let Some(image) = image.pixels() else { return false };
    let pixels: &[Pixel] = image.as_raw().as_chunks().0;
    // An odd step does not stay in one column.
    let sampled = pixels.iter().step_by((pixels.len() / SAMPLED_PIXELS) | 1);
    let excess =
        |&[red, green, blue, _]: &Pixel| i64::from(blue) - i64::from(red.midpoint(green)) - LEAST_BLUE_EXCESS;
    sampled.map(excess).sum::<i64>() >= 0
}

/// The usual match of a Phong exponent to a microfacet roughness.
pub(super) fn roughness_from_phong(exponent: f32) -> f32 {
    (2.0 / (exponent + 2.0)).powf(0.25)
}

pub(super) fn linear_from_display(color: Vec3) -> Vec3 {
    color.max(Vec3::ZERO).powf(DISPLAY_GAMMA).min(Vec3::MAX)
}

/// Takes UVs whose v runs up to those of a mesh, whose v runs down, and back.
pub(super) const FLIP_V: Affine2 = Affine2::from_cols(Vec2::X, Vec2::NEG_Y, Vec2::Y);

fn has_alpha(image: &Image) -> bool {
    image.pixels().is_some_and(|pixels| pixels.pixels().any(|pixel| pixel[3] < u8::MAX))
}
