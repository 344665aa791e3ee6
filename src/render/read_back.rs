//! Reads an instance's deformed vertices back from the GPU.

use super::draw::calls::Call;
use super::draw::list::Group;
use super::draw::submit::Sweep;
use super::programs::linked::Hooks;
use super::programs::variant::Output;
use super::renderer::{Core, Renderer};
use super::skin_cache::cache::{CachedVertex, VERTEX_BYTES};
use crate::deform::Deformed;
use crate::error::Result;
use crate::gl::{Buffer, Gl};
use crate::mesh::{Batch, RESTART};
use crate::scene::{InstanceId, Scene};
use bytemuck::{Zeroable, cast_slice_mut};
use std::ops::Range;

impl Renderer {
    /// The vertices of each of an instance's [batches](crate::Model::batches), as this renderer
    /// deforms them for drawing. It is a frame of its own, and waits for the GPU.
    pub fn read_back(&mut self, scene: &mut Scene, id: InstanceId) -> Result<Vec<Deformed>> {
        let place = scene.wake(id)?;
        let model = scene.instances[place].model.clone();
        scene.refresh();
        let frame = self.frame();
        frame.core.begun.clone()?;
        let (gl, core) = (frame.gl, &mut *frame.core);
        let _guard = gl.guard(core.config.restore_state);
        core.upload_these(gl, scene, &[place], false)?;
        let placement = core.uploads.placements[scene.instances[place].mark.placement as usize];

        let mut vertices = vec![CachedVertex::zeroed(); model.vertex_count()];
        if let Some((first, cache)) = placement.cached.zip(core.cache.buffer()) {
            gl.read_buffer(cache, first as usize * VERTEX_BYTES, cast_slice_mut(&mut vertices));
        } else {
            let instance = &scene.instances[place];
            core.list.clear();
            let group = (Group::whole(instance, &placement), place);
            let instances = core.list.add([instance.mark.placement]);
            core.add_calls(gl, scene, Output::Capture(1), group, instances)?;
            core.write_addresses(gl)?;
            for call in core.list.calls.clone() {
                let batch = &model.asset().batches[call.batch];
                let mut order = batch.draw_order(core.geometry.get(gl, batch)?.indices.restarts);
                order.indices.truncate(order.starts[batch.sections.len()]);
                order.indices.retain(|&index| index != RESTART);
                let corners = core.capture_corners(gl, scene, &call, order.indices.len())?;
                let of_batch = &mut vertices[model.0.first_vertices[call.batch]..];
                order
                    .indices
                    .iter()
                    .zip(corners)
                    .for_each(|(&vertex, corner)| of_batch[vertex as usize] = corner);
            }
        }
        let ranges = model.0.first_vertices.windows(2);
        Ok(model
            .batches()
            .zip(ranges)
            .map(|(batch, range)| split(batch, &vertices[range[0]..range[1]]))
            .collect())
    }
}

impl Core {
    fn capture_corners(
        &mut self,
        gl: &Gl,
        scene: &Scene,
        call: &Call,
        count: usize,
    ) -> Result<Vec<CachedVertex>> {
        let buffer = gl.dynamic_buffer(count * VERTEX_BYTES)?;
        let captured = self.capture(gl, scene, call, (buffer, 0..count), Sweep::Corners);
        let mut corners = vec![CachedVertex::zeroed(); count];
        gl.read_buffer(buffer, 0, cast_slice_mut(&mut corners));
        gl.delete_buffer(buffer);
        captured.map(|()| corners)
    }

    /// Records a call's points into some vertices of a buffer.
    pub(crate) fn capture(
        &mut self,
        gl: &Gl,
        scene: &Scene,
        call: &Call,
        (buffer, vertices): (Buffer, Range<usize>),
        sweep: Sweep,
    ) -> Result<()> {
        self.programs.activate(gl, call.variant, Hooks::of(None, &scene.instances[call.place]))?;
        let target = self.idle_target.take().map_or_else(|| gl.idle_target(), Ok)?;
        let mut drawn = Ok(());
        gl.capture(&target, buffer, vertices.start * VERTEX_BYTES..vertices.end * VERTEX_BYTES, || {
            drawn = self.draw_call(gl, scene, call, sweep)
        });
        self.idle_target = Some(target);
        drawn
    }
}

fn split(batch: &Batch, vertices: &[CachedVertex]) -> Deformed {
    Deformed {
        positions: vertices.iter().map(|vertex| vertex.position).collect(),
        normals: vertices.iter().take(batch.mesh.normals.len()).map(|vertex| vertex.normal).collect(),
        tangents: vertices
            .iter()
            .take(batch.mesh.tangents.len())
            .map(|vertex| vertex.tangent.into())
            .collect(),
    }
}
