//! The materials of MTL libraries, with their texture maps. Whatever is wrong with them is a warning.

use super::statements::{MaterialNames, number_words, split_first_word, split_keyword, statements};
use crate::error::{At, Result, WarningKind, ensure};
use crate::handle::MaterialId;
use crate::import::import::Import;
use crate::import::paths::folder_of;
use crate::import::text::{self, parse_float};
use crate::import::textures::{
    Alpha, CUT_OUT_ALPHA, Packing, TextureLoader, holds_normals, roughness_from_phong, stand_in_for_maps,
};
use crate::model::{AlphaMode, Material, Texture, TextureWrap};
use foldhash::{HashMap, HashSet};
use glam::{Affine2, Vec2, Vec3, Vec4};
use image::ImageFormat;
use std::collections::BTreeMap;

/// The material number of faces that come before any `usemtl`.
const NO_MATERIAL: usize = 0;
const UNREAD_MAPS: [&str; 8] = ["decal", "disp", "map_disp", "map_ka", "map_ks", "map_ns", "map_ps", "refl"];
/// The colour of faces whose material is not defined.
const FALLBACK_COLOR: Vec4 = Vec4::new(0.6, 0.6, 0.6, 1.0);
/// The memory of a material that is defined or used, beside its name and its images.
const BYTES_PER_MATERIAL: usize = 2048;
/// The memory of a warning about a line, beside the name of its file.
const BYTES_PER_WARNING: usize = 256;
/// The options that take several numbers. Every other option takes one word.
const VECTOR_OPTIONS: [&str; 4] = ["-o", "-s", "-t", "-mm"];
const MAX_OPTION_VALUES: usize = 3;
/// Keeps the search for the end of a file name linear.
const MOST_SPACES_IN_A_NAME: usize = 64;

/// The materials that an OBJ file's libraries define, and those that its faces use. Names are the files' bytes.
#[derive(Default)]
pub(super) struct Library {
    /// The files that `mtllib` has named, so that each is read once.
    files: HashSet<String>,
    has_read_any: bool,
    defined: HashMap<Vec<u8>, Definition>,
    /// The names that faces use, numbered from 1.
    used: HashMap<Vec<u8>, usize>,
}

impl Library {
    /// Marks a material as used, and returns its number. It need not be defined yet.
    pub fn use_material(&mut self, name: &[u8], import: &mut Import) -> Result<usize> {
        if let Some(&number) = self.used.get(name) {
            return Ok(number);
        }
        import.budget.bytes.spend(BYTES_PER_MATERIAL)?;
        let number = self.used.len() + 1;
        self.used.insert(name.into(), number);
        Ok(number)
    }

    /// Reads the files of an `mtllib` statement.
    pub fn read_files(&mut self, names: &str, import: &mut Import) -> Result<()> {
        for name in file_names(names) {
            if !self.files.insert(name.into()) {
                continue;
            }
            import.budget.bytes.spend(BYTES_PER_WARNING)?;
            let bytes = import.read_file(name);
            let Some(bytes) = import.warn_on_error(WarningKind::Material, bytes)? else { continue };

            // Decoded and split into names, the text may take several times its size.
            import.budget.bytes.spend_each(bytes.len(), 4)?;
            self.parse_file(name, &bytes, import)?;
            self.has_read_any = true;
        }
        Ok(())
    }

    fn parse_file(&mut self, file_name: &str, file: &[u8], import: &mut Import) -> Result<()> {
        let mut current = None;
        let text = text::decode(file);
        let names = MaterialNames::new(file, &text);
        for statement in statements(&text) {
            let (keyword, arguments) = split_keyword(&statement.text);
            if keyword.eq_ignore_ascii_case("newmtl") {
                import.budget.objects.spend(1)?;
                import.budget.bytes.spend(BYTES_PER_MATERIAL + file_name.len())?;
                let entry = self.defined.entry(names.bytes_of(arguments, statement.line).into());
                current = Some(entry.insert_entry(Definition::in_library(file_name)).into_mut());
            } else if let Some(definition) = &mut current {
                let outcome = definition
                    .apply(keyword, arguments)
                    .at(format_args!("{file_name}: line {}", statement.line));
                if import.warn_on_error(WarningKind::Material, outcome)?.is_none() {
                    import.budget.bytes.spend(BYTES_PER_WARNING + file_name.len())?;
                }
            }
        }
        Ok(())
    }

    /// Adds the used materials to the model with their images, and returns them in the order of their numbers.
    pub fn add_used_materials(&self, import: &mut Import) -> Result<Vec<MaterialId>> {
        let mut names: Vec<&[u8]> = vec![b""; self.used.len() + 1];
        for (name, &number) in &self.used {
            names[number] = name;
        }

        let mut textures = TextureLoader::default();
        let mut ids = Vec::with_capacity(names.len());
        for (number, bytes) in names.into_iter().enumerate() {
            let name = String::from_utf8_lossy(bytes);
            let definition = self.defined.get(bytes);
            if definition.is_none() && number != NO_MATERIAL && self.has_read_any {
                import
                    .builder
                    .warn(WarningKind::Material, format_args!("no library defines the material {name:?}"));
            }

            let material = match definition {
                Some(definition) => definition.load(&mut textures, import)?,
                None => Material::from_color(FALLBACK_COLOR),
            };
            ids.push(import.builder.add_material(&name, material)?);
        }
        Ok(ids)
    }
}

/// Names may hold spaces, so they are split after `.mtl`, in any case.
fn file_names(arguments: &str) -> Vec<&str> {
    const ENDING: &str = ".mtl ";
    let mut names = Vec::new();
    let mut start = 0;
    for (place, _) in arguments.to_ascii_lowercase().match_indices(ENDING) {
        names.push(&arguments[start..place + ENDING.len()]);
        start = place + ENDING.len();
    }
    names.push(&arguments[start..]);
    names.into_iter().map(|name| name.trim().trim_matches('"')).filter(|name| !name.is_empty()).collect()
}

/// The statements of a material. Its images are read only if a face uses it.
#[derive(Default)]
struct Definition {
    /// The folder of its library, relative to the model.
    folder: String,
    /// The material without its maps.
    factors: Material,
    color_map: Option<TextureMap>,
    opacity_map: Option<TextureMap>,
    emissive_map: Option<TextureMap>,
    roughness_map: Option<TextureMap>,
    metallic_map: Option<TextureMap>,
    normal_map: Option<TextureMap>,
    /// Blender puts a normal map here, and older tools a height map.
    bump_map: Option<TextureMap>,
    /// The file that each of [`UNREAD_MAPS`] names.
    unread_maps: BTreeMap<&'static str, String>,
}

impl Definition {
    pub fn in_library(path: &str) -> Self {
        Self { folder: folder_of(path).into(), ..Self::default() }
    }

    pub fn apply(&mut self, keyword: &str, arguments: &str) -> Result<()> {
        let factors = &mut self.factors;
        let map = || Some(TextureMap::parse(arguments));
        match keyword.to_ascii_lowercase().as_str() {
            "kd" => factors.base_color = parse_color(arguments)?.extend(factors.base_color.w),
            "ke" => factors.emissive = parse_color(arguments)?,
            "ns" => factors.roughness = roughness_from_phong(parse_scalar(arguments)?),
            "pr" => factors.roughness = parse_scalar(arguments)?,
            "pm" => factors.metallic = parse_scalar(arguments)?,
            "d" => set_opacity(factors, parse_scalar(arguments)?.min(1.0)),
            // Exporters disagree on which way `Tr` runs. It counts only where `d` has left the material
            // opaque, and only if something stays visible.
            "tr" if factors.base_color.w >= 1.0 => {
                let transparency = parse_scalar(arguments)?;
                if transparency < 1.0 {
                    set_opacity(factors, 1.0 - transparency);
                }
            }
            "map_kd" => self.color_map = map(),
            "map_d" => self.opacity_map = map(),
            "map_ke" => self.emissive_map = map(),
            "map_pr" => self.roughness_map = map(),
            "map_pm" => self.metallic_map = map(),
            "norm" => self.normal_map = map(),
            "map_bump" | "bump" => self.bump_map = map(),
            other => {
                if let Some(keyword) = UNREAD_MAPS.into_iter().find(|&keyword| keyword == other) {
                    self.unread_maps.insert(keyword, TextureMap::parse(arguments).file_name);
                }
            }
        }
        Ok(())
    }

    /// The material with its maps. One that cannot be read is left out with a warning.
    pub fn load(&self, textures: &mut TextureLoader, import: &mut Import) -> Result<Material> {
        let mut material = self.factors.clone();
        self.load_color(&mut material, textures, import)?;
        self.load_roughness_and_metal(&mut material, textures, import)?;
        self.load_normals(&mut material, textures, import)?;

        material.emissive_map = self.texture(&self.emissive_map, textures, import)?;
        // Blender leaves `Ke` out beside a map, or writes it as black.
        if material.emissive_map.is_some() && material.emissive == Vec3::ZERO {
            material.emissive = Vec3::ONE;
        }
        stand_in_for_maps(&mut material, self.color_map.is_some(), self.emissive_map.is_some());

        // Some tools repeat the colour map as the ambient one.
        let color_file = self.color_map.as_ref().map(|map| &map.file_name);
        for (keyword, file) in self.unread_maps.iter().filter(|&(_, file)| Some(file) != color_file) {
            import.warn_ignored(format_args!("{file:?}: a `{keyword}` map is left out"));
        }
        Ok(material)
    }

    fn texture(
        &self,
        map: &Option<TextureMap>,
        textures: &mut TextureLoader,
        import: &mut Import,
    ) -> Result<Option<Texture>> {
        map.as_ref().map_or(Ok(None), |map| map.load(&self.folder, textures, import))
    }

    fn load_color(
        &self,
        material: &mut Material,
        textures: &mut TextureLoader,
        import: &mut Import,
    ) -> Result<()> {
        let color = self.texture(&self.color_map, textures, import)?;
        // Maya writes a black colour beside a map, and other tools a grey one; none means it as a factor.
        if color.is_some() {
            material.base_color = Vec4::ONE.with_w(material.base_color.w);
        }
        if self.opacity_map.is_some() {
            material.alpha_mode = AlphaMode::Blend;
        } else if let (Some(map), Some(color), AlphaMode::Opaque) =
            (&self.color_map, &color, material.alpha_mode)
        {
            match textures.alpha(&color.image) {
                Alpha::CutOut => material.alpha_mode = AlphaMode::Mask(CUT_OUT_ALPHA),
                Alpha::Graded => import.warn_ignored(format_args!(
                    "{:?}: its alpha is left out, since no `map_d` names it",
                    map.file_name
                )),
                Alpha::Opaque | Alpha::Empty => {}
            }
        }

        let opacity = self.texture(&self.opacity_map, textures, import)?;
        let is_separate =
            opacity.as_ref().is_some_and(|mask| color.as_ref().is_none_or(|color| color.image != mask.image));
        material.base_color_map = if is_separate {
            textures.pack(Packing::ColorAndOpacity, [color, opacity], import)?
        } else {
            color
        };
        Ok(())
    }

    /// A map takes the place of its factor.
    fn load_roughness_and_metal(
        &self,
        material: &mut Material,
        textures: &mut TextureLoader,
        import: &mut Import,
    ) -> Result<()> {
        let roughness = self.texture(&self.roughness_map, textures, import)?;
        let metallic = self.texture(&self.metallic_map, textures, import)?;
        if roughness.is_some() {
            material.roughness = 1.0;
        }
        if metallic.is_some() {
            material.metallic = 1.0;
        }
        material.metallic_roughness_map =
            textures.pack(Packing::RoughnessAndMetal, [roughness, metallic], import)?;
        Ok(())
    }

    fn load_normals(
        &self,
        material: &mut Material,
        textures: &mut TextureLoader,
        import: &mut Import,
    ) -> Result<()> {
        let Some(map) = self.normal_map.as_ref().or(self.bump_map.as_ref()) else { return Ok(()) };
        let Some(texture) = map.load(&self.folder, textures, import)? else { return Ok(()) };
        if self.normal_map.is_none() && !holds_normals(&texture.image) {
            let message = format!("{:?}: a bump map that holds no normals is left out", map.file_name);
            import.builder.warn(WarningKind::Ignored, message);
            return Ok(());
        }
        material.normal_map = Some(texture);
        material.normal_scale = map.bump_scale;
        Ok(())
    }
}

fn set_opacity(material: &mut Material, opacity: f32) {
    material.base_color.w = opacity;
    if opacity < 1.0 {
        material.alpha_mode = AlphaMode::Blend;
    }
}

/// A missing component repeats the one before it, so a single number is a grey.
fn parse_color(arguments: &str) -> Result<Vec3> {
    let mut words = number_words(arguments);
    let red = words.next().unwrap_or("");
    let green = words.next().unwrap_or(red);
    let blue = words.next().unwrap_or(green);
    Ok(Vec3::new(parse_factor(red)?, parse_factor(green)?, parse_factor(blue)?))
}

fn parse_scalar(arguments: &str) -> Result<f32> {
    parse_factor(number_words(arguments).next().unwrap_or(""))
}

/// A negative number counts as 0.
fn parse_factor(word: &str) -> Result<f32> {
    let value = parse_float(word)?;
    ensure!(value.is_finite(), "a number is not finite");
    Ok(value.max(0.0))
}

/// The arguments of a map statement.
struct TextureMap {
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
