//! What a frame knows of its far crowd.

use super::palettes::Palettes;
use super::segment::{Segment, Written};

use crate::model::{Cut, Rung};
use crate::render::list::draw_key::DrawKey;
use foldhash::HashMap;
use glam::Vec4;

pub(crate) struct FarCrowd {
    pub(super) palettes: Palettes,
    pub(super) segment: Segment,
    pub(super) kinds: Vec<Kind>,
    pub(super) kind_numbers: HashMap<KindKey, u32>,
    pub draws: Vec<FarDraw>,
}

/// Where a slot was last placed.
#[derive(Clone, Copy, Default)]
pub(crate) struct Place {
    /// The scene's revision at the time.
    pub revision: u64,
    /// The texels of its record, its palette and its paint.
    pub address: [u32; 3],
    /// Among the frame's draws.
    pub draw: u32,
    pub rung: Rung,
    /// Whether controls move the joints of its proxy, and whether they move the joint that it sits on.
    pub is_controlled: [bool; 2],
    /// The last of the renderer's frames of the scene in which it was placed.
    pub frame: u32,
}

/// The model's address, and the rest of what tells kinds apart as bits.
pub(super) type KindKey = (usize, u32);

/// The instances of one model that show one proxy.
pub(super) struct Kind {
    /// Among the frame's upload groups.
    pub group: u32,
    pub cut: Cut,
    /// Among the frame's palettes, if the model has bones.
    pub rig: Option<u32>,
    /// How far tables may be off, in model space.
    pub tolerance: f32,
    /// The most that one of them adds to a segment.
    pub most_texels: usize,
    /// By whether they are mirrored, the draw and the segment's serial number for which that holds.
    pub draws: [Option<(u32, u32)>; 2],
    /// The start of the paint that was last written, as the host gave it. Neighbours in a crowd are mostly painted alike.
    pub paint: [Vec4; 5],
    pub paint_written: Written,
}

/// The instances of one kind that lie on one page and have one winding.
#[derive(Clone, Copy)]
pub(crate) struct FarDraw {
    pub key: DrawKey,
    pub cut: Cut,
    /// The draw list has a bucket for each section of its proxy.
    pub first_bucket: usize,
    pub section_count: usize,
}

impl FarCrowd {
    pub fn new(table_bytes: usize) -> Self {
        let (segment, kinds, kind_numbers, draws) = Default::default();
        Self { palettes: Palettes::new(table_bytes), segment, kinds, kind_numbers, draws }
    }

    pub fn begin_frame(&mut self) {
        self.end_frame();
        self.palettes.tables.begin_frame();
    }

    /// Lets go of the frame's models, and of all that it has written.
    pub fn end_frame(&mut self) {
        self.palettes.end_frame();
        self.segment.begin_frame();
        self.kinds.clear();
        self.kind_numbers.clear();
        self.draws.clear();
    }
}
