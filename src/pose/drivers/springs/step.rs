//! One step of one group of springs, in model space: Verlet integration as in the VRM specification.

use super::collider::PlacedCollider;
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
    colliders: Vec<PlacedCollider>,
}

#[derive(Clone, Copy)]
pub(super) struct LinkPose {
    /// As the animation has it.
    pub local: Affine3A,
    pub rotation: Quat,
    /// What the latest step has added to that rotation.
    pub swing: Quat,
    /// With the swing; kept only for links with children.
    pub in_model: Affine3A,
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
        self.colliders.clear();
        self.colliders.extend(group.colliders.iter().map(|(collider, anchor)| collider.placed(&self.anchors[*anchor])));

        for (index, (link, tail)) in group.links.iter().zip(tails).enumerate() {
            let parent = match link.parent {
                Parent::Anchor(anchor) => &self.anchors[anchor],
                Parent::Link(parent) => &self.links[parent].in_model,
            };
            let mut in_model = *parent * self.links[index].local;
            let pose = &mut self.links[index];
            if let Some(spring) = &link.spring {
                pose.swing = swing(spring, &in_model, tail, &self.colliders, forces, kind);
            }
            if link.has_children {
                in_model.matrix3 *= Mat3A::from_quat(pose.swing);
                pose.in_model = in_model;
            }
        }
    }
}

/// Moves a tail, and returns the turn in the joint's own space that points at it. `unswung` is the joint without that turn.
#[inline(always)]
fn swing(
    spring: &Spring,
    unswung: &Affine3A,
    tail: &mut Tail,
    colliders: &[PlacedCollider],
    forces: &Forces,
    kind: StepKind,
) -> Quat {
    let settings = &spring.settings;
    let head = unswung.translation;
    let at_rest = unswung.matrix3 * Vec3A::from(settings.tail);
    let length = at_rest.length();
    if kind == StepKind::Start || !tail.position.is_finite() {
        *tail = Tail { position: head + at_rest, previous: head + at_rest };
        return Quat::IDENTITY;
    }

    let inertia = (tail.position - tail.previous) * (1.0 - settings.drag);
    let pull = at_rest * (settings.stiffness / length) + forces.to_model * (Vec3A::from(settings.gravity) + forces.wind);
    let share = if let StepKind::Partial(share) = kind { share } else { 1.0 };
    let moved = tail.position + share * (inertia + pull * STEP_SECONDS as f32);

    let mut direction = (moved - head).normalize();
    let mut position = head + direction * length;
    for &collider in spring.colliders.iter() {
        if let Some(push) = colliders[collider as usize].push(position, settings.radius) {
            direction = (position + push - head).normalize();
            position = head + direction * length;
        }
    }
    if kind == StepKind::Whole {
        *tail = Tail { position, previous: tail.position };
    }

    // Under an even scale, the transpose is the inverse but for its length.
    let own_direction = unswung.matrix3.transpose_mul_vec3(direction.into()).normalize();
    let swing = shortest_arc(spring.axis.into(), own_direction).normalize();
    if swing.is_finite() { swing } else { Quat::IDENTITY }
}
