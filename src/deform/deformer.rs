//! The software deformer: what `rigl/deform.glsl` does, with no GL.

use super::effect::{Displace, Effect, EffectInput};
use crate::error::{Error, ErrorKind, Result};
use crate::mesh::{Batch, Gradients, Influence, Mesh, Normals};
use crate::model::Model;
use crate::pose::SkinPose;
use glam::{Affine3A, Mat3A, Vec3, Vec3A, Vec4};

/// An effect's gradient is measured over this share of the model's size.
const SLOPE_STEP: f32 = 1e-3;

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

/// A position, with a normal and a tangent where the batch has them.
#[derive(Clone, Copy)]
pub(super) struct Vertex {
    pub position: Vec3,
    pub normal: Option<Vec3>,
    pub tangent: Option<Vec4>,
}

/// An effect that can run on the CPU, with its input.
#[derive(Clone, Copy)]
pub(crate) struct SoftwareEffect<'a> {
    function: &'a Displace,
    input: EffectInput,
}

/// Deforms the vertices of one batch, after their blend shapes.
pub(super) struct Deformer<'a> {
    mesh: &'a Mesh,
    gradients: Option<&'a Gradients>,
    palette: &'a [Affine3A],
    effect: Option<SoftwareEffect<'a>>,
}

/// Replaces `results` with the deformed vertices of each of a model's batches.
pub(crate) fn deform_model(
    model: &Model,
    pose: &SkinPose,
    effect: Option<SoftwareEffect>,
    normals: Normals,
    results: &mut Vec<Deformed>,
) {
    results.resize_with(model.batches().len(), Deformed::default);
    for (batch, result) in model.batches().zip(results) {
        result.morph(&batch.mesh, &pose.channels);
        let deformer = Deformer::new(batch, normals, pose, effect);
        for index in 0..result.positions.len() {
            let deformed = deformer.deform(index, result.vertex(index));
            result.set_vertex(index, deformed);
        }
    }
}

impl Deformed {
    /// Becomes the mesh's rest vertices under its blend shapes.
    pub(super) fn morph(&mut self, mesh: &Mesh, weights: &[f32]) {
        self.positions.clone_from(&mesh.positions);
        self.normals.clone_from(&mesh.normals);
        self.tangents.clone_from(&mesh.tangents);

        for target in &mesh.morphs {
            let weight = weights[target.channel.index()];
            if weight == 0.0 {
                continue;
            }
            for (&vertex, offset) in target.vertices.iter().zip(&target.positions) {
                self.positions[vertex as usize] += offset * weight;
            }
            for (&vertex, offset) in target.vertices.iter().zip(&target.normals) {
                if let Some(normal) = self.normals.get_mut(vertex as usize) {
                    *normal += offset * weight;
                }
            }
            for (&vertex, offset) in target.vertices.iter().zip(&target.tangents) {
                if let Some(tangent) = self.tangents.get_mut(vertex as usize) {
                    *tangent += offset.extend(0.0) * weight;
                }
            }
        }
    }

    #[inline]
    pub(super) fn vertex(&self, index: usize) -> Vertex {
        Vertex {
            position: self.positions[index],
            normal: self.normals.get(index).copied(),
            tangent: self.tangents.get(index).copied(),
        }
    }

    #[inline]
    fn set_vertex(&mut self, index: usize, vertex: Vertex) {
        self.positions[index] = vertex.position;
        if let Some(normal) = vertex.normal {
            self.normals[index] = normal;
        }
        if let Some(tangent) = vertex.tangent {
            self.tangents[index] = tangent;
        }
    }
}

impl<'a> Deformer<'a> {
    pub fn new(
        batch: &'a Batch,
        normals: Normals,
        pose: &'a SkinPose,
        effect: Option<SoftwareEffect<'a>>,
    ) -> Self {
        Self { mesh: &batch.mesh, gradients: batch.gradients(normals), palette: &pose.palette, effect }
    }

    #[inline]
    pub fn deform(&self, index: usize, vertex: Vertex) -> Vertex {
        let skin = self.mesh.influences.skin(index, vertex.position, self.palette);
        let mut surface = skin.matrix3;
        if let Some(Gradients { influences, vectors }) = self.gradients {
            // Where weights change along the surface, each bone also pulls neighbouring points apart.
            let rest = Vec3A::from(vertex.position);
            let gradients = &vectors[influences.lists.range(index)];
            for (&Influence { bone, .. }, gradient) in influences.of(index).iter().zip(gradients) {
                let pull = self.palette[bone as usize].transform_point3a(rest) - skin.transform_point3a(rest);
                surface += Mat3A::from_cols(pull * gradient.x, pull * gradient.y, pull * gradient.z);
            }
        }

        let skinned = vertex.transformed(&skin, &surface);
        match &self.effect {
            Some(effect) => effect.displace(skinned, &skin),
            None => skinned,
        }
    }
}

impl<'a> SoftwareEffect<'a> {
    /// An effect with only GLSL is an error.
    pub fn new(effect: &'a Effect, input: EffectInput) -> Result<Self> {
        let Some(function) = &effect.function else {
            let cause =
                "the instance's effect has only GLSL, which cannot run on the CPU: see `Effect::with_fn`";
            return Err(Error::new(ErrorKind::Unsupported, cause));
        };
        Ok(Self { function: function.as_ref(), input })
    }

    fn displace(&self, vertex: Vertex, skin: &Affine3A) -> Vertex {
        // The GPU gives a vertex that has no normal the one of +z.
        let normal =
            vertex.normal.unwrap_or_else(|| (cofactors(&skin.matrix3) * Vec3::Z).normalize_or(Vec3::Z));
        let offset_at = |position: Vec3| {
            let moved = (self.function)(position, normal, &self.input);
            (moved - position).clamp_length_max(self.input.margin)
        };
        let offset = offset_at(vertex.position);

        // Normals and tangents follow by finite differences.
        let mut surface = Mat3A::IDENTITY;
        if vertex.normal.is_some() {
            let step = SLOPE_STEP * self.input.size;
            for (column, axis) in Vec3::AXES.into_iter().enumerate() {
                *surface.col_mut(column) +=
                    Vec3A::from((offset_at(vertex.position + axis * step) - offset) / step);
            }
        }
        vertex.transformed(&Affine3A::from_translation(offset), &surface)
    }
}

impl Vertex {
    /// `surface` is what the transform does to directions near the vertex.
    #[inline]
    fn transformed(self, affine: &Affine3A, surface: &Mat3A) -> Self {
        let handedness = if affine.matrix3.determinant() < 0.0 { -1.0 } else { 1.0 };
        let turn_normal = |normal: Vec3| (cofactors(surface) * normal * handedness).normalize_or(normal);
        let turn_tangent = |tangent: Vec4| {
            let direction = (surface * tangent.truncate()).normalize_or(tangent.truncate());
            direction.extend(tangent.w * handedness)
        };
        Self {
            position: affine.transform_point3(self.position),
            normal: self.normal.map(turn_normal),
            tangent: self.tangent.map(turn_tangent),
        }
    }
}

/// The inverse transpose times the determinant, which stays finite at zero scale.
#[inline]
fn cofactors(&Mat3A { x_axis: x, y_axis: y, z_axis: z }: &Mat3A) -> Mat3A {
    Mat3A::from_cols(Vec3A::cross(y, z), z.cross(x), x.cross(y))
}
