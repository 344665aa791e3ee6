//! Expressions, by the rules of VRM 1.0.

use crate::handle::ChannelId;

/// What an expression moves, so that others can hold it back.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ExpressionKind {
    /// A shape of speech.
    Mouth,
    /// Closed eyelids.
    Blink,
    /// A direction of the eyes.
    Gaze,
}

const KIND_COUNT: usize = 3;

/// How an expression holds back those of some [`ExpressionKind`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Override {
    /// It leaves them alone.
    #[default]
    None,
    /// They are off while it has any weight.
    Block,
    /// They weaken as its weight grows.
    Blend,
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct ExpressionRules {
    pub kind: Option<ExpressionKind>,
    pub is_binary: bool,
    /// By the kind that is held back.
    pub overrides: [Override; KIND_COUNT],
}

#[derive(Clone)]
pub(crate) struct ExpressionRig {
    pub weight: ChannelId,
    pub rules: ExpressionRules,
    pub binds: Vec<Bind>,
}

/// What an expression at full weight does to a channel.
#[derive(Clone, Copy)]
pub(crate) struct Bind {
    pub channel: ChannelId,
    pub value: f32,
    /// Whether `value` takes the place of the rest weight, as a colour does. Otherwise it is added.
    pub replaces_rest: bool,
}

impl ExpressionRig {
    /// The most that its strength can be, as a multiple of its weight.
    pub fn gain(&self) -> f32 {
        if self.rules.is_binary { 2.0 } else { 1.0 }
    }

    /// Its strength before any other holds it back.
    fn strength(&self, weights: &[f32]) -> f32 {
        let weight = weights[self.weight.index()];
        if self.rules.is_binary { f32::from(weight > 0.5) } else { weight.clamp(0.0, 1.0) }
    }
}

pub(super) fn add_expressions(expressions: &[ExpressionRig], rest_weights: &[f32], weights: &mut [f32]) {
    let held_back = held_back_shares(expressions, weights);
    for expression in expressions {
        let share = expression.rules.kind.map_or(0.0, |kind| held_back[kind as usize]);
        let left = if expression.rules.is_binary { f32::from(share == 0.0) } else { 1.0 - share };
        let strength = left * expression.strength(weights);
        if strength == 0.0 {
            continue;
        }
        for &Bind { channel, value, replaces_rest } in &expression.binds {
            let replaced = if replaces_rest { rest_weights[channel.index()] } else { 0.0 };
            weights[channel.index()] += strength * (value - replaced);
        }
    }
}

/// For each kind, how much of it is held back, from 0 to 1. An expression never holds back its own kind.
fn held_back_shares(expressions: &[ExpressionRig], weights: &[f32]) -> [f32; KIND_COUNT] {
    let mut shares = [0f32; KIND_COUNT];
    for expression in expressions {
        let strength = expression.strength(weights);
        let own_kind = expression.rules.kind.map(|kind| kind as usize);
        for kind in (0..KIND_COUNT).filter(|&kind| Some(kind) != own_kind) {
            shares[kind] += match expression.rules.overrides[kind] {
                Override::None => 0.0,
                Override::Block => f32::from(strength > 0.0),
                Override::Blend => strength,
            };
        }
    }
    shares.map(|share| share.min(1.0))
}
