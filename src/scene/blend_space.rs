//! Clips laid out along a line or over a plane, so that a speed or a direction gives their weights.

use crate::error::{Result, ensure};
use crate::handle::{ClipId, Key, Names};
use crate::model::Model;
use glam::Vec2;

/// Clips at places on a line (`BlendSpace<f32>`) or in a plane (`BlendSpace<Vec2>`), for
/// [`Instance::blend_at`](crate::Instance::blend_at).
///
/// At any point at most three clips play, whose places average to that point. Outside the clips, the nearest point on
/// their outline counts. It serves any model that has clips of the same names.
#[derive(Clone, Debug)]
pub struct BlendSpace<Point> {
    /// The Delaunay triangles; none if the clips lie on one line.
    triangles: Vec<[PlacedClip; 3]>,
    /// The edges of the outline. A single clip is an edge of no length.
    edges: Vec<[PlacedClip; 2]>,
    to_plane: fn(Point) -> Vec2,
    /// Those of the model that it was made for, by which it finds its clips in any other.
    clip_names: Names<ClipId>,
}

#[derive(Clone, Copy, Debug)]
struct PlacedClip {
    clip: ClipId,
    place: Vec2,
}

impl BlendSpace<f32> {
    /// Places clips along a line, such as at the speeds that they move at.
    pub fn line<Clip: Key<ClipId> + Copy>(model: &Model, clips: &[(Clip, f32)]) -> Result<Self> {
        Self::new(model, clips, |place| Vec2::new(place, 0.0))
    }
}

impl BlendSpace<Vec2> {
    /// Places clips in a plane, such as at the velocities that they move at.
    pub fn plane<Clip: Key<ClipId> + Copy>(model: &Model, clips: &[(Clip, Vec2)]) -> Result<Self> {
        Self::new(model, clips, |place| place)
    }
}

impl<Point: Copy> BlendSpace<Point> {
    fn new<Clip: Key<ClipId> + Copy>(
        model: &Model,
        clips: &[(Clip, Point)],
        to_plane: fn(Point) -> Vec2,
    ) -> Result<Self> {
        ensure!(!clips.is_empty(), "a blend space needs a clip");
        let mut placed = Vec::new();
        for (index, &(clip, place)) in clips.iter().enumerate() {
            let place = to_plane(place);
            ensure!(place.length_squared().is_finite(), "the place of entry {index} is not finite");
            placed.push(PlacedClip { clip: model.clips().find(clip)?, place });
        }

        let points: Vec<_> = placed
            .iter()
            .map(|clip| delaunator::Point { x: clip.place.x.into(), y: clip.place.y.into() })
            .collect();
        let delaunator::Triangulation { triangles, mut hull, .. } = delaunator::triangulate(&points);
        let mut used: Vec<usize> = triangles.iter().chain(&hull).copied().collect();
        used.sort_unstable();
        used.dedup();
        ensure!(used.len() == placed.len(), "two clips of a blend space have the same place");

        if !triangles.is_empty() || hull.len() == 1 {
            hull.push(hull[0]);
        }
        Ok(Self {
            triangles: triangles
                .as_chunks()
                .0
                .iter()
                .map(|corners| corners.map(|index| placed[index]))
                .collect(),
            edges: hull.array_windows().map(|ends| ends.map(|index| placed[index])).collect(),
            to_plane,
            clip_names: model.clips().clone(),
        })
    }

    /// The clips of `model` at a point. In a shared cycle a clip covers ground in proportion to its duration, so that is
    /// divided out of the weights, which keeps the velocity.
    pub(crate) fn weights(&self, model: &Model, point: Point) -> Result<[(ClipId, f32); 3]> {
        let point = (self.to_plane)(point);
        ensure!(point.length_squared().is_finite(), "the point in the blend space is not finite");
        let within = self.triangles.iter().find_map(|triangle| weights_within(triangle, point));
        let mut weights = within.unwrap_or_else(|| self.weights_on_outline(point));

        let mut durations = [0.0; 3];
        for ((clip, _), duration) in weights.iter_mut().zip(&mut durations) {
            let name = self.clip_names.name(*clip)?;
            if !model.clips().name(*clip).is_ok_and(|own| own == name) {
                *clip = model.clips().find(name)?;
            }
            *duration = model.clip_duration(*clip)?;
        }
        divide_by_durations(&mut weights, durations);
        Ok(weights)
    }

    fn weights_on_outline(&self, point: Vec2) -> [(ClipId, f32); 3] {
        let share_along = |[from, to]: &[PlacedClip; 2]| {
            let edge = to.place - from.place;
            let share = (point - from.place).dot(edge) / edge.length_squared();
            if share.is_nan() { 0.0 } else { share.clamp(0.0, 1.0) }
        };
        let distance = |edge: &&[PlacedClip; 2]| {
            edge[0].place.lerp(edge[1].place, share_along(edge)).distance_squared(point)
        };

        let nearest =
            self.edges.iter().min_by(|a, b| distance(a).total_cmp(&distance(b))).unwrap_or(&self.edges[0]);
        let share = share_along(nearest);
        let [from, to] = nearest;
        [(from.clip, 1.0 - share), (to.clip, share), (to.clip, 0.0)]
    }
}

/// The barycentric weights of a point; `None` if it lies outside the triangle.
fn weights_within(&[a, b, c]: &[PlacedClip; 3], point: Vec2) -> Option<[(ClipId, f32); 3]> {
    // Neighbours get exactly opposite areas for the edge that they share, so no point falls between them.
    let area = |from: PlacedClip, to: PlacedClip| (from.place - point).perp_dot(to.place - point);
    let areas = [(a.clip, area(b, c)), (b.clip, area(c, a)), (c.clip, area(a, b))];
    let total: f32 = areas.iter().map(|&(_, area)| area).sum();
    let weights = areas.map(|(clip, area)| (clip, area / total));
    weights.iter().all(|(_, weight)| (0.0..=1.0).contains(weight)).then_some(weights)
}

/// The clips that have a duration keep their total weight.
fn divide_by_durations(weights: &mut [(ClipId, f32); 3], durations: [f32; 3]) {
    let lasting = || (0..3).filter(|&index| durations[index] > 0.0);
    let plain_total: f32 = lasting().map(|index| weights[index].1).sum();
    let divided_total: f32 = lasting().map(|index| weights[index].1 / durations[index]).sum();
    for index in lasting().filter(|_| divided_total.is_normal()) {
        weights[index].1 *= plain_total / durations[index] / divided_total;
    }
}
