//! The texture maps of an MTL file: options, then a file name that may hold spaces.

use super::numbers::parse_float;
use super::statements::split_first_word;
use crate::error::{At, Result, WarningKind};
use crate::import::context::Import;
use crate::import::images::EncodedImage;
use crate::import::repack::{Pixel, repack};
use crate::model::{Image, Texture, TextureWrap};
use foldhash::HashMap;
use glam::{Affine2, Vec2};
use image::ImageFormat;
use std::collections::hash_map::Entry;

/// The options that take several numbers. Every other option takes one word.
const VECTOR_OPTIONS: [&str; 4] = ["-o", "-s", "-t", "-mm"];
const MAX_OPTION_VALUES: usize = 3;

/// Keeps the search for the end of a file name linear.
const MOST_SPACES_IN_A_NAME: usize = 64;

/// In a normal map, the mean of blue exceeds those of red and green by at least this. A flat one has 127.
const LEAST_BLUE_EXCESS: i64 = 32;

/// About this many pixels are looked at to tell a normal map from a height map.
const SAMPLED_PIXELS: usize = 4096;

/// How two of MTL's maps share one of a material's.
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
}

impl TextureLoader {
    /// The texture of a map that is named in `folder`, or `None` with a warning if its image cannot be read.
    pub fn load(&mut self, map: &TextureMap, folder: &str, import: &mut Import) -> Result<Option<Texture>> {
        let Some(image) = self.image(folder, &map.file_name, import)? else { return Ok(None) };
        let mut texture = Texture::from(image);
        texture.transform = map.transform();
        texture.sampler.wrap = [map.wrap; 2];
        Ok(Some(texture))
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

    fn image(&mut self, folder: &str, name: &str, import: &mut Import) -> Result<Option<Image>> {
        let path = format!("{folder}{name}");
        if let Some(image) = self.images.get(&path) {
            return Ok(image.clone());
        }

        let image = read_image(folder, name, import);
        let image = import.warn_on_error(WarningKind::Texture, image)?;
        self.images.insert(path, image.clone());
        Ok(image)
    }
}

fn read_image(folder: &str, name: &str, import: &mut Import) -> Result<Image> {
    let bytes = import.read_file_in(folder, name)?;
    let opened = EncodedImage::open(bytes, name, &mut import.budget);
    opened.and_then(|image| image.decode(&import.budget)).at(format_args!("{name:?}"))
}

fn pack_images(packing: Packing, images: [Option<&Image>; 2], import: &mut Import) -> Result<Image> {
    match packing {
        Packing::ColorAndOpacity => {
            // A mask is in its image's alpha if that has any, and otherwise is grey.
            let mask = images[1].and_then(Image::pixels);
            let has_alpha = mask.is_some_and(|mask| mask.pixels().any(|pixel| pixel[3] < u8::MAX));
            let channel = if has_alpha { 3 } else { 1 };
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

/// The arguments of a map statement.
pub(super) struct TextureMap {
    pub file_name: String,
    pub bump_scale: f32,
    scale: Vec2,
    offset: Vec2,
    wrap: TextureWrap,
}

impl TextureMap {
    pub fn parse(arguments: &str) -> Self {
        let mut map = Self {
            file_name: String::new(),
            bump_scale: 1.0,
            scale: Vec2::ONE,
            offset: Vec2::ZERO,
            wrap: TextureWrap::Repeat,
        };

        let (file_name, after_name) = split_file_name(map.take_options(arguments));
        // The added word stands where a file name would.
        map.take_options(&format!("{after_name} end"));
        map.file_name = file_name.trim_matches('"').into();
        map
    }

    /// Applies the options at the start of `text`, and returns what follows them.
    fn take_options<'a>(&mut self, mut text: &'a str) -> &'a str {
        while let Some((option, after_option)) = split_first_word(text)
            && option.starts_with('-')
        {
            let (values, after_values) = split_option_values(option, after_option);
            match option {
                "-s" => self.scale = parse_vec2(&values, 1.0),
                "-o" => self.offset = parse_vec2(&values, 0.0),
                "-bm" => self.bump_scale = parse_vec2(&values, 1.0).x,
                "-clamp" if values == ["on"] => self.wrap = TextureWrap::Clamp,
                "-clamp" => self.wrap = TextureWrap::Repeat,
                _ => {}
            }
            text = after_values;
        }
        text
    }

    fn transform(&self) -> Affine2 {
        // The file's v runs up, and the mesh's down.
        let translation = Vec2::new(self.offset.x, 1.0 - self.scale.y - self.offset.y);
        Affine2::from_scale_angle_translation(self.scale, 0.0, translation)
    }
}

/// A file name, and the options or the comment that Maya and others write after it.
fn split_file_name(text: &str) -> (&str, &str) {
    let ends_name = |&(space, _): &(usize, &str)| {
        text[space..].trim_start().starts_with(['-', '#'])
            && ImageFormat::from_path(text[..space].trim_matches('"')).is_ok()
    };
    match text.match_indices(char::is_whitespace).take(MOST_SPACES_IN_A_NAME).find(ends_name) {
        Some((space, _)) => (&text[..space], text[space..].trim_start()),
        None => (text, ""),
    }
}

/// The values of `option` at the start of `text`, and the text after them. The last word is never a value,
/// since the file name needs it.
fn split_option_values<'a>(option: &str, text: &'a str) -> (Vec<&'a str>, &'a str) {
    let max_values = if VECTOR_OPTIONS.contains(&option) { MAX_OPTION_VALUES } else { 1 };

    let mut values = Vec::new();
    let mut rest = text;
    while let Some((word, after_word)) = split_first_word(rest)
        && values.len() < max_values
    {
        let is_value = values.is_empty() || parse_float(word).is_ok();
        if !is_value {
            break;
        }
        values.push(word);
        rest = after_word;
    }
    (values, rest)
}

/// The first two values, with `default` for one that is missing or is no finite number.
fn parse_vec2(values: &[&str], default: f32) -> Vec2 {
    let finite = |word: &&str| parse_float(word).ok().filter(|value| value.is_finite());
    let component = |axis: usize| values.get(axis).and_then(finite).unwrap_or(default);
    Vec2::new(component(0), component(1))
}
