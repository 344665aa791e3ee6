//! Finds a far instance's palette, or the joint that it sits on: in a table where one clip makes it, and else by posing.

use super::segment::Segment;
use super::tables::{Fineness, TableId, TablePose, Tables};
use crate::handle::{ClipId, JointId};
use crate::model::{Model, Rung};
use crate::pose::{BatchPoser, JobPool, LANES, Recipe, Reduction, Rows, run_jobs};
use crate::render::buckets::Buckets;
use crate::render::catch_up::queue::BatchKey;
use crate::render::pose::poser::{JOB_SIZE, pose_slots, prefetch_recipes};
use crate::scene::Scene;
use foldhash::HashMap;
use glam::Vec4;
use std::ops::Range;
use std::sync::Arc;

/// A table has enough frames for skin that moves by this many times its model's size in a second, within these rates.
const FAST_SPEED: f32 = 2.0;
const FRAMES_PER_SECOND: Range<f32> = 15.0..120.0;

/// The share of a rung's error that a table may use.
pub(super) const TOLERANCE_SHARE: f32 = 0.5;

/// Mixing matrices cuts the corner of a limb's arc, by its chord squared over eight times its length. This is that length, as a
/// share of the model's size.
const LIMB_SHARE: f32 = 0.25;

/// So many recipes are fetched at once, and then still lie in the cache.
const PREFETCHED: usize = 64;

pub(super) struct Palettes {
    pub tables: Tables,
    /// Those of this frame.
    rigs: Vec<FarRig>,
    joint_rigs: HashMap<(usize, JointId), u32>,
    /// For each rig, one for each of its clips and one for its rest pose.
    table_ids: Vec<Lookup>,
    asked: Vec<(Subject, Reader)>,
    /// Working memory: the same by what makes a quick batch, and then in order, and the part of them that is each run's.
    waiting: Buckets<(Run, BatchKey), Request>,
    requests: Vec<Request>,
    runs: Vec<(Run, Range<usize>)>,
}

struct FarRig {
    model: Model,
    reduction: Arc<Reduction>,
    fineness: Fineness,
    first_table_id: usize,
    clip_count: usize,
}

#[derive(Clone, Copy)]
enum Lookup {
    NotYet,
    Found(Option<TableId>),
}

/// Requests that one poser serves.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
struct Run {
    rig: u32,
    needs_all_joints: bool,
}

#[derive(Clone, Copy)]
struct Request {
    slot: u32,
    is_steady: bool,
    reader: Reader,
}

/// An instance, to be posed on one of the frame's rigs.
#[derive(Clone, Copy)]
pub(super) struct Subject {
    rig: u32,
    slot: u32,
    /// Whether anything but its own clips moves the joints of that rig.
    pub is_controlled: bool,
}

/// Who waits for a pose.
#[derive(Clone, Copy)]
pub(super) enum Reader {
    /// The instance itself.
    Skin,
    /// The instance at this slot, which it carries.
    Carried(u32),
}

/// A pose from tables: one, or the matrices of two mixed.
#[derive(Clone, Copy)]
pub(super) struct Shown {
    first: TablePose,
    second: Option<(TablePose, f32)>,
}

impl Palettes {
    pub fn new(table_bytes: usize) -> Self {
        let (rigs, joint_rigs, table_ids, asked, waiting, requests, runs) = Default::default();
        Self { tables: Tables::new(table_bytes), rigs, joint_rigs, table_ids, asked, waiting, requests, runs }
    }

    pub fn end_frame(&mut self) {
        self.rigs.clear();
        self.joint_rigs.clear();
        self.table_ids.clear();
        self.asked.clear();
    }

    /// Numbers the rig of a model's proxy for this frame.
    pub fn add_rig(&mut self, model: &Model, rung: Rung, reduction: &Arc<Reduction>) -> u32 {
        let fineness = Fineness {
            frames_per_second: (FAST_SPEED / rung.share())
                .clamp(FRAMES_PER_SECOND.start, FRAMES_PER_SECOND.end),
            tolerance: TOLERANCE_SHARE * rung.share() * model.prepared.size,
        };
        self.add(model, reduction, fineness)
    }

    /// The number of the rig whose palette is one joint of a model.
    #[inline]
    pub fn joint_rig(&mut self, model: &Model, joint: JointId) -> u32 {
        if let Some(&rig) = self.joint_rigs.get(&(model.address(), joint)) {
            return rig;
        }
        // What sits on a joint may be of any length, so every frame counts.
        let rig = self.add(
            model,
            model.reduction_to(joint),
            Fineness { frames_per_second: FRAMES_PER_SECOND.end, tolerance: 0.0 },
        );
        self.joint_rigs.insert((model.address(), joint), rig);
        rig
    }

    fn add(&mut self, model: &Model, reduction: &Arc<Reduction>, fineness: Fineness) -> u32 {
        let (first_table_id, clip_count) = (self.table_ids.len(), model.clips().len());
        self.table_ids.resize(first_table_id + clip_count + 1, Lookup::NotYet);
        self.rigs.push(FarRig {
            model: model.clone(),
            reduction: reduction.clone(),
            fineness,
            first_table_id,
            clip_count,
        });
        self.rigs.len() as u32 - 1
    }

    /// `known` is what the subject's `is_controlled` was, if the instance has not changed since.
    #[inline(always)]
    pub fn subject(&self, rig: u32, scene: &Scene, slot: usize, known: Option<bool>) -> Subject {
        let heeds = || self.rigs[rig as usize].reduction.heeds(scene.instances[slot].recipe.controls());
        Subject {
            rig,
            slot: slot as u32,
            is_controlled: scene.summaries[slot].is_controlled && known.unwrap_or_else(heeds),
        }
    }

    /// An instance's pose, if tables give it within `tolerance` in model space.
    #[inline(always)]
    pub fn in_tables(&mut self, subject: Subject, scene: &Scene, tolerance: f32) -> Option<Shown> {
        let (rig, slot) = (subject.rig, subject.slot as usize);
        if scene.frame_count() > 1 || subject.is_controlled {
            return None;
        }
        let alone = |first| Shown { first, second: None };
        if scene.summaries[slot].plays_nothing {
            return self.pose_at(rig, None, 0.0).map(alone);
        }
        let (playback, now) = (&scene.playbacks[slot], scene.clock.now());
        let first = self.pose_at(rig, Some(*playback.clips().first()?), playback.time(0, now))?;
        let Some(&second) = playback.clips().get(1) else { return Some(alone(first)) };
        let second = self.pose_at(rig, Some(second), playback.time(1, now))?;

        let FarRig { model, reduction, .. } = &self.rigs[rig as usize];
        let apart = reduction.distance(self.tables.palette(first), self.tables.palette(second));
        let weight = playback.second_weight;
        if apart * weight.min(1.0 - weight) <= tolerance {
            return Some(alone(if weight < 0.5 { first } else { second }));
        }
        let cut_corner = weight * (1.0 - weight) * apart * apart / (2.0 * LIMB_SHARE * model.prepared.size);
        (cut_corner <= tolerance / TOLERANCE_SHARE).then_some(Shown { first, second: Some((second, weight)) })
    }

    #[inline(always)]
    pub fn first_bone(&self, shown: Shown) -> Rows {
        let first = &self.tables.palette(shown.first)[0];
        let Some((second, weight)) = shown.second else { return *first };
        let second = &self.tables.palette(second)[0];
        std::array::from_fn(|row| Vec4::from(first[row]).lerp(second[row].into(), weight).into())
    }

    /// Returns the pose's address. One that is not mixed is written once for all who show it.
    #[inline(always)]
    pub fn write(&mut self, shown: Shown, segment: &mut Segment) -> u32 {
        let Some((second, weight)) = shown.second else { return self.tables.share(shown.first, segment) };
        let [first, second] = [shown.first, second].map(|pose| self.tables.palette(pose).as_flattened());
        let address = segment.push(first);
        for (row, &towards) in segment.at(address).iter_mut().zip(second) {
            *row = Vec4::from(*row).lerp(towards.into(), weight).into();
        }
        address
    }

    #[inline(always)]
    fn pose_at(&mut self, rig: u32, clip: Option<ClipId>, time: f32) -> Option<TablePose> {
        let FarRig { model, reduction, fineness, first_table_id, clip_count } = &self.rigs[rig as usize];
        let lookup = &mut self.table_ids[first_table_id + clip.map_or(*clip_count, ClipId::index)];
        if let Lookup::NotYet = lookup {
            *lookup = Lookup::Found(self.tables.find(&model.rig(), reduction, clip, *fineness));
        }
        let Lookup::Found(Some(table)) = *lookup else { return None };
        let length = reduction.palette_length() as u32;
        let pose = self
            .tables
            .baked_pose(table, time)
            .or_else(|| self.tables.bake(table, &model.rig(), reduction, clip, time))?;
        Some(TablePose { table, pose: pose as u32, length })
    }

    /// Asks for an instance to be posed, and keeps room for the result.
    #[inline]
    pub fn request(&mut self, subject: Subject, reader: Reader, scene: &Scene, segment: &mut Segment) {
        segment.promise(3 * self.rigs[subject.rig as usize].reduction.palette_length() * scene.frame_count());
        self.asked.push((subject, reader));
    }

    /// Turns what was asked for into runs of requests.
    fn sort(&mut self, scene: &mut Scene) {
        let has_history = scene.frame_count() > 1;
        let is_steady = |subject: &Subject, scene: &Scene| {
            !has_history
                && !subject.is_controlled
                && !scene.playbacks[subject.slot as usize].clips().is_empty()
        };
        for asked in self.asked.chunks(PREFETCHED) {
            prefetch_recipes(
                scene,
                asked
                    .iter()
                    .filter(|(subject, _)| !is_steady(subject, scene))
                    .map(|(subject, _)| subject.slot),
            );
            for &(subject @ Subject { rig, slot, .. }, reader) in asked {
                let is_steady = is_steady(&subject, scene);
                let (needs_all_joints, batch) = if is_steady {
                    (false, BatchKey::of_steady(&scene.playbacks[slot as usize]))
                } else {
                    let instance = scene.catch_up(slot as usize);
                    let needs_all = |recipe: &Recipe| {
                        self.rigs[rig as usize].reduction.needs_all_joints(recipe.controls())
                    };
                    (
                        needs_all(&instance.recipe)
                            || (has_history && needs_all(instance.previous_pose_source().recipe)),
                        BatchKey::of_recipe(&instance.recipe),
                    )
                };
                self.waiting
                    .push((Run { rig, needs_all_joints }, batch), Request { slot, is_steady, reader });
            }
        }
        self.asked.clear();

        self.requests.clear();
        self.runs.clear();
        for ((run, _), requests) in self.waiting.sorted() {
            let start = self.requests.len();
            self.requests.extend(requests);
            match self.runs.last_mut() {
                Some((last, range)) if *last == run => range.end = self.requests.len(),
                _ => self.runs.push((run, start..self.requests.len())),
            }
        }
        self.waiting.clear();
    }

    /// Poses what has been asked for into the segment, and tells `deliver` each slot, its reader and the address.
    pub fn pose(
        &mut self,
        scene: &mut Scene,
        pool: Option<&dyn JobPool>,
        segment: &mut Segment,
        mut deliver: impl FnMut(&Scene, &mut Segment, usize, Reader, u32),
    ) {
        self.sort(scene);
        let scene = &*scene;

        let rows_of =
            |run: &Run| self.rigs[run.rig as usize].reduction.palette_length() * scene.frame_count();
        let mut address = segment.next_address();
        let row_count: usize = self.runs.iter().map(|(run, range)| rows_of(run) * range.len()).sum();
        segment.texels.resize(segment.texels.len() + 3 * row_count, Default::default());

        let mut rows: &mut [Rows] = segment.at(address).as_chunks_mut().0;
        let mut jobs = self.runs.iter().flat_map(|(run, range)| {
            self.requests[range.clone()].chunks(JOB_SIZE).map(move |requests| (run, requests))
        });
        let next_job = || {
            let (run, requests) = jobs.next()?;
            Some((run, requests, rows.split_off_mut(..rows_of(run) * requests.len())?))
        };
        run_jobs(pool, self.requests.len().div_ceil(JOB_SIZE), next_job, |(run, requests, rows)| {
            self.rigs[run.rig as usize].pose(scene, run.needs_all_joints, requests, rows);
        });

        for (run, range) in &self.runs {
            for request in &self.requests[range.clone()] {
                deliver(scene, segment, request.slot as usize, request.reader, address);
                address += 3 * rows_of(run) as u32;
            }
        }
    }
}

impl FarRig {
    fn pose(&self, scene: &Scene, needs_all_joints: bool, requests: &[Request], rows: &mut [Rows]) {
        let rig = self.model.rig();
        let joints = if needs_all_joints { &rig.layout.all_joints } else { &self.reduction.joints };
        let mut palettes = rows.chunks_mut(self.reduction.palette_length());
        let mut steady_recipes = Default::default();
        BatchPoser::with(&rig, joints, Some(&self.reduction), |poser| {
            for batch in requests.chunks(LANES / scene.frame_count()) {
                pose_slots(
                    poser,
                    scene,
                    batch.iter().map(|request| (request.slot, request.is_steady)),
                    &mut steady_recipes,
                );
                for (lane, palette) in (0..batch.len() * scene.frame_count()).zip(&mut palettes) {
                    for (row, posed) in
                        palette.iter_mut().zip(self.reduction.whole_palette(poser.palettes(lane..lane + 1)))
                    {
                        *row = posed;
                    }
                }
            }
        });
    }
}
