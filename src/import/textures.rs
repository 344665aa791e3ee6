//! Textures of the formats that name image files, and that divide a material's channels otherwise than glTF does.

use super::images::{EncodedImage, Pixel, repack};
use super::import::Import;
use crate::error::{At, ErrorKind, Result, WarningKind};
use crate::model::{Image, Material, Texture};
use foldhash::{HashMap, HashSet};
use glam::{Affine2, Vec2, Vec3};
use std::collections::hash_map::Entry;
use std::ops::Range;

/// Colours that are stored for display become linear by this power.
const DISPLAY_GAMMA: f32 = 2.2;

/// In a normal map, the mean of blue exceeds those of red and green by at least this. A flat one has 127.
const LEAST_BLUE_EXCESS: i64 = 32;

/// About this many pixels are looked at to tell what an image holds.
const SAMPLED_PIXELS: usize = 4096;

/// In a cut-out, at most one in this many pixels has such an alpha.
const PIXELS_PER_EDGE_PIXEL: usize = 50;
const PARTIAL_ALPHA: Range<usize> = 16..240;
/// Where a cut-out is cut.
pub(super) const CUT_OUT_ALPHA: f32 = 0.5;

/// A material that lacks its map and is darker than the first of these becomes the second.
const DARKEST_STAND_IN: f32 = 0.02;
const STAND_IN_GREY: f32 = 0.6;

/// How two of a file's maps share one of a material's.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Packing {
    ColorAndOpacity,
    RoughnessAndMetal,
    /// The second lets this many 255ths of the light through where its red is full.
    ColorAndTransmission(u8),
}

/// Which of its channels a map is to have elsewhere.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Swizzle {
    /// Red in all of them.
    Red,
    /// A normal's x is in red and its y in this channel, and z follows from those.
    Normal { y: usize },
}

/// What an image's alpha is like.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Alpha {
    Opaque,
    /// Zero throughout, as where a tool has not used the channel.
    Empty,
    /// Clear or opaque, but for edges.
    CutOut,
    Graded,
}

/// Loads textures, and decodes or packs each image once.
#[derive(Default)]
pub(super) struct TextureLoader {
    /// Images by path; `None` for one that could not be read.
    images: HashMap<String, Option<Image>>,
    /// By the addresses of their sources.
    packed: HashMap<(Packing, [Option<usize>; 2]), Image>,
    intensities: HashSet<usize>,
    swizzled: HashMap<(Swizzle, usize), Image>,
    /// The results of [`Self::alpha`] by address, each with the image, which keeps that address its own.
    alphas: HashMap<usize, (Image, Alpha)>,
}

impl TextureLoader {
    pub fn alpha(&mut self, image: &Image) -> Alpha {
        self.alphas.entry(image.address()).or_insert_with(|| (image.clone(), alpha_of(image))).1
    }

    /// Whether an image's file has only a grey channel, with or without alpha.
    pub fn is_intensity(&self, image: &Image) -> bool {
        self.intensities.contains(&image.address())
    }

    pub fn swizzle(&mut self, swizzle: Swizzle, texture: &mut Texture, import: &mut Import) -> Result<()> {
        let moved = move |[pixel, _]: [Pixel; 2]| match swizzle {
            Swizzle::Red => [pixel[0], pixel[0], pixel[0], u8::MAX],
            Swizzle::Normal { y } => {
                let level = Vec2::new(pixel[0].into(), pixel[y].into()) / 127.5 - 1.0;
                [
                    pixel[0],
                    pixel[y],
                    (127.5 * (1.0 + (1.0 - level.length_squared()).max(0.0).sqrt())) as u8,
                    u8::MAX,
                ]
            }
        };
        if swizzle == Swizzle::Red && is_grey(&texture.image) {
            return Ok(());
        }
        texture.image = match self.swizzled.entry((swizzle, texture.image.address())) {
            Entry::Occupied(known) => known.get().clone(),
            Entry::Vacant(new) => {
                new.insert(repack([Some(&texture.image), None], &mut import.budget, moved)?).clone()
            }
        };
        Ok(())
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
        if import.skips_images {
            return Ok(None);
        }
        let mut first_fault = None;
        for name in names {
            let outcome = match self.images.entry(format!("{}{folder}{name}", import.folder)) {
                Entry::Occupied(known) if known.get().is_some() => return Ok(known.get().clone()),
                Entry::Occupied(_) => continue,
                Entry::Vacant(new) => {
                    let outcome = read_image(folder, name, import).map(|(image, is_intensity)| {
                        self.intensities.extend(is_intensity.then(|| image.address()));
                        image
                    });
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

/// An image, and whether its file has no colour channels.
fn read_image(folder: &str, name: &str, import: &mut Import) -> Result<(Image, bool)> {
    let (bytes, name) = import.read_image_in(folder, name)?;
    let opened = EncodedImage::open(bytes, &name, &mut import.budget).at(format_args!("{name:?}"))?;
    let is_intensity = !opened.has_color;
    Ok((opened.decode(&import.budget).at(format_args!("{name:?}"))?, is_intensity))
}

fn pack_images(packing: Packing, images: [Option<&Image>; 2], import: &mut Import) -> Result<Image> {
    match packing {
        Packing::ColorAndOpacity => {
            // A mask is in its image's alpha if that has any, and otherwise is grey.
            let channel = if images[1].is_some_and(|mask| alpha_of(mask) != Alpha::Opaque) { 3 } else { 1 };
            repack(images, &mut import.budget, move |[[red, green, blue, _], mask]: [Pixel; 2]| {
                [red, green, blue, mask[channel]]
            })
        }
        Packing::ColorAndTransmission(most) => {
            repack(images, &mut import.budget, move |[[red, green, blue, alpha], map]| {
                let passing = u32::from(map[0]) * u32::from(most) * u32::from(alpha) / (255 * 255);
                [red, green, blue, alpha - passing as u8]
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
    let excess =
        |&[red, green, blue, _]: &Pixel| i64::from(blue) - i64::from(red.midpoint(green)) - LEAST_BLUE_EXCESS;
    sampled_pixels(image).iter().map(excess).sum::<i64>() >= 0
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

fn alpha_of(image: &Image) -> Alpha {
    let mut counts = [0; 256];
    for pixel in image.pixels().iter().flat_map(|pixels| pixels.pixels()) {
        counts[usize::from(pixel[3])] += 1;
    }
    let (total, partial): (usize, usize) = (counts.iter().sum(), counts[PARTIAL_ALPHA].iter().sum());
    match counts {
        [.., opaque] if opaque == total => Alpha::Opaque,
        [clear, ..] if clear == total => Alpha::Empty,
        _ if partial <= total / PIXELS_PER_EDGE_PIXEL => Alpha::CutOut,
        _ => Alpha::Graded,
    }
}

fn is_grey(image: &Image) -> bool {
    sampled_pixels(image).iter().all(|&[red, green, blue, _]| red == green && red == blue)
}

fn sampled_pixels(image: &Image) -> Vec<Pixel> {
    let Some(pixels) = image.pixels() else { return Vec::new() };
    let (pixels, _) = pixels.as_raw().as_chunks();
    // An odd step does not stay in one column.
    pixels.iter().copied().step_by((pixels.len() / SAMPLED_PIXELS) | 1).collect()
}

/// For a material whose file names a colour map or a glow's, which may be missing. Exporters write black beside the map that
/// takes the colour's place, and white beside that of a glow.
pub(super) fn stand_in_for_maps(material: &mut Material, names_color: bool, names_glow: bool) {
    let lacks_glow = names_glow && material.emissive_map.is_none();
    if lacks_glow {
        material.emissive = Vec3::ZERO;
    }
    let is_black =
        material.base_color_map.is_none() && material.base_color.truncate().max_element() < DARKEST_STAND_IN;
    if is_black && (names_color || lacks_glow) {
        material.base_color = Vec3::splat(STAND_IN_GREY).extend(material.base_color.w);
    }
}
