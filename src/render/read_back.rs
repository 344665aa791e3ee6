//! Reads from the GPU: an instance's deformed vertices, and a host's cube map.
//!
//! Both use transform feedback, which gives floats on every GL. A framebuffer does not.

use super::list::draw_list::Drawn;
use super::programs::programs::{LinkedProgram, StageSource};
use super::programs::variant::Output;
use super::renderer::Renderer;
use super::skin_cache::vertex::{CachedVertex, VERTEX_BYTES};
use super::stages::Caching;
use super::stages::Stages;
use super::submit::call_drawer::{Traversal, UsedVertices};
use crate::deform::Deformed;
use crate::error::{Result, ensure};
use crate::gl::{Gl, Primitive};
use crate::light::{ENVIRONMENT_WIDTH, Environment};
use crate::mesh::{Batch, Strips};
use crate::model::Model;
use crate::scene::{InstanceId, Scene};
use crate::shader::ShaderSource;
use bytemuck::{Zeroable, cast_slice_mut};
use glam::Vec3;

const HEIGHT: usize = ENVIRONMENT_WIDTH / 2;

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

    /// An environment from one of the host's `GL_TEXTURE_CUBE_MAP`s, which is sampled with its own parameters and must give
    /// linear values. This waits for the GPU and blurs on the CPU, so it is for loading time. The texture is not kept.
    pub fn environment_from_cube_map(&mut self, texture: u32) -> Result<Environment> {
        ensure!(texture != 0, "0 names no cube map");
        self.recover_context()?;
        let gl = &self.gl;
        let _guard = gl.guard(self.config.restore_state);

        let source =
            ShaderSource::embedded("rigl/cube_map.vert").with_define("RIGL_WIDTH", ENVIRONMENT_WIDTH);
        let stages = [
            StageSource { kind: glow::VERTEX_SHADER, source },
            StageSource { kind: glow::FRAGMENT_SHADER, source: ShaderSource::embedded("rigl/unused.frag") },
        ];
        let program = LinkedProgram::new(gl, &stages, &[c"rigl_out_color"])?.program;
        let pixels = capture_panorama(gl, texture);
        gl.delete_program(program);
        Environment::from_pixels(ENVIRONMENT_WIDTH as u32, HEIGHT as u32, &pixels?)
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

/// The program is in use, and its sampler is on unit 0.
fn capture_panorama(gl: &Gl, texture: u32) -> Result<Vec<Vec3>> {
    let cube_map = gl.host_texture(glow::TEXTURE_CUBE_MAP, texture)?;
    let mut pixels = vec![Vec3::ZERO; ENVIRONMENT_WIDTH * HEIGHT];
    let byte_count = size_of_val(pixels.as_slice());
    let target = gl.idle_target()?;
    let buffer = gl.dynamic_buffer(byte_count)?;
    let array = gl.vertex_array(None)?;

    gl.bind_texture(0, cube_map, None);
    gl.capture(Some(target), buffer, 0..byte_count, || {
        gl.bind_vertex_array(array);
        gl.draw_in_order(Primitive::Points, 0..pixels.len(), 1);
    });
    let outcome = gl.read_buffer(buffer, 0, bytemuck::cast_slice_mut(&mut pixels));

    gl.delete_vertex_array(array);
    gl.delete_buffer(buffer);
    gl.delete_idle_target(target);
    outcome.map(|()| pixels)
}
