//! How far each of a clip's tracks may stray, so that no vertex moves by more than a set share of the body's size.

use super::skeleton::{Skeleton, Target};
use super::track::Track;
use crate::handle::{ChannelId, JointId};
use glam::{Vec3, Vec3A};

/// What packing one track may move a vertex by, as a share of the body's size. On 1.8 m that is 0.045 mm. The errors along a
/// chain point every way, and few tracks come near this.
pub(super) const PACKING_ERROR: f32 = 2.5e-5;
/// The same for a track that is taken for still.
pub(super) const STILL_ERROR: f32 = 1e-5;

/// A rig with fewer bones says too little about its size, and keeps all its bits.
const FEWEST_BONES: usize = 8;
/// A rig that spans more than this many of its median bones holds several bodies, or a small one far away.
const MOST_BONES_ACROSS: f32 = 40.0;
/// Any joint may carry vertices that lie this share of the body's size away.
const SHORTEST_LEVER: f32 = 0.25;

/// Lengths are in model space.
pub(super) struct Tolerances {
    size: f32,
    /// For each joint, how long a unit of its translation is, and how far from it the farthest joint below can be.
    units: Vec<f32>,
    levers: Vec<f32>,
}

impl Tolerances {
    pub fn new(skeleton: &Skeleton, tracks: &[Track<ChannelId>]) -> Self {
        let rest = &skeleton.rest.joints;
        let mut lengths = Vec::from_iter(rest.iter().map(|joint| joint.translation.length()));
        let mut scales = Vec::from_iter(rest.iter().map(|joint| joint.scale.abs().max_element()));
        for track in tracks {
            let values = track.values.iter();
            match track.target {
                Target::Translation(joint) => {
                    lengths[joint.index()] =
                        values.map(|value| value.length()).fold(lengths[joint.index()], f32::max);
                }
                Target::Scale(joint) => {
                    scales[joint.index()] =
                        values.map(|value| value.abs().max_element()).fold(scales[joint.index()], f32::max);
                }
                Target::Rotation(_) | Target::Channel(_) => {}
            }
        }

        let mut units: Vec<f32> = Vec::with_capacity(rest.len());
        for parent in &skeleton.parents {
            // What is hidden by a scale of 0 may be shown by a layer.
            let scale = |parent: usize| if scales[parent] > 0.0 { scales[parent] } else { 1.0 };
            units.push(parent.map_or(1.0, |parent| units[parent.index()] * scale(parent.index())));
        }
        let size = body_size(skeleton);
        let mut levers = vec![0f32; rest.len()];
        for (joint, parent) in skeleton.parents.iter().enumerate().rev() {
            if let Some(parent) = parent {
                levers[parent.index()] =
                    levers[parent.index()].max(levers[joint] + lengths[joint] * units[joint]);
            }
        }
        Self { size, units, levers }
    }

    /// How far a track's value may be from the right one, if a vertex may be off by `share` of the body's size.
    pub fn of(&self, track: &Track<ChannelId>, share: f32) -> f32 {
        let error = share * self.size;
        let Some(joint) = track.target.joint().filter(|_| error > 0.0) else { return 0.0 };
        let lever = self.levers[joint.index()].max(SHORTEST_LEVER * self.size);
        let tolerance = match track.target {
            Target::Rotation(_) => error / (2.0 * lever),
            Target::Scale(_) => {
                let least = track.values.iter().map(|value| value.truncate().abs().min_element());
                least.fold(f32::MAX, f32::min) * error / lever
            }
            _ => error / self.units[joint.index()],
        };
        if tolerance.is_finite() { tolerance } else { 0.0 }
    }
}

/// 0 if the joints do not tell.
fn body_size(skeleton: &Skeleton) -> f32 {
    let places = Vec::from_iter(skeleton.rest_in_model_space().iter().map(|joint| joint.translation));
    let bone = |(place, parent): (&Vec3A, &Option<JointId>)| {
        parent.map(|parent| place.distance(places[parent.index()]))
    };
    let mut bones =
        Vec::from_iter(places.iter().zip(&skeleton.parents).filter_map(bone).filter(|&length| length > 0.0));
    if bones.len() < FEWEST_BONES {
        return 0.0;
    }
    let middle = bones.len() / 2;
    let (_, &mut median, _) = bones.select_nth_unstable_by(middle, f32::total_cmp);
    let extent = places.iter().fold(Vec3A::MIN, |all, &place| all.max(place))
        - places.iter().fold(Vec3A::MAX, |all, &place| all.min(place));
    Vec3::from(extent).max_element().min(MOST_BONES_ACROSS * median)
}
