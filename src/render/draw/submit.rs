//! The submit stage: issues a draw list to GL.

use super::calls::{AddressBuffer, Call, DrawList};
use crate::error::Result;
use crate::gl::{Buffer, FaceCulling, Format, Gl, IdleTarget, Primitive, Texel, Winding};
use crate::mesh::{Attribute, Topology};
use crate::pose::Rows;
use crate::render::pass::Pass;
use crate::render::posing::results::FramePoses;
use crate::render::programs::host_values::apply_host_values;
use crate::render::programs::linked::{Hooks, LinkedProgram, MaterialUse, STREAM_UNIT, TABLE_UNIT};
use crate::render::programs::uniforms::{Addressing, light_uniforms, material_uniforms, view_uniforms};
use crate::render::programs::variant::BoneSource;
use crate::render::resources::geometry::{GpuBatch, UniformFit};
use crate::render::resources::store::Resources;
use crate::render::skin_cache::vertex::{CachedVertex, VERTEX_BYTES};
use crate::render::stats::FrameStats;
use crate::render::upload::layout::UploadGroup;
use crate::render::upload::uploads::Uploads;
use crate::scene::Lighting;
use crate::visibility::View;
use bytemuck::cast_slice;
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

/// What of a batch a call runs over.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Traversal {
    Primitives,
    /// Each index as a point, with its bones supplied just as for drawing.
    Corners,
    /// Each vertex once, as a point.
    Vertices,
}

/// The input of the submit stage.
pub(crate) struct Submitter<'a> {
    pub gl: &'a Gl,
    pub resources: &'a mut Resources,
    pub uploads: &'a Uploads,
    pub poses: &'a FramePoses,
    pub list: &'a DrawList,
    pub skin_cache: Option<Buffer>,
    pub stats: &'a mut FrameStats,
}

impl Submitter<'_> {
    pub fn submit(&mut self, lighting: &Lighting, view: &View, pass: &Pass) -> Result<()> {
        let gl = self.gl;
        let view_values = view_uniforms(view);
        let light_values = light_uniforms(lighting, view)?;
        let is_view_mirrored = view.is_mirrored();
        gl.set_raster(&pass.raster(view));

        let mut last_variant = None;
        for call in &self.list.calls {
            let group = &self.uploads.groups[call.key.group as usize];
            let asset = group.model.asset();
            let batch = &asset.batches[call.batch];
            let material = &asset.materials[call.material.index()];

            let hooks = Hooks { pass: Some(pass), effect: group.effect_glsl.as_ref() };
            let program = self.resources.programs.activate(gl, call.variant, hooks)?;
            if program.set_for_list != self.list.serial {
                program.set_for_list = self.list.serial;
                program.set_for_material = None;
                gl.set_vectors(program.view, cast_slice(&view_values));
                gl.set_vectors(program.lights, cast_slice(&light_values));
            }
            let is_lit = batch.topology() == Topology::Triangles || call.variant.has(Attribute::Normal);
            let material_use = MaterialUse { address: std::ptr::from_ref(material) as usize, is_lit };
            if program.set_for_material != Some(material_use) {
                program.set_for_material = Some(material_use);
                gl.set_vectors(program.material, cast_slice(&material_uniforms(material, is_lit)));
            }
            // Programs may give the host's textures different units.
            if last_variant != Some(call.variant) {
                last_variant = Some(call.variant);
                apply_host_values(gl, pass, program)?;
            }

            let array = asset.arrays[call.batch].as_ref().filter(|_| call.variant.has(Attribute::Layer));
            self.resources.textures.bind(gl, material, array, program.used_maps)?;

            let culling = if material.double_sided { FaceCulling::None } else { FaceCulling::Back };
            let is_flipped = call.key.is_mirrored != is_view_mirrored;
            let front = if is_flipped { Winding::Clockwise } else { Winding::CounterClockwise };
            gl.set_faces(culling, front);
            self.stats.draw_calls += self.issue(call, Traversal::Primitives)?;

            if batch.topology() == Topology::Triangles {
                let starts = batch.level(call.key.level.into()).section_starts;
                let index_count = starts[call.sections.end] - starts[call.sections.start];
                self.stats.triangles += index_count / 3 * call.instances.len();
            }
        }
        Ok(())
    }

    /// Records a call's points into some vertices of a buffer.
    pub fn capture(
        &mut self,
        call: &Call,
        target: &IdleTarget,
        buffer: Buffer,
        vertices: Range<usize>,
        traversal: Traversal,
    ) -> Result<()> {
        let effect = self.uploads.groups[call.key.group as usize].effect_glsl.as_ref();
        self.resources.programs.activate(self.gl, call.variant, Hooks { pass: None, effect })?;
        let mut issued = Ok(0);
        let gl = self.gl;
        gl.capture(target, buffer, vertices.start * VERTEX_BYTES..vertices.end * VERTEX_BYTES, || {
            issued = self.issue(call, traversal);
        });
        issued.map(drop)
    }

    /// Supplies a call's bones and draws it. Its program is linked already. Returns how many GL draws that took.
    fn issue(&mut self, call: &Call, traversal: Traversal) -> Result<usize> {
        let gl = self.gl;
        let group = &self.uploads.groups[call.key.group as usize];
        let batch = &group.model.asset().batches[call.batch];
        let uniform_bones = self.resources.geometry.uniform_bones.unwrap_or(0);
        let program = self.resources.programs.activate(gl, call.variant, Hooks::default())?;
        let gpu = self.resources.geometry.get(gl, batch)?;

        if let Some(texture) = self.uploads.streams.get(group.layout.stream).texture(call.key.page as usize) {
            gl.bind_texture(STREAM_UNIT, texture, None);
        }
        if let Some(table) = gpu.table {
            gl.bind_texture(TABLE_UNIT, table.texture, None);
        }
        gl.bind_vertex_array(if call.variant.bones == BoneSource::Cache {
            gpu.cached_array
        } else {
            gpu.array
        });

        let addressing = Addressing {
            first_bone: batch.bones.start as i32,
            morph_weights: group.layout.morph_weights as i32,
            morph_stride: gpu.morph_stride as i32,
            table_shift: gpu.table.map_or(0, |table| table.width_log2 as i32),
            record_size: group.layout.record as i32,
            palette_size: group.layout.palette as i32,
            slots: 0,
            label: (call.batch as i32 & 0xffff) | (i32::from(call.key.level) << 16),
        };
        let starts = &gpu.starts[usize::from(call.key.level) * batch.sections.len()..];
        let indices = starts[call.sections.start]..starts[call.sections.end];
        let mut drawer = CallDrawer {
            gl,
            uploads: self.uploads,
            poses: self.poses,
            list: self.list,
            call,
            gpu,
            program,
            addressing,
            uniform_bones,
            traversal,
            draw_count: 0,
        };

        match (call.variant.bones, gpu.fit(call.variant.output.frame_count()), self.skin_cache) {
            (BoneSource::Uniform, ..) => {
                drawer.draw_with_uniforms(indices, &UniformBones::Span(&batch.bones), 0);
            }
            (BoneSource::SplitUniform, UniformFit::Split(palettes), _) => {
                for run in palettes.runs(&indices) {
                    drawer.draw_with_uniforms(
                        run.indices.clone(),
                        &UniformBones::Listed(&run.bones),
                        run.slots,
                    );
                }
            }
            (BoneSource::Cache, _, Some(cache)) => drawer.draw_cached(&indices, cache),
            _ => {
                drawer.program.set_addressing(gl, addressing);
                drawer.draw(indices, call.instances.clone());
            }
        }
        Ok(drawer.draw_count)
    }
}

/// Makes the GL draws of one call, whose program, textures and vertex array are bound.
struct CallDrawer<'a> {
    gl: &'a Gl,
    uploads: &'a Uploads,
    poses: &'a FramePoses,
    list: &'a DrawList,
    call: &'a Call,
    gpu: &'a GpuBatch,
    program: &'a mut LinkedProgram,
    addressing: Addressing,
    /// How many bones the uniform array holds.
    uniform_bones: usize,
    traversal: Traversal,
    draw_count: usize,
}

impl CallDrawer<'_> {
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
            Traversal::Corners => self.gl.draw(Primitive::Points, self.gpu.indices, indices, 1),
            Traversal::Vertices => {
                let count = self.group().model.asset().batches[self.call.batch].positions().len();
                self.gl.draw_in_order(Primitive::Points, count);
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
            self.gl.set_vectors(self.program.palettes, staged.as_flattened().as_flattened());
            self.draw(indices.clone(), instances);
        }
    }

    fn draw_cached(&mut self, indices: &Range<usize>, cache: Buffer) {
        self.program.set_addressing(self.gl, self.addressing);
        let first_in_model = self.group().model.prepared.first_vertices[self.call.batch];
        for listed in self.call.instances.clone() {
            let first = self.list.instances[listed].first_cached_vertex as usize + first_in_model;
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
