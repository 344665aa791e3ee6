//! A box that holds a model at every moment of a clip, so that hidden instances need no pose.
//!
//! The clip is cut into windows. Each is posed at its middle, and padded by a bound on how far the
//! tracks can carry a vertex within the window: nothing escapes between samples.

use super::aabb::Aabb;
use crate::anim::{Clip, Curves, Target, Transform};
use crate::handle::ClipId;
use crate::model::{Asset, Prepared};
use glam::Vec3;

/// Bounds on how far a joint's local transform strays from its sample.
#[derive(Clone, Copy, Default)]
struct LocalDrift {
    translation: f32,
    rotation: f32,
    scale: f32,
}

/// The same in model space. `stretch` and `linear` are operator norms.
#[derive(Clone, Copy)]
struct Drift {
    origin: f32,
    linear: f32,
    stretch: f32,
}

impl Drift {
    const NONE: Self = Self { origin: 0.0, linear: 0.0, stretch: 1.0 };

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

fn window_count(clip: &Clip) -> usize {
    clip.curves.iter().map(Curves::key_count).max().map_or(1, |keys| (2 * keys).clamp(32, 512))
}

/// The joint samples that [`enclose`] takes.
pub(crate) fn cost(asset: &Asset, clip: ClipId) -> usize {
    let pose_size = asset.skeleton.joints.len() + asset.skeleton.morphs.len() + asset.bones.len();
    window_count(&asset.clips[clip.index()]) * pose_size
}

pub(crate) fn enclose(model: &Prepared, clip: ClipId) -> Option<Aabb> {
    let Asset { skeleton, bones, clips, .. } = &model.asset;
    let clip = &clips[clip.index()];
    let mut pose = skeleton.rest.clone();
    let mut local_drifts = vec![LocalDrift::default(); pose.joints.len()];
    let mut weight_drifts = vec![0.0; pose.morph_weights.len()];
    let (mut joints, mut boxes, mut drifts) = (Vec::new(), Vec::new(), Vec::<Drift>::new());
    let mut bounds = Aabb::EMPTY;
    let windows = window_count(clip);
    for window in 0..windows {
        let times = [0.0, 0.5, 1.0].map(|part| clip.duration * ((window as f32 + part) / windows as f32));
        clip.sample(times[1], &mut pose);
        measure_drift(clip, times, &mut local_drifts, &mut weight_drifts);
        skeleton.to_model_space(&pose.joints, &mut joints);
        drifts.clear();
        for ((parent, local), &drift) in skeleton.parents.iter().zip(&pose.joints).zip(&local_drifts) {
            drifts.push(parent.map_or(Drift::NONE, |parent| drifts[parent.index()]).then(local, drift));
        }
        let weights =
            pose.morph_weights.iter().zip(&weight_drifts).map(|(weight, by)| [weight - by, weight + by]);
        model.rig.morphed_boxes(weights, &mut boxes);
        bounds = bounds.union(boxes[bones.len()]);
        for (bone, bone_box) in bones.iter().zip(&boxes).filter(|(_, bone_box)| !bone_box.is_empty()) {
            let around_joint = bone_box.transformed(&bone.inverse_bind);
            let radius = Vec3::max(around_joint.min.abs(), around_joint.max.abs()).length();
            let drift = drifts[bone.joint.index()];
            let margin = drift.origin + drift.linear * radius;
            let posed =
                bone_box.transformed(&(joints[bone.joint.index()] * bone.inverse_bind)).padded(margin);
            if !posed.half_extent().length().is_finite() {
                return None;
            }
            bounds = bounds.union(posed);
        }
    }
    Some(bounds.padded(1e-4 * bounds.diagonal()).with_slack())
}

fn measure_drift(
    clip: &Clip,
    [start, middle, end]: [f32; 3],
    joints: &mut [LocalDrift],
    weights: &mut [f32],
) {
    for curves in &clip.curves {
        let taps = curves.taps(middle);
        for &(target, column) in &curves.tracks {
            let travel = curves.travel(column, start, middle).max(curves.travel(column, middle, end));
            match target {
                Target::Translation(joint) => joints[joint.index()].translation = travel.truncate().length(),
                Target::Scale(joint) => joints[joint.index()].scale = travel.truncate().max_element(),
                // Quaternions an angle a apart give matrices 2 sin a apart.
                Target::Rotation(joint) => {
                    let sine = travel.length() / curves.value(&taps, column).length();
                    joints[joint.index()].rotation = 2.0 * sine.min(1.0);
                }
                Target::Morph(morph) => weights[morph.index()] = travel.x,
            }
        }
    }
}
