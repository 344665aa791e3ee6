//! The cull stage: finds what a view may see, and in how much detail, before anything is posed.

use super::lod::{HistoryPart, LevelHistory};
use super::view::{Frustum, View};
use crate::model::{Asset, Rung};

use crate::pose::{JobPool, LANES, run_jobs};
use crate::scene::Scene;
use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f32x8};
use glam::Vec4;

/// Blocks of spheres that one job culls.
const JOB_BLOCKS: usize = 512;

/// An instance that a view may see.
#[derive(Clone, Copy, Default)]
pub(crate) struct VisibleInstance {
    pub slot: u32,
    /// How far its sphere's centre lies from the eye, along the view.
    pub depth: f32,
    /// The level of detail of its mesh; 0 is the full mesh.
    pub level: u8,

    /// Whether it lies wholly within the view, so that its posed box need not be tested.
    pub is_inside: bool,
    pub hides_parts: bool,
}

impl VisibleInstance {
    /// An instance that is wanted in full, whatever any view sees.
    pub fn unculled(slot: usize) -> Self {
        Self { slot: slot as u32, ..Self::default() }
    }
}

/// An instance that a view may see, and that is small enough there to be drawn as a proxy.
#[derive(Clone, Copy)]
pub(crate) struct FarInstance {
    pub slot: u32,
    pub rung: Rung,
}

/// An instance whose sphere reaches into the view.
#[derive(Clone, Copy)]
struct Candidate {
    slot: u32,
    depth: f32,
    /// The error that the view allows there, in world units.
    allowed_error: f32,
    is_inside: bool,
}

/// The output of the cull stage, in the parts that its jobs have made.
#[derive(Default)]
pub(crate) struct VisibleSet {
    /// Longer than `part_count` after a larger scene, to keep the memory.
    parts: Vec<VisiblePart>,
    part_count: usize,
    /// What the parts' `near` were found for: a view with levels of detail, a scene and its edits.
    near_of: Option<(View, u32, u64)>,
}

#[derive(Default)]
struct VisiblePart {
    visible: Vec<VisibleInstance>,
    far: Vec<FarInstance>,
    /// All that are not far, whatever their materials. The further passes of a view need to judge only these.
    near: Vec<Candidate>,
    /// Those that must catch up with the clock before they can be judged.
    deferred: Vec<Candidate>,
}

impl VisibleSet {
    fn reset(&mut self, part_count: usize) -> &mut [VisiblePart] {
        self.part_count = part_count;
        self.near_of = None;
        if self.parts.len() < part_count {
            self.parts.resize_with(part_count, VisiblePart::default);
        }
        for part in &mut self.parts {
            part.visible.clear();
            part.far.clear();
            part.deferred.clear();
        }
        &mut self.parts[..part_count]
    }

    /// Becomes the instances at `slots`, whatever any view sees.
    pub fn select(&mut self, slots: &[usize]) {
        self.reset(1)[0].visible.extend(slots.iter().map(|&slot| VisibleInstance::unculled(slot)));
    }

    /// The instances, some at a time, and roughly in the order of their slots.
    pub fn parts(&self) -> impl Iterator<Item = &[VisibleInstance]> {
        self.parts[..self.part_count].iter().map(|part| part.visible.as_slice())
    }

    /// The same for the far ones.
    pub fn far_parts(&self) -> impl Iterator<Item = &[FarInstance]> {
        self.parts[..self.part_count].iter().map(|part| part.far.as_slice())
    }
}

/// The input of the cull stage.
pub(crate) struct Culler<'a> {
    pub view: &'a View,
    /// Instances of other models are passed over.
    pub materials: WantedMaterials,
    pub pool: Option<&'a dyn JobPool>,
}

#[derive(Clone, Copy)]
pub(crate) enum WantedMaterials {
    Any,
    Opaque,
    Blended,
    Outlined,
}

impl Culler<'_> {
    /// Replaces `visible` with what the view may see of a refreshed scene.
    pub fn cull(&self, scene: &mut Scene, levels: &mut LevelHistory, visible: &mut VisibleSet) {
        let frustum = Frustum::new(self.view);
        let job_count = scene.spheres.blocks.len().div_ceil(JOB_BLOCKS);
        let found_for = Some((*self.view, scene.number, scene.edits)).filter(|_| self.view.lod.is_some());
        let wants_proxies = matches!(self.materials, WantedMaterials::Any | WantedMaterials::Opaque);
        let knows_near = !wants_proxies && found_for.is_some() && visible.near_of == found_for;
        visible.reset(job_count);
        visible.near_of = found_for.filter(|_| wants_proxies || knows_near);
        let parts = &mut visible.parts[..job_count];
        let history_length = if self.view.lod.is_some() { scene.instances.len() } else { 0 };

        let Self { view, materials, pool } = *self;
        let mut histories = levels.parts(history_length, JOB_BLOCKS * LANES);
        let mut jobs = parts.iter_mut().enumerate();
        let next_job = || Some((jobs.next()?, histories.next().unwrap_or_default()));
        run_jobs(pool, job_count, next_job, |((index, part), mut history)| {
            let judge = Judge { view, materials, frustum: &frustum, scene };
            if knows_near {
                for index in 0..part.near.len() {
                    judge.decide(part.near[index], &mut history, part);
                }
            } else {
                part.near.clear();
                dispatch!(Level::new(), simd => judge.scan(simd, index * JOB_BLOCKS, &mut history, part));
            }
        });
        drop(histories);

        let mut history = levels.parts(history_length, usize::MAX).next().unwrap_or_default();
        for part in parts {
            for index in 0..part.deferred.len() {
                let candidate = part.deferred[index];
                scene.catch_up(candidate.slot as usize);
                Judge { view, materials, frustum: &frustum, scene }.decide(candidate, &mut history, part);
            }
        }
    }
}

/// Decides on instances without changing the scene, so that jobs can share it.
struct Judge<'a> {
    view: &'a View,
    materials: WantedMaterials,
    frustum: &'a Frustum,
    scene: &'a Scene,
}

impl Judge<'_> {
    /// Tests the spheres of one job eight at a time, and judges those that reach into the view.
    #[inline(always)]
    fn scan<S: Simd>(&self, simd: S, first_block: usize, history: &mut HistoryPart, part: &mut VisiblePart) {
        let blocks = self.scene.spheres.blocks[first_block..].iter().take(JOB_BLOCKS);
        for (block, first_slot) in blocks.zip(((first_block * LANES) as u32..).step_by(LANES)) {
            let center = [
                f32x8::load_array_ref(simd, &block.x),
                f32x8::load_array_ref(simd, &block.y),
                f32x8::load_array_ref(simd, &block.z),
            ];
            let radius = f32x8::load_array_ref(simd, &block.radius);

            // How far each centre is inside the nearest plane.
            let mut clearance = f32x8::splat(simd, f32::MAX);
            for plane in self.frustum.planes {
                clearance = clearance.min(distance_to(plane, center));
            }
            let mut seen_lanes = clearance.simd_ge(-radius).to_bitmask();
            if seen_lanes == 0 {
                continue;
            }

            let inside_lanes = clearance.simd_ge(radius).to_bitmask();
            let depths = distance_to(self.frustum.eye_plane, center).to_array();
            let allowed_errors = match &self.view.lod {
                Some(lod) => lod.allowed_errors(center, radius).to_array(),
                None => [0.0; LANES],
            };
            while seen_lanes != 0 {
                let lane = seen_lanes.trailing_zeros() as usize % LANES;
                seen_lanes &= seen_lanes - 1;
                let candidate = Candidate {
                    slot: first_slot + lane as u32,
                    depth: depths[lane],
                    allowed_error: allowed_errors[lane],
                    is_inside: inside_lanes & (1 << lane) != 0,
                };
                if self.decide(candidate, history, part) && self.view.lod.is_some() {
                    part.near.push(candidate);
                }
            }
        }
    }

    /// Adds an instance to one of the lists of `part`, unless it cannot be seen after all. Returns whether it is near.
    #[inline(always)]
    fn decide(&self, candidate: Candidate, history: &mut HistoryPart, part: &mut VisiblePart) -> bool {
        let Candidate { slot, depth, is_inside, .. } = candidate;
        let index = slot as usize;
        let summary = &self.scene.summaries[index];
        let prepared = &summary.model.prepared;
        // A proxy is opaque, whatever it stands for.
        let (wants_meshes, wants_proxy) = match self.materials {
            WantedMaterials::Any => (true, true),
            WantedMaterials::Opaque => (prepared.has_opaque, true),
            WantedMaterials::Blended => (prepared.has_blended, false),
            WantedMaterials::Outlined => (prepared.has_outlines, false),
        };
        if summary.layer_mask & self.view.layer_mask == 0 || !(wants_meshes || wants_proxy) {
            return false;
        }

        let mut rung = Rung::default();
        if let Some(lod) = &self.view.lod {
            rung = history.choose(index, candidate.allowed_error / (summary.stretch * prepared.size));
            if lod.has_proxies
                && rung >= Rung::FIRST_FAR
                && let Some(rung) =
                    history.proxy(index, summary.changed_at, rung, || self.proxy_within(index, rung))
            {
                if wants_proxy {
                    part.far.push(FarInstance { slot, rung });
                }
                return false;
            }
        }

        if wants_meshes && !is_inside && !summary.is_attached {
            let instance = &self.scene.instances[index];
            // A fade that has ended meanwhile leaves a tighter bound.
            if instance.recipe.is_fading() && instance.synced != self.scene.clock.now() {
                part.deferred.push(candidate);
                return true;
            }
            if instance.lasting_box().is_some_and(|bounds| !self.frustum.sees(&bounds, &instance.world)) {
                return true;
            }
        }
        if wants_meshes {
            let level = summary.model.level_at(rung);
            part.visible.push(VisibleInstance {
                slot,
                depth,
                level,
                is_inside,
                hides_parts: summary.hides_parts,
            });
        }
        true
    }

    /// The coarsest rung up to `allowed` whose proxy is true to an instance.
    fn proxy_within(&self, slot: usize, allowed: Rung) -> Option<Rung> {
        let summary = &self.scene.summaries[slot];
        if !summary.suits_proxy || summary.is_nested {
            return None;
        }
        let fidelity = summary.model.fidelity()?;
        let Asset { skeleton, clips, .. } = summary.model.asset();
        let steady = if summary.plays_nothing { &[] } else { self.scene.playbacks[slot].clips() };
        let rungs = if summary.is_controlled || (steady.is_empty() && !summary.plays_nothing) {
            fidelity.of_recipe(skeleton, clips, &self.scene.instances[slot].recipe)
        } else {
            steady.iter().fold(Rung::ALL_FAR, |rungs, &clip| rungs & fidelity.of_clip(skeleton, clips, clip))
        };
        let rungs = Some(rungs & allowed.and_finer()).filter(|&rungs| rungs != 0)?;
        Rung::last_of(rungs & summary.model.proxies(summary.cut)?.rungs)
    }
}

#[inline(always)]
fn distance_to<S: Simd>(plane: Vec4, [x, y, z]: [f32x8<S>; 3]) -> f32x8<S> {
    x.mul_add(plane.x, y.mul_add(plane.y, z.mul_add(plane.z, plane.w)))
}
