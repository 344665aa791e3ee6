//! Tails and spines, by FABRIK (Aristidou and Lasenby, 2011).

use super::solver::{Locals, NEGLIGIBLE_SHARE, Solver, SolverMemory};
use glam::Vec3;

const MOST_ROUNDS: usize = 48;

impl<L: Locals> Solver<'_, L> {
    /// Bends the saved chain, so that its last joint reaches `target`.
    pub(super) fn bend_chain(&mut self, target: Vec3) {
        self.memory.points.clear();
        for index in 0..self.memory.chain.len() {
            let position = self.position(self.memory.chain[index]);
            self.memory.points.push(position);
        }

        let SolverMemory { points, lengths, .. } = &mut *self.memory;
        lengths.clear();
        lengths.extend(points.array_windows().map(|[from, to]| from.distance(*to)));
        move_points(points, lengths, target);

        for index in 1..self.memory.chain.len() {
            let joint = self.memory.chain[index - 1];
            let end = self.position(self.memory.chain[index]);
            let start = self.position(joint);
            let to_parent = self.model_to_parent(joint);
            self.turn(joint, &to_parent, end - start, self.memory.points[index] - start);
        }
    }
}

/// Keeps the first point, and the `lengths` between neighbours.
fn move_points(points: &mut [Vec3], lengths: &[f32], target: Vec3) {
    let root = points[0];
    let last = points.len() - 1;
    let full_length: f32 = lengths.iter().sum();
    if root.distance(target) >= full_length {
        for (index, length) in lengths.iter().enumerate() {
            points[index + 1] = points[index] + (target - root).normalize_or_zero() * length;
        }
        return;
    }

    bow_towards(points, full_length, target);
    for _ in 0..MOST_ROUNDS {
        points[last] = target;
        narrow_bulge(points, full_length);
        for index in (1..last).rev() {
            points[index] = at_distance(points[index + 1], points[index], lengths[index]);
        }
        for index in 1..=last {
            points[index] = at_distance(points[index - 1], points[index], lengths[index - 1]);
        }
        if points[last].distance(target) < NEGLIGIBLE_SHARE * full_length {
            return;
        }
    }
}

/// A first guess that spreads the move over the whole chain. From the chain as it stands, the last bones would do all
/// the bending, and a straight one could not get shorter.
fn bow_towards(points: &mut [Vec3], full_length: f32, target: Vec3) {
    let root = points[0];
    let last = points.len() - 1;
    let shift = target - points[last];
    for (index, point) in points.iter_mut().enumerate() {
        *point += shift * (index as f32 / last as f32).powi(2);
    }

    // A shallow arc is longer than its chord by 8/3 of its height squared over the chord.
    let length = polyline_length(points);
    let height = (3.0 / 8.0 * full_length * (full_length - length).max(0.0)).sqrt();
    let ahead = (target - root).normalize_or(Vec3::Y);
    let bulge: Vec3 = points.iter().map(|&point| (point - root).reject_from_normalized(ahead)).sum();
    let is_straight = bulge.length() < NEGLIGIBLE_SHARE * full_length;
    let side = if is_straight { ahead.any_orthonormal_vector() } else { bulge.normalize_or_zero() };
    for (index, point) in points.iter_mut().enumerate() {
        let along = index as f32 / last as f32;
        *point += side * (4.0 * height * along * (1.0 - along));
    }
}

/// Near its full reach, FABRIK would straighten a chain very slowly. This takes out the length that the points have too
/// much: what a bulge adds grows with the square of its height.
fn narrow_bulge(points: &mut [Vec3], full_length: f32) {
    let root = points[0];
    let chord = points[points.len() - 1] - root;
    let length = polyline_length(points);
    if length <= full_length {
        return;
    }
    let kept_share = ((full_length - chord.length()) / (length - chord.length())).sqrt();
    for point in points {
        *point -= (*point - root).reject_from_normalized(chord.normalize_or(Vec3::Y)) * (1.0 - kept_share);
    }
}

fn polyline_length(points: &[Vec3]) -> f32 {
    points.array_windows().map(|[from, to]| from.distance(*to)).sum()
}

fn at_distance(from: Vec3, towards: Vec3, distance: f32) -> Vec3 {
    from + (towards - from).normalize_or_zero() * distance
}
