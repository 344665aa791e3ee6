//! A ray against the posed scene.

use super::handle::InstanceId;
use super::instance::instance::Instance;
use super::scene::Scene;
use crate::deform::{Ray, TriangleHit};
use crate::error::{Result, ensure};
use crate::handle::{JointId, PartId};
use glam::Vec3;

/// Where a ray met a posed triangle. On a model [without meshes](crate::Model::without_meshes) it has met the box of
/// `joint`, and the batch and the triangle are 0.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Hit {
    /// Whose triangle it is.
    pub instance: InstanceId,
    /// The part that it belongs to.
    pub part: PartId,
    /// Its batch, among [`Model::batches`](crate::Model::batches).
    pub batch: usize,
    /// Its place in that batch, which [`Batch::source_polygon`](crate::Batch::source_polygon) takes back
    /// to the source.
    pub triangle: usize,
    /// In world space.
    pub point: Vec3,
    /// From the ray's origin, in world units.
    pub distance: f32,
    /// The joint with the most weight there; `None` on a static mesh.
    pub joint: Option<JointId>,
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
        let mut ray = Ray { origin, direction: direction.normalize(), reach: f32::INFINITY };
        let mut candidates: Vec<usize> = (0..self.instances.len())
            .filter(|&slot| ray.meets_sphere(self.spheres.get(slot)))
            .filter(|&slot| self.summaries[slot].layer_mask & layer_mask != 0)
            .collect();
        // What cannot be deformed here comes last, so that it is an error only if nothing hides it.
        // Of the rest, the nearest come first, and a hit then spares those behind it.
        candidates.sort_by_cached_key(|&slot| {
            let needs_gpu =
                self.instances[slot].effect().is_some_and(|applied| applied.effect.function.is_none());
            (needs_gpu, self.spheres.get(slot).center.distance(origin).to_bits())
        });

        let mut nearest = None;
        for slot in candidates {
            if ray.meets_sphere(self.spheres.get(slot))
                && let Some(hit) = hit_instance(self.lend(slot), ray, layer_mask)?
            {
                ray.reach = hit.distance;
                nearest = Some(hit);
            }
        }
        Ok(nearest)
    }
}

fn hit_instance(instance: &mut Instance, ray: Ray, layer_mask: u32) -> Result<Option<Hit>> {
    let to_model = instance.world.inverse();
    let in_model = Ray {
        origin: to_model.transform_point3(ray.origin),
        direction: to_model.transform_vector3(ray.direction),
        reach: ray.reach,
    };
    let may_hit =
        to_model.is_finite() && instance.lasting_box().is_none_or(|bounds| in_model.meets_box(bounds));
    if !may_hit {
        return Ok(None);
    }

    let Some(TriangleHit { part, batch, triangle, distance, joint }) =
        instance.first_hit(in_model, layer_mask)?
    else {
        return Ok(None);
    };
    let point = ray.origin + ray.direction * distance;
    Ok(Some(Hit { instance: instance.id, part, batch, triangle, point, distance, joint }))
}
