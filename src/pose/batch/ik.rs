//! The IK job. Lanes that ask the same of the same joints are solved together.

use super::lane_pose::{LaneLocals, LanePose};
use super::lanes::{LANES, Lanes, load_lanes, pairs_to_lanes, store_lanes};
use crate::anim::real::{Real, Turn, slerp};
use crate::anim::{Skeleton, Target};
use crate::handle::JointId;
use crate::pose::algebra::{Affine, Vector, turn_if_above};
use crate::pose::ik::constraint::{Constraint, Goal};
use crate::pose::ik::look_at::aimed;
use crate::pose::ik::solver::{Solver, SolverMemory};
use crate::pose::ik::two_bone::{Limb, Reaching};
use crate::pose::recipe::PoseSource;
use crate::pose::reduction::Reduction;
use fearless_simd::{Level, Simd, dispatch, f32x8};
use glam::Affine3A;
use glam::Vec3;

/// Applies the constraints of each source to its lane: all first ones, then all second ones, and so on.
pub(super) fn solve(
    skeleton: &Skeleton,
    sources: &[PoseSource],
    reduction: Option<&Reduction>,
    pose: &mut LanePose,
    memory: &mut SolverMemory,
) {
    let mut lists: [&[Constraint]; LANES] = Default::default();
    for (list, source) in lists.iter_mut().zip(sources) {
        *list = &source.recipe.controls().constraints;
    }
    while lists.iter().any(|list| !list.is_empty()) {
        let mut waiting = [None; LANES];
        for (next, list) in waiting.iter_mut().zip(&mut lists) {
            *next = list
                .split_off_first()
                .filter(|next| reduction.is_none_or(|kept| kept.joints.includes[next.top.index()]));
        }
        for lane in 0..LANES {
            let Some(first) = waiting[lane] else { continue };
            let mut group =
                Group { constraints: [first; LANES], sources: [sources[lane]; LANES], weights: Lanes::ZERO };
            for other in lane..sources.len() {
                if let Some(alike) = waiting[other].take_if(|other| other.is_like(first)) {
                    (group.constraints[other], group.sources[other]) = (alike, sources[other]);
                    group.weights.0[other] = alike.weight.min(1.0);
                }
            }
            if first.is_like(first) {
                dispatch!(Level::new(), simd => group.solve(simd, skeleton, pose));
            } else {
                memory.clear();
                let mut solver = Solver { skeleton, locals: &mut LaneLocals { pose, lane }, memory };
                solver.apply(first, &sources[lane].world.inverse());
            }
        }
    }
}

impl Constraint {
    /// Whether the two can share lanes. Some kinds share them with none.
    #[inline]
    fn is_like(&self, other: &Self) -> bool {
        let is_same_kind = match (&self.goal, &other.goal) {
            (Goal::Aim { .. }, Goal::Aim { .. }) => true,
            (
                Goal::TwoBone { middle, end_rotation: None, .. },
                Goal::TwoBone { middle: other, end_rotation: None, .. },
            ) => middle == other,
            _ => false,
        };
        is_same_kind && (self.top, self.joint) == (other.top, other.joint)
    }
}

/// A lane that takes no part repeats another, at a weight of 0.
struct Group<'a> {
    constraints: [&'a Constraint; LANES],
    sources: [PoseSource<'a>; LANES],
    weights: Lanes,
}

impl Group<'_> {
    #[inline(always)]
    fn solve<S: Simd>(&self, simd: S, skeleton: &Skeleton, pose: &mut LanePose) {
        let Constraint { top, joint, goal, .. } = *self.constraints[0];
        let weight = self.weights.load(simd);
        let world = worlds(simd, &self.sources);
        let target = world.undo_point(Vector::gathered(weight, |lane| self.constraints[lane].target));
        let parent = pose.product(simd, skeleton, None, skeleton.parents[top.index()]);

        let mut vectors = [Vec3::ZERO; LANES];
        let mut softnesses = Lanes::ZERO;
        for (lane, constraint) in self.constraints.iter().enumerate() {
            (vectors[lane], softnesses.0[lane]) = match constraint.goal {
                Goal::TwoBone { pole, softness, .. } => (pole, softness),
                Goal::Aim { forward } => (forward, 0.0),
                Goal::Chain | Goal::LookAt(_) => (Vec3::ZERO, 0.0),
            };
        }
        let vector = Vector::gathered(weight, |lane| vectors[lane]);

        let Goal::TwoBone { middle, .. } = goal else {
            return blend_in(pose, top, aimed(parent, pose.local(simd, top), vector, target), weight);
        };
        let limb = Limb {
            parent,
            root: pose.local(simd, top),
            between: pose.product(simd, skeleton, Some(top), skeleton.parents[middle.index()]),
            middle: pose.local(simd, middle),
            tip: pose.product(simd, skeleton, Some(middle), Some(joint)).translation(),
        };
        let [upper, lower] =
            limb.reach(Reaching { target, pole: world.undo_point(vector), softness: softnesses.load(simd) });
        blend_in(pose, top, upper, weight);
        blend_in(pose, middle, lower, weight);
    }
}

#[inline(always)]
fn blend_in<S: Simd>(pose: &mut LanePose, joint: JointId, mut solved: Turn<f32x8<S>>, weight: f32x8<S>) {
    let rotation = pose.write(Target::Rotation(joint));
    let before = load_lanes(weight.simd, rotation);
    if weight.like(1.0).is_ever_above(weight) {
        solved = turn_if_above(slerp(before, solved, weight), weight.like(1.0), weight, solved);
    }
    store_lanes(turn_if_above(solved, weight, weight.like(0.0), before), rotation);
}

/// From each lane's model space to the world.
#[inline(always)]
fn worlds<S: Simd>(simd: S, sources: &[PoseSource; LANES]) -> Affine<f32x8<S>> {
    let mut pairs = [[Lanes::ZERO; LANES / 2]; 4];
    for (lane, source) in sources.iter().enumerate() {
        let Affine3A { matrix3, translation } = *source.world;
        for (pairs, axis) in
            pairs.iter_mut().zip([matrix3.x_axis, matrix3.y_axis, matrix3.z_axis, translation])
        {
            pairs[lane / 2].0[lane % 2 * 4..][..4].copy_from_slice(&axis.extend(0.0).to_array());
        }
    }
    let mut rows = [[Lanes::ZERO.load(simd); 4]; 3];
    for (column, pairs) in pairs.iter().enumerate() {
        [rows[0][column], rows[1][column], rows[2][column], _] = pairs_to_lanes(load_lanes(simd, pairs));
    }
    Affine(rows)
}
