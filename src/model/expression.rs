//! An expression as a host or a file describes it, and how expressions and a gaze join a model.

use super::asset::Asset;
use crate::anim::{Channel, MaterialColor, MaterialProperty, Skeleton};
use crate::error::{At, Result, ensure};
use crate::handle::{ChannelId, MaterialId, MorphId};
use crate::pose::{Bind, ExpressionKind, ExpressionRig, ExpressionRules, Gaze, GazeRange, GazeRig, Override};
use foldhash::HashSet;
use glam::{Quat, Vec2, Vec4};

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

    /// At full weight, it adds `weight` to a blend shape. The first shape of a name also stands for those of its
    /// namesakes that get no such call.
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

    /// A copy that names every blend shape that the host means.
    pub(crate) fn with_namesakes(&self, skeleton: &Skeleton) -> Self {
        let named: HashSet<MorphId> = self.morphs.iter().map(|&(morph, _)| morph).collect();
        let mut whole = self.clone();
        for (morph, weight) in &self.morphs {
            for &namesake in skeleton.moved_with(morph).iter().filter(|other| !named.contains(other)) {
                whole.add_morph(namesake, *weight);
            }
        }
        whole
    }
}

impl Asset {
    /// One whose name is taken replaces the old one.
    pub(crate) fn add_expression(&mut self, expression: &Expression) -> Result<()> {
        let mut binds = Vec::new();
        for &(morph, value) in &expression.morphs {
            let channel = self.skeleton.channels.of_shape(self.skeleton.morphs.find(morph)?);
            binds.push(Bind { channel, value, replaces_rest: false });
        }
        for &ColorTarget { material, which, color } in &expression.colors {
            let first = self.material_channels(material, which.property(), None)?;
            binds.extend(consecutive_binds(first, &color.to_array()[..which.width()], true));
        }
        for &UvTarget { material, offset, scale } in &expression.uv_transforms {
            let first = self.material_channels(material, MaterialProperty::UvTarget, None)?;
            binds.extend(consecutive_binds(first, &[offset.x, offset.y, scale.x, scale.y, 1.0], false));
        }
        ensure!(binds.iter().all(|bind| bind.value.is_finite()), "it has a number that is not finite");

        let known_count = self.skeleton.expressions.len();
        let (id, weight) = self.skeleton.expression_or_add(&expression.name);
        if id.index() < known_count {
            self.drivers.expressions.retain(|old| old.weight != weight);
        }
        self.drivers.expressions.push(ExpressionRig { weight, rules: expression.rules, binds });
        Ok(())
    }

    pub(crate) fn set_gaze(&mut self, gaze: Gaze) -> Result<()> {
        self.set_gaze_facing(gaze, self.facing())
    }

    /// `facing` turns +z to straight ahead.
    pub(crate) fn set_gaze_facing(&mut self, gaze: Gaze, facing: Quat) -> Result<()> {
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

        let yaw = self.skeleton.channel_or_add(Channel::GazeYaw, 0.0);
        let pitch = self.skeleton.channel_or_add(Channel::GazePitch, 0.0);
        let mut rig = GazeRig::new(gaze, &self.skeleton, facing, yaw, pitch);
        if !rig.has_eye_joints() {
            rig.looks = LOOKS.map(|name| self.skeleton.expression_named(name));
        }
        self.drivers.gaze = Some(rig);
        Ok(())
    }

    /// Fits the gaze to new expressions, or to a new forward direction.
    pub(crate) fn renew_gaze(&mut self) -> Result<()> {
        let Some(rig) = self.drivers.gaze.take() else { return Ok(()) };
        self.set_gaze_facing(rig.gaze, if self.forward.is_some() { self.facing() } else { rig.facing })
    }
}

fn consecutive_binds(first: ChannelId, values: &[f32], replaces_rest: bool) -> impl Iterator<Item = Bind> {
    values.iter().zip(first.0..).map(move |(&value, index)| Bind {
        channel: ChannelId(index),
        value,
        replaces_rest,
    })
}
