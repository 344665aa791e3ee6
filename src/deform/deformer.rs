//! The software deformer: what `glsl/deform.glsl` does, with no GL.

use super::effect::{Effect, EffectInput};
use crate::error::{Error, ErrorKind, Result};
use crate::mesh::{Batch, Gradients, Mesh, Normals};
use crate::scene::{Instance, Posed};
use glam::{Affine3A, Mat3A, Vec3, Vec3A, Vec4};

/// A [`Batch`]'s vertices after blend shapes, skinning and any effect, in model space.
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

/// Deforms the vertices of one batch, after their blend shapes.
pub(crate) struct Deformer<'a> {
    mesh: &'a Mesh,
    gradients: Option<&'a Gradients>,
    palette: &'a [Affine3A],
    effect: Option<&'a (Effect, EffectInput)>,
}

/// A position, with a normal and a tangent where the batch has them.
pub(crate) type Vertex = (Vec3, Option<Vec3>, Option<Vec4>);

impl Instance {
    /// The vertices of each of the model's [batches](crate::Model::batches), deformed on the CPU. They
    /// are kept, and worked out again only after a change. An effect with only GLSL is an error.
    pub fn deformed(&mut self) -> Result<&[Deformed]> {
        self.deformed_with(Normals::Standard)
    }

    /// The same, with a choice of normals.
    pub fn deformed_with(&mut self, normals: Normals) -> Result<&[Deformed]> {
        self.update_effect();
        let wanted = (self.shape_version(), normals);
        if self.extras().deformed_for != wanted {
            let mut results = std::mem::take(&mut self.extras().deformed);
            self.extras().deformed_for.0 = 0;
            self.deform_into(0, normals, &mut results)?;
            (self.extras().deformed, self.extras().deformed_for) = (results, wanted);
        }
        Ok(&self.extras().deformed)
    }

    /// Deforms this frame's pose (age 0) or the one before (age 1).
    pub(crate) fn deform_into(
        &mut self,
        age: usize,
        normals: Normals,
        results: &mut Vec<Deformed>,
    ) -> Result<()> {
        let (model, effect) = (self.model.clone(), self.software_effect(age)?);
        let posed = self.pose_at(age);
        results.resize_with(model.batches().len(), Deformed::default);
        for (batch, result) in model.batches().zip(results) {
            result.morph(&batch.mesh, &posed.locals.morph_weights);
            let deformer = Deformer::new(batch, normals, posed, effect.as_ref());
            for index in 0..result.positions.len() {
                let (position, normal, tangent) = deformer.deform(index, result.vertex(index));
                result.positions[index] = position;
                normal.inspect(|&normal| result.normals[index] = normal);
                tangent.inspect(|&tangent| result.tangents[index] = tangent);
            }
        }
        Ok(())
    }

    pub(crate) fn software_effect(&self, age: usize) -> Result<Option<(Effect, EffectInput)>> {
        let Some((applied, input)) = self.effect().zip(self.effect_input(age)) else { return Ok(None) };
        let cause = "the instance's effect has only GLSL, which cannot run on the CPU: see `Effect::with_fn`";
        applied
            .effect
            .function
            .as_ref()
            .map(|_| Some((applied.effect.clone(), input)))
            .ok_or_else(|| Error::new(ErrorKind::Unsupported, cause))
    }
}

impl Deformed {
    /// Becomes the mesh's rest vertices under its blend shapes.
    pub(crate) fn morph(&mut self, mesh: &Mesh, weights: &[f32]) {
        self.positions.clone_from(&mesh.positions);
        self.normals.clone_from(&mesh.normals);
        self.tangents.clone_from(&mesh.tangents);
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

    #[inline]
    pub(crate) fn vertex(&self, index: usize) -> Vertex {
        (self.positions[index], self.normals.get(index).copied(), self.tangents.get(index).copied())
    }
}

impl<'a> Deformer<'a> {
    pub fn new(
        batch: &'a Batch,
        normals: Normals,
        posed: &'a Posed,
        effect: Option<&'a (Effect, EffectInput)>,
    ) -> Self {
        Self { mesh: &batch.mesh, gradients: batch.gradients(normals), palette: &posed.palette, effect }
    }

    #[inline]
    pub fn deform(&self, index: usize, vertex: Vertex) -> Vertex {
        let skin = self.mesh.influences.blend(index, self.palette);
        let (rest, mut surface) = (Vec3A::from(vertex.0), skin.matrix3);
        if let Some(Gradients { influences, slopes }) = self.gradients {
            for (&(bone, _), slope) in influences.of(index).iter().zip(&slopes[influences.0.range(index)]) {
                let pull = self.palette[bone as usize].transform_point3a(rest) - skin.transform_point3a(rest);
                surface += Mat3A::from_cols(pull * slope.x, pull * slope.y, pull * slope.z);
            }
        }
        let skinned = transform(vertex, &skin, &surface);
        let Some((Effect { function: Some(function), .. }, input)) = self.effect else { return skinned };
        let normal = skinned.1.unwrap_or_else(|| (cofactors(&skin.matrix3) * Vec3::Z).normalize_or(Vec3::Z));
        let offset_at =
            |position: Vec3| (function(position, normal, input) - position).clamp_length_max(input.margin);
        let (offset, nudge) = (offset_at(skinned.0), 1e-3 * input.size);
        let [x, y, z] = Vec3::AXES.map(|axis| {
            skinned.1.map_or(axis, |_| axis + (offset_at(skinned.0 + axis * nudge) - offset) / nudge).into()
        });
        transform(skinned, &Affine3A::from_translation(offset), &Mat3A::from_cols(x, y, z))
    }
}

/// `surface` is what the transform does to directions near the vertex.
#[inline]
fn transform((position, normal, tangent): Vertex, affine: &Affine3A, surface: &Mat3A) -> Vertex {
    let handedness = if affine.matrix3.determinant() < 0.0 { -1.0 } else { 1.0 };
    (
        affine.transform_point3(position),
        normal.map(|normal| (cofactors(surface) * normal * handedness).normalize_or(normal)),
        tangent.map(|tangent| {
            (surface * tangent.truncate()).normalize_or(tangent.truncate()).extend(tangent.w * handedness)
        }),
    )
}

/// The inverse transpose times the determinant, which stays finite at zero scale.
#[inline]
fn cofactors(&Mat3A { x_axis: x, y_axis: y, z_axis: z }: &Mat3A) -> Mat3A {
    Mat3A::from_cols(Vec3A::cross(y, z), z.cross(x), x.cross(y))
}
