//! The submit stage: issues a draw list to GL. What a program has already, of uniforms and maps, is not set again.

use super::call_drawer::{CallDrawer, Traversal};
use crate::error::Result;
use crate::gl::{Buffer, DepthArray, Gl, IdleTarget, Raster, Winding};
use crate::handle::ChannelId;
use crate::light::Lighting;
use crate::mesh::{Attribute, Topology};
use crate::model::Material;

use crate::render::list::draw_list::{Call, DrawList, Drawn};
use crate::render::pass::Pass;
use crate::render::pose::results::FramePoses;
use crate::render::programs::host_values::ValueBinder;
use crate::render::programs::programs::{
    Hooks, LinkedProgram, MaterialUse, SKIN_CACHE_UNIT, STREAM_UNIT, TABLE_UNIT,
};
use crate::render::programs::uniforms::{
    Addressing, identity_uniforms, light_uniforms, lobe_uniforms, material_uniforms, outline_uniforms,
    spot_uniforms, toon_uniforms, view_uniforms,
};
use crate::render::programs::variant::{BoneSource, Variant};
use crate::render::resources::geometry::GpuBatch;
use crate::render::resources::resources::Resources;
use crate::render::skin_cache::vertex::{CacheView, VERTEX_BYTES};
use crate::render::stats::FrameStats;
use crate::render::upload::layout::{Purpose, UploadGroup};
use crate::render::upload::uploads::Uploads;
use crate::scene::Scene;
use crate::visibility::View;
use bytemuck::cast_slice;
use glam::{Affine3A, Vec4};
use std::ops::Range;

/// The input of the submit stage.
pub(crate) struct Submitter<'a> {
    pub gl: &'a Gl,
    pub resources: &'a mut Resources,
    pub uploads: &'a Uploads,
    pub poses: &'a FramePoses,
    pub list: &'a DrawList,
    pub skin_cache: Option<CacheView>,
    pub stats: &'a mut FrameStats,
}

impl Submitter<'_> {
    pub fn submit(&mut self, scene: &Scene, view: &View, pass: &Pass) -> Result<()> {
        let gl = self.gl;
        let mut shader_setter = ShaderSetter::new(gl, self.resources, scene, view, pass, self.list.serial)?;
        let is_view_mirrored = view.is_mirrored();
        let raster = pass.raster(view);
        gl.set_raster(&raster);
        let mut writes_depth = raster.writes_depth;

        for call in &self.list.calls {
            let group = &self.uploads.groups[call.key.group as usize];
            let batch = group.batch(call.batch, call.key.level);

            shader_setter.set(self.resources, call, group)?;

            let is_flipped = call.key.is_mirrored != is_view_mirrored;
            let front = if is_flipped { Winding::Clockwise } else { Winding::CounterClockwise };
            let material = group.material(call.batch, call.sections.start);
            gl.set_faces(pass.culling(material), front);
            let asks_for_depth = material.blends_with_depth && material.is_blended() && pass.sorts();
            if writes_depth != (raster.writes_depth || asks_for_depth) {
                writes_depth = !writes_depth;
                gl.set_raster(&Raster { writes_depth, ..raster });
            }
            self.stats.draw_calls += self.issue(call, Traversal::Primitives)?;

            if batch.topology() == Topology::Triangles {
                let starts = &batch.section_starts;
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
        target: Option<IdleTarget>,
        buffer: Buffer,
        vertices: Range<usize>,
        traversal: Traversal,
    ) -> Result<()> {
        let effect = self.uploads.groups[call.key.group as usize].effect_glsl.as_ref();
        self.resources.programs.activate(self.gl, call.variant, Hooks::for_vertices(effect))?;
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
        let batch = group.batch(call.batch, call.key.level);
        let uniform_bones = self.resources.geometry.uniform_bones.unwrap_or(0);
        let program = self.resources.programs.activate(gl, call.variant, Hooks::default())?;
        let gpu = self.resources.geometry.get(gl, batch)?;

        if let Some(texture) = self.uploads.streams.get(group.layout.stream).texture(call.key.page as usize) {
            gl.bind_texture(STREAM_UNIT, texture, None);
        }
        if let Some(table) = gpu.table {
            gl.bind_texture(TABLE_UNIT, table.texture, None);
        }
        let is_fetched = call.variant.bones == BoneSource::CachedTexture;
        if let Some(texture) = self.skin_cache.and_then(|cache| cache.texture).filter(|_| is_fetched) {
            gl.bind_texture(SKIN_CACHE_UNIT, texture, None);
        }
        let has_cached_attributes = call.variant.bones == BoneSource::CachedAttributes;
        gl.bind_vertex_array(if has_cached_attributes { gpu.cached_array } else { gpu.array });

        let mut addressing = addressing(call, group, gpu);
        if !has_active_shapes(self.uploads, self.poses, &self.list.instances, call, &gpu.morph_channels) {
            addressing.morph_stride = 0;
        }
        let indices = gpu.starts[call.sections.start]..gpu.starts[call.sections.end];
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

        drawer.draw_all(indices, self.skin_cache);
        Ok(drawer.draw_count)
    }
}

/// Whether any instance of a call gives one of the channels a weight, in this frame or the one before.
fn has_active_shapes(
    uploads: &Uploads,
    poses: &FramePoses,
    listed: &[Drawn],
    call: &Call,
    channels: &[ChannelId],
) -> bool {
    let channel_count = uploads.groups[call.key.group as usize].model.channel_count();
    let is_active = |drawn: &Drawn| {
        let chunk = uploads.chunk(drawn.upload);
        let length = chunk.layout.frame_count * channel_count;
        let weights =
            poses.channels.starting_at(chunk.first_results.channel + drawn.upload.index as usize * length);
        weights[..length]
            .chunks(channel_count)
            .any(|weights| channels.iter().any(|channel| weights[channel.index()] != 0.0))
    };
    !channels.is_empty() && listed[call.instances.clone()].iter().any(is_active)
}

fn addressing(call: &Call, group: &UploadGroup, gpu: &GpuBatch) -> Addressing {
    let first_bone = match call.variant.bones {
        BoneSource::CachedTexture => group.model.prepared.first_vertices[call.batch] as u32,
        _ => group.batch(call.batch, call.key.level).bones.start,
    };
    let (level, materials) = match group.purpose {
        Purpose::Proxy(rung, cut) => (rung.0, cut.materials(group.model.asset(), call.material)),
        _ => (call.key.level, 0..0),
    };
    let flash = group.layout.colors.unwrap_or(0);
    let material_color = group.layout.colors.map_or(0, |flash| flash + 1 + call.material.index());
    Addressing {
        flash: flash as i32,
        material_color: material_color as i32,
        first_material: materials.start as i32,
        material_count: materials.len() as i32,
        first_bone: first_bone as i32,
        channels: group.layout.channels as i32,
        morph_stride: gpu.morph_stride as i32,
        table_shift: gpu.table.map_or(0, |table| table.width_log2 as i32),
        record_size: group.layout.record as i32,
        palette_size: group.layout.palette as i32,
        slots: group.model.asset().body_bone_count.unwrap_or(0) as i32,
        label: (call.batch as i32 & 0xffff) | (i32::from(level) << 16),
    }
}

/// Serves the calls of one draw list.
struct ShaderSetter<'a> {
    gl: &'a Gl,
    lighting: &'a Lighting,
    view: &'a View,
    pass: &'a Pass,
    list_serial: u64,
    view_values: [Vec4; 11],
    light_values: [Vec4; 20],
    shadows: Option<(DepthArray, [Vec4; 8])>,
    /// What the host's values and the borrowed units were last set for: a variant, and the address of a material that
    /// brings values or maps of its own.
    last_bound: Option<(Variant, Option<usize>)>,
}

impl<'a> ShaderSetter<'a> {
    pub fn new(
        gl: &'a Gl,
        resources: &Resources,
        scene: &'a Scene,
        view: &'a View,
        pass: &'a Pass,
        list_serial: u64,
    ) -> Result<Self> {
        let lighting = &scene.lighting;
        Ok(Self {
            gl,
            lighting,
            view,
            pass,
            list_serial,
            view_values: view_uniforms(gl, view, lighting.exposure, scene.clock.now()),
            light_values: light_uniforms(lighting, view)?,
            shadows: resources.shadows.drawn(),
            last_bound: None,
        })
    }

    pub fn set(&mut self, resources: &mut Resources, call: &Call, group: &UploadGroup) -> Result<()> {
        let gl = self.gl;
        let asset = group.model.asset();
        let material = group.material(call.batch, call.sections.start);
        let address = std::ptr::from_ref(material) as usize;
        let hooks = Hooks::for_pixels(self.pass, material, group.effect_glsl.as_ref());
        let program = resources.programs.activate(gl, call.variant, hooks)?;
        if program.set_for_list != self.list_serial {
            self.set_view_and_light(program);
        }

        let is_lit = group.batch(call.batch, 0).topology() == Topology::Triangles
            || call.variant.has(Attribute::Normal);
        let material_use = Some(MaterialUse { address, is_lit });
        if program.set_for_material != material_use {
            program.set_for_material = material_use;
            set_material(gl, program, material, is_lit);
        }
        if program.identity.is_used() {
            let prepared = &group.model.prepared;
            let to_rest = match group.purpose {
                Purpose::Proxy(..) => &Affine3A::IDENTITY,
                _ => &prepared.section_matrices[prepared.first_sections[call.batch] + call.sections.start],
            };
            gl.set_vectors(&program.identity, identity_uniforms(to_rest, call.material).as_flattened());
        }

        // Programs may give the same textures different units.
        let brings_values =
            !material.values.0.is_empty() || program.lobes.is_used() || material.toon.is_some();
        let bound = Some((call.variant, brings_values.then_some(address)));
        if self.last_bound != bound {
            self.last_bound = bound;
            let mut binder = ValueBinder {
                gl,
                textures: &mut resources.textures,
                program,
                of_pass: &self.pass.values,
                material,
                environment: self.lighting.environment.as_ref(),
                shadow_maps: self.shadows.map(|(maps, _)| maps.texture),
            };
            binder.bind()?;
        }

        let array = asset.arrays[call.batch].as_ref().filter(|_| call.variant.has(Attribute::ArrayIndex));
        resources.textures.bind(gl, material, array, program.used_maps)
    }

    fn set_view_and_light(&self, program: &mut LinkedProgram) {
        program.set_for_list = self.list_serial;
        program.set_for_material = None;
        self.gl.set_vectors(&program.view, cast_slice(&self.view_values));
        self.gl.set_vectors(&program.lights, cast_slice(&self.light_values));
        if program.spots.is_used() && !self.lighting.spots.is_empty() {
            self.gl.set_vectors(&program.spots, cast_slice(&spot_uniforms(self.lighting, self.view)));
        }
        if let Some((_, uniforms)) = &self.shadows {
            self.gl.set_vectors(&program.shadow, cast_slice(uniforms));
        }
    }
}

fn set_material(gl: &Gl, program: &LinkedProgram, material: &Material, is_lit: bool) {
    gl.set_vectors(&program.material, cast_slice(&material_uniforms(material, is_lit)));
    if program.lobes.is_used() {
        gl.set_vectors(&program.lobes, cast_slice(&lobe_uniforms(material)));
    }
    if let Some(toon) = &material.toon {
        gl.set_vectors(&program.toon, cast_slice(&toon_uniforms(toon)));
        gl.set_vectors(&program.outline, cast_slice(&outline_uniforms(toon)));
    }
    if program.tracks.is_used() {
        gl.set_int_vectors(&program.tracks, &material.tracks.to_indices());
    }
}
