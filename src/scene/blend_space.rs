//! Clips laid out along a line or over a plane, so that a speed or a direction gives their weights.

use crate::anim::{Role, WantedClip};
use crate::error::{Error, Result, ensure};
use crate::handle::{ClipId, Key, Names};
use crate::model::Model;
use glam::{Vec2, Vec3, Vec3Swizzles};
use std::collections::BTreeSet;
use std::f32::consts::FRAC_1_SQRT_2;

const SMOOTHING_SECONDS: f32 = 0.3;

/// A clip within this cosine of one of the eight main directions was meant to go that way.
const STRAIGHT_COSINE: f32 = 0.98;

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
    /// That of its clips, other than those that stand among gaits.
    role: Role,
    has_steps: bool,
    pub(crate) smoothing: f32,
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

    /// Places clips at their own [velocities](Model::clip_velocity), as x and z of model space. With root motion on, an
    /// instance then travels at the velocity of its point, even where the clips were made in place.
    pub fn by_velocity<Clip: Key<ClipId> + Copy>(model: &Model, clips: &[Clip]) -> Result<Self> {
        let mut placed = Vec::new();
        for &clip in clips {
            placed.push((clip, straightened(model.clip_velocity(clip)?.xz())));
        }
        Ok(Self { role: Role::Travelling, ..Self::plane(model, &placed)? })
    }
}

impl<Point: Copy> BlendSpace<Point> {
    /// This space with another length of the fade that follows a jump of its point, in seconds. It is 0.3 by default, and
    /// 0 turns that off. A point that takes over 0.4 seconds from one clip to the next is followed at once.
    #[must_use]
    pub fn with_smoothing(self, seconds: f32) -> Self {
        Self { smoothing: seconds, ..self }
    }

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
        let used = BTreeSet::from_iter(triangles.iter().chain(&hull));
        if let Some(PlacedClip { clip, place }) =
            (0..placed.len()).find(|index| !used.contains(index)).map(|index| placed[index])
        {
            let name = model.clips().label(clip);
            return Err(Error::invalid(format_args!(
                "two clips of a blend space have the same place: {name} is one, at {place}"
            )));
        }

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
            role: Role::InStep,
            has_steps: placed.iter().any(|placed| model.gait(placed.clip).takes_steps),
            smoothing: SMOOTHING_SECONDS,
        })
    }

    /// The clips of `model` at a point. In a shared cycle a clip covers ground in proportion to the length of its own, so that is
    /// divided out of the weights, which keeps the velocity.
    pub(crate) fn clips_at(&self, model: &Model, point: Point) -> Result<[WantedClip; 3]> {
        let point = (self.to_plane)(point);
        ensure!(point.length_squared().is_finite(), "the point in the blend space is not finite");
        let within = self.triangles.iter().find_map(|triangle| weights_within(triangle, point));
        let mut clips = within
            .unwrap_or_else(|| self.weights_on_outline(point))
            .map(|(clip, weight)| WantedClip { clip, duration: 0.0, weight, role: self.role });

        let mut cycle_lengths = [0.0; 3];
        for (wanted, cycle_length) in clips.iter_mut().zip(&mut cycle_lengths) {
            let name = self.clip_names.name(wanted.clip)?;
            if !model.clips().name(wanted.clip).is_ok_and(|own| own == name) {
                wanted.clip = model.clips().find(name)?;
            }
            wanted.duration = model.clip_duration(wanted.clip)?;
            let gait = model.gait(wanted.clip);
            if self.has_steps && !gait.takes_steps && gait.velocity == Vec3::ZERO {
                wanted.role = Role::Standing;
            } else {
                *cycle_length = wanted.duration / f32::from(gait.cycles);
            }
        }
        divide_by_durations(&mut clips, cycle_lengths);
        Ok(clips)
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
fn divide_by_durations(clips: &mut [WantedClip; 3], durations: [f32; 3]) {
    let lasting = || (0..3).filter(|&index| durations[index] > 0.0);
    let plain_total: f32 = lasting().map(|index| clips[index].weight).sum();
    let divided_total: f32 = lasting().map(|index| clips[index].weight / durations[index]).sum();
    for index in lasting().filter(|_| divided_total.is_normal()) {
        clips[index].weight *= plain_total / durations[index] / divided_total;
    }
}

/// Gaits that all go one way must lie exactly on a line, or the triangles between them would skip the middle one.
fn straightened(velocity: Vec2) -> Vec2 {
    let diagonal = Vec2::splat(FRAC_1_SQRT_2);
    let mut ways = [Vec2::X, Vec2::Y, diagonal, diagonal.perp()].into_iter();
    let way = ways.find(|way| way.dot(velocity).abs() > STRAIGHT_COSINE * velocity.length());
    way.map_or(velocity, |way| way * way.dot(velocity))
}
