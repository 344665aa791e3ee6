//! The numbers of a pose beside its joints. They lie in one flat array, so that clips, fades, layers, the host's values and
//! the shaders treat them all alike. Each has a key that says what it means.

use crate::handle::{ChannelId, ExpressionId, JointId, MaterialId, MorphId};
use foldhash::HashMap;

/// What one of a pose's numbers means.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Channel {
    Shape(MorphId),
    /// The weight of the skeleton's [`InBetween`] at this index.
    InBetween(u32),
    Expression(ExpressionId),
    /// The angle of the gaze to the left.
    GazeYaw,
    /// Its angle downwards.
    GazePitch,
    /// Under one half, it hides the parts that hang from the joint or from any below it.
    Visible(JointId),
    /// The number at this index of a material's property.
    Material(MaterialId, MaterialProperty, u8),
}

/// The keys of a pose's numbers.
#[derive(Clone, Debug, Default)]
pub(crate) struct Channels {
    keys: Vec<Channel>,
    ids: HashMap<Channel, ChannelId>,
    /// For each blend shape and each expression, which hosts set too often for a hash.
    of_shapes: Vec<ChannelId>,
    of_expressions: Vec<ChannelId>,
}

impl Channels {
    #[inline]
    pub fn len(&self) -> usize {
        self.keys.len()
    }

    pub fn iter(&self) -> impl Iterator<Item = (ChannelId, Channel)> {
        (0..).map(ChannelId).zip(self.keys.iter().copied())
    }

    pub fn key(&self, id: ChannelId) -> Channel {
        self.keys[id.index()]
    }

    pub fn get(&self, key: Channel) -> Option<ChannelId> {
        self.ids.get(&key).copied()
    }

    #[inline]
    pub fn of_shape(&self, morph: MorphId) -> ChannelId {
        self.of_shapes[morph.index()]
    }

    #[inline]
    pub fn of_expression(&self, expression: ExpressionId) -> ChannelId {
        self.of_expressions[expression.index()]
    }

    /// Replaces `weights` with those of the blend shapes among `values`.
    pub fn list_shapes(&self, values: &[f32], weights: &mut Vec<f32>) {
        weights.clear();
        weights.extend(self.of_shapes.iter().map(|id| values[id.index()]));
    }

    /// The key must be new, and blend shapes and expressions must come in their order.
    pub(super) fn push(&mut self, key: Channel) -> ChannelId {
        let id = ChannelId(self.keys.len() as u32);
        self.keys.push(key);
        self.ids.insert(key, id);
        match key {
            Channel::Shape(_) => self.of_shapes.push(id),
            Channel::Expression(_) => self.of_expressions.push(id),
            _ => {}
        }
        id
    }
}

/// A property of a material whose numbers are channels that follow one another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) enum MaterialProperty {
    /// RGBA.
    BaseColor,
    /// RGB, and a strength.
    Emission,
    /// The offset, scale and rotation of the map at this place in `Material::maps`.
    Placement(u8),
    /// A UV transform that all maps move towards: its offset and scale, both times its share, and then that share.
    UvTarget,
    Shade,
    Matcap,
    Rim,
    Outline,
}

impl MaterialProperty {
    /// The properties that stand for a material's own colours.
    pub const COLORS: [Self; 6] =
        [Self::BaseColor, Self::Emission, Self::Shade, Self::Matcap, Self::Rim, Self::Outline];

    /// How many numbers it has.
    pub fn width(self) -> usize {
        match self {
            Self::Shade | Self::Matcap | Self::Rim | Self::Outline => 3,
            Self::BaseColor | Self::Emission => 4,
            Self::Placement(_) | Self::UvTarget => 5,
        }
    }
}

/// A colour of a material that a clip or an [`Expression`](crate::Expression) can change.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum MaterialColor {
    /// The base colour.
    Base,
    /// The light that it gives off.
    Emissive,
    /// The shade colour of its [`Toon`](crate::Toon).
    Shade,
    /// Its matcap colour.
    Matcap,
    /// Its rim colour.
    Rim,
    /// Its outline colour.
    Outline,
}

impl MaterialColor {
    pub(crate) fn property(self) -> MaterialProperty {
        match self {
            Self::Base => MaterialProperty::BaseColor,
            Self::Emissive => MaterialProperty::Emission,
            Self::Shade => MaterialProperty::Shade,
            Self::Matcap => MaterialProperty::Matcap,
            Self::Rim => MaterialProperty::Rim,
            Self::Outline => MaterialProperty::Outline,
        }
    }

    /// Only the base colour has an alpha.
    pub(crate) fn width(self) -> usize {
        if self == Self::Base { 4 } else { 3 }
    }
}

/// A shape on the way to a blend shape, as in FBX. It adds a weight to `channel` that is 1 where the weight of `driver` is `peak`, and follows a line on either side.
#[derive(Clone, Copy, Debug)]
pub(crate) struct InBetween {
    pub channel: ChannelId,
    pub driver: ChannelId,
    pub peak: f32,
    pub below: Flank,
    pub above: Flank,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Flank {
    /// The change of the added weight for each unit of the driver's.
    pub slope: f32,
    /// Whether the line goes on without end, as it does beyond a channel's outermost shapes. Otherwise it stops at 0.
    pub is_endless: bool,
}

impl Flank {
    /// The line from 1 at `peak` to 0 at `foot`.
    #[cfg(feature = "fbx")]
    pub fn between(peak: f32, foot: f32, is_endless: bool) -> Self {
        Self { slope: (peak - foot).recip(), is_endless }
    }
}

/// Turns the weights of a pose into those that move vertices.
#[inline]
pub(crate) fn add_in_betweens(in_betweens: &[InBetween], weights: &mut [f32]) {
    for &InBetween { channel, driver, peak, below, above } in in_betweens {
        let past_peak = weights[driver.index()] - peak;
        let flank = if past_peak < 0.0 { below } else { above };
        let added = 1.0 + flank.slope * past_peak;
        weights[channel.index()] += if flank.is_endless { added } else { added.max(0.0) };
    }
}
