//! Arms and legs.

use super::solver::{Locals, NEGLIGIBLE_SHARE, Solver};
use crate::handle::JointId;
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
    pub fn reach(&mut self, chain: [JointId; 3], point: Vec3, target: Vec3, pole: Vec3, softness: f32) {
        let [root, middle, last] = chain;
        let tip = |solver: &mut Self| solver.in_model(last).transform_point3(point);
        let start = self.position(root);
        let upper = self.position(middle) - start;
        let lower = tip(self) - self.position(middle);
        let Some(limb) = Limb::solve(upper, lower, target - start, pole - start, softness) else { return };

        let to_parent = self.model_to_parent(root);
        self.turn(root, &to_parent, upper, limb.upper);

        // Rolls the upper bone so that the middle joint keeps bending about its own hinge.
        let axis = limb.upper.normalize_or_zero();
        let bend = (tip(self) - self.position(middle)).reject_from_normalized(axis);
        let bend_share = bend.length() / lower.length();
        if bend_share > NEGLIGIBLE_SHARE && bend_share.is_finite() {
            let wanted = axis.cross(limb.hinge);
            let full_roll = axis.dot(bend.cross(wanted)).atan2(bend.dot(wanted));
            let roll = full_roll * (bend_share / FULL_ROLL_BEND).min(1.0);
            // In two halves, since the shortest arc of a half turn has no fixed axis.
            let half = Quat::from_axis_angle(axis, roll / 2.0);
            let halfway = half * bend;
            self.turn(root, &to_parent, bend, halfway);
            self.turn(root, &to_parent, halfway, half * halfway);
        }

        let tip_position = tip(self);
        let middle_position = self.position(middle);
        let to_parent = self.model_to_parent(middle);
        self.turn(middle, &to_parent, tip_position - middle_position, start + limb.span - middle_position);
    }
}

/// Where two bones lie once they reach for a target.
struct Limb {
    /// From the root to the middle joint.
    upper: Vec3,
    /// From the root to the tip.
    span: Vec3,
    /// The axis about which the limb bends.
    hinge: Vec3,
}

impl Limb {
    /// The target and the pole are relative to the root. `None` if the limb has no direction or no finite size.
    fn solve(upper: Vec3, lower: Vec3, target: Vec3, pole: Vec3, softness: f32) -> Option<Self> {
        let upper_length = upper.length();
        let lower_length = lower.length();
        let full_length = upper_length + lower_length;
        if !full_length.is_finite() {
            return None;
        }

        let ahead = target.try_normalize().or_else(|| (upper + lower).try_normalize())?;
        let sideways_part = |direction: Vec3| {
            let part = direction.reject_from_normalized(ahead);
            (part.length() > NEGLIGIBLE_SHARE * direction.length()).then_some(part)
        };
        let side = sideways_part(pole).or_else(|| sideways_part(upper));
        let side = side.unwrap_or_else(|| ahead.any_orthonormal_vector()).normalize();

        // The law of cosines. Limiting the distance leaves the limb stretched out, or folded.
        let folded_length = (upper_length - lower_length).abs().max(1e-6 * full_length);
        let distance = softened(target.length(), full_length, softness).max(folded_length);
        let mut along = 0.0;
        if distance > NEGLIGIBLE_SHARE * full_length {
            along = (distance.powi(2) + upper_length.powi(2) - lower_length.powi(2)) / (2.0 * distance);
        }
        let mut height = 0.0;
        if distance < full_length {
            height = (upper_length.powi(2) - along.powi(2)).max(0.0).sqrt();
        }
        Some(Self { upper: ahead * along + side * height, span: ahead * distance, hinge: side.cross(ahead) })
    }
}

/// How far a limb reaches for a distance. Within the soft part it nears its full length, and keeps its speed on entry.
fn softened(distance: f32, full_length: f32, softness: f32) -> f32 {
    let soft_length = softness * full_length;
    let into_soft_part = distance - (full_length - soft_length);
    if soft_length > 0.0 && into_soft_part > 0.0 {
        return full_length - soft_length * (-into_soft_part / soft_length).exp();
    }
    distance.min(full_length)
}
