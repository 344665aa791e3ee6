//! Decides which of a clip's motion takes the character somewhere, and which is sway or a change of stance.

use super::clip::Clip;
use super::skeleton::Skeleton;
use super::transform::{rotation_of, shortest};
use crate::handle::JointId;
use glam::{Affine3A, Quat, Vec3};

/// A course has keys at least this often, in seconds.
const LONGEST_GAP: f32 = 1.0 / 60.0;

// These lengths are shares of the model's size.

/// A clip that ends this near to its start ends where it began.
const SWAY: f32 = 0.015;
/// One whose lowest joint ends within this of its first height does not climb.
const STEP_HEIGHT: f32 = 0.04;
/// A body that is farther than this from the rest pose's place has left home.
const NEAR_HOME: f32 = 0.11;
/// A clip that starts farther away than this is a piece of a take, and its facing means nothing.
const NEAR_STAGE: f32 = 0.4;
/// After a turn, the stance may differ by this much more for each radian and still be the same.
const STANCE_BY_TURN: f32 = 0.07;

/// A clip that ends within this many radians of its first heading does not turn.
const SWAY_ANGLE: f32 = 0.17;
/// Few stances turn the body farther from the front than the first of these, in radians, and none than the second.
const USUAL_STANCE: f32 = 1.2;
const WIDEST_STANCE: f32 = 2.0;
/// A body that is tilted to a smaller cosine than this has no heading.
const UPRIGHT_COSINE: f32 = 0.3;
/// A smaller share of the size, or a smaller angle, is rounding.
pub(super) const ROUNDING: f32 = 1e-3;

/// A rig, and the joint at which its travel is measured.
#[derive(Clone, Copy)]
pub(crate) struct Traveller<'a> {
    pub skeleton: &'a Skeleton,
    /// For each joint, whether any vertex follows it.
    pub has_weights: &'a [bool],
    pub size: f32,
    pub joint: JointId,
}

/// Where a clip takes a traveller's joint, in model space.
pub(crate) struct Course<'a> {
    traveller: Traveller<'a>,
    clip: &'a Clip,
    pub times: Vec<f32>,
    pub places: Vec<Vec3>,
    pub headings: Vec<f32>,
    /// The places of the body's joints in the first frame, and in the last.
    stances: [Vec<Vec3>; 2],
}

impl Traveller<'_> {
    /// The places of the joints that make the body, at rest or at a time of a clip.
    fn stance(&self, sample: Option<(&Clip, f32)>) -> Vec<Vec3> {
        let is_below = self.skeleton.subtree(self.joint);
        let is_of_body = if self.has_weights.contains(&true) { self.has_weights } else { &is_below };
        let (mut pose, mut joints) = (self.skeleton.rest.clone(), Vec::new());
        if let Some((clip, time)) = sample {
            clip.sample(time, &mut pose);
        }
        self.skeleton.to_model_space(&pose.joints, &mut joints);
        let of_body = joints.iter().zip(is_of_body).filter(|&(_, &is_of_body)| is_of_body);
        of_body.map(|(joint, _)| joint.translation.into()).collect()
    }
}

impl<'a> Course<'a> {
    pub fn new(traveller: Traveller<'a>, clip: &'a Clip) -> Self {
        let times = clip.key_times(LONGEST_GAP);
        let Traveller { skeleton, joint, .. } = traveller;
        let poses = Vec::from_iter(times.iter().map(|&time| clip.joint_in_model(skeleton, joint, time)));
        let places = poses.iter().map(|pose| pose.translation.into()).collect();
        let headings = headings(&poses, &skeleton.rest_of(joint));
        let stances = [0.0, clip.duration].map(|time| traveller.stance(Some((clip, time))));
        Self { traveller, clip, times, places, headings, stances }
    }

    /// From the first place to the last.
    pub fn way(&self) -> Vec3 {
        self.places[self.places.len() - 1] - self.places[0]
    }

    /// The level distance between two places, as a share of the size.
    fn apart(&self, from: Vec3, to: Vec3) -> f32 {
        (to - from).with_y(0.0).length() / self.traveller.size
    }

    /// A body that sits down or falls where it stands covers none, since the clip that follows has it in that place too.
    pub fn covers_ground(&self) -> bool {
        let distance = self.apart(Vec3::ZERO, self.way());
        let farthest = self.places.iter().map(|&place| self.apart(self.places[0], place)).fold(0.0, f32::max);
        let home = self.home();
        let is_away = |place: Vec3| self.apart(home, place) > NEAR_HOME;
        let is_meant = is_away(self.places[0])
            || is_away(self.places[0] + self.way())
            || self.change_of_stance() < distance / 2.0
            || self.is_carried();
        (goes_somewhere(distance, farthest, SWAY) && is_meant) || farthest > 1.0
    }

    /// A body that only takes another stance, such as to aim, does not turn.
    pub fn turns(&self) -> bool {
        let turn = net_turn(&self.headings).abs();
        let widest =
            self.headings.iter().map(|heading| (heading - self.headings[0]).abs()).fold(0.0, f32::max);
        let leaves_stage = self.apart(self.home(), self.places[0] + self.way()) > NEAR_STAGE;
        let is_meant = turn > if leaves_stage { SWAY_ANGLE } else { USUAL_STANCE }
            || self.change_of_stance() < SWAY + STANCE_BY_TURN * turn;
        goes_somewhere(turn, widest, SWAY_ANGLE) && is_meant
    }

    /// If it climbs, the heights of the ground under its first and its last frame. Feet that are only drawn up do not.
    pub fn climb(&self) -> Option<[f32; 2]> {
        let size = self.traveller.size;
        let lowest = |stance: &Vec<Vec3>| stance.iter().map(|place| place.y).fold(f32::MAX, f32::min);
        let [start, end] = self.stances.each_ref().map(lowest);
        let height = start - lowest(&self.traveller.stance(None));
        let ground = if height.abs() > NEAR_HOME * size { height } else { 0.0 };
        let rise = end - start;
        (rise.abs() > STEP_HEIGHT * size && self.way().y / rise > 0.5).then_some([ground, ground + rise])
    }

    /// If it starts somewhere else, the turn about y and then the step that take it to where the model rests.
    pub fn homecoming(&self) -> Option<(f32, Vec3)> {
        let (start, heading, home) = (self.places[0], self.headings[0], self.home());
        let distance = self.apart(home, start);
        let faces_away = distance > NEAR_STAGE || heading.abs() > WIDEST_STANCE;
        let yaw = if faces_away { -heading } else { 0.0 };
        let step = (home - Quat::from_rotation_y(yaw) * start).with_y(0.0);
        (faces_away || distance > NEAR_HOME).then_some((yaw, step))
    }

    fn home(&self) -> Vec3 {
        self.traveller.skeleton.rest_of(self.traveller.joint).translation.into()
    }

    /// The farthest that any joint ends from where the travel and the turn alone would take it, as a share of the size.
    fn change_of_stance(&self) -> f32 {
        let (start, turn) = (self.places[0], Quat::from_rotation_y(net_turn(&self.headings)));
        let carried = self.stances[0].iter().map(|&place| start + self.way() + turn * (place - start));
        carried.zip(&self.stances[1]).map(|(carried, &last)| self.apart(carried, last)).fold(0.0, f32::max)
    }

    /// Whether the travel lies on a bare ancestor, where an artist has put it on purpose.
    fn is_carried(&self) -> bool {
        let Traveller { skeleton, joint, has_weights, .. } = self.traveller;
        skeleton.parents[joint.index()].filter(|parent| !has_weights[parent.index()]).is_some_and(|parent| {
            let place = |time| self.clip.joint_in_model(skeleton, parent, time).translation.into();
            self.apart(place(0.0), place(self.clip.duration)) > ROUNDING
        })
    }
}

fn net_turn(headings: &[f32]) -> f32 {
    shortest(headings[headings.len() - 1] - headings[0])
}

/// Whether a clip's `net` change is more than the sway of one that ends as it began, and goes as far as `most` on its way.
fn goes_somewhere(net: f32, most: f32, sway: f32) -> bool {
    net > sway || (net > most / 2.0 && net > ROUNDING)
}

/// The turn about y of each pose from the rest, without jumps. Through a roll it passes evenly from before to after.
fn headings(poses: &[Affine3A], rest: &Affine3A) -> Vec<f32> {
    let from_rest = rotation_of(&rest.matrix3).inverse();
    let mut headings: Vec<f32> = Vec::new();
    for (key, pose) in poses.iter().enumerate() {
        let turn = rotation_of(&pose.matrix3) * from_rest;
        if (turn * Vec3::Y).y > UPRIGHT_COSINE {
            let heading = shortest(2.0 * turn.y.atan2(turn.w));
            let before = headings.last().copied().unwrap_or(heading);
            let count = key + 1 - headings.len();
            headings.extend(
                (1..=count).map(|step| before + shortest(heading - before) * step as f32 / count as f32),
            );
        }
    }
    headings.resize(poses.len(), headings.last().copied().unwrap_or(0.0));
    headings
}
