//! The JSON of a glTF file, and the version and extensions that it asks for.

use super::cleaning::clean;
use super::items::{Items, whole_array};
use super::repairs::repair_nodes_and_meshes;
use super::tokens::with_plain_tokens;
use crate::error::{At, Error, ErrorKind, Result, WarningKind, ensure};
use crate::import::context::Import;
use crate::import::text;
use gltf::json::{self, Accessor, Buffer, Image, Material, Mesh, Node, Skin};
use serde::Deserialize;
use serde_json::Value;
use std::collections::BTreeSet;

const KNOWN_EXTENSIONS: [&str; 26] = [
    "EXT_mesh_gpu_instancing",
    "EXT_meshopt_compression",
    "EXT_texture_webp",
    "KHR_animation_pointer",
    "KHR_draco_mesh_compression",
    "KHR_materials_emissive_strength",
    "KHR_materials_clearcoat",
    "KHR_materials_ior",
    "KHR_materials_sheen",
    "KHR_materials_specular",
    "KHR_materials_pbrSpecularGlossiness",
    "KHR_materials_unlit",
    "KHR_materials_variants",
    "KHR_mesh_quantization",
    "KHR_meshopt_compression",
    "KHR_node_visibility",
    "KHR_texture_basisu",
    "KHR_texture_transform",
    "VRM",
    "VRMC_materials_hdr_emissiveMultiplier",
    "VRMC_materials_mtoon",
    "VRMC_node_constraint",
    "VRMC_springBone",
    "VRMC_springBone_extended_collider",
    "VRMC_vrm",
    "VRMC_vrm_animation",
];

/// How the names of cosmetic extensions start. Without these, the geometry and its motion are still as
/// authored.
const COSMETIC_EXTENSION_PREFIXES: [&str; 6] =
    ["VRMC_springBone_", "KHR_lights_", "KHR_materials_", "KHR_texture_", "EXT_lights_", "EXT_texture_"];

/// The memory that one JSON value takes once parsed, in both forms.
const BYTES_PER_VALUE: usize = 128;

/// What an object takes on top of that: a node of its map, and its typed form.
const BYTES_PER_OBJECT: usize = 1024;

/// The JSON in two forms: typed by the schema, and untyped.
pub(super) struct Document {
    pub accessors: Items<Accessor>,
    pub buffers: Items<Buffer>,
    pub buffer_views: Items<json::buffer::View>,
    pub images: Items<Image>,
    pub materials: Items<Material>,
    pub meshes: Items<Mesh>,
    /// Every node becomes a joint, so none is unused.
    pub nodes: Vec<Node>,
    pub samplers: Items<json::texture::Sampler>,
    pub scenes: Items<Scene>,
    pub skins: Items<Skin>,
    pub textures: Items<Texture>,
    /// Animations, extensions and extras are read from here: the crate's features for the last two change its
    /// types for the host's whole build.
    pub raw: Value,
}

/// The schema crate requires `nodes`, and glTF does not.
#[derive(Deserialize)]
pub(super) struct Scene {
    #[serde(default)]
    pub nodes: Vec<usize>,
}

/// The schema crate requires `source`, and glTF does not.
#[derive(Deserialize)]
pub(super) struct Texture {
    pub source: Option<usize>,
    pub sampler: Option<usize>,
}

impl Document {
    pub fn parse(json: &[u8], import: &mut Import) -> Result<Self> {
        import.budget.bytes.spend(parsed_bytes(json)).at("JSON")?;
        let mut raw = parse_json(json).at("neither a GLB nor valid glTF JSON")?;
        check_version(&raw["asset"])?;

        let null_count = clean(&mut raw);
        if null_count > 0 {
            import
                .builder
                .warn(WarningKind::Ignored, format_args!("{null_count} nulls in the JSON are left out"));
        }
        check_extensions(&raw, import)?;

        let mut repairs = repair_nodes_and_meshes(&mut raw);
        let nodes = Items::<Node>::parse(&raw, "nodes")?;
        let document = Self {
            accessors: Items::parse(&raw, "accessors")?,
            buffers: Items::parse(&raw, "buffers")?,
            buffer_views: Items::parse(&raw, "bufferViews")?,
            images: Items::parse_repairing(&mut raw, "images", &mut repairs)?,
            materials: Items::parse_repairing(&mut raw, "materials", &mut repairs)?,
            meshes: Items::parse(&raw, "meshes")?,
            nodes: nodes.into_intact()?,
            samplers: Items::parse_repairing(&mut raw, "samplers", &mut repairs)?,
            scenes: Items::parse(&raw, "scenes")?,
            skins: Items::parse(&raw, "skins")?,
            textures: Items::parse_repairing(&mut raw, "textures", &mut repairs)?,
            raw,
        };
        for repair in repairs {
            import.builder.warn(WarningKind::Ignored, format_args!("{repair}; it is left out"));
        }
        Ok(document)
    }

    /// What is wrong with the items that nothing has asked for.
    pub fn unused_damage(&self) -> Vec<&Error> {
        let mut errors = Vec::new();
        errors.extend(self.accessors.unused_damage());
        errors.extend(self.buffers.unused_damage());
        errors.extend(self.buffer_views.unused_damage());
        errors.extend(self.images.unused_damage());
        errors.extend(self.materials.unused_damage());
        errors.extend(self.meshes.unused_damage());
        errors.extend(self.samplers.unused_damage());
        errors.extend(self.scenes.unused_damage());
        errors.extend(self.skins.unused_damage());
        errors.extend(self.textures.unused_damage());
        errors
    }
}

/// A bound on the memory of the parsed JSON. Strings are held in both forms, and in the text.
fn parsed_bytes(json: &[u8]) -> usize {
    let bytes_for = |byte: &u8| match byte {
        b',' | b':' | b'[' => BYTES_PER_VALUE,
        b'{' => BYTES_PER_OBJECT,
        _ => 3,
    };
    json.iter().map(bytes_for).fold(0, usize::saturating_add)
}

fn parse_json(json: &[u8]) -> Result<Value> {
    let text = text::decode(json);
    // Some exporters pad the chunk with zeros instead of spaces.
    serde_json::from_str(&with_plain_tokens(text.trim_end_matches('\0'))).map_err(Error::invalid)
}

/// A file of any later minor version can be read, unless its `minVersion` says otherwise.
fn check_version(asset: &Value) -> Result<()> {
    let needed = asset["minVersion"].as_str().map_or_else(|| asset["minVersion"].to_string(), String::from);
    let mut numbers = needed.split('.').map(|number| number.parse::<u32>().unwrap_or(0));
    let major_and_minor = [numbers.next().unwrap_or(0), numbers.next().unwrap_or(0)];
    if major_and_minor > [2, 0] {
        let cause = format!("asset.minVersion: the file needs glTF {needed}, and only 2.0 is read");
        return Err(Error::new(ErrorKind::Unsupported, cause));
    }

    let version = asset["version"].as_str().unwrap_or("missing");
    ensure!(version.starts_with("2."), "asset.version is {version}, and only glTF 2 is read");
    Ok(())
}

/// Fails if the file requires an unknown extension that its geometry may need, and warns of the other unknown ones.
fn check_extensions(root: &Value, import: &mut Import) -> Result<()> {
    let required: Vec<String> = whole_array(root, "extensionsRequired")?;
    for name in &required {
        if !is_known(name) && !is_cosmetic(name) {
            let cause = format!("extensionsRequired: {name:?} is not supported");
            return Err(Error::new(ErrorKind::Unsupported, cause));
        }
    }

    let used = import.warn_on_error(WarningKind::Ignored, whole_array(root, "extensionsUsed"))?;
    let named: BTreeSet<String> = used.into_iter().flatten().chain(required).collect();
    for name in named.iter().filter(|name| !is_known(name)) {
        import.builder.warn(WarningKind::UnknownExtension, format_args!("the extension {name:?} is ignored"));
    }
    Ok(())
}

fn is_known(extension: &str) -> bool {
    KNOWN_EXTENSIONS.contains(&extension)
}

fn is_cosmetic(extension: &str) -> bool {
    COSMETIC_EXTENSION_PREFIXES.iter().any(|prefix| extension.starts_with(prefix))
}
