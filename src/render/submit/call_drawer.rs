//! Makes the GL draws of one call, however its bones are supplied.

use crate::gl::{Buffer, Format, Gl, Primitive, Texel};
use crate::mesh::{Attribute, RESTART};
use crate::pose::Rows;
use crate::render::list::draw_list::{AddressBuffer, Call, DrawList};
use crate::render::pose::results::FramePoses;
use crate::render::programs::programs::LinkedProgram;
use crate::render::programs::uniforms::Addressing;
use crate::render::programs::variant::BoneSource;
use crate::render::resources::geometry::{GpuBatch, UniformFit};
use crate::render::skin_cache::vertex::{CacheView, CachedVertex, VERTEX_BYTES};
use crate::render::upload::layout::UploadGroup;
use crate::render::upload::uploads::Uploads;
use std::cell::RefCell;
use std::mem::offset_of;
use std::ops::Range;

/// An attribute that a cached draw reads from the skin cache.
struct CachedAttribute {
    attribute: Attribute,
    floats: u8,
    offset: usize,
}

const CACHED_ATTRIBUTES: [CachedAttribute; 4] = [
    CachedAttribute { attribute: Attribute::Position, floats: 3, offset: offset_of!(CachedVertex, position) },
    CachedAttribute { attribute: Attribute::Normal, floats: 3, offset: offset_of!(CachedVertex, normal) },
    CachedAttribute { attribute: Attribute::Tangent, floats: 4, offset: offset_of!(CachedVertex, tangent) },
    CachedAttribute { attribute: Attribute::Previous, floats: 3, offset: offset_of!(CachedVertex, previous) },
];

/// A call whose program, textures and vertex array are bound.
pub(super) struct CallDrawer<'a> {
    pub gl: &'a Gl,
    pub uploads: &'a Uploads,
    pub poses: &'a FramePoses,
    pub list: &'a DrawList,
    pub call: &'a Call,
    pub gpu: &'a GpuBatch,
    pub program: &'a mut LinkedProgram,
    pub addressing: Addressing,
    /// How many bones the uniform array holds.
    pub uniform_bones: usize,
    pub traversal: Traversal<'a>,
    pub draw_count: usize,
}

impl CallDrawer<'_> {
    /// Draws some indices for all the call's instances.
    pub fn draw_all(&mut self, indices: Range<usize>, cache: Option<CacheView>) {
        let Self { call, gpu, uploads, .. } = *self;
        let batch = uploads.groups[call.key.group as usize].batch(call.batch, call.key.level);
        match (call.variant.bones, gpu.fit(call.variant.output.frame_count()), cache) {
            (BoneSource::Uniform, ..) => {
                self.draw_with_uniforms(indices, &UniformBones::Span(&batch.bones), 0);
            }
            (BoneSource::SplitUniform, UniformFit::Split(palettes), _) => {
                for run in palettes.runs(&indices) {
                    self.draw_with_uniforms(
                        run.indices.clone(),
                        &UniformBones::Listed(&run.bones),
                        run.slots,
                    );
                }
            }
            (BoneSource::CachedAttributes, _, Some(cache)) => self.draw_cached(&indices, cache.buffer),
            _ => {
                self.program.set_addressing(self.gl, self.addressing);
                self.draw(indices, call.instances.clone());
            }
        }
    }

    fn group(&self) -> &UploadGroup {
        &self.uploads.groups[self.call.key.group as usize]
    }

    /// Draws some indices for some of the listed instances.
    fn draw(&mut self, indices: Range<usize>, instances: Range<usize>) {
        let Some(AddressBuffer { buffer, offset }) = self.list.addresses else { return };
        let format = Format::Integer(4, glow::UNSIGNED_INT);
        let stride = size_of::<Texel>();
        self.gl.point_attribute(
            Attribute::Instance as u32,
            format,
            buffer,
            offset + instances.start * stride,
            stride,
        );

        match self.traversal {
            Traversal::Primitives => {
                self.gl.draw(self.gpu.primitive, self.gpu.indices, indices, instances.len());
            }
            Traversal::Used(used) => {
                for vertices in used.visit(indices) {
                    self.gl.draw_in_order(Primitive::Points, vertices, 1);
                }
            }
            Traversal::Vertices => {
                let count = self.group().model.asset().batches[self.call.batch].positions().len();
                self.gl.draw_in_order(Primitive::Points, 0..count, instances.len());
            }
        }
        self.draw_count += 1;
    }

    /// Sets the palettes of as many instances at a time as the uniform array holds.
    fn draw_with_uniforms(&mut self, indices: Range<usize>, bones: &UniformBones, slots: i32) {
        let addressing = Addressing { palette_size: 3 * bones.len() as i32, slots, ..self.addressing };
        self.program.set_addressing(self.gl, addressing);

        let frame_count = self.call.variant.output.frame_count();
        let bone_count = self.group().layout.palette / 3;
        let at_once = self.uniform_bones / (bones.len() * frame_count);
        let mut staged = self.list.staged_palettes.borrow_mut();
        for first in self.call.instances.clone().step_by(at_once) {
            let instances = first..self.call.instances.end.min(first + at_once);
            staged.clear();
            for listed in instances.clone() {
                let upload = self.list.instances[listed].upload;
                let chunk = self.uploads.chunk(upload);
                let first_bone = upload.index as usize * chunk.layout.frame_count * bone_count;
                let palettes =
                    self.poses.uniform_palettes.starting_at(chunk.first_results.uniform_palette + first_bone);
                for palette in palettes.chunks(bone_count).take(frame_count) {
                    bones.gather(palette, &mut staged);
                }
            }
            self.gl.set_vectors(&self.program.palettes, staged.as_flattened().as_flattened());
            self.draw(indices.clone(), instances);
        }
    }

    fn draw_cached(&mut self, indices: &Range<usize>, cache: Buffer) {
        self.program.set_addressing(self.gl, self.addressing);
        let first_in_model = self.group().model.prepared.first_vertices[self.call.batch];
        for listed in self.call.instances.clone() {
            let first = self.list.instances[listed].cache_or_shift as usize + first_in_model;
            for CachedAttribute { attribute, floats, offset } in CACHED_ATTRIBUTES {
                let format = Format::Float(floats, glow::FLOAT);
                self.gl.point_attribute(
                    attribute as u32,
                    format,
                    cache,
                    first * VERTEX_BYTES + offset,
                    VERTEX_BYTES,
                );
            }
            self.draw(indices.clone(), listed..listed + 1);
        }
    }
}

/// The bones of a model that fill one uniform palette.
enum UniformBones<'a> {
    Span(&'a Range<u32>),
    Listed(&'a [u32]),
}

impl UniformBones<'_> {
    fn len(&self) -> usize {
        match self {
            Self::Span(span) => span.len(),
            Self::Listed(bones) => bones.len(),
        }
    }

    fn gather(&self, palette: &[Rows], out: &mut Vec<Rows>) {
        match self {
            Self::Span(span) => out.extend_from_slice(&palette[span.start as usize..span.end as usize]),
            Self::Listed(bones) => out.extend(bones.iter().map(|&bone| palette[bone as usize])),
        }
    }
}

#[derive(Clone, Copy)]
pub(crate) enum Traversal<'a> {
    Primitives,
    /// Each vertex once, as a point.
    Vertices,
    /// The vertices of each draw as points, with their bones supplied just as for drawing.
    Used(&'a UsedVertices),
}

/// Stands in for an index buffer, which OpenGL ES 3.0 cannot use in a capture.
pub(crate) struct UsedVertices {
    /// What the batch's index buffer holds.
    indices: Vec<u32>,
    /// The vertices that have been given out, in order.
    visited: RefCell<Vec<u32>>,
}

impl UsedVertices {
    pub fn new(indices: Vec<u32>) -> Self {
        Self { indices, visited: RefCell::default() }
    }

    /// The vertices that some of the indices name, each once, in runs of neighbours.
    pub fn visit(&self, indices: Range<usize>) -> Vec<Range<usize>> {
        let mut vertices = self.indices[indices].to_vec();
        vertices.retain(|&vertex| vertex != RESTART);
        vertices.sort_unstable();
        vertices.dedup();
        self.visited.borrow_mut().extend(&vertices);

        let runs = vertices.chunk_by(|vertex, next| vertex + 1 == *next);
        runs.map(|run| run[0] as usize..run[0] as usize + run.len()).collect()
    }

    pub fn into_visited(self) -> Vec<u32> {
        self.visited.into_inner()
    }
}
