//! The budget of error that a view allows, and the rung that each instance gets by it.

use crate::model::{Rung, Rungs};
use crate::spare_memory::shrink_if_sparse;
use fearless_simd::f32x8;
use fearless_simd::prelude::*;
use glam::Vec3;

/// Beside and behind the camera, where depth means nothing, this share of the distance stands in for it.
const SIDE_DEPTH: f32 = 0.5;
/// A coarser rung is taken only once its error is this share of what is allowed.
const HYSTERESIS: f32 = 0.85;

/// How a view trades detail for speed, in meshes and in animation. Give a shadow view the camera's, and both draw
/// the same triangles in the same poses.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Lod {
    eye: Vec3,
    /// `None` for an orthographic camera.
    forward: Option<Vec3>,
    /// At a depth of 1.
    pixels_per_unit: f32,
    /// In pixels.
    error: f32,
    pub(super) has_proxies: bool,
}

impl Lod {
    pub(super) fn from_camera(eye: Vec3, forward: Option<Vec3>, pixels_per_unit: f32, error: f32) -> Self {
        Self { eye, forward, pixels_per_unit, error, has_proxies: true }
    }

    /// Keeps far instances on simplified meshes, which have their UVs and the host's attributes, as a shader with maps of its own needs.
    /// That is much slower for a large crowd.
    #[must_use]
    pub fn without_proxies(self) -> Self {
        Self { has_proxies: false, ..self }
    }

    /// For eight spheres, the error in world units that stays within the budget anywhere in each.
    #[inline(always)]
    pub(super) fn allowed_errors<S: Simd>(&self, [x, y, z]: [f32x8<S>; 3], radius: f32x8<S>) -> f32x8<S> {
        let at_unit_depth = self.error / self.pixels_per_unit;
        let Some(forward) = self.forward else { return f32x8::splat(x.simd, at_unit_depth) };
        let [x, y, z] = [x - self.eye.x, y - self.eye.y, z - self.eye.z];
        let depth = x.mul_add(forward.x, y.mul_add(forward.y, z * forward.z));
        let distance = x.mul_add(x, y.mul_add(y, z * z)).sqrt();
        (depth.max(distance * SIDE_DEPTH) - radius).max(0.0) * at_unit_depth
    }
}

/// The rungs at which one renderer has drawn each slot of a scene.
#[derive(Default)]
pub(crate) struct LevelHistory {
    slots: Vec<RecentLevels>,
    frame: u32,
}

/// Several frames are kept, since each of several views may have its own rung, and its own frames.
#[derive(Clone, Copy, Default)]
struct RecentLevels {
    /// The frame that `latest` belongs to.
    frame: u32,
    /// A bit for each rung that was drawn in that frame.
    latest: Rungs,
    /// The rungs of the frames in which it was drawn before, from the newest on.
    earlier: [Rungs; 5],
    /// What was last found of the instance's proxies, which saves reading the instance.
    known: Option<KnownProxy>,
}

#[derive(Clone, Copy)]
struct KnownProxy {
    /// The low bits of the scene's revision at the instance's last change.
    changed_at: u32,
    allowed: Rung,
    found: Option<Rung>,
}

impl LevelHistory {
    pub fn begin_frame(&mut self) {
        self.frame = self.frame.wrapping_add(1);
    }

    /// Forgets the slots that are gone.
    pub fn truncate(&mut self, slot_count: usize) {
        self.slots.truncate(slot_count);
        shrink_if_sparse(&mut self.slots);
    }

    /// Covers `slot_count` slots, in parts of `part_length` for jobs to share.
    pub(super) fn parts(
        &mut self,
        slot_count: usize,
        part_length: usize,
    ) -> impl Iterator<Item = HistoryPart<'_>> {
        if slot_count > 0 {
            self.slots.resize(slot_count, RecentLevels::default());
        }
        let frame = self.frame;
        self.slots.chunks_mut(part_length).enumerate().map(move |(index, slots)| HistoryPart {
            slots,
            first_slot: index * part_length,
            frame,
        })
    }
}

/// The history of some consecutive slots.
#[derive(Default)]
pub(super) struct HistoryPart<'a> {
    slots: &'a mut [RecentLevels],
    first_slot: usize,
    frame: u32,
}

impl HistoryPart<'_> {
    /// The rung to draw, given the share of the model's size that is allowed. Within a frame, the same arguments
    /// always give the same.
    #[inline(always)]
    pub fn choose(&mut self, slot: usize, allowed: f32) -> Rung {
        let recent = &mut self.slots[slot - self.first_slot];
        if recent.frame != self.frame {
            let [a, b, c, d, _] = recent.earlier;
            *recent = RecentLevels {
                frame: self.frame,
                latest: 0,
                earlier: [recent.latest, a, b, c, d],
                ..*recent
            };
        }

        let [finest, coarsest] = [allowed * HYSTERESIS, allowed].map(Rung::within);
        let acceptable = coarsest.and_finer() & !(finest.bit() - 1);
        let recently_drawn = recent.earlier.iter().find_map(|rungs| Rung::last_of(rungs & acceptable));

        // With no rung to stay at, an instance that comes from finer ones stops at the first that will do.
        let comes_from_finer = (1..finest.bit()).contains(&recent.earlier[0]);
        let rung = recently_drawn.unwrap_or(if comes_from_finer { finest } else { coarsest });
        recent.latest |= rung.bit();
        rung
    }

    /// What `find` gives for a rung. It is asked again only once that or the instance has changed.
    #[inline(always)]
    pub fn proxy(
        &mut self,
        slot: usize,
        changed_at: u64,
        allowed: Rung,
        find: impl FnOnce() -> Option<Rung>,
    ) -> Option<Rung> {
        let known = &mut self.slots[slot - self.first_slot].known;
        let changed_at = changed_at as u32;
        match *known {
            Some(known) if known.changed_at == changed_at && known.allowed == allowed => known.found,
            _ => known.insert(KnownProxy { changed_at, allowed, found: find() }).found,
        }
    }
}
