//! The texture maps of an MTL file: options, then a file name that may hold spaces.

use super::statements::split_first_word;
use crate::error::Result;
use crate::import::context::Import;
use crate::import::text::parse_float;
use crate::import::textures::TextureLoader;
use crate::model::{Texture, TextureWrap};

use glam::{Affine2, Vec2};
use image::ImageFormat;

/// The options that take several numbers. Every other option takes one word.
const VECTOR_OPTIONS: [&str; 4] = ["-o", "-s", "-t", "-mm"];
const MAX_OPTION_VALUES: usize = 3;

/// Keeps the search for the end of a file name linear.
const MOST_SPACES_IN_A_NAME: usize = 64;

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

    /// The texture of a map that is named in `folder`, or `None` with a warning if its image cannot be read.
    pub fn load(
        &self,
        folder: &str,
        textures: &mut TextureLoader,
        import: &mut Import,
    ) -> Result<Option<Texture>> {
        let Some(image) = textures.image(folder, &[&self.file_name], import)? else { return Ok(None) };
        let mut texture = Texture::from(image);
        texture.transform = self.transform();
        texture.sampler.wrap = [self.wrap; 2];
        Ok(Some(texture))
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
