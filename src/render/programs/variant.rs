//! Which program a draw needs.

use super::features::{Feature, Features};
use crate::gl::StreamKind;
use crate::light::Lighting;
use crate::mesh::{Attribute, Normals, SkinForm};
use crate::model::{AlphaMode, Material};
use crate::render::config::{BoneStorage, Config, Shading, SkinMethod};
use crate::render::pass::Pass;
use crate::render::resources::geometry::{GpuBatch, UniformFit};
use crate::render::upload::layout::{Purpose, UploadGroup};

use std::sync::Arc;

/// Where a program's vertices get their pose.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) enum BoneSource {
    Stream,
    Uniform,
    /// The uniform array, through each run's table of slots.
    SplitUniform,
    /// Nowhere: they come deformed from the skin cache, as attributes.
    CachedAttributes,
    /// From the skin cache through a buffer texture, which lets many instances share a draw.
    CachedTexture,
}

/// What a list of calls is made for.
#[derive(Clone, Copy)]
pub(crate) enum Goal<'a> {
    Pixels(&'a Look<'a>),
    /// An output that does not rasterise.
    Vertices(Output),
}

/// How much of a batch one call draws.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Extent {
    Batch,
    /// One section, which samples its own material's image and not the batch's array.
    Section,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Variant {
    pub output: Output,
    pub bones: BoneSource,
    pub stream: StreamKind,
    pub(super) skin_form: SkinForm,
    pub(super) has_dual_quaternions: bool,
    /// A bit for each attribute location.
    attributes: u16,
    pub features: Features,
    pub(super) has_colors: bool,
    /// The address of the effect's GLSL.
    effect: Option<usize>,
    /// The address of the pass's vertex hook.
    vertex_hook: Option<usize>,
}

impl Variant {
    /// The one place where a variant is chosen, for drawing, capturing and warming up alike.
    pub fn new(
        goal: Goal,
        group: &UploadGroup,
        batch: &GpuBatch,
        material: &Material,
        extent: Extent,
    ) -> Self {
        let mut variant = match goal {
            Goal::Vertices(output) => return Self::for_vertices(output, group, batch),
            Goal::Pixels(look) => Self {
                features: look
                    .features(material)
                    .with(Feature::Fading, look.may_fade && group.layout.colors.is_some())
                    .with(Feature::Proxy, matches!(group.purpose, Purpose::Proxy(..)))
                    .with(Feature::Dressed, group.purpose == Purpose::Dressed)
                    .with(Feature::MorphedSurface, batch.has_morphed_surface),
                has_colors: group.layout.colors.is_some(),
                vertex_hook: look.hook_address(),
                ..Self::for_vertices(look.output(material), group, batch)
            },
        };
        if extent == Extent::Section {
            variant.attributes &= !attribute_bits(&[Attribute::ArrayIndex]);
        }
        variant
    }

    /// The variant with only what places vertices.
    fn for_vertices(output: Output, group: &UploadGroup, batch: &GpuBatch) -> Self {
        let mut variant = Self {
            output,
            bones: BoneSource::Stream,
            stream: group.layout.stream,
            skin_form: batch.skin_form,
            has_dual_quaternions: batch.has_dual_quaternions,
            attributes: batch.attributes,
            features: Features::default(),
            has_colors: false,
            vertex_hook: None,
            effect: group.effect_glsl.as_ref().map(|glsl| Arc::as_ptr(glsl) as usize),
        };

        if let Output::Compute { has_accurate_normals, .. } = output {
            // One compute program serves batches of every form.
            variant.skin_form =
                if has_accurate_normals { SkinForm::ListedWithGradients } else { SkinForm::Listed };
            variant.attributes = attribute_bits(&[Attribute::MorphSlice]);
        } else if group.purpose == Purpose::Cached {
            variant.bones = BoneSource::CachedAttributes;
            variant.skin_form = SkinForm::None;
            variant.has_dual_quaternions = false;
            variant.attributes &=
                !attribute_bits(&[Attribute::Bones, Attribute::Weights, Attribute::MorphSlice]);
            variant.effect = None;
        } else if batch.skin_form != SkinForm::None {
            variant.bones = match batch.fit(output.frame_count()) {
                UniformFit::AllAtOnce if group.layout.has_uniform_palettes => BoneSource::Uniform,
                UniformFit::Split(_) if group.layout.has_uniform_palettes => BoneSource::SplitUniform,
                _ => BoneSource::Stream,
            };
        }
        variant
    }

    /// The variant that does the same where the skin cache has a buffer texture.
    pub fn with_cache_texture(self) -> Self {
        // Morphed colours and UVs need the batch's table, on the unit that the cache would take.
        if self.bones == BoneSource::CachedAttributes && !self.features.has(Feature::MorphedSurface) {
            Self { bones: BoneSource::CachedTexture, ..self }
        } else {
            self
        }
    }

    /// A static and a rigged variant, to try a pass's shaders on.
    pub fn typical(look: &Look, config: &Config) -> [Self; 2] {
        let has_texture_buffer = config.bones == Some(BoneStorage::TextureBuffer);
        let mut material = Material::default();
        if !look.pass.draws(&material) {
            material.alpha_mode = AlphaMode::Blend;
        }
        let plain = Self {
            output: look.output(&material),
            bones: BoneSource::Stream,
            stream: if has_texture_buffer { StreamKind::TextureBuffer } else { StreamKind::Texture2d },
            skin_form: SkinForm::None,
            has_dual_quaternions: false,
            attributes: attribute_bits(&[Attribute::Position, Attribute::Normal, Attribute::Uv0]),
            features: look.features(&material),
            has_colors: false,
            effect: None,
            vertex_hook: look.hook_address(),
        };
        let rigged = Self {
            bones: if config.bones == Some(BoneStorage::Uniform) {
                BoneSource::Uniform
            } else {
                BoneSource::Stream
            },
            skin_form: SkinForm::Packed(4),
            attributes: plain.attributes | attribute_bits(&[Attribute::Bones, Attribute::Weights]),
            ..plain
        };
        [plain, rigged]
    }

    pub fn has_effect(&self) -> bool {
        self.effect.is_some()
    }

    pub fn has(&self, attribute: Attribute) -> bool {
        self.attributes & attribute_bits(&[attribute]) != 0
    }
}

fn attribute_bits(attributes: &[Attribute]) -> u16 {
    attributes.iter().map(|&attribute| 1 << attribute as u16).sum()
}

pub(crate) struct Look<'a> {
    pub pass: &'a Pass,
    /// Whether any instance may be less than opaque.
    pub may_fade: bool,
    shading: Shading,
    light: Features,
}

impl<'a> Look<'a> {
    /// A pass that writes no colour gets none of the light's features, so it never samples the map that it may be drawing.
    pub fn new(pass: &'a Pass, config: &Config, lighting: &Lighting, has_shadow_maps: bool) -> Self {
        let light = if pass.writes_color() {
            Features::of_light(lighting, has_shadow_maps)
        } else {
            Features::default()
        };

        Self { pass, may_fade: false, shading: config.shading, light }
    }

    pub(super) fn output(&self, material: &Material) -> Output {
        match self.pass.shader_for(material) {
            Some(shader) => {
                Output::Host { shader: Arc::as_ptr(shader) as usize, frame_count: self.pass.frame_count() }
            }
            None if !self.pass.writes_color() => Output::Depth,
            None => Output::Shaded(self.shading),
        }
    }

    pub(super) fn features(&self, material: &Material) -> Features {
        let uses_identity = self
            .pass
            .shader_for(material)
            .into_iter()
            .chain(&self.pass.vertex_hook)
            .any(|shader| shader.uses_identity);
        let lobes = match &material.toon {
            Some(toon) if self.shading != Shading::Lambert => Features::of_toon(material, toon),
            _ if self.pass.writes_color() && self.output(material) != Output::Shaded(Shading::Lambert) => {
                Features::of_lobes(material)
            }
            _ => Features::default(),
        };
        (self.light | lobes | Features::of_alpha(material, self.pass))
            .with(Feature::Outline, self.pass.draws_outlines)
            .with(Feature::Identity, uses_identity)
            .with(Feature::AnimatedMaterial, !material.tracks.is_empty())
    }

    fn hook_address(&self) -> Option<usize> {
        self.pass.vertex_hook.as_ref().map(|hook| Arc::as_ptr(hook) as usize)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) enum Output {
    Depth,
    Shaded(Shading),
    /// What the host's shader at this address does.
    Host {
        shader: usize,
        frame_count: usize,
    },
    /// Deformed vertices, through transform feedback.
    Capture {
        frame_count: usize,
    },
    /// Deformed vertices, from a compute shader.
    Compute {
        frame_count: usize,
        has_accurate_normals: bool,
    },
}

impl Output {
    /// The output that fills the skin cache.
    pub fn for_skinning(config: &Config, frame_count: usize) -> Self {
        if config.skin_method == Some(SkinMethod::Compute) {
            Self::Compute { frame_count, has_accurate_normals: config.normals == Normals::Accurate }
        } else {
            Self::Capture { frame_count }
        }
    }

    /// How many frames' poses the program reads.
    pub fn frame_count(self) -> usize {
        match self {
            Self::Depth | Self::Shaded(_) => 1,
            Self::Host { frame_count, .. }
            | Self::Capture { frame_count }
            | Self::Compute { frame_count, .. } => frame_count,
        }
    }

    /// Whether the program makes pixels, and not only vertices.
    pub fn rasterizes(self) -> bool {
        !matches!(self, Self::Capture { .. } | Self::Compute { .. })
    }
}
