//! Turns a pose into a static model.

use super::state::Instance;
use crate::deform::Deformed;
use crate::error::Result;
use crate::mesh::{Influences, Mesh, Selector};
use crate::model::{Binding, BuildOptions, Material, Model, ModelBuilder};

impl Instance {
    /// A model of this instance as it is posed now, with no joints or clips: a statue, which costs no
    /// skinning.
    pub fn freeze(&mut self, options: BuildOptions) -> Result<Model> {
        let deformed = self.deformed()?.to_vec();
        let palette = self.skin_pose().palette.clone();
        let mut builder = ModelBuilder::with_options(options);
        for (id, name) in self.model.materials().iter() {
            let material =
                Material { base_color: self.material_color(id)?, ..self.model.material(id)?.clone() };
            builder.add_material(name, material)?;
        }
        for (_, name) in self.model.parts().iter() {
            builder.add_part(name);
        }

        let hidden = self.hidden_in_pose();
        for (batch, Deformed { positions, normals, tangents }) in self.model.batches().zip(deformed) {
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
                if hidden.contains(section) {
                    continue;
                }
                let mut mesh = selector.select(indices.to_vec(), posed.topology).mesh;
                let is_mirrored = section.main_bone_matrix(&palette).matrix3.determinant() < 0.0;
                if is_mirrored {
                    mesh.indices.reverse();
                }
                builder.add_mesh(section.part, Binding::Static, section.material, mesh)?;
            }
        }
        Ok(builder.build())
    }
}
