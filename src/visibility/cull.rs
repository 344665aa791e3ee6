//! The cull stage: finds what a view may see, and at which level of detail, before anything is posed.

use super::frustum::Frustum;
use super::level_history::LevelHistory;
use super::view::View;
use crate::model::Model;
use crate::pose::LANES;
use crate::scene::{Instance, Scene, Spheres};
use fearless_simd::{Level, dispatch, f32x8, prelude::*};
use glam::Vec4;

/// An instance that a view may see.
#[derive(Clone, Copy)]
pub(crate) struct VisibleInstance {
    pub slot: u32,
    /// Its level of detail; 0 is the full mesh.
    pub level: u8,
    /// Whether it lies wholly within the view, so that its posed box need not be tested.
    pub is_inside: bool,
    pub hides_parts: bool,
    /// How far its sphere's centre lies from the eye, along the view.
    pub depth: f32,
}

impl VisibleInstance {
    /// An instance that is wanted whatever any view sees.
    pub fn unculled(slot: usize) -> Self {
        Self { slot: slot as u32, level: 0, is_inside: false, hides_parts: false, depth: 0.0 }
    }
}

/// Replaces `visible` with the instances that `view` may see among those whose model is `wanted`, in the order
/// of their slots. The scene must be refreshed.
pub(crate) fn cull(
    scene: &mut Scene,
    view: &View,
    wanted: impl Fn(&Model) -> bool,
    levels: &mut LevelHistory,
    visible: &mut Vec<VisibleInstance>,
) {
    let frustum = Frustum::new(view);
    visible.clear();
    dispatch!(Level::new(), simd => scan_spheres(simd, &scene.spheres, &frustum, visible));

    let mut kept = 0;
    for index in 0..visible.len() {
        let mut candidate = visible[index];
        let slot = candidate.slot as usize;
        let summary = &scene.summaries[slot];
        if summary.layer_mask & view.layer_mask == 0 || !wanted(&summary.model) {
            continue;
        }
        candidate.hides_parts = summary.hides_parts;
        if !candidate.is_inside && !summary.is_attached && !sees_lasting_box(&frustum, scene.catch_up(slot)) {
            continue;
        }

        if let Some(lod) = &view.lod {
            let summary = &scene.summaries[slot];
            let allowed = lod.allowed_error(scene.spheres.get(slot), summary.stretch);
            candidate.level = levels.choose(slot, &summary.model.asset().levels.errors, allowed);
        }
        visible[kept] = candidate;
        kept += 1;
    }
    visible.truncate(kept);
}

/// Lists the spheres that reach into the frustum, testing eight at a time.
#[inline(always)]
fn scan_spheres<S: Simd>(simd: S, spheres: &Spheres, frustum: &Frustum, found: &mut Vec<VisibleInstance>) {
    for (block, first_slot) in spheres.blocks.iter().zip((0u32..).step_by(LANES)) {
        let x = f32x8::load_array_ref(simd, &block.x);
        let y = f32x8::load_array_ref(simd, &block.y);
        let z = f32x8::load_array_ref(simd, &block.z);
        let radius = f32x8::load_array_ref(simd, &block.radius);

        // How far each centre is inside the nearest plane.
        let mut clearance = f32x8::splat(simd, f32::MAX);
        for plane in frustum.planes {
            clearance = clearance.min(distance_to(plane, [x, y, z]));
        }

        let mut seen_lanes = clearance.simd_ge(-radius).to_bitmask();
        if seen_lanes == 0 {
            continue;
        }
        let inside_lanes = clearance.simd_ge(radius).to_bitmask();
        let depths = distance_to(frustum.eye_plane, [x, y, z]);
        while seen_lanes != 0 {
            let lane = seen_lanes.trailing_zeros();
            found.push(VisibleInstance {
                slot: first_slot + lane,
                level: 0,
                is_inside: inside_lanes & (1 << lane) != 0,
                hides_parts: false,
                depth: depths[lane as usize],
            });
            seen_lanes &= !(1 << lane);
        }
    }
}

#[inline(always)]
fn distance_to<S: Simd>(plane: Vec4, [x, y, z]: [f32x8<S>; 3]) -> f32x8<S> {
    x.mul_add(plane.x, y.mul_add(plane.y, z.mul_add(plane.z, plane.w)))
}

/// A closer test for an instance whose sphere lies on the edge of the view.
fn sees_lasting_box(frustum: &Frustum, instance: &Instance) -> bool {
    instance.lasting_box().is_none_or(|bounds| frustum.sees(&bounds, &instance.world))
}
