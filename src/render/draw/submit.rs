//! The submit stage: issues a draw list to GL.

use super::calls::{Call, DrawList};
use super::issue::CallDrawer;
use super::shading::ShaderSetter;
use super::traversal::Traversal;
use crate::error::Result;
use crate::gl::{Buffer, Gl, IdleTarget, Raster, Winding};
use crate::mesh::Topology;
use crate::render::far::tables::slots_texel;
use crate::render::pass::Pass;
use crate::render::posing::results::FramePoses;
use crate::render::programs::linked::{ANIMATION_UNIT, Hooks, SKIN_CACHE_UNIT, STREAM_UNIT, TABLE_UNIT};
use crate::render::programs::uniforms::Addressing;
use crate::render::programs::variant::BoneSource;
use crate::render::resources::geometry::GpuBatch;
use crate::render::resources::store::Resources;
use crate::render::skin_cache::vertex::VERTEX_BYTES;
use crate::render::skin_cache::view::CacheView;
use crate::render::stats::FrameStats;
use crate::render::upload::layout::UploadGroup;
use crate::render::upload::uploads::Uploads;
use crate::scene::Scene;
use crate::visibility::{Shortcut, View};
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
            let asset = group.model.asset();
            let batch = &asset.batches[call.batch];

            // Making a texture disturbs the first unit, so it comes before the material's maps.
            if group.shortcut != Shortcut::None {
                self.resources.tables.texture(gl, &group.model)?;
            }
            shader_setter.set(self.resources, call, group)?;

            let is_flipped = call.key.is_mirrored != is_view_mirrored;
            let front = if is_flipped { Winding::Clockwise } else { Winding::CounterClockwise };
            let material = &asset.materials[call.material.index()];
            gl.set_faces(pass.culling(material), front);
            let asks_for_depth = material.blends_with_depth && material.is_blended() && pass.sorts();
            if writes_depth != (raster.writes_depth || asks_for_depth) {
                writes_depth = !writes_depth;
                gl.set_raster(&Raster { writes_depth, ..raster });
            }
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
        let is_fetched = call.variant.bones == BoneSource::CachedTexture;
        if let Some(texture) = self.skin_cache.and_then(|cache| cache.texture).filter(|_| is_fetched) {
            gl.bind_texture(SKIN_CACHE_UNIT, texture, None);
        }
        if matches!(
            call.variant.bones,
            BoneSource::Table | BoneSource::BlendedTables | BoneSource::ReducedStream
        ) {
            gl.bind_texture(ANIMATION_UNIT, self.resources.tables.texture(gl, &group.model)?, None);
        }
        let has_cached_attributes = call.variant.bones == BoneSource::CachedAttributes;
        gl.bind_vertex_array(if has_cached_attributes { gpu.cached_array } else { gpu.array });

        let addressing = addressing(call, group, gpu);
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

        drawer.draw_all(indices, self.skin_cache);
        Ok(drawer.draw_count)
    }
}

fn addressing(call: &Call, group: &UploadGroup, gpu: &GpuBatch) -> Addressing {
    let first_bone = match call.variant.bones {
        BoneSource::CachedTexture => group.model.prepared.first_vertices[call.batch] as u32,
        _ => group.model.asset().batches[call.batch].bones.start,
    };
    let slots = match group.shortcut {
        Shortcut::Reduced(reduction) => slots_texel(&group.model, reduction.into()),
        _ => 0,
    };
    let flash = group.layout.colors.unwrap_or(0);
    let material_color = group.layout.colors.map_or(0, |flash| flash + 1 + call.material.index());
    Addressing {
        flash: flash as i32,
        material_color: material_color as i32,
        padding: [0; 2],
        first_bone: first_bone as i32,
        morph_weights: group.layout.morph_weights as i32,
        morph_stride: gpu.morph_stride as i32,
        table_shift: gpu.table.map_or(0, |table| table.width_log2 as i32),
        record_size: group.layout.record as i32,
        palette_size: group.layout.palette as i32,
        slots: slots as i32,
        label: (call.batch as i32 & 0xffff) | (i32::from(call.key.level) << 16),
    }
}
