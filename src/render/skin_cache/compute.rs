//! Skins every stale instance in one compute dispatch, from a pool of all their meshes.

use super::arena::Arena;
use crate::error::Result;
use crate::gl::{Buffer, Gl, Texel};
use crate::mesh::{Batch, Normals, pack_for_compute};
use crate::model::Model;
use crate::render::list::draw_list::{Call, DrawList, Drawn, cached_range};
use crate::render::programs::programs::{Hooks, Programs, STREAM_UNIT};
use crate::render::upload::layout::UploadGroup;
use crate::render::upload::uploads::Uploads;
use crate::spare_memory::{is_sparse, shrink_if_sparse};
use bytemuck::{Pod, Zeroable};
use foldhash::HashMap;
use std::collections::hash_map::Entry;
use std::ops::Range;
use std::sync::{Arc, Weak};

/// `local_size_x` in `rigl/skin.comp`.
const GROUP_SIZE: usize = 64;

/// One batch of one instance: `RiglJob` in `rigl/skin.comp`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Job {
    first_work_group: u32,
    vertex_count: u32,
    /// The batch's first texel in the pool.
    source: u32,
    /// Its first vertex in the skin cache.
    target: u32,
    record: u32,
    palette: u32,
    record_size: u32,
    palette_size: u32,
    first_bone: u32,
    channels: u32,
    morph_stride: u32,
    unused: u32,
}

struct PooledBatch {
    source: Weak<Batch>,
    texels: Range<usize>,
    morph_stride: usize,
}

#[derive(Default)]
pub(crate) struct ComputePool {
    arena: Arena<{ size_of::<Texel>() }>,
    /// By the batch's address.
    batches: HashMap<usize, PooledBatch>,
    /// Working memory.
    jobs: Vec<Job>,
}

impl ComputePool {
    /// Adds a model's batches if they are new. Returns whether they all fit.
    pub fn admit(&mut self, gl: &Gl, model: &Model, normals: Normals) -> Result<bool> {
        for batch in &model.asset().batches {
            let Entry::Vacant(entry) = self.batches.entry(Arc::as_ptr(batch) as usize) else { continue };
            let packed = pack_for_compute(batch, normals);
            let texels = self.arena.allocate(gl, packed.texels.len(), gl.capabilities.storage_block_bytes)?;
            let Some((texels, buffer)) = texels.zip(self.arena.buffer()) else { return Ok(false) };
            gl.write_buffer(buffer, texels.start * size_of::<Texel>(), bytemuck::cast_slice(&packed.texels));
            entry.insert(PooledBatch {
                source: Arc::downgrade(batch),
                texels,
                morph_stride: packed.morph_stride,
            });
        }
        Ok(true)
    }

    pub fn release(&mut self, gl: &Gl, unwanted: impl Fn(&Weak<Batch>) -> bool) {
        for (_, pooled) in self.batches.extract_if(|_, pooled| unwanted(&pooled.source)) {
            self.arena.free(pooled.texels);
        }
        if self.batches.is_empty() {
            self.arena.clear(gl);
        }
    }

    pub fn release_batch(&mut self, gl: &Gl, batch: &Arc<Batch>) {
        if let Some(pooled) = self.batches.remove(&(Arc::as_ptr(batch) as usize)) {
            self.arena.free(pooled.texels);
        }
        if self.batches.is_empty() {
            self.arena.clear(gl);
        }
    }

    /// Frees the pool if little of it is in use. Those batches are added again.
    pub fn release_if_sparse(&mut self, gl: &Gl) {
        if is_sparse(self.batches.values().map(|pooled| pooled.texels.len()).sum(), self.arena.capacity()) {
            self.release(gl, |_| true);
        }
        shrink_if_sparse(&mut self.jobs);
    }

    /// Runs the listed calls into `cache`, and returns how many dispatches that took. Only another effect or
    /// another page of the stream takes another.
    pub fn dispatch(
        &mut self,
        gl: &Gl,
        programs: &mut Programs,
        uploads: &Uploads,
        list: &mut DrawList,
        cache: Buffer,
    ) -> Result<usize> {
        let Some(pool) = self.arena.buffer() else { return Ok(0) };
        let dispatch_key = |call: &Call| (call.variant, call.key.page);
        list.calls.sort_unstable_by_key(dispatch_key);

        let mut dispatches = 0;
        for calls in list.calls.chunk_by(|a, b| dispatch_key(a) == dispatch_key(b)) {
            self.jobs.clear();
            let mut work_groups = 0;
            for call in calls {
                for drawn in &list.instances[call.instances.clone()] {
                    let job = self.job(uploads, call, drawn, work_groups);
                    work_groups += job.vertex_count.div_ceil(GROUP_SIZE as u32);
                    self.jobs.push(job);
                }
            }

            let Call { variant, key, .. } = calls[0];
            let effect = uploads.groups[key.group as usize].effect_glsl.as_ref();
            programs.activate(gl, variant, Hooks::for_vertices(effect))?;
            // Making a buffer unbinds buffer textures, so it comes first.
            let jobs = gl.static_buffer(bytemuck::cast_slice(&self.jobs))?;
            if let Some(texture) = uploads.streams.get(variant.stream).texture(key.page as usize) {
                gl.bind_texture(STREAM_UNIT, texture, None);
            }
            gl.dispatch([jobs, pool, cache], work_groups);
            gl.delete_buffer(jobs);
            dispatches += 1;
        }
        Ok(dispatches)
    }

    fn job(&self, uploads: &Uploads, call: &Call, drawn: &Drawn, first_work_group: u32) -> Job {
        let UploadGroup { model, layout, .. } = &uploads.groups[call.key.group as usize];
        let batch = &model.asset().batches[call.batch];
        let pooled = &self.batches[&(Arc::as_ptr(batch) as usize)];
        let upload = drawn.upload;
        let target = cached_range(uploads, call, drawn);
        Job {
            first_work_group,
            vertex_count: target.len() as u32,
            source: pooled.texels.start as u32,
            target: target.start as u32,
            record: uploads.chunk(upload).record(upload.index),
            palette: uploads.chunk(upload).palette(upload.index),
            record_size: layout.record as u32,
            palette_size: layout.palette as u32,
            first_bone: batch.bones.start,
            channels: layout.channels as u32,
            morph_stride: pooled.morph_stride as u32,
            unused: 0,
        }
    }
}
