//! The expressions of VRM 1.0.

use super::references::signed_item;
use crate::error::{At, Result};
use crate::handle::MaterialId;
use crate::import::budget::BYTES_PER_MORPH;
use crate::import::gltf::reader::Reader;
use crate::import::gltf::schema::deserialize;
use crate::model::{Expression, MaterialColor};
use crate::pose::{ExpressionKind, Override};
use foldhash::HashMap;
use glam::Vec2;
use serde::Deserialize;
use serde_json::Value;

/// A bind to a material may add this many blend shapes to the model.
const MORPHS_PER_MATERIAL_BIND: usize = 5;

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct RawExpression {
    morph_target_binds: Vec<MorphBind>,
    material_color_binds: Vec<ColorBind>,
    texture_transform_binds: Vec<UvBind>,
    is_binary: bool,
    override_mouth: RawOverride,
    override_blink: RawOverride,
    override_look_at: RawOverride,
}

#[derive(Deserialize)]
struct MorphBind {
    node: i64,
    index: i64,
    weight: f32,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct ColorBind {
    material: usize,
    #[serde(rename = "type")]
    which: RawColor,
    target_value: [f32; 4],
}

#[derive(Deserialize)]
struct UvBind {
    material: usize,
    scale: Option<[f32; 2]>,
    offset: Option<[f32; 2]>,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "camelCase")]
enum RawColor {
    Color,
    EmissionColor,
    ShadeColor,
    MatcapColor,
    RimColor,
    OutlineColor,
}

#[derive(Clone, Copy, Default, Deserialize)]
#[serde(rename_all = "camelCase")]
enum RawOverride {
    #[default]
    None,
    Block,
    Blend,
}

/// What each of the file's materials has become. One that no mesh shows has no entry.
pub(super) type ImportedMaterials = HashMap<usize, Vec<MaterialId>>;

/// The presets and the custom expressions of an avatar or an animation: the group, the name and the JSON of each.
pub(super) fn named_expressions(raw: &Value) -> impl Iterator<Item = (&str, &String, &Value)> {
    let of_group =
        move |group| raw[group].as_object().into_iter().flatten().map(move |(name, raw)| (group, name, raw));
    // Of two with one name the later wins, and that must be the preset.
    of_group("custom").chain(of_group("preset"))
}

impl Reader<'_, '_> {
    pub(super) fn add_expressions(&mut self, raw: &Value) -> Result<()> {
        let materials = self.imported_materials();
        for (group, name, raw) in named_expressions(raw) {
            let location = format!("extensions.VRMC_vrm.expressions.{group}.{name}");
            let outcome =
                deserialize(raw).and_then(|raw| self.add_expression(name, &raw, &materials, &location));
            self.or_left_out(outcome, location)?;
        }
        Ok(())
    }

    fn add_expression(
        &mut self,
        name: &str,
        raw: &RawExpression,
        materials: &ImportedMaterials,
        location: &str,
    ) -> Result<()> {
        let mut expression = Expression::new(name);
        expression.set_binary(raw.is_binary);
        expression.set_override(ExpressionKind::Mouth, raw.override_mouth.into());
        expression.set_override(ExpressionKind::Blink, raw.override_blink.into());
        expression.set_override(ExpressionKind::Gaze, raw.override_look_at.into());

        for (index, bind) in raw.morph_target_binds.iter().enumerate() {
            let node = signed_item(&self.nodes, bind.node, "nodes");
            let morph =
                node.and_then(|node| signed_item(&node.morphs, bind.index, "its mesh's targets").copied());
            if let Some(morph) =
                self.or_left_out(morph, format_args!("{location}.morphTargetBinds[{index}]"))?
            {
                expression.add_morph(morph, bind.weight);
            }
        }
        for bind in &raw.material_color_binds {
            for &material in self.bound_materials(materials, bind.material).at("materialColorBinds")? {
                expression.add_color(material, bind.which.into(), bind.target_value.into());
            }
        }
        for bind in &raw.texture_transform_binds {
            let offset = bind.offset.map_or(Vec2::ZERO, Vec2::from);
            let scale = bind.scale.map_or(Vec2::ONE, Vec2::from);
            for &material in self.bound_materials(materials, bind.material).at("textureTransformBinds")? {
                expression.add_uv_transform(material, offset, scale);
            }
        }
        self.keep_expression(&expression)
    }

    pub(super) fn keep_expression(&mut self, expression: &Expression) -> Result<()> {
        // VRM counts a blend shape that expressions drive from 0, whatever weight its mesh gives it.
        for (morph, _) in &expression.morphs {
            self.import.builder.asset().skeleton.rest.morph_weights[morph.index()] = 0.0;
        }
        self.import.budget.bytes.spend(BYTES_PER_MORPH + expression.name.len())?;
        self.import.builder.asset().add_expression(expression)
    }

    pub(super) fn imported_materials(&self) -> ImportedMaterials {
        let mut materials = ImportedMaterials::default();
        for (key, imported) in &self.materials {
            if let Some(index) = key.index {
                materials.entry(index).or_default().push(imported.id);
            }
        }
        for ids in materials.values_mut() {
            ids.sort();
        }
        materials
    }

    /// The model's materials for one bind, which is counted against the limits.
    pub(super) fn bound_materials<'m>(
        &mut self,
        materials: &'m ImportedMaterials,
        index: usize,
    ) -> Result<&'m [MaterialId]> {
        let name_length = self.document.materials.get(index)?.name.as_ref().map_or(0, String::len);
        let bound = materials.get(&index).map_or(&[][..], Vec::as_slice);
        self.import
            .budget
            .bytes
            .spend_each(MORPHS_PER_MATERIAL_BIND * bound.len(), BYTES_PER_MORPH + name_length)?;
        Ok(bound)
    }
}

impl From<RawOverride> for Override {
    fn from(raw: RawOverride) -> Self {
        match raw {
            RawOverride::None => Self::None,
            RawOverride::Block => Self::Block,
            RawOverride::Blend => Self::Blend,
        }
    }
}

impl From<RawColor> for MaterialColor {
    fn from(raw: RawColor) -> Self {
        match raw {
            RawColor::Color => Self::Base,
            RawColor::EmissionColor => Self::Emissive,
            RawColor::ShadeColor => Self::Shade,
            RawColor::MatcapColor => Self::Matcap,
            RawColor::RimColor => Self::Rim,
            RawColor::OutlineColor => Self::Outline,
        }
    }
}
