//! A mesh's primitives, and which of them share their vertices.

use super::draco;
use crate::error::{At, Result, WarningKind};
use crate::import::gltf::reader::{ImportedMaterial, Reader};
use gltf::json;
use serde_json::Value;
use std::fmt::Display;

/// A primitive in both forms of the JSON, with its material.
pub(super) struct Primitive<'a> {
    pub typed: &'a json::mesh::Primitive,
    pub raw: &'a Value,
    /// The primitive's path in the JSON, for messages.
    pub location: String,
    pub material: ImportedMaterial,
}

impl Primitive<'_> {
    /// VRM tools give all of a mesh's primitives one set of accessors, which is then read once.
    pub fn shares_vertices_with(&self, other: &Self) -> bool {
        let same = |property: &str| self.raw[property] == other.raw[property];
        self.uv_sets_to_read() == other.uv_sets_to_read()
            && same("attributes")
            && same("targets")
            && [self, other].iter().all(|primitive| primitive.raw["extensions"][draco::EXTENSION].is_null())
    }

    /// The file's UV set for each of the mesh's slots. A slot that no map uses gets the set of its number.
    pub fn uv_sets_to_read(&self) -> [usize; 2] {
        std::array::from_fn(|slot| self.material.uv_sets[slot].unwrap_or(slot))
    }
}

impl<'a> Reader<'a, '_> {
    /// The primitives of a mesh. Their materials are added to the model.
    pub(super) fn read_primitives(&mut self, mesh: usize) -> Result<Vec<Primitive<'a>>> {
        let document = self.document;
        let mut primitives = Vec::new();
        for (index, typed) in document.meshes.get(mesh)?.primitives.iter().enumerate() {
            let raw = &document.raw["meshes"][mesh]["primitives"][index];
            let location = format!("meshes[{mesh}].primitives[{index}]");
            let material_index = typed.material.map(|material| material.value());
            let material = self.material(material_index, raw, &location).at(&location)?;
            primitives.push(Primitive { typed, raw, location, material });
        }
        Ok(primitives)
    }

    /// Warns that some of a primitive's data has no effect.
    pub(super) fn warn_ignored(&mut self, primitive: &Primitive, cause: impl Display) {
        self.import.builder.warn(WarningKind::Ignored, format_args!("{}: {cause}", primitive.location));
    }
}
