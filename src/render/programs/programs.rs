//! Linked programs, one for each variant that has been needed, and the GLSL that they are made from.

use super::features::OPTIONAL_SAMPLERS;
use super::uniforms::Addressing;
use super::variant::{BoneSource, Output, Variant};
use crate::error::Result;
use crate::gl::{Declared, Gl, Linking, Program, StreamKind, Uniform};
use crate::mesh::{Attribute, SkinForm};
use crate::model::{HostShader, Material};
use crate::render::config::Shading;
use crate::render::pass::Pass;
use crate::shader::ShaderSource;
use crate::spare_memory::is_gone;
use foldhash::HashMap;
use std::collections::hash_map::Entry;
use std::ffi::CStr;
use std::sync::{Arc, Weak};

pub(crate) const STREAM_UNIT: u32 = 5;
pub(crate) const TABLE_UNIT: u32 = 6;

/// A program that reads the skin cache reads no batch's table.
pub(crate) const SKIN_CACHE_UNIT: u32 = TABLE_UNIT;
/// What transform feedback records, in the order of a cached vertex.
const CAPTURED: [&CStr; 4] =
    [c"rigl_out_position", c"rigl_out_normal", c"rigl_out_tangent", c"rigl_out_previous"];

/// The samplers of a material's maps, on texture units 0, 1, and so on.
const MAP_SAMPLERS: [&str; 5] = [
    "rigl_base_color_map",
    "rigl_metallic_roughness_map",
    "rigl_normal_map",
    "rigl_occlusion_map",
    "rigl_emissive_map",
];

/// The samplers of the vertex stage, with their units.
const VERTEX_SAMPLERS: [(&str, u32); 3] =
    [("rigl_stream", STREAM_UNIT), ("rigl_table_texture", TABLE_UNIT), ("rigl_skin_cache", SKIN_CACHE_UNIT)];

pub(crate) struct LinkedProgram {
    pub program: Program,
    pub view: Uniform,
    pub lights: Uniform,
    pub material: Uniform,
    pub spots: Uniform,
    pub shadow: Uniform,
    pub lobes: Uniform,
    pub toon: Uniform,
    pub outline: Uniform,
    pub tracks: Uniform,
    pub identity: Uniform,
    addressing: Uniform,
    pub palettes: Uniform,
    pub used_maps: [bool; 5],
    pub host_uniforms: Vec<Declared>,
    /// The samplers in use that have no unit of their own.
    pub optional_maps: Vec<(OptionalMap, Uniform)>,
    makers: Makers,
    /// The serial number of the draw list that the view and the lights were last set for.
    pub set_for_list: u64,
    /// Within that list, the material that was last set.
    pub set_for_material: Option<MaterialUse>,
    last_addressing: Option<[i32; 12]>,
}

/// A sampler of rigl's that borrows one of the host's texture units.
#[derive(Clone, Copy)]
pub(crate) enum OptionalMap {
    Shadow,
    Environment,
    /// By its place in `Material::optional_maps`.
    OfMaterial(usize),
}

/// All that a material's uniforms depend on.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct MaterialUse {
    pub address: usize,
    pub is_lit: bool,
}

/// The host's code that a program may be made from.
#[derive(Clone, Copy, Default)]
pub(crate) struct Hooks<'a> {
    fragment: Option<&'a Arc<HostShader>>,
    vertex: Option<&'a Arc<HostShader>>,
    effect: Option<&'a Arc<ShaderSource>>,
}

impl<'a> Hooks<'a> {
    pub fn for_pixels(pass: &'a Pass, material: &'a Material, effect: Option<&'a Arc<ShaderSource>>) -> Self {
        Self { fragment: pass.shader_for(material), vertex: pass.vertex_hook.as_ref(), effect }
    }

    pub fn for_vertices(effect: Option<&'a Arc<ShaderSource>>) -> Self {
        Self { effect, ..Self::default() }
    }
}

/// The source of one stage of a program.
pub(crate) struct StageSource {
    /// `GL_VERTEX_SHADER` or its like.
    pub kind: u32,
    pub source: ShaderSource,
}

/// The host's code that a program was made from. It keeps the addresses in its variant from being used again.
#[derive(Default)]
pub(crate) struct Makers {
    shaders: Vec<Weak<HostShader>>,
    effect: Option<Weak<ShaderSource>>,
}

impl Makers {
    /// Whether the host has dropped any.
    pub fn is_orphaned(&self) -> bool {
        self.shaders.iter().any(is_gone) || self.effect.as_ref().is_some_and(is_gone)
    }
}

struct BegunProgram {
    linking: Linking,
    makers: Makers,
}

pub(crate) struct Programs {
    uniform_bones: usize,
    linked: HashMap<Variant, LinkedProgram>,
    begun: HashMap<Variant, BegunProgram>,
}

impl Programs {
    pub fn new(uniform_bones: Option<usize>) -> Self {
        Self {
            uniform_bones: uniform_bones.unwrap_or(0),
            linked: HashMap::default(),
            begun: HashMap::default(),
        }
    }

    /// A variant's program, compiled if this is its first use, and put in use.
    pub fn activate(&mut self, gl: &Gl, variant: Variant, hooks: Hooks) -> Result<&mut LinkedProgram> {
        let linked = match self.linked.entry(variant) {
            Entry::Occupied(entry) => entry.into_mut(),
            Entry::Vacant(entry) => {
                let begin = || BegunProgram::new(gl, &variant, hooks, self.uniform_bones);
                let BegunProgram { linking, makers } = self.begun.remove(&variant).map_or_else(begin, Ok)?;
                entry.insert(LinkedProgram { makers, ..LinkedProgram::finish(gl, linking)? })
            }
        };
        gl.use_program(linked.program);
        Ok(linked)
    }

    pub fn is_active(&self, variant: &Variant) -> bool {
        self.linked.contains_key(variant)
    }

    pub fn has_begun(&self, variant: &Variant) -> bool {
        self.begun.contains_key(variant)
    }

    /// Lets the driver start on a new variant's program.
    pub fn begin(&mut self, gl: &Gl, variant: Variant, hooks: Hooks) -> Result<()> {
        self.begun.insert(variant, BegunProgram::new(gl, &variant, hooks, self.uniform_bones)?);
        Ok(())
    }

    /// Whether a variant that has begun can be activated without waiting.
    pub fn is_ready(&self, gl: &Gl, variant: &Variant) -> bool {
        self.begun.get(variant).is_some_and(|begun| gl.is_linked(&begun.linking))
    }

    pub fn release(&mut self, gl: &Gl, unwanted: impl Fn(&Makers) -> bool) {
        for (_, linked) in self.linked.extract_if(|_, linked| unwanted(&linked.makers)) {
            gl.delete_program(linked.program);
        }
        for (_, begun) in self.begun.extract_if(|_, begun| unwanted(&begun.makers)) {
            gl.abandon_program(begun.linking);
        }
    }
}

fn begin_linking(gl: &Gl, sources: &[StageSource], captured: &[&CStr]) -> Result<Linking> {
    let stages = sources.iter().map(|stage| Ok((stage.kind, gl.capabilities.expand(&stage.source)?)));
    gl.begin_program(stages.collect::<Result<_>>()?, captured)
}

impl BegunProgram {
    fn new(gl: &Gl, variant: &Variant, hooks: Hooks, uniform_bones: usize) -> Result<Self> {
        let effect = hooks.effect.filter(|_| variant.has_effect());

        let is_compute = matches!(variant.output, Output::Compute { .. });
        let mut stages = vec![StageSource {
            kind: if is_compute { glow::COMPUTE_SHADER } else { glow::VERTEX_SHADER },
            source: vertex_source(
                variant,
                uniform_bones,
                effect.map(Arc::as_ref),
                hooks.vertex.map(|hook| &hook.source),
            ),
        }];
        if variant.output.rasterizes() {
            let source = fragment_source(variant, hooks.fragment.map(|shader| &shader.source));
            stages.push(StageSource { kind: glow::FRAGMENT_SHADER, source });
        } else if gl.capabilities.profile.needs_fragment_shader() {
            let source = ShaderSource::embedded("rigl/unused.frag");
            stages.push(StageSource { kind: glow::FRAGMENT_SHADER, source });
        }

        let captured: &[_] = if matches!(variant.output, Output::Capture { .. }) { &CAPTURED } else { &[] };
        let linking = begin_linking(gl, &stages, captured)?;
        let shaders = hooks.fragment.into_iter().chain(hooks.vertex).map(Arc::downgrade).collect();
        Ok(Self { linking, makers: Makers { shaders, effect: effect.map(Arc::downgrade) } })
    }
}

impl LinkedProgram {
    /// Links a program, and leaves it in use.
    pub fn new(gl: &Gl, sources: &[StageSource], captured: &[&CStr]) -> Result<Self> {
        Self::finish(gl, begin_linking(gl, sources, captured)?)
    }

    fn finish(gl: &Gl, linking: Linking) -> Result<Self> {
        let program = gl.finish_program(linking)?;

        gl.use_program(program);
        let maps = MAP_SAMPLERS.map(|name| gl.uniform(program, name));
        for (sampler, unit) in maps.iter().zip(0..) {
            gl.set_int(sampler, unit);
        }
        for (name, unit) in VERTEX_SAMPLERS {
            gl.set_int(&gl.uniform(program, name), unit as i32);
        }

        let of_material = OPTIONAL_SAMPLERS
            .into_iter()
            .enumerate()
            .map(|(index, name)| (OptionalMap::OfMaterial(index), name));
        let named = of_material.chain([
            (OptionalMap::Shadow, "rigl_shadow_map"),
            (OptionalMap::Environment, "rigl_environment_map"),
        ]);
        let optional_maps = named.map(|(optional_map, name)| (optional_map, gl.uniform(program, name)));

        Ok(Self {
            program,
            spots: gl.uniform(program, "rigl_spots"),
            shadow: gl.uniform(program, "rigl_shadow"),
            lobes: gl.uniform(program, "rigl_lobes"),
            toon: gl.uniform(program, "rigl_toon"),
            outline: gl.uniform(program, "rigl_outline"),
            tracks: gl.uniform(program, "rigl_material_tracks"),
            identity: gl.uniform(program, "rigl_identity"),
            optional_maps: optional_maps.filter(|(_, sampler)| sampler.is_used()).collect(),
            view: gl.uniform(program, "rigl_view"),
            lights: gl.uniform(program, "rigl_lights"),
            material: gl.uniform(program, "rigl_material"),
            addressing: gl.uniform(program, "rigl_addressing"),
            palettes: gl.uniform(program, "rigl_palettes"),
            used_maps: maps.map(|map| map.is_used()),
            host_uniforms: gl.declared_uniforms(program, |name| !name.starts_with("rigl_")),
            makers: Makers::default(),
            set_for_list: 0,
            set_for_material: None,
            last_addressing: None,
        })
    }

    /// The program must be in use.
    pub fn set_addressing(&mut self, gl: &Gl, addressing: Addressing) {
        let values: [i32; 12] = bytemuck::cast(addressing);
        if self.last_addressing != Some(values) {
            self.last_addressing = Some(values);
            gl.set_int_vectors(&self.addressing, &values);
        }
    }
}

const ATTRIBUTE_MACROS: [(Attribute, &str); 11] = [
    (Attribute::Normal, "RIGL_HAS_NORMAL"),
    (Attribute::Tangent, "RIGL_HAS_TANGENT"),
    (Attribute::Uv0, "RIGL_HAS_UV0"),
    (Attribute::Uv1, "RIGL_HAS_UV1"),
    (Attribute::Color, "RIGL_HAS_COLOR"),
    (Attribute::MorphSlice, "RIGL_MORPHS"),
    (Attribute::ArrayIndex, "RIGL_IMAGE_ARRAY"),
    (Attribute::Host0, "RIGL_HAS_HOST0"),
    (Attribute::Host1, "RIGL_HAS_HOST1"),
    (Attribute::Host2, "RIGL_HAS_HOST2"),
    (Attribute::Host3, "RIGL_HAS_HOST3"),
];

/// The source of the vertex stage, or of a compute program.
fn vertex_source(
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
fn fragment_source(variant: &Variant, host: Option<&ShaderSource>) -> ShaderSource {
    with_switches(variant, host.cloned().unwrap_or_else(|| ShaderSource::embedded("rigl/shade.frag")))
}

/// Defines a macro for each feature that the variant has, and names its stream.
fn with_switches(variant: &Variant, mut source: ShaderSource) -> ShaderSource {
    let features = [
        (variant.output == Output::Shaded(Shading::Pbr), "RIGL_PBR"),
        (variant.output == Output::Shaded(Shading::Lambert), "RIGL_LAMBERT"),
        (variant.bones == BoneSource::SplitUniform, "RIGL_SPLIT"),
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
