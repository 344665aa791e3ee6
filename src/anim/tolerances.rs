//! How far each of a clip's tracks may stray, so that no vertex moves by more than a set share of the body's size.

use super::packing::CurveTrack;
use super::skeleton::{Skeleton, Target};
use super::track::Track;
use crate::handle::ChannelId;
use glam::{Vec3, Vec3A};

// Errors are shares of the body's size. On 1.8 m, 5e-5 is 0.09 mm.

/// What packing one track may move a vertex by, and what taking one for still may.
const PACKING_ERROR: f32 = 2.5e-5;
const STILL_ERROR: f32 = 1e-5;
/// What all the tracks along one chain may add up to.
const CHAIN_ERROR: f32 = 5e-5;
/// The share of its bound that a packed track adds to that. Only one direction of its error moves a vertex outwards.
const PACKED_SHARE: f32 = 0.5;

/// A rig with fewer bones says too little about its size, and keeps all its bits.
const FEWEST_BONES: usize = 8;
/// A chain with fewer bones is no limb, but a camera, a lamp or a marker.
const SHORTEST_LIMB: u32 = 3;
/// A rig that spans more than this many of its median bones holds several bodies, or a small one far away.
const MOST_BONES_ACROSS: f32 = 40.0;
/// Any joint may carry vertices that lie this share of the body's size away.
const SHORTEST_LEVER: f32 = 0.25;

/// How far one track's values may be from the right ones.
#[derive(Clone, Copy, Default)]
pub(super) struct Tolerance {
    pub still: f32,
    pub packed: f32,
}

/// One for each track. Their rotations must be aligned.
pub(super) fn tolerances(skeleton: &Skeleton, tracks: &[Track<ChannelId>]) -> Vec<Tolerance> {
    let body = Body::new(skeleton, tracks);
    let rooms = Vec::from_iter(tracks.iter().map(|track| body.room_of(track)));
    let strays = Vec::from_iter(tracks.iter().map(|track| {
        (track.distances_from_still(track.target.read(&skeleton.rest)), CurveTrack::packing_error(track))
    }));

    let mut strictness = 1.0;
    loop {
        let tolerance = |room: &f32| Tolerance {
            still: room * STILL_ERROR / strictness,
            packed: room * PACKING_ERROR / strictness,
        };
        let mut sums = vec![0f32; skeleton.parents.len()];
        for ((track, room), &(from_still, packed)) in tracks.iter().zip(&rooms).zip(&strays) {
            let (Some(joint), allowed) = (track.target.joint().filter(|_| *room > 0.0), tolerance(room))
            else {
                continue;
            };
            let as_still = from_still.into_iter().find(|&distance| distance <= allowed.still);
            let stray = as_still.or((packed <= allowed.packed).then_some(PACKED_SHARE * packed));
            sums[joint.index()] += stray.unwrap_or(0.0) / room;
        }
        for (joint, parent) in skeleton.parents.iter().enumerate() {
            sums[joint] += parent.map_or(0.0, |parent| sums[parent.index()]);
        }
        if sums.iter().all(|&sum| sum <= CHAIN_ERROR) || strictness == f32::INFINITY {
            return rooms.iter().map(tolerance).collect();
        }
        strictness *= 1.5;
    }
}

/// Lengths are in model space.
struct Body {
    size: f32,
    /// For each joint, how long a unit of its translation is, and how far from it the farthest joint below can be.
    units: Vec<f32>,
    levers: Vec<f32>,
}

impl Body {
    fn new(skeleton: &Skeleton, tracks: &[Track<ChannelId>]) -> Self {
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
            units.push(parent.map_or(1.0, |parent| units[parent.index()] * scales[parent.index()]));
        }
        // What is hidden by a tiny scale may be shown by a layer, at the size of the rest.
        let usual_unit = median(&mut units.clone());
        for unit in &mut units {
            *unit = unit.max(usual_unit);
        }
        let mut levers = vec![0f32; rest.len()];
        for (joint, parent) in skeleton.parents.iter().enumerate().rev() {
            if let Some(parent) = parent {
                levers[parent.index()] =
                    levers[parent.index()].max(levers[joint] + lengths[joint] * units[joint]);
            }
        }
        Self { size: body_size(skeleton), units, levers }
    }

    /// The change in a track's value that may move a vertex by the body's size; 0 if it must keep its bits.
    fn room_of(&self, track: &Track<ChannelId>) -> f32 {
        let Some(joint) = track.target.joint() else { return 0.0 };
        let lever = self.levers[joint.index()].max(SHORTEST_LEVER * self.size);
        let room = match track.target {
            Target::Rotation(_) => self.size / (2.0 * lever),
            Target::Scale(_) => {
                let least = track.values.iter().map(|value| value.truncate().abs().min_element());
                least.fold(f32::MAX, f32::min) * self.size / lever
            }
            _ => self.size / self.units[joint.index()],
        };
        if room.is_finite() { room } else { 0.0 }
    }
}

fn median(values: &mut [f32]) -> f32 {
    if values.is_empty() { 0.0 } else { *values.select_nth_unstable_by(values.len() / 2, f32::total_cmp).1 }
}

/// 0 if the joints do not tell.
fn body_size(skeleton: &Skeleton) -> f32 {
    let places = Vec::from_iter(skeleton.rest_in_model_space().iter().map(|joint| joint.translation));
    let parents = || {
        skeleton.parents.iter().enumerate().filter_map(|(joint, parent)| Some((joint, (*parent)?.index())))
    };
    let length = |(joint, parent): (usize, usize)| places[joint].distance(places[parent]);
    let mut bones = Vec::from_iter(parents().map(length).filter(|&length| length > 0.0));
    if bones.len() < FEWEST_BONES {
        return 0.0;
    }

    // For each joint, the most bones on any chain through it.
    let mut counts = vec![0; places.len()];
    for (joint, parent) in parents() {
        counts[joint] = counts[parent] + u32::from(length((joint, parent)) > 0.0);
    }
    for (joint, parent) in parents().rev() {
        counts[parent] = counts[parent].max(counts[joint]);
    }
    let of_limbs =
        || places.iter().zip(&counts).filter(|&(_, &count)| count >= SHORTEST_LIMB).map(|(&place, _)| place);
    let extent = of_limbs().fold(Vec3A::MIN, Vec3A::max) - of_limbs().fold(Vec3A::MAX, Vec3A::min);
    Vec3::from(extent).max_element().max(0.0).min(MOST_BONES_ACROSS * median(&mut bones))
}
