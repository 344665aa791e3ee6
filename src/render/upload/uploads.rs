//! What a frame has uploaded so far.

use super::layout::{Layout, Purpose, Streams, UploadGroup, UploadKind};
use crate::deform::Effect;
use crate::error::Result;
use crate::gl::{Gl, Ring, Span};
use crate::render::buckets::Numbering;
use crate::render::config::Config;
use crate::render::pose::results::ResultOffsets;
use crate::render::resources::geometry::Geometry;

use std::sync::Arc;

pub(crate) struct Uploads {
    pub ring: Ring,
    pub streams: Streams,
    pub groups: Vec<UploadGroup>,
    group_numbers: Numbering<GroupKey>,
    pub chunks: Vec<Chunk>,
}

/// An [`UploadKind`] by addresses, which the group keeps from being used again.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct GroupKey {
    model: usize,
    /// The address of the effect's GLSL, or 0 for an effect that has none.
    effect: Option<usize>,
    outfit: Option<usize>,
    purpose: Purpose,

    has_colors: bool,
    frame_count: usize,
}

/// Instances of one group that share one span of a stream: all their records, then all their palettes.
pub(crate) struct Chunk {
    pub group: u32,
    /// The group that they are drawn with.
    pub drawn_group: u32,
    pub layout: Layout,
    pub records: Span,
    pub first_palette: usize,
    /// Where their results begin in the frame's poses.
    pub first_results: ResultOffsets,
}

/// One instance among the frame's uploads.
#[derive(Clone, Copy, Default)]
pub(crate) struct UploadId {
    pub chunk: u32,
    /// Among the chunk's instances.
    pub index: u32,
}

impl Chunk {
    /// The texel at which an instance's record begins.
    #[inline]
    pub fn record(&self, index: u32) -> u32 {
        self.records.start as u32 + index * self.layout.record_texels() as u32
    }

    /// The texel at which an instance's palette begins.
    #[inline]
    pub fn palette(&self, index: u32) -> u32 {
        self.first_palette as u32 + index * self.layout.palette_texels() as u32
    }
}

impl Uploads {
    pub fn new(gl: &Gl, config: &Config) -> Result<Self> {
        Ok(Self {
            ring: Ring::new(gl, config.upload, config.ring_size)?,
            streams: Streams::new(gl, config.upload),
            groups: Vec::new(),
            group_numbers: Numbering::default(),
            chunks: Vec::new(),
        })
    }

    /// Takes a slot of the ring. Returns whether that meant waiting for the GPU.
    pub fn begin_frame(&mut self, gl: &Gl) -> Result<bool> {
        // In case the last frame was leaked instead of dropped.
        self.end_frame(gl);
        let stalled = self.ring.acquire(gl)?;
        self.streams.begin_frame(&self.ring);
        Ok(stalled)
    }

    /// Fences the slot, and lets go of the frame's models.
    pub fn end_frame(&mut self, gl: &Gl) {
        self.ring.release(gl, self.streams.bytes_held());
        self.groups.clear();
        self.group_numbers.clear();
        self.chunks.clear();
    }

    /// The index of a kind's group, which is made if this frame has none yet.
    #[inline]
    pub fn group_of(
        &mut self,
        gl: &Gl,
        config: &Config,
        geometry: &mut Geometry,
        kind: UploadKind,
    ) -> Result<u32> {
        let glsl_address =
            |effect: &Effect| effect.glsl.as_ref().map_or(0, |glsl| Arc::as_ptr(glsl) as usize);
        let key = GroupKey {
            model: kind.model.address(),
            effect: kind.effect.map(glsl_address),
            outfit: kind.outfit.map(|outfit| Arc::as_ptr(outfit) as usize),
            purpose: kind.purpose,

            has_colors: kind.has_colors,
            frame_count: kind.frame_count,
        };
        if let Some(number) = self.group_numbers.get(key) {
            return Ok(number as u32);
        }
        self.groups.push(UploadGroup::new(gl, config, geometry, &self.streams, kind)?);
        Ok(self.group_numbers.add(key) as u32)
    }

    #[inline]
    pub fn chunk(&self, upload: UploadId) -> &Chunk {
        &self.chunks[upload.chunk as usize]
    }

    pub fn destroy(mut self, gl: &Gl) {
        self.streams.release_pages(gl);
        self.ring.destroy(gl);
    }
}
