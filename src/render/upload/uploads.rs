//! What a frame has uploaded so far.

use super::layout::{Purpose, UploadGroup, UploadKind};
use super::streams::Streams;
use crate::deform::Effect;
use crate::error::Result;
use crate::gl::{Gl, Ring};
use crate::render::config::Config;
use crate::render::posing::results::PoseOutline;
use crate::render::resources::geometry::Geometry;
use foldhash::HashMap;
use glam::Vec3;
use std::sync::Arc;

pub(crate) struct Uploads {
    pub ring: Ring,
    pub streams: Streams,
    pub groups: Vec<UploadGroup>,
    group_numbers: HashMap<GroupKey, u32>,
    /// The group that was last asked for. Neighbours in a crowd mostly share theirs.
    last_group: Option<(GroupKey, u32)>,
    pub instances: Vec<UploadedInstance>,
}

/// An [`UploadKind`] by addresses, which the group keeps from being used again.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct GroupKey {
    model: usize,
    /// The address of the effect's GLSL, or 0 for an effect that has none.
    effect: Option<usize>,
    purpose: Purpose,
    frame_count: u8,
}

/// Where one instance's data went, and what listing needs to know of it.
#[derive(Clone, Copy)]
pub(crate) struct UploadedInstance {
    /// The group that it is drawn with.
    pub group: u32,
    pub page: u32,
    /// Texel offsets in the page.
    pub record: u32,
    pub palette: u32,
    /// Into the frame's uniform palettes.
    pub uniform_palette: u32,
    /// Into the frame's section poses.
    pub first_section: u32,
    /// Its place in the skin cache, if it is drawn from there.
    pub first_cached_vertex: Option<u32>,
    pub outline: PoseOutline,
    /// The origin of its model space, in the world.
    pub position: Vec3,
    /// Whether its world transform turns it inside out.
    pub is_mirrored: bool,
    /// Whether it must be drawn section by section in every pass.
    pub is_split: bool,
    /// Whether any draw has shown it.
    pub is_shown: bool,
}

impl Uploads {
    pub fn new(gl: &Gl, config: &Config) -> Result<Self> {
        Ok(Self {
            ring: Ring::new(gl, config.upload, config.ring_size)?,
            streams: Streams::new(gl, config.upload),
            groups: Vec::new(),
            group_numbers: HashMap::default(),
            last_group: None,
            instances: Vec::new(),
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
        self.ring.release(gl);
        self.groups.clear();
        self.group_numbers.clear();
        self.last_group = None;
        self.instances.clear();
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
            purpose: kind.purpose,
            frame_count: kind.frame_count as u8,
        };
        if let Some((last_key, number)) = self.last_group
            && last_key == key
        {
            return Ok(number);
        }

        if !self.group_numbers.contains_key(&key) {
            let group = UploadGroup::new(gl, config, geometry, &self.streams, kind)?;
            self.group_numbers.insert(key, self.groups.len() as u32);
            self.groups.push(group);
        }
        let number = self.group_numbers[&key];
        self.last_group = Some((key, number));
        Ok(number)
    }

    pub fn destroy(self, gl: &Gl) {
        self.streams.destroy(gl);
        self.ring.destroy(gl);
    }
}
