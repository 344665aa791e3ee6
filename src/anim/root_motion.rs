//! Takes a root joint's travel over the ground out of the pose, and hands it to the host.

use super::clip::Clip;
use super::playhead::{Playhead, Wrap};
use super::skeleton::Skeleton;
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

    /// This stride with `weight` of one that is taken at the same time.
    pub fn plus(self, other: Self, weight: f32) -> Self {
        Self { step: self.step + other.step * weight, yaw: self.yaw + other.yaw * weight }
    }

    fn inverse(self) -> Self {
        Self { step: Quat::from_rotation_y(-self.yaw) * -self.step, yaw: -self.yaw }
    }

    /// This stride taken `times` times, by repeated doubling.
    fn repeated(self, times: i64) -> Self {
        let mut result = Self::default();
        let mut doubled = if times < 0 { self.inverse() } else { self };
        let mut remaining = times.unsigned_abs();
        while remaining > 0 {
            if remaining % 2 == 1 {
                result = result.then(doubled);
            }
            doubled = doubled.then(doubled);
            remaining /= 2;
        }
        result
    }

    pub fn to_transform(self) -> Transform {
        Transform { translation: self.step, rotation: Quat::from_rotation_y(self.yaw), scale: Vec3::ONE }
    }
}

/// Measures and removes the motion of one joint.
#[derive(Clone, Copy)]
pub(crate) struct RootExtractor {
    pub joint: JointId,
    extracts_yaw: bool,
    rest: Transform,
    /// The joint's parent at rest, in model space.
    parent: Affine3A,
    parent_inverse: Affine3A,
    parent_rotation: Quat,
}

impl RootExtractor {
    /// `None` for [`RootMotion::Off`].
    pub fn new(skeleton: &Skeleton, joint: JointId, mode: RootMotion) -> Option<Self> {
        if mode == RootMotion::Off {
            return None;
        }
        let mut parent = Affine3A::IDENTITY;
        let mut parent_rotation = Quat::IDENTITY;
        for ancestor in skeleton.ancestors(joint) {
            let rest = skeleton.rest.joints[ancestor.index()];
            parent = rest.to_affine() * parent;
            parent_rotation = rest.rotation * parent_rotation;
        }
        Some(Self {
            joint,
            extracts_yaw: mode == RootMotion::TranslationAndYaw,
            rest: skeleton.rest.joints[joint.index()],
            parent,
            parent_inverse: parent.inverse(),
            parent_rotation,
        })
    }

    pub fn mode(&self) -> RootMotion {
        if self.extracts_yaw { RootMotion::TranslationAndYaw } else { RootMotion::Translation }
    }

    /// How the clip has carried the character since its start.
    fn travelled(&self, clip: &Clip, time: f32) -> Stride {
        let start = clip.sample_joint(self.joint, self.rest, 0.0);
        let now = clip.sample_joint(self.joint, self.rest, time);
        let on_ground = |local: Transform| self.parent.transform_point3(local.translation).with_y(0.0);
        if !self.extracts_yaw {
            return Stride { step: on_ground(now) - on_ground(start), yaw: 0.0 };
        }

        let local_turn = now.rotation * start.rotation.inverse();
        let turn = self.parent_rotation * local_turn * self.parent_rotation.inverse();
        let yaw = 2.0 * turn.y.atan2(turn.w);
        Stride { step: on_ground(now) - Quat::from_rotation_y(yaw) * on_ground(start), yaw }
    }

    /// The joint's transform `local`, which `clip` gave at `time`, kept in place.
    pub fn held_in_place(&self, clip: &Clip, time: f32, local: Transform) -> Transform {
        let back = self.travelled(clip, time).inverse().to_transform();
        let in_model = self.parent.transform_point3(local.translation);
        let translation = self.parent_inverse.transform_point3(back.rotation * in_model + back.translation);
        if !translation.is_finite() {
            return local;
        }
        let rotation = self.parent_rotation.inverse() * back.rotation * self.parent_rotation * local.rotation;
        Transform { translation, rotation, ..local }
    }

    /// The lowest and the highest translation of a joint that is held in place, if a clip moves it from `start` within `range`.
    pub fn held_range(&self, start: Vec3, [min, max]: [Vec3; 2]) -> Option<[Vec3; 2]> {
        let heights = self.parent.matrix3.row(1).to_vec3();
        let middle = heights.dot((min + max) / 2.0 - start);
        let half = heights.abs().dot((max - min) / 2.0);
        let up = self.parent_inverse.matrix3.y_axis.to_vec3();
        up.is_finite().then(|| [middle - half, middle + half].map(|height| start + up * height))
    }

    /// A joint that is held in place still climbs. It then lies no farther from its first position than this
    /// many times the distance that the clip has moved it.
    pub fn climb_factor(&self) -> f32 {
        let height_per_unit = self.parent.matrix3.row(1).length();
        let units_per_height = self.parent_inverse.matrix3.y_axis.length();
        // Under a parent that is scaled to nothing this is NaN, and the joint is left as it is.
        (height_per_unit * units_per_height).max(1.0)
    }

    /// The motion of a playhead on its way to `destination`, over however many laps.
    pub fn stride(&self, clip: &Clip, playhead: &Playhead, destination: f64) -> Stride {
        let start = playhead.time();
        let end = playhead.wrap.clip_time(destination, playhead.duration);
        let mut laps = 0;
        if playhead.wrap == Wrap::Loop && playhead.duration > 0.0 {
            let skipped = (destination - f64::from(end)) - (playhead.elapsed - f64::from(start));
            laps = (skipped / f64::from(playhead.duration)).round() as i64;
        }

        let whole_laps = self.travelled(clip, playhead.duration).repeated(laps);
        let stride = self.travelled(clip, start).inverse().then(whole_laps).then(self.travelled(clip, end));
        // Whole turns would not cancel in a weighted sum.
        Stride { yaw: stride.yaw.sin().atan2(stride.yaw.cos()), ..stride }
    }
}
