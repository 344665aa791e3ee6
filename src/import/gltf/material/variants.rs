//! The material of a primitive, with those that `KHR_materials_variants` puts in its place.

use crate::error::{At, Result, WarningKind};
use crate::import::budget::BYTES_PER_MATERIAL;
use crate::import::gltf::reader::{ImportedMaterial, MaterialKey, Reader};
use crate::import::gltf::schema::{array_items, extension, item};
use crate::model::VariedMaterial;
use serde::Deserialize;
use serde_json::Value;
use std::collections::BTreeMap;

const EXTENSION: &str = "KHR_materials_variants";

#[derive(Default, Deserialize)]
struct Mappings {
    mappings: Vec<Mapping>,
}

#[derive(Deserialize)]
struct Mapping {
    material: usize,
    variants: Vec<usize>,
}

impl<'a> Reader<'a, '_> {
    pub fn name_variants(&mut self) {
        let names =
            self.variants().iter().map(|variant| variant["name"].as_str().unwrap_or("").into()).collect();
        self.import.builder.set_variant_names(names);
    }

    /// The model's material for a primitive, added on first use. Primitives share one if they look alike in every variant.
    pub fn material(
        &mut self,
        index: Option<usize>,
        primitive: &Value,
        location: &str,
    ) -> Result<ImportedMaterial> {
        let plain = self.decoded_material(index)?;
        let by_variant = self.read_mappings(primitive).at(location);
        let by_variant = self.import.warn_on_error(WarningKind::Ignored, by_variant)?.unwrap_or_default();
        let key = MaterialKey { index: plain.index, by_variant };
        if let Some(&known) = self.materials.get(&key) {
            return Ok(known);
        }

        let name = plain.index.and_then(|index| self.document.raw["materials"][index]["name"].as_str());
        let id = self.import.add_material(name.unwrap_or(""), plain.material.clone())?;
        if !key.by_variant.is_empty() {
            self.import.budget.bytes.spend_each(key.by_variant.len(), BYTES_PER_MATERIAL)?;
            let mut varied = VariedMaterial { id, plain: plain.material, by_variant: BTreeMap::new() };
            for (&variant, &index) in &key.by_variant {
                varied.by_variant.insert(variant, self.decoded_material(Some(index))?.material);
            }
            self.import.builder.add_varied_material(varied);
        }

        let imported = ImportedMaterial { id, uv_sets: plain.uv_sets };
        self.materials.insert(key, imported);
        Ok(imported)
    }

    /// The file's material for each variant that the primitive names.
    fn read_mappings(&mut self, primitive: &Value) -> Result<BTreeMap<usize, usize>> {
        let Mappings { mappings } = extension(primitive, EXTENSION)?.unwrap_or_default();
        let mut by_variant = BTreeMap::new();
        for Mapping { material, variants } in mappings {
            self.import.budget.objects.spend(variants.len())?;
            for variant in variants {
                item(self.variants(), variant, "variants").at(EXTENSION)?;
                by_variant.insert(variant, material);
            }
        }
        Ok(by_variant)
    }

    fn variants(&self) -> &'a [Value] {
        array_items(&self.document.raw["extensions"][EXTENSION]["variants"])
    }
}
