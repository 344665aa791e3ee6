//! The joint hierarchy, its poses, and the properties of those that a clip can animate.

use super::channel::{Channel, Channels, InBetween};
use super::transform::{Transform, rotation_of, unit_rotation};
use crate::handle::{ChannelId, ExpressionId, JointId, MorphId, Names};
use glam::{Affine3A, Mat3A, Vec3, Vec4};
use std::sync::{Arc, OnceLock};

/// A joint whose scale is within this of 1 has none.
const RIGID_TOLERANCE: f32 = 1e-4;

/// Everything that a clip can move. Get one of the right size from
/// [`Model::rest_pose`](crate::Model::rest_pose).
#[derive(Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Pose {
    /// Each joint relative to its parent, by [`JointId::index`].
    pub joints: Vec<Transform>,
    /// Each blend shape's weight, by [`MorphId::index`].
    pub morph_weights: Vec<f32>,
    /// Posing works on these alone, and copies the blend shapes' weights out for the host.
    pub(crate) channels: Vec<f32>,
}

impl Clone for Pose {
    fn clone(&self) -> Self {
        Self {
            joints: self.joints.clone(),
            morph_weights: self.morph_weights.clone(),
            channels: self.channels.clone(),
        }
    }

    // The derived form would allocate on every frame.
    fn clone_from(&mut self, source: &Self) {
        self.joints.clone_from(&source.joints);
        self.morph_weights.clone_from(&source.morph_weights);
        self.channels.clone_from(&source.channels);
    }
}

/// Joints in parents-first order, and channels, with their rest values.
#[derive(Clone, Debug, Default)]
pub(crate) struct Skeleton {
    pub joints: Names<JointId>,
    pub morphs: Names<MorphId>,
    pub expressions: Names<ExpressionId>,
    pub channels: Channels,
    pub parents: Vec<Option<JointId>>,
    /// How many ancestors each joint has.
    pub depths: Vec<u32>,
    pub rest: Pose,
    pub in_betweens: Vec<InBetween>,
    /// The rest pose as the first clip found it.
    shared_rest: OnceLock<Arc<[Transform]>>,
}

impl Skeleton {
    pub fn add_joint(&mut self, name: &str, parent: Option<JointId>, rest: Transform) -> JointId {
        self.parents.push(parent);
        self.depths.push(parent.map_or(0, |parent| self.depths[parent.index()] + 1));
        self.rest.joints.push(rest);
        self.joints.push(name)
    }

    /// The joints' rest pose, in memory that clips share.
    pub fn shared_rest(&self) -> Arc<[Transform]> {
        let shared = self.shared_rest.get_or_init(|| self.rest.joints.as_slice().into());
        if **shared == *self.rest.joints { shared.clone() } else { self.rest.joints.as_slice().into() }
    }

    /// Every joint, parents first.
    pub fn joint_ids(&self) -> impl Iterator<Item = JointId> + use<> {
        (0..self.parents.len() as u32).map(JointId)
    }

    pub fn rest_in_model_space(&self) -> Vec<Affine3A> {
        let mut joints = Vec::new();
        self.to_model_space(&self.rest.joints, &mut joints);
        joints
    }

    /// One joint in model space, from the local transforms of it and its ancestors.
    pub fn in_model(&self, joint: JointId, local: impl Fn(JointId) -> Transform) -> Affine3A {
        self.ancestors(joint).fold(local(joint).to_affine(), |below, above| local(above).to_affine() * below)
    }

    pub fn rest_of(&self, joint: JointId) -> Affine3A {
        self.in_model(joint, |joint| self.rest.joints[joint.index()])
    }

    /// For each joint, what takes its *frame* to its own space. The frame is rigid at rest, whatever scales an exporter has left.
    pub fn frames(&self) -> Vec<Mat3A> {
        // What rests at a scale of 0 is hidden, and not in other units.
        let shown = |rest: &Transform| Transform {
            scale: Vec3::select(rest.scale.cmpeq(Vec3::ZERO), Vec3::ONE, rest.scale),
            ..*rest
        };
        let mut joints = Vec::new();
        self.to_model_space(&Vec::from_iter(self.rest.joints.iter().map(shown)), &mut joints);
        let frame = |joint: &Affine3A| {
            let frame = joint.matrix3.inverse() * Mat3A::from_quat(rotation_of(&joint.matrix3));
            let is_rigid = frame.abs_diff_eq(Mat3A::IDENTITY, RIGID_TOLERANCE);
            if is_rigid || !frame.inverse().is_finite() { Mat3A::IDENTITY } else { frame }
        };
        joints.iter().map(frame).collect()
    }

    pub fn add_morph(&mut self, name: &str, rest_weight: f32) -> MorphId {
        let morph = self.morphs.push(name);
        self.rest.morph_weights.push(rest_weight);
        self.channel_or_add(Channel::Shape(morph), rest_weight);
        morph
    }

    /// The channel of a key. It is added if need be, with the value `rest`.
    pub fn channel_or_add(&mut self, key: Channel, rest: f32) -> ChannelId {
        self.channels.get(key).unwrap_or_else(|| {
            self.rest.channels.push(rest);
            self.channels.push(key)
        })
    }

    /// The expression of a name, and the channel of its weight. Both are added if need be.
    pub fn expression_or_add(&mut self, name: &str) -> (ExpressionId, ChannelId) {
        let expression = self.expressions.get(name).unwrap_or_else(|| self.expressions.push(name));
        (expression, self.channel_or_add(Channel::Expression(expression), 0.0))
    }

    /// The channel of an expression's weight, if there is one of that name.
    pub fn expression_named(&self, name: &str) -> Option<ChannelId> {
        Some(self.channels.of_expression(self.expressions.get(name)?))
    }

    /// Adds `in_between` with a channel of its own in place of the one that it names, and returns that.
    pub fn add_in_between(&mut self, in_between: InBetween) -> ChannelId {
        let channel = self.channel_or_add(Channel::InBetween(self.in_betweens.len() as u32), 0.0);
        self.in_betweens.push(InBetween { channel, ..in_between });
        channel
    }

    /// The blend shapes that move with one: all of its name if it is the first of those, and otherwise itself.
    pub fn moved_with<'a>(&'a self, morph: &'a MorphId) -> &'a [MorphId] {
        let namesakes = self.morphs.all_named(self.morphs.name(*morph).unwrap_or_default());
        if namesakes.first() == Some(morph) { namesakes } else { std::slice::from_ref(morph) }
    }

    /// A target with its channel named by its key.
    pub fn keyed(&self, target: Target) -> Target<Channel> {
        match target {
            Target::Translation(joint) => Target::Translation(joint),
            Target::Rotation(joint) => Target::Rotation(joint),
            Target::Scale(joint) => Target::Scale(joint),
            Target::Channel(id) => Target::Channel(self.channels.key(id)),
        }
    }

    /// A joint's ancestors, from its parent upwards.
    pub fn ancestors(&self, joint: JointId) -> impl Iterator<Item = JointId> {
        std::iter::successors(self.parents[joint.index()], |joint| self.parents[joint.index()])
    }

    /// For each joint, whether it is `root` or lies below it.
    pub fn subtree(&self, root: JointId) -> Vec<bool> {
        let mut is_below: Vec<bool> = Vec::new();
        for (joint, parent) in self.joint_ids().zip(&self.parents) {
            is_below.push(joint == root || parent.is_some_and(|parent| is_below[parent.index()]));
        }
        is_below
    }

    pub fn is_ancestor(&self, ancestor: JointId, joint: JointId) -> bool {
        self.ancestors(joint).any(|above| above == ancestor)
    }

    /// Takes local transforms to model space in one flat loop.
    pub fn to_model_space(&self, locals: &[Transform], model: &mut Vec<Affine3A>) {
        model.clear();
        for (local, parent) in locals.iter().zip(&self.parents) {
            let local = local.to_affine();
            let in_model = parent.map_or(local, |parent| model[parent.index()] * local);
            model.push(in_model);
        }
    }
}

/// One matrix of a model's palette. Only joints that carry vertices have bones.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Bone {
    pub joint: JointId,
    pub inverse_bind: Affine3A,
}

/// Replaces `palette` with each bone's skinning matrix, given every joint in model space.
pub(crate) fn fill_palette(bones: &[Bone], joints: &[Affine3A], palette: &mut Vec<Affine3A>) {
    palette.clear();
    palette.extend(bones.iter().map(|bone| joints[bone.joint.index()] * bone.inverse_bind));
}

/// A property of a [`Pose`]. As clips are authored, it names a channel by its key.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Target<C = ChannelId> {
    Translation(JointId),
    Rotation(JointId),
    Scale(JointId),
    Channel(C),
}

impl<C: Copy> Target<C> {
    /// How many floats make one value.
    #[inline]
    pub fn width(self) -> usize {
        match self {
            Self::Translation(_) | Self::Scale(_) => 3,
            Self::Rotation(_) => 4,
            Self::Channel(_) => 1,
        }
    }

    #[inline]
    pub fn joint(self) -> Option<JointId> {
        match self {
            Self::Translation(joint) | Self::Rotation(joint) | Self::Scale(joint) => Some(joint),
            Self::Channel(_) => None,
        }
    }

    /// By how much an exporter's rounding may have changed a value of this property.
    pub fn rounding(self, value: Vec4) -> f32 {
        // Exporters that bake through matrices leave rotations and scales some units off in their sixth digit. A
        // translation gets less room, since a long one may place a small model far from the origin.
        let share = if matches!(self, Self::Rotation(_) | Self::Scale(_)) { 1e-5 } else { 1e-6 };
        share * value.abs().max_element()
    }
}

impl Target {
    /// The property's value, padded with zeros.
    pub fn read(self, pose: &Pose) -> Vec4 {
        match self {
            Self::Translation(joint) => pose.joints[joint.index()].translation.extend(0.0),
            Self::Rotation(joint) => pose.joints[joint.index()].rotation.into(),
            Self::Scale(joint) => pose.joints[joint.index()].scale.extend(0.0),
            Self::Channel(channel) => Vec4::X * pose.channels[channel.index()],
        }
    }

    /// Sets the property from the first [`width`](Self::width) floats of `value`.
    #[inline]
    pub fn write(self, value: Vec4, pose: &mut Pose) {
        match self {
            Self::Translation(joint) | Self::Rotation(joint) | Self::Scale(joint) => {
                self.write_to_joint(value, &mut pose.joints[joint.index()]);
            }
            Self::Channel(channel) => pose.channels[channel.index()] = value.x,
        }
    }

    /// Writes a value to the transform of the target's joint.
    #[inline]
    pub fn write_to_joint(self, value: Vec4, local: &mut Transform) {
        match self {
            Self::Translation(_) => local.translation = value.truncate(),
            Self::Rotation(_) => local.rotation = unit_rotation(value),
            Self::Scale(_) => local.scale = value.truncate(),
            Self::Channel(_) => {}
        }
    }
}
