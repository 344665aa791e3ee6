//! Writes the records of posed instances, and notes where their data went.

use super::layout::{RECORD_HEADER, UploadGroup};
use super::queue::Chunk;
use super::uploads::UploadedInstance;
use crate::gl::Texel;
use crate::pose::to_rows;
use crate::render::posing::carried::CarriedTransforms;
use crate::render::posing::requests::PoseRequest;
use crate::render::posing::results::FramePoses;
use crate::scene::{Instance, Scene, Summary};
use glam::Affine3A;

/// The input of writing one chunk's records.
pub(crate) struct RecordWriter<'a> {
    pub scene: &'a Scene,
    pub carried: &'a CarriedTransforms,
    pub poses: &'a FramePoses,
    pub group: &'a UploadGroup,
    pub chunk: &'a Chunk,
    pub requests: &'a [PoseRequest],
}

impl RecordWriter<'_> {
    /// Fills the chunk's span in order, as mapped memory wants, and adds its instances to `uploaded`.
    pub fn write(&self, texels: &mut [Texel], uploaded: &mut Vec<UploadedInstance>) {
        let layout = &self.group.layout;
        let morph_count = self.group.model.morphs().len();
        let mut weights = &self.poses.morph_weights[self.chunk.first_results.morph_weight..];

        for (index, (request, records)) in
            self.requests.iter().zip(texels.chunks_mut(layout.record_texels())).enumerate()
        {
            let summary = &self.scene.summaries[request.slot as usize];
            let instance = &self.scene.instances[request.slot as usize];
            let world = self.carried.world(summary);

            for (frames_ago, record) in records.chunks_mut(layout.record).enumerate() {
                let previous = if frames_ago > 0 { instance.previous_frame() } else { None };
                write_header(summary, previous.map_or(&world, |previous| &previous.world), record);
                if summary.has_effect {
                    write_effect(instance, frames_ago, record);
                }
                if morph_count > 0 {
                    let (own, later) = weights.split_at(morph_count);
                    record[layout.morph_weights..].as_flattened_mut()[..morph_count].copy_from_slice(own);
                    weights = later;
                }
            }
            uploaded.push(self.describe(index, summary, &world));
        }
    }

    #[inline]
    fn describe(&self, index: usize, summary: &Summary, world: &Affine3A) -> UploadedInstance {
        let UploadGroup { model, layout, .. } = self.group;
        let Chunk { run, records, first_results } = self.chunk;
        let first_palette = records.start + records.count * layout.record_texels();
        let outline = self.requests[index].outline;
        UploadedInstance {
            group: run.drawn_group,
            page: records.page as u32,
            record: (records.start + index * layout.record_texels()) as u32,
            palette: (first_palette + index * layout.palette_texels()) as u32,
            uniform_palette: (first_results.uniform_palette + index * layout.palette_texels() / 3) as u32,
            first_section: (first_results.section + index * model.0.section_count) as u32,
            first_cached_vertex: None,
            outline,
            position: world.translation.into(),
            is_mirrored: if summary.is_attached {
                world.matrix3.determinant() < 0.0
            } else {
                summary.is_mirrored
            },
            is_split: outline.is_mirrored || model.0.has_mixed_batch,
            is_shown: false,
        }
    }
}

#[inline]
fn write_header(summary: &Summary, world: &Affine3A, record: &mut [Texel]) {
    let [x, y, z] = to_rows(world);
    record[..RECORD_HEADER].copy_from_slice(&[x, y, z, summary.tint.into(), summary.user_data.into()]);
}

fn write_effect(instance: &Instance, frames_ago: usize, record: &mut [Texel]) {
    let input = match frames_ago {
        0 => instance.effect().map(|applied| applied.input),
        _ => instance.previous_effect_input(),
    };
    let texels = input.unwrap_or_default().texels();
    record[RECORD_HEADER..][..texels.len()].copy_from_slice(&texels);
}
