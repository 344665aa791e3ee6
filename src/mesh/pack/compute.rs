//! A batch's vertices as `rigl/skin.comp` reads them.

use super::table::{Texel, append_influences, append_morph_offsets, float_texel, morph_stride};
use crate::mesh::batch::Batch;
use crate::mesh::gradients::Normals;
use glam::{Vec3, Vec4};

/// Position, normal, tangent, and the slices of the table.
const TEXELS_PER_VERTEX: usize = 4;

const DEFAULT_NORMAL: Vec3 = Vec3::Z;
const DEFAULT_TANGENT: Vec4 = Vec4::new(1.0, 0.0, 0.0, 1.0);

pub(crate) struct PackedForCompute {
    /// The vertices, and then the table.
    pub texels: Vec<Texel>,
    /// Table texels for one morph offset.
    pub morph_stride: usize,
}

/// Packs the vertices in one form for every batch.
pub(crate) fn pack_for_compute(batch: &Batch, normals: Normals) -> PackedForCompute {
    let mesh = &batch.mesh;
    let mut table = Vec::new();
    let influence_slices = append_influences(batch, normals, &mut table);
    let morph_slices = append_morph_offsets(mesh, &mut table);

    let mut texels = Vec::with_capacity(TEXELS_PER_VERTEX * mesh.positions.len() + table.len());
    for (vertex, position) in mesh.positions.iter().enumerate() {
        let normal = mesh.normals.get(vertex).copied().unwrap_or(DEFAULT_NORMAL);
        let tangent = mesh.tangents.get(vertex).copied().unwrap_or(DEFAULT_TANGENT);
        let influences = &influence_slices[vertex];
        let morphs = morph_slices.get(vertex).unwrap_or(&(0..0));

        texels.push(float_texel(position.extend(1.0)));
        texels.push(float_texel(normal.extend(0.0)));
        texels.push(float_texel(tangent));
        texels.push([influences.start, influences.end, morphs.start, morphs.end]);
    }

    texels.extend(table);
    PackedForCompute { texels, morph_stride: morph_stride(mesh) }
}
