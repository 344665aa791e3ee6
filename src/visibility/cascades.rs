//! Fits the sun's shadow maps to slices of a view.
//!
//! A cascade covers the sphere around its slice, whose size does not change as the camera turns, and moves only by whole
//! texels. A still caster therefore covers the same texels in every frame, and its shadow does not shimmer.

use super::view::View;
use crate::error::{Result, ensure};
use crate::light::Shadows;
use glam::{Mat3, Mat4, Vec3};

const MOST_CASCADES: u32 = 4;
const LEAST_SIZE: u32 = 256;

/// A slice fills this share of its map's width, and fades into the next beyond it: `RIGL_CASCADE_FADE_START` in GLSL.
const USED_SHARE: f32 = 0.85;

/// A map moves by this many texels at a time, which keeps the pattern of `rigl_dither` in place too.
const SNAP_TEXELS: f32 = 8.0;

/// Each cascade reaches this many times as far as the one before.
const GROWTH: f32 = 3.0;

/// A radius is rounded up to one of this many sizes between powers of two, so that a jittered projection leaves it alone.
const SIZES_PER_DOUBLING: f32 = 8.0;

/// A map is this many times as deep as it is wide, towards the sun: `RIGL_SHADOW_DEPTH` in GLSL. Casters beyond that are
/// flattened onto its near plane, which tilts a large triangle where GL cannot clamp depth.
const DEPTH_IN_WIDTHS: f32 = 32.0;

/// A cube that faces the sun.
#[derive(Clone, Copy)]
pub(crate) struct Cascade {
    /// Its axes in the world. The last points to the sun.
    pub axes: Mat3,
    /// Along those axes.
    pub center: Vec3,
    pub half_width: f32,
}

/// The cascades from the nearest on, for maps of `size` texels.
pub(crate) fn fit_cascades(
    shadows: &Shadows,
    size: u32,
    to_sun: Vec3,
    view: &View,
) -> Result<impl Iterator<Item = Cascade> + use<>> {
    let Shadows { near, far, cascades: count, .. } = *shadows;
    shadows.validate()?;

    let to_sun = to_sun.normalize_or(Vec3::Y);
    let across = to_sun.any_orthonormal_vector();
    let axes = Mat3::from_cols(across, to_sun.cross(across), to_sun);
    let to_world = view.view.inverse();
    let view = *view;
    let border = move |index: u32| {
        if index == 0 { near } else { near + (far - near) / GROWTH.powi((count - index) as i32) }
    };

    Ok((0..count).map(move |index| {
        let scale = to_world.z_axis.length();
        let (center, radius) = sphere_around_slice(&view, [border(index) / scale, border(index + 1) / scale]);
        let needed = radius * scale / (USED_SHARE - SNAP_TEXELS / size as f32);
        let half_width = ((needed.log2() * SIZES_PER_DOUBLING).ceil() / SIZES_PER_DOUBLING).exp2();

        let step = SNAP_TEXELS * 2.0 * half_width / size as f32;
        let center = axes.transpose() * to_world.transform_point3(center);
        Cascade { axes, center: (center / step).round() * step, half_width }
    }))
}

/// The centre and the radius, in the camera's space, of what it sees between two depths.
fn sphere_around_slice(view: &View, depths: [f32; 2]) -> (Vec3, f32) {
    let to_camera = view.projection.inverse();
    let forward = 1f32.copysign(view.view.transform_vector3(-view.backward()).z);
    let corners_at = |depth: f32| {
        [[-1.0, -1.0], [1.0, -1.0], [-1.0, 1.0], [1.0, 1.0]].map(|[x, y]| {
            // This clip depth lies in front of the camera under every convention.
            let point = to_camera.project_point3(Vec3::new(x, y, 0.5));
            if view.is_orthographic() {
                point.with_z(forward * depth)
            } else {
                point * (depth / point.z.abs())
            }
        })
    };
    let faces = depths.map(corners_at);
    let [start, end] = faces.map(|corners| corners.iter().sum::<Vec3>() / 4.0);

    // The point of the axis that is as far from the near corners as from the far ones, if it lies within the slice.
    let widening = faces[1][0].distance_squared(end) - faces[0][0].distance_squared(start);
    let center = start.lerp(end, (0.5 + 0.5 * widening / start.distance_squared(end)).min(1.0));
    (center, faces.as_flattened().iter().map(|corner| corner.distance(center)).fold(0.0, f32::max))
}

impl Cascade {
    /// The view through which casters are drawn. It has the camera's clip range and levels of detail. `is_upside_down`
    /// undoes the flip of a host that has put the origin of clip space at the upper left.
    pub fn view(&self, camera: &View, layer_mask: u32, is_upside_down: bool) -> View {
        let middle = self.center + Vec3::Z * (DEPTH_IN_WIDTHS - 1.0) * self.half_width;
        let view = Mat4::from_translation(-middle) * Mat4::from_mat3(self.axes.transpose());
        let up = if is_upside_down { -1.0 } else { 1.0 };
        let mut projection = Mat4::from_scale(Vec3::new(1.0, up, -1.0 / DEPTH_IN_WIDTHS) / self.half_width);
        if camera.zero_to_one_depth {
            projection = Mat4::from_translation(Vec3::Z * 0.5)
                * Mat4::from_scale(Vec3::new(1.0, 1.0, 0.5))
                * projection;
        }
        View {
            zero_to_one_depth: camera.zero_to_one_depth,
            near_plane_culls: false,
            layer_mask,
            lod: camera.lod,
            ..View::new(view, projection)
        }
    }
}

impl Shadows {
    pub(crate) fn validate(&self) -> Result<()> {
        let Self { near, far, cascades: count, size, .. } = *self;
        ensure!(
            (1..=MOST_CASCADES).contains(&count),
            "`Shadows::cascades` is {count}, and must be 1 to {MOST_CASCADES}"
        );
        ensure!(size >= LEAST_SIZE, "`Shadows::size` is {size}, and must be at least {LEAST_SIZE}");
        ensure!(
            near < far && (far - near).is_finite(),
            "`Shadows` must run from near to far, not from {near} to {far}"
        );
        Ok(())
    }
}
