//! Where the eyes look, as in VRM 1.0's `lookAt`.

use super::ik::solver::{DrivenPose, Solver};
use crate::anim::{Skeleton, rotation_of};
use crate::handle::{ChannelId, JointId};
use glam::{Affine3A, EulerRot, FloatExt, Quat, Vec3};

/// How far the eyes follow a target in one direction.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct GazeRange {
    /// The target's angle from straight ahead at which the eyes stop.
    pub input: f32,
    /// The angle of an eye's joint there, or the weight of the expression.
    pub output: f32,
    /// How the output grows on the way there. With none, it grows evenly.
    pub(crate) curve: Option<GazeCurve>,
}

impl GazeRange {
    /// A range that grows evenly to `output` at the angle `input`.
    pub const fn new(input: f32, output: f32) -> Self {
        Self { input, output, curve: None }
    }

    /// The output for an angle in this direction; 0 for one in the opposite direction.
    fn map(self, angle: f32) -> f32 {
        if angle > 0.0 {
            let share = (angle / self.input).min(1.0);
            self.output * self.curve.map_or(share, |curve| curve.at(share))
        } else {
            0.0
        }
    }
}

/// The share of a range's output, at evenly spaced shares of its input from 0 to 1.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct GazeCurve {
    samples: [f32; Self::INTERVALS + 1],
}

impl GazeCurve {
    const INTERVALS: usize = 16;

    pub fn sampled_from(function: impl Fn(f32) -> f32) -> Self {
        Self { samples: std::array::from_fn(|index| function(index as f32 / Self::INTERVALS as f32)) }
    }

    /// Whether the samples are finite, and also the span between them, since interpolating subtracts them.
    pub fn is_finite(&self) -> bool {
        let lowest = self.samples.into_iter().fold(f32::INFINITY, f32::min);
        self.samples.iter().all(|sample| (sample - lowest).is_finite())
    }

    fn at(&self, share: f32) -> f32 {
        let position = share * Self::INTERVALS as f32;
        let interval = (position as usize).min(Self::INTERVALS - 1);
        let start = self.samples[interval];
        let end = self.samples[interval + 1];
        start.lerp(end, position - interval as f32)
    }
}

/// How a model's eyes move. See [`Model::with_gaze`](crate::Model::with_gaze).
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Gaze {
    /// The joint that carries the eyes.
    pub head: JointId,
    /// The point between the eyes, in the head's space. A first-person camera belongs there.
    pub origin: Vec3,
    /// The joints of the left and the right eye. With neither, the expressions `lookLeft`, `lookRight`, `lookUp` and
    /// `lookDown` are driven instead.
    pub eyes: [Option<JointId>; 2],
    /// Towards the nose. Expressions do not use it.
    pub inward: GazeRange,
    /// Away from the nose.
    pub outward: GazeRange,
    /// Upwards.
    pub up: GazeRange,
    /// Downwards.
    pub down: GazeRange,
}

impl Gaze {
    /// Eyes that point at the target within the range of a person's, or expressions that are full at its ends.
    pub fn new(head: JointId, origin: Vec3, eyes: [Option<JointId>; 2]) -> Self {
        let range = |angle: f32| GazeRange::new(angle, if eyes == [None; 2] { 1.0 } else { angle });
        Self {
            head,
            origin,
            eyes,
            inward: range(0.45),
            outward: range(0.45),
            up: range(0.25),
            down: range(0.3),
        }
    }
}

#[derive(Clone)]
pub(crate) struct GazeRig {
    pub gaze: Gaze,
    /// The target's angle to the left.
    pub yaw: ChannelId,
    /// The target's angle downwards.
    pub pitch: ChannelId,
    /// The weights of the expressions that look left, right, down and up.
    pub looks: [Option<ChannelId>; 4],
    pub facing: Quat,
    /// From the space in which +z is ahead and +x is left to that of the head.
    in_head: Affine3A,
    /// The same rotation for each eye.
    in_eyes: [Quat; 2],
}

impl GazeRig {
    /// `facing` turns +z to the way that the model faces.
    pub fn new(gaze: Gaze, skeleton: &Skeleton, facing: Quat, yaw: ChannelId, pitch: ChannelId) -> Self {
        let rest = skeleton.rest_in_model_space();
        let mut in_head = rest[gaze.head.index()].inverse() * Affine3A::from_quat(facing);
        in_head.translation = gaze.origin.into();
        let in_eye = |eye: JointId| rotation_of(&rest[eye.index()].matrix3).inverse() * facing;
        let in_eyes = gaze.eyes.map(|eye| eye.map_or(Quat::IDENTITY, in_eye));
        Self { gaze, yaw, pitch, looks: [None; 4], facing, in_head, in_eyes }
    }

    pub fn has_eye_joints(&self) -> bool {
        self.gaze.eyes != [None; 2]
    }

    /// Sets the angles to those of a model-space target.
    pub(super) fn aim(&self, solver: &mut Solver<impl DrivenPose>, target: Vec3) {
        let seen = (solver.in_model(self.gaze.head) * self.in_head).inverse().transform_point3(target);
        if seen.is_finite() {
            solver.locals.set_channel(self.yaw, seen.x.atan2(seen.z));
            solver.locals.set_channel(self.pitch, (-seen.y).atan2(seen.x.hypot(seen.z)));
        }
    }

    pub(super) fn turn_eyes(&self, solver: &mut Solver<impl DrivenPose>) {
        let Gaze { eyes, inward, outward, up, down, .. } = self.gaze;
        let yaw = solver.locals.channel(self.yaw);
        let pitch = solver.locals.channel(self.pitch);
        let eye_yaws = [outward.map(yaw) - inward.map(-yaw), inward.map(yaw) - outward.map(-yaw)];
        let eye_pitch = down.map(pitch) - up.map(-pitch);

        for (side, eye) in eyes.into_iter().enumerate() {
            let Some(eye) = eye else { continue };
            let turn = Quat::from_euler(EulerRot::YXZ, eye_yaws[side], eye_pitch, 0.0);
            let turned =
                solver.locals.local(eye).rotation * self.in_eyes[side] * turn * self.in_eyes[side].inverse();
            solver.set_rotation(eye, turned);
        }
    }

    pub(super) fn add_looks(&self, weights: &mut [f32]) {
        let Gaze { outward, up, down, .. } = self.gaze;
        let yaw = weights[self.yaw.index()];
        let pitch = weights[self.pitch.index()];
        let added = [outward.map(yaw), outward.map(-yaw), down.map(pitch), up.map(-pitch)];
        for (look, added) in self.looks.iter().zip(added) {
            if let Some(look) = look {
                weights[look.index()] += added;
            }
        }
    }
}
