//! The local poses of a batch.

use super::lanes::{Lanes, load_lanes};
use crate::anim::real::unit_turn;
use crate::anim::{Skeleton, Target, Transform, unit_rotation};
use crate::handle::{ChannelId, JointId};
use crate::pose::algebra::{Affine, Local, Vector};
use crate::pose::ik::solver::{DrivenPose, Locals};
use fearless_simd::{Simd, f32x8};
use glam::{Quat, Vec3, Vec4};

/// One property of eight poses. A narrower property leaves the last numbers meaningless.
pub(super) type LaneValue = [Lanes; 4];

/// Eight poses in the one layout that all clips of a rig share: every joint's translation, then the
/// rotations, the scales and the channels.
///
/// It knows which properties have been written. The others stand for those of some pose beneath it, so that a
/// blend costs only as much as its clips animate.
#[derive(Default)]
pub(super) struct LanePose {
    properties: Vec<LaneValue>,
    joint_count: usize,
    is_written: Vec<bool>,
    written: Vec<Target>,
}

impl LanePose {
    /// Takes the size of a rig, with nothing written.
    pub fn resize(&mut self, skeleton: &Skeleton) {
        self.clear();
        self.joint_count = skeleton.parents.len();
        let count = 3 * self.joint_count + skeleton.channels.len();
        self.properties.resize(count, LaneValue::default());
        self.is_written.resize(count, false);
    }

    /// Makes every lane the rest pose, with nothing written.
    pub fn fill_with_rest(&mut self, skeleton: &Skeleton) {
        self.resize(skeleton);
        let joints = &skeleton.rest.joints;
        let translations = joints.iter().map(|rest| rest.translation.extend(0.0));
        let rotations = joints.iter().map(|rest| rest.rotation.into());
        let scales = joints.iter().map(|rest| rest.scale.extend(0.0));
        let weights = skeleton.rest.channels.iter().map(|&weight| Vec4::splat(weight));
        for (property, value) in
            self.properties.iter_mut().zip(translations.chain(rotations).chain(scales).chain(weights))
        {
            *property = splat_property(value);
        }
    }

    #[inline(always)]
    fn index(&self, target: Target) -> usize {
        let (plane, index) = match target {
            Target::Translation(joint) => (0, joint.index()),
            Target::Rotation(joint) => (1, joint.index()),
            Target::Scale(joint) => (2, joint.index()),
            Target::Channel(channel) => (3, channel.index()),
        };
        plane * self.joint_count + index
    }

    /// Forgets what was written.
    #[inline(always)]
    pub fn clear(&mut self) {
        self.is_written.fill(false);
        self.written.clear();
    }

    /// Forgets what was written, and leaves the list of it in `written`.
    #[inline(always)]
    pub fn clear_into(&mut self, written: &mut Vec<Target>) {
        std::mem::swap(&mut self.written, written);
        self.clear();
    }

    /// Gives those of `targets` that have not been written the values of `rest` again.
    #[inline(always)]
    pub fn restore(&mut self, targets: &[Target], rest: &Self) {
        for &target in targets {
            let index = self.index(target);
            if !self.is_written[index] {
                self.properties[index] = rest.properties[index];
            }
        }
    }

    #[inline(always)]
    pub fn written(&self) -> &[Target] {
        &self.written
    }

    #[inline(always)]
    pub fn is_written(&self, target: Target) -> bool {
        self.is_written[self.index(target)]
    }

    /// A property that has been written, or any property of a pose that was filled.
    #[inline(always)]
    pub fn property(&self, target: Target) -> &LaneValue {
        &self.properties[self.index(target)]
    }

    /// A property, or that of `beneath` if it has not been written.
    #[inline(always)]
    pub fn property_over<'a>(&'a self, beneath: &'a Self, target: Target) -> &'a LaneValue {
        if self.is_written(target) { self.property(target) } else { beneath.property(target) }
    }

    /// A property to write as a whole; or to change, in a pose that was filled.
    #[inline(always)]
    pub fn write(&mut self, target: Target) -> &mut LaneValue {
        let index = self.index(target);
        if !self.is_written[index] {
            self.is_written[index] = true;
            self.written.push(target);
        }
        &mut self.properties[index]
    }

    /// A property to change. If it has not been written, it starts as that of `beneath`.
    #[inline(always)]
    pub fn write_over(&mut self, beneath: &Self, target: Target) -> &mut LaneValue {
        if !self.is_written(target) {
            *self.write(target) = *beneath.property(target);
        }
        self.write(target)
    }

    /// The translation, rotation and scale of a joint, in a pose that was filled.
    #[inline(always)]
    pub fn joint_properties(&self, joint: JointId) -> [&LaneValue; 3] {
        [
            self.property(Target::Translation(joint)),
            self.property(Target::Rotation(joint)),
            self.property(Target::Scale(joint)),
        ]
    }

    /// The same in registers, with the rotation of unit length.
    #[inline(always)]
    pub fn local<S: Simd>(&self, simd: S, joint: JointId) -> Local<f32x8<S>> {
        let local = self.unnormalized(simd, joint);
        Local { rotation: unit_turn(local.rotation), ..local }
    }

    #[inline(always)]
    pub fn unnormalized<S: Simd>(&self, simd: S, joint: JointId) -> Local<f32x8<S>> {
        let [translation, rotation, scale] = self.joint_properties(joint);
        Local {
            translation: Vector(load_lanes(simd, translation)),
            rotation: load_lanes(simd, rotation),
            scale: Vector(load_lanes(simd, scale)),
        }
    }

    /// A joint in the own space of `above`, which is that joint or an ancestor. `None` stands for model space.
    #[inline(always)]
    pub fn product<S: Simd>(
        &self,
        simd: S,
        skeleton: &Skeleton,
        above: Option<JointId>,
        joint: Option<JointId>,
    ) -> Affine<f32x8<S>> {
        let (mut product, mut next) = (Affine::identity(Lanes::ZERO.load(simd)), joint);
        while let Some(own) = next.filter(|_| next != above) {
            let local = self.unnormalized(simd, own).to_affine();
            product = if next == joint { local } else { local * product };
            next = skeleton.parents[own.index()];
        }
        product
    }

    /// One lane's local transform of a joint whose properties all hold values.
    #[inline]
    pub fn transform(&self, joint: JointId, lane: usize) -> Transform {
        let [translation, rotation, scale] = self.joint_properties(joint);
        let vector = |[x, y, z, _]: &LaneValue| Vec3::new(x.0[lane], y.0[lane], z.0[lane]);
        let [.., w] = rotation;
        Transform {
            translation: vector(translation),
            rotation: unit_rotation(vector(rotation).extend(w.0[lane])),
            scale: vector(scale),
        }
    }

    /// Sets one lane's local transform of a joint whose properties all hold values.
    pub fn set_transform(&mut self, joint: JointId, lane: usize, local: &Transform) {
        self.set_lane(Target::Translation(joint), lane, local.translation.extend(0.0));
        self.set_lane(Target::Rotation(joint), lane, local.rotation.into());
        self.set_lane(Target::Scale(joint), lane, local.scale.extend(0.0));
    }

    /// Gives a joint one transform in all lanes.
    pub fn fill_joint(&mut self, joint: JointId, local: &Transform) {
        *self.write(Target::Translation(joint)) = splat_property(local.translation.extend(0.0));
        *self.write(Target::Rotation(joint)) = splat_property(local.rotation.into());
        *self.write(Target::Scale(joint)) = splat_property(local.scale.extend(0.0));
    }

    #[inline]
    pub fn set_lane(&mut self, target: Target, lane: usize, value: Vec4) {
        for (lanes, number) in self.write(target).iter_mut().zip(value.to_array()) {
            lanes.0[lane] = number;
        }
    }
}

#[inline(always)]
pub(super) fn splat_property(value: Vec4) -> LaneValue {
    [Lanes::splat(value.x), Lanes::splat(value.y), Lanes::splat(value.z), Lanes::splat(value.w)]
}

/// One lane of a pose that was filled, as the IK solver sees it.
pub(super) struct LaneLocals<'a> {
    pub pose: &'a mut LanePose,
    pub lane: usize,
}

impl Locals for LaneLocals<'_> {
    #[inline]
    fn local(&mut self, joint: JointId) -> Transform {
        self.pose.transform(joint, self.lane)
    }

    #[inline]
    fn set_rotation(&mut self, joint: JointId, rotation: Quat) {
        self.pose.set_lane(Target::Rotation(joint), self.lane, rotation.into());
    }
}

impl DrivenPose for LaneLocals<'_> {
    fn set_local(&mut self, joint: JointId, local: &Transform) {
        self.pose.set_transform(joint, self.lane, local);
    }

    fn channel(&self, channel: ChannelId) -> f32 {
        let [lanes, ..] = self.pose.property(Target::Channel(channel));
        lanes.0[self.lane]
    }

    fn set_channel(&mut self, channel: ChannelId, value: f32) {
        self.pose.set_lane(Target::Channel(channel), self.lane, Vec4::splat(value));
    }
}
