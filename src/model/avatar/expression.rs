//! An expression as a host or a file describes it.

use crate::handle::{MaterialId, MorphId};
use crate::model::material::MaterialColor;
use crate::pose::{ExpressionKind, ExpressionRules, Override};
use glam::{Vec2, Vec4};

/// One name that drives blend shapes, colours and texture transforms together. See
/// [`Model::with_expressions`](crate::Model::with_expressions).
#[derive(Clone, Debug)]
pub struct Expression {
    pub(crate) name: String,
    pub(super) rules: ExpressionRules,
    pub(crate) morphs: Vec<(MorphId, f32)>,
    pub(super) colors: Vec<ColorTarget>,
    pub(super) uv_transforms: Vec<UvTarget>,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct ColorTarget {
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
