//! The painted triangles of a proxy, before they are bound to a reduced rig.

use super::look::Look;
use super::portrait::Sample;
use crate::handle::{JointId, MaterialId};
use crate::mesh::{Influence, Mesh, cache_order, normal_sums};
use crate::model::detail::reductions::Folding;
use glam::{Vec3, Vec4};
use smallvec::SmallVec;

/// A vertex follows a second bone only if that has this share of its weight.
const LEAST_SECOND_WEIGHT: f32 = 0.15;

/// A shape with fewer has no vertices near enough to its joints for a second bone to show.
const FEWEST_BENDING_TRIANGLES: usize = 150;

type Weights = SmallVec<[(Option<JointId>, f32); 4]>;

#[derive(Clone, Default)]
pub(super) struct Shape {
    pub positions: Vec<Vec3>,
    /// On the model's own bones. A vertex that has none gets the one after the last.
    pub influences: Vec<SmallVec<[Influence; 4]>>,
    pub paints: Vec<Paint>,
    pub indices: Vec<u32>,
    /// How much of each triangle's own normal is added to those of the vertices, which say little if they are few.
    pub faceting: f32,
}

/// The weighted sum of the samples that one vertex stands for.
#[derive(Clone, Default)]
pub(super) struct Paint {
    look: Look,
    weight: f32,
    /// The weight of the pixels through which the background showed.
    see_through: f32,
    /// The sum of [`Look::share`] for each material.
    shares: SmallVec<[(MaterialId, Vec3); 4]>,
}

impl Paint {
    pub fn add(&mut self, sample: &Sample, weight: f32) {
        self.look.add(&sample.look, weight);
        self.weight += weight;
        match self.shares.iter_mut().find(|(material, _)| *material == sample.material) {
            Some((_, sum)) => *sum += sample.look.share * weight,
            None => self.shares.push((sample.material, sample.look.share * weight)),
        }
    }

    pub fn add_see_through(&mut self, weight: f32) {
        self.see_through += weight;
    }

    /// Replaces the mean normal.
    pub fn set_normal(&mut self, normal: Vec3) {
        self.look.normal = normal * self.weight;
    }

    pub fn is_blank(&self) -> bool {
        self.weight <= 0.0
    }

    /// What a material's colour is multiplied by here.
    pub fn share_of(&self, wanted: MaterialId) -> Vec4 {
        let found = self.shares.iter().find(|(material, _)| *material == wanted);
        found.map_or(Vec3::ZERO, |(_, sum)| sum / self.weight.max(f32::MIN_POSITIVE)).extend(0.0)
    }
}

impl Shape {
    pub fn triangle_count(&self) -> usize {
        self.indices.len() / 3
    }

    /// For each vertex, the one or two joints that it follows.
    pub fn weights(&self, folding: &Folding) -> impl Iterator<Item = Weights> {
        let most = if self.triangle_count() < FEWEST_BENDING_TRIANGLES { 1 } else { 2 };
        self.influences.iter().map(move |influences| heaviest(influences, folding, most))
    }

    /// It has no influences. `rigl/proxy_material.glsl` reads the attributes.
    pub fn to_mesh(&self) -> Mesh {
        let mut mesh = Mesh::new(self.positions.clone(), cache_order(&self.indices, self.positions.len()));
        for (paint, facing) in
            self.paints.iter().zip(normal_sums(&self.positions, self.indices.as_chunks().0))
        {
            let mut mean = Look::default();
            mean.add(&paint.look, paint.weight.max(f32::MIN_POSITIVE).recip());
            let alpha =
                if paint.see_through > 0.0 { paint.weight / (paint.weight + paint.see_through) } else { 1.0 };
            mesh.normals.push(mean.normal.try_normalize().unwrap_or(facing.normalize_or(Vec3::Y)));
            mesh.colors.push(mean.color.extend(alpha));
            mesh.attributes[0].push(mean.glow.extend(self.faceting));
            mesh.attributes[1].push(mean.numbers.extend(0.0));
            mesh.attributes[2].push(mean.shade.extend(0.0));
        }
        mesh
    }
}

fn heaviest(influences: &[Influence], folding: &Folding, most: usize) -> Weights {
    let mut merged = Weights::new();
    for influence in influences {
        let joint = folding[influence.bone as usize];
        match merged.iter_mut().find(|(other, _)| *other == joint) {
            Some((_, weight)) => *weight += influence.weight,
            None => merged.push((joint, influence.weight)),
        }
    }
    merged.sort_by(|a, b| b.1.total_cmp(&a.1));
    merged.truncate(if merged.get(1).is_some_and(|second| second.1 >= LEAST_SECOND_WEIGHT) {
        most
    } else {
        1
    });

    let sum: f32 = merged.iter().map(|(_, weight)| weight).sum();
    merged.iter().map(|&(joint, weight)| (joint, weight / sum)).collect()
}
