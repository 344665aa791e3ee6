//! The material libraries of an OBJ file. Whatever is wrong with them is a warning.

use crate::error::At;
use crate::import::source::{number, statements, text};
use crate::import::{Import, images};
use crate::{AlphaMode, ErrorKind, Image, Material, MaterialId, Result, Texture, TextureWrap, WarningKind};
use foldhash::{HashMap, HashSet};
use glam::{Affine2, Vec2, Vec3, Vec4};

#[derive(Default)]
pub(super) struct Library {
    files: HashSet<String>,
    defined: HashMap<String, Material>,
    images: HashMap<String, Option<Image>>,
    /// The names that faces use, numbered from 1; 0 is for faces with no material.
    used: HashMap<String, usize>,
}

/// Passes on a limit, and turns any other error into a warning.
fn survive<T>(result: Result<T>, kind: WarningKind, import: &mut Import) -> Result<Option<T>> {
    match result {
        Err(error) if error.kind() == ErrorKind::Limit => Err(error),
        other => Ok(other.map_err(|error| import.builder.warn(kind, error)).ok()),
    }
}

impl Library {
    pub fn number(&mut self, name: &str) -> usize {
        let next = self.used.len() + 1;
        *self.used.entry(name.into()).or_insert(next)
    }

    /// Reads the files of an `mtllib` statement. Names may hold spaces, so they are split after `.mtl`.
    pub fn read(&mut self, names: &str, import: &mut Import) -> Result<()> {
        for name in names.split_inclusive(".mtl ").map(|name| name.trim().trim_matches('"')) {
            if !self.files.insert(name.into()) {
                continue;
            }
            let bytes = import.source.read(name, &mut import.budget);
            let Some(bytes) = survive(bytes, WarningKind::Material, import)? else { continue };
            let (folder, mut current) =
                (&name[..name.rfind(['/', '\\']).map_or(0, |slash| slash + 1)], String::new());
            for (line, keyword, rest) in statements(&text(&bytes)) {
                if keyword == "newmtl" {
                    import.budget.objects.spend(1, 1)?;
                    current = rest.into_owned();
                    self.defined.insert(current.clone(), Material::default());
                } else if let Some(mut material) = self.defined.remove(&current) {
                    let applied =
                        self.property(&mut material, (&keyword.to_ascii_lowercase(), &rest), folder, import);
                    survive(applied.at(format_args!("{name}: line {line}")), WarningKind::Material, import)?;
                    self.defined.insert(current.clone(), material);
                }
            }
        }
        Ok(())
    }

    fn property(
        &mut self,
        material: &mut Material,
        (keyword, rest): (&str, &str),
        folder: &str,
        import: &mut Import,
    ) -> Result<()> {
        let nth = |index: usize| {
            let word =
                rest.split_whitespace().take_while(|word| !word.starts_with('#')).take(index + 1).last();
            number::<f32>(word.unwrap_or(""))
                .map(|value| if value.is_finite() { value.max(0.0) } else { 0.0 })
        };
        let color = || Ok(Vec3::new(nth(0)?, nth(1)?, nth(2)?));
        match keyword {
            "kd" if material.base_color_map.is_none() => {
                material.base_color = color()?.extend(material.base_color.w)
            }
            "ke" => material.emissive = color()?,
            // The usual match of a Phong exponent to a microfacet roughness.
            "ns" => material.roughness = (2.0 / (nth(0)? + 2.0)).powf(0.25),
            "pr" => material.roughness = nth(0)?,
            "pm" => material.metallic = nth(0)?,
            // Exporters disagree on which way `Tr` runs, so it counts only where `d` says nothing and it
            // hides not all.
            "tr" if material.base_color.w < 1.0 || nth(0)? >= 1.0 => {}
            "d" | "tr" => {
                material.base_color.w = if keyword == "d" { nth(0)?.min(1.0) } else { 1.0 - nth(0)? };
                material.alpha_mode =
                    if material.base_color.w < 1.0 { AlphaMode::Blend } else { material.alpha_mode };
            }
            "map_d" => material.alpha_mode = AlphaMode::Blend,
            "map_kd" => {
                // Maya writes a black colour beside a map, and other tools a grey one; none means it as a
                // factor.
                material.base_color_map = self.texture(rest, folder, import)?;
                material
                    .base_color_map
                    .as_ref()
                    .inspect(|_| material.base_color = Vec4::ONE.with_w(material.base_color.w));
            }
            "map_ke" => material.emissive_map = self.texture(rest, folder, import)?,
            "norm" => material.normal_map = self.texture(rest, folder, import)?,
            _ => {}
        }
        Ok(())
    }

    /// Options, then a file name that may hold spaces.
    fn texture(&mut self, mut rest: &str, folder: &str, import: &mut Import) -> Result<Option<Texture>> {
        let (mut scale, mut offset, mut clamps) = (Vec2::ONE, Vec2::ZERO, false);
        while let Some((option, after)) =
            rest.split_once(char::is_whitespace).filter(|_| rest.starts_with('-'))
        {
            let mut values: Vec<&str> = Vec::new();
            rest = after.trim_start();
            while let Some((value, after)) = rest.split_once(char::is_whitespace) {
                let takes_more = matches!(option, "-o" | "-s" | "-t" | "-mm")
                    && values.len() < 3
                    && value.parse::<f32>().is_ok();
                if !(values.is_empty() || takes_more) {
                    break;
                }
                values.push(value);
                rest = after.trim_start();
            }
            let pair = |default: f32| {
                Vec2::from(
                    [0, 1]
                        .map(|axis| values.get(axis).and_then(|value| value.parse().ok()).unwrap_or(default)),
                )
            };
            match option {
                "-s" => scale = pair(1.0),
                "-o" => offset = pair(0.0),
                "-clamp" => clamps = values == ["on"],
                _ => {}
            }
        }
        let name = rest.trim_matches('"');
        let path = if name.starts_with('/') { name.into() } else { format!("{folder}{name}") };
        if !self.images.contains_key(&path) {
            let bytes = import.source.read(&path, &mut import.budget);
            let image = bytes
                .and_then(|bytes| images::decode(&bytes, &mut import.budget).at(format_args!("{path:?}")));
            self.images.insert(path.clone(), survive(image, WarningKind::Texture, import)?);
        }
        Ok(self.images[&path].clone().map(|image| {
            let mut texture = Texture::from(image);
            // The file's v runs up, and the mesh's down.
            texture.transform = Affine2::from_scale_angle_translation(
                scale,
                0.0,
                Vec2::new(offset.x, 1.0 - scale.y - offset.y),
            );
            texture.sampler.wrap = [if clamps { TextureWrap::Clamp } else { TextureWrap::Repeat }; 2];
            texture
        }))
    }

    /// Adds the used materials to the builder, and returns them by their numbers.
    pub fn materials(&self, import: &mut Import) -> Result<Vec<MaterialId>> {
        let mut used =
            Vec::from_iter(self.used.iter().map(|(name, &number)| (number, name.as_str())).chain([(0, "")]));
        used.sort_unstable();
        let add = |(number, name): (usize, &str)| {
            if number > 0 && !self.defined.contains_key(name) && !self.defined.is_empty() {
                import
                    .builder
                    .warn(WarningKind::Material, format_args!("no library defines the material {name:?}"));
            }
            let plain = || Material::from_color(Vec4::new(0.6, 0.6, 0.6, 1.0));
            import.builder.add_material(name, self.defined.get(name).cloned().unwrap_or_else(plain))
        };
        used.into_iter().map(add).collect()
    }
}
