//! A batch's vertices as the GPU reads them. `glsl/attributes.glsl` and `glsl/deform.glsl` decode this.

use crate::mesh::influences::pack_influences;
use crate::mesh::{Batch, Normals, Section, SkinForm, morph};
use glam::{Vec2, Vec3, Vec4};

/// How precisely vertices are stored on the GPU. Positions are always floats.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum VertexFormat {
    /// 10 bits for normals, tangents and weights; 16 bits for UVs and colours that lie in 0 to 1.
    #[default]
    Compact,
    /// 32-bit floats throughout.
    Float,
}

/// Signed normalised forms are left out: they cannot hold 0 before GL 4.2.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Encoding {
    Floats(u8),
    Unorm16(u8),
    Rgb10A2,
    Bytes4,
    Uints(u8),
}

impl Encoding {
    fn words(self) -> usize {
        match self {
            Self::Floats(count) | Self::Uints(count) => count.into(),
            Self::Unorm16(count) => usize::from(count) / 2,
            Self::Rgb10A2 | Self::Bytes4 => 1,
        }
    }
}

/// Vertex attributes, by shader location.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Attribute {
    Position,
    Normal,
    Tangent,
    Uv0,
    Uv1,
    Color,
    Bones,
    Weights,
    MorphSlice,
    Instance,
    Previous,
    Layer,
    Host0,
    Host1,
    Host2,
    Host3,
}

#[derive(Default)]
pub(crate) struct Packed {
    /// Interleaved.
    pub vertices: Vec<u32>,
    /// Words in a vertex.
    pub stride: usize,
    /// Each attribute with its first word.
    pub layout: Vec<(Attribute, Encoding, usize)>,
    /// Influence lists and morph offsets, which vertices refer to by slice.
    pub table: Vec<[u32; 4]>,
    /// Table texels for one morph offset: position, then normal and tangent if any target has them.
    pub morph_stride: usize,
}

impl Packed {
    /// Adds a vertex that is like another but for its position and, if it has one, its normal.
    pub(crate) fn push_copy(&mut self, vertex: usize, position: Vec3, normal: Option<Vec3>) {
        let copy = self.vertices.len();
        self.vertices.extend_from_within(vertex * self.stride..(vertex + 1) * self.stride);
        for &(attribute, encoding, word) in &self.layout {
            let Column(.., words) = match attribute {
                Attribute::Position => floats(attribute, &[position]),
                Attribute::Normal => directions(
                    attribute,
                    normal.iter().map(|normal| normal.extend(1.0)),
                    encoding == Encoding::Rgb10A2,
                ),
                _ => continue,
            };
            self.vertices[copy + word..][..words.len()].copy_from_slice(&words);
        }
    }
}

/// One attribute's words for every vertex.
struct Column(Attribute, Encoding, Vec<u32>);

pub(crate) fn pack(batch: &Batch, normals: Normals) -> Packed {
    let (mesh, compact) = (&batch.mesh, batch.format == VertexFormat::Compact);
    let mut packed = Packed::default();
    let mut columns = vec![
        floats::<Vec3>(Attribute::Position, &mesh.positions),
        directions(Attribute::Normal, mesh.normals.iter().map(|normal| normal.extend(1.0)), compact),
        directions(Attribute::Tangent, mesh.tangents.iter().copied(), compact),
        fractions::<Vec2>(Attribute::Uv0, &mesh.uvs[0], compact),
        fractions::<Vec2>(Attribute::Uv1, &mesh.uvs[1], compact),
        fractions::<Vec4>(Attribute::Color, &mesh.colors, compact),
    ];
    let host = [Attribute::Host0, Attribute::Host1, Attribute::Host2, Attribute::Host3];
    columns
        .extend(host.into_iter().zip(&mesh.attributes).map(|(attribute, values)| floats(attribute, values)));
    match (batch.skin_form, batch.gradients(normals)) {
        (SkinForm::None, _) => {}
        (SkinForm::Packed(_), None) => columns.extend(packed_skin(batch)),
        (_, gradients) => columns.push(listed_skin(
            batch,
            if gradients.is_some() { normals } else { Normals::Standard },
            &mut packed.table,
        )),
    }
    columns.push(morphs(batch, &mut packed));
    let layer = |section: &Section| {
        vec![batch.layers.partition_point(|&layer| layer < section.material) as u32; section.vertices.len()]
    };
    columns.push(Column(
        Attribute::Layer,
        Encoding::Uints(1),
        batch.sections.iter().filter(|_| batch.layers.len() > 1).flat_map(layer).collect(),
    ));
    columns.retain(|column| !column.2.is_empty());

    for Column(attribute, encoding, _) in &columns {
        packed.layout.push((*attribute, *encoding, packed.stride));
        packed.stride += encoding.words();
    }
    packed.vertices.reserve_exact(packed.stride * mesh.positions.len());
    for vertex in 0..mesh.positions.len() {
        for Column(_, encoding, words) in &columns {
            packed.vertices.extend_from_slice(&words[vertex * encoding.words()..][..encoding.words()]);
        }
    }
    packed
}

fn floats<T: bytemuck::Pod>(attribute: Attribute, values: &[T]) -> Column {
    Column(attribute, Encoding::Floats(size_of::<T>() as u8 / 4), bytemuck::cast_slice(values).to_vec())
}

/// Unit vectors with a sign in `w`, moved from -1..1 to 0..1 in either format.
fn directions(attribute: Attribute, values: impl Iterator<Item = Vec4>, compact: bool) -> Column {
    let biased = values.map(|value| (value * 0.5 + 0.5).clamp(Vec4::ZERO, Vec4::ONE));
    if !compact {
        return floats(attribute, &biased.collect::<Vec<_>>());
    }
    let word = |value: Vec4| {
        let [x, y, z, w] =
            (value * Vec4::new(1023.0, 1023.0, 1023.0, 3.0) + 0.5).to_array().map(|v| v as u32);
        x | y << 10 | z << 20 | w << 30
    };
    Column(attribute, Encoding::Rgb10A2, biased.map(word).collect())
}

fn fractions<T: bytemuck::Pod>(attribute: Attribute, values: &[T], compact: bool) -> Column {
    let scalars: &[f32] = bytemuck::cast_slice(values);
    if !(compact && scalars.iter().all(|scalar| (0.0..=1.0).contains(scalar))) {
        return floats(attribute, values);
    }
    let word = |pair: &[f32; 2]| bytemuck::cast::<_, u32>(pair.map(|scalar| (scalar * 65535.0 + 0.5) as u16));
    let words = scalars.as_chunks().0.iter().map(word).collect();
    Column(attribute, Encoding::Unorm16(size_of::<T>() as u8 / 4), words)
}

fn packed_skin(batch: &Batch) -> [Column; 2] {
    let (bones, weights) =
        batch.mesh.influences.0.iter().map(|pairs| pack_influences(pairs, batch.bones.start).into()).unzip();
    [
        Column(Attribute::Bones, Encoding::Bytes4, bones),
        Column(Attribute::Weights, Encoding::Rgb10A2, weights),
    ]
}

fn listed_skin(batch: &Batch, normals: Normals, table: &mut Vec<[u32; 4]>) -> Column {
    let gradients = batch.gradients(normals);
    let (influences, mut slopes) =
        gradients.map_or((&batch.mesh.influences, [].iter()), |both| (&both.influences, both.slopes.iter()));
    let slice = |vertex: usize| {
        let start = table.len() as u32;
        for &(bone, weight) in influences.of(vertex) {
            table.push([bone - batch.bones.start, weight.to_bits(), 0, 0]);
            table.extend(
                (normals == Normals::Accurate)
                    .then(|| texel(slopes.next().unwrap_or(&Vec3::ZERO).extend(0.0))),
            );
        }
        [start, table.len() as u32]
    };
    Column(Attribute::Bones, Encoding::Uints(2), (0..batch.positions().len()).flat_map(slice).collect())
}

fn texel(vector: Vec4) -> [u32; 4] {
    vector.to_array().map(f32::to_bits)
}

/// One form for every batch, as `glsl/skin.comp` reads it: four texels a vertex, then the table. Also
/// returns the morph stride.
pub(crate) fn pack_for_compute(batch: &Batch, normals: Normals) -> (Vec<[u32; 4]>, usize) {
    let (mesh, mut packed) = (&batch.mesh, Packed::default());
    let (Column(.., bones), Column(.., morphs)) =
        (listed_skin(batch, normals, &mut packed.table), morphs(batch, &mut packed));
    let vertex = |vertex: usize| {
        let (normal, tangent) =
            (mesh.normals.get(vertex).unwrap_or(&Vec3::Z), mesh.tangents.get(vertex).copied());
        let slices = std::array::from_fn(|word| {
            [&bones, &morphs][word / 2].get(2 * vertex + word % 2).copied().unwrap_or(0)
        });
        [
            texel(mesh.positions[vertex].extend(1.0)),
            texel(normal.extend(0.0)),
            texel(tangent.unwrap_or(Vec4::X + Vec4::W)),
            slices,
        ]
    };
    ((0..mesh.positions.len()).flat_map(vertex).chain(packed.table).collect(), packed.morph_stride)
}

/// Transposes the targets by vertex, so that a vertex reads only the offsets that move it.
fn morphs(batch: &Batch, packed: &mut Packed) -> Column {
    let mesh = &batch.mesh;
    let mut slices = Vec::new();
    if !mesh.morphs.is_empty() {
        let needed = |target: &crate::mesh::MorphTarget| {
            if !target.tangents.is_empty() && !mesh.tangents.is_empty() {
                3
            } else if !target.normals.is_empty() && !mesh.normals.is_empty() {
                2
            } else {
                1
            }
        };
        packed.morph_stride = mesh.morphs.iter().map(needed).max().unwrap_or(1);
        for moves in morph::by_vertex(&mesh.morphs, mesh.positions.len()).iter() {
            slices.push(packed.table.len() as u32);
            for &(target, entry) in moves {
                let target = &mesh.morphs[target as usize];
                let texel = |offset: &Vec3| {
                    [offset.x.to_bits(), offset.y.to_bits(), offset.z.to_bits(), target.morph.0]
                };
                packed.table.extend(target.offsets(entry as usize)[..packed.morph_stride].iter().map(texel));
            }
            slices.push(packed.table.len() as u32);
        }
    }
    Column(Attribute::MorphSlice, Encoding::Uints(2), slices)
}
