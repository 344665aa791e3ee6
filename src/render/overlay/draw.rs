//! Draws overlays.

use super::sketch::{Overlay, Sketch, SketchVertex};
use crate::error::Result;
use crate::gl::{Format, Gl, Primitive, Raster, VertexArray};
use crate::render::frame::Frame;
use crate::render::pass::Pass;
use crate::render::programs::host_shader::HostShader;
use crate::render::programs::linked::Linked;
use crate::render::programs::uniforms::view_uniforms;
use crate::scene::Scene;
use crate::shader::ShaderSource;
use crate::visibility::{Frustum, View};
use std::sync::Arc;

#[derive(Default)]
pub(crate) struct Overlays {
    /// By batch, and by level.
    false_colors: [Option<Arc<HostShader>>; 2],
    sketcher: Option<(Linked, VertexArray)>,
    triangles: Vec<SketchVertex>,
    lines: Vec<SketchVertex>,
}

impl Overlays {
    pub fn destroy(self, gl: &Gl) {
        if let Some((linked, array)) = self.sketcher {
            gl.delete_program(linked.program);
            gl.delete_vertex_array(array);
        }
    }

    fn draw_sketch(&mut self, gl: &Gl, view: &View, primitive: Primitive) -> Result<()> {
        let vertices = if primitive == Primitive::Lines { &self.lines } else { &self.triangles };
        if vertices.is_empty() {
            return Ok(());
        }
        let stages = || {
            [(glow::VERTEX_SHADER, "rigl/sketch.vert"), (glow::FRAGMENT_SHADER, "rigl/sketch.frag")]
                .map(|(stage, file)| (stage, ShaderSource::embedded(file)))
        };
        let (linked, array) = match &mut self.sketcher {
            Some(sketcher) => sketcher,
            none => none.insert((Linked::new(gl, &stages(), &[])?, gl.vertex_array(None)?)),
        };
        let buffer = gl.static_buffer(bytemuck::cast_slice(vertices))?;
        gl.use_program(linked.program);
        gl.set_vectors(linked.view, bytemuck::cast_slice(&view_uniforms(view)));
        gl.bind_vertex_array(*array);
        for location in 0..2 {
            gl.enable_attribute(location, false);
            gl.point_attribute(
                location,
                Format::Float(4, glow::FLOAT),
                buffer,
                16 * location as usize,
                size_of::<SketchVertex>(),
            );
        }
        gl.set_faces(false, false);
        gl.draw_in_order(primitive, vertices.len());
        gl.delete_buffer(buffer);
        Ok(())
    }
}

impl Frame<'_> {
    /// Draws an overlay for every instance in view, after the scene itself. Normals and weights use the
    /// software deformer.
    pub fn draw_overlay(&mut self, scene: &mut Scene, view: &View, overlay: Overlay) -> Result<()> {
        if let Overlay::Batches | Overlay::Lod = overlay {
            let which = usize::from(overlay == Overlay::Lod);
            let source =
                || ShaderSource::embedded("rigl/overlay.frag").with_define("RIGL_LABEL_SHIFT", 16 * which);
            let shader = self.core.overlays.false_colors[which]
                .get_or_insert_with(|| Arc::new(HostShader { source: source(), uses_motion: false }))
                .clone();
            return [Pass::opaque(), Pass::blended()]
                .into_iter()
                .try_for_each(|pass| self.draw(scene, view, &Pass { shader: Some(shader.clone()), ..pass }));
        }
        let (core, frustum) = (&mut *self.core, Frustum::new(view));
        scene.refresh();
        scene.scan(&frustum, &mut core.uploads.sightings);
        let Overlays { triangles, lines, .. } = &mut core.overlays;
        triangles.clear();
        lines.clear();
        let mut sketch = Sketch { triangles, lines, backward: view.backward(), normals: core.config.normals };
        for &sighting in &core.uploads.sightings {
            if let Some(instance) = scene.confirm(sighting, view, &frustum)
                && instance.is_seen(&frustum)
            {
                sketch.add(instance, overlay)?;
            }
        }
        let _guard = self.gl.guard(core.config.restore_state);
        let (is_surface, nearer) =
            (matches!(overlay, Overlay::Weights(_)), if view.reversed_depth { 1.0 } else { -1.0 });
        let tests_depth = !matches!(overlay, Overlay::Skeleton | Overlay::JointBoxes);
        self.gl.set_raster(&Raster {
            tests_depth,
            writes_depth: is_surface,
            depth_bias: [nearer, 8.0 * nearer],
            ..Pass::opaque().raster(view)
        });
        core.overlays.draw_sketch(self.gl, view, Primitive::Triangles)?;
        core.overlays.draw_sketch(self.gl, view, Primitive::Lines)
    }
}
