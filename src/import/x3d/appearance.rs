//! An Appearance node as a material.

use super::tree::{Node, NodeId, Skipped, Tree};
use crate::error::{At, Result, WarningKind};
use crate::handle::MaterialId;
use crate::import::budget::BYTES_PER_MATERIAL;
use crate::import::import::Import;
use crate::import::textures::{
    Alpha, FLIP_V, TextureLoader, linear_from_display, roughness_from_phong, stand_in_for_maps,
};
use crate::model::{AlphaMode, Image, Material, Texture, TextureWrap};
use foldhash::{HashMap, HashSet};
use glam::{Affine2, Vec2, Vec3};
use percent_encoding::percent_decode_str;

/// The Phong exponent at a `shininess` of 1.
const FULL_SHININESS: f32 = 128.0;
/// An appearance's fields for nodes that are not read. In XML, those land in `children`.
const UNREAD_FIELDS: [&str; 5] =
    ["children", "fillProperties", "lineProperties", "pointProperties", "shaders"];
const UNREAD_MAPS: [&str; 3] = ["ambientTexture", "shininessTexture", "specularTexture"];

/// What a material depends on in its shape's geometry.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Usage {
    pub is_double_sided: bool,
    pub has_colors: bool,
    /// Whether any of those is less than opaque.
    pub has_clear_colors: bool,
    /// Lines and points show the emissive colour.
    pub is_lines_or_points: bool,
}

/// Reads each appearance and each image once.
#[derive(Default)]
pub(super) struct Appearances {
    pub loader: TextureLoader,
    skipped: Skipped,
    /// By the texture's node.
    images: HashMap<NodeId, Option<Image>>,
    materials: HashMap<Option<NodeId>, Material>,
    with_color_image: HashSet<Option<NodeId>>,
    added: HashMap<(Option<NodeId>, Usage), MaterialId>,
}

impl Appearances {
    pub fn is_textured(
        &mut self,
        tree: &Tree,
        appearance: Option<NodeId>,
        import: &mut Import,
    ) -> Result<bool> {
        let material = self.material(tree, appearance, import)?;
        Ok(material.maps().iter().any(|map| map.texture.is_some()))
    }

    /// Whether the texture takes the place of a geometry's own colours.
    pub fn replaces_colors(
        &mut self,
        tree: &Tree,
        appearance: Option<NodeId>,
        import: &mut Import,
    ) -> Result<bool> {
        self.material(tree, appearance, import)?;
        Ok(self.with_color_image.contains(&appearance))
    }

    /// The model's material for an appearance. It is added on first use.
    pub fn material_id(
        &mut self,
        tree: &Tree,
        appearance: Option<NodeId>,
        usage: Usage,
        import: &mut Import,
    ) -> Result<MaterialId> {
        if let Some(&id) = self.added.get(&(appearance, usage)) {
            return Ok(id);
        }

        let mut material = self.material(tree, appearance, import)?.clone();
        material.double_sided = usage.is_double_sided;
        if usage.is_lines_or_points && material.emissive != Vec3::ZERO {
            material.base_color = material.emissive.extend(material.base_color.w);
            material.emissive = Vec3::ZERO;
        }
        if usage.has_colors {
            material.base_color = Vec3::ONE.extend(material.base_color.w);
        }
        if usage.has_clear_colors && !matches!(material.alpha_mode, AlphaMode::Mask(_)) {
            (material.base_color.w, material.alpha_mode) = (1.0, AlphaMode::Blend);
        }

        let name = appearance.map_or("", |id| name_of(tree, tree.node(id)));
        let id = import.add_material(name, material)?;
        self.added.insert((appearance, usage), id);
        Ok(id)
    }

    /// A damaged appearance gives a warning and a plain material.
    fn material(
        &mut self,
        tree: &Tree,
        appearance: Option<NodeId>,
        import: &mut Import,
    ) -> Result<&Material> {
        if !self.materials.contains_key(&appearance) {
            import.budget.bytes.spend(BYTES_PER_MATERIAL)?;
            let mut material = Some(Material { unlit: true, ..Material::default() });
            if let Some(node) = appearance.map(|id| tree.node(id)) {
                let outcome = self.read_appearance(tree, node, import).at(node.location());
                material = import.warn_on_error(WarningKind::Material, outcome)?;
            }
            let map = material.as_ref().and_then(|material| material.base_color_map.as_ref());
            if !tree.textures_multiply && map.is_some_and(|map| !self.loader.is_intensity(&map.image)) {
                self.with_color_image.insert(appearance);
            }
            self.materials.insert(appearance, material.unwrap_or_default());
        }
        Ok(&self.materials[&appearance])
    }

    fn read_appearance(&mut self, tree: &Tree, appearance: &Node, import: &mut Import) -> Result<Material> {
        let node = tree.child(appearance, "material");
        let mut material = node.map_or_else(|| Ok(Material::default()), read_factors)?;
        let transform =
            tree.child(appearance, "textureTransform").map_or(Ok(Affine2::IDENTITY), uv_transform)?;
        let mut map = |holder: &Node, field: &str| self.texture(tree, holder.nodes(field), transform, import);

        material.unlit |= node.is_none();
        material.base_color_map = map(appearance, "texture")?;
        let shared_image = material.base_color_map.as_ref().map(|map| map.image.clone());
        let (mut names_color, mut names_glow) = (!appearance.nodes("texture").is_empty(), false);
        if let Some(node) = node {
            let color_field = match node.kind.as_str() {
                "PhysicalMaterial" => "baseTexture",
                "UnlitMaterial" => "emissiveTexture",
                _ => "diffuseTexture",
            };
            material.base_color_map = map(node, color_field)?.or(material.base_color_map);
            material.metallic_roughness_map = map(node, "metallicRoughnessTexture")?;
            material.normal_map = map(node, "normalTexture")?;
            material.occlusion_map = map(node, "occlusionTexture")?;
            material.emissive_map = map(node, "emissiveTexture")?.filter(|_| !material.unlit);
            names_color |= !node.nodes(color_field).is_empty();
            names_glow = !node.nodes("emissiveTexture").is_empty() && !material.unlit;
        }

        // Before X3D 4, an image that is not grey takes the place of the diffuse colour.
        if shared_image.is_some_and(|image| !tree.textures_multiply && !self.loader.is_intensity(&image)) {
            material.base_color = Vec3::ONE.extend(material.base_color.w);
        }
        stand_in_for_maps(&mut material, names_color, names_glow);
        let is_see_through = material
            .base_color_map
            .as_ref()
            .is_some_and(|map| self.loader.alpha(&map.image) != Alpha::Opaque);
        material.alpha_mode = match appearance.strings("alphaMode").first().map(String::as_str) {
            Some("OPAQUE") => AlphaMode::Opaque,
            Some("MASK") => AlphaMode::Mask(appearance.float("alphaCutoff", 0.5)?),
            _ if is_see_through || material.base_color.w < 1.0 => AlphaMode::Blend,
            _ => AlphaMode::Opaque,
        };
        material.validate()?;
        self.note_unread(tree, appearance, import)?;
        Ok(material)
    }

    fn note_unread(&mut self, tree: &Tree, appearance: &Node, import: &mut Import) -> Result<()> {
        let material = tree.child(appearance, "material");
        if !appearance.nodes("backMaterial").is_empty()
            || material.map_or(Ok(0.0), |node| node.float("separateBackColor", 0.0))? != 0.0
        {
            self.skipped.note("material for back faces", appearance.line, import);
        }
        let of_material =
            UNREAD_MAPS.iter().filter_map(|field| Some((*field, material?.nodes(field).first()?)));
        for (field, &id) in of_material {
            self.skipped.note(field, tree.node(id).line, import);
        }
        for node in UNREAD_FIELDS.iter().filter_map(|field| tree.child(appearance, field)) {
            self.skipped.note(&node.kind, node.line, import);
        }
        Ok(())
    }

    /// The texture of the first of `nodes`. Of a MultiTexture, that is its first image.
    fn texture(
        &mut self,
        tree: &Tree,
        nodes: &[NodeId],
        transform: Affine2,
        import: &mut Import,
    ) -> Result<Option<Texture>> {
        let Some(&outer) = nodes.first() else { return Ok(None) };
        let id = tree.node(outer).nodes("texture").first().copied().unwrap_or(outer);
        if tree.node(outer).nodes("texture").len() > 1 {
            self.skipped.note("further layer of a MultiTexture", tree.node(outer).line, import);
        }
        let node = tree.node(id);
        if node.kind != "ImageTexture" {
            self.skipped.note(&node.kind, node.line, import);
            return Ok(None);
        }

        if !self.images.contains_key(&id) {
            let paths: Vec<_> =
                node.strings("url").iter().map(|url| percent_decode_str(url).decode_utf8_lossy()).collect();
            let paths: Vec<&str> = paths.iter().map(AsRef::as_ref).collect();
            let image = self.loader.image("", &paths, import)?;
            self.images.insert(id, image);
        }
        let Some(image) = self.images[&id].clone() else { return Ok(None) };

        let wrap = |repeats: bool| if repeats { TextureWrap::Repeat } else { TextureWrap::Clamp };
        let mut texture = Texture { transform, ..Texture::from(image) };
        texture.sampler.wrap = [wrap(node.is_on("repeatS")?), wrap(node.is_on("repeatT")?)];
        Ok(Some(texture))
    }
}

/// The name of the appearance's material, or else its own.
fn name_of<'a>(tree: &'a Tree, appearance: &'a Node) -> &'a str {
    let material = tree.child(appearance, "material").filter(|material| !material.name.is_empty());
    &material.unwrap_or(appearance).name
}

/// A material without its maps.
fn read_factors(node: &Node) -> Result<Material> {
    let color = |field: &str, default: f32| node.vec3(field, Vec3::splat(default)).map(linear_from_display);
    let alpha = 1.0 - node.float("transparency", 0.0)?.clamp(0.0, 1.0);

    Ok(match node.kind.as_str() {
        "UnlitMaterial" => {
            Material { unlit: true, ..Material::from_color(color("emissiveColor", 1.0)?.extend(alpha)) }
        }
        "PhysicalMaterial" => Material {
            metallic: node.float("metallic", 1.0)?,
            roughness: node.float("roughness", 1.0)?,
            emissive: node.vec3("emissiveColor", Vec3::ZERO)?,
            ..Material::from_color(node.vec3("baseColor", Vec3::ONE)?.extend(alpha))
        },
        _ => {
            let has_highlight = color("specularColor", 0.0)? != Vec3::ZERO;
            let exponent = FULL_SHININESS * node.float("shininess", 0.2)?.clamp(0.0, 1.0);
            Material {
                roughness: if has_highlight { roughness_from_phong(exponent) } else { 1.0 },
                emissive: color("emissiveColor", 0.0)?,
                ..Material::from_color(color("diffuseColor", 0.8)?.extend(alpha))
            }
        }
    })
}

/// Unlike a Transform, it translates first and scales last.
fn uv_transform(node: &Node) -> Result<Affine2> {
    let center = node.vec2("center", Vec2::ZERO)?;
    let in_file = Affine2::from_translation(-center)
        * Affine2::from_scale(node.vec2("scale", Vec2::ONE)?)
        * Affine2::from_angle(node.float("rotation", 0.0)?)
        * Affine2::from_translation(center + node.vec2("translation", Vec2::ZERO)?);
    Ok(FLIP_V * in_file * FLIP_V)
}
