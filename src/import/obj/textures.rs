//! The texture maps of an MTL file: options, then a file name that may hold spaces.

use super::statements::split_first_word;
use crate::error::{At, Result, WarningKind};
use crate::import::context::Import;
use crate::import::images;
use crate::model::{Image, Texture, TextureWrap};
use foldhash::HashMap;
use glam::{Affine2, Vec2};

/// The options that take several numbers. Every other option takes one word.
const VECTOR_OPTIONS: [&str; 4] = ["-o", "-s", "-t", "-mm"];
const MAX_OPTION_VALUES: usize = 3;

/// Loads textures, and decodes each image once.
#[derive(Default)]
pub(super) struct TextureLoader {
    /// Images by path; `None` for one that could not be read.
    images: HashMap<String, Option<Image>>,
}

impl TextureLoader {
    /// The texture that a map statement names, or `None` with a warning if its image cannot be read.
    pub fn load(&mut self, arguments: &str, folder: &str, import: &mut Import) -> Result<Option<Texture>> {
        let map = TextureMap::parse(arguments);
        let Some(image) = self.image(map.path(folder), import)? else { return Ok(None) };

        let mut texture = Texture::from(image);
        texture.transform = map.transform();
        texture.sampler.wrap = [map.wrap; 2];
        Ok(Some(texture))
    }

    fn image(&mut self, path: String, import: &mut Import) -> Result<Option<Image>> {
        if let Some(image) = self.images.get(&path) {
            return Ok(image.clone());
        }

        let image = read_image(&path, import);
        let image = import.warn_on_error(WarningKind::Texture, image)?;
        self.images.insert(path, image.clone());
        Ok(image)
    }
}

fn read_image(path: &str, import: &mut Import) -> Result<Image> {
    let bytes = import.read_file(path)?;
    images::decode(&bytes, &mut import.budget).at(format_args!("{path:?}"))
}

/// The arguments of a map statement.
struct TextureMap<'a> {
    file_name: &'a str,
    scale: Vec2,
    offset: Vec2,
    wrap: TextureWrap,
}

impl<'a> TextureMap<'a> {
    fn parse(arguments: &'a str) -> Self {
        let mut map = Self { file_name: "", scale: Vec2::ONE, offset: Vec2::ZERO, wrap: TextureWrap::Repeat };

        let mut rest = arguments;
        while let Some((option, after_option)) = split_first_word(rest)
            && option.starts_with('-')
        {
            let (values, after_values) = split_option_values(option, after_option);
            match option {
                "-s" => map.scale = parse_vec2(&values, 1.0),
                "-o" => map.offset = parse_vec2(&values, 0.0),
                "-clamp" if values == ["on"] => map.wrap = TextureWrap::Clamp,
                "-clamp" => map.wrap = TextureWrap::Repeat,
                _ => {}
            }
            rest = after_values;
        }

        map.file_name = rest.trim_matches('"');
        map
    }

    /// The image's path, given the folder of the MTL file.
    fn path(&self, folder: &str) -> String {
        if self.file_name.starts_with('/') {
            self.file_name.into()
        } else {
            format!("{folder}{}", self.file_name)
        }
    }

    fn transform(&self) -> Affine2 {
        // The file's v runs up, and the mesh's down.
        let translation = Vec2::new(self.offset.x, 1.0 - self.scale.y - self.offset.y);
        Affine2::from_scale_angle_translation(self.scale, 0.0, translation)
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
        let is_value = values.is_empty() || word.parse::<f32>().is_ok();
        if !is_value {
            break;
        }
        values.push(word);
        rest = after_word;
    }
    (values, rest)
}

/// The first two values, with `default` for one that is missing or is no number.
fn parse_vec2(values: &[&str], default: f32) -> Vec2 {
    let component = |axis: usize| values.get(axis).and_then(|word| word.parse().ok()).unwrap_or(default);
    Vec2::new(component(0), component(1))
}
