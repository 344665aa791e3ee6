//! Tells whether a rig's left and right are the wrong way round, by the way that its feet point and its knees bend.

use super::names::Role;
use super::tree::{Limb, Tree};
use crate::handle::JointId;
use crate::model::{Asset, Sides};
use glam::Vec3;

// These are shares of a leg's length.

/// A foot says where ahead is if it reaches this far from its ankle.
const TELLING_FOOT: f32 = 0.03;
/// A knee does so if it stands out this far ahead. Some rest a little overstretched, so it takes more behind.
const KNEE_AHEAD: f32 = 0.02;
const KNEE_BEHIND: f32 = 0.04;

/// Knees are watched in this many poses of this many clips.
const POSES: usize = 8;
const CLIPS: usize = 8;

/// The first of `legs` is taken for the left one. Feet count for more than knees, since a bird's bend backwards.
pub(super) fn sides(tree: &Tree, legs: [Limb; 2], asset: &Asset) -> Sides {
    let by_feet = are_swapped_by_feet(tree, legs);
    if by_feet == Some(false) {
        return Sides { are_sure: true, ..Sides::default() };
    }
    let by_clips = asset.swapped_in_dropped_clips.or_else(|| are_swapped_by_knees(legs, poses_of(asset)));
    let by_knees =
        by_clips.or_else(|| are_swapped_by_knees(legs, std::iter::once(|joint| tree.position(joint))));
    let are_swapped = by_knees.or(by_feet).unwrap_or(false);
    Sides {
        are_swapped,
        are_sure: if by_feet.is_some() { are_swapped } else { by_knees == Some(false) },
        by_clips,
    }
}

/// By their toes or their skin. `None` if they show nothing.
fn are_swapped_by_feet(tree: &Tree, legs: [Limb; 2]) -> Option<bool> {
    let points_back = |side: usize| {
        let foot = legs[side].end?;
        let toes = tree.below(foot).find(|&joint| tree.meaning(joint).role == Some(Role::Toes));
        let tip = toes.map(|toes| tree.position(toes)).or_else(|| tree.flesh_center(foot))?;
        let lead = lead(legs, side, &|joint| tree.position(joint), tip)?;
        (lead.abs() > TELLING_FOOT).then_some(lead < 0.0)
    };
    Some(points_back(0)? && points_back(1)?)
}

/// By the way that they stand out on average. Each of `poses` gives the places of joints.
fn are_swapped_by_knees(
    legs: [Limb; 2],
    poses: impl Iterator<Item = impl Fn(JointId) -> Vec3>,
) -> Option<bool> {
    let of_pose =
        |place: &dyn Fn(JointId) -> Vec3| [0, 1].map(|side| lead(legs, side, place, place(legs[side].lower)));
    let leads = Vec::from_iter(poses.flat_map(|place| of_pose(&place)).flatten());
    let mean = leads.iter().sum::<f32>() / leads.len() as f32;
    let least = if mean < 0.0 { KNEE_BEHIND } else { KNEE_AHEAD };
    (mean.abs() > least).then_some(mean < 0.0)
}

fn poses_of(asset: &Asset) -> impl Iterator<Item = impl Fn(JointId) -> Vec3> {
    asset.moving_clips().take(CLIPS).flat_map(move |clip| {
        (0..POSES).map(move |pose| {
            let time = clip.duration * pose as f32 / POSES as f32;
            move |joint| clip.joint_in_model(&asset.skeleton, joint, time).translation.to_vec3()
        })
    })
}

/// How far a point lies ahead of the line from a thigh to its ankle, as a share of the leg's length.
fn lead(legs: [Limb; 2], side: usize, place: &dyn Fn(JointId) -> Vec3, point: Vec3) -> Option<f32> {
    let [thigh, knee, ankle] = [legs[side].upper, legs[side].lower, legs[side].end?].map(place);
    let ahead = (place(legs[0].upper) - place(legs[1].upper)).cross(thigh - ankle).try_normalize()?;
    Some((point - ankle).dot(ahead) / (thigh.distance(knee) + knee.distance(ankle)))
}
