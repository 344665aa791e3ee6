//! One step of one group of springs, in model space: Verlet integration as in the VRM specification.

use super::collider::{PlacedCollider, SetBounds};
use super::rig::{Parent, Spring, SpringGroup};
use crate::pose::ik::shortest_arc;
use glam::{Affine3A, Mat3A, Quat, Vec3A};

/// VRM's numbers are made for steps of this many seconds.
pub(super) const STEP_SECONDS: f64 = 1.0 / 60.0;

/// Where the end of a link is, and where it was one step before.
#[derive(Clone, Copy, Default)]
pub(super) struct Tail {
    pub position: Vec3A,
    pub previous: Vec3A,
}

/// Working memory, for one group at a time.
#[derive(Default)]
pub(crate) struct SpringMemory {
    /// Where the anchors were at the earlier moment, in the present model space.
    pub(super) earlier_anchors: Vec<Affine3A>,
    /// Where they are at the step.
    pub(super) anchors: Vec<Affine3A>,
    pub(super) links: Vec<LinkPose>,
    colliders: PlacedColliders,
}

/// A group's colliders, where they are at a step.
#[derive(Default)]
struct PlacedColliders {
    shapes: Vec<PlacedCollider>,
    /// For each of the group's collider sets.
    set_bounds: Vec<SetBounds>,
}

#[derive(Clone, Copy, Default)]
pub(super) struct LinkPose {
    /// As the animation has it.
    pub local: Affine3A,
    pub rotation: Quat,
    /// What the latest step has added to that rotation.
    pub swing: Quat,
    /// After a step, it has the swing only if the link has children.
    pub in_model: Affine3A,
    /// From the joint towards its tail, in model space.
    pub to_tail: Vec3A,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum StepKind {
    /// Puts the tails at rest.
    Start,
    Whole,
    /// Shows the way to the next step, this far along, and leaves the tails as they are.
    Partial(f32),
}

/// The pulls from outside.
pub(super) struct Forces {
    /// Takes them from the world to model space, and keeps their strength.
    pub to_model: Mat3A,
    /// In world space.
    pub wind: Vec3A,
}

impl SpringMemory {
    /// `self.anchors` and the animated part of `self.links` must be set.
    pub(super) fn step(&mut self, group: &SpringGroup, tails: &mut [Tail], forces: &Forces, kind: StepKind) {
        let PlacedColliders { shapes, set_bounds } = &mut self.colliders;
        shapes.clear();
        shapes
            .extend(group.colliders.iter().map(|(collider, anchor)| collider.placed(&self.anchors[*anchor])));
        set_bounds.clear();
        set_bounds.extend(group.collider_sets.iter().map(|set| SetBounds::new(set, shapes)));

        // Each loop is short and its links are independent, so the CPU can work on several at once.
        for level in &group.levels {
            for index in level.clone() {
                let parent = match group.links[index].parent {
                    Parent::Anchor(anchor) => &self.anchors[anchor],
                    Parent::Link(parent) => &self.links[parent].in_model,
                };
                self.links[index].in_model = *parent * self.links[index].local;
            }

            let links = &group.links[level.clone()];
            let poses = &mut self.links[level.clone()];
            for ((link, pose), tail) in links.iter().zip(&mut *poses).zip(&mut tails[level.clone()]) {
                if let Some(spring) = &link.spring {
                    pose.to_tail =
                        move_tail(group, spring, &pose.in_model, tail, &self.colliders, forces, kind);
                }
            }
            for (link, pose) in links.iter().zip(&mut *poses) {
                if let Some(spring) = &link.spring {
                    pose.swing = turn_to_tail(spring, pose);
                }
            }
            for (link, pose) in links.iter().zip(poses) {
                if link.has_children {
                    pose.in_model.matrix3 *= Mat3A::from_quat(pose.swing);
                }
            }
        }
    }
}

/// Returns the way from the joint to the moved tail, at any length. `unswung` is the joint without its swing.
#[inline(always)]
fn move_tail(
    group: &SpringGroup,
    spring: &Spring,
    unswung: &Affine3A,
    tail: &mut Tail,
    colliders: &PlacedColliders,
    forces: &Forces,
    kind: StepKind,
) -> Vec3A {
    let settings = &spring.settings;
    let head = unswung.translation;
    let at_rest = unswung.matrix3 * Vec3A::from(settings.tail);
    let length = at_rest.length();
    if kind == StepKind::Start || !tail.position.is_finite() {
        *tail = Tail { position: head + at_rest, previous: head + at_rest };
        return at_rest;
    }

    let inertia = (tail.position - tail.previous) * (1.0 - settings.drag);
    let pull = at_rest * (settings.stiffness / length)
        + forces.to_model * (Vec3A::from(settings.gravity) + forces.wind);
    let share = if let StepKind::Partial(share) = kind { share } else { 1.0 };
    let mut to_tail = tail.position - head + share * (inertia + pull * STEP_SECONDS as f32);

    let mut position = head + to_tail.normalize() * length;
    for set in spring.collider_sets.clone() {
        if !colliders.set_bounds[set].may_touch(position, settings.radius) {
            continue;
        }
        for &collider in &group.collider_sets[set] {
            if let Some(push) = colliders.shapes[collider as usize].push(position, settings.radius) {
                to_tail = position + push - head;
                position = head + to_tail.normalize() * length;
            }
        }
    }
    if kind == StepKind::Whole {
        *tail = Tail { position, previous: tail.position };
    }
    to_tail
}

/// The turn in the joint's own space that points it at its tail.
#[inline(always)]
fn turn_to_tail(spring: &Spring, pose: &LinkPose) -> Quat {
    // Under an even scale, the transpose is the inverse but for its length.
    let own = pose.in_model.matrix3.transpose() * pose.to_tail;
    let along = spring.axis.dot(own);
    let unscaled = if along > 0.0 {
        Quat::from_vec4(spring.axis.cross(own).extend(own.length() + along))
    } else {
        shortest_arc(spring.axis.into(), own.normalize().into())
    };
    let swing = unscaled.normalize();
    if swing.is_finite() { swing } else { Quat::IDENTITY }
}
