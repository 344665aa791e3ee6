//! The programs and buffers that overlays are drawn with.

use super::sketch::{Overlay, SketchVertex};
use crate::error::Result;
use crate::gl::{FaceCulling, Format, Gl, InputRate, Primitive, VertexArray, Winding};
use crate::model::HostShader;
use crate::render::programs::programs::{LinkedProgram, StageSource};
use crate::render::programs::uniforms::view_uniforms;
use crate::shader::ShaderSource;
use crate::visibility::View;
use std::mem::offset_of;
use std::sync::Arc;

#[derive(Default)]
pub(crate) struct Overlays {
    batch_colors: Option<Arc<HostShader>>,
    level_colors: Option<Arc<HostShader>>,
    sketcher: Option<Sketcher>,
    pub(super) triangles: Vec<SketchVertex>,
    pub(super) lines: Vec<SketchVertex>,
}

/// Draws vertices that have a position and a colour.
struct Sketcher {
    program: LinkedProgram,
    array: VertexArray,
}

impl Overlays {
    pub fn destroy(self, gl: &Gl) {
        if let Some(sketcher) = self.sketcher {
            gl.delete_program(sketcher.program.program);
            gl.delete_vertex_array(sketcher.array);
        }
    }

    pub fn release_memory(&mut self) {
        self.triangles = Vec::new();
        self.lines = Vec::new();
    }

    /// The fragment shader of an overlay that colours the scene's own triangles.
    pub(super) fn false_color_shader(&mut self, overlay: Overlay) -> Option<Arc<HostShader>> {
        // A draw's label has the batch in its low half, and the level in its high half.
        let (shader, label_shift) = match overlay {
            Overlay::Batches => (&mut self.batch_colors, 0),
            Overlay::Lod => (&mut self.level_colors, 16),
            _ => return None,
        };
        let make = || {
            let source =
                ShaderSource::embedded("rigl/overlay.frag").with_define("RIGL_LABEL_SHIFT", label_shift);
            Arc::new(HostShader { source, uses_motion: false, uses_identity: false })
        };
        Some(shader.get_or_insert_with(make).clone())
    }

    /// Draws the triangles, and then the lines.
    pub(super) fn draw_sketch(&mut self, gl: &Gl, view: &View) -> Result<()> {
        for (primitive, vertices) in
            [(Primitive::Triangles, &self.triangles), (Primitive::Lines, &self.lines)]
        {
            if vertices.is_empty() {
                continue;
            }
            let sketcher = match &mut self.sketcher {
                Some(sketcher) => sketcher,
                none => none.insert(Sketcher::new(gl)?),
            };
            sketcher.draw(gl, view, primitive, vertices)?;
        }
        Ok(())
    }
}

impl Sketcher {
    fn new(gl: &Gl) -> Result<Self> {
        let stages = [
            StageSource { kind: glow::VERTEX_SHADER, source: ShaderSource::embedded("rigl/sketch.vert") },
            StageSource { kind: glow::FRAGMENT_SHADER, source: ShaderSource::embedded("rigl/sketch.frag") },
        ];
        Ok(Self { program: LinkedProgram::new(gl, &stages, &[])?, array: gl.vertex_array(None)? })
    }

    fn draw(&self, gl: &Gl, view: &View, primitive: Primitive, vertices: &[SketchVertex]) -> Result<()> {
        let buffer = gl.static_buffer(bytemuck::cast_slice(vertices))?;
        gl.use_program(self.program.program);
        gl.set_vectors(&self.program.view, bytemuck::cast_slice(&view_uniforms(gl, view, 1.0, 0.0)));

        gl.bind_vertex_array(self.array);
        let offsets = [offset_of!(SketchVertex, position), offset_of!(SketchVertex, color)];
        for (offset, location) in offsets.into_iter().zip(0..) {
            gl.enable_attribute(location, InputRate::PerVertex);
            gl.point_attribute(
                location,
                Format::Float(4, glow::FLOAT),
                buffer,
                offset,
                size_of::<SketchVertex>(),
            );
        }

        gl.set_faces(FaceCulling::None, Winding::CounterClockwise);
        gl.draw_in_order(primitive, 0..vertices.len(), 1);
        gl.delete_buffer(buffer);
        Ok(())
    }
}
