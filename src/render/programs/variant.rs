//! Which program a draw needs.

use crate::gl::StreamKind;
use crate::mesh::{Attribute, Normals, SkinForm};
use crate::model::{AlphaMode, Material};
use crate::render::config::{BoneStorage, Config, Shading, SkinMethod};
use crate::render::pass::Pass;
use crate::render::resources::geometry::{GpuBatch, UniformFit};
use crate::render::upload::layout::{Purpose, UploadGroup};
use crate::visibility::Shortcut;
use std::sync::Arc;

/// What a program writes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) enum Output {
    Depth,
    Shaded(Shading),
    /// What the host's shader at this address does.
    Host {
        shader: usize,
        frame_count: usize,
        writes_color: bool,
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
    pub fn of(pass: &Pass, config: &Config) -> Self {
        match &pass.shader {
            Some(shader) => Self::Host {
                shader: Arc::as_ptr(shader) as usize,
                frame_count: pass.frame_count(),
                writes_color: pass.writes_color(),
            },
            None if !pass.writes_color() => Self::Depth,
            None => Self::Shaded(config.shading),
        }
    }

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

    pub fn is_depth_only(self) -> bool {
        matches!(self, Self::Depth | Self::Host { writes_color: false, .. })
    }

    /// Whether the program makes pixels, and not only vertices.
    pub fn rasterizes(self) -> bool {
        !matches!(self, Self::Capture { .. } | Self::Compute { .. })
    }
}

/// Where a program's vertices get their pose.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) enum BoneSource {
    Stream,
    Uniform,
    /// The uniform array, through each run's table of slots.
    SplitUniform,
    /// The stream, through the slots of a reduced rig.
    ReducedStream,
    /// A frame of a clip's table.
    Table,
    /// Two such frames, mixed.
    BlendedTables,
    /// Nowhere: they come deformed from the skin cache, as attributes.
    CachedAttributes,
    /// From the skin cache through a buffer texture, which lets many instances share a draw.
    CachedTexture,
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
    pub(super) is_masked: bool,
    pub(super) is_blended: bool,
    pub(super) has_colors: bool,
    /// The address of the effect's GLSL.
    effect: Option<usize>,
}

impl Variant {
    /// The one place where a variant is chosen, for drawing, capturing and warming up alike.
    pub fn new(
        output: Output,
        group: &UploadGroup,
        batch: &GpuBatch,
        material: &Material,
        extent: Extent,
    ) -> Self {
        let mut variant = Self {
            output,
            bones: BoneSource::Stream,
            stream: group.layout.stream,
            skin_form: batch.skin_form,
            has_dual_quaternions: batch.has_dual_quaternions,
            attributes: batch.attributes,
            is_masked: output.rasterizes() && matches!(material.alpha_mode, AlphaMode::Mask(_)),
            is_blended: output.rasterizes() && material.is_blended(),
            has_colors: output.rasterizes() && group.layout.colors.is_some(),
            effect: group.effect_glsl.as_ref().map(|glsl| Arc::as_ptr(glsl) as usize),
        };
        if extent == Extent::Section {
            variant.attributes &= !attribute_bits(&[Attribute::Layer]);
        }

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
            variant.bones = match (group.shortcut, batch.fit(output.frame_count())) {
                (Shortcut::Table, _) => BoneSource::Table,
                (Shortcut::BlendedTables, _) => BoneSource::BlendedTables,
                (_, UniformFit::AllAtOnce) if group.layout.has_uniform_palettes => BoneSource::Uniform,
                (_, UniformFit::Split(_)) if group.layout.has_uniform_palettes => BoneSource::SplitUniform,
                (Shortcut::Reduced(_), _) => BoneSource::ReducedStream,
                (Shortcut::None, _) => BoneSource::Stream,
            };
        }
        variant
    }

    /// The variant that does the same where the skin cache has a buffer texture.
    pub fn with_cache_texture(self) -> Self {
        if self.bones == BoneSource::CachedAttributes {
            Self { bones: BoneSource::CachedTexture, ..self }
        } else {
            self
        }
    }

    /// A static and a rigged variant, to try a pass's shader on.
    pub fn typical(pass: &Pass, config: &Config) -> [Self; 2] {
        let has_texture_buffer = config.bones == BoneStorage::TextureBuffer;
        let plain = Self {
            output: Output::of(pass, config),
            bones: BoneSource::Stream,
            stream: if has_texture_buffer { StreamKind::TextureBuffer } else { StreamKind::Texture2d },
            skin_form: SkinForm::None,
            has_dual_quaternions: false,
            attributes: attribute_bits(&[Attribute::Position, Attribute::Normal, Attribute::Uv0]),
            is_masked: false,
            is_blended: pass.draws_blended(),
            has_colors: false,
            effect: None,
        };
        let rigged = Self {
            bones: if config.bones == BoneStorage::Uniform {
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
