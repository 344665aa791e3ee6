//! Some sections of a model as one surface at rest, with the hulls of their outlines.

use crate::handle::MaterialId;
use crate::mesh::{Batch, Hit, Influence, Section, normal_sums};
use crate::model::asset::Asset;
use crate::model::material::Material;
use crate::model::toon::Outline;
use glam::{Affine3A, Vec2, Vec3, Vec4};

/// A model's vertices as they rest, with what places them there.
pub(super) struct RestPose<'a> {
    pub asset: &'a Asset,
    palette: Vec<Affine3A>,
    /// For each batch, before skinning and after blend shapes.
    morphed: Vec<Vec<Vec3>>,
    /// Each bone's joint in model space.
    pub bone_origins: Vec<Vec3>,
}

/// One section of one batch.
#[derive(Clone, Copy)]
pub(super) struct SectionRef<'a> {
    pub batch: usize,
    pub section: &'a Section,
    pub indices: &'a [u32],
}

/// The lists of vertices have defaults for what a section lacks.
#[derive(Default)]
pub(super) struct Surface<'a> {
    pub positions: Vec<Vec3>,
    pub normals: Vec<Vec3>,
    pub colors: Vec<Vec4>,
    pub uvs: [Vec<Vec2>; 2],
    pub influences: Vec<&'a [Influence]>,
    pub materials: Vec<MaterialId>,
    /// The model's own triangles, and then those of the hulls, which face inwards.
    pub indices: Vec<u32>,
    pub first_hull_index: usize,
    /// How far the widest hull stands off.
    pub hull_width: f32,
}

impl<'a> RestPose<'a> {
    pub fn new(asset: &'a Asset) -> Self {
        let weights = asset.rest_weights();
        let morphed = |batch: &std::sync::Arc<Batch>| batch.mesh.morphed_positions(&weights);
        Self {
            asset,
            palette: asset.rest_palette(),
            morphed: asset.batches.iter().map(morphed).collect(),
            bone_origins: asset.bone_origins(),
        }
    }

    pub fn sections(&self) -> impl Iterator<Item = SectionRef<'a>> {
        self.asset.batches.iter().enumerate().flat_map(|(batch, of)| {
            of.section_indices().map(move |(section, indices)| SectionRef { batch, section, indices })
        })
    }
}

impl<'a> Surface<'a> {
    pub fn new(rest: &RestPose<'a>, sections: &[SectionRef]) -> Self {
        let mut surface = Self::default();
        for &section in sections {
            surface.add(rest, section);
        }
        surface.first_hull_index = surface.indices.len();

        for &section in sections {
            let material = &rest.asset.materials[section.section.material.index()];
            if material.has_outline() && !rest.asset.batches[section.batch].mesh.normals.is_empty() {
                surface.add_hull(rest, section, material);
            }
        }
        surface
    }

    fn add(&mut self, rest: &RestPose<'a>, SectionRef { batch, section, indices }: SectionRef) {
        let mesh = &rest.asset.batches[batch].mesh;
        let first = self.positions.len();
        let local = Vec::from_iter(indices.iter().map(|index| index - section.vertices.start as u32));
        for vertex in section.vertices.clone() {
            let skin = mesh.influences.blend(vertex, &rest.palette);
            let normal = mesh
                .normals
                .get(vertex)
                .map_or(Vec3::ZERO, |&normal| skin.matrix3.inverse().transpose() * normal);
            self.positions.push(skin.transform_point3(rest.morphed[batch][vertex]));
            self.normals.push(normal.normalize_or_zero());
            self.colors.push(mesh.colors.get(vertex).copied().unwrap_or(Vec4::ONE));
            for (own, given) in self.uvs.iter_mut().zip(&mesh.uvs) {
                own.push(given.get(vertex).copied().unwrap_or_default());
            }
            self.influences.push(mesh.influences.of(vertex));
            self.materials.push(section.material);
        }

        let is_mirrored = section.main_bone_matrix(&rest.palette).matrix3.determinant() < 0.0;
        if mesh.normals.is_empty() {
            let sums = normal_sums(&self.positions[first..], local.as_chunks().0);
            for (normal, sum) in self.normals[first..].iter_mut().zip(sums) {
                *normal = if is_mirrored { -sum } else { sum }.normalize_or_zero();
            }
        }
        for &[a, b, c] in local.as_chunks().0 {
            self.indices
                .extend(if is_mirrored { [a, c, b] } else { [a, b, c] }.map(|corner| first as u32 + corner));
        }
    }

    fn add_hull(&mut self, rest: &RestPose<'a>, section: SectionRef, material: &Material) {
        let Some(toon) = &material.toon else { return };
        let width = match toon.outline {
            // Such an outline stops growing with the distance there, and a lens sees about as high as it sees far.
            Outline::OnScreen { width, max_distance } => width * max_distance.min(1.0),
            outline => outline.width(),
        };
        self.hull_width = self.hull_width.max(width);

        let [first_vertex, first_index] = [self.positions.len(), self.indices.len()];
        self.add(rest, section);
        for vertex in first_vertex..self.positions.len() {
            let share = toon
                .outline_map
                .as_ref()
                .map_or(1.0, |map| map.sample(self.uvs[map.uv_set][vertex], false).y);
            self.positions[vertex] += self.normals[vertex] * width * share;
        }
        for triangle in self.indices[first_index..].chunks_mut(3) {
            triangle.reverse();
        }
    }

    pub fn corners(&self, hit: &Hit) -> [usize; 3] {
        self.indices.as_chunks::<3>().0[hit.triangle as usize].map(|vertex| vertex as usize)
    }

    pub fn is_hull(&self, hit: &Hit) -> bool {
        3 * hit.triangle as usize >= self.first_hull_index
    }

    pub fn material(&self, hit: &Hit) -> MaterialId {
        self.materials[self.corners(hit)[0]]
    }

    /// One of the lists of vertices, at a hit.
    pub fn at<T: Copy + std::ops::Mul<f32, Output = T> + std::ops::Add<Output = T>>(
        &self,
        values: &[T],
        hit: &Hit,
    ) -> T {
        let [a, b, c] = self.corners(hit).map(|vertex| values[vertex]);
        a * hit.weights.x + b * hit.weights.y + c * hit.weights.z
    }
}
