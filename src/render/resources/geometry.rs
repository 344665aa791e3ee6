//! The GPU copies of batches.

use crate::error::Result;
use crate::gl::{Buffer, Format, Gl, Indices, InputRate, Primitive, TableTexture, VertexArray};
use crate::handle::ChannelId;
use crate::mesh::{
    Attribute, Batch, Encoding, Normals, Packed, PackedAttribute, Palettes, SkinForm, SkinnedPrimitives,
    Strips, Topology, pack,
};
use foldhash::HashMap;
use std::borrow::Cow;
use std::collections::hash_map::Entry;
use std::sync::{Arc, Weak};

/// Packed vertices are measured in 32-bit words.
const WORD_BYTES: usize = size_of::<u32>();

/// The batches that have been uploaded.
pub(crate) struct Geometry {
    /// Keyed by the batch's address, which the weak reference keeps from being used again.
    batches: HashMap<usize, GpuBatch>,
    /// How many bones the uniform array holds; `None` where bones are stored in a texture.
    pub uniform_bones: Option<usize>,
    normals: Normals,
}

impl Geometry {
    pub fn new(uniform_bones: Option<usize>, normals: Normals) -> Self {
        Self { batches: HashMap::default(), uniform_bones, normals }
    }

    /// A batch's GPU copy, uploaded if this is its first use.
    pub fn get(&mut self, gl: &Gl, batch: &Arc<Batch>) -> Result<&GpuBatch> {
        let address = Arc::as_ptr(batch) as usize;
        match self.batches.entry(address) {
            Entry::Occupied(entry) => Ok(entry.into_mut()),
            Entry::Vacant(entry) => {
                let uploaded = GpuBatch::upload(gl, batch, self.uniform_bones, self.normals)?;
                Ok(entry.insert(uploaded))
            }
        }
    }

    /// Returns whether there was anything to do.
    pub fn upload(&mut self, gl: &Gl, batch: &Arc<Batch>) -> Result<bool> {
        let is_new = !self.batches.contains_key(&(Arc::as_ptr(batch) as usize));
        self.get(gl, batch).map(|_| is_new)
    }

    /// The GPU memory of all the batches.
    pub fn bytes(&self) -> usize {
        self.batches.values().map(|batch| batch.bytes).sum()
    }

    pub fn release_batch(&mut self, gl: &Gl, batch: &Arc<Batch>) {
        if let Some(copy) = self.batches.remove(&(Arc::as_ptr(batch) as usize)) {
            copy.destroy(gl);
        }
    }

    /// Deletes the copies of the batches that `unwanted` picks.
    pub fn release(&mut self, gl: &Gl, unwanted: impl Fn(&Weak<Batch>) -> bool) {
        for (_, batch) in self.batches.extract_if(|_, batch| unwanted(&batch.source)) {
            batch.destroy(gl);
        }
    }
}

/// How a batch's bones fit the uniform array.
pub(crate) enum UniformFit {
    /// All the bones fit at once.
    AllAtOnce,
    /// The batch is drawn in runs, each with a palette of its own.
    Split(Palettes),
    /// One primitive alone needs more bones than fit, so the batch reads the 2D texture.
    Overflow,
}

pub(crate) struct GpuBatch {
    source: Weak<Batch>,
    vertices: Buffer,
    pub indices: Indices,
    pub primitive: Primitive,
    /// The index at which each section begins, and at which the last ends.
    pub starts: Vec<usize>,
    /// The vertex array that reads every attribute from the batch.
    pub array: VertexArray,
    /// The vertex array whose deformed attributes are pointed into the skin cache.
    pub cached_array: VertexArray,
    /// The texture of influence lists, morph offsets and palette slots.
    pub table: Option<TableTexture>,
    /// The table texels of one morph offset.
    pub morph_stride: usize,
    /// Those that weight its morph offsets.
    pub morph_channels: Vec<ChannelId>,
    /// A bit for each attribute location that the batch has.
    pub attributes: u16,
    pub skin_form: SkinForm,
    pub has_dual_quaternions: bool,
    /// Whether blend shapes move its colours or UVs.
    pub has_morphed_surface: bool,
    /// The fit of this frame's pose alone.
    fit_of_one_pose: UniformFit,
    /// The fit of this frame's pose together with the previous frame's.
    fit_of_two_poses: UniformFit,
    /// The GPU memory of the vertices, the indices and the table.
    pub bytes: usize,
}

impl GpuBatch {
    /// How the bones fit when a draw reads one or two `poses` of each instance.
    pub fn fit(&self, poses: usize) -> &UniformFit {
        if poses == 1 { &self.fit_of_one_pose } else { &self.fit_of_two_poses }
    }

    fn upload(gl: &Gl, batch: &Arc<Batch>, uniform_bones: Option<usize>, normals: Normals) -> Result<Self> {
        let mut packed = pack(batch, normals);

        // Palettes are split between whole triangles, so a batch that may need that stays a list.
        let bones_for_two_poses = uniform_bones.map(|bones| bones / 2);
        let always_fits = bones_for_two_poses.is_none_or(|capacity| batch.bones.len() <= capacity);
        let strips = if always_fits { Strips::Allowed } else { Strips::Forbidden };
        let order = batch.draw_order(strips);

        let mut fitter = PaletteFitter {
            batch,
            normals,
            indices: &order.indices,
            starts: &order.starts,
            table: &mut packed.table,
        };
        let fit_of_one_pose = fitter.fit(uniform_bones);
        let fit_of_two_poses = fitter.fit(bones_for_two_poses);

        let table_texels = std::mem::take(&mut packed.table);
        let table_bytes = size_of_val(table_texels.as_slice());
        let table = if table_texels.is_empty() { None } else { Some(gl.table_texture(table_texels)?) };

        let vertex_bytes: &[u8] = bytemuck::cast_slice(&packed.vertices);
        let vertices = gl.static_buffer(vertex_bytes)?;

        let index_bytes = encode_indices(batch, &order.indices);
        let indices = Indices {
            buffer: gl.index_buffer(&index_bytes)?,
            wide: batch.has_wide_indices(),
            restarts: order.is_strips,
        };

        Ok(Self {
            source: Arc::downgrade(batch),
            vertices,
            indices,
            primitive: primitive(batch.topology(), indices),
            starts: order.starts,
            array: vertex_array(gl, &packed, vertices, indices)?,
            cached_array: cached_vertex_array(gl, &packed, vertices, indices)?,
            table,
            morph_stride: packed.morph_stride,
            morph_channels: batch.mesh.morphs.iter().map(|target| target.channel).collect(),
            attributes: attribute_bits(&packed),
            skin_form: if batch.gradients(normals).is_some() {
                SkinForm::ListedWithGradients
            } else {
                batch.skin_form
            },
            has_dual_quaternions: batch.has_dual_quaternions(),
            has_morphed_surface: batch.mesh.morphs.iter().any(|target| target.moves_colors_or_uvs()),
            fit_of_one_pose,
            fit_of_two_poses,
            bytes: vertex_bytes.len() + index_bytes.len() + table_bytes,
        })
    }

    fn destroy(self, gl: &Gl) {
        gl.delete_vertex_array(self.array);
        gl.delete_vertex_array(self.cached_array);
        gl.delete_buffer(self.vertices);
        gl.delete_buffer(self.indices.buffer);
        if let Some(table) = self.table {
            gl.delete_texture(table.texture);
        }
    }
}

/// What it takes to fit a batch's bones into the uniform array.
struct PaletteFitter<'a> {
    batch: &'a Batch,
    normals: Normals,
    indices: &'a [u32],
    /// The index at which each section begins.
    starts: &'a [usize],
    /// Receives the palette slots of a batch that is split.
    table: &'a mut Vec<[u32; 4]>,
}

impl PaletteFitter<'_> {
    /// `capacity` is the number of bones that one pose may have, or `None` for no limit.
    fn fit(&mut self, capacity: Option<usize>) -> UniformFit {
        let batch = self.batch;
        let Some(capacity) = capacity else { return UniformFit::AllAtOnce };
        if batch.bones.len() <= capacity {
            return UniformFit::AllAtOnce;
        }

        let influences = match batch.gradients(self.normals) {
            Some(gradients) => &gradients.influences,
            None => &batch.mesh.influences,
        };
        let primitives = SkinnedPrimitives {
            indices: self.indices,
            section_starts: self.starts,
            corners: batch.topology().corners(),
            influences,
            bones: batch.bones.clone(),
        };
        match Palettes::split(primitives, capacity, self.table) {
            Some(palettes) => UniformFit::Split(palettes),
            None => UniformFit::Overflow,
        }
    }
}

/// The contents of the index buffer: 16 bits an index, unless the batch needs 32.
fn encode_indices<'a>(batch: &Batch, indices: &'a [u32]) -> Cow<'a, [u8]> {
    if batch.has_wide_indices() {
        return Cow::Borrowed(bytemuck::cast_slice(indices));
    }
    let narrow: Vec<[u8; 2]> = indices.iter().map(|&index| (index as u16).to_ne_bytes()).collect();
    Cow::Owned(narrow.into_flattened())
}

fn primitive(topology: Topology, indices: Indices) -> Primitive {
    match topology {
        Topology::Points => Primitive::Points,
        Topology::Lines => Primitive::Lines,
        Topology::Triangles if indices.restarts => Primitive::Strips,
        Topology::Triangles => Primitive::Triangles,
    }
}

fn attribute_bits(packed: &Packed) -> u16 {
    packed.layout.iter().map(|stored| 1 << stored.attribute as u16).sum()
}

/// A new vertex array, left bound. Each draw points its instance attribute at a buffer.
fn vertex_array(gl: &Gl, packed: &Packed, vertices: Buffer, indices: Indices) -> Result<VertexArray> {
    let array = gl.vertex_array(Some(indices))?;
    gl.enable_attribute(Attribute::Instance as u32, InputRate::PerInstance);

    let stride = packed.stride * WORD_BYTES;
    for &PackedAttribute { attribute, encoding, first_word } in &packed.layout {
        let location = attribute as u32;
        gl.enable_attribute(location, InputRate::PerVertex);
        gl.point_attribute(location, attribute_format(encoding), vertices, first_word * WORD_BYTES, stride);
    }
    Ok(array)
}

/// A vertex array that also reads the previous frame's position, which only the skin cache holds. It has the batch's own
/// positions in place of the weights.
fn cached_vertex_array(gl: &Gl, packed: &Packed, vertices: Buffer, indices: Indices) -> Result<VertexArray> {
    let array = vertex_array(gl, packed, vertices, indices)?;
    gl.enable_attribute(Attribute::Previous as u32, InputRate::PerVertex);
    for stored in packed.layout.iter().filter(|stored| matches!(stored.attribute, Attribute::Position)) {
        let location = Attribute::Weights as u32;
        gl.enable_attribute(location, InputRate::PerVertex);
        let format = attribute_format(stored.encoding);
        gl.point_attribute(
            location,
            format,
            vertices,
            stored.first_word * WORD_BYTES,
            packed.stride * WORD_BYTES,
        );
    }
    Ok(array)
}

fn attribute_format(encoding: Encoding) -> Format {
    match encoding {
        Encoding::Floats(count) => Format::Float(count, glow::FLOAT),
        Encoding::Unorm16(count) => Format::Float(count, glow::UNSIGNED_SHORT),
        Encoding::Rgb10A2 => Format::Float(4, glow::UNSIGNED_INT_2_10_10_10_REV),
        Encoding::Bytes4 => Format::Integer(4, glow::UNSIGNED_BYTE),
        Encoding::Uints(count) => Format::Integer(count, glow::UNSIGNED_INT),
    }
}
