//! The JSON of a glTF file, and the extensions that it asks for.

use super::schema::deserialize;
use crate::error::{At, Error, ErrorKind, Result, ensure};
use crate::import::budget::Budget;
use crate::import::text;
use gltf::json::Root;
use serde_json::{Value, json};
use std::collections::BTreeSet;

const KNOWN_EXTENSIONS: [&str; 10] = [
    "EXT_mesh_gpu_instancing",
    "EXT_meshopt_compression",
    "EXT_texture_webp",
    "KHR_draco_mesh_compression",
    "KHR_materials_emissive_strength",
    "KHR_materials_pbrSpecularGlossiness",
    "KHR_materials_unlit",
    "KHR_mesh_quantization",
    "KHR_meshopt_compression",
    "KHR_texture_transform",
];

/// How the names of cosmetic extensions start. Without these, the geometry and its motion are still as
/// authored.
const COSMETIC_EXTENSION_PREFIXES: [&str; 6] =
    ["KHR_animation_pointer", "KHR_lights_", "KHR_materials_", "KHR_texture_", "EXT_lights_", "EXT_texture_"];

/// The arrays whose objects [`remove_unused`] cleans.
const CLEANED_ARRAYS: [&str; 7] =
    ["accessors", "bufferViews", "images", "meshes", "nodes", "skins", "textures"];

/// Stands in for an index that glTF lets a file leave out but the schema crate requires.
pub(super) const ABSENT_INDEX: usize = u32::MAX as usize;

/// Roughly the memory that one JSON value takes once parsed, in both forms.
const BYTES_PER_VALUE: usize = 128;

/// The JSON in two forms: typed by the schema, and untyped.
pub(super) struct Document {
    pub root: Root,
    /// Extensions and extras are read from here: the crate's features for them change its types for
    /// the host's whole build.
    pub raw: Value,
}

impl Document {
    pub fn parse(json: &[u8], budget: &mut Budget) -> Result<Self> {
        let value_estimate = json.iter().filter(|byte| matches!(byte, b',' | b':' | b'[')).count();
        budget.bytes.spend_each(value_estimate, BYTES_PER_VALUE).at("JSON")?;

        let mut raw = parse_json(json).at("neither a GLB nor valid glTF JSON")?;
        let version = raw["asset"]["version"].as_str().unwrap_or("missing");
        ensure!(version.starts_with("2."), "asset.version is {version}, and only glTF 2 is read");

        remove_unused(&mut raw);
        fill_optional_properties(&mut raw);
        let root = deserialize(&raw)?;
        Ok(Self { root, raw })
    }

    /// Fails if the file requires an unknown extension that its geometry may need.
    pub fn check_required_extensions(&self) -> Result<()> {
        for name in &self.root.extensions_required {
            if !is_known(name) && !is_cosmetic(name) {
                let cause = format!("extensionsRequired: {name:?} is not supported");
                return Err(Error::new(ErrorKind::Unsupported, cause));
            }
        }
        Ok(())
    }

    /// The extensions that the file names and the reader ignores.
    pub fn unknown_extensions(&self) -> BTreeSet<&String> {
        let named = self.root.extensions_used.iter().chain(&self.root.extensions_required);
        named.filter(|name| !is_known(name)).collect()
    }
}

fn is_known(extension: &str) -> bool {
    KNOWN_EXTENSIONS.contains(&extension)
}

fn is_cosmetic(extension: &str) -> bool {
    COSMETIC_EXTENSION_PREFIXES.iter().any(|prefix| extension.starts_with(prefix))
}

fn parse_json(json: &[u8]) -> Result<Value> {
    let text = text::decode(json);
    // Some exporters pad the chunk with zeros instead of spaces.
    serde_json::from_str(text.trim_end_matches('\0')).map_err(Error::invalid)
}

/// Takes out what rigl never reads, and the -1 that old VRM exporters write for "none", so that
/// neither can fail the schema.
fn remove_unused(root: &mut Value) {
    let Some(root) = root.as_object_mut() else { return };
    root.remove("cameras");

    let mut pending = Vec::new();
    for (name, array) in root {
        if CLEANED_ARRAYS.contains(&name.as_str()) {
            pending.push(array);
        }
    }

    while let Some(value) = pending.pop() {
        match value {
            Value::Array(items) => pending.extend(items.iter_mut().filter(|item| item.is_object())),
            Value::Object(properties) => {
                properties.retain(|name, value| !is_unused(name, value));
                pending.extend(properties.values_mut());
            }
            _ => {}
        }
    }
}

fn is_unused(property: &str, value: &Value) -> bool {
    matches!(property, "camera" | "skeleton") || value.as_i64() == Some(-1)
}

/// Adds the properties that glTF lets a file leave out but the schema crate requires.
fn fill_optional_properties(root: &mut Value) {
    for scene in array_items(root, "scenes") {
        insert_if_missing(scene, "nodes", json!([]));
    }
    for texture in array_items(root, "textures") {
        insert_if_missing(texture, "source", json!(ABSENT_INDEX));
    }
    for animation in array_items(root, "animations") {
        for channel in array_items(animation, "channels") {
            if let Some(target) = channel.get_mut("target") {
                insert_if_missing(target, "node", json!(ABSENT_INDEX));
            }
        }
    }
}

/// The items of an object's array; none if the property is missing or is no array.
fn array_items<'a>(object: &'a mut Value, property: &str) -> &'a mut [Value] {
    match object.get_mut(property) {
        Some(Value::Array(items)) => items,
        _ => &mut [],
    }
}

fn insert_if_missing(object: &mut Value, property: &str, default: Value) {
    if let Some(object) = object.as_object_mut() {
        object.entry(property).or_insert(default);
    }
}
