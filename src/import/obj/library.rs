//! The material libraries of an OBJ file. Whatever is wrong with them is a warning.

use super::material::Definition;
use super::statements::{split_keyword, statements};
use crate::error::{At, Result, WarningKind};
use crate::handle::MaterialId;
use crate::import::context::Import;
use crate::import::text;
use crate::import::textures::TextureLoader;
use crate::model::Material;
use foldhash::{HashMap, HashSet};
use glam::Vec4;

/// The material number of faces that come before any `usemtl`.
const NO_MATERIAL: usize = 0;

/// The colour of faces whose material is not defined.
const FALLBACK_COLOR: Vec4 = Vec4::new(0.6, 0.6, 0.6, 1.0);

/// The memory of a material that is defined or used, beside its name and its images.
const BYTES_PER_MATERIAL: usize = 2048;

/// The memory of a warning about a line, beside the name of its file.
const BYTES_PER_WARNING: usize = 256;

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
            self.parse_file(name, &text::undecoded(&bytes), import)?;
            self.has_read_any = true;
        }
        Ok(())
    }

    fn parse_file(&mut self, file_name: &str, file: &[u8], import: &mut Import) -> Result<()> {
        let mut current = None;
        for statement in statements(file) {
            let text = statement.text();
            let (keyword, arguments) = split_keyword(&text);
            if keyword.eq_ignore_ascii_case("newmtl") {
                import.budget.objects.spend(1)?;
                import.budget.bytes.spend(BYTES_PER_MATERIAL + file_name.len())?;
                let entry = self.defined.entry(statement.name().into());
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
