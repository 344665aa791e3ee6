//! Arms and legs.

use super::solver::{Locals, NEGLIGIBLE_SHARE, Solver};
use crate::anim::real::{Real, Turn, multiply, slerp, unit_turn};
use crate::handle::JointId;
use crate::pose::algebra::{Affine, Local, Vector, no_turn, shortest_arc, turn_if_above};
use glam::{Quat, Vec3};

/// The roll of a limb fades in until its bend is this share of the lower bone.
const FULL_ROLL_BEND: f32 = 0.05;

/// What [`Instance::set_two_bone_ik`](crate::Instance::set_two_bone_ik) does beside reaching.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct TwoBoneIk {
    /// The world-space rotation that the third joint gets, such as that of a foot on a slope.
    pub end_rotation: Option<Quat>,
    /// Over this last share of its length, from 0 to 1, the limb falls short of the target more and more, so that it
    /// does not snap straight. 0 by default; 0.05 suits a leg.
    pub softness: f32,
}

impl<L: Locals> Solver<'_, L> {
    /// `point` is what reaches, in the space of the chain's last joint.
    pub fn reach(
        &mut self,
        [root, middle, last]: [JointId; 3],
        point: Vec3,
        target: Vec3,
        pole: Vec3,
        softness: f32,
    ) {
        let limb = Limb {
            parent: self.parent_in_model(root).into(),
            root: self.locals.local(root).into(),
            between: self.product(root, self.skeleton.parents[middle.index()].unwrap_or(root)).into(),
            middle: self.locals.local(middle).into(),
            tip: self.product(middle, last).transform_point3(point).into(),
        };
        let [upper, lower] = limb.reach(Reaching { target: target.into(), pole: pole.into(), softness });
        self.set_rotation(root, Quat::from_array(upper));
        self.set_rotation(middle, Quat::from_array(lower));
    }
}

/// Its rotations are of unit length.
pub(in crate::pose) struct Limb<T> {
    /// In model space.
    pub parent: Affine<T>,
    pub root: Local<T>,
    /// The joints between the root and the middle one.
    pub between: Affine<T>,
    pub middle: Local<T>,
    /// In the middle joint's own space.
    pub tip: Vector<T>,
}

/// In model space.
pub(in crate::pose) struct Reaching<T> {
    pub target: Vector<T>,
    pub pole: Vector<T>,
    pub softness: T,
}

impl<T: Real> Limb<T> {
    /// The rotations of the root and of the middle joint. A limb that has no direction or no finite size keeps its own.
    #[inline(always)]
    pub fn reach(&self, reaching: Reaching<T>) -> [Turn<T>; 2] {
        let Self { parent, root, between, middle, tip } = *self;
        // The bones in the space of the root's parent, before the root turns them.
        let upper = between.point(middle.translation).scaled(root.scale);
        let own_lower = tip.scaled(middle.scale).turned(middle.rotation);
        let lower = between.vector(own_lower).scaled(root.scale);

        let posed_upper = upper.turned(root.rotation);
        let bones = [parent.vector(posed_upper), parent.vector(lower.turned(root.rotation))];
        let goal = Bend::towards(bones, parent.point(root.translation), reaching);

        let axis = parent.undo_vector(goal.upper);
        let swung = unit_turn(multiply(shortest_arc(posed_upper, axis), root.rotation));
        let roll = roll(axis.unit(), lower.turned(swung), parent.undo_vector(goal.upper.cross(goal.hinge)));
        let rolled @ [x, y, z, w] = unit_turn(multiply(roll, swung));

        let wanted = parent.undo_vector(goal.span).turned([x, y, z, -w]) - upper;
        let [x, y, z] = root.scale.0;
        let wanted = between.undo_vector(Vector([wanted.0[0] / x, wanted.0[1] / y, wanted.0[2] / z]));
        [rolled, unit_turn(multiply(shortest_arc(own_lower, wanted), middle.rotation))]
    }
}

/// Rolls the upper bone about its `axis`, so that the middle joint keeps bending about its own hinge.
#[inline(always)]
fn roll<T: Real>(axis: Vector<T>, lower: Vector<T>, wanted: Vector<T>) -> Turn<T> {
    let (bend, wanted) = (lower.across(axis), wanted.across(axis).unit());
    let length = bend.length();
    let (sine, cosine) = (axis.dot(bend.cross(wanted)) / length, bend.dot(wanted) / length);
    let (zero, one) = (sine.like(0.0), sine.like(1.0));
    let mut full =
        turn_if_above((axis * (one - cosine)).with(sine), zero, cosine, (axis * sine).with(one + cosine));

    let share = length / (lower.length() * FULL_ROLL_BEND);
    if one.is_ever_above(share) {
        full = turn_if_above(slerp(no_turn(one), full, share), one, share, full);
    }
    let has_bend = cosine.like(2.0).if_above(cosine.magnitude(), share, zero);
    turn_if_above(full, has_bend, one.like(NEGLIGIBLE_SHARE / FULL_ROLL_BEND), no_turn(one))
}

/// Where two bones lie once they reach for a target.
struct Bend<T> {
    /// From the root to the middle joint.
    upper: Vector<T>,
    /// From the root to the tip.
    span: Vector<T>,
    /// The axis about which the limb bends. The lower bone leans from the upper towards `upper × hinge`.
    hinge: Vector<T>,
}

impl<T: Real> Bend<T> {
    #[inline(always)]
    fn towards([upper, lower]: [Vector<T>; 2], root: Vector<T>, reaching: Reaching<T>) -> Self {
        let (target, pole) = (reaching.target - root, reaching.pole - root);
        let (upper_length, lower_length, distance) = (upper.length(), lower.length(), target.length());
        let (full_length, zero) = (upper_length + lower_length, distance.like(0.0));

        let ahead = target.if_above(distance, zero, upper + lower).unit();
        let mut side = ahead.any_across();
        for direction in [upper, pole] {
            let part = direction.across(ahead);
            side = part.if_above(part.dot(part), direction.dot(direction) * NEGLIGIBLE_SHARE.powi(2), side);
        }
        let side = side.unit();

        // The law of cosines. Limiting the distance leaves the limb stretched out, or folded.
        let folded_length = (upper_length - lower_length).magnitude().at_least(full_length * 1e-6);
        let distance = softened(distance, full_length, reaching.softness).at_least(folded_length);
        let upper_square = upper_length * upper_length;
        let along = (distance * distance + upper_square - lower_length * lower_length) / (distance * 2.0);
        let along = distance.if_above(full_length * NEGLIGIBLE_SHARE, along, zero);
        let height =
            full_length.if_above(distance, (upper_square - along * along).at_least(zero).root(), zero);
        Self { upper: (ahead * along).plus(side, height), span: ahead * distance, hinge: ahead.cross(side) }
    }
}

/// How far a limb reaches for a distance. Within the soft part it nears its full length, and keeps its speed on entry.
#[inline(always)]
fn softened<T: Real>(distance: T, full_length: T, softness: T) -> T {
    let (soft_length, zero) = (softness * full_length, softness.like(0.0));
    let into_soft_part = soft_length.if_above(zero, distance - (full_length - soft_length), zero);
    if !into_soft_part.is_ever_above(zero) {
        return distance.at_most(full_length);
    }
    let exponent = -into_soft_part / soft_length;
    let shortfall = soft_length * zero.gathered(|lane| exponent.lane(lane).exp());
    into_soft_part.if_above(zero, full_length - shortfall, distance.at_most(full_length))
}
