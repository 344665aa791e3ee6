//! The skin cache: one buffer of vertices that were deformed beforehand, for the static program to draw.

use super::compute::ComputePool;
use super::feedback::Feedback;
use super::leases::{Leased, Leases, Writer};
use super::vertex::{CacheView, CachedVertex, VERTEX_BYTES};
use crate::deform::Deformed;
use crate::error::{Error, ErrorKind, Result};
use crate::gl::{Buffer, Gl, Receipts, TextureObject};
use crate::render::config::{BoneStorage, Config, SkinMethod};
use crate::render::list::draw_list::Drawn;
use crate::render::stats::FrameStats;
use crate::render::upload::layout::Purpose;
use crate::scene::Instance;
use crate::spare_memory::is_gone;
use glam::{Vec3, Vec4};

#[derive(Default)]
pub(crate) struct SkinCache {
    pub leases: Leases,
    pub pool: ComputePool,
    /// The instances whose palettes are uploaded, and whose cached vertices the GPU is yet to write.
    pub stale: Vec<Drawn>,
    pub feedback: Feedback,
    pub receipts: Receipts,
    texture: Option<CacheTexture>,
    /// Working memory of the software deformer.
    staged: Vec<CachedVertex>,
    previous_frame: Vec<Deformed>,
}

/// A buffer texture, and the buffer that it was made for. GL may give a larger buffer the same name.
struct CacheTexture {
    texture: TextureObject,
    buffer: Buffer,
    vertex_count: usize,
}

impl SkinCache {
    pub fn begin_frame(&mut self, gl: &Gl) {
        self.leases.begin_frame(gl);
        self.pool.release(gl, is_gone);
        if self.leases.buffer().is_none() {
            self.feedback.release_staging(gl);
            self.stale = Vec::new();
            self.release_texture(gl);
        }
    }

    /// Reads the receipts that have come in. Returns whether the host's conditional rendering has discarded a fill.
    pub fn confirm_fills(&mut self, gl: &Gl) -> bool {
        let mut has_lost_any = false;
        while let Some(receipt) = self.receipts.next(gl) {
            has_lost_any |= self.leases.confirm(receipt);
        }
        has_lost_any
    }

    /// Frees the buffers that a spike has left too large.
    pub fn release_if_sparse(&mut self, gl: &Gl) {
        self.leases.release_if_sparse(gl);
        self.pool.release_if_sparse(gl);
    }

    pub fn destroy(mut self, gl: &Gl) {
        self.release_texture(gl);
        self.leases.destroy(gl);
        self.pool.release(gl, |_| true);
        self.feedback.destroy(gl);
        self.receipts.destroy(gl);
    }

    fn release_texture(&mut self, gl: &Gl) {
        if let Some(old) = self.texture.take() {
            gl.delete_texture(old.texture);
        }
    }

    /// The cache as draws read it. It has a buffer texture if the renderer uses those at all, and it is no
    /// longer than `texel_limit` floats.
    pub fn view(&mut self, gl: &Gl, config: &Config, texel_limit: usize) -> Result<Option<CacheView>> {
        let Some(buffer) = self.leases.buffer() else { return Ok(None) };
        let vertex_count = self.leases.capacity();
        if self
            .texture
            .as_ref()
            .is_some_and(|made| made.buffer != buffer || made.vertex_count != vertex_count)
        {
            self.release_texture(gl);
        }
        let is_within_reach = vertex_count * VERTEX_BYTES / size_of::<f32>() <= texel_limit;
        if self.texture.is_none() && config.bones == Some(BoneStorage::TextureBuffer) && is_within_reach {
            self.texture =
                Some(CacheTexture { texture: gl.buffer_texture(buffer, glow::R32F)?, buffer, vertex_count });
        }
        Ok(Some(CacheView { buffer, texture: self.texture.as_ref().map(|made| made.texture) }))
    }

    /// Finds room for an instance that the GPU is to deform. One that finds none is drawn directly.
    pub fn admit(&mut self, gl: &Gl, config: &Config, instance: &mut Instance) -> Result<Purpose> {
        let mut budget = config.skin_cache_bytes;
        if config.skin_method == Some(SkinMethod::Compute) {
            let is_pooled = self.pool.admit(gl, &instance.model, config.normals)?;
            if !is_pooled {
                return Ok(Purpose::Direct);
            }
            budget = budget.min(gl.capabilities.storage_block_bytes);
        }
        Ok(match self.leases.lease(gl, instance, budget, Writer::Gpu)? {
            Some(Leased { is_stale: true, .. }) => Purpose::Skinning,
            Some(_) => Purpose::Cached,
            None => Purpose::Direct,
        })
    }

    /// Brings an instance's cached vertices up to date with the software deformer. No budget applies.
    pub fn deform_on_cpu(
        &mut self,
        gl: &Gl,
        config: &Config,
        instance: &mut Instance,
        stats: &mut FrameStats,
    ) -> Result<Purpose> {
        // This fails for an effect with only GLSL, and must do so before the lease passes for written.
        instance.deformed_with(config.normals)?;
        if instance.model.vertex_count() == 0 {
            return Ok(Purpose::Direct);
        }
        let leased = self.leases.lease(gl, instance, usize::MAX, Writer::Cpu)?;
        let Some((leased, buffer)) = leased.zip(self.leases.buffer()) else {
            return Err(Error::new(
                ErrorKind::Limit,
                "the vertices deformed on the CPU exceed one GL buffer of 2 GiB",
            ));
        };
        if !leased.is_stale {
            return Ok(Purpose::Cached);
        }

        self.staged.clear();
        self.staged.extend(instance.deformed_with(config.normals)?.iter().flat_map(interleave));
        instance.deform_previous_frame(config.normals, &mut self.previous_frame)?;
        let previous_positions = self.previous_frame.iter().flat_map(|batch| &batch.positions);
        for (vertex, &previous) in self.staged.iter_mut().zip(previous_positions) {
            vertex.previous = previous;
        }
        gl.write_buffer(buffer, leased.first_vertex * VERTEX_BYTES, bytemuck::cast_slice(&self.staged));
        stats.skinned += 1;
        Ok(Purpose::Cached)
    }
}

fn interleave(batch: &Deformed) -> impl Iterator<Item = CachedVertex> {
    batch.positions.iter().enumerate().map(|(vertex, &position)| CachedVertex {
        position,
        normal: batch.normals.get(vertex).copied().unwrap_or(Vec3::Z),
        tangent: batch.tangents.get(vertex).copied().unwrap_or(Vec4::W + Vec4::X).into(),
        previous: position,
    })
}
