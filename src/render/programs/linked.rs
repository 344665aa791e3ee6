//! Linked programs, one for each variant that has been needed.

use super::host_shader::HostShader;
use super::variant::{Output, Variant};
use crate::error::Result;
use crate::gl::{Declared, Gl, Program, Stage, Uniform};
use crate::render::frame::is_gone;
use crate::render::pass::Pass;
use crate::scene::Instance;
use crate::shader::ShaderSource;
use foldhash::HashMap;
use std::collections::hash_map::Entry;
use std::ffi::CStr;
use std::sync::{Arc, Weak};

/// The samplers on texture units 0, 1, and so on. The material's maps come first.
const SAMPLERS: [&str; 7] = [
    "rigl_base_color_map",
    "rigl_metallic_roughness_map",
    "rigl_normal_map",
    "rigl_occlusion_map",
    "rigl_emissive_map",
    "rigl_stream",
    "rigl_table_texture",
];
pub(crate) const STREAM_UNIT: u32 = 5;
pub(crate) const TABLE_UNIT: u32 = 6;

const CAPTURED: [&CStr; 4] =
    [c"rigl_out_position", c"rigl_out_normal", c"rigl_out_tangent", c"rigl_out_previous"];

pub(crate) struct Linked {
    pub program: Program,
    pub view: Uniform,
    pub lights: Uniform,
    pub material: Uniform,
    pub addressing: Uniform,
    pub palettes: Uniform,
    pub used_maps: [bool; 5],
    pub host_uniforms: Vec<Declared>,
    shader: Option<Weak<HostShader>>,
    effect: Option<Weak<ShaderSource>>,
    /// The pass, and the material within it, that the uniforms were last set for.
    pub set_for: (u64, usize),
    pub last_addressing: Option<[i32; 8]>,
}

/// The host's code that a program may be made from.
#[derive(Clone, Copy, Default)]
pub(crate) struct Hooks<'a> {
    pub pass: Option<&'a Pass>,
    pub effect: Option<&'a Arc<ShaderSource>>,
}

impl<'a> Hooks<'a> {
    pub fn of(pass: Option<&'a Pass>, instance: &'a Instance) -> Self {
        Self { pass, effect: instance.effect().and_then(|applied| applied.effect.glsl.as_ref()) }
    }
}

pub(crate) struct Programs {
    uniform_bones: usize,
    linked: HashMap<Variant, Linked>,
}

impl Programs {
    pub fn new(uniform_bones: Option<usize>) -> Self {
        Self { uniform_bones: uniform_bones.unwrap_or(0), linked: HashMap::default() }
    }

    /// A variant's program, compiled if this is its first use, and put in use.
    pub fn activate(
        &mut self,
        gl: &Gl,
        variant: Variant,
        Hooks { pass, effect }: Hooks,
    ) -> Result<&mut Linked> {
        let linked = match self.linked.entry(variant) {
            Entry::Occupied(entry) => entry.into_mut(),
            Entry::Vacant(entry) => {
                let shader = pass.and_then(|pass| pass.shader.as_ref());
                let effect = effect.filter(|_| variant.has_effect());
                let stage = if variant.output == Output::Compute {
                    glow::COMPUTE_SHADER
                } else {
                    glow::VERTEX_SHADER
                };
                let mut sources =
                    vec![(stage, variant.vertex_source(self.uniform_bones, effect.map(Arc::as_ref)))];
                let fragment = variant.fragment_source(shader.map(|shader| &shader.source));
                sources.extend(fragment.map(|source| (glow::FRAGMENT_SHADER, source)));
                let captured: &[_] =
                    if matches!(variant.output, Output::Capture(_)) { &CAPTURED } else { &[] };
                entry.insert(Linked {
                    shader: shader.map(Arc::downgrade),
                    effect: effect.map(Arc::downgrade),
                    ..Linked::new(gl, &sources, captured)?
                })
            }
        };
        gl.use_program(linked.program);
        Ok(linked)
    }

    pub fn release(&mut self, gl: &Gl, unwanted: impl Fn(&Linked) -> bool) {
        self.linked
            .extract_if(|_, linked| unwanted(linked))
            .for_each(|(_, linked)| gl.delete_program(linked.program));
    }
}

impl Linked {
    /// Whether the host has dropped the shader or the effect that this was made from.
    pub fn is_orphaned(&self) -> bool {
        self.shader.as_ref().is_some_and(is_gone) || self.effect.as_ref().is_some_and(is_gone)
    }

    pub fn new(gl: &Gl, sources: &[(u32, ShaderSource)], captured: &[&CStr]) -> Result<Self> {
        let expanded = sources.iter().map(|(_, source)| source.expand()).collect::<Result<Vec<_>>>()?;
        let explainers: Vec<_> = expanded.iter().map(|shader| |log: &str| shader.map_log(log)).collect();
        let stage = |index: usize| Stage {
            kind: sources[index].0,
            text: expanded[index].text(),
            explain: &explainers[index],
        };
        let program = gl.program(&Vec::from_iter((0..sources.len()).map(stage)), captured)?;
        gl.use_program(program);
        let samplers = SAMPLERS.map(|name| gl.uniform(program, name));
        samplers.iter().zip(0..).for_each(|(&sampler, unit)| gl.set_int(sampler, unit));
        Ok(Self {
            program,
            view: gl.uniform(program, "rigl_view"),
            lights: gl.uniform(program, "rigl_lights"),
            material: gl.uniform(program, "rigl_material"),
            addressing: gl.uniform(program, "rigl_addressing"),
            palettes: gl.uniform(program, "rigl_palettes"),
            used_maps: std::array::from_fn(|map| samplers[map].is_used()),
            host_uniforms: gl.declared_uniforms(program, |name| !name.starts_with("rigl_")),
            shader: None,
            effect: None,
            set_for: (0, 0),
            last_addressing: None,
        })
    }
}
