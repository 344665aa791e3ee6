//! A batch's vertex buffer. `rigl/attributes.glsl`, `rigl/deform.glsl` and `rigl/skin.comp` decode it.

use super::format::{Attribute, Encoding, PackedInfluences, VertexFormat};
use super::table::{Texel, append_influences, append_morph_offsets, float_texel, morph_stride};
use crate::mesh::batch::{Batch, SkinForm};
use crate::mesh::gradients::Normals;
use crate::mesh::mesh::Mesh;
use bytemuck::Pod;
use glam::{Vec3, Vec4};
use std::ops::Range;

/// The largest value of each component in RGB10A2.
const RGB10A2_MAX: Vec4 = Vec4::new(1023.0, 1023.0, 1023.0, 3.0);
/// Position, normal, tangent, and the slices of the table.
const TEXELS_PER_VERTEX: usize = 4;
const DEFAULT_NORMAL: Vec3 = Vec3::Z;
const DEFAULT_TANGENT: Vec4 = Vec4::new(1.0, 0.0, 0.0, 1.0);

/// Where and how one attribute is stored in a vertex.
pub(crate) struct PackedAttribute {
    pub attribute: Attribute,
    pub encoding: Encoding,
    pub first_word: usize,
}

pub(crate) struct Packed {
    /// The interleaved attributes, as 32-bit words.
    pub vertices: Vec<u32>,
    /// Words in a vertex.
    pub stride: usize,
    pub layout: Vec<PackedAttribute>,
    /// Influence lists and morph offsets, which vertices refer to by slice.
    pub table: Vec<Texel>,
    /// Table texels for one morph offset: position, then normal and tangent if any target has them.
    pub morph_stride: usize,
}

/// Interleaves the attributes that a batch has, and builds its table.
pub(crate) fn pack(batch: &Batch, normals: Normals) -> Packed {
    let mesh = &batch.mesh;
    let mut table = Vec::from_iter(batch.material_shares.iter().copied().map(float_texel));
    let mut streams = mesh_streams(mesh, batch.format);
    streams.extend(skin_streams(batch, normals, &mut table));
    let morph_slices = append_morph_offsets(mesh, &mut table);
    streams.push(Stream::slices(Attribute::MorphSlice, &morph_slices));
    if batch.materials.len() > 1 && batch.material_shares.is_empty() {
        streams.push(array_index_stream(batch));
    }
    streams.retain(|stream| !stream.words.is_empty());

    let mut layout = Vec::new();
    let mut stride = 0;
    for stream in &streams {
        layout.push(PackedAttribute {
            attribute: stream.attribute,
            encoding: stream.encoding,
            first_word: stride,
        });
        stride += stream.encoding.words();
    }

    let mut vertices = Vec::with_capacity(stride * mesh.positions.len());
    for vertex in 0..mesh.positions.len() {
        for stream in &streams {
            vertices.extend_from_slice(stream.of(vertex));
        }
    }
    Packed { vertices, stride, layout, table, morph_stride: morph_stride(mesh) }
}

/// The attributes that a mesh holds as one value for each vertex.
fn mesh_streams(mesh: &Mesh, format: VertexFormat) -> Vec<Stream> {
    vec![
        Stream::floats(Attribute::Position, &mesh.positions),
        normal_stream(&mesh.normals, format),
        Stream::directions(Attribute::Tangent, mesh.tangents.iter().copied(), format),
        Stream::unorms_or_floats(Attribute::Uv0, &mesh.uvs[0], format),
        Stream::unorms_or_floats(Attribute::Uv1, &mesh.uvs[1], format),
        Stream::unorms_or_floats(Attribute::Color, &mesh.colors, format),
        Stream::floats(Attribute::Host0, &mesh.attributes[0]),
        Stream::floats(Attribute::Host1, &mesh.attributes[1]),
        Stream::floats(Attribute::Host2, &mesh.attributes[2]),
        Stream::floats(Attribute::Host3, &mesh.attributes[3]),
    ]
}

fn normal_stream(normals: &[Vec3], format: VertexFormat) -> Stream {
    Stream::directions(Attribute::Normal, normals.iter().map(|normal| normal.extend(1.0)), format)
}

/// Packed bones and weights, or slices of `table` if they do not fit or come with gradients.
fn skin_streams(batch: &Batch, normals: Normals, table: &mut Vec<Texel>) -> Vec<Stream> {
    // A batch whose gradients are all zero spends no texels on them.
    let normals = if batch.gradients(normals).is_some() { normals } else { Normals::Standard };

    match batch.skin_form {
        SkinForm::None => Vec::new(),
        SkinForm::Packed(_) if normals == Normals::Standard => packed_skin_streams(batch),
        _ => {
            let slices = append_influences(batch, normals, table);
            vec![Stream::slices(Attribute::Bones, &slices)]
        }
    }
}

fn packed_skin_streams(batch: &Batch) -> Vec<Stream> {
    let mut bones = Vec::with_capacity(batch.positions().len());
    let mut weights = Vec::with_capacity(batch.positions().len());
    for influences in batch.mesh.influences.by_vertex() {
        let packed = PackedInfluences::new(influences, batch.bones.start);
        bones.push(packed.bones);
        weights.push(packed.weights);
    }

    vec![
        Stream { attribute: Attribute::Bones, encoding: Encoding::Bytes4, words: bones },
        Stream { attribute: Attribute::Weights, encoding: Encoding::Rgb10A2, words: weights },
    ]
}

/// Each vertex's image in the batch's texture array.
fn array_index_stream(batch: &Batch) -> Stream {
    let mut words = Vec::with_capacity(batch.positions().len());
    for section in &batch.sections {
        let index = batch.materials.partition_point(|&material| material < section.material);
        words.resize(section.vertices.end, index as u32);
    }
    Stream { attribute: Attribute::ArrayIndex, encoding: Encoding::Uints(1), words }
}

pub(super) struct Stream {
    pub attribute: Attribute,
    pub encoding: Encoding,
    /// Empty if the vertices lack the attribute.
    pub words: Vec<u32>,
}

impl Stream {
    pub fn floats<T: Pod>(attribute: Attribute, values: &[T]) -> Self {
        let words = bytemuck::cast_slice(values).to_vec();
        Self { attribute, encoding: Encoding::Floats(components::<T>()), words }
    }

    /// Unit vectors with a sign in `w`, moved from -1..1 to 0..1 in either format.
    pub fn directions(
        attribute: Attribute,
        values: impl Iterator<Item = Vec4>,
        format: VertexFormat,
    ) -> Self {
        let biased = values.map(|value| (value * 0.5 + 0.5).clamp(Vec4::ZERO, Vec4::ONE));
        match format {
            VertexFormat::Float => Self::floats(attribute, &Vec::from_iter(biased)),
            VertexFormat::Compact => {
                Self { attribute, encoding: Encoding::Rgb10A2, words: biased.map(rgb10a2).collect() }
            }
        }
    }

    /// 16 bits a component if the format is compact and all lie in 0 to 1, or else floats.
    pub fn unorms_or_floats<T: Pod>(attribute: Attribute, values: &[T], format: VertexFormat) -> Self {
        let scalars: &[f32] = bytemuck::cast_slice(values);
        let in_range = |scalar: &f32| (0.0..=1.0).contains(scalar);
        if format != VertexFormat::Compact || !scalars.iter().all(in_range) {
            return Self::floats(attribute, values);
        }

        let (pairs, _) = scalars.as_chunks();
        let words = pairs.iter().copied().map(unorm16_pair).collect();
        Self { attribute, encoding: Encoding::Unorm16(components::<T>()), words }
    }

    /// The start and end of each vertex's slice of the table.
    pub fn slices(attribute: Attribute, slices: &[Range<u32>]) -> Self {
        let words = slices.iter().flat_map(|slice| [slice.start, slice.end]).collect();
        Self { attribute, encoding: Encoding::Uints(2), words }
    }

    /// One vertex's words.
    pub fn of(&self, vertex: usize) -> &[u32] {
        let width = self.encoding.words();
        &self.words[vertex * width..][..width]
    }
}

/// How many floats a vector type holds.
fn components<T>() -> u8 {
    (size_of::<T>() / size_of::<f32>()) as u8
}

fn rgb10a2(value: Vec4) -> u32 {
    let [x, y, z, w] = (value * RGB10A2_MAX + 0.5).to_array().map(|component| component as u32);
    x | y << 10 | z << 20 | w << 30
}

fn unorm16_pair(pair: [f32; 2]) -> u32 {
    bytemuck::cast(pair.map(|scalar| (scalar * f32::from(u16::MAX) + 0.5) as u16))
}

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
