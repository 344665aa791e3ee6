//! A batch's table: the influence lists and morph offsets that vertices refer to by slice.
//! `rigl/deform.glsl` decodes it.

use crate::mesh::batch::Batch;
use crate::mesh::gradients::Normals;
use crate::mesh::influences::{DualBlend, Influence};
use crate::mesh::mesh::Mesh;
use crate::mesh::morph_target::{MorphEntry, MorphTarget, entries_by_vertex};
use glam::{Vec3, Vec4};
use std::ops::Range;

/// One RGBA32UI element of the table.
pub(super) type Texel = [u32; 4];

pub(super) fn float_texel(vector: Vec4) -> Texel {
    vector.to_array().map(f32::to_bits)
}

/// Adds a texel for each influence, followed under [`Normals::Accurate`] by one for its gradient. Returns
/// each vertex's slice.
pub(super) fn append_influences(batch: &Batch, normals: Normals, table: &mut Vec<Texel>) -> Vec<Range<u32>> {
    let gradients = batch.gradients(normals);
    let influences = gradients.map_or(&batch.mesh.influences, |gradients| &gradients.influences);
    let mut vectors = gradients.iter().flat_map(|gradients| &gradients.vectors);

    let mut slices = Vec::with_capacity(batch.positions().len());
    for vertex in 0..batch.positions().len() {
        let start = table.len() as u32;
        let DualBlend { share, margin } = batch.mesh.influences.dual(vertex);
        for &Influence { bone, weight } in influences.of(vertex) {
            table.push([bone - batch.bones.start, weight.to_bits(), share.to_bits(), margin.to_bits()]);
            if normals == Normals::Accurate {
                let gradient = vectors.next().unwrap_or(&Vec3::ZERO);
                table.push(float_texel(gradient.extend(0.0)));
            }
        }
        slices.push(start..table.len() as u32);
    }
    slices
}

/// Texels for one morph offset: position, then normal, tangent, colour and UVs as far as any target has them. 0 for a mesh
/// with no targets.
pub(super) fn morph_stride(mesh: &Mesh) -> usize {
    let texels = |target: &MorphTarget| {
        if target.moves_colors_or_uvs() {
            5
        } else if !target.tangents.is_empty() && !mesh.tangents.is_empty() {
            3
        } else if !target.normals.is_empty() && !mesh.normals.is_empty() {
            2
        } else {
            1
        }
    };
    mesh.morphs.iter().map(texels).max().unwrap_or(0)
}

/// Adds the morph offsets vertex by vertex, so that a vertex reads only those that move it. Returns each
/// vertex's slice, or none for a mesh with no targets.
pub(super) fn append_morph_offsets(mesh: &Mesh, table: &mut Vec<Texel>) -> Vec<Range<u32>> {
    if mesh.morphs.is_empty() {
        return Vec::new();
    }

    let stride = morph_stride(mesh);
    let mut slices = Vec::with_capacity(mesh.positions.len());
    for entries in entries_by_vertex(&mesh.morphs, mesh.positions.len()).iter() {
        let start = table.len() as u32;
        for &MorphEntry { target, entry } in entries {
            let target = &mesh.morphs[target as usize];
            let mut texels = target.offset(entry as usize).to_array().map(float_texel);
            texels[0][3] = target.channel.0;
            table.extend(&texels[..stride]);
        }
        slices.push(start..table.len() as u32);
    }
    slices
}
