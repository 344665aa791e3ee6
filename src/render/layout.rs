//! Where an instance's data goes, and how it is laid out there.
//!
//! A record is three rows of the transform, the tint, the user data and the blend shapes' weights.
//! A palette is three rows a bone.

use super::{BoneStorage, Core};
use crate::gl::{Gl, StreamKind, Texel};
use crate::model::rows;
use crate::{Instance, Model, Result};

const HEADER: usize = 5;

/// Sizes are in texels.
#[derive(Clone, Copy, Debug)]
pub(super) struct Layout {
    pub stream: StreamKind,
    pub record: usize,
    /// Where the weights begin in a record.
    pub morph_weights: usize,
    pub palette: usize,
    pub palette_in_stream: bool,
    /// Whether palettes wait in memory until they are set as uniforms.
    pub palette_on_cpu: bool,
}

impl Layout {
    pub fn stream_texels(&self) -> usize {
        self.record + if self.palette_in_stream { self.palette } else { 0 }
    }

    #[inline]
    pub fn write_record(&self, instance: &Instance, morph_weights: &[f32], record: &mut [Texel]) {
        record[..3].copy_from_slice(rows(&instance.world).as_chunks().0);
        record[3] = instance.tint.into();
        record[4] = instance.user_data.into();
        record[self.morph_weights..].as_flattened_mut()[..morph_weights.len()].copy_from_slice(morph_weights);
    }
}

impl Core {
    /// The layout for instances of `model`; those that are already `deformed` need no palette.
    pub(super) fn layout(&mut self, gl: &Gl, model: &Model, deformed: bool) -> Result<Layout> {
        let palette = if deformed { 0 } else { 3 * model.asset().bones.len() };
        let record = HEADER + model.morphs().len().div_ceil(4);
        let uniform = self.config.bones == BoneStorage::Uniform;
        let mut palette_in_stream = !uniform;
        for batch in model.asset().batches.iter().filter(|_| uniform) {
            palette_in_stream |= self.geometry.get(gl, batch)?.overflows_uniforms();
        }
        // A rig too large for the texture buffer goes to the 2D texture: a limit never truncates it.
        let fits =
            record + 3 * model.asset().bones.len() <= self.streams.get(StreamKind::TextureBuffer).limit;
        let stream = match self.config.bones {
            BoneStorage::TextureBuffer if fits => StreamKind::TextureBuffer,
            _ => StreamKind::Texture2d,
        };
        Ok(Layout {
            stream,
            record,
            morph_weights: HEADER,
            palette,
            palette_in_stream,
            palette_on_cpu: uniform,
        })
    }
}
