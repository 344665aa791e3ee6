//! The finer shape of a proxy: the surface simplified across all its seams and materials.

use super::portrait::{Pixel, Portrait};
use super::shape::{Paint, Shape};
use super::surface::Surface;
use crate::mesh::{Influence, Silhouette, Simplifier, compact, first_at_position};
use foldhash::HashMap;
use glam::Vec3;

/// A pixel paints a vertex only if the surfaces there are within this many errors of each other. At an edge, they may be
/// an arm and the body far behind it.
const NEAR_ERRORS: f32 = 4.0;

/// In a shell of this many, the normals of the vertices and those of the faces count alike.
const HALF_FACETED_INDICES: f32 = 300.0;

pub(super) struct Shells<'a> {
    surface: &'a Surface<'a>,
    simplifier: Simplifier<'a>,
    /// The influence of a vertex that has no bone.
    still: Influence,
}

impl<'a> Shells<'a> {
    /// `None` if the surface cannot be simplified.
    pub fn new(surface: &'a Surface, portrait: &Portrait, bone_origins: &[Vec3]) -> Option<Self> {
        let welded = first_that_moves_alike(surface);
        let own = surface.indices[..surface.first_hull_index].iter().map(|&vertex| welded[vertex as usize]);
        let indices = seen_pieces(&Vec::from_iter(own), &portrait.is_seen, welded.len());
        let simplifier =
            Simplifier::across_seams(&surface.positions, indices, &surface.influences, bone_origins)?;
        Some(Self { surface, simplifier, still: Influence { bone: bone_origins.len() as u32, weight: 1.0 } })
    }

    /// The shell for an error, if it has fewer triangles than `most` and keeps its area. Errors must grow from call to call.
    pub fn step(&mut self, portrait: &mut Portrait, error: f32, most: usize) -> Option<Shape> {
        let indices = self.simplifier.step(error);
        if indices.is_empty() || indices.len() / 3 >= most.saturating_mul(2) {
            return None;
        }
        let coverage = (portrait.samples.len() + portrait.see_through_count) as f32;
        let mut silhouette =
            Silhouette { lens: &mut portrait.lens, coverage, shows_backs: portrait.shows_backs };
        let offsets =
            silhouette.restore(&self.surface.positions, &indices, error + self.surface.hull_width)?;

        let (used, indices) = compact(&indices);
        let position = |vertex: &u32| {
            self.surface.positions[*vertex as usize] + offsets.get(vertex).copied().unwrap_or_default()
        };
        let influences = |&vertex: &u32| match self.surface.influences[vertex as usize] {
            [] => [self.still].as_slice().into(),
            own => own.into(),
        };
        let shape = Shape {
            positions: used.iter().map(position).collect(),
            influences: used.iter().map(influences).collect(),
            paints: vec![Paint::default(); used.len()],
            indices,
            faceting: 0.0,
        };
        Some(painted(shape, portrait, NEAR_ERRORS * error + self.surface.hull_width))
            .filter(|shape| (1..most).contains(&shape.triangle_count()))
    }
}

/// For each vertex, the first at its position that has its main bone. Plates of armour touch at rest, and part later.
fn first_that_moves_alike(surface: &Surface) -> Vec<u32> {
    let main_bones = surface.influences.iter().map(|own| own.first().map(|heaviest| heaviest.bone));
    let keys = first_at_position(&surface.positions).into_iter().zip(main_bones);
    let mut firsts = HashMap::default();
    keys.zip(0..).map(|(key, vertex)| *firsts.entry(key).or_insert(vertex)).collect()
}

/// Paints each vertex with the pixels that it shows in, and drops the triangles that show in none.
fn painted(mut shape: Shape, portrait: &mut Portrait, near: f32) -> Shape {
    let Shape { positions, paints, indices, .. } = &mut shape;
    let triangles = indices.as_chunks::<3>().0;
    let mut is_seen = vec![false; triangles.len()];
    portrait.project(positions, indices, |hit, pixel| {
        is_seen[hit.triangle as usize] = true;
        let corners = triangles[hit.triangle as usize].map(|vertex| vertex as usize);
        let weighted = corners.into_iter().zip(hit.weights.to_array());
        let at: Vec3 = weighted.clone().map(|(vertex, weight)| positions[vertex] * weight).sum();
        for (vertex, weight) in weighted {
            match pixel {
                Pixel::Solid(sample) if sample.is_veiled || sample.position.distance(at) <= near => {
                    paints[vertex].add(sample, weight * weight);
                }
                Pixel::SeeThrough => paints[vertex].add_see_through(weight * weight),
                Pixel::Solid(_) | Pixel::Empty => {}
            }
        }
    });

    let seen =
        triangles.iter().zip(is_seen).filter(|&(_, is_seen)| is_seen).flat_map(|(&corners, _)| corners);
    let (used, indices) = compact(&Vec::from_iter(seen));
    let paint = |&vertex: &u32| {
        let mut paint = shape.paints[vertex as usize].clone();
        let at = shape.positions[vertex as usize];
        let samples = portrait.samples.iter().step_by(16);
        if paint.is_blank()
            && let Some(nearest) = samples.min_by_key(|sample| sample.position.distance_squared(at).to_bits())
        {
            paint.add(nearest, 1e-3);
        }
        paint
    };
    Shape {
        positions: used.iter().map(|&vertex| shape.positions[vertex as usize]).collect(),
        influences: used.iter().map(|&vertex| shape.influences[vertex as usize].clone()).collect(),
        paints: used.iter().map(paint).collect(),
        faceting: (HALF_FACETED_INDICES / indices.len() as f32).min(2.0),
        indices,
    }
}

/// The connected pieces of which any triangle was seen. Holes within a piece would hinder the simplifier.
fn seen_pieces(indices: &[u32], is_seen: &[bool], vertex_count: usize) -> Vec<u32> {
    let mut leaders = Vec::from_iter(0..vertex_count as u32);
    let find = |leaders: &mut [u32], mut vertex: u32| {
        while leaders[vertex as usize] != vertex {
            leaders[vertex as usize] = leaders[leaders[vertex as usize] as usize];
            vertex = leaders[vertex as usize];
        }
        vertex as usize
    };
    let triangles = indices.as_chunks::<3>().0;
    for &[a, b, c] in triangles {
        for other in [b, c] {
            let [from, to] = [other, a].map(|vertex| find(&mut leaders, vertex));
            leaders[from] = to as u32;
        }
    }

    let mut is_piece_seen = vec![false; vertex_count];
    for (triangle, _) in triangles.iter().zip(is_seen).filter(|&(_, &is_seen)| is_seen) {
        is_piece_seen[find(&mut leaders, triangle[0])] = true;
    }
    let is_kept =
        |&&[a, b, c]: &&[u32; 3]| a != b && b != c && c != a && is_piece_seen[find(&mut leaders, a)];
    triangles.iter().filter(is_kept).flatten().copied().collect()
}
