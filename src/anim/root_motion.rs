//! Takes a root joint's travel over the ground out of the pose, and hands it to the host.

use super::clip::Clip;
use super::playhead::{Playhead, Wrap};
use super::skeleton::{Pose, Skeleton};
use super::transform::Transform;
use crate::handle::JointId;
use glam::{Affine3A, Quat, Vec3};

/// Which of a root joint's motion is taken out of the pose.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum RootMotion {
    /// None.
    #[default]
    Off,
    /// Its travel along model space's x and z.
    Translation,
    /// That, and its turning about y.
    TranslationAndYaw,
}

pub(crate) struct Extractor {
    joint: JointId,
    turns: bool,
    rest: Transform,
    /// The joint's parent at rest, in model space.
    parent: Affine3A,
    parent_rotation: Quat,
}

/// A turn about y, then a step along the ground.
#[derive(Clone, Copy, Default)]
pub(crate) struct Stride {
    pub step: Vec3,
    pub yaw: f32,
}

impl Stride {
    /// This stride, and from where it ends `next`.
    fn then(self, next: Self) -> Self {
        Self { step: self.step + Quat::from_rotation_y(self.yaw) * next.step, yaw: self.yaw + next.yaw }
    }

    fn inverse(self) -> Self {
        Self { step: Quat::from_rotation_y(-self.yaw) * -self.step, yaw: -self.yaw }
    }

    fn repeated(self, times: i64) -> Self {
        let (mut result, mut power) = (Self::default(), if times < 0 { self.inverse() } else { self });
        for bit in 0..u64::BITS - times.unsigned_abs().leading_zeros() {
            result = if times.unsigned_abs() >> bit & 1 == 1 { result.then(power) } else { result };
            power = power.then(power);
        }
        result
    }

    pub fn to_transform(self) -> Transform {
        Transform { translation: self.step, rotation: Quat::from_rotation_y(self.yaw), scale: Vec3::ONE }
    }
}

impl Extractor {
    pub fn new(skeleton: &Skeleton, joint: JointId, mode: RootMotion) -> Option<Self> {
        let ancestors = || skeleton.ancestors(joint).map(|ancestor| skeleton.rest.joints[ancestor.index()]);
        (mode != RootMotion::Off).then(|| Self {
            joint,
            turns: mode == RootMotion::TranslationAndYaw,
            rest: skeleton.rest.joints[joint.index()],
            parent: ancestors().fold(Affine3A::IDENTITY, |below, ancestor| ancestor.to_affine() * below),
            parent_rotation: ancestors().fold(Quat::IDENTITY, |below, ancestor| ancestor.rotation * below),
        })
    }

    /// How the clip has carried the character since its start.
    fn travelled(&self, clip: &Clip, time: f32) -> Stride {
        let [start, now] = [0.0, time].map(|time| clip.sample_joint(self.joint, self.rest, time));
        let on_ground = |local: Transform| self.parent.transform_point3(local.translation).with_y(0.0);
        let turn =
            self.parent_rotation * now.rotation * start.rotation.inverse() * self.parent_rotation.inverse();
        let yaw = if self.turns { 2.0 * turn.y.atan2(turn.w) } else { 0.0 };
        Stride { step: on_ground(now) - Quat::from_rotation_y(yaw) * on_ground(start), yaw }
    }

    /// Keeps the joint in place in a pose that `clip` gave at `time`.
    pub fn remove(&self, clip: &Clip, time: f32, pose: &mut Pose) {
        let (back, local) =
            (self.travelled(clip, time).inverse().to_transform(), &mut pose.joints[self.joint.index()]);
        let translation =
            (self.parent.inverse() * back.to_affine() * self.parent).transform_point3(local.translation);
        if translation.is_finite() {
            local.translation = translation;
            local.rotation =
                self.parent_rotation.inverse() * back.rotation * self.parent_rotation * local.rotation;
        }
    }

    /// The motion of a playhead on its way to `to`, over however many laps.
    pub fn stride(&self, clip: &Clip, head: &Playhead, to: f64) -> Stride {
        let [start, end] = [head.elapsed, to].map(|elapsed| head.wrap.clip_time(elapsed, head.duration));
        let skipped = (to - f64::from(end)) - (head.elapsed - f64::from(start));
        let laps = if head.wrap == Wrap::Loop && head.duration > 0.0 {
            (skipped / f64::from(head.duration)).round()
        } else {
            0.0
        };
        let between = self.travelled(clip, head.duration).repeated(laps as i64);
        let stride = self.travelled(clip, start).inverse().then(between).then(self.travelled(clip, end));
        // Whole turns would not cancel in a weighted sum.
        Stride { yaw: stride.yaw.sin().atan2(stride.yaw.cos()), ..stride }
    }
}
