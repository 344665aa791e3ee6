//! Reads a file's avatar features in turn: its credits, and those features that only name nodes.
//!
//! The readers take a list or an object of the wrong type as empty, so that is reported here.

use super::expressions::named_expressions;
use crate::anim::Target;
use crate::error::{Error, Result, ensure};
use crate::handle::JointId;
use crate::import::budget::BYTES_PER_CHANNEL;
use crate::import::gltf::reader::{Reader, StandIn};
use crate::import::gltf::schema::{array_items, deserialize, signed_item};
use crate::model::{HumanBone, Humanoid, Metadata, SeenBy};
use crate::pose::{ConstraintKind, JointConstraint};
use glam::Vec3;
use serde::Deserialize;
use serde_json::Value;
use std::collections::BTreeMap;

/// What VRM 0.x writes for a bone that the avatar lacks.
const NO_NODE: i64 = -1;
const EXTENSION: &str = "VRMC_node_constraint";
/// Terms that count only where a file has them.
const FURTHER_TERMS: [&str; 3] = ["otherLicenseUrl", "otherPermissionUrl", "thirdPartyLicenses"];
/// This many of `TERMS`, from the first, have a counterpart in VRM 0.x.
const LEGACY_TERM_COUNT: usize = 4;

type ReadFeature<'a, 'source> = fn(&mut Reader<'a, 'source>, &Value) -> Result<()>;

impl<'a, 'source> Reader<'a, 'source> {
    /// The nodes must have their meshes. A file with both versions is read as VRM 1.0.
    pub fn add_avatar(&mut self) -> Result<()> {
        self.check_containers()?;
        let extensions = &self.document.raw["extensions"];
        if extensions["VRMC_vrm"].is_object() {
            self.import.builder.set_forward(Vec3::Z);
            self.add_features(
                "VRMC_vrm",
                &[
                    ("meta", Self::add_metadata),
                    ("humanoid", Self::add_humanoid),
                    ("expressions", Self::add_expressions),
                    ("lookAt", Self::add_gaze),
                    ("firstPerson", Self::add_annotations),
                ],
            )?;
            self.add_usual_gaze_for(&extensions["VRMC_vrm"]["lookAt"])?;
        } else if self.is_legacy_avatar() {
            self.import.builder.set_forward(Vec3::Z);
            self.add_features(
                "VRM",
                &[
                    ("meta", Self::add_legacy_metadata),
                    ("humanoid", Self::add_legacy_humanoid),
                    ("blendShapeMaster", Self::add_legacy_expressions),
                    ("firstPerson", Self::add_gaze),
                    ("firstPerson", Self::add_legacy_annotations),
                    ("secondaryAnimation", Self::add_legacy_springs),
                ],
            )?;
            self.add_usual_gaze_for(&extensions["VRM"]["firstPerson"])?;
        } else if extensions["VRMC_vrm_animation"].is_object() {
            self.import.builder.set_forward(Vec3::Z);
            self.add_features(
                "VRMC_vrm_animation",
                &[
                    ("humanoid", Self::add_humanoid),
                    ("expressions", Self::add_animated_expressions),
                    ("lookAt", Self::add_animated_gaze),
                ],
            )?;
        }

        if !extensions["VRMC_springBone"].is_null() {
            let outcome = self.add_springs(&extensions["VRMC_springBone"]);
            self.or_left_out(outcome, "extensions.VRMC_springBone")?;
        }
        self.add_constraints()
    }

    /// Whether the file is a VRM 0.x, which faces -z.
    pub fn is_legacy_avatar(&self) -> bool {
        let extensions = &self.document.raw["extensions"];
        extensions["VRM"].is_object() && !extensions["VRMC_vrm"].is_object()
    }

    fn add_features(&mut self, extension: &str, features: &[(&str, ReadFeature<'a, 'source>)]) -> Result<()> {
        for (name, read) in features {
            let raw = &self.document.raw["extensions"][extension][name];
            if !raw.is_null() {
                let outcome = read(self, raw);
                self.or_left_out(outcome, format_args!("extensions.{extension}.{name}"))?;
            }
        }
        Ok(())
    }
}

/// Paths from the file's `extensions`.
const OBJECTS: [&str; 13] = [
    "VRM",
    "VRM.blendShapeMaster",
    "VRM.secondaryAnimation",
    "VRMC_springBone",
    "VRMC_vrm",
    "VRMC_vrm.expressions",
    "VRMC_vrm.expressions.custom",
    "VRMC_vrm.expressions.preset",
    "VRMC_vrm_animation",
    "VRMC_vrm_animation.expressions",
    "VRMC_vrm_animation.expressions.custom",
    "VRMC_vrm_animation.expressions.preset",
    "VRMC_vrm_animation.lookAt",
];

const LISTS: [&str; 7] = [
    "VRM.blendShapeMaster.blendShapeGroups",
    "VRM.materialProperties",
    "VRM.secondaryAnimation.boneGroups",
    "VRM.secondaryAnimation.colliderGroups",
    "VRMC_springBone.colliderGroups",
    "VRMC_springBone.colliders",
    "VRMC_springBone.springs",
];

impl Reader<'_, '_> {
    fn check_containers(&mut self) -> Result<()> {
        for path in OBJECTS {
            self.check_container(path, Value::is_object, "it is not an object")?;
        }
        for path in LISTS {
            self.check_container(path, Value::is_array, "it is not a list")?;
        }
        Ok(())
    }

    fn check_container(&mut self, path: &str, has_type: fn(&Value) -> bool, complaint: &str) -> Result<()> {
        let value = path.split('.').fold(&self.document.raw["extensions"], |value, key| &value[key]);
        if !value.is_null() && !has_type(value) {
            self.or_left_out::<()>(Err(Error::invalid(complaint)), format_args!("extensions.{path}"))?;
        }
        Ok(())
    }

    fn add_humanoid(&mut self, raw: &Value) -> Result<()> {
        let bones = raw["humanBones"].as_object().into_iter().flatten();
        self.set_humanoid(bones.map(|(name, entry)| (name.clone(), entry)))
    }

    fn add_legacy_humanoid(&mut self, raw: &Value) -> Result<()> {
        // VRM 0.x names the thumb's joints as it does those of the fingers.
        let name_of = |entry: &Value| {
            let name = entry["bone"].as_str().unwrap_or("");
            name.replace("ThumbProximal", "ThumbMetacarpal").replace("ThumbIntermediate", "ThumbProximal")
        };
        self.set_humanoid(array_items(&raw["humanBones"]).iter().map(|entry| (name_of(entry), entry)))
    }

    /// Entries that name no bone or no node are passed over.
    fn set_humanoid<'v>(&mut self, entries: impl Iterator<Item = (String, &'v Value)>) -> Result<()> {
        let mut humanoid = Humanoid::default();
        for (name, entry) in entries {
            let Some(bone) = HumanBone::from_name(&name) else { continue };
            let node = &entry["node"];
            if !node.is_null() && node != NO_NODE {
                let joint = deserialize(node).and_then(|node| self.joint_of(node));
                humanoid.set(bone, self.or_left_out(joint, format_args!("humanoid.humanBones.{name}"))?);
            }
        }
        let missing = humanoid.missing();
        ensure!(missing.is_empty(), "it has no node for {missing:?}");

        self.import.builder.set_humanoid(humanoid);
        Ok(())
    }

    fn add_annotations(&mut self, raw: &Value) -> Result<()> {
        let each_by_itself: Vec<Vec<usize>> = (0..self.nodes.len()).map(|node| vec![node]).collect();
        self.annotate(raw, &each_by_itself, "nodes")
    }

    fn add_legacy_annotations(&mut self, raw: &Value) -> Result<()> {
        self.annotate(raw, &self.nodes_by_mesh(), "meshes")
    }

    /// `nodes` has those that each item of the array `array_name` stands for.
    fn annotate(&mut self, raw: &Value, nodes: &[Vec<usize>], array_name: &str) -> Result<()> {
        let FirstPerson { mesh_annotations } = deserialize(raw)?;
        let mut annotated = vec![SeenBy::Auto; nodes.len()];
        for annotation in mesh_annotations {
            let Some(index) = annotation.node.filter(|&index| index != -1) else { continue };
            signed_item(nodes, index, array_name)?;
            annotated[index as usize] = annotation.seen_by()?;
        }
        for (nodes, seen_by) in nodes.iter().zip(annotated) {
            for part in nodes.iter().filter_map(|&node| self.nodes[node].part) {
                self.import.builder.set_seen_by(part, seen_by);
            }
        }
        Ok(())
    }

    pub(super) fn add_constraints(&mut self) -> Result<()> {
        let mut constraints = Vec::new();
        for index in 0..self.nodes.len() {
            let raw = &self.document.raw["nodes"][index]["extensions"][EXTENSION];
            if !raw.is_null() {
                let constraint = self.read_constraint(self.nodes[index].joint, &raw["constraint"]);
                constraints.extend(
                    self.or_left_out(constraint, format_args!("nodes[{index}].extensions.{EXTENSION}"))?,
                );
            }
        }
        if !constraints.is_empty() {
            let outcome = self.import.builder.set_constraints(&constraints);
            self.or_left_out(outcome, EXTENSION)?;
        }
        Ok(())
    }

    fn read_constraint(&self, joint: JointId, raw: &Value) -> Result<JointConstraint> {
        let (kind, rule) = match deserialize(raw)? {
            Constraint { roll: Some(rule), .. } => (ConstraintKind::Roll(rule.axis()?), rule),
            Constraint { aim: Some(rule), .. } => (ConstraintKind::Aim(rule.axis()?), rule),
            Constraint { rotation: Some(rule), .. } => (ConstraintKind::Rotation, rule),
            _ => return Err(Error::invalid("it has no roll, aim or rotation")),
        };
        let weight = rule.weight.map_or(1.0, |weight| weight.clamp(0.0, 1.0));
        Ok(JointConstraint { weight, ..JointConstraint::new(joint, self.joint_of(rule.source)?, kind) })
    }

    fn add_metadata(&mut self, raw: &Value) -> Result<()> {
        let meta: Meta = deserialize(raw)?;
        let mut terms = further_terms(raw);
        for (key, default) in TERMS {
            terms.insert(key.into(), text_of(&raw[key]).unwrap_or_else(|| default.into()));
        }
        let metadata = Metadata {
            name: meta.name,
            version: meta.version,
            authors: meta.authors,
            copyright: meta.copyright_information,
            contact: meta.contact_information,
            references: meta.references,
            license: meta.license_url,
            terms,
            thumbnail: self.thumbnail(meta.thumbnail_image)?,
        };
        self.import.builder.set_metadata(metadata);
        Ok(())
    }

    fn add_legacy_metadata(&mut self, raw: &Value) -> Result<()> {
        let meta: LegacyMeta = deserialize(raw)?;
        let mut terms = further_terms(raw);
        terms.extend(TERMS[..LEGACY_TERM_COUNT].iter().map(|&(key, default)| (key.into(), default.into())));
        for [old_key, old_value, key, value] in LEGACY_TERMS {
            if raw[old_key] == old_value {
                terms.insert(key.into(), value.into());
            }
        }

        let texture = meta.texture.and_then(|texture| usize::try_from(texture).ok());
        let image = texture.and_then(|texture| self.document.raw["textures"][texture]["source"].as_i64());
        let listed = |text: String| if text.is_empty() { Vec::new() } else { vec![text] };
        let metadata = Metadata {
            name: meta.title,
            version: meta.version,
            authors: listed(meta.author),
            copyright: String::new(),
            contact: meta.contact_information,
            references: listed(meta.reference),
            license: meta.license_name,
            terms,
            thumbnail: self.thumbnail(image)?,
        };
        self.import.builder.set_metadata(metadata);
        Ok(())
    }

    fn thumbnail(&mut self, image: Option<i64>) -> Result<Vec<u8>> {
        let Some(index) = image.and_then(|image| usize::try_from(image).ok()) else { return Ok(Vec::new()) };
        let bytes = self.image_bytes(index);
        Ok(self.or_left_out(bytes, format_args!("the thumbnail, images[{index}]"))?.unwrap_or_default())
    }

    fn add_animated_expressions(&mut self, raw: &Value) -> Result<()> {
        for (group, name, raw) in named_expressions(raw) {
            let joint = self.node_named_by(raw);
            let location = format_args!("extensions.VRMC_vrm_animation.expressions.{group}.{name}");
            let Some(joint) = self.or_left_out(joint, location)? else { continue };
            self.import.budget.bytes.spend(BYTES_PER_CHANNEL + name.len())?;
            let expression = self.import.builder.name_expression(name);
            self.stand_ins.insert(Target::Translation(joint), StandIn::Expression(expression));
        }
        Ok(())
    }

    fn add_animated_gaze(&mut self, raw: &Value) -> Result<()> {
        if raw["node"].is_null() {
            return Ok(());
        }
        let joint = self.node_named_by(raw)?;

        self.stand_ins.insert(Target::Rotation(joint), StandIn::Gaze);
        Ok(())
    }

    fn node_named_by(&self, raw: &Value) -> Result<JointId> {
        self.joint_of(deserialize(&raw["node"])?)
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct FirstPerson {
    #[serde(default)]
    mesh_annotations: Vec<Annotation>,
}

/// VRM 1.0 names a node, and VRM 0.x a mesh.
#[derive(Deserialize)]
struct Annotation {
    #[serde(alias = "mesh")]
    node: Option<i64>,
    #[serde(rename = "type", alias = "firstPersonFlag")]
    kind: String,
}

impl Annotation {
    fn seen_by(&self) -> Result<SeenBy> {
        match self.kind.to_ascii_lowercase().as_str() {
            "auto" => Ok(SeenBy::Auto),
            "both" => Ok(SeenBy::Both),
            "firstpersononly" => Ok(SeenBy::FirstPerson),
            "thirdpersononly" => Ok(SeenBy::ThirdPerson),
            _ => Err(Error::invalid(format_args!("the annotation {:?} is not known", self.kind))),
        }
    }
}

#[derive(Deserialize)]
struct Constraint {
    roll: Option<Rule>,
    aim: Option<Rule>,
    rotation: Option<Rule>,
}

#[derive(Deserialize)]
struct Rule {
    source: i64,
    #[serde(default, rename = "rollAxis", alias = "aimAxis")]
    axis: String,
    weight: Option<f32>,
}

impl Rule {
    fn axis(&self) -> Result<Vec3> {
        match self.axis.as_str() {
            "X" | "PositiveX" => Ok(Vec3::X),
            "Y" | "PositiveY" => Ok(Vec3::Y),
            "Z" | "PositiveZ" => Ok(Vec3::Z),
            "NegativeX" => Ok(Vec3::NEG_X),
            "NegativeY" => Ok(Vec3::NEG_Y),
            "NegativeZ" => Ok(Vec3::NEG_Z),
            axis => Err(Error::invalid(format_args!("the axis {axis:?} is not known"))),
        }
    }
}

/// VRM 1.0's terms, with the values that hold where a file is silent.
const TERMS: [(&str, &str); 9] = [
    ("avatarPermission", "onlyAuthor"),
    ("allowExcessivelyViolentUsage", "false"),
    ("allowExcessivelySexualUsage", "false"),
    ("commercialUsage", "personalNonProfit"),
    ("allowPoliticalOrReligiousUsage", "false"),
    ("allowAntisocialOrHateUsage", "false"),
    ("creditNotation", "required"),
    ("allowRedistribution", "false"),
    ("modification", "prohibited"),
];

/// A key and a value of VRM 0.x, in its own spelling, and the term that they stand for. A Creative Commons licence says
/// the rest itself, so no term is made of one.
const LEGACY_TERMS: [[&str; 4]; 8] = [
    ["allowedUserName", "OnlyAuthor", "avatarPermission", "onlyAuthor"],
    ["allowedUserName", "ExplicitlyLicensedPerson", "avatarPermission", "onlySeparatelyLicensedPerson"],
    ["allowedUserName", "Everyone", "avatarPermission", "everyone"],
    ["violentUssageName", "Allow", "allowExcessivelyViolentUsage", "true"],
    ["sexualUssageName", "Allow", "allowExcessivelySexualUsage", "true"],
    ["commercialUssageName", "Allow", "commercialUsage", "personalProfit"],
    ["licenseName", "Redistribution_Prohibited", "allowRedistribution", "false"],
    ["licenseName", "Redistribution_Prohibited", "modification", "prohibited"],
];

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Meta {
    name: String,
    version: String,
    authors: Vec<String>,
    copyright_information: String,
    contact_information: String,
    references: Vec<String>,
    license_url: String,
    thumbnail_image: Option<i64>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct LegacyMeta {
    title: String,
    version: String,
    author: String,
    contact_information: String,
    reference: String,
    license_name: String,
    texture: Option<i64>,
}

fn further_terms(raw: &Value) -> BTreeMap<String, String> {
    FURTHER_TERMS.iter().filter_map(|&key| Some((key.into(), text_of(&raw[key])?))).collect()
}

fn text_of(value: &Value) -> Option<String> {
    match value {
        Value::Bool(is_allowed) => Some(is_allowed.to_string()),
        Value::String(text) if !text.is_empty() => Some(text.clone()),
        _ => None,
    }
}
