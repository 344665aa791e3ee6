//! The volume that a view sees.

use super::view::View;
use crate::bounds::Aabb;
use glam::{Affine3A, Vec3, Vec3A, Vec4};

/// A plane that everything lies far inside of.
const OPEN_PLANE: Vec4 = Vec4::new(0.0, 0.0, 0.0, f32::MAX);

/// Six world-space planes whose unit normals point inwards.
pub(crate) struct Frustum {
    pub(super) planes: [Vec4; 6],
    /// The plane through the eye that faces along the view.
    pub(super) eye_plane: Vec4,
}

impl Frustum {
    pub fn new(view: &View) -> Self {
        let clip = view.projection * view.view;
        let [x, y, z, w] = [0, 1, 2, 3].map(|row| clip.row(row));
        let least_depth = if view.zero_to_one_depth { z } else { w + z };
        let greatest_depth = w - z;
        let [near, far] =
            if view.reversed_depth { [greatest_depth, least_depth] } else { [least_depth, greatest_depth] };
        let near = if view.near_plane_culls { near } else { OPEN_PLANE };

        // The far plane of an infinite projection has no normal, and culls nothing.
        let normalized = |plane: Vec4| {
            let unit = plane / plane.truncate().length();
            if unit.is_finite() { unit + Vec4::W * view.margin } else { OPEN_PLANE }
        };
        let forward = -view.backward();
        Self {
            planes: [w + x, w - x, w + y, w - y, near, far].map(normalized),
            eye_plane: forward.extend(-forward.dot(view.eye())),
        }
    }

    /// How far a point lies from the eye, along the view.
    #[inline]
    pub fn depth_of(&self, point: Vec3) -> f32 {
        self.eye_plane.dot(point.extend(1.0))
    }

    /// Whether a model-space box may be seen once `world` has placed it.
    #[inline]
    pub fn sees(&self, bounds: &Aabb, world: &Affine3A) -> bool {
        let center = world.transform_point3a(bounds.center().into());
        let half_extent = Vec3A::from(bounds.half_extent());
        let to_model = world.matrix3.transpose();
        let reaches_inside = |&plane: &Vec4| {
            let normal = Vec3A::from_vec4(plane);
            normal.dot(center) + plane.w + (to_model * normal).abs().dot(half_extent) >= 0.0
        };
        !bounds.is_empty() && self.planes.iter().all(reaches_inside)
    }
}
