//! Which program a draw needs, and its source.

use crate::gl::StreamKind;
use crate::mesh::{Attribute, Normals, SkinForm};
use crate::model::{AlphaMode, Material};
use crate::render::config::{BoneStorage, Config, Shading};
use crate::render::pass::{Pass, PassKind};
use crate::render::resources::geometry::{GpuBatch, UniformFit};
use crate::render::upload::layout::{Layout, Purpose};
use crate::shader::ShaderSource;
use std::sync::Arc;

/// What a program writes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) enum Output {
    Depth,
    Shaded(Shading),
    /// The host's shader, by address, and how many frames' poses it reads.
    Host(usize, usize),
    /// Deformed vertices, through transform feedback, from this many frames' poses.
    Capture(usize),
    /// The same from a compute shader.
    Compute,
}

impl Output {
    pub fn of(pass: &Pass, config: &Config) -> Self {
        match &pass.shader {
            Some(shader) => Self::Host(Arc::as_ptr(shader) as usize, pass.ages()),
            None if pass.kind == PassKind::Depth => Self::Depth,
            None => Self::Shaded(config.shading),
        }
    }
}

/// Where a program's vertices get their pose.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) enum Feed {
    Stream,
    Uniform,
    /// The uniform array, through each run's table of slots.
    SplitUniform,
    Cache,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Variant {
    pub output: Output,
    pub feed: Feed,
    pub stream: StreamKind,
    /// How many frames' poses it reads.
    pub ages: usize,
    skin_form: SkinForm,
    /// A bit for each attribute location.
    attributes: u16,
    masked: bool,
    blended: bool,
    /// The address of the effect's GLSL.
    effect: Option<usize>,
}

const ATTRIBUTE_MACROS: [(Attribute, &str); 11] = [
    (Attribute::Normal, "RIGL_HAS_NORMAL"),
    (Attribute::Tangent, "RIGL_HAS_TANGENT"),
    (Attribute::Uv0, "RIGL_HAS_UV0"),
    (Attribute::Uv1, "RIGL_HAS_UV1"),
    (Attribute::Color, "RIGL_HAS_COLOR"),
    (Attribute::MorphSlice, "RIGL_MORPHS"),
    (Attribute::Layer, "RIGL_LAYERED"),
    (Attribute::Host0, "RIGL_HAS_HOST0"),
    (Attribute::Host1, "RIGL_HAS_HOST1"),
    (Attribute::Host2, "RIGL_HAS_HOST2"),
    (Attribute::Host3, "RIGL_HAS_HOST3"),
];

impl Variant {
    pub fn new(
        output: Output,
        layout: &Layout,
        batch: &GpuBatch,
        material: &Material,
        (purpose, effect): (Purpose, Option<usize>),
    ) -> Self {
        let cached = purpose == Purpose::Cached;
        let ages = if let Output::Host(_, ages) | Output::Capture(ages) = output { ages } else { 1 };
        let feed = match batch.fit(ages) {
            _ if cached => Feed::Cache,
            UniformFit::Whole if layout.palette_on_cpu && batch.skin_form != SkinForm::None => Feed::Uniform,
            UniformFit::Split(_) if layout.palette_on_cpu => Feed::SplitUniform,
            _ => Feed::Stream,
        };
        let deforming = bits(&[Attribute::Bones, Attribute::Weights, Attribute::MorphSlice]);
        let shades = !matches!(output, Output::Capture(_));
        Self {
            output,
            feed,
            stream: layout.stream,
            ages,
            skin_form: if cached { SkinForm::None } else { batch.skin_form },
            attributes: batch.attributes & !if cached { deforming } else { 0 },
            masked: shades && matches!(material.alpha_mode, AlphaMode::Mask(_)),
            blended: shades && material.is_blended(),
            effect: effect.filter(|_| !cached),
        }
    }

    /// A static and a rigged variant, to try a pass's shader on.
    pub fn typical(pass: &Pass, config: &Config) -> [Self; 2] {
        let plain = Self {
            output: Output::of(pass, config),
            feed: Feed::Stream,
            stream: if config.bones == BoneStorage::TextureBuffer {
                StreamKind::TextureBuffer
            } else {
                StreamKind::Texture2d
            },
            ages: pass.ages(),
            skin_form: SkinForm::None,
            attributes: bits(&[Attribute::Position, Attribute::Normal, Attribute::Uv0]),
            masked: false,
            blended: pass.kind == PassKind::Blended,
            effect: None,
        };
        let feed = if config.bones == BoneStorage::Uniform { Feed::Uniform } else { Feed::Stream };
        let attributes = plain.attributes | bits(&[Attribute::Bones, Attribute::Weights]);
        [plain, Self { feed, skin_form: SkinForm::Packed(4), attributes, ..plain }]
    }

    /// For one section, which samples its own material's image and not the batch's array.
    pub fn without_layers(self) -> Self {
        Self { attributes: self.attributes & !bits(&[Attribute::Layer]), ..self }
    }

    /// The compute program that does what this capture does, for any batch.
    pub fn for_compute(self, normals: Normals) -> Self {
        let skin_form = if normals == Normals::Accurate { SkinForm::Sloped } else { SkinForm::Listed };
        Self { output: Output::Compute, skin_form, attributes: bits(&[Attribute::MorphSlice]), ..self }
    }

    pub fn has_effect(&self) -> bool {
        self.effect.is_some()
    }

    pub fn has(&self, attribute: Attribute) -> bool {
        self.attributes >> attribute as u16 & 1 == 1
    }

    pub fn vertex_source(&self, uniform_bones: usize, effect: Option<&ShaderSource>) -> ShaderSource {
        let main = match self.output {
            Output::Capture(_) => "rigl/capture.vert",
            Output::Compute => "rigl/skin.comp",
            _ if self.skin_form != SkinForm::None
                || self.effect.is_some()
                || self.has(Attribute::MorphSlice) =>
            {
                "rigl/rigged.vert"
            }
            _ => "rigl/static.vert",
        };
        let stream = if self.stream == StreamKind::TextureBuffer {
            "rigl/stream_buffer.glsl"
        } else {
            "rigl/stream_texture.glsl"
        };
        let bones = if matches!(self.feed, Feed::Uniform | Feed::SplitUniform) {
            "rigl/bones_uniform.glsl"
        } else {
            "rigl/bones_stream.glsl"
        };
        let source = ShaderSource::embedded(main)
            .with_alias("rigl/stream.glsl", stream)
            .with_alias("rigl/bones.glsl", bones);
        let source = match effect {
            Some(effect) => source.with_library("rigl/host_effect.glsl", effect),
            None => source.with_file("rigl/effect.glsl", ""),
        };
        let influences = if let SkinForm::Packed(count) = self.skin_form { count } else { 0 };
        self.define(source)
            .with_define("RIGL_INFLUENCES", influences)
            .with_define("RIGL_UNIFORM_BONES", uniform_bones)
            .with_define("RIGL_AGES", self.ages)
    }

    pub fn fragment_source(&self, host: Option<&ShaderSource>) -> Option<ShaderSource> {
        let source = || host.cloned().unwrap_or_else(|| ShaderSource::embedded("rigl/shade.frag"));
        (!matches!(self.output, Output::Capture(_) | Output::Compute)).then(|| self.define(source()))
    }

    fn define(&self, source: ShaderSource) -> ShaderSource {
        let switches = [
            (self.output == Output::Shaded(Shading::Pbr), "RIGL_PBR"),
            (self.output == Output::Shaded(Shading::Lambert), "RIGL_LAMBERT"),
            (self.feed == Feed::SplitUniform, "RIGL_SPLIT"),
            (self.feed == Feed::Cache, "RIGL_CACHED"),
            (self.skin_form >= SkinForm::Listed, "RIGL_LISTED"),
            (self.skin_form == SkinForm::Sloped, "RIGL_ACCURATE"),
            (self.effect.is_some(), "RIGL_EFFECT"),
            (self.masked, "RIGL_MASKED"),
            (self.blended, "RIGL_BLENDED"),
        ];
        let switches =
            switches.into_iter().chain(ATTRIBUTE_MACROS.map(|(attribute, name)| (self.has(attribute), name)));
        switches.filter(|&(on, _)| on).fold(source, |source, (_, name)| source.with_define(name, 1))
    }
}

fn bits(attributes: &[Attribute]) -> u16 {
    attributes.iter().map(|&attribute| 1 << attribute as u16).sum()
}
