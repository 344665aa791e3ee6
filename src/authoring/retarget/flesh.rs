//! What a body touches the floor with beside its joints: the ball of a foot that has no toes, and the skin of its trunk.

use super::body::{Body, spine_of};
use super::reference::Reference;
use crate::bounds::Aabb;
use crate::handle::JointId;
use crate::model::{HumanBone, Model, Side};
use glam::{Affine3A, Vec3, Vec3Swizzles};

/// A foot without toes has its ball this share of a leg's length ahead of the ankle.
pub(super) const FOOT_LENGTH: f32 = 0.15;
/// The trunk's thickness is measured at these shares of the way from the pelvis to the shoulders.
const WAIST_AND_CHEST: [f32; 2] = [0.15, 0.75];

/// A point in a joint's own space.
#[derive(Clone, Copy, Debug)]
pub(super) struct Mark {
    joint: JointId,
    point: Vec3,
}

impl Mark {
    /// `place` is where it is in `body`.
    fn new(body: &Body, joint: JointId, place: Vec3) -> Self {
        Self { joint, point: body.joints[joint.index()].inverse().transform_point3(place) }
    }

    pub fn on(self, body: &Body) -> Vec3 {
        body.joints[self.joint.index()].transform_point3(self.point)
    }
}

/// A sphere within the trunk's skin.
#[derive(Clone, Copy, Debug)]
pub(super) struct Cushion {
    pub center: Mark,
    pub radius: f32,
    /// Its place along the back.
    pub share: f32,
}

/// The balls of feet that have no toes. Each lies on the floor while its foot is flat.
pub(super) fn stiff_balls(reference: &Reference, ankle_height: f32) -> Vec<Mark> {
    let body = &reference.axes.reference;
    let ball = |side: Side| {
        let foot = body.humanoid.joint(HumanBone::LeftFoot.on(side)).filter(|_| !body.has_toes())?;
        let way = Vec3::new(0.0, -ankle_height, FOOT_LENGTH * body.leg_length());
        Some(Mark::new(body, foot, body.joint_position(foot) + reference.axes.orientation(foot) * way))
    };
    Side::BOTH.into_iter().filter_map(ball).collect()
}

/// The thickest flesh around the back. A rig with no skin has none.
pub(super) fn cushions(model: &Model, reference: &Reference) -> Vec<Cushion> {
    let (body, trunk) = (&reference.axes.reference, reference.axes.trunk);
    let [pelvis, shoulders, _] = body.trunk_points();
    let limbs =
        [HumanBone::LeftUpperArm, HumanBone::LeftUpperLeg].map(|bone| Side::BOTH.map(|side| bone.on(side)));
    let others = limbs.as_flattened().iter().chain(&[HumanBone::Neck, HumanBone::Head]);
    let others =
        Vec::from_iter(others.filter_map(|&bone| Some(body.skeleton.subtree(body.humanoid.joint(bone)?))));
    let boxes =
        Vec::from_iter(flesh_of(model, reference, |joint| !others.iter().any(|is_of| is_of[joint.index()])));

    let spine = spine_of(body);
    let cushion = |share: f32| {
        let place = trunk.inverse() * pelvis.lerp(shoulders, share);
        // What is thicker than twice the back is long is scenery.
        let is_around = |flesh: &&Aabb| {
            flesh.including(place) == **flesh && radius_of(flesh) < pelvis.distance(shoulders)
        };
        let flesh = boxes.iter().filter(is_around).max_by(|a, b| radius_of(a).total_cmp(&radius_of(b)))?;
        let link = spine.iter().min_by(|a, b| (a.place - share).abs().total_cmp(&(b.place - share).abs()))?;
        let center = Mark::new(body, link.joint, trunk * flesh.center().with_y(place.y));
        Some(Cushion { center, radius: radius_of(flesh), share })
    };
    WAIST_AND_CHEST.into_iter().filter_map(cushion).collect()
}

/// The box of the vertices that follow a bone's joint or one below it, in the axes of the standing trunk.
pub(super) fn extent_of(model: &Model, reference: &Reference, bone: HumanBone) -> Aabb {
    let Some(top) = reference.rest.humanoid.joint(bone) else { return Aabb::EMPTY };
    let is_below = reference.rest.skeleton.subtree(top);
    flesh_of(model, reference, |joint| is_below[joint.index()]).fold(Aabb::EMPTY, Aabb::union)
}

/// Half of the lesser of a box's width and depth.
pub(super) fn radius_of(flesh: &Aabb) -> f32 {
    (flesh.max - flesh.min).xz().min_element().max(0.0) / 2.0
}

fn flesh_of(
    model: &Model,
    reference: &Reference,
    counts: impl Fn(JointId) -> bool,
) -> impl Iterator<Item = Aabb> {
    let to_trunk = Affine3A::from_quat(reference.axes.trunk.inverse());
    let bones = model.asset().bones.iter().zip(&model.rig().joint_boxes.boxes);
    bones.filter(move |(bone, flesh)| counts(bone.joint) && !flesh.is_empty()).map(move |(bone, flesh)| {
        flesh.transformed(
            &(to_trunk * reference.axes.reference.joints[bone.joint.index()] * bone.inverse_bind),
        )
    })
}
