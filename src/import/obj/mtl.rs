//! The material libraries of an OBJ file. Whatever is wrong with them is a warning.

use super::statements::{Statement, statements};
use super::textures::TextureLoader;
use crate::error::{At, Result, WarningKind};
use crate::handle::MaterialId;
use crate::import::context::Import;
use crate::import::text::{self, parse_number};
use crate::model::{AlphaMode, Material, ModelBuilder};
use foldhash::{HashMap, HashSet};
use glam::{Vec3, Vec4};

/// The material number of faces that come before any `usemtl`.
const NO_MATERIAL: usize = 0;

/// The colour of faces whose material is not defined.
const FALLBACK_COLOR: Vec4 = Vec4::new(0.6, 0.6, 0.6, 1.0);

/// The materials that an OBJ file's libraries define, and those that its faces use.
#[derive(Default)]
pub(super) struct Library {
    /// The files that `mtllib` has named, so that each is read once.
    files: HashSet<String>,
    defined: HashMap<String, Material>,
    /// The names that faces use, numbered from 1.
    used: HashMap<String, usize>,
    textures: TextureLoader,
}

impl Library {
    /// Marks a material as used, and returns its number. It need not be defined yet.
    pub fn use_material(&mut self, name: &str) -> usize {
        let next_number = self.used.len() + 1;
        *self.used.entry(name.into()).or_insert(next_number)
    }

    /// Reads the files of an `mtllib` statement. Names may hold spaces, so they are split after `.mtl`.
    pub fn read_files(&mut self, names: &str, import: &mut Import) -> Result<()> {
        for name in names.split_inclusive(".mtl ") {
            let name = name.trim().trim_matches('"');
            if self.files.contains(name) {
                continue;
            }
            self.files.insert(name.into());

            let bytes = import.read_file(name);
            let Some(bytes) = import.warn_on_error(WarningKind::Material, bytes)? else { continue };
            self.parse_file(name, &text::decode(&bytes), import)?;
        }
        Ok(())
    }

    fn parse_file(&mut self, file_name: &str, text: &str, import: &mut Import) -> Result<()> {
        let folder = folder_of(file_name);
        let mut material_name = String::new();

        for statement in statements(text) {
            if statement.keyword == "newmtl" {
                import.budget.objects.spend(1)?;
                material_name = statement.arguments.into_owned();
                self.defined.insert(material_name.clone(), Material::default());
            } else {
                let outcome = self.set_property(&material_name, &statement, folder, import);
                let outcome = outcome.at(format_args!("{file_name}: line {}", statement.line));
                import.warn_on_error(WarningKind::Material, outcome)?;
            }
        }
        Ok(())
    }

    /// Applies a statement to a material, if that is defined. The paths of maps are relative to `folder`.
    fn set_property(
        &mut self,
        material_name: &str,
        statement: &Statement,
        folder: &str,
        import: &mut Import,
    ) -> Result<()> {
        let Some(material) = self.defined.get_mut(material_name) else { return Ok(()) };
        let arguments = &statement.arguments;

        match statement.keyword.to_ascii_lowercase().as_str() {
            "kd" if material.base_color_map.is_none() => {
                material.base_color = parse_color(arguments)?.extend(material.base_color.w);
            }
            "ke" => material.emissive = parse_color(arguments)?,
            "ns" => material.roughness = roughness_from_phong(parse_scalar(arguments)?),
            "pr" => material.roughness = parse_scalar(arguments)?,
            "pm" => material.metallic = parse_scalar(arguments)?,
            "d" => set_opacity(material, parse_scalar(arguments)?.min(1.0)),
            // Exporters disagree on which way `Tr` runs. It counts only where `d` has left the material
            // opaque, and only if something stays visible.
            "tr" if material.base_color.w >= 1.0 => {
                let transparency = parse_scalar(arguments)?;
                if transparency < 1.0 {
                    set_opacity(material, 1.0 - transparency);
                }
            }
            "map_d" => material.alpha_mode = AlphaMode::Blend,
            "map_kd" => {
                material.base_color_map = self.textures.load(arguments, folder, import)?;
                // Maya writes a black colour beside a map, and other tools a grey one; none means it as a
                // factor.
                if material.base_color_map.is_some() {
                    material.base_color = Vec4::ONE.with_w(material.base_color.w);
                }
            }
            "map_ke" => material.emissive_map = self.textures.load(arguments, folder, import)?,
            "norm" => material.normal_map = self.textures.load(arguments, folder, import)?,
            _ => {}
        }
        Ok(())
    }

    /// Adds the used materials to the builder, and returns them in the order of their numbers.
    pub fn add_used_materials(&self, builder: &mut ModelBuilder) -> Result<Vec<MaterialId>> {
        let mut names = vec![""; self.used.len() + 1];
        for (name, &number) in &self.used {
            names[number] = name;
        }

        let mut ids = Vec::with_capacity(names.len());
        for (number, name) in names.into_iter().enumerate() {
            let definition = self.defined.get(name).cloned();
            if definition.is_none() && number != NO_MATERIAL && !self.defined.is_empty() {
                builder.warn(WarningKind::Material, format_args!("no library defines the material {name:?}"));
            }

            let material = definition.unwrap_or_else(|| Material::from_color(FALLBACK_COLOR));
            let id = builder.add_material(name, material)?;
            ids.push(id);
        }
        Ok(ids)
    }
}

/// A path up to and including its last slash or backslash.
fn folder_of(path: &str) -> &str {
    match path.rfind(['/', '\\']) {
        Some(slash) => &path[..=slash],
        None => "",
    }
}

fn set_opacity(material: &mut Material, opacity: f32) {
    material.base_color.w = opacity;
    if opacity < 1.0 {
        material.alpha_mode = AlphaMode::Blend;
    }
}

/// The usual match of a Phong exponent to a microfacet roughness.
fn roughness_from_phong(exponent: f32) -> f32 {
    (2.0 / (exponent + 2.0)).powf(0.25)
}

/// A missing component repeats the one before it, so a single number is a grey.
fn parse_color(arguments: &str) -> Result<Vec3> {
    let mut words = text::words_allowing_hash(arguments);
    let red = words.next().unwrap_or("");
    let green = words.next().unwrap_or(red);
    let blue = words.next().unwrap_or(green);
    Ok(Vec3::new(parse_factor(red)?, parse_factor(green)?, parse_factor(blue)?))
}

fn parse_scalar(arguments: &str) -> Result<f32> {
    let word = text::words_allowing_hash(arguments).next().unwrap_or("");
    parse_factor(word)
}

/// A number that is negative or not finite counts as 0.
fn parse_factor(word: &str) -> Result<f32> {
    let value: f32 = parse_number(word)?;
    Ok(if value.is_finite() { value.max(0.0) } else { 0.0 })
}
