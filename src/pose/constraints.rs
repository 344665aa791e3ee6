//! Joints that follow other joints, as in `VRMC_node_constraint`.

use super::ik::solver::{Locals, Solver, shortest_arc};
use crate::anim::Skeleton;
use crate::error::{Error, Result, ensure};
use crate::handle::JointId;
use glam::{Quat, Vec3};

/// What a joint takes from its source. Axes are in the joint's own space.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum ConstraintKind {
    /// The source's whole turn from its rest pose.
    Rotation,
    /// The part of that turn which is about this axis, as for a forearm's twist joint.
    Roll(Vec3),
    /// This axis points at the source, as for a sleeve.
    Aim(Vec3),
}

/// Decides a joint's rotation, in place of the clips. See [`Model::with_constraints`](crate::Model::with_constraints).
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct JointConstraint {
    /// The joint that is turned.
    pub joint: JointId,
    /// The joint that it follows.
    pub source: JointId,
    /// How it follows.
    pub kind: ConstraintKind,
    /// From 0, which holds the joint at rest, to 1.
    pub weight: f32,
    /// From the joint's axes to the source's, where a garment has made those differ from what its file meant.
    pub(crate) to_source: Option<Quat>,
}

impl JointConstraint {
    /// A constraint at full weight.
    pub fn new(joint: JointId, source: JointId, kind: ConstraintKind) -> Self {
        Self { joint, source, kind, weight: 1.0, to_source: None }
    }

    /// From the joint's axes to those in which the source's turn is measured.
    pub(crate) fn to_source(self, skeleton: &Skeleton) -> Quat {
        let rest = |joint: JointId| skeleton.rest.joints[joint.index()].rotation;
        self.to_source.unwrap_or_else(|| match self.kind {
            ConstraintKind::Roll(_) => rest(self.source).inverse() * rest(self.joint),
            _ => Quat::IDENTITY,
        })
    }

    pub(super) fn apply(&self, solver: &mut Solver<impl Locals>) {
        let rest = solver.skeleton.rest.joints[self.joint.index()].rotation;
        let source_rest = solver.skeleton.rest.joints[self.source.index()].rotation;
        let to_source = self.to_source(solver.skeleton);
        let whole = to_source.inverse()
            * source_rest.inverse()
            * solver.locals.local(self.source).rotation
            * to_source;

        let turn = match self.kind {
            ConstraintKind::Rotation => whole,
            ConstraintKind::Roll(axis) => Quat::from_vec4(whole.xyz().project_onto(axis).extend(whole.w)),
            ConstraintKind::Aim(axis) => {
                let to_source = solver.position(self.source) - solver.position(self.joint);
                let direction = rest.inverse() * (solver.model_to_parent(self.joint) * to_source);
                shortest_arc(axis.normalize(), direction.normalize_or(axis.normalize()))
            }
        };
        // Half a turn across the axis has no roll.
        let turn = Some(turn.normalize()).filter(|turn| turn.is_finite()).unwrap_or_default();
        solver.set_rotation(self.joint, rest * Quat::IDENTITY.slerp(turn, self.weight));
    }

    fn validate(&self, skeleton: &Skeleton) -> Result<()> {
        let name = skeleton.joints.name(self.joint)?;
        skeleton.joints.find(self.source)?;
        ensure!((0.0..=1.0).contains(&self.weight), "the constraint of {name:?} has a weight outside 0 to 1");
        if let ConstraintKind::Roll(axis) | ConstraintKind::Aim(axis) = self.kind {
            ensure!(axis.try_normalize().is_some(), "the constraint of {name:?} has no axis");
        }
        Ok(())
    }
}

/// Checks the constraints, and puts each after those that it depends on.
pub(crate) fn in_solving_order(
    constraints: &[JointConstraint],
    skeleton: &Skeleton,
) -> Result<Vec<JointConstraint>> {
    // Each joint is two steps of the work: its local rotation, and then its matrix in model space.
    let rotation = |joint: JointId| 2 * joint.index();
    let matrix = |joint: JointId| 2 * joint.index() + 1;
    let parent_matrix = |joint: JointId| skeleton.parents[joint.index()].map(matrix);

    let mut needs = vec![[None; 2]; 2 * skeleton.parents.len()];
    let mut by_step = vec![None; needs.len()];
    for joint in skeleton.joint_ids() {
        needs[matrix(joint)] = [Some(rotation(joint)), parent_matrix(joint)];
    }
    for constraint in constraints {
        constraint.validate(skeleton)?;
        let JointConstraint { joint, source, kind, .. } = *constraint;
        let name = skeleton.joints.name(joint)?;
        ensure!(by_step[rotation(joint)].is_none(), "joint {name:?} has two constraints");
        by_step[rotation(joint)] = Some(*constraint);
        needs[rotation(joint)] = match kind {
            ConstraintKind::Aim(_) => [parent_matrix(source), parent_matrix(joint)],
            _ => [Some(rotation(source)), None],
        };
    }

    let mut ordered = Vec::new();
    for step in topological_order(&needs) {
        ordered.extend(by_step[step].take());
    }
    if let Some(waiting) = by_step.into_iter().flatten().next() {
        let name = skeleton.joints.name(waiting.joint)?;
        return Err(Error::invalid(format_args!(
            "the constraint of joint {name:?} depends on a circle of constraints"
        )));
    }
    Ok(ordered)
}

/// The steps, each after those that it needs. Those that wait on a circle are left out.
fn topological_order(needs: &[[Option<usize>; 2]]) -> Vec<usize> {
    let mut needed_by = vec![Vec::new(); needs.len()];
    let mut unmet = vec![0; needs.len()];
    for (step, needed) in needs.iter().enumerate() {
        for &needed in needed.iter().flatten() {
            needed_by[needed].push(step);
            unmet[step] += 1;
        }
    }

    let mut ready: Vec<usize> = (0..needs.len()).filter(|&step| unmet[step] == 0).collect();
    let mut order = Vec::new();
    while let Some(step) = ready.pop() {
        order.push(step);
        for &waiting in &needed_by[step] {
            unmet[waiting] -= 1;
            if unmet[waiting] == 0 {
                ready.push(waiting);
            }
        }
    }
    order
}
