//! The GLSL of a variant.

use super::output::Output;
use super::variant::{BoneSource, Variant};
use crate::gl::StreamKind;
use crate::mesh::{Attribute, SkinForm};
use crate::render::config::Shading;
use crate::shader::ShaderSource;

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

/// The source of the vertex stage, or of a compute program.
pub(super) fn vertex_source(
    variant: &Variant,
    uniform_bones: usize,
    effect: Option<&ShaderSource>,
    hook: Option<&ShaderSource>,
) -> ShaderSource {
    let deforms =
        variant.skin_form != SkinForm::None || variant.has_effect() || variant.has(Attribute::MorphSlice);
    let main = match variant.output {
        Output::Capture { .. } => "rigl/capture.vert",
        Output::Compute { .. } => "rigl/skin.comp",
        _ if variant.bones == BoneSource::CachedTexture => "rigl/cached.vert",
        _ if deforms => "rigl/rigged.vert",
        _ => "rigl/static.vert",
    };
    let bones = match variant.bones {
        BoneSource::Uniform | BoneSource::SplitUniform => "rigl/bones_uniform.glsl",
        BoneSource::Table | BoneSource::BlendedTables => "rigl/bones_table.glsl",
        _ => "rigl/bones_stream.glsl",
    };

    let source = ShaderSource::embedded(main).with_alias("rigl/bones.glsl", bones);
    let source = match hook {
        Some(hook) => source.with_library("rigl/host_hook.glsl", hook).with_define("RIGL_VERTEX_HOOK", 1),
        None => source.with_file("rigl/hook.glsl", ""),
    };
    let source = match effect {
        Some(effect) => source.with_library("rigl/host_effect.glsl", effect),
        None => source.with_file("rigl/effect.glsl", ""),
    };
    let influences = if let SkinForm::Packed(count) = variant.skin_form { count } else { 0 };
    with_switches(variant, source)
        .with_define("RIGL_INFLUENCES", influences)
        .with_define("RIGL_UNIFORM_BONES", uniform_bones)
        .with_define("RIGL_FRAME_COUNT", variant.output.frame_count())
}

/// The host's fragment shader or the built-in one.
pub(super) fn fragment_source(variant: &Variant, host: Option<&ShaderSource>) -> ShaderSource {
    with_switches(variant, host.cloned().unwrap_or_else(|| ShaderSource::embedded("rigl/shade.frag")))
}

/// Defines a macro for each feature that the variant has, and names its stream.
fn with_switches(variant: &Variant, mut source: ShaderSource) -> ShaderSource {
    let features = [
        (variant.output == Output::Shaded(Shading::Pbr), "RIGL_PBR"),
        (variant.output == Output::Shaded(Shading::Lambert), "RIGL_LAMBERT"),
        (variant.bones == BoneSource::SplitUniform, "RIGL_SPLIT"),
        (variant.bones == BoneSource::ReducedStream, "RIGL_REDUCED"),
        (variant.bones == BoneSource::BlendedTables, "RIGL_BLENDED_TABLES"),
        (variant.bones == BoneSource::CachedAttributes, "RIGL_CACHED"),
        (variant.skin_form >= SkinForm::Listed, "RIGL_LISTED"),
        (variant.skin_form == SkinForm::ListedWithGradients, "RIGL_ACCURATE"),
        (variant.has_dual_quaternions, "RIGL_DUAL"),
        (variant.has_effect(), "RIGL_EFFECT"),
        (variant.has_colors, "RIGL_COLORED"),
    ];
    let attributes = ATTRIBUTE_MACROS.map(|(attribute, name)| (variant.has(attribute), name));
    for (is_on, name) in features.into_iter().chain(attributes) {
        if is_on {
            source = source.with_define(name, 1);
        }
    }
    let stream = match variant.stream {
        StreamKind::TextureBuffer => "rigl/stream_buffer.glsl",
        _ => "rigl/stream_texture.glsl",
    };
    variant.features.define(source).with_alias("rigl/stream.glsl", stream)
}
