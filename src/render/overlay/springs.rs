//! The lines that show springs and their colliders.

use crate::pose::{PlacedCollider, Solid, SpringChain};
use glam::{Affine3A, Vec3};
use std::f32::consts::TAU;

const SPRING_COLOR: Vec3 = Vec3::new(1.0, 0.9, 0.1);
const COLLIDER_COLOR: Vec3 = Vec3::new(1.0, 0.3, 1.0);
const INSIDE_COLLIDER_COLOR: Vec3 = Vec3::new(0.2, 0.8, 1.0);

const SEGMENTS_PER_CIRCLE: u32 = 24;

/// A plane is drawn as a disc whose radius is this share of the model's size.
const PLANE_SHARE: f32 = 0.2;

/// In model space.
pub(super) struct Line {
    pub ends: [Vec3; 2],
    pub color: Vec3,
}

/// `joints` are in model space, and `size` is that of the model.
pub(super) fn spring_lines(chains: &[SpringChain], joints: &[Affine3A], size: f32) -> Vec<Line> {
    let mut lines = Vec::new();
    for chain in chains {
        for spring in &chain.joints {
            let joint = &joints[spring.joint.index()];
            let tail = joint.transform_point3(spring.tail);
            lines.push(Line { ends: [joint.translation.into(), tail], color: SPRING_COLOR });
            lines.extend(ball(tail, spring.radius, SPRING_COLOR));
        }
    }
    // Neighbouring chains mostly share their colliders.
    for alike in chains.chunk_by(|a, b| a.colliders == b.colliders) {
        for collider in &alike[0].colliders {
            add_collider(&collider.placed(&joints[collider.joint.index()]), size, &mut lines);
        }
    }
    lines
}

fn add_collider(collider: &PlacedCollider, size: f32, lines: &mut Vec<Line>) {
    let start = Vec3::from(collider.point);
    let direction = Vec3::from(collider.direction);
    let color = if collider.solid == Solid::Outside { INSIDE_COLLIDER_COLOR } else { COLLIDER_COLOR };
    if collider.solid == Solid::Behind {
        lines.extend(circle(start, direction, PLANE_SHARE * size, color));
        lines.push(Line { ends: [start, start + direction * PLANE_SHARE * size], color });
        return;
    }

    lines.extend(ball(start, collider.radius, color));
    if let Some(axis) = direction.try_normalize() {
        lines.extend(ball(start + direction, collider.radius, color));
        let (across, beside) = axis.any_orthonormal_pair();
        for side in [across, beside, -across, -beside].map(|side| start + side * collider.radius) {
            lines.push(Line { ends: [side, side + direction], color });
        }
    }
}

fn ball(center: Vec3, radius: f32, color: Vec3) -> impl Iterator<Item = Line> {
    Vec3::AXES.into_iter().flat_map(move |axis| circle(center, axis, radius, color))
}

fn circle(center: Vec3, axis: Vec3, radius: f32, color: Vec3) -> impl Iterator<Item = Line> {
    let (across, beside) = axis.normalize_or(Vec3::Y).any_orthonormal_pair();
    let point = move |index: u32| {
        let (sine, cosine) = (TAU * index as f32 / SEGMENTS_PER_CIRCLE as f32).sin_cos();
        center + radius * (across * cosine + beside * sine)
    };
    (0..SEGMENTS_PER_CIRCLE).map(move |index| Line { ends: [point(index), point(index + 1)], color })
}
