//! A ray against the posed scene.

use super::deformer::{Deformed, Deformer};
use crate::bounds::Aabb;
use crate::error::{Result, ensure};
use crate::handle::{JointId, PartId};
use crate::mesh::{Batch, Normals};
use crate::scene::{Instance, InstanceId, Scene};
use glam::Vec3;

/// Where a ray met a posed triangle.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Hit {
    /// Whose triangle it is.
    pub instance: InstanceId,
    /// The part that it belongs to.
    pub part: PartId,
    /// Its batch, among [`Model::batches`](crate::Model::batches).
    pub batch: usize,
    /// Its place in that batch, which [`Batch::source_polygon`] takes back to the source.
    pub triangle: usize,
    /// In world space.
    pub point: Vec3,
    /// From the ray's origin, in world units.
    pub distance: f32,
    /// The joint with the most weight there; `None` on a static mesh.
    pub joint: Option<JointId>,
}

/// Distances are in multiples of `direction`, which keeps them the same in every space.
#[derive(Clone, Copy)]
struct Ray {
    origin: Vec3,
    direction: Vec3,
    reach: f32,
}

impl Ray {
    fn meets(&self, bounds: Aabb) -> bool {
        let [a, b] = [bounds.min, bounds.max].map(|corner| (corner - self.origin) / self.direction);
        // A ray along a face of the box gives NaN on that axis, which `f32::max` and `min` pass over.
        let span = |axis: usize| {
            if a[axis].is_nan() || b[axis].is_nan() {
                (0.0, self.reach)
            } else {
                (a[axis].min(b[axis]), a[axis].max(b[axis]))
            }
        };
        let (enter, leave) =
            (0..3).map(span).fold((0.0f32, self.reach), |all, one| (all.0.max(one.0), all.1.min(one.1)));
        !bounds.is_empty() && enter <= leave
    }

    /// The distance and the corners' shares, from either side (Möller and Trumbore, 1997).
    fn cross(&self, [a, b, c]: [Vec3; 3]) -> Option<(f32, [f32; 3])> {
        let (across, from_a) = (self.direction.cross(c - a), self.origin - a);
        let (scale, up) = (1.0 / (b - a).dot(across), from_a.cross(b - a));
        let (u, v, distance) =
            (from_a.dot(across) * scale, self.direction.dot(up) * scale, (c - a).dot(up) * scale);
        let shares = [1.0 - u - v, u, v];
        (shares.iter().all(|&share| share >= -1e-6) && (0.0..self.reach).contains(&distance))
            .then_some((distance, shares))
    }
}

impl Scene {
    /// The nearest visible triangle that a world-space ray meets, from either side, among instances that
    /// share a bit with `layer_mask`. Boxes are tested first, and only what the ray may hit is posed and
    /// deformed.
    pub fn pick(&mut self, origin: Vec3, direction: Vec3, layer_mask: u32) -> Result<Option<Hit>> {
        ensure!(
            origin.is_finite() && direction.try_normalize().is_some(),
            "a ray needs a finite origin and a direction"
        );
        self.refresh();
        let (direction, mut nearest) = (direction.normalize(), None::<Hit>);
        // What cannot be deformed here comes last, so that it is an error only if nothing hides it.
        let is_glsl_only =
            |instance: &Instance| instance.effect().is_some_and(|applied| applied.effect.function.is_none());
        let count = self.instances.len();
        for (last, place) in (0..2 * count).map(|turn| (turn >= count, turn % count)) {
            let instance = &mut self.instances[place];
            if instance.layer_mask & layer_mask == 0 || is_glsl_only(instance) != last {
                continue;
            }
            let (to_model, reach) =
                (instance.world.inverse(), nearest.as_ref().map_or(f32::INFINITY, |hit| hit.distance));
            let ray = Ray {
                origin: to_model.transform_point3(origin),
                direction: to_model.transform_vector3(direction),
                reach,
            };
            if to_model.is_finite() && instance.lasting_bounds().is_none_or(|bounds| ray.meets(bounds)) {
                instance.catch_up(self.clock.now());
                nearest = instance
                    .pick(ray)?
                    .map(|hit| Hit { point: origin + direction * hit.distance, ..hit })
                    .or(nearest);
            }
        }
        Ok(nearest)
    }
}

impl Instance {
    fn pick(&mut self, mut ray: Ray) -> Result<Option<Hit>> {
        if !ray.meets(self.bounds()) {
            return Ok(None);
        }
        self.update_effect();
        let (effect, mut nearest, mut morphed) = (self.software_effect(0)?, None, Deformed::default());
        let Some(posed) = self.current_pose() else { return Ok(None) };
        for (index, batch) in self.model.batches().enumerate() {
            let (deformer, mut is_morphed) =
                (Deformer::new(batch, Normals::Standard, posed, effect.as_ref()), false);
            for cell in batch.cells() {
                let boxes = cell
                    .bones
                    .iter()
                    .map(|&bone| posed.boxes[bone as usize].transformed(&posed.palette[bone as usize]));
                let bounds = boxes.reduce(Aabb::union).unwrap_or(posed.boxes[posed.palette.len()]);
                let part = batch.sections[cell.section].part;
                if self.hidden_parts().contains(&part)
                    || !ray.meets(bounds.with_slack().padded(self.margin()))
                {
                    continue;
                }
                if !batch.mesh.morphs.is_empty() && !std::mem::replace(&mut is_morphed, true) {
                    morphed.morph(&batch.mesh, &posed.locals.morph_weights);
                }
                let rest = |vertex: usize| {
                    (batch.mesh.positions[vertex], batch.mesh.normals.get(vertex).copied(), None)
                };
                let position = |vertex: usize| {
                    deformer.deform(vertex, if is_morphed { morphed.vertex(vertex) } else { rest(vertex) }).0
                };
                for triangle in cell.triangles.iter().map(|&triangle| triangle as usize) {
                    let corners = batch.mesh.triangles()[triangle].map(|vertex| vertex as usize);
                    if let Some((distance, shares)) = ray.cross(corners.map(position)) {
                        let joint = strongest_bone(batch, corners, shares)
                            .map(|bone| self.model.asset().bones[bone as usize].joint);
                        nearest = Some(Hit {
                            instance: self.id,
                            part,
                            batch: index,
                            triangle,
                            point: Vec3::ZERO,
                            distance,
                            joint,
                        });
                        ray.reach = distance;
                    }
                }
            }
        }
        Ok(nearest)
    }
}

fn strongest_bone(batch: &Batch, corners: [usize; 3], shares: [f32; 3]) -> Option<u32> {
    let mut totals = std::collections::BTreeMap::<u32, f32>::new();
    for (vertex, share) in corners.into_iter().zip(shares) {
        batch
            .mesh
            .influences
            .of(vertex)
            .iter()
            .for_each(|&(bone, weight)| *totals.entry(bone).or_default() += weight * share);
    }
    totals.into_iter().max_by(|a, b| a.1.total_cmp(&b.1)).map(|(bone, _)| bone)
}
