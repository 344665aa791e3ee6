//! Reads an instance's deformed vertices back from the GPU.

use super::draw::calls::Drawn;
use super::draw::traversal::{Traversal, UsedVertices};
use super::programs::output::Output;
use super::renderer::Renderer;
use super::skin_cache::vertex::{CachedVertex, VERTEX_BYTES};
use super::stages::Stages;
use super::upload::enqueue::Caching;
use crate::deform::Deformed;
use crate::error::Result;
use crate::mesh::{Batch, Strips};
use crate::model::Model;
use crate::scene::{InstanceId, Scene};
use bytemuck::{Zeroable, cast_slice_mut};

impl Renderer {
    /// The vertices of each of an instance's [batches](crate::Model::batches), as this renderer
    /// deforms them for drawing. It is a frame of its own, and waits for the GPU.
    pub fn read_back(&mut self, scene: &mut Scene, id: InstanceId) -> Result<Vec<Deformed>> {
        scene.absorb_changes();
        let slot = scene.slot(id)?;
        let model = scene.instances[slot].model.clone();
        let frame = self.frame();
        frame.renderer.begun.clone()?;
        let mut stages = frame.renderer.stages(scene);
        let gl = stages.gl;
        let _guard = gl.guard(stages.config.restore_state);
        stages.upload_slots(scene, &[slot], Caching::AsConfigured)?;

        let upload = stages.records.uploads[slot];
        let mut vertices = vec![CachedVertex::zeroed(); model.vertex_count()];
        if let Some(first) = upload.first_cached_vertex
            && let Some(cache) = stages.skin_cache.leases.buffer()
        {
            gl.read_buffer(cache, first as usize * VERTEX_BYTES, cast_slice_mut(&mut vertices))?;
        } else {
            capture_as_drawn(&mut stages, &model, Drawn::of(&upload), &mut vertices)?;
        }

        let batches = model.batches().zip(model.prepared.first_vertices.windows(2));
        Ok(batches.map(|(batch, range)| deinterleave(batch, &vertices[range[0]..range[1]])).collect())
    }
}

/// Runs an uploaded instance's vertices through the vertex stage that draws them, and fills `vertices`.
fn capture_as_drawn(
    stages: &mut Stages,
    model: &Model,
    drawn: Drawn,
    vertices: &mut [CachedVertex],
) -> Result<()> {
    let gl = stages.gl;

    let output = Output::Capture { frame_count: 1 };
    stages.list.list_captures(gl, &mut stages.resources.geometry, stages.uploads, output, &[drawn])?;
    stages.list.write_addresses(gl, stages.uploads, None)?;

    let target = stages.skin_cache.feedback.idle_target(gl)?;
    let mut submitter = stages.submitter(None);
    for call in &submitter.list.calls {
        let batch = &model.asset().batches[call.batch];
        let has_strips = submitter.resources.geometry.get(gl, batch)?.indices.restarts;
        let strips = if has_strips { Strips::Allowed } else { Strips::Forbidden };

        let order = batch.draw_order(strips);
        let most_points = order.starts[batch.sections.len()];
        let used = UsedVertices::new(order.indices);

        let buffer = gl.dynamic_buffer(most_points * VERTEX_BYTES)?;
        let captured = submitter.capture(call, Some(target), buffer, 0..most_points, Traversal::Used(&used));
        let visited = used.into_visited();
        let mut points = vec![CachedVertex::zeroed(); visited.len()];
        let read = captured.and_then(|()| gl.read_buffer(buffer, 0, cast_slice_mut(&mut points)));
        gl.delete_buffer(buffer);
        read?;

        let first_vertex = model.prepared.first_vertices[call.batch];
        for (vertex, point) in visited.into_iter().zip(points) {
            vertices[first_vertex + vertex as usize] = point;
        }
    }
    Ok(())
}

fn deinterleave(batch: &Batch, vertices: &[CachedVertex]) -> Deformed {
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
