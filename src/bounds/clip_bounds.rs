//! A box that holds a model at every moment of a clip, so that hidden instances need no pose.
//!
//! The clip is cut into windows. Each is posed at its middle, and padded by a bound on how far the
//! tracks can carry a vertex within the window: nothing escapes between samples.

use super::aabb::Aabb;
use super::joint_boxes::{JointBoxes, WeightRange};
use crate::anim::{Bone, Clip, Curves, Interpolation, Skeleton, Target, Transform};

/// Bounds on how far a joint's local transform strays from its sample.
#[derive(Clone, Copy, Default)]
struct LocalDrift {
    translation: f32,
    rotation: f32,
    scale: f32,
}

/// How far a joint can change in model space. `stretch` and `linear` are operator norms.
#[derive(Clone, Copy)]
struct Drift {
    origin: f32,
    linear: f32,
    stretch: f32,
}

impl Drift {
    const NONE: Self = Self { origin: 0.0, linear: 0.0, stretch: 1.0 };

    /// The drift of a child joint.
    fn then(self, local: &Transform, drift: LocalDrift) -> Self {
        let scale = local.scale.abs().max_element() + drift.scale;
        let reach = local.translation.length() + drift.translation;
        Self {
            origin: self.origin + self.linear * reach + self.stretch * drift.translation,
            linear: self.linear * scale + self.stretch * (drift.rotation * scale + drift.scale),
            stretch: self.stretch * scale,
        }
    }
}

/// A stretch of a clip, in seconds.
#[derive(Clone, Copy)]
struct Window {
    start: f32,
    middle: f32,
    end: f32,
}

fn window_count(clip: &Clip) -> usize {
    let most_keys = clip.curves.iter().map(Curves::step_count).max();
    most_keys.map_or(1, |keys| (2 * keys).clamp(32, 512))
}

/// The model-space box of a clip; `None` if the arithmetic overflows.
pub(crate) fn enclose_clip(
    skeleton: &Skeleton,
    bones: &[Bone],
    joint_boxes: &JointBoxes,
    clip: &Clip,
) -> Option<Aabb> {
    let mut pose = skeleton.rest.clone();
    let mut local_drifts = vec![LocalDrift::default(); pose.joints.len()];
    let mut weight_drifts = vec![0.0; pose.channels.len()];
    let mut joints = Vec::new();
    let mut boxes = Vec::new();
    let mut drifts = Vec::<Drift>::new();
    let mut bounds = Aabb::EMPTY;

    let count = window_count(clip);
    for index in 0..count {
        let time = |share: f32| clip.duration * ((index as f32 + share) / count as f32);
        let window = Window { start: time(0.0), middle: time(0.5), end: time(1.0) };
        clip.sample(window.middle, &mut pose);
        skeleton.to_model_space(&pose.joints, &mut joints);

        measure_drift(clip, window, &mut local_drifts, &mut weight_drifts);
        drifts.clear();
        for (joint, parent) in skeleton.parents.iter().enumerate() {
            let above = parent.map_or(Drift::NONE, |parent| drifts[parent.index()]);
            drifts.push(above.then(&pose.joints[joint], local_drifts[joint]));
        }

        let weights = pose.channels.iter().zip(&weight_drifts);
        let ranges =
            weights.map(|(weight, drift)| WeightRange { lowest: weight - drift, highest: weight + drift });
        joint_boxes.grow(ranges, &mut boxes);

        bounds = bounds.union(boxes[bones.len()]);
        for (bone, bone_box) in bones.iter().zip(&boxes).filter(|(_, bone_box)| !bone_box.is_empty()) {
            let radius = bone_box.transformed(&bone.inverse_bind).farthest_corner().length();
            let drift = drifts[bone.joint.index()];
            let sampled = bone_box.transformed(&(joints[bone.joint.index()] * bone.inverse_bind));
            let padded = sampled.padded(drift.origin + drift.linear * radius);
            if !padded.half_extent().length().is_finite() {
                return None;
            }
            bounds = bounds.union(padded);
        }
    }
    Some(bounds.padded(1e-4 * bounds.diagonal()).with_slack())
}

fn measure_drift(clip: &Clip, window: Window, joints: &mut [LocalDrift], weights: &mut [f32]) {
    for curves in &clip.curves {
        let taps = curves.taps(window.middle);
        for track in &curves.tracks {
            let before = curves.travel(track, window.start, window.middle);
            let after = curves.travel(track, window.middle, window.end);
            let travel = before.max(after);
            match track.target {
                Target::Translation(joint) => joints[joint.index()].translation = travel,
                Target::Scale(joint) => joints[joint.index()].scale = travel,
                // Quaternions an angle a apart give matrices 2 sin a apart.
                Target::Rotation(joint) => {
                    let is_unit = curves.interpolation != Interpolation::Cubic;
                    let sine = if is_unit { travel } else { travel / curves.value(&taps, track).length() };
                    joints[joint.index()].rotation = 2.0 * sine.min(1.0);
                }
                Target::Channel(channel) => weights[channel.index()] = travel,
            }
        }
    }
}
