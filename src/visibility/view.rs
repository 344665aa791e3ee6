//! A camera, and its frustum.

use super::lod::Lod;
use crate::bounds::Aabb;
use glam::{Affine3A, Mat4, Vec3, Vec3A, Vec4};

/// A plane that everything lies far inside of.
const OPEN_PLANE: Vec4 = Vec4::new(0.0, 0.0, 0.0, f32::MAX);

/// What a draw looks through. Perspective, infinite and orthographic projections all work.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct View {
    /// From the world to the camera.
    pub view: Mat4,
    /// From the camera to clip space.
    pub projection: Mat4,
    /// Whether clip depth runs from 0 to 1 instead of GL's -1 to 1. The host calls `glClipControl`.
    pub zero_to_one_depth: bool,
    /// Whether near things have the greater depth.
    pub reversed_depth: bool,
    /// Turn this off for a shadow map: casters before the near plane are then drawn, clamped to it.
    pub near_plane_culls: bool,
    /// Only instances whose [own mask](crate::Instance::set_layer_mask) shares a bit with this are drawn. All
    /// bits by default.
    pub layer_mask: u32,
    /// Whether to write linear colour, with `GL_FRAMEBUFFER_SRGB` on, for a float or sRGB target. By
    /// default the shader encodes sRGB itself, which is right for a plain 8-bit target.
    pub linear_output: bool,
    /// The previous frame's `view`, for motion vectors; `None` if it is the same.
    pub previous_view: Option<Mat4>,
    /// Likewise its `projection`. Give both the same jitter, or that shows as motion.
    pub previous_projection: Option<Mat4>,
    /// How much detail may be dropped; `None`, the default, draws everything.
    pub lod: Option<Lod>,
    /// How far a pass's vertex hook may move vertices, which culling allows for.
    pub(crate) margin: f32,
    /// The same for outlines, as a share of the viewport's height.
    pub(crate) screen_margin: f32,
}

impl View {
    /// A view with GL's usual conventions.
    pub fn new(view: Mat4, projection: Mat4) -> Self {
        Self {
            view,
            projection,
            zero_to_one_depth: false,
            reversed_depth: false,
            near_plane_culls: true,
            layer_mask: u32::MAX,
            linear_output: false,
            previous_view: None,
            previous_projection: None,
            lod: None,
            margin: 0.0,
            screen_margin: 0.0,
        }
    }

    pub(crate) fn eye(&self) -> Vec3 {
        self.view.inverse().w_axis.truncate()
    }

    /// The world-space direction in which things get nearer, in the middle of the picture.
    pub(crate) fn backward(&self) -> Vec3 {
        let clip = self.projection * self.view;
        // A perspective's w grows with the distance. An orthographic view has only its depth to go by.
        let away = match (self.is_orthographic(), self.reversed_depth) {
            (false, _) => clip.row(3),
            (true, false) => clip.row(2),
            (true, true) => -clip.row(2),
        };
        -away.truncate().normalize_or_zero()
    }

    pub(crate) fn is_orthographic(&self) -> bool {
        self.projection.row(3).truncate() == Vec3::ZERO
    }

    /// Whether the picture is a mirror image, as in a reflection or with y flipped.
    pub(crate) fn is_mirrored(&self) -> bool {
        (self.view.determinant() < 0.0) ^ (self.projection.determinant() > 0.0) ^ self.reversed_depth
    }
}

impl Lod {
    /// Allows an error of `pixels` as `camera` sees it in a viewport `height` pixels high.
    pub fn new(camera: &View, height: u32, pixels: f32) -> Self {
        let pixels_per_unit = camera.projection.y_axis.y.abs() * height as f32 / 2.0;
        if camera.is_orthographic() {
            // With no division by depth to cancel it, a scale in the view matrix magnifies too.
            let view_scale = camera.view.row(1).truncate().length();
            Self::from_camera(camera.eye(), None, pixels_per_unit * view_scale, pixels)
        } else {
            Self::from_camera(camera.eye(), Some(-camera.backward()), pixels_per_unit, pixels)
        }
    }
}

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
        let aspect = x.truncate().length() / y.truncate().length();
        let [wide, high] = [aspect, 1.0].map(|share| {
            if view.screen_margin > 0.0 { w * (1.0 + 2.0 * view.screen_margin * share) } else { w }
        });
        Self {
            planes: [wide + x, wide - x, high + y, high - y, near, far].map(normalized),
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
