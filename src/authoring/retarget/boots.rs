//! Measures the skin of a humanoid's foot.

use super::body::Body;
use super::flesh::FOOT_LENGTH;
use crate::handle::JointId;
use crate::model::Asset;
use crate::pose::{Boot, BootPoint, Shares, SkinVertex};
use glam::{Affine3A, EulerRot, Mat3A, Mat4, Quat, Vec2, Vec3, Vec3Swizzles, Vec4, vec2};
use std::collections::BTreeSet;

/// Without a sole, the tips of the toes lie this many times as far ahead of the ankle as the ball does.
const TOE_TIPS: f32 = 1.2;
/// Skin that lies more lengths of a leg from the ankle than this was bound to the foot by mistake.
const LONGEST_FOOT: f32 = 2.0;
/// Skin belongs to a foot if it follows that by this weight. A heel may follow the shin by more.
const LEAST_WEIGHT: f32 = 0.3;
/// A mesh that goes this share of a leg's length through the floor counts only if all do, since it may be a spare pair of shoes.
const DEEPEST_SOLE: f32 = 0.03;
/// Skin makes a sole if it comes this near the floor, as a share of the ankle's height, both under the heel and under the ball.
const SOLE_HEIGHT: f32 = 0.5;
/// A foot pushes off at this share of its length if it is stiff, and if it has toes.
const PUSH_OFF: [f32; 2] = [0.85, 0.7];
/// It keeps this share of its length away from edges.
const MARGIN: f32 = 0.03;

/// A foot touches the ground with the skin that goes farthest down. That is found for these angles, in degrees, by which it
/// may be pitched onto its toes and rolled to a side.
const PITCHES: [f32; 16] =
    [-90.0, -60.0, -40.0, -25.0, -12.0, -4.0, 4.0, 12.0, 25.0, 40.0, 60.0, 80.0, 100.0, 125.0, 150.0, 180.0];
const ROLLS: [f32; 6] = [-70.0, -25.0, -6.0, 6.0, 25.0, 70.0];
/// Toes bend, so it is found in each of this many bands, by how much the skin follows them.
const BANDS: usize = 4;

/// The places of the joints in a boot's arrays.
const FOOT: usize = 0;
const TOES: usize = 1;
const SHIN: usize = 2;

pub(super) struct FootJoints {
    pub shin: JointId,
    pub foot: JointId,
    pub toes: Option<JointId>,
    /// The foot's [standard frame](crate::Model::standard_frame).
    pub frame: Mat3A,
    /// Those of the ankle and of the toes above the floor.
    pub heights: [f32; 2],
}

/// A vertex, and its shares in the foot's standard frame.
#[derive(Clone)]
struct Measured {
    vertex: SkinVertex,
    shares: Shares,
}

pub(super) fn boot(asset: &Asset, rest: &Body, of: &FootJoints) -> Boot {
    let joints = [of.foot, of.toes.unwrap_or(of.foot), of.shin];
    let from_model = (rest.joints[of.foot.index()] * Affine3A::from_mat3(of.frame.into())).inverse();
    let to_frame = |joint: JointId| from_model * rest.joints[joint.index()];
    let [ankle_height, toes_height] = of.heights;
    let heel = Vec3::NEG_Y * ankle_height;
    let (ball, ball_height) = match of.toes {
        Some(toes) => (to_frame(toes).translation.into(), toes_height),
        None => (heel.with_z(FOOT_LENGTH * rest.leg_length()), 0.0),
    };

    let skin = outermost(skin_of(asset, of, rest.leg_length(), to_frame));
    let low = || {
        skin.iter().map(|skin| place_of(&skin.shares)).filter(|place| place.y < heel.y * (1.0 - SOLE_HEIGHT))
    };
    let has_sole = low().any(|place| place.z < ball.z / 2.0) && low().any(|place| place.z > ball.z / 2.0);

    let to_joints = joints.map(|joint| Mat4::from(to_frame(joint).inverse()));
    let point = |shares: Shares, margin: f32| BootPoint {
        shares: std::array::from_fn(|part| to_joints[part] * shares[part]),
        margin,
        place: place_of(&shares).xz(),
    };
    let on = |part: usize, place: Vec3| std::array::from_fn(|own| place.extend(1.0) * f32::from(own == part));
    let mut landmarks = [point(on(FOOT, ball), ball_height), point(on(FOOT, heel), 0.0)];
    let mut points = Vec::from_iter(skin.iter().map(|skin| point(skin.shares, 0.0)));
    if !has_sole {
        points.extend(landmarks);
        points.push(point(on(TOES, ball.with_y(heel.y).with_z(ball.z * TOE_TIPS)), 0.0));
    }

    let [least, most] =
        [Vec2::min, Vec2::max].map(|end| points.iter().map(|point| point.place).fold(Vec2::ZERO, end));
    let center = least + (most - least) * vec2(0.5, PUSH_OFF[usize::from(of.toes.is_some())]);
    for point in points.iter_mut().chain(&mut landmarks) {
        point.place -= center;
    }
    let margin = MARGIN * (most.y - least.y);
    let outline = [least - center - margin, most - center + margin];
    let skin = skin.into_iter().map(|skin| skin.vertex).collect();
    Boot { joints, points, landmarks, outline, left: of.frame * Vec3::X, skin }
}

fn place_of(shares: &Shares) -> Vec3 {
    shares.iter().sum::<Vec4>().truncate()
}

/// The vertices that follow the foot or a joint below it.
fn skin_of(
    asset: &Asset,
    of: &FootJoints,
    leg_length: f32,
    to_frame: impl Fn(JointId) -> Affine3A,
) -> Vec<Measured> {
    let mut parts = vec![SHIN; asset.skeleton.parents.len()];
    for (part, top) in [(FOOT, Some(of.foot)), (TOES, of.toes)] {
        for (own, is_below) in
            parts.iter_mut().zip(top.map(|top| asset.skeleton.subtree(top)).unwrap_or_default())
        {
            *own = if is_below { part } else { *own };
        }
    }
    let follows_foot = |weights: &mut dyn Iterator<Item = (JointId, f32)>| {
        let own = weights.filter(|&(joint, _)| parts[joint.index()] != SHIN);
        own.map(|(_, weight)| weight).sum::<f32>() >= LEAST_WEIGHT
    };
    let measure = |vertex: SkinVertex| {
        let mut shares = Shares::default();
        for &(joint, point, weight) in &vertex {
            shares[parts[joint.index()]] += to_frame(joint).transform_point3(point).extend(1.0) * weight;
        }
        (place_of(&shares).length() < LONGEST_FOOT * leg_length).then_some(Measured { vertex, shares })
    };

    let mut meshes = Vec::from_iter(asset.batches.iter().map(|batch| {
        let influences = &batch.mesh.influences;
        let vertices = batch.mesh.positions.iter().enumerate().filter_map(|(vertex, &position)| {
            let mut weights =
                influences.of(vertex).iter().map(|one| (asset.bones[one.bone as usize].joint, one.weight));
            if !follows_foot(&mut weights) {
                return None;
            }
            measure(Vec::from_iter(influences.of(vertex).iter().map(|influence| {
                let bone = &asset.bones[influence.bone as usize];
                (bone.joint, bone.inverse_bind.transform_point3(position), influence.weight)
            })))
        });
        Vec::from_iter(vertices)
    }));
    let kept = asset
        .hull
        .iter()
        .flat_map(|hull| &hull.soles)
        .filter(|vertex| follows_foot(&mut vertex.iter().map(|&(joint, _, weight)| (joint, weight))));
    meshes.push(kept.cloned().filter_map(measure).collect());

    let deepest = -of.heights[0] - DEEPEST_SOLE * leg_length;
    let stands =
        |mesh: &Vec<Measured>| !mesh.is_empty() && mesh.iter().all(|skin| place_of(&skin.shares).y > deepest);
    if meshes.iter().any(stands) {
        meshes.retain(stands);
    }
    meshes.concat()
}

/// Those that go farthest down at some pitch and roll. Their order does not matter, so that a server finds the same ones again.
fn outermost(mut all: Vec<Measured>) -> Vec<Measured> {
    all.sort_by_key(|skin| skin.shares.map(|share| share.to_array().map(f32::to_bits)));
    let band = |shares: &Shares| ((shares[TOES].w * (BANDS - 1) as f32).round() as usize).min(BANDS - 1);
    let places = Vec::from_iter(all.iter().map(|skin| (band(&skin.shares), place_of(&skin.shares))));
    let mut chosen = BTreeSet::new();
    for (pitch, roll) in PITCHES.into_iter().flat_map(|pitch| ROLLS.map(|roll| (pitch, roll))) {
        let down = Quat::from_euler(EulerRot::XYZ, -pitch.to_radians(), 0.0, roll.to_radians()) * Vec3::NEG_Y;
        let mut lowest = [(f32::MIN, None); BANDS];
        for (index, &(band, place)) in places.iter().enumerate() {
            if place.dot(down) > lowest[band].0 {
                lowest[band] = (place.dot(down), Some(index));
            }
        }
        chosen.extend(lowest.into_iter().filter_map(|(_, index)| index));
    }
    chosen.into_iter().map(|index| all[index].clone()).collect()
}
