//! The GLB container and the JSON in it.

use crate::error::{At, ensure};
use crate::import::{Budget, source};
use crate::{Error, ErrorKind, Result};
use gltf::json::Root;
use serde::Deserialize;
use serde_json::{Value, json};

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

/// Stands in for an index that glTF lets a file leave out but the schema crate requires.
pub(super) const ABSENT: usize = u32::MAX as usize;

/// Roughly the memory that one JSON value takes once parsed, in both forms.
const BYTES_PER_VALUE: usize = 128;

pub(super) struct Document {
    pub root: Root,
    /// Extensions and extras are read from here: the crate's features for them change its types for
    /// the host's whole build.
    pub raw: Value,
}

/// Returns the JSON and, for a GLB that has one, the binary chunk.
pub(super) fn split_container(bytes: &[u8]) -> Result<(&[u8], Option<&[u8]>)> {
    ensure!(!bytes.is_empty(), "the file is empty");
    if !bytes.starts_with(b"glTF") {
        return Ok((bytes, None));
    }
    let word = |bytes: &[u8], at: usize| Some(u32::from_le_bytes(*bytes.get(at..)?.first_chunk()?) as usize);
    let (Some(version), Some(length)) = (word(bytes, 4), word(bytes, 8)) else {
        return Err(Error::invalid("GLB header: the file ends inside it"));
    };
    ensure!(version == 2, "GLB header: the version is {version}, and only 2 is read");
    ensure!(length >= 20, "GLB header: a length of {length} bytes leaves no room for the JSON");
    ensure!(length <= bytes.len(), "GLB header: the file is cut short, at {} of {length} bytes", bytes.len());
    let (mut json, mut binary, mut rest) = (None, None, &bytes[12..length]);
    while let Some((header, body)) = rest.split_first_chunk::<8>() {
        let size = word(header, 0).unwrap_or(0);
        ensure!(
            size <= body.len(),
            "GLB chunk at byte {}: its {size} bytes run past the end",
            length - rest.len()
        );
        match &header[4..] {
            b"JSON" => json = json.or(Some(&body[..size])),
            b"BIN\0" => binary = binary.or(Some(&body[..size])),
            _ => {}
        }
        rest = &body[size..];
    }
    Ok((json.ok_or_else(|| Error::invalid("the GLB has no JSON chunk"))?, binary))
}

impl Document {
    pub fn parse(json: &[u8], budget: &mut Budget) -> Result<Self> {
        let values = json.iter().filter(|byte| matches!(byte, b',' | b':' | b'[')).count();
        budget.bytes.spend(values, BYTES_PER_VALUE).at("JSON")?;
        // Some exporters pad the chunk with zeros instead of spaces.
        let parsed = serde_json::from_str(source::text(json).trim_end_matches('\0'));
        let mut raw: Value = parsed.map_err(Error::invalid).at("neither a GLB nor valid glTF JSON")?;
        let version = raw["asset"]["version"].as_str().unwrap_or("missing");
        ensure!(version.starts_with("2."), "asset.version is {version}, and only glTF 2 is read");
        drop_unused(&mut raw);
        for scene in elements(raw.get_mut("scenes")) {
            fill(Some(scene), "nodes", json!([]));
        }
        for texture in elements(raw.get_mut("textures")) {
            fill(Some(texture), "source", json!(ABSENT));
        }
        for channel in elements(raw.get_mut("animations")).flat_map(|clip| elements(clip.get_mut("channels")))
        {
            fill(channel.get_mut("target"), "node", json!(ABSENT));
        }
        Ok(Self { root: parse(&raw)?, raw })
    }

    /// The extensions that will be ignored. One that the geometry needs is an error.
    pub fn unknown_extensions(&self) -> Result<std::collections::BTreeSet<&String>> {
        let unknown = |name: &&String| !KNOWN_EXTENSIONS.contains(&name.as_str());
        // Without these, the geometry and its motion are still as authored.
        let cosmetic = [
            "KHR_animation_pointer",
            "KHR_lights_",
            "KHR_materials_",
            "KHR_texture_",
            "EXT_lights_",
            "EXT_texture_",
        ];
        let essential =
            |name: &&String| unknown(name) && !cosmetic.iter().any(|prefix| name.starts_with(prefix));
        if let Some(name) = self.root.extensions_required.iter().find(essential) {
            return Err(Error::new(
                ErrorKind::Unsupported,
                format_args!("extensionsRequired: {name:?} is not supported"),
            ));
        }
        Ok(self.root.extensions_used.iter().chain(&self.root.extensions_required).filter(unknown).collect())
    }
}

/// Reads `value` as a `T`, with the path to any fault in the error.
pub(super) fn parse<'a, T: Deserialize<'a>>(value: &'a Value) -> Result<T> {
    serde_path_to_error::deserialize(value).map_err(Error::invalid)
}

/// An object's extension, if it has it.
pub(super) fn extension<'a, T: Deserialize<'a>>(object: &'a Value, name: &str) -> Result<Option<T>> {
    parse(&object["extensions"][name]).at(name)
}

/// Takes out what rigl never reads, and the -1 that old VRM exporters write for "none", so that
/// neither can fail the schema.
fn drop_unused(root: &mut Value) {
    root.as_object_mut().map(|root| root.remove("cameras"));
    let mut pending = Vec::new();
    for (name, items) in root.as_object_mut().into_iter().flatten() {
        if matches!(
            name.as_str(),
            "accessors" | "bufferViews" | "images" | "meshes" | "nodes" | "skins" | "textures"
        ) {
            pending.push(items);
        }
    }
    while let Some(value) = pending.pop() {
        match value {
            Value::Array(items) => pending.extend(items.iter_mut().filter(|item| item.is_object())),
            Value::Object(fields) => {
                fields.retain(|name, field| {
                    field.as_i64() != Some(-1) && !matches!(name.as_str(), "camera" | "skeleton")
                });
                pending.extend(fields.values_mut());
            }
            _ => {}
        }
    }
}

fn elements(array: Option<&mut Value>) -> impl Iterator<Item = &mut Value> {
    array.and_then(Value::as_array_mut).into_iter().flatten()
}

fn fill(object: Option<&mut Value>, key: &str, default: Value) {
    if let Some(object) = object.and_then(Value::as_object_mut) {
        object.entry(key).or_insert(default);
    }
}
