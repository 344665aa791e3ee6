//! Writes the records of instances that were posed, and notes where their data went.

use super::layout::RECORD_HEADER;
use super::uploads::{Chunk, UploadId};
use crate::anim::MaterialProperty;
use crate::gl::Texel;
use crate::model::Model;
use crate::pose::to_rows;

use crate::render::known_scenes::{SceneRecords, SlotUpload};
use crate::render::pose::poser::PoseRequest;
use crate::render::pose::results::FramePoses;
use crate::scene::{Instance, RecordHeader, Scene};

use glam::Vec4;

/// The input of writing one chunk's records.
pub(crate) struct RecordWriter<'a> {
    pub scene: &'a Scene,
    pub poses: &'a FramePoses,
    pub model: &'a Model,

    pub chunk: &'a Chunk,
    pub chunk_number: u32,
    pub requests: &'a [PoseRequest],
}

impl RecordWriter<'_> {
    /// Fills the chunk's span in order, as mapped memory wants.
    pub fn write(&self, texels: &mut [Texel], records: &mut SceneRecords) {
        let layout = &self.chunk.layout;
        let channel_count = self.model.channel_count();
        let weights = self.poses.channels.starting_at(self.chunk.first_results.channel);
        let outlines = self.poses.outlines.starting_at(self.chunk.first_results.outline);
        let is_plain = layout.record_texels() == RECORD_HEADER;

        for (index, texels) in texels.chunks_mut(layout.record_texels()).enumerate() {
            let slot = self.requests[index].slot as usize;
            let summary = &self.scene.summaries[slot];
            let mut is_mirrored = summary.is_mirrored;
            let mut header = self.scene.headers[slot];
            if summary.is_attached {
                let resolved = records.carried.world(self.scene, slot);
                is_mirrored = resolved.matrix3.determinant() < 0.0;
                header.transform = to_rows(&resolved);
            }

            write_header(&header, texels);
            if !is_plain {
                let own_weights = &weights[index * layout.frame_count * channel_count..];
                self.write_the_rest(slot, &header, own_weights, texels);
            }
            records.uploads[slot] = SlotUpload {
                revision: self.scene.revision,
                id: UploadId { chunk: self.chunk_number, index: index as u32 },
                first_cached_vertex: None,
                is_mirrored,
                is_split: outlines[index].is_mirrored
                    || self.model.prepared.is_drawn_by_section(summary.has_colors),

                shown_in_frame: records.uploads[slot].shown_in_frame,
            };
        }
    }

    /// Writes what follows an instance's first header: effects, colours, weights and the previous frame's record.
    fn write_the_rest(&self, slot: usize, header: &RecordHeader, weights: &[f32], texels: &mut [Texel]) {
        let layout = &self.chunk.layout;
        let channel_count = self.model.channel_count();
        let summary = &self.scene.summaries[slot];
        let instance = &self.scene.instances[slot];
        for (frames_ago, record) in texels.chunks_mut(layout.record).enumerate() {
            if frames_ago > 0 {
                let transform =
                    instance.previous_frame().map_or(header.transform, |previous| to_rows(&previous.world));
                write_header(&RecordHeader { transform, ..*header }, record);
            }
            if summary.has_effect {
                write_effect(instance, frames_ago, record);
            }
            if let Some(first) = layout.colors {
                write_colors(self.scene, slot, &mut record[first..layout.channels]);
            }
            let own_weights = &weights[frames_ago * channel_count..][..channel_count];
            record[layout.channels..].as_flattened_mut()[..channel_count].copy_from_slice(own_weights);
        }
    }
}

#[inline]
fn write_header(header: &RecordHeader, record: &mut [Texel]) {
    let record = &mut record[..RECORD_HEADER];
    record[..3].copy_from_slice(&header.transform);
    record[3] = header.tint.into();
    record[4] = header.user_data.into();
}

fn write_effect(instance: &Instance, frames_ago: usize, record: &mut [Texel]) {
    let input = match frames_ago {
        0 => instance.effect().map(|applied| applied.input),
        _ => instance.previous_effect_input(),
    };
    let texels = input.unwrap_or_default().texels();
    record[RECORD_HEADER..][..texels.len()].copy_from_slice(&texels);
}

/// Writes the flash with the opacity, and then each material's colour. A negative alpha leaves that to its tracks.
fn write_colors(scene: &Scene, slot: usize, texels: &mut [Texel]) {
    let instance = &scene.instances[slot];
    let own = instance.colors();
    texels[0] = instance.flash().extend(instance.opacity() * scene.summaries[slot].carriers_opacity).into();
    for ((texel, material), (id, _)) in
        texels[1..].iter_mut().zip(&instance.model.asset().materials).zip(instance.model.materials().iter())
    {
        let is_animated = material.tracks.first(MaterialProperty::BaseColor).is_some();
        let default = if is_animated { Vec4::NEG_ONE } else { material.base_color };
        *texel = own.and_then(|own| own.materials.get(id)).copied().unwrap_or(default).into();
    }
}
