//! Skins every stale instance in one compute dispatch, from a pool of all their meshes.

use super::arena::Arena;
use crate::error::Result;
use crate::gl::{Buffer, Gl};
use crate::mesh::{Batch, Normals, pack_for_compute};
use crate::model::Model;
use crate::render::draw::calls::Call;
use crate::render::programs::linked::{Hooks, STREAM_UNIT};
use crate::render::renderer::Core;
use crate::scene::Scene;
use foldhash::HashMap;
use std::collections::hash_map::Entry;
use std::ops::Range;
use std::sync::{Arc, Weak};

/// `local_size_x` in `glsl/skin.comp`.
const GROUP_SIZE: usize = 64;

/// One batch of one instance: `RiglJob` in `glsl/skin.comp`.
type Job = [u32; 12];

struct Pooled {
    source: Weak<Batch>,
    texels: Range<usize>,
    morph_stride: usize,
}

#[derive(Default)]
pub(crate) struct Pool {
    arena: Arena<16>,
    /// By the batch's address.
    batches: HashMap<usize, Pooled>,
    jobs: Vec<Job>,
}

impl Pool {
    /// Adds a model's batches if they are new. Returns whether they all fit.
    pub fn admit(&mut self, gl: &Gl, model: &Model, normals: Normals) -> Result<bool> {
        for batch in &model.asset().batches {
            let Entry::Vacant(entry) = self.batches.entry(Arc::as_ptr(batch) as usize) else { continue };
            let (data, morph_stride) = pack_for_compute(batch, normals);
            let texels = self.arena.allocate(gl, data.len(), gl.capabilities.storage_block_bytes)?;
            let Some((texels, buffer)) = texels.zip(self.arena.buffer()) else { return Ok(false) };
            gl.write_buffer(buffer, texels.start * 16, bytemuck::cast_slice(&data));
            entry.insert(Pooled { source: Arc::downgrade(batch), texels, morph_stride });
        }
        Ok(true)
    }

    pub fn release(&mut self, gl: &Gl, unwanted: impl Fn(&Weak<Batch>) -> bool) {
        self.batches
            .extract_if(|_, pooled| unwanted(&pooled.source))
            .for_each(|(_, pooled)| self.arena.free(pooled.texels));
        if self.batches.is_empty() {
            self.arena.clear(gl);
        }
    }
}

impl Core {
    /// Runs the listed calls. Only another effect or another page of the stream takes another dispatch.
    pub(crate) fn dispatch(&mut self, gl: &Gl, scene: &Scene, cache: Buffer) -> Result<()> {
        let (mut calls, normals) = (std::mem::take(&mut self.list.calls), self.config.normals);
        let key = |call: &Call| (call.variant.for_compute(normals), call.group.page);
        calls.sort_unstable_by_key(key);
        for run in calls.chunk_by(|a, b| key(a) == key(b)) {
            self.pool.jobs.clear();
            let mut groups = 0;
            for call in run {
                let (instance, target) = (&scene.instances[call.place], self.cached_range(scene, call));
                let (batch, placement) = (
                    &instance.model.asset().batches[call.batch],
                    &self.uploads.placements[instance.mark.placement as usize],
                );
                let (pooled, layout) = (&self.pool.batches[&(Arc::as_ptr(batch) as usize)], &call.layout);
                #[rustfmt::skip]
                let job = [
                    groups, target.len(), pooled.texels.start, target.start,
                    placement.record as usize, placement.palette as usize, layout.record, layout.palette,
                    batch.bones.start as usize, layout.morph_weights, pooled.morph_stride, 0,
                ];
                self.pool.jobs.push(job.map(|number| number as u32));
                groups += target.len().div_ceil(GROUP_SIZE);
            }
            let ((variant, page), Some(pool)) = (key(&run[0]), self.pool.arena.buffer()) else { continue };
            self.programs.activate(gl, variant, Hooks::of(None, &scene.instances[run[0].place]))?;
            self.streams
                .get(variant.stream)
                .texture(page as usize)
                .inspect(|&texture| gl.bind_texture(STREAM_UNIT, texture, None));
            let jobs = gl.static_buffer(bytemuck::cast_slice(&self.pool.jobs))?;
            gl.dispatch([jobs, pool, cache], groups as u32);
            gl.delete_buffer(jobs);
            self.stats.dispatches += 1;
        }
        self.list.calls = calls;
        Ok(())
    }
}
