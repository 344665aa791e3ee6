//! Where an instance's data goes, and how it is laid out there.
//!
//! A record is three rows of the transform, the tint, the user data, any effect's input, and the
//! blend shapes' weights.
//! A palette is three rows a bone. Under motion history, each is followed by the previous frame's.

use crate::bounds::rows;
use crate::error::Result;
use crate::gl::{Gl, StreamKind, Texel};
use crate::model::Model;
use crate::render::config::BoneStorage;
use crate::render::renderer::Core;
use crate::render::resources::geometry::UniformFit;
use crate::scene::Instance;

const HEADER: usize = 5;

const EFFECT: usize = 4;

/// What an instance is uploaded for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Purpose {
    /// To be deformed as it is drawn.
    Direct,
    /// To be deformed into the skin cache.
    Skinning,
    /// To be drawn from the cache, which needs no palette.
    Cached,
}

/// Sizes are in texels.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Layout {
    pub stream: StreamKind,
    pub record: usize,
    /// Where the weights begin in a record.
    pub morph_weights: usize,
    pub palette: usize,
    /// How many records and palettes an instance has.
    pub ages: usize,
    pub palette_in_stream: bool,
    /// Whether palettes wait in memory until they are set as uniforms.
    pub palette_on_cpu: bool,
    /// Whether bones are in the 2D texture although the configuration says otherwise.
    pub is_fallback: bool,
}

impl Layout {
    pub fn stream_texels(&self) -> usize {
        self.ages * (self.record + if self.palette_in_stream { self.palette } else { 0 })
    }

    #[inline]
    pub fn write_header(&self, instance: &Instance, age: usize, record: &mut [Texel]) {
        let before = instance.previous().filter(|_| age > 0);
        record[..3].copy_from_slice(&rows(before.map_or(&instance.world, |moment| &moment.world)));
        record[3] = instance.tint.into();
        record[4] = instance.user_data.into();
        instance
            .effect_input(age)
            .inspect(|input| record[HEADER..HEADER + EFFECT].copy_from_slice(&input.texels()));
    }

    pub fn write_weights(&self, morph_weights: &[f32], record: &mut [Texel]) {
        record[self.morph_weights..].as_flattened_mut()[..morph_weights.len()].copy_from_slice(morph_weights);
    }
}

impl Core {
    pub(crate) fn layout(
        &mut self,
        gl: &Gl,
        (model, has_effect): (&Model, bool),
        purpose: Purpose,
        ages: usize,
    ) -> Result<Layout> {
        let palette = if purpose == Purpose::Cached { 0 } else { 3 * model.asset().bones.len() };
        let morph_weights = HEADER + if has_effect { EFFECT } else { 0 };
        let record = morph_weights + model.morphs().len().div_ceil(4);
        let uniform = self.config.bones == BoneStorage::Uniform && purpose == Purpose::Direct;
        let mut palette_in_stream = !uniform;
        for batch in model.asset().batches.iter().filter(|_| uniform) {
            palette_in_stream |= matches!(self.geometry.get(gl, batch)?.fit(ages), UniformFit::Overflow);
        }
        // A rig too large for the texture buffer goes to the 2D texture: a limit never truncates it.
        let fits = ages * (record + 3 * model.asset().bones.len())
            <= self.streams.get(StreamKind::TextureBuffer).limit;
        let stream = match self.config.bones {
            BoneStorage::TextureBuffer if fits => StreamKind::TextureBuffer,
            _ => StreamKind::Texture2d,
        };
        Ok(Layout {
            stream,
            record,
            morph_weights,
            palette,
            ages,
            palette_in_stream,
            palette_on_cpu: uniform,
            is_fallback: purpose == Purpose::Direct
                && palette > 0
                && palette_in_stream
                && stream == StreamKind::Texture2d
                && self.config.bones != BoneStorage::Texture,
        })
    }
}
