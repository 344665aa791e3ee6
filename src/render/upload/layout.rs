//! Where an instance's data goes, and how it is laid out there.
//!
//! A record is three rows of the transform, the tint, the user data, any effect's input, any
//! flash and materials' colours, and the blend shapes' weights.
//! A palette is three rows a bone. Under motion history, each is followed by the previous frame's.

use crate::deform::Effect;
use crate::error::Result;
use crate::gl::{Gl, Ring, Stream, StreamKind, UploadMode};
use crate::mesh::Batch;
use crate::model::{Cut, Material, Model, Outfit, Rung};

use crate::render::config::{BoneStorage, Config};
use crate::render::resources::geometry::{Geometry, UniformFit};
use crate::shader::ShaderSource;

use std::sync::Arc;

/// Texels before the effect's input in a record, as in `rigl/record.glsl`.
pub(crate) const RECORD_HEADER: usize = 5;
/// Texels of an effect's input.
const EFFECT_INPUT: usize = 4;

/// What an instance is posed and uploaded for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Purpose {
    /// To be deformed as it is drawn.
    Direct,
    /// To be deformed into the skin cache.
    Skinning,
    /// To be drawn from the cache, which needs no palette.
    Cached,
    /// To carry something that may be seen. It is not uploaded itself.
    Carrying,
    /// To be drawn with the palettes of any outfits, so that those share their draws.
    Dressed,
    /// To be drawn as a proxy, whose record is only its transform.
    Proxy(Rung, Cut),
}

impl Purpose {
    pub fn material(self, model: &Model, batch: usize, section: usize) -> &Material {
        let asset = model.asset();
        match self {
            Self::Proxy(_, cut) if let Some(proxies) = model.proxies(cut) => &proxies.materials[section],
            _ => &asset.materials[asset.batches[batch].sections[section].material.index()],
        }
    }
}

/// Sizes are in texels.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Layout {
    pub stream: StreamKind,
    pub record: usize,
    /// Where the flash is in a record, if it has one. Each material's colour follows.
    pub colors: Option<usize>,
    /// Where the weights begin in a record.
    pub channels: usize,
    pub palette: usize,
    /// How many records and palettes an instance has.
    pub frame_count: usize,
    pub has_stream_palettes: bool,
    /// Whether palettes wait in memory until they are set as uniforms.
    pub has_uniform_palettes: bool,
    /// Whether bones are in the 2D texture although the configuration says otherwise.
    pub is_fallback: bool,
}

/// All that the layout of an instance's data depends on.
#[derive(Clone, Copy)]
pub(crate) struct UploadKind<'a> {
    pub model: &'a Model,
    pub effect: Option<&'a Effect>,
    /// Its palette has only that outfit's bones.
    pub outfit: Option<&'a Arc<Outfit>>,
    pub purpose: Purpose,

    pub has_colors: bool,
    pub frame_count: usize,
}

/// Instances of one [`UploadKind`]. They are written together, and may be drawn together.
pub(crate) struct UploadGroup {
    pub model: Model,
    pub effect_glsl: Option<Arc<ShaderSource>>,
    pub outfit: Option<Arc<Outfit>>,
    pub purpose: Purpose,

    pub layout: Layout,
    /// The group that its instances are drawn with, if they are skinned into the cache first or wear an outfit.
    pub drawn_as: Option<u32>,
}

impl Layout {
    /// The texels of all of one instance's records.
    pub fn record_texels(&self) -> usize {
        self.frame_count * self.record
    }

    /// The texels of all of one instance's palettes.
    pub fn palette_texels(&self) -> usize {
        self.frame_count * self.palette
    }

    pub fn stream_texels(&self) -> usize {
        self.record_texels() + if self.has_stream_palettes { self.palette_texels() } else { 0 }
    }
}

pub(crate) fn preferred_stream(config: &Config) -> StreamKind {
    if config.bones == Some(BoneStorage::TextureBuffer) {
        StreamKind::TextureBuffer
    } else {
        StreamKind::Texture2d
    }
}

impl UploadGroup {
    /// What is drawn for one of the model's batches at a level of detail. A proxy is one batch for all of them.
    pub fn batch(&self, index: usize, level: u8) -> &Arc<Batch> {
        match self.purpose {
            Purpose::Proxy(rung, cut) if let Some(proxy) = self.model.proxy(rung, cut) => &proxy.batch,
            _ => &self.model.batches_at(level)[index],
        }
    }

    /// The material of a section of that.
    pub fn material(&self, batch: usize, section: usize) -> &Material {
        self.purpose.material(&self.model, batch, section)
    }

    pub fn new(
        gl: &Gl,
        config: &Config,
        geometry: &mut Geometry,
        streams: &Streams,
        kind: UploadKind,
    ) -> Result<Self> {
        let UploadKind { model, effect, outfit, purpose, has_colors, frame_count } = kind;
        if let Purpose::Proxy(rung, cut) = purpose {
            let layout = Layout {
                stream: preferred_stream(config),
                record: 3,
                colors: has_colors.then_some(0),
                channels: 0,
                palette: 3 * model
                    .proxy(rung, cut)
                    .and_then(|proxy| proxy.rig.as_ref())
                    .map_or(0, |reduction| reduction.palette_length()),
                frame_count,
                has_stream_palettes: true,
                has_uniform_palettes: false,
                is_fallback: false,
            };
            return Ok(Self {
                model: model.clone(),
                effect_glsl: None,
                outfit: None,
                purpose,
                layout,
                drawn_as: None,
            });
        }

        let bone_texels = 3 * outfit.map_or(&model.asset().bones, |outfit| &outfit.reduction.bones).len();
        let palette = if matches!(purpose, Purpose::Direct | Purpose::Skinning) { bone_texels } else { 0 };
        let effect_texels = if effect.is_some() { EFFECT_INPUT } else { 0 };

        let colors = RECORD_HEADER + effect_texels;
        let channels = colors + if has_colors { 1 + model.materials().len() } else { 0 };
        let record = channels + model.channel_count().div_ceil(4);

        let has_uniform_palettes = config.bones == Some(BoneStorage::Uniform) && purpose == Purpose::Direct;
        let mut has_stream_palettes = !has_uniform_palettes;
        if has_uniform_palettes {
            for batch in &model.asset().batches {
                has_stream_palettes |=
                    matches!(geometry.get(gl, batch)?.fit(frame_count), UniformFit::Overflow);
            }
        }

        // A rig too large for the texture buffer goes to the 2D texture: a limit never truncates it.
        let fits_buffer =
            frame_count * (record + bone_texels) <= streams.get(StreamKind::TextureBuffer).limit;
        let stream = if fits_buffer { preferred_stream(config) } else { StreamKind::Texture2d };
        let has_bones_in_texture = palette > 0 && has_stream_palettes && stream == StreamKind::Texture2d;
        let is_fallback = purpose == Purpose::Direct
            && has_bones_in_texture
            && matches!(config.bones, Some(BoneStorage::TextureBuffer | BoneStorage::Uniform));

        let layout = Layout {
            stream,
            record,
            colors: has_colors.then_some(colors),
            channels,
            palette,
            frame_count,
            has_stream_palettes,
            has_uniform_palettes,
            is_fallback,
        };
        Ok(Self {
            model: model.clone(),
            effect_glsl: effect.and_then(|effect| effect.glsl.clone()),
            outfit: outfit.cloned(),
            purpose,
            layout,
            drawn_as: None,
        })
    }
}

pub(crate) struct Streams([Stream; 3]);

impl Streams {
    pub fn new(gl: &Gl, mode: UploadMode) -> Self {
        let kinds = [StreamKind::TextureBuffer, StreamKind::Texture2d, StreamKind::Attribute];
        Self(kinds.map(|kind| Stream::new(gl, kind, mode)))
    }

    pub fn get(&self, kind: StreamKind) -> &Stream {
        &self.0[kind as usize]
    }

    pub fn get_mut(&mut self, kind: StreamKind) -> &mut Stream {
        &mut self.0[kind as usize]
    }

    pub fn begin_frame(&mut self, ring: &Ring) {
        for stream in &mut self.0 {
            stream.begin_frame(ring);
        }
    }

    pub fn bytes_written(&self) -> usize {
        self.0.iter().map(Stream::bytes_written).sum()
    }

    pub fn bytes_held(&self) -> usize {
        self.0.iter().map(Stream::bytes_held).sum()
    }

    pub fn release_pages(&mut self, gl: &Gl) {
        for stream in &mut self.0 {
            stream.release_pages(gl);
        }
    }
}
