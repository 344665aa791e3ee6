//! The JSON of a glTF file and its GLB container. Arrays are typed item by item, so that a damaged item costs only what
//! uses it.

use super::cleaning::{clean, clean_value, repair_nodes_and_meshes, with_plain_tokens};
use super::items::{Items, to_value};
use super::schema::deserialize;
use crate::error::{At, Error, ErrorKind, Result, WarningKind, ensure};
use crate::import::import::Import;
use crate::import::text;
use gltf::json::validation::USize64;
use gltf::json::{self, Accessor, Buffer, Image, Material, Mesh, Node, Skin};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;
use serde_json::value::RawValue;
use std::collections::{BTreeMap, BTreeSet};

/// How the names of cosmetic extensions start. Without these, the geometry and its motion are still as
/// authored.
const COSMETIC_EXTENSION_PREFIXES: [&str; 6] =
    ["VRMC_springBone_", "KHR_lights_", "KHR_materials_", "KHR_texture_", "EXT_lights_", "EXT_texture_"];
/// The memory that one JSON value takes once parsed, in both forms.
const BYTES_PER_VALUE: usize = 128;
/// What an object takes on top of that: a node of its map, and its typed form.
const BYTES_PER_OBJECT: usize = 1024;
const MAGIC: &[u8] = b"glTF";
const VERSION_OFFSET: usize = 4;
const LENGTH_OFFSET: usize = 8;
const HEADER_BYTES: usize = 12;
/// A chunk starts with four bytes of length and four of type.
const CHUNK_HEADER_BYTES: usize = 8;

const KNOWN_EXTENSIONS: [&str; 27] = [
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
    "KHR_materials_transmission",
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

/// The JSON in two forms: typed by the schema, and untyped.
pub(super) struct Document {
    pub accessors: Items<Accessor>,
    pub buffers: Items<Buffer>,
    pub buffer_views: Items<View>,
    pub animations: Vec<Animation>,
    pub images: Items<Image>,
    pub materials: Items<Material>,
    pub meshes: Items<Mesh>,
    /// Every node becomes a joint, so none is unused.
    pub nodes: Vec<Node>,
    pub samplers: Items<json::texture::Sampler>,
    pub scenes: Items<Scene>,
    pub skins: Items<Skin>,
    pub textures: Items<Texture>,
    /// All but the accessors, the views and the animations. Extensions and extras are read from here: the crate's features for them change its
    /// types for the host's whole build.
    pub raw: Value,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct View {
    pub buffer: json::Index<Buffer>,
    pub byte_length: USize64,
    pub byte_offset: Option<USize64>,
    pub byte_stride: Option<json::buffer::Stride>,
    #[serde(default)]
    pub extensions: Value,
}

pub(super) struct Animation {
    pub name: String,
    pub channels: Items<AnimationChannel>,
    pub samplers: Items<json::animation::Sampler>,
}

#[derive(Deserialize)]
pub(super) struct AnimationChannel {
    pub sampler: usize,
    pub target: ChannelTarget,
}

impl Animation {
    /// Whatever is not as glTF has it counts as empty.
    fn parse(text: &RawValue, null_count: &mut usize) -> Result<Self> {
        let properties: Properties = serde_json::from_str(text.get()).unwrap_or_default();
        let list = |name: &str| properties.get(name).copied().filter(|list| list.get().starts_with('['));
        Ok(Self {
            name: to_value(properties.get("name").copied())?.as_str().unwrap_or("").into(),
            channels: Items::parse_text(list("channels"), "channels", null_count)?,
            samplers: Items::parse_text(list("samplers"), "samplers", null_count)?,
        })
    }
}

/// An object, with its values still as text.
type Properties<'a> = BTreeMap<String, &'a RawValue>;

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
        // Some exporters pad the chunk with zeros instead of spaces.
        let text = with_plain_tokens(text::decode(json).trim_end_matches('\0'));
        let (mut raw, [accessors, views, animations]) =
            parse_json(&text).at("neither a GLB nor valid glTF JSON")?;
        // The first version had no need to state itself, and kept its lists as objects.
        if raw["asset"]["version"].is_null() && raw["meshes"].is_object() {
            return Err(first_version("meshes"));
        }
        check_version(&raw["asset"])?;

        let mut null_count = clean(&mut raw);
        let accessors = Items::parse_text(accessors, "accessors", &mut null_count)?;
        let mut buffer_views = Items::<View>::parse_text(views, "bufferViews", &mut null_count)?;
        for view in buffer_views.intact_mut() {
            clean_value(&mut view.extensions);
        }
        let animations: Vec<&RawValue> =
            animations.and_then(|list| serde_json::from_str(list.get()).ok()).unwrap_or_default();
        let animations = animations
            .into_iter()
            .map(|text| Animation::parse(text, &mut null_count))
            .collect::<Result<_>>()?;
        if null_count > 0 {
            import
                .builder
                .warn(WarningKind::Ignored, format_args!("{null_count} nulls in the JSON are left out"));
        }
        check_extensions(&raw, import)?;

        let mut repairs = repair_nodes_and_meshes(&mut raw);
        let nodes = Items::<Node>::parse(&raw, "nodes")?;
        let document = Self {
            accessors,
            animations,
            buffers: Items::parse(&raw, "buffers")?,
            buffer_views,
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

/// The document without its three longest arrays, and those.
fn parse_json(text: &str) -> Result<(Value, [Option<&RawValue>; 3])> {
    let Ok(mut properties) = serde_json::from_str::<Properties>(text) else {
        return Ok((serde_json::from_str(text).map_err(Error::invalid)?, [None; 3]));
    };
    let arrays = ["accessors", "bufferViews", "animations"].map(|name| properties.remove(name));
    let rest = properties.into_iter().map(|(name, text)| Ok((name, to_value(Some(text))?)));
    Ok((Value::Object(rest.collect::<Result<_>>()?), arrays))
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
    if version.starts_with('1') || asset["version"].as_f64() == Some(1.0) {
        return Err(first_version("asset.version"));
    }
    ensure!(version.starts_with("2."), "asset.version is {version}, and only glTF 2 is read");
    Ok(())
}

fn first_version(place: &str) -> Error {
    Error::new(ErrorKind::Unsupported, format_args!("{place}: it is glTF 1, and only glTF 2 is read"))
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

/// The items of an optional array that is typed as a whole.
fn whole_array<T: DeserializeOwned>(root: &Value, name: &str) -> Result<Vec<T>> {
    let items: Option<Vec<T>> = deserialize(&root[name]).map_err(|error| error.at(name))?;
    Ok(items.unwrap_or_default())
}

/// The contents of a .glb or .gltf file.
pub(super) struct Chunks<'a> {
    pub json: &'a [u8],
    pub binary: Option<&'a [u8]>,
}

impl<'a> Chunks<'a> {
    /// Finds the first chunk of each type. A file that is no GLB is taken to be all JSON.
    pub fn split(file: &'a [u8]) -> Result<Self> {
        ensure!(!file.is_empty(), "the file is empty");
        if !file.starts_with(MAGIC) {
            return Ok(Self { json: file, binary: None });
        }
        let length = checked_length(file)?;

        let mut json = None;
        let mut binary = None;
        let mut rest = &file[HEADER_BYTES..length];
        while let Some((header, body)) = rest.split_first_chunk::<CHUNK_HEADER_BYTES>() {
            let offset = length - rest.len();
            let size = read_u32(header, 0);
            ensure!(size <= body.len(), "GLB chunk at byte {offset}: its {size} bytes run past the end");

            let (chunk, after_chunk) = body.split_at(size);
            if header.ends_with(b"JSON") && json.is_none() {
                json = Some(chunk);
            } else if header.ends_with(b"BIN\0") && binary.is_none() {
                binary = Some(chunk);
            }
            rest = after_chunk;
        }

        let json = json.ok_or_else(|| Error::invalid("the GLB has no JSON chunk"))?;
        Ok(Self { json, binary })
    }
}

/// Checks a GLB's header, and returns the length that it gives the file.
fn checked_length(file: &[u8]) -> Result<usize> {
    ensure!(file.len() >= HEADER_BYTES, "GLB header: the file ends inside it");

    let version = read_u32(file, VERSION_OFFSET);
    if version == 1 {
        return Err(first_version("GLB header"));
    }
    ensure!(version == 2, "GLB header: the version is {version}, and only 2 is read");

    let length = read_u32(file, LENGTH_OFFSET);
    ensure!(
        length >= HEADER_BYTES + CHUNK_HEADER_BYTES,
        "GLB header: a length of {length} bytes leaves no room for the JSON"
    );
    ensure!(length <= file.len(), "GLB header: the file is cut short, at {} of {length} bytes", file.len());
    Ok(length)
}

/// The little-endian field at `offset`, which must lie inside `header`.
fn read_u32(header: &[u8], offset: usize) -> usize {
    let bytes = std::array::from_fn(|index| header[offset + index]);
    u32::from_le_bytes(bytes) as usize
}

/// The schema crate requires `node`, and knows no pointers.
#[derive(Deserialize)]
pub(super) struct ChannelTarget {
    pub node: Option<usize>,
    pub path: String,
    #[serde(default)]
    pub extensions: Value,
}
