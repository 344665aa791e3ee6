//! Turns a pose into a static model.

use super::state::Instance;
use crate::deform::Deformed;
use crate::error::Result;
use crate::mesh::{Influences, Mesh, Selector};
use crate::model::{Binding, BuildOptions, Model, ModelBuilder};

impl Instance {
    /// A model of this instance as it is posed now, with no joints or clips: a statue, which costs no
    /// skinning.
    pub fn freeze(&mut self, options: BuildOptions) -> Result<Model> {
        let (deformed, mut builder) = (self.deformed()?.to_vec(), ModelBuilder::with_options(options));
        let (palette, model) = (self.pose_now().palette.clone(), &self.model);
        model
            .materials()
            .iter()
            .try_for_each(|(id, name)| builder.add_material(name, model.material(id)?.clone()).map(drop))?;
        model.parts().iter().for_each(|(_, name)| _ = builder.add_part(name));
        for (batch, Deformed { positions, normals, tangents }) in model.batches().zip(deformed) {
            let posed = Mesh {
                positions,
                normals,
                tangents,
                influences: Influences::default(),
                morphs: Vec::new(),
                ..batch.mesh.clone()
            };
            let mut selector = Selector::new(&posed);
            for (section, indices) in batch.section_indices() {
                let (mut mesh, _) = selector.select(indices.to_vec(), posed.topology);
                if section.placement(&palette).matrix3.determinant() < 0.0 {
                    mesh.indices.reverse();
                }
                if !self.hidden_parts().contains(&section.part) {
                    builder.add_mesh(section.part, Binding::Static, section.material, mesh)?;
                }
            }
        }
        Ok(builder.build())
    }
}
