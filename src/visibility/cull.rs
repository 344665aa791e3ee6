//! Finds what a view may see, before anything is posed.

use super::view::View;
use crate::bounds::Aabb;
use crate::scene::{Instance, Scene};
use fearless_simd::{Level, dispatch, f32x8, prelude::*};
use glam::{Affine3A, Vec3A, Vec4};

/// Six planes whose normals point inwards.
pub(crate) struct Frustum([Vec4; 6]);

impl Frustum {
    pub fn new(view: &View) -> Self {
        let clip = view.projection * view.view;
        let [x, y, z, w] = [0, 1, 2, 3].map(|row| clip.row(row));
        let (low, high) = (if view.zero_to_one_depth { z } else { w + z }, w - z);
        let (near, far) = if view.reversed_depth { (high, low) } else { (low, high) };
        let near = if view.near_plane_culls { near } else { Vec4::W };
        // The far plane of an infinite projection has no normal, and culls nothing.
        let unit = |plane: Vec4| Some(plane / plane.truncate().length()).filter(|unit| unit.is_finite());
        Self([w + x, w - x, w + y, w - y, near, far].map(|plane| unit(plane).unwrap_or(Vec4::W * f32::MAX)))
    }

    /// Whether a model-space box may be seen once `world` has placed it.
    #[inline]
    pub fn sees(&self, bounds: &Aabb, world: &Affine3A) -> bool {
        let (center, half) =
            (world.transform_point3a(bounds.center().into()), Vec3A::from(bounds.half_extent()));
        let to_model = world.matrix3.transpose();
        let reaches = |&plane: &Vec4| {
            let normal = Vec3A::from_vec4(plane);
            normal.dot(center) + plane.w + (to_model * normal).abs().dot(half) >= 0.0
        };
        !bounds.is_empty() && self.0.iter().all(reaches)
    }
}

/// An instance that passed the first cull.
#[derive(Clone, Copy)]
pub(crate) struct Sighting {
    pub place: u32,
    /// Whether it lies wholly within the view, so that its posed box need not be tested.
    pub inside: bool,
}

/// A world-space sphere for each instance, as x, y, z and radius in blocks of eight. Scanning these
/// is all that a hidden instance costs.
#[derive(Default)]
pub(crate) struct Spheres(Vec<[[f32; 8]; 4]>);

const NEVER_SEEN: Vec4 = Vec4::new(0.0, 0.0, 0.0, f32::NEG_INFINITY);
const ALWAYS_TESTED: Vec4 = Vec4::new(0.0, 0.0, 0.0, f32::INFINITY);

impl Spheres {
    pub fn set(&mut self, place: usize, instance: &Instance) {
        let sphere = match instance.lasting_bounds() {
            None => ALWAYS_TESTED,
            Some(bounds) if bounds.is_empty() || !instance.world.is_finite() => NEVER_SEEN,
            Some(bounds) => {
                let placed = bounds.transformed(&instance.world).with_slack();
                placed.center().extend(placed.half_extent().length())
            }
        };
        self.write(place, sphere);
    }

    pub fn clear(&mut self, place: usize) {
        self.write(place, NEVER_SEEN);
    }

    fn write(&mut self, place: usize, sphere: Vec4) {
        self.0.resize(self.0.len().max(place / 8 + 1), NEVER_SEEN.to_array().map(|value| [value; 8]));
        self.0[place / 8]
            .iter_mut()
            .zip(sphere.to_array())
            .for_each(|(lanes, value)| lanes[place % 8] = value);
    }

    #[inline(always)]
    fn scan<S: Simd>(&self, simd: S, frustum: &Frustum, found: &mut Vec<Sighting>) {
        let planes = frustum.0.map(|plane| plane.to_array());
        for (block, [x, y, z, radius]) in self.0.iter().enumerate() {
            let (x, y) = (f32x8::load_array_ref(simd, x), f32x8::load_array_ref(simd, y));
            let (z, radius) = (f32x8::load_array_ref(simd, z), f32x8::load_array_ref(simd, radius));
            let mut depth = f32x8::splat(simd, f32::MAX);
            for [a, b, c, d] in planes {
                depth = depth.min(x.mul_add(a, y.mul_add(b, z.mul_add(c, d))));
            }
            let (mut seen, inside) =
                (depth.simd_ge(-radius).to_bitmask(), depth.simd_ge(radius).to_bitmask());
            while seen != 0 {
                let lane = seen.trailing_zeros();
                found.push(Sighting { place: block as u32 * 8 + lane, inside: inside >> lane & 1 == 1 });
                seen &= seen - 1;
            }
        }
    }
}

impl Scene {
    /// Lists the instances whose spheres reach into the view, as of the last refresh.
    pub(crate) fn scan(&self, frustum: &Frustum, found: &mut Vec<Sighting>) {
        found.clear();
        dispatch!(Level::new(), simd => self.spheres.scan(simd, frustum, found));
    }

    /// The instance of a sighting, caught up with the clock, if its layer mask and its lasting box agree that
    /// it may be seen.
    #[inline]
    pub(crate) fn confirm(
        &mut self,
        sighting: Sighting,
        view: &View,
        frustum: &Frustum,
    ) -> Option<&mut Instance> {
        let instance = &mut self.instances[sighting.place as usize];
        if instance.layer_mask & view.layer_mask == 0 {
            return None;
        }
        let was_fading = instance.mixer.is_fading();
        if view.lod.as_ref().is_some_and(|lod| lod.holds(instance, sighting.place, self.clock.now())) {
            instance.hold_pose(self.clock.now());
        } else {
            instance.catch_up(self.clock.now());
        }
        if was_fading && !instance.mixer.is_fading() {
            self.spheres.set(sighting.place as usize, instance);
        }
        if !sighting.inside {
            let is_seen =
                instance.lasting_bounds().is_none_or(|bounds| frustum.sees(&bounds, &instance.world));
            if !(instance.world.is_finite() && is_seen) {
                return None;
            }
        }
        Some(instance)
    }
}

impl Instance {
    /// Whether the view may see the current pose, which this works out.
    pub(crate) fn is_seen(&mut self, frustum: &Frustum) -> bool {
        frustum.sees(&self.bounds(), &self.world)
    }
}
