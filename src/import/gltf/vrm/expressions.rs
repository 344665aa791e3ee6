//! The expressions of VRM 1.0, and the blend-shape groups of 0.x, which take the names of 1.0.

use super::unity::{UvTransform, linear_color};
use crate::anim::{MaterialColor, MaterialProperty};
use crate::error::{At, Error, Result};
use crate::handle::MaterialId;
use crate::import::budget::BYTES_PER_CHANNEL;
use crate::import::gltf::channel_targets::rest_values;
use crate::import::gltf::reader::Reader;
use crate::import::gltf::schema::{array_items, deserialize, signed_item};
use crate::model::Expression;
use crate::pose::{ExpressionKind, Override};
use foldhash::{HashMap, HashSet};
use glam::{Vec2, Vec4, Vec4Swizzles};
use serde::Deserialize;
use serde_json::Value;

/// A bind to a material may add this many channels to the model.
const CHANNELS_PER_MATERIAL_BIND: usize = 5;
const FULL_WEIGHT: f32 = 100.0;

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

/// The presets and the custom expressions of an avatar or an animation: the group, the name and the JSON of each.
pub(super) fn named_expressions(raw: &Value) -> impl Iterator<Item = (&str, &String, &Value)> {
    let of_group =
        move |group| raw[group].as_object().into_iter().flatten().map(move |(name, raw)| (group, name, raw));
    // Of two with one name the later wins, and that must be the preset.
    of_group("custom").chain(of_group("preset"))
}

impl Reader<'_, '_> {
    pub(super) fn add_expressions(&mut self, raw: &Value) -> Result<()> {
        for (group, name, raw) in named_expressions(raw) {
            let location = format!("extensions.VRMC_vrm.expressions.{group}.{name}");
            let outcome = deserialize(raw).and_then(|raw| self.add_expression(name, &raw, &location));
            self.or_left_out(outcome, location)?;
        }
        Ok(())
    }

    fn add_expression(&mut self, name: &str, raw: &RawExpression, location: &str) -> Result<()> {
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
            for material in self.bound_materials(bind.material).at("materialColorBinds")? {
                // The strength stays apart from the factor, which is all that a bind sets.
                if matches!(bind.which, RawColor::EmissionColor) {
                    let rest = rest_values(
                        &self.document.raw["materials"][bind.material],
                        MaterialProperty::Emission,
                    );
                    self.import.builder.animate_material(material, MaterialProperty::Emission, &rest)?;
                }
                expression.add_color(material, bind.which.into(), bind.target_value.into());
            }
        }
        for bind in &raw.texture_transform_binds {
            let offset = bind.offset.map_or(Vec2::ZERO, Vec2::from);
            let scale = bind.scale.map_or(Vec2::ONE, Vec2::from);
            for material in self.bound_materials(bind.material).at("textureTransformBinds")? {
                expression.add_uv_transform(material, offset, scale);
            }
        }
        self.keep_expression(&expression)
    }

    fn keep_expression(&mut self, expression: &Expression) -> Result<()> {
        self.import.budget.bytes.spend(BYTES_PER_CHANNEL + expression.name.len())?;
        self.import.builder.add_expression(expression)
    }

    /// The model's materials for one bind, which is counted against the limits. One that no mesh shows has none.
    fn bound_materials(&mut self, index: usize) -> Result<Vec<MaterialId>> {
        self.document.materials.get(index)?;
        let bound = self.material_ids.get(&index).cloned().unwrap_or_default();
        self.import.budget.bytes.spend_each(CHANNELS_PER_MATERIAL_BIND * bound.len(), BYTES_PER_CHANNEL)?;
        Ok(bound)
    }

    pub(super) fn add_legacy_expressions(&mut self, raw: &Value) -> Result<()> {
        let mut materials_by_name = HashMap::<&str, Vec<usize>>::default();
        for (index, material) in array_items(&self.document.raw["materials"]).iter().enumerate() {
            materials_by_name.entry(material["name"].as_str().unwrap_or("")).or_default().push(index);
        }
        let targets = Targets { nodes_by_mesh: self.nodes_by_mesh(), materials_by_name };

        let location = |index: usize| format!("extensions.VRM.blendShapeMaster.blendShapeGroups[{index}]");
        let mut groups = Vec::new();
        for (index, raw) in array_items(&raw["blendShapeGroups"]).iter().enumerate() {
            if let Some(group) = self.or_left_out(deserialize::<Group>(raw), location(index))? {
                groups.push((index, group));
            }
        }
        for ((index, group), name) in groups.iter().zip(expression_names(&groups)) {
            let outcome = self.add_group_as(&name, group, &targets, &location(*index));
            self.or_left_out(outcome, location(*index))?;
        }
        Ok(())
    }

    fn add_group_as(&mut self, name: &str, group: &Group, targets: &Targets, location: &str) -> Result<()> {
        let mut expression = Expression::new(name);
        expression.set_binary(group.is_binary);
        for (index, bind) in group.binds.iter().enumerate() {
            let outcome = self.bind_morph(bind, targets, &mut expression);
            self.or_left_out(outcome, format_args!("{location}.binds[{index}]"))?;
        }
        for (index, bind) in group.material_values.iter().enumerate() {
            let outcome = self.bind_material(bind, targets, &mut expression);
            self.or_left_out(outcome, format_args!("{location}.materialValues[{index}]"))?;
        }
        self.keep_expression(&expression)
    }

    fn bind_morph(
        &mut self,
        bind: &LegacyMorphBind,
        targets: &Targets,
        expression: &mut Expression,
    ) -> Result<()> {
        let nodes = signed_item(&targets.nodes_by_mesh, bind.mesh.unwrap_or(-1), "meshes")?;
        self.import.budget.bytes.spend_each(nodes.len(), BYTES_PER_CHANNEL)?;
        for &node in nodes {
            let morph = signed_item(&self.nodes[node].morphs, bind.index, "its mesh's targets")?;
            expression.add_morph(*morph, bind.weight / FULL_WEIGHT);
        }
        Ok(())
    }

    fn bind_material(
        &mut self,
        bind: &MaterialBind,
        targets: &Targets,
        expression: &mut Expression,
    ) -> Result<()> {
        let MaterialBind { material_name, property_name, target_value } = bind;
        let missing = || Error::invalid(format_args!("there is no material {material_name:?}"));
        let value = Vec4::from(*target_value);
        for &index in targets.materials_by_name.get(material_name.as_str()).ok_or_else(missing)? {
            for material in self.bound_materials(index)? {
                let mut add_transform = |offset: Vec2, scale: Vec2| {
                    let UvTransform { offset, scale } = UvTransform::from_unity(offset, scale);
                    expression.add_uv_transform(material, offset, scale);
                };
                match property_name.as_str() {
                    "_MainTex_ST" => add_transform(value.zw(), value.xy()),
                    "_MainTex_ST_S" => add_transform(value.zw().with_y(0.0), value.xy().with_y(1.0)),
                    "_MainTex_ST_T" => add_transform(value.zw().with_x(0.0), value.xy().with_x(1.0)),
                    // The shader reads every map through the main texture's transform.
                    name if name.contains("_ST") => {}
                    "_EmissionColor" => _ = expression.add_color(material, MaterialColor::Emissive, value),
                    name => _ = expression.add_color(material, color_named(name)?, linear_color(value)),
                }
            }
        }
        Ok(())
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

const PRESETS: [(&str, &str); 17] = [
    ("neutral", "neutral"),
    ("a", "aa"),
    ("i", "ih"),
    ("u", "ou"),
    ("e", "ee"),
    ("o", "oh"),
    ("blink", "blink"),
    ("blink_l", "blinkLeft"),
    ("blink_r", "blinkRight"),
    ("joy", "happy"),
    ("angry", "angry"),
    ("sorrow", "sad"),
    ("fun", "relaxed"),
    ("lookup", "lookUp"),
    ("lookdown", "lookDown"),
    ("lookleft", "lookLeft"),
    ("lookright", "lookRight"),
];

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Group {
    name: String,
    preset_name: String,
    binds: Vec<LegacyMorphBind>,
    material_values: Vec<MaterialBind>,
    is_binary: bool,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct LegacyMorphBind {
    mesh: Option<i64>,
    index: i64,
    weight: f32,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct MaterialBind {
    material_name: String,
    property_name: String,
    target_value: [f32; 4],
}

/// What binds refer to.
struct Targets<'a> {
    nodes_by_mesh: Vec<Vec<usize>>,
    materials_by_name: HashMap<&'a str, Vec<usize>>,
}

/// What each group is called. Presets choose first, and then groups that only have the name of one. Editors let several groups claim one, and the later ones then count as
/// custom groups. Those keep their names, but for the letter case of one that VRM 1.0 has as a preset.
fn expression_names(groups: &[(usize, Group)]) -> Vec<String> {
    let mut taken = HashSet::<String>::default();
    let mut presets = Vec::new();
    for (_, group) in groups {
        let preset = PRESETS.iter().find(|(old, _)| group.preset_name.eq_ignore_ascii_case(old));
        let unclaimed = preset.map(|&(_, new)| new).filter(|&new| !taken.contains(new));
        taken.extend(unclaimed.map(String::from));
        presets.push(unclaimed);
    }
    for ((_, group), preset) in groups.iter().zip(&mut presets).filter(|(_, preset)| preset.is_none()) {
        let by_name = PRESETS.iter().find(|(old, _)| group.name.eq_ignore_ascii_case(old));
        *preset = by_name.map(|&(_, new)| new).filter(|&new| taken.insert(new.into()));
    }

    let mut names = Vec::new();
    for ((index, group), preset) in groups.iter().zip(presets) {
        let mut newer_presets = PRESETS.iter().map(|&(_, new)| new).chain(["surprised"]);
        let alike = newer_presets.find(|new| group.name.eq_ignore_ascii_case(new));
        let free = alike.into_iter().chain([group.name.as_str()]).find(|&name| !taken.contains(name));
        let name = preset.or(free).map_or_else(|| format!("{} {index}", group.name), String::from);
        taken.insert(name.clone());
        names.push(name);
    }
    names
}

fn color_named(property: &str) -> Result<MaterialColor> {
    match property {
        "_Color" => Ok(MaterialColor::Base),
        "_ShadeColor" => Ok(MaterialColor::Shade),
        "_RimColor" => Ok(MaterialColor::Rim),
        "_OutlineColor" => Ok(MaterialColor::Outline),
        _ => Err(Error::invalid(format_args!("the property {property:?} is not known"))),
    }
}
