//! The GPU copies of batches.

use crate::error::Result;
use crate::gl::{Buffer, Format, Gl, Indices, Primitive, TextureObject, VertexArray};
use crate::mesh::{Attribute, Batch, Encoding, Normals, Packed, Palettes, SkinForm, Topology, pack};
use foldhash::HashMap;
use std::collections::hash_map::Entry;
use std::sync::{Arc, Weak};

/// How a batch's bones fit the uniform array.
pub(crate) enum UniformFit {
    Whole,
    Split(Palettes),
    /// One primitive alone needs more bones than fit, so the batch reads the 2D texture.
    Overflow,
}

pub(crate) struct GpuBatch {
    source: Weak<Batch>,
    vertices: Buffer,
    pub indices: Indices,
    pub primitive: Primitive,
    /// As in `DrawOrder`.
    pub starts: Vec<usize>,
    /// Reads every attribute from the batch.
    pub array: VertexArray,
    /// Leaves the deformed attributes to be pointed into the skin cache.
    pub cached_array: VertexArray,
    /// The table, and the base-2 logarithm of its width.
    pub table: Option<(TextureObject, u32)>,
    pub morph_stride: usize,
    /// A bit for each attribute location.
    pub attributes: u16,
    pub skin_form: SkinForm,
    /// For one pose an instance, and for two.
    fits: [UniformFit; 2],
    pub bytes: usize,
}

pub(crate) struct Geometry {
    /// By the batch's address, which the weak reference keeps from being used again.
    batches: HashMap<usize, GpuBatch>,
    /// How many bones the uniform array holds; `None` on the other paths.
    pub uniform_bones: Option<usize>,
    normals: Normals,
}

impl Geometry {
    pub fn new(uniform_bones: Option<usize>, normals: Normals) -> Self {
        Self { batches: HashMap::default(), uniform_bones, normals }
    }

    /// A batch's GPU copy, uploaded if this is its first use.
    pub fn get(&mut self, gl: &Gl, batch: &Arc<Batch>) -> Result<&GpuBatch> {
        Ok(match self.batches.entry(Arc::as_ptr(batch) as usize) {
            Entry::Occupied(entry) => entry.into_mut(),
            Entry::Vacant(entry) => entry.insert(GpuBatch::new(gl, batch, self.uniform_bones, self.normals)?),
        })
    }

    pub fn bytes(&self) -> usize {
        self.batches.values().map(|batch| batch.bytes).sum()
    }

    pub fn release(&mut self, gl: &Gl, unwanted: impl Fn(&Weak<Batch>) -> bool) {
        for (_, batch) in self.batches.extract_if(|_, batch| unwanted(&batch.source)) {
            [batch.array, batch.cached_array].into_iter().for_each(|array| gl.delete_vertex_array(array));
            [batch.vertices, batch.indices.buffer].into_iter().for_each(|buffer| gl.delete_buffer(buffer));
            batch.table.inspect(|&(texture, _)| gl.delete_texture(texture));
        }
    }
}

impl GpuBatch {
    fn new(gl: &Gl, batch: &Arc<Batch>, uniform_bones: Option<usize>, normals: Normals) -> Result<Self> {
        let (mut packed, gradients) = (pack(batch, normals), batch.gradients(normals));
        // Palettes are split between whole triangles, so a batch that may need that stays a list.
        let mut order = batch.draw_order(uniform_bones.is_none_or(|bones| batch.bones.len() <= bones / 2));
        let fits = [1, 2].map(|ages| match uniform_bones.map(|bones| bones / ages) {
            Some(capacity) if batch.bones.len() > capacity => {
                let primitives = (&order.indices[..], &order.starts[..], batch.topology().corners());
                let influences = (
                    gradients.map_or(&batch.mesh.influences, |gradients| &gradients.influences),
                    batch.bones.clone(),
                );
                Palettes::split(primitives, influences, capacity, &mut packed.table)
                    .map_or(UniformFit::Overflow, UniformFit::Split)
            }
            _ => UniformFit::Whole,
        });
        batch.add_moved_vertices(&mut packed, &mut order);
        let table = std::mem::take(&mut packed.table);
        let table_bytes = size_of_val(table.as_slice());
        let table = (!table.is_empty()).then(|| gl.table_texture(table)).transpose()?;

        let wide = batch.has_wide_indices();
        let narrow: Vec<u16> =
            if wide { Vec::new() } else { order.indices.iter().map(|&index| index as u16).collect() };
        let index_bytes: &[u8] =
            if wide { bytemuck::cast_slice(&order.indices) } else { bytemuck::cast_slice(&narrow) };
        let vertex_bytes: &[u8] = bytemuck::cast_slice(&packed.vertices);
        let (vertices, indices) = (
            gl.static_buffer(vertex_bytes)?,
            Indices { buffer: gl.static_buffer(index_bytes)?, wide, restarts: order.is_strips },
        );
        Ok(Self {
            source: Arc::downgrade(batch),
            vertices,
            indices,
            primitive: match batch.topology() {
                Topology::Points => Primitive::Points,
                Topology::Lines => Primitive::Lines,
                Topology::Triangles if order.is_strips => Primitive::Strips,
                Topology::Triangles => Primitive::Triangles,
            },
            array: vertex_array(gl, &packed, vertices, indices)?,
            cached_array: vertex_array(gl, &packed, vertices, indices)
                .inspect(|_| gl.enable_attribute(Attribute::Previous as u32, false))?,
            table,
            morph_stride: packed.morph_stride,
            attributes: packed.layout.iter().map(|&(attribute, ..)| 1 << attribute as u16).sum(),
            skin_form: if gradients.is_some() { SkinForm::Sloped } else { batch.skin_form },
            fits,
            bytes: vertex_bytes.len() + index_bytes.len() + table_bytes,
            starts: order.starts,
        })
    }

    pub fn fit(&self, ages: usize) -> &UniformFit {
        &self.fits[ages - 1]
    }
}

fn vertex_array(gl: &Gl, packed: &Packed, vertices: Buffer, indices: Indices) -> Result<VertexArray> {
    let array = gl.vertex_array(Some(indices))?;
    gl.enable_attribute(Attribute::Instance as u32, true);
    for &(attribute, encoding, word) in &packed.layout {
        let format = match encoding {
            Encoding::Floats(count) => Format::Float(count, glow::FLOAT),
            Encoding::Unorm16(count) => Format::Float(count, glow::UNSIGNED_SHORT),
            Encoding::Rgb10A2 => Format::Float(4, glow::UNSIGNED_INT_2_10_10_10_REV),
            Encoding::Bytes4 => Format::Integer(4, glow::UNSIGNED_BYTE),
            Encoding::Uints(count) => Format::Integer(count, glow::UNSIGNED_INT),
        };
        gl.enable_attribute(attribute as u32, false);
        gl.point_attribute(attribute as u32, format, vertices, word * 4, packed.stride * 4);
    }
    Ok(array)
}
