//! Draws overlays.

use super::sketch::{Overlay, Sketch};
use crate::error::Result;
use crate::gl::{DepthBias, DepthTest, Raster};
use crate::render::frame::Frame;
use crate::render::pass::Pass;
use crate::render::renderer::Renderer;
use crate::scene::Scene;
use crate::visibility::{Frustum, View, WantedMaterials};

impl Frame<'_> {
    /// Draws an overlay for every instance in view, after the scene itself. Normals, weights and the wireframe use the
    /// software deformer.
    pub fn draw_overlay(&mut self, scene: &mut Scene, view: &View, overlay: Overlay) -> Result<()> {
        if let Some(shader) = self.renderer.overlays.false_color_shader(overlay) {
            for mut pass in [Pass::opaque(), Pass::blended()] {
                pass.shader = Some(shader.clone());
                self.draw(scene, view, &pass)?;
            }
            return Ok(());
        }

        self.renderer.stages(scene).cull(scene, &View { lod: None, ..*view }, WantedMaterials::Any);

        let Renderer { gl, config, visible, overlays, .. } = &mut *self.renderer;
        overlays.triangles.clear();
        overlays.lines.clear();
        let mut sketch = Sketch {
            triangles: &mut overlays.triangles,
            lines: &mut overlays.lines,
            backward: view.backward(),
            normals: config.normals,
        };
        let frustum = Frustum::new(view);
        for candidate in visible.parts().flatten() {
            let instance = scene.lend(candidate.slot as usize);
            if instance.model.batches().len() > 0 && frustum.sees(&instance.bounds(), &instance.world) {
                sketch.add(instance, overlay)?;
            }
        }

        // A model with no mesh has no bounds to be found by.
        for slot in (0..scene.summaries.len()).filter(|_| overlay == Overlay::Skeleton) {
            let summary = &scene.summaries[slot];
            if summary.model.batches().len() == 0 && summary.layer_mask & view.layer_mask != 0 {
                sketch.add(scene.lend(slot), overlay)?;
            }
        }

        let _guard = gl.guard(config.restore_state);
        let nearer = if view.reversed_depth { 1.0 } else { -1.0 };
        gl.set_raster(&Raster {
            depth_test: if matches!(overlay, Overlay::Skeleton | Overlay::JointBoxes | Overlay::Springs) {
                DepthTest::Always
            } else {
                DepthTest::Nearer
            },
            writes_depth: matches!(overlay, Overlay::Weights(_)),
            depth_bias: DepthBias { factor: nearer, units: 8.0 * nearer },
            ..Pass::opaque().raster(view)
        });
        overlays.draw_sketch(gl, view)
    }
}
