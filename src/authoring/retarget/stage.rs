//! The pose in which a rig is measured, where its floor is, which way is up, and which way it faces.

use super::body::{Axes, Body, basis, nearest_axis};
use crate::anim::rotation_of;
use crate::authoring::humanoid::tree::bind_pose;
use crate::model::{Asset, HumanBone, Humanoid};
use glam::{Affine3A, Quat, Vec3};
use std::ops::RangeInclusive;

// These heights are shares of the leg's length.

/// The lowest joint of a body that is on a floor through the origin.
const ON_THE_FLOOR: RangeInclusive<f32> = -0.05..=0.3;
/// The lowest joint of all that a body may do over such a floor. Clips that stay outside this have another floor.
const OVER_THE_FLOOR: RangeInclusive<f32> = -0.4..=0.95;
/// The usual heights of the ankles and of the toes' joints, for a rig that never shows its own.
const USUAL_HEIGHTS: [f32; 2] = [0.09, 0.03];
/// All of a file's clips together are looked at in about this many poses.
const SAMPLE_COUNT: usize = 256;
/// A body is at its lowest in this share of the poses. The very lowest may be a capture's noise.
const LOW_SHARE: f32 = 0.05;
/// A body stands along an axis if its back is within this cosine of it on average.
const STANDING_COSINE: f32 = 0.7;
/// Legs at a smaller cosine to the back than this are folded up along it.
const FOLDED_COSINE: f32 = -0.5;
/// A rest pose is posed if a bone of the legs or the spine is turned this many radians from how it was bound.
const POSED_ANGLE: f32 = 0.2;

pub(super) struct Stage {
    /// From the standard body's space to model space.
    pub basis: Quat,
    /// The point from which travel counts.
    pub origin: Vec3,
    /// The [heights](Body::foot_heights) of feet that stand flat on the floor.
    pub standing_heights: [f32; 2],
}

impl Stage {
    /// The stage that a rig stands on. One whose rest pose is posed has +y up, and stands as it was bound.
    pub fn of_rig(rest: &Body, reference: &Reference) -> Self {
        if !reference.is_rest_posed {
            return Self::under(rest);
        }
        let as_bound = Self::under(&reference.body);
        let mut stage =
            if as_bound.up() == Vec3::Y { Self { ..as_bound } } else { Self::facing_as(rest, Vec3::Y) };
        stage.standing_heights = if as_bound.is_on_the_floor(rest) {
            as_bound.standing_heights
        } else {
            rest.foot_heights(Vec3::Y)
        };
        stage
    }

    fn under(body: &Body) -> Self {
        Self::facing_as(body, nearest_axis(body.up() + body.up_the_legs()))
    }

    fn facing_as(body: &Body, up: Vec3) -> Self {
        let left = nearest_axis(body.left().reject_from_normalized(up));
        Self { basis: basis(up, left), origin: body.pelvis(), standing_heights: body.foot_heights(up) }
    }

    /// The stage on which clips were made. Captures often rest with their hips at the origin, and some lie down there.
    pub fn of_clips(asset: &Asset, rest: &Body, reference: &Reference) -> Self {
        let mut stage = Self::of_rig(rest, reference);
        let poses = PoseSamples::take(asset, rest);
        let leg_length = rest.leg_length();
        let rests_on_the_floor = stage.is_on_the_floor(rest);

        let stands_along = |up: &Vec3| {
            let usual_height = poses.quantile(0.5, |body| body.lowest(*up)) / leg_length;
            poses.mean_up().dot(*up) > STANDING_COSINE && ON_THE_FLOOR.contains(&usual_height)
        };
        if !rests_on_the_floor
            && let Some(up) = [stage.up(), Vec3::Y, Vec3::Z].into_iter().find(stands_along)
            && up != stage.up()
        {
            stage.basis = Quat::from_rotation_arc(stage.up(), up) * stage.basis;
            stage.origin = Vec3::ZERO;
        }

        let up = stage.up();
        let has_usual_floor =
            OVER_THE_FLOOR.contains(&(poses.quantile(LOW_SHARE, |body| body.lowest(up)) / leg_length));
        if rests_on_the_floor && has_usual_floor {
            return stage;
        }
        stage.standing_heights =
            [0, 1].map(|part| poses.quantile(LOW_SHARE, |body| body.foot_heights(up)[part]));
        if has_usual_floor && !stage.is_on_the_floor(rest) {
            let [ankle, toes] = USUAL_HEIGHTS.map(|share| share * leg_length);
            stage.standing_heights = [ankle, if rest.has_toes() { toes } else { ankle }];
        }
        stage
    }

    fn is_on_the_floor(&self, body: &Body) -> bool {
        ON_THE_FLOOR.contains(&(self.standing_heights[0].min(self.standing_heights[1]) / body.leg_length()))
    }

    /// The height of the floor itself.
    pub fn floor(&self, body: &Body) -> f32 {
        if self.is_on_the_floor(body) {
            0.0
        } else {
            self.standing_heights[0] - USUAL_HEIGHTS[0] * body.leg_length()
        }
    }

    pub fn up(&self) -> Vec3 {
        nearest_axis(self.basis * Vec3::Y)
    }

    /// How far the lowest part of either sole is above the floor.
    pub fn clearance(&self, body: &Body) -> f32 {
        let [ankle, toes] = body.foot_heights(self.up());
        (ankle - self.standing_heights[0]).min(toes - self.standing_heights[1])
    }

    /// How far a point is above the lowest joint of a standing body.
    pub fn height(&self, point: Vec3) -> f32 {
        point.dot(self.up()) - self.standing_heights[0].min(self.standing_heights[1])
    }
}

/// Poses spread over all clips.
struct PoseSamples<'a>(Vec<Body<'a>>);

impl<'a> PoseSamples<'a> {
    fn take(asset: &Asset, rest: &Body<'a>) -> Self {
        // A huge rig gets fewer, so that they take little memory.
        let count = SAMPLE_COUNT.min(SAMPLE_COUNT * SAMPLE_COUNT / rest.joints.len()).max(1);
        let clips = &asset.clips[..asset.clips.len().min(count)];
        let mut bodies = Vec::new();
        for clip in clips {
            let mut pose = asset.skeleton.rest.clone();
            let steps = count / clips.len();
            for step in 0..steps {
                clip.sample(clip.duration * (step as f32 + 0.5) / steps as f32, &mut pose);
                bodies.push_mut(rest.clone()).set_pose(&pose.joints);
            }
        }
        Self(bodies)
    }

    fn mean_up(&self) -> Vec3 {
        self.0.iter().map(Body::up).sum::<Vec3>().normalize_or_zero()
    }

    /// The value of `measure` that `share` of the poses stay below.
    fn quantile(&self, share: f32, measure: impl Fn(&Body) -> f32) -> f32 {
        let mut values: Vec<f32> = self.0.iter().map(measure).collect();
        values.sort_by(f32::total_cmp);
        values.get((share * values.len() as f32) as usize).copied().unwrap_or(0.0)
    }
}

const BONES_OF_STANCE: [HumanBone; 6] = [
    HumanBone::Spine,
    HumanBone::Chest,
    HumanBone::LeftUpperLeg,
    HumanBone::LeftLowerLeg,
    HumanBone::RightUpperLeg,
    HumanBone::RightLowerLeg,
];

pub(super) struct Reference<'a> {
    pub body: Body<'a>,
    /// Whether the rest pose is a frame of some motion, and so says little about the floor.
    pub is_rest_posed: bool,
}

impl<'a> Reference<'a> {
    /// The pose that the skin was bound in, as far as it is known, and otherwise the rest pose. Some capture tools write
    /// a rest pose that is folded up; the first frame of the first clip then takes its place.
    pub fn of(asset: &Asset, rest: &Body<'a>) -> Self {
        let locals = bind_pose(asset);
        let mut body = rest.clone();
        body.set_pose(&locals);

        let is_turned = |index: usize| {
            locals[index].rotation.angle_between(asset.skeleton.rest.joints[index].rotation) > POSED_ANGLE
        };
        let is_rest_posed = BONES_OF_STANCE
            .iter()
            .filter_map(|&bone| rest.humanoid.joint(bone))
            .any(|joint| is_turned(joint.index()));
        if is_rest_posed {
            move_to_where_it_was_bound(asset, &mut body);
        }

        let is_folded = body.up().dot(body.up_the_legs()) < FOLDED_COSINE;
        if let Some(clip) = asset.clips.first().filter(|_| is_folded) {
            let mut pose = asset.skeleton.rest.clone();
            clip.sample(0.0, &mut pose);
            body.set_pose(&pose.joints);
        }
        Self { body, is_rest_posed }
    }
}

/// Moves the whole body rigidly, so that its first skinned bone has its place among the vertices, in the model's units.
fn move_to_where_it_was_bound(asset: &Asset, body: &mut Body) {
    let skinned = || asset.bones.iter().filter(|bone| bone.inverse_bind != Affine3A::IDENTITY);
    let Some(bone) = body.humanoid.iter().find_map(|(_, joint)| skinned().find(|bone| bone.joint == joint))
    else {
        return;
    };

    let to_model = body.joints[bone.joint.index()] * bone.inverse_bind;
    let scale = to_model.matrix3.determinant().abs().cbrt();
    let rigid =
        Affine3A::from_rotation_translation(rotation_of(&to_model.matrix3), Vec3::from(to_model.translation));
    if scale.is_normal() {
        for joint in &mut body.joints {
            *joint = rigid.inverse() * *joint;
        }
    }
}

/// The joints of a whole humanoid in its reference pose, in model space, and the orientation of its trunk there.
pub(in crate::authoring) fn standing_pose(asset: &Asset, humanoid: &Humanoid) -> (Vec<Affine3A>, Quat) {
    let reference = Reference::of(asset, &Body::at_rest(&asset.skeleton, humanoid));
    let Axes { reference, trunk, .. } = Axes::measure(reference.body, !asset.batches.is_empty());
    (reference.joints, trunk)
}
