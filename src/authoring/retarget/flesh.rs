//! What a body touches the floor with beside its joints: the sole of a foot that has no toes, and the skin of its trunk.

use super::body::{Body, spine_of};
use super::reference::Reference;
use super::stage::Stage;
use crate::bounds::Aabb;
use crate::handle::JointId;
use crate::model::{HumanBone, Model, Side};
use glam::{Affine3A, Vec2, Vec3, Vec3Swizzles, vec2, vec3};

/// A foot without toes or skin has its ball this share of a leg's length ahead of the ankle.
pub(super) const FOOT_LENGTH: f32 = 0.15;
/// Feet are rounded, so their soles end at this share of the way from the ankle to the ends of their skin.
const SOLE_SHARE: f32 = 0.85;
/// The trunk is measured at these shares of the way from the pelvis to the shoulders.
const SECTIONS: [f32; 5] = [0.1, 0.3, 0.5, 0.7, 0.9];
/// It is at most this many times as wide as it is deep, or the other way round. More comes from a cape or a weapon.
const FLATTEST_TRUNK: f32 = 1.7;

/// A point in a joint's own space.
#[derive(Clone, Copy, Debug)]
struct Mark {
    joint: JointId,
    point: Vec3,
}

impl Mark {
    /// `place` is where it is in `body`.
    fn new(body: &Body, joint: JointId, place: Vec3) -> Self {
        Self { joint, point: body.joints[joint.index()].inverse().transform_point3(place) }
    }

    fn on(self, body: &Body) -> Vec3 {
        body.joints[self.joint.index()].transform_point3(self.point)
    }
}

/// An ellipse that runs round the trunk.
#[derive(Clone, Copy, Debug)]
pub(super) struct Girth {
    center: Mark,
    /// The ends of its two axes.
    ends: [Mark; 2],
    /// Its place along the back.
    pub share: f32,
}

impl Girth {
    /// A point as low as its lowest.
    pub fn bottom(&self, body: &Body, up: Vec3) -> Vec3 {
        let center = self.center.on(body);
        center - up * Vec2::from(self.ends.map(|end| (end.on(body) - center).dot(up))).length()
    }
}

/// The floor that a rig's clips stand on, and what its feet touch that with beside their joints.
#[derive(Debug)]
pub(super) struct Floor {
    up: Vec3,
    level: f32,
    stiff_soles: Vec<Mark>,
}

impl Floor {
    /// `level` is the floor's height on `stage`.
    pub fn new(model: &Model, reference: &Reference, stage: &Stage, level: f32) -> Self {
        let stiff_soles = stiff_soles(model, reference, stage.standing_heights[0] - level);
        Self { up: stage.up(), level, stiff_soles }
    }

    pub fn height_of(&self, point: Vec3) -> f32 {
        point.dot(self.up) - self.level
    }

    /// The height of the lowest sole that has no toes, or `f32::MAX` if the feet have toes.
    pub fn sole_clearance(&self, body: &Body) -> f32 {
        self.stiff_soles.iter().map(|end| self.height_of(end.on(body))).fold(f32::MAX, f32::min)
    }
}

/// Both ends of each sole, if the feet have no toes. They lie on the floor while their foot is flat.
fn stiff_soles(model: &Model, reference: &Reference, ankle_height: f32) -> Vec<Mark> {
    let body = &reference.axes.reference;
    let ends = |side: Side| {
        let foot = body.humanoid.joint(HumanBone::LeftFoot.on(side)).filter(|_| !body.has_toes())?;
        let (ankle, skin) =
            (body.joint_position(foot), extent_of(model, reference, HumanBone::LeftFoot.on(side)));
        let leads = if skin.is_empty() {
            vec2(0.0, FOOT_LENGTH * body.leg_length())
        } else {
            SOLE_SHARE * (vec2(skin.min.z, skin.max.z) - (reference.axes.trunk.inverse() * ankle).z)
        };
        let place = |lead: f32| ankle + reference.axes.orientation(foot) * vec3(0.0, -ankle_height, lead);
        Some(leads.to_array().map(|lead| Mark::new(body, foot, place(lead))))
    };
    Side::BOTH.into_iter().filter_map(ends).flatten().collect()
}

/// The thickest flesh around the back. A rig with no skin has none.
pub(super) fn girths(model: &Model, reference: &Reference) -> Vec<Girth> {
    let (body, trunk) = (&reference.axes.reference, reference.axes.trunk);
    let [pelvis, shoulders, _] = body.trunk_points();
    let limbs =
        [HumanBone::LeftUpperArm, HumanBone::LeftUpperLeg].map(|bone| Side::BOTH.map(|side| bone.on(side)));
    let others = limbs.as_flattened().iter().chain(&[HumanBone::Neck, HumanBone::Head]);
    let others =
        Vec::from_iter(others.filter_map(|&bone| Some(body.skeleton.subtree(body.humanoid.joint(bone)?))));
    // What reaches out farther than the shoulders are high is scenery.
    let is_of_body = |flesh: &Aabb| radius_of(flesh) < body.leg_length() + pelvis.distance(shoulders);
    let is_of_trunk = |joint: JointId| !others.iter().any(|is_of| is_of[joint.index()]);
    let boxes = Vec::from_iter(flesh_of(model, reference, is_of_trunk).filter(is_of_body));

    let spine = spine_of(body);
    let girth = |share: f32| {
        let place = trunk.inverse() * pelvis.lerp(shoulders, share);
        let around = boxes.iter().filter(|flesh| flesh.including(place) == **flesh);
        let flesh = around.max_by(|a, b| radius_of(a).total_cmp(&radius_of(b)))?;
        let link = spine.iter().min_by(|a, b| (a.place - share).abs().total_cmp(&(b.place - share).abs()))?;
        let radii = ((flesh.max - flesh.min) / 2.0).min(Vec3::splat(FLATTEST_TRUNK * radius_of(flesh)));
        let mark =
            |way: Vec3| Mark::new(body, link.joint, trunk * (flesh.center().with_y(place.y) + way * radii));
        Some(Girth { center: mark(Vec3::ZERO), ends: [Vec3::X, Vec3::Z].map(mark), share })
    };
    SECTIONS.into_iter().filter_map(girth).collect()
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
