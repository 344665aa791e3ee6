//! The software deformer: what `glsl/deform.glsl` does, with no GL.

use super::{Instance, Posed};
use crate::{Batch, Mesh, Result};
use glam::{Affine3A, Mat3A, Vec3, Vec3A, Vec4};

/// A [`Batch`]'s vertices after blend shapes and skinning, in model space.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Deformed {
    /// One for each of the batch's vertices.
    pub positions: Vec<Vec3>,
    /// Unit length; empty where the batch has none.
    pub normals: Vec<Vec3>,
    /// Unit length, with the bitangent's sign in `w`; empty where the batch has none.
    pub tangents: Vec<Vec4>,
}

impl Instance {
    /// The vertices of each of the model's [batches](crate::Model::batches), deformed on the CPU.
    /// They are kept, and worked out again only after the pose has changed.
    pub fn deformed(&mut self) -> Result<&[Deformed]> {
        let version = self.version;
        if std::mem::replace(&mut self.extras().deformed_version, version) != version {
            let mut results = std::mem::take(&mut self.extras().deformed);
            self.deform_into(0, &mut results)?;
            self.extras().deformed = results;
        }
        Ok(&self.extras().deformed)
    }

    /// Deforms this frame's pose (age 0) or the one before (age 1).
    pub(crate) fn deform_into(&mut self, age: usize, results: &mut Vec<Deformed>) -> Result<()> {
        let model = self.model.clone();
        let posed = self.pose_at(age);
        results.resize_with(model.batches().len(), Deformed::default);
        model.batches().zip(results).for_each(|(batch, result)| result.deform(batch, posed));
        Ok(())
    }
}

impl Deformed {
    fn deform(&mut self, batch: &Batch, posed: &Posed) {
        let mesh = &batch.mesh;
        self.positions.clone_from(&mesh.positions);
        self.normals.clone_from(&mesh.normals);
        self.tangents.clone_from(&mesh.tangents);
        self.morph(mesh, &posed.locals.morph_weights);
        for (vertex, position) in self.positions.iter_mut().enumerate() {
            let skin = blend(mesh.influences.of(vertex), &posed.palette);
            *position = skin.transform_point3(*position);
            let handedness = if skin.matrix3.determinant() < 0.0 { -1.0 } else { 1.0 };
            if let Some(normal) = self.normals.get_mut(vertex) {
                *normal =
                    (cofactors(&skin.matrix3) * *normal * handedness).normalize_or(mesh.normals[vertex]);
            }
            if let Some(tangent) = self.tangents.get_mut(vertex) {
                let turned =
                    (skin.matrix3 * tangent.truncate()).normalize_or(mesh.tangents[vertex].truncate());
                *tangent = turned.extend(tangent.w * handedness);
            }
        }
    }

    fn morph(&mut self, mesh: &Mesh, weights: &[f32]) {
        for target in mesh.morphs.iter().filter(|target| weights[target.morph.index()] != 0.0) {
            let weight = weights[target.morph.index()];
            let vertices = || target.vertices.iter().map(|&vertex| vertex as usize);
            vertices()
                .zip(&target.positions)
                .for_each(|(vertex, offset)| self.positions[vertex] += offset * weight);
            if !self.normals.is_empty() {
                vertices()
                    .zip(&target.normals)
                    .for_each(|(vertex, offset)| self.normals[vertex] += offset * weight);
            }
            if !self.tangents.is_empty() {
                vertices()
                    .zip(&target.tangents)
                    .for_each(|(vertex, by)| self.tangents[vertex] += by.extend(0.0) * weight);
            }
        }
    }
}

#[inline]
fn blend(influences: &[(u32, f32)], palette: &[Affine3A]) -> Affine3A {
    let empty = if influences.is_empty() { Affine3A::IDENTITY } else { Affine3A::ZERO };
    influences.iter().fold(empty, |sum, &(bone, weight)| {
        let bone = &palette[bone as usize];
        Affine3A {
            matrix3: sum.matrix3 + bone.matrix3 * weight,
            translation: sum.translation + bone.translation * weight,
        }
    })
}

/// The inverse transpose times the determinant, which stays finite at zero scale.
#[inline]
fn cofactors(&Mat3A { x_axis: x, y_axis: y, z_axis: z }: &Mat3A) -> Mat3A {
    Mat3A::from_cols(Vec3A::cross(y, z), z.cross(x), x.cross(y))
}
