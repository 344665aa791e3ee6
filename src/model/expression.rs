//! An expression as a host or a file describes it, and how expressions and a gaze join a model.

use super::asset::Asset;
use super::material_tracks::{MaterialColor, TrackGroup};
use crate::error::{At, Result, ensure};
use crate::handle::{MaterialId, MorphId};
use crate::pose::{Bind, ExpressionKind, ExpressionRig, ExpressionRules, Gaze, GazeRange, GazeRig, Override};
use glam::{Vec2, Vec4};

pub(super) const PREFIX: &str = "expression.";
/// The blend shapes that hold the angles of the gaze, to the left and downwards.
pub(crate) const YAW_NAME: &str = "gaze.yaw";
pub(crate) const PITCH_NAME: &str = "gaze.pitch";
/// In the order of `GazeRig::looks`.
const LOOKS: [&str; 4] = ["lookLeft", "lookRight", "lookDown", "lookUp"];

/// One name that drives blend shapes, colours and texture transforms together. See
/// [`Model::with_expressions`](crate::Model::with_expressions).
#[derive(Clone, Debug)]
pub struct Expression {
    pub(crate) name: String,
    pub(super) rules: ExpressionRules,
    pub(crate) morphs: Vec<(MorphId, f32)>,
    colors: Vec<ColorTarget>,
    pub(super) uv_transforms: Vec<UvTarget>,
}

#[derive(Clone, Copy, Debug)]
struct ColorTarget {
    pub material: MaterialId,
    pub which: MaterialColor,
    pub color: Vec4,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct UvTarget {
    pub material: MaterialId,
    pub offset: Vec2,
    pub scale: Vec2,
}

impl Expression {
    /// An expression that drives nothing yet. VRM's names for speech, blinking and looking decide its kind.
    pub fn new(name: &str) -> Self {
        let kind = match name {
            "aa" | "ih" | "ou" | "ee" | "oh" => Some(ExpressionKind::Mouth),
            "blink" | "blinkLeft" | "blinkRight" => Some(ExpressionKind::Blink),
            "lookUp" | "lookDown" | "lookLeft" | "lookRight" => Some(ExpressionKind::Gaze),
            _ => None,
        };
        let rules = ExpressionRules { kind, ..ExpressionRules::default() };
        Self { name: name.into(), rules, morphs: Vec::new(), colors: Vec::new(), uv_transforms: Vec::new() }
    }

    /// At full weight, it adds `weight` to a blend shape.
    pub fn add_morph(&mut self, morph: MorphId, weight: f32) -> &mut Self {
        self.morphs.push((morph, weight));
        self
    }

    /// At full weight, one of a material's colours becomes this linear `color`. Only the base colour has an alpha.
    pub fn add_color(&mut self, material: MaterialId, which: MaterialColor, color: Vec4) -> &mut Self {
        self.colors.push(ColorTarget { material, which, color });
        self
    }

    /// At full weight, all of a material's maps are read at `offset + scale * uv`.
    pub fn add_uv_transform(&mut self, material: MaterialId, offset: Vec2, scale: Vec2) -> &mut Self {
        self.uv_transforms.push(UvTarget { material, offset, scale });
        self
    }

    /// Sets whether it is wholly on above a weight of 0.5, and wholly off otherwise.
    pub fn set_binary(&mut self, is_binary: bool) -> &mut Self {
        self.rules.is_binary = is_binary;
        self
    }

    /// Sets the kind by which other expressions can hold it back.
    pub fn set_kind(&mut self, kind: Option<ExpressionKind>) -> &mut Self {
        self.rules.kind = kind;
        self
    }

    /// Sets how it holds back the expressions of a kind, so that a smile with shut eyes does not blink as well.
    pub fn set_override(&mut self, kind: ExpressionKind, how: Override) -> &mut Self {
        self.rules.overrides[kind as usize] = how;
        self
    }
}

/// The name of the blend shape that holds an expression's weight.
pub(crate) fn weight_name(expression: &str) -> String {
    format!("{PREFIX}{expression}")
}

impl Asset {
    pub(crate) fn add_expression(&mut self, expression: &Expression) -> Result<()> {
        let mut binds = Vec::new();
        for &(morph, value) in &expression.morphs {
            ensure!(
                !self.skeleton.morphs.name(morph)?.starts_with(PREFIX),
                "it cannot drive another expression"
            );
            binds.push(Bind { morph, value, replaces_rest: false });
        }
        for &ColorTarget { material, which, color } in &expression.colors {
            let group = which.group();
            let count = if group == TrackGroup::BaseColor { 4 } else { 3 };
            let first = self.material_tracks(material, group)?;
            binds.extend(consecutive_binds(first, &color.to_array()[..count], true));
        }
        for &UvTarget { material, offset, scale } in &expression.uv_transforms {
            let first = self.material_tracks(material, TrackGroup::UvTarget)?;
            binds.extend(consecutive_binds(first, &[offset.x, offset.y, scale.x, scale.y, 1.0], false));
        }
        ensure!(binds.iter().all(|bind| bind.value.is_finite()), "it has a number that is not finite");

        let name = weight_name(&expression.name);
        if let Some(replaced) = self.skeleton.morphs.get(&name) {
            self.drivers.expressions.retain(|old| old.weight != replaced);
        }
        let weight = self.skeleton.find_or_add_morph(&name);
        self.drivers.expressions.push(ExpressionRig { weight, rules: expression.rules, binds });
        Ok(())
    }

    /// The first of the blend shapes that drive a group of a material's numbers. They are added if need be.
    fn material_tracks(&mut self, id: MaterialId, group: TrackGroup) -> Result<MorphId> {
        let owner = self.material_names.name(id)?;
        let material = &mut self.materials[id.index()];
        if let Some(first) = material.tracks.first(group) {
            return Ok(first);
        }

        let first = MorphId(self.skeleton.morphs.len() as u32);
        for (name, rest) in group.morph_names(owner).zip(material.numbers(group)) {
            self.skeleton.add_morph(&name, rest);
        }
        material.tracks.set(group, first);
        self.drop_texture_arrays_of(id);
        Ok(first)
    }

    pub(crate) fn set_gaze(&mut self, gaze: Gaze) -> Result<()> {
        for joint in gaze.eyes.into_iter().flatten().chain([gaze.head]) {
            self.skeleton.joints.find(joint).at("gaze")?;
        }
        for GazeRange { input, output, .. } in [gaze.inward, gaze.outward, gaze.up, gaze.down] {
            ensure!(
                input >= 0.0 && output.is_finite(),
                "the gaze has an impossible range, with the input {input} and the output {output}"
            );
        }
        ensure!(gaze.origin.is_finite(), "the origin of the gaze is not finite");

        let yaw = self.skeleton.find_or_add_morph(YAW_NAME);
        let pitch = self.skeleton.find_or_add_morph(PITCH_NAME);
        let mut rig = GazeRig::new(gaze, &self.skeleton, self.facing(), yaw, pitch);
        if !rig.has_eye_joints() {
            rig.looks = LOOKS.map(|name| self.skeleton.morphs.get(&weight_name(name)));
        }
        self.drivers.gaze = Some(rig);
        Ok(())
    }

    /// Fits the gaze to new expressions, or to a new forward direction.
    pub(crate) fn renew_gaze(&mut self) -> Result<()> {
        self.drivers.gaze.take().map_or(Ok(()), |rig| self.set_gaze(rig.gaze))
    }
}

fn consecutive_binds(first: MorphId, values: &[f32], replaces_rest: bool) -> impl Iterator<Item = Bind> {
    values.iter().zip(first.0..).map(move |(&value, index)| Bind {
        morph: MorphId(index),
        value,
        replaces_rest,
    })
}
