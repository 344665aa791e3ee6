//! A ray against one posed model.

use super::deformer::{Deformed, Deformer, SoftwareEffect, Vertex};
use crate::bounds::{Aabb, ROUNDING, Sphere};
use crate::handle::{JointId, PartId};
use crate::mesh::{Batch, Normals, Section};
use crate::model::{HiddenMeshes, Model};
use crate::pose::SkinPose;
use glam::Affine3A;
use glam::Vec3;
use std::collections::BTreeMap;

/// A ray may pass this far outside a triangle, as a share of it, so that none slips between two.
const EDGE_TOLERANCE: f32 = 1e-6;

/// Distances are in multiples of `direction`, which keeps them the same in every space.
#[derive(Clone, Copy)]
pub(crate) struct Ray {
    pub origin: Vec3,
    pub direction: Vec3,
    /// Nothing at this distance or beyond counts.
    pub reach: f32,
}

/// Where a ray crosses a triangle.
struct Crossing {
    distance: f32,
    /// The barycentric weight of each corner.
    shares: [f32; 3],
}

/// The triangle of a model that a ray meets first.
pub(crate) struct TriangleHit {
    pub part: PartId,
    pub batch: usize,
    pub triangle: usize,
    pub distance: f32,
    pub joint: Option<JointId>,
}

/// A model as a ray sees it, in model space.
pub(crate) struct RayTarget<'a> {
    pub model: &'a Model,
    pub pose: &'a SkinPose,
    pub effect: Option<SoftwareEffect<'a>>,
    /// How far the effect may move a vertex.
    pub margin: f32,
    pub hidden: &'a HiddenMeshes,
    /// Meshes whose own masks share no bit with this are passed through.
    pub layer_mask: u32,
}

impl Ray {
    pub fn meets_box(&self, bounds: Aabb) -> bool {
        self.distance_to_box(bounds).is_some()
    }

    /// 0 from within.
    fn distance_to_box(&self, bounds: Aabb) -> Option<f32> {
        let at_min = (bounds.min - self.origin) / self.direction;
        let at_max = (bounds.max - self.origin) / self.direction;
        let mut enter = 0f32;
        let mut leave = self.reach;
        for axis in 0..3 {
            // A ray that runs along a face of the box gives NaN, and that axis then rules nothing out.
            if !at_min[axis].is_nan() && !at_max[axis].is_nan() {
                enter = enter.max(at_min[axis].min(at_max[axis]));
                leave = leave.min(at_min[axis].max(at_max[axis]));
            }
        }
        (!bounds.is_empty() && enter <= leave).then_some(enter)
    }

    /// The direction must be of unit length.
    pub fn meets_sphere(&self, sphere: Sphere) -> bool {
        let to_center = sphere.center - self.origin;
        let nearest = to_center.dot(self.direction).max(0.0).min(self.reach);
        to_center.distance(self.direction * nearest) <= sphere.radius + ROUNDING * nearest
    }

    /// From either side (Möller and Trumbore, 1997).
    fn cross(&self, [a, b, c]: [Vec3; 3]) -> Option<Crossing> {
        let across = self.direction.cross(c - a);
        let from_a = self.origin - a;
        let up = from_a.cross(b - a);
        let scale = 1.0 / (b - a).dot(across);

        let share_b = from_a.dot(across) * scale;
        let share_c = self.direction.dot(up) * scale;
        let shares = [1.0 - share_b - share_c, share_b, share_c];
        let distance = (c - a).dot(up) * scale;
        let is_inside = shares.iter().all(|&share| share >= -EDGE_TOLERANCE);
        (is_inside && (0.0..self.reach).contains(&distance)).then_some(Crossing { distance, shares })
    }
}

impl RayTarget<'_> {
    /// Deforms only the triangles in the joint boxes that the ray meets.
    pub fn first_hit(&self, mut ray: Ray) -> Option<TriangleHit> {
        if self.model.asset().hull.is_some() {
            return self.first_hit_box(ray);
        }
        let mut nearest = None;
        let mut morphed = Deformed::default();
        for index in 0..self.model.batches().len() {
            if let Some(hit) = self.first_hit_in_batch(ray, index, &mut morphed) {
                ray.reach = hit.distance;
                nearest = Some(hit);
            }
        }
        nearest
    }

    fn first_hit_box(&self, mut ray: Ray) -> Option<TriangleHit> {
        let mut nearest = None;
        for shown in self.model.hit_boxes().iter().filter(|boxes| !self.hides(&boxes.section)) {
            for &(joint, bounds) in &shown.boxes {
                let to_frame = joint.map_or(Affine3A::IDENTITY, |joint| {
                    let in_model = self.pose.joints[joint.index()];
                    Affine3A { matrix3: in_model.matrix3 * self.model.frame(joint), ..in_model }.inverse()
                });
                let in_frame = Ray {
                    origin: to_frame.transform_point3(ray.origin),
                    direction: to_frame.transform_vector3(ray.direction),
                    ..ray
                };
                if to_frame.is_finite()
                    && let Some(distance) = in_frame.distance_to_box(bounds)
                {
                    nearest = Some(TriangleHit {
                        part: shown.section.part,
                        batch: 0,
                        triangle: 0,
                        distance,
                        joint,
                    });
                    ray.reach = distance;
                }
            }
        }
        nearest
    }

    fn hides(&self, section: &Section) -> bool {
        section.layer_mask & self.layer_mask == 0
            || self.hidden.contains(section)
            || self.model.prepared.switches.hide(section, |channel| self.pose.channels[channel.index()])
    }

    /// `morphed` is working memory.
    fn first_hit_in_batch(&self, mut ray: Ray, index: usize, morphed: &mut Deformed) -> Option<TriangleHit> {
        let asset = self.model.asset();
        let batch = &asset.batches[index];
        let mesh = &batch.mesh;
        let deformer = Deformer::new(batch, Normals::Standard, self.pose, self.effect);
        let mut is_morphed = false;
        let mut nearest = None;

        for cluster in batch.clusters() {
            let section = &batch.sections[cluster.section];
            let part = section.part;
            if self.hides(section) || !ray.meets_box(self.bounds_of(&cluster.bones)) {
                continue;
            }
            if !is_morphed && !mesh.morphs.is_empty() {
                morphed.morph(mesh, &self.pose.channels);
                is_morphed = true;
            }
            let position = |vertex: usize| {
                let rest = Vertex {
                    position: mesh.positions[vertex],
                    normal: mesh.normals.get(vertex).copied(),
                    tangent: None,
                };
                deformer.deform(vertex, if is_morphed { morphed.vertex(vertex) } else { rest }).position
            };

            for triangle in cluster.triangles.iter().map(|&triangle| triangle as usize) {
                let corners = mesh.triangles()[triangle].map(|vertex| vertex as usize);
                let Some(Crossing { distance, shares }) = ray.cross(corners.map(position)) else { continue };
                let joint =
                    strongest_bone(batch, corners, shares).map(|bone| asset.bones[bone as usize].joint);
                nearest = Some(TriangleHit { part, batch: index, triangle, distance, joint });
                ray.reach = distance;
            }
        }
        nearest
    }

    /// A box around the vertices that `bones` move, or around those that have no bone.
    fn bounds_of(&self, bones: &[u32]) -> Aabb {
        let SkinPose { boxes, palette, .. } = self.pose;
        let posed = bones.iter().map(|&bone| boxes[bone as usize].transformed(&palette[bone as usize]));
        posed.reduce(Aabb::union).unwrap_or(boxes[palette.len()]).with_slack().padded(self.margin)
    }
}

/// The bone with the most weight at a point of a triangle.
fn strongest_bone(batch: &Batch, corners: [usize; 3], shares: [f32; 3]) -> Option<u32> {
    let mut totals = BTreeMap::<u32, f32>::new();
    for (vertex, share) in corners.into_iter().zip(shares) {
        for influence in batch.mesh.influences.of(vertex) {
            *totals.entry(influence.bone).or_default() += influence.weight * share;
        }
    }
    totals.into_iter().max_by(|(_, a), (_, b)| a.total_cmp(b)).map(|(bone, _)| bone)
}
