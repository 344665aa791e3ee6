//! The cull stage: finds what a view may see, and in how much detail, before anything is posed.

use super::lod::{
    HistoryPart, LevelHistory, Shortcut, ShortcutChooser, Shortcuts, Unprepared, animation_budget,
};
use super::view::{Frustum, View};
use crate::error::Result;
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
    pub shortcut: Shortcut,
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
}

#[derive(Default)]
struct VisiblePart {
    visible: Vec<VisibleInstance>,
    /// Those that cannot be decided without changing the scene or the shortcuts.
    deferred: Vec<Candidate>,
}

impl VisibleSet {
    fn reset(&mut self, part_count: usize) -> &mut [VisiblePart] {
        self.part_count = part_count;
        if self.parts.len() < part_count {
            self.parts.resize_with(part_count, VisiblePart::default);
        }
        for part in &mut self.parts {
            part.visible.clear();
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
}

impl Culler<'_> {
    /// Replaces `visible` with what the view may see of a refreshed scene.
    pub fn cull(
        &self,
        scene: &mut Scene,
        shortcuts: &mut impl Shortcuts,
        levels: &mut LevelHistory,
        visible: &mut VisibleSet,
    ) {
        let frustum = Frustum::new(self.view);
        let job_count = scene.spheres.blocks.len().div_ceil(JOB_BLOCKS);
        let parts = visible.reset(job_count);
        let history_length = if self.view.lod.is_some() { scene.instances.len() } else { 0 };

        let Self { view, materials, pool } = *self;
        let mut histories = levels.parts(history_length, JOB_BLOCKS * LANES);
        let mut jobs = parts.iter_mut().enumerate();
        let next_job = || Some((jobs.next()?, histories.next().unwrap_or_default()));
        run_jobs(pool, job_count, next_job, |((index, part), mut history)| {
            let mut judge = Judge { view, materials, frustum: &frustum, scene, chooser: shortcuts.chooser() };
            dispatch!(Level::new(), simd => judge.scan(simd, index * JOB_BLOCKS, &mut history, part));
        });
        drop(histories);

        let mut history = levels.parts(history_length, usize::MAX).next().unwrap_or_default();
        for part in parts {
            for &candidate in &part.deferred {
                let slot = candidate.slot as usize;
                scene.catch_up(slot);
                let mut verdict = self.judge(&frustum, scene, shortcuts).decide(candidate, &mut history);
                if verdict.is_err() {
                    shortcuts.prepare(scene, slot);
                    verdict = self.judge(&frustum, scene, shortcuts).decide(candidate, &mut history);
                }
                match verdict {
                    Ok(Some(instance)) => part.visible.push(instance),
                    Ok(None) => {}
                    // What could not be prepared is drawn in full detail.
                    Err(Unprepared) => part.visible.push(VisibleInstance::unculled(slot)),
                }
            }
        }
    }

    fn judge<'a>(
        &'a self,
        frustum: &'a Frustum,
        scene: &'a Scene,
        shortcuts: &'a impl Shortcuts,
    ) -> Judge<'a, impl ShortcutChooser> {
        Judge { view: self.view, materials: self.materials, frustum, scene, chooser: shortcuts.chooser() }
    }
}

/// Decides on instances without changing the scene, so that jobs can share it.
struct Judge<'a, Chooser> {
    view: &'a View,
    materials: WantedMaterials,
    frustum: &'a Frustum,
    scene: &'a Scene,
    chooser: Chooser,
}

impl<Chooser: ShortcutChooser> Judge<'_, Chooser> {
    /// Tests the spheres of one job eight at a time, and judges those that reach into the view.
    #[inline(always)]
    fn scan<S: Simd>(
        &mut self,
        simd: S,
        first_block: usize,
        history: &mut HistoryPart,
        part: &mut VisiblePart,
    ) {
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
                match self.decide(candidate, history) {
                    Ok(Some(instance)) => part.visible.push(instance),
                    Ok(None) => {}
                    Err(Unprepared) => part.deferred.push(candidate),
                }
            }
        }
    }

    /// `None` if the instance cannot be seen after all.
    #[inline(always)]
    fn decide(
        &mut self,
        candidate: Candidate,
        history: &mut HistoryPart,
    ) -> Result<Option<VisibleInstance>, Unprepared> {
        let Candidate { slot, depth, is_inside, .. } = candidate;
        let index = slot as usize;
        let summary = &self.scene.summaries[index];
        let has_materials = match self.materials {
            WantedMaterials::Any => true,
            WantedMaterials::Opaque => summary.model.prepared.has_opaque,
            WantedMaterials::Blended => summary.model.prepared.has_blended,
        };
        if summary.layer_mask & self.view.layer_mask == 0 || !has_materials {
            return Ok(None);
        }
        if !is_inside && !summary.is_attached && !self.sees_lasting_box(index)? {
            return Ok(None);
        }

        let mut visible = VisibleInstance {
            slot,
            depth,
            is_inside,
            hides_parts: summary.hides_parts,
            level: 0,
            shortcut: Shortcut::None,
        };
        if self.view.lod.is_some() {
            let levels = &summary.model.asset().levels;
            let allowed = candidate.allowed_error / summary.stretch;
            let chosen = self.chooser.choose(self.scene, index, animation_budget(levels, allowed))?;
            visible.shortcut = chosen.shortcut;
            visible.level = history.choose(index, &levels.errors, allowed - chosen.error);
        }
        Ok(Some(visible))
    }

    /// A closer test for an instance whose sphere lies on the edge of the view.
    fn sees_lasting_box(&self, slot: usize) -> Result<bool, Unprepared> {
        let instance = &self.scene.instances[slot];
        // A fade that has ended meanwhile leaves a tighter bound.
        if instance.recipe.is_fading() && instance.synced != self.scene.clock.now() {
            return Err(Unprepared);
        }
        Ok(instance.lasting_box().is_none_or(|bounds| self.frustum.sees(&bounds, &instance.world)))
    }
}

#[inline(always)]
fn distance_to<S: Simd>(plane: Vec4, [x, y, z]: [f32x8<S>; 3]) -> f32x8<S> {
    x.mul_add(plane.x, y.mul_add(plane.y, z.mul_add(plane.z, plane.w)))
}
