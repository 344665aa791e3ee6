//! Issues the draw list to GL.

use super::calls::Call;
use crate::error::Result;
use crate::gl::{Format, Gl, Primitive, Texel};
use crate::mesh::{Attribute, Topology};
use crate::render::pass::Pass;
use crate::render::programs::linked::{Hooks, Linked, STREAM_UNIT, TABLE_UNIT};
use crate::render::programs::uniforms::{Addressing, light_uniforms, material_uniforms, view_uniforms};
use crate::render::programs::variant::Feed;
use crate::render::renderer::Core;
use crate::render::resources::geometry::UniformFit;
use crate::render::skin_cache::cache::{CachedVertex, VERTEX_BYTES};
use crate::scene::Scene;
use crate::visibility::View;
use bytemuck::cast_slice;
use std::mem::offset_of;
use std::ops::Range;

/// The attributes that a cached draw reads from the cache, with their sizes and offsets.
const CACHED_ATTRIBUTES: [(Attribute, u8, usize); 4] = [
    (Attribute::Position, 3, offset_of!(CachedVertex, position)),
    (Attribute::Normal, 3, offset_of!(CachedVertex, normal)),
    (Attribute::Tangent, 4, offset_of!(CachedVertex, tangent)),
    (Attribute::Previous, 3, offset_of!(CachedVertex, previous)),
];

/// What of a batch a draw call runs over.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Sweep {
    Primitives,
    /// Each index as a point, which goes through the very feed that drawing does.
    Corners,
    Vertices,
}

impl Core {
    pub(crate) fn submit(&mut self, gl: &Gl, scene: &Scene, view: &View, pass: &Pass) -> Result<()> {
        let (view_values, light_values) = (view_uniforms(view), light_uniforms(&scene.lighting, view)?);
        let mirrored_view = view.is_mirrored();
        gl.set_raster(&pass.raster(view));
        let mut last_variant = None;
        for index in 0..self.list.calls.len() {
            let call = self.list.calls[index].clone();
            let asset = scene.instances[call.place].model.asset();
            let (batch, material) = (&asset.batches[call.batch], &asset.materials[call.material.index()]);
            let lit = batch.topology() == Topology::Triangles || call.variant.has(Attribute::Normal);

            let program = self.programs.activate(
                gl,
                call.variant,
                Hooks::of(Some(pass), &scene.instances[call.place]),
            )?;
            let wanted = (self.list.serial, std::ptr::from_ref(material) as usize + usize::from(lit));
            let had = std::mem::replace(&mut program.set_for, wanted);
            if had.0 != wanted.0 {
                gl.set_vectors(program.view, cast_slice(&view_values));
                gl.set_vectors(program.lights, cast_slice(&light_values));
            }
            if had != wanted {
                gl.set_vectors(program.material, cast_slice(&material_uniforms(material, lit)));
            }
            // Programs may give the host's textures different units.
            if last_variant.replace(call.variant) != Some(call.variant) {
                pass.apply_values(gl, program)?;
            }
            let array = asset.arrays[call.batch].as_ref().filter(|_| call.variant.has(Attribute::Layer));
            self.textures.bind(gl, material, array, program.used_maps)?;
            gl.set_faces(!material.double_sided, call.group.mirrored ^ mirrored_view);
            self.draw_call(gl, scene, &call, Sweep::Primitives)?;
            if batch.topology() == Topology::Triangles {
                let (_, starts) = batch.level(call.group.level.into());
                let indices = starts[call.sections.end] - starts[call.sections.start];
                self.stats.triangles += indices / 3 * call.instances.len();
            }
        }
        Ok(())
    }

    /// Feeds a call's bones and draws it. Its program is linked already.
    pub(crate) fn draw_call(&mut self, gl: &Gl, scene: &Scene, call: &Call, sweep: Sweep) -> Result<()> {
        let model = &scene.instances[call.place].model;
        let batch = &model.asset().batches[call.batch];
        let capacity = self.geometry.uniform_bones;
        let program = self.programs.activate(gl, call.variant, Hooks::default())?;
        let gpu = self.geometry.get(gl, batch)?;
        let starts = &gpu.starts[usize::from(call.group.level) * batch.sections.len()..];
        let indices = starts[call.sections.start]..starts[call.sections.end];

        let stream = self.streams.get(call.layout.stream).texture(call.group.page as usize);
        stream.inspect(|&texture| gl.bind_texture(STREAM_UNIT, texture, None));
        gpu.table.inspect(|&(texture, _)| gl.bind_texture(TABLE_UNIT, texture, None));
        gl.bind_vertex_array(if call.variant.feed == Feed::Cache { gpu.cached_array } else { gpu.array });
        let addressing = Addressing {
            first_bone: batch.bones.start as i32,
            morph_weights: call.layout.morph_weights as i32,
            morph_stride: gpu.morph_stride as i32,
            table_shift: gpu.table.map_or(0, |(_, shift)| shift as i32),
            record_size: call.layout.record as i32,
            palette_size: call.layout.palette as i32,
            label: call.batch as i32 & 0xffff | i32::from(call.group.level) << 16,
            ..Addressing::default()
        };
        let (list, uploads, stats) = (&self.list, &mut self.uploads, &mut self.stats);
        let mut draw = |indices: Range<usize>, instances: Range<usize>| {
            if let Some((buffer, start)) = list.addresses {
                let (format, size) = (Format::Integer(4, glow::UNSIGNED_INT), size_of::<Texel>());
                gl.point_attribute(
                    Attribute::Instance as u32,
                    format,
                    buffer,
                    start + instances.start * size,
                    size,
                );
                match sweep {
                    Sweep::Primitives => gl.draw(gpu.primitive, gpu.indices, indices, instances.len()),
                    Sweep::Corners => gl.draw(Primitive::Points, gpu.indices, indices, 1),
                    Sweep::Vertices => gl.draw_in_order(Primitive::Points, batch.positions().len()),
                }
                stats.draw_calls += usize::from(sweep == Sweep::Primitives);
            }
        };
        let placement = |instance: usize| &uploads.placements[list.placements[instance] as usize];

        // Sets the palettes of as many instances at a time as the array holds.
        let mut draw_with_uniforms = |indices: Range<usize>, bones: Bones, slots: i32| {
            program.address(gl, Addressing { palette_size: 3 * bones.len() as i32, slots, ..addressing });
            let at_once = capacity.unwrap_or(0) / (bones.len() * call.variant.ages);
            for first in call.instances.clone().step_by(at_once) {
                let instances = first..call.instances.end.min(first + at_once);
                uploads.staging.clear();
                for instance in instances.clone() {
                    let palettes = uploads.palettes[placement(instance).cpu_palette as usize..]
                        .chunks(call.layout.palette);
                    palettes
                        .take(call.variant.ages)
                        .for_each(|palette| bones.gather(palette, &mut uploads.staging));
                }
                gl.set_vectors(program.palettes, uploads.staging.as_flattened());
                draw(indices.clone(), instances);
            }
        };
        match (call.variant.feed, gpu.fit(call.variant.ages), self.cache.buffer()) {
            (Feed::Uniform, ..) => draw_with_uniforms(indices, Bones::Span(&batch.bones), 0),
            (Feed::SplitUniform, UniformFit::Split(palettes), _) => {
                for run in palettes.runs(&indices) {
                    draw_with_uniforms(run.indices.clone(), Bones::Listed(&run.bones), run.slots);
                }
            }
            (Feed::Cache, _, Some(cache)) => {
                program.address(gl, addressing);
                for instance in call.instances.clone() {
                    let first =
                        placement(instance).cached.unwrap_or(0) as usize + model.0.first_vertices[call.batch];
                    for (attribute, count, offset) in CACHED_ATTRIBUTES {
                        let (format, offset) =
                            (Format::Float(count, glow::FLOAT), first * VERTEX_BYTES + offset);
                        gl.point_attribute(attribute as u32, format, cache, offset, VERTEX_BYTES);
                    }
                    draw(indices.clone(), instance..instance + 1);
                }
            }
            _ => {
                program.address(gl, addressing);
                draw(indices, call.instances.clone());
            }
        }
        Ok(())
    }
}

/// The bones of a model that fill one uniform palette.
enum Bones<'a> {
    Span(&'a Range<u32>),
    Listed(&'a [u32]),
}

impl Bones<'_> {
    fn len(&self) -> usize {
        match self {
            Self::Span(span) => span.len(),
            Self::Listed(bones) => bones.len(),
        }
    }

    fn gather(&self, palette: &[Texel], out: &mut Vec<Texel>) {
        let mut copy =
            |first: u32, count: usize| out.extend_from_slice(&palette[3 * first as usize..][..3 * count]);
        match self {
            Self::Span(span) => copy(span.start, span.len()),
            Self::Listed(bones) => bones.iter().for_each(|&bone| copy(bone, 1)),
        }
    }
}

impl Linked {
    fn address(&mut self, gl: &Gl, addressing: Addressing) {
        let values: [i32; 8] = bytemuck::cast(addressing);
        if self.last_addressing.replace(values) != Some(values) {
            gl.set_int_vectors(self.addressing, &values);
        }
    }
}
