//! A cache of poses: clips sampled at even times for a reduced rig, which all the instances that play them share.
//!
//! A table is baked eight frames at a time, as instances reach them. Frames that hardly differ are kept as one.

use super::segment::{Segment, Written};
use crate::anim::{Clip, Playhead};
use crate::handle::ClipId;
use crate::pose::{BatchPoser, LANES, PoseSource, Recipe, Reduction, Rig, Rows};
use crate::spare_memory::is_gone;
use foldhash::HashMap;
use slotmap::{DefaultKey, SlotMap};
use std::sync::{Arc, Weak};

/// A frame bakes at most this many blocks, so that a crowd of many clips causes no hitch. Those that must wait are posed.
const BLOCKS_IN_A_FRAME: usize = 512;

/// A table that no frame has drawn from for this long is freed.
const IDLE_FRAMES: u64 = 240;

const UNBAKED: u32 = u32::MAX;

pub(super) type TableId = DefaultKey;

/// How finely a reduced rig is sampled.
#[derive(Clone, Copy)]
pub(super) struct Fineness {
    pub frames_per_second: f32,
    /// How far skin may lie from where its own frame puts it, in model space.
    pub tolerance: f32,
}

#[derive(Clone, Copy)]
pub(super) struct TablePose {
    pub table: TableId,
    pub pose: u32,
    /// Of its palette.
    pub length: u32,
}

pub(super) struct Tables {
    tables: SlotMap<TableId, Table>,
    /// By the addresses of the reduction and the clip, which the weak references keep from being used again.
    ids: HashMap<[usize; 2], TableId>,
    budget: usize,
    bytes: usize,
    /// Whether the budget has refused something since the last frame began.
    is_full: bool,
    /// How many more blocks this frame may bake.
    allowance: usize,
    frame: u64,
    /// Working memory.
    recipes: [Recipe; LANES],
}

struct Table {
    reduction: Weak<Reduction>,
    /// `None` for the rest pose.
    clip: Option<(ClipId, Weak<Clip>)>,
    frames_per_second: f32,
    tolerance: f32,
    /// For each frame, its pose.
    frames: Vec<u32>,
    palettes: Vec<Rows>,
    /// For each pose.
    written: Vec<Written>,
    drawn_in: u64,
}

impl Table {
    fn bytes(&self) -> usize {
        size_of_val(self.frames.as_slice())
            + size_of_val(self.palettes.as_slice())
            + size_of_val(self.written.as_slice())
    }
}

impl Tables {
    pub fn new(budget: usize) -> Self {
        let (tables, ids, recipes) = Default::default();
        Self {
            tables,
            ids,
            budget,
            bytes: 0,
            is_full: false,
            allowance: BLOCKS_IN_A_FRAME,
            frame: 0,
            recipes,
        }
    }

    /// Frees the tables that are gone or idle, and if the budget is full, those that were least recently drawn.
    pub fn begin_frame(&mut self) {
        let mut oldest_kept = self.frame.saturating_sub(IDLE_FRAMES);
        if std::mem::take(&mut self.is_full) {
            let earlier =
                self.tables.values().map(|table| table.drawn_in).filter(|&frame| frame < self.frame);
            oldest_kept = earlier.min().map_or(oldest_kept, |least_recent| least_recent + 1);
        }
        self.ids.retain(|_, &mut id| {
            let table = &self.tables[id];
            let is_kept = table.drawn_in >= oldest_kept
                && !is_gone(&table.reduction)
                && !table.clip.as_ref().is_some_and(|(_, clip)| is_gone(clip));
            if !is_kept {
                self.bytes -= table.bytes();
                self.tables.remove(id);
            }
            is_kept
        });
        self.frame += 1;
        self.allowance = BLOCKS_IN_A_FRAME;
    }

    /// The table of a clip or of the rest pose, which stays for this frame. `None` if the budget has no room for it.
    pub fn find(
        &mut self,
        rig: &Rig,
        reduction: &Arc<Reduction>,
        clip: Option<ClipId>,
        fineness: Fineness,
    ) -> Option<TableId> {
        let played = clip.map(|clip| (clip, &rig.clips[clip.index()]));
        let key = [Arc::as_ptr(reduction) as usize, played.map_or(0, |(_, clip)| Arc::as_ptr(clip) as usize)];
        if let Some(&id) = self.ids.get(&key) {
            self.tables[id].drawn_in = self.frame;
            return Some(id);
        }

        let duration = played.map_or(0.0, |(_, clip)| clip.duration);
        let intervals = (duration * fineness.frames_per_second).ceil();
        let frame_count = (intervals as usize).saturating_add(1);
        self.spend(frame_count.saturating_mul(size_of::<u32>()))?;
        let id = self.tables.insert(Table {
            reduction: Arc::downgrade(reduction),
            clip: played.map(|(id, clip)| (id, Arc::downgrade(clip))),
            frames_per_second: if duration > 0.0 { intervals / duration } else { 0.0 },
            tolerance: fineness.tolerance,
            frames: vec![UNBAKED; frame_count],
            palettes: Vec::new(),
            written: Vec::new(),
            drawn_in: self.frame,
        });
        self.ids.insert(key, id);
        Some(id)
    }

    fn spend(&mut self, bytes: usize) -> Option<()> {
        let fits = bytes <= self.budget - self.bytes;
        self.is_full |= !fits;
        fits.then(|| self.bytes += bytes)
    }

    /// The pose of the frame that is nearest to `time`, if it is baked.
    #[inline(always)]
    pub fn baked_pose(&self, id: TableId, time: f32) -> Option<usize> {
        let table = &self.tables[id];
        Some(table.frames[table.frame_at(time)]).filter(|&pose| pose != UNBAKED).map(|pose| pose as usize)
    }

    #[inline(always)]
    pub fn palette(&self, TablePose { table, pose, length }: TablePose) -> &[Rows] {
        &self.tables[table].palettes[(pose * length) as usize..][..length as usize]
    }

    /// The address of a pose, which is written once to a page.
    #[inline(always)]
    pub fn share(&mut self, TablePose { table, pose, length }: TablePose, segment: &mut Segment) -> u32 {
        let Table { palettes, written, .. } = &mut self.tables[table];
        segment.share(
            &mut written[pose as usize],
            palettes[(pose * length) as usize..][..length as usize].as_flattened(),
        )
    }

    /// Bakes the block around `time`, and returns the pose there. `None` if the allowance or the budget is used up.
    #[cold]
    pub fn bake(
        &mut self,
        id: TableId,
        rig: &Rig,
        reduction: &Reduction,
        clip: Option<ClipId>,
        time: f32,
    ) -> Option<usize> {
        self.allowance = self.allowance.checked_sub(1)?;
        let length = reduction.palette_length();
        let pose_bytes = length * size_of::<Rows>() + size_of::<Written>();
        self.spend(LANES * pose_bytes)?;

        let table = &mut self.tables[id];
        let first = table.frame_at(time) / LANES * LANES;
        let count = LANES.min(table.frames.len() - first);
        for (recipe, frame) in self.recipes.iter_mut().zip(first..) {
            let held = |clip: ClipId| {
                let duration = rig.clip(clip).duration;
                Playhead::held(clip, duration, (frame as f32 / table.frames_per_second).min(duration), 1.0)
            };
            recipe.mixer.playheads.clear();
            recipe.mixer.playheads.extend(clip.map(held));
        }

        let poses_before = table.written.len();
        BatchPoser::with(rig, &reduction.joints, Some(reduction), |poser| {
            poser.pose(&self.recipes.each_ref().map(PoseSource::without_world)[..count]);
            let of_lane = |lane: usize| poser.palettes(lane..lane + 1);
            let stand_in = |lane: usize, stride: usize| (lane / stride * stride + stride / 2).min(count - 1);
            let is_close = |&stride: &usize| {
                (0..count).all(|lane| {
                    reduction.distance(of_lane(lane), of_lane(stand_in(lane, stride))) < table.tolerance
                })
            };
            let stride = [8, 4, 3, 2].into_iter().find(is_close).unwrap_or(1);
            for (frames, lane) in
                table.frames[first..first + count].chunks_mut(stride).zip((0..).step_by(stride))
            {
                frames.fill(table.written.len() as u32);
                table.written.push(Written::default());
                table.palettes.extend(reduction.whole_palette(of_lane(stand_in(lane, stride))));
            }
        });
        self.bytes -= (LANES - (table.written.len() - poses_before)) * pose_bytes;
        self.baked_pose(id, time)
    }
}

impl Table {
    #[inline(always)]
    fn frame_at(&self, time: f32) -> usize {
        ((time * self.frames_per_second + 0.5) as u32 as usize).min(self.frames.len() - 1)
    }
}
