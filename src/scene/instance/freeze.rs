//! Turns a pose into a static model.

use super::state::Instance;
use crate::deform::Deformed;
use crate::error::Result;
use crate::mesh::{Influences, Mesh, MorphTarget, Selector};
use crate::model::{Binding, BuildOptions, Model, ModelBuilder};

impl Instance {
    /// A model of this instance as it is posed now, with no joints or clips: a statue, which costs no
    /// skinning.
    pub fn freeze(&mut self, options: BuildOptions) -> Result<Model> {
        let deformed = self.deformed()?.to_vec();
        let palette = self.skin_pose().palette.clone();
        let weights = self.skin_pose().morph_weights.clone();
        let mut builder = ModelBuilder::with_options(options);
        for (id, name) in self.model.materials().iter() {
            let mut material = self.model.material(id)?.clone();
            material.apply_tracks(&weights);
            if let Some(&color) = self.colors().and_then(|colors| colors.materials.get(id)) {
                material.base_color = color;
            }
            builder.add_material(name, material)?;
        }
        for (_, name) in self.model.parts().iter() {
            builder.add_part(name);
        }

        let hidden = self.hidden_in_pose();
        for (batch, Deformed { positions, normals, tangents }) in self.model.batches().zip(deformed) {
            let mut posed = Mesh {
                positions,
                normals,
                tangents,
                influences: Influences::default(),
                morphs: Vec::new(),
                ..batch.mesh.clone()
            };
            for target in &batch.mesh.morphs {
                morph_colors_and_uvs(&mut posed, target, weights[target.morph.index()]);
            }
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

fn morph_colors_and_uvs(mesh: &mut Mesh, target: &MorphTarget, weight: f32) {
    for (&vertex, &offset) in target.vertices.iter().zip(&target.colors) {
        if let Some(color) = mesh.colors.get_mut(vertex as usize) {
            *color += offset * weight;
        }
    }
    for (uvs, offsets) in mesh.uvs.iter_mut().zip(&target.uvs) {
        for (&vertex, &offset) in target.vertices.iter().zip(offsets) {
            if let Some(uv) = uvs.get_mut(vertex as usize) {
                *uv += offset * weight;
            }
        }
    }
}
