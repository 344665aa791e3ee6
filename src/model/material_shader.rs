//! The host's own shaders, and the values that they read.

use super::texture::{MaterialMap, Texture};
use crate::error::{Result, ensure};
use crate::shader::{Preamble, ShaderSource};
use smallvec::SmallVec;
use std::sync::Arc;

/// A fragment shader or a vertex hook, with what it asks of a draw.
#[derive(Debug)]
pub(crate) struct HostShader {
    pub source: ShaderSource,
    pub uses_motion: bool,
    pub uses_identity: bool,
}

impl HostShader {
    pub fn new(source: &ShaderSource) -> Result<Arc<Self>> {
        let expanded = source.expand(&Preamble::default())?;
        Ok(Arc::new(Self {
            source: source.clone(),
            uses_motion: expanded.includes("rigl/motion.glsl"),
            uses_identity: expanded.includes("rigl/identity.glsl"),
        }))
    }
}

/// A fragment shader for [`Material::shader`](crate::Material::shader). Clones are equal, and share their programs.
#[derive(Clone, Debug)]
pub struct MaterialShader(pub(crate) Arc<HostShader>);

impl MaterialShader {
    /// Resolves the includes. The driver first sees the shader at a draw, or at [`warm_up`](crate::Renderer::warm_up).
    pub fn new(fragment: &ShaderSource) -> Result<Self> {
        let shader = HostShader::new(fragment)?;
        ensure!(!shader.uses_motion, "motion vectors need the shader of a pass, not that of a material");
        Ok(Self(shader))
    }
}

impl PartialEq for MaterialShader {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

/// What the host has set for a uniform or a uniform block.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum HostValue {
    Floats(SmallVec<[f32; 16]>),
    Ints(SmallVec<[i32; 4]>),
    Texture(u32),
    Map { texture: Texture, is_srgb: bool },
    Block(u32),
}

/// A material's values for the uniforms of whichever shader draws it. They come before those of the pass. A name that
/// the shader does not use is ignored, and a wrong type is an error at the draw.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ShaderValues(pub(crate) Vec<(String, HostValue)>);

impl ShaderValues {
    /// Sets a uniform made of floats: a scalar, a vector, a square matrix by columns, or an array of them.
    pub fn set_floats(&mut self, name: &str, values: &[f32]) -> &mut Self {
        self.set(name, HostValue::Floats(values.into()))
    }

    /// Sets a uniform made of integers or booleans.
    pub fn set_ints(&mut self, name: &str, values: &[i32]) -> &mut Self {
        self.set(name, HostValue::Ints(values.into()))
    }

    /// Binds one of the host's GL textures to a sampler, with the texture's own parameters.
    pub fn set_texture(&mut self, name: &str, texture: u32) -> &mut Self {
        self.set(name, HostValue::Texture(texture))
    }

    /// Binds an image of sRGB colours to a `sampler2D`. The shader chooses the UVs.
    pub fn set_color_map(&mut self, name: &str, texture: Texture) -> &mut Self {
        self.set(name, HostValue::Map { texture, is_srgb: true })
    }

    /// Binds an image of linear data to a `sampler2D`. The shader chooses the UVs.
    pub fn set_data_map(&mut self, name: &str, texture: Texture) -> &mut Self {
        self.set(name, HostValue::Map { texture, is_srgb: false })
    }

    pub(crate) fn set(&mut self, name: &str, value: HostValue) -> &mut Self {
        match self.0.iter_mut().find(|(known, _)| known == name) {
            Some((_, old)) => *old = value,
            None => self.0.push((name.to_owned(), value)),
        }
        self
    }

    /// The value of a uniform as GL names it, which for an array is by its first element.
    pub(crate) fn get(&self, uniform: &str) -> Option<&HostValue> {
        let is_its_name = |name: &str| name == uniform || uniform.strip_suffix("[0]") == Some(name);
        self.0.iter().find(|(name, _)| is_its_name(name)).map(|(_, value)| value)
    }

    pub(crate) fn maps(&self) -> impl Iterator<Item = MaterialMap<'_>> {
        self.0.iter().filter_map(|(_, value)| match value {
            HostValue::Map { texture, is_srgb } => {
                Some(MaterialMap { texture: Some(texture), is_srgb: *is_srgb })
            }
            _ => None,
        })
    }
}
