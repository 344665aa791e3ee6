//! What a draw draws, and how.

use crate::gl::{Blend, DepthBias, DepthTest, FaceCulling, Raster};
use crate::model::{HostShader, HostValue, Material, ShaderValues};
use crate::visibility::{View, WantedMaterials};
use std::sync::Arc;

/// Which faces a pass leaves undrawn. Mirrored instances and views are allowed for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Cull {
    /// The back faces of materials that are not double-sided.
    ByMaterial,
    /// All back faces.
    Back,
    /// All front faces, as for an outline's hull.
    Front,
    /// None.
    None,
}

/// Which materials a pass draws, by their alpha mode.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Surfaces {
    /// Opaque and masked ones.
    Opaque,
    /// Blended ones.
    Blended,
    /// All of them.
    All,
}

/// What becomes of a blended material's fragments that are not opaque.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Translucency {
    Kept,
    Discarded,
    /// They are kept in a share of the pixels that equals their alpha.
    Stippled,
}

/// One way of drawing a scene, for [`Frame::draw`](crate::Frame::draw). Start from a constructor, and change what differs.
#[derive(Clone, Debug)]
pub struct Pass {
    /// The view supplies its last three flags.
    raster: Raster,
    cull: Cull,
    pub(crate) surfaces: Surfaces,
    material_tags: u32,
    /// Whether it draws the outlines of toon materials, and not surfaces.
    pub(crate) draws_outlines: bool,
    /// `None` leaves it to whether the pass has a shader.
    uses_material_shaders: Option<bool>,
    pub(crate) translucency: Translucency,
    pub(crate) shader: Option<Arc<HostShader>>,
    pub(crate) vertex_hook: Option<Arc<HostShader>>,
    /// How far the hook may move a vertex.
    pub(crate) margin: f32,
    pub(crate) values: ShaderValues,
}

impl Pass {
    /// Opaque and masked materials, into colour and depth.
    pub fn opaque() -> Self {
        let raster = Raster {
            color_mask: [true; 4],
            writes_depth: true,
            depth_test: DepthTest::Nearer,
            blend: Blend::Off,
            alpha_to_coverage: false,
            depth_bias: DepthBias::NONE,
            reversed_depth: false,
            clamps_depth: false,
            encodes_srgb: false,
        };
        Self {
            raster,
            cull: Cull::ByMaterial,
            surfaces: Surfaces::Opaque,
            material_tags: u32::MAX,
            draws_outlines: false,
            uses_material_shaders: None,
            translucency: Translucency::Kept,
            shader: None,
            vertex_hook: None,
            margin: 0.0,
            values: ShaderValues::default(),
        }
    }

    /// Opaque and masked materials, into depth alone: for a pre-pass.
    pub fn depth() -> Self {
        let mut pass = Self::opaque();
        pass.set_color_mask([false; 4]);
        pass
    }

    /// Blended materials where their alpha is 1, into depth alone. Drawn before [`blended`](Self::blended), it
    /// lets the solid parts of hair or of a body hide what is behind them, in whatever order the triangles come.
    pub fn blended_depth() -> Self {
        Self { surfaces: Surfaces::Blended, translucency: Translucency::Discarded, ..Self::depth() }
    }

    /// Blended materials, back to front, with the depth test but no depth writes.
    pub fn blended() -> Self {
        let mut pass = Self::opaque();
        pass.set_surfaces(Surfaces::Blended).set_blend(Blend::Alpha).set_depth_write(false);
        pass
    }

    /// Both faces of all materials, into depth alone and with a bias: for a shadow map. A blended material covers a
    /// share of the texels that equals its alpha, which a filter turns into a lighter shadow.
    pub fn shadow() -> Self {
        let mut pass = Self { translucency: Translucency::Stippled, ..Self::depth() };
        pass.set_surfaces(Surfaces::All).set_cull(Cull::None).set_depth_bias(1.5, 4.0);
        pass
    }

    /// The outlines of opaque and masked [toon](crate::Toon) materials. Lambert shading has none.
    pub fn outlines() -> Self {
        Self { draws_outlines: true, cull: Cull::Front, ..Self::opaque() }
    }

    /// Sets which fragments are kept, by their depth.
    pub fn set_depth_test(&mut self, test: DepthTest) -> &mut Self {
        self.raster.depth_test = test;
        self
    }

    /// Sets whether depth is written.
    pub fn set_depth_write(&mut self, writes: bool) -> &mut Self {
        self.raster.writes_depth = writes;
        self
    }

    /// Offsets depth as `glPolygonOffset` does, against shadow acne.
    pub fn set_depth_bias(&mut self, factor: f32, units: f32) -> &mut Self {
        self.raster.depth_bias = DepthBias { factor, units };
        self
    }

    /// Sets which faces are left undrawn.
    pub fn set_cull(&mut self, cull: Cull) -> &mut Self {
        self.cull = cull;
        self
    }

    /// Sets how colours join those of the target. A pass that blends draws blended materials last, from back to front.
    pub fn set_blend(&mut self, blend: Blend) -> &mut Self {
        self.raster.blend = blend;
        self
    }

    /// Sets whether red, green, blue and alpha are written, in all draw buffers.
    pub fn set_color_mask(&mut self, mask: [bool; 4]) -> &mut Self {
        self.raster.color_mask = mask;
        self
    }

    /// Sets whether alpha decides how many of a pixel's samples are covered. In a multisampled target, that gives masked
    /// materials smooth edges, and lets blended ones do without sorting.
    pub fn set_alpha_to_coverage(&mut self, is_on: bool) -> &mut Self {
        self.raster.alpha_to_coverage = is_on;
        self
    }

    /// Sets which materials are drawn, by their alpha mode.
    pub fn set_surfaces(&mut self, surfaces: Surfaces) -> &mut Self {
        self.surfaces = surfaces;
        self
    }

    /// Draws only the materials whose [`tags`](Material::tags) share a bit with `mask`. All bits by default.
    pub fn set_material_tags(&mut self, mask: u32) -> &mut Self {
        self.material_tags = mask;
        self
    }

    /// Sets whether a material's own [`shader`](Material::shader) draws it. By default it does unless the pass has one.
    pub fn set_material_shaders(&mut self, are_used: bool) -> &mut Self {
        self.uses_material_shaders = Some(are_used);
        self
    }

    /// Sets a uniform made of floats: a scalar, a vector, a square matrix by columns, or an array of
    /// them. As in GL, a name that the shader does not use is ignored. A wrong type is an error at the draw.
    pub fn set_floats(&mut self, name: &str, values: &[f32]) -> &mut Self {
        self.values.set_floats(name, values);
        self
    }

    /// Sets a uniform made of integers or booleans, or points a sampler at a unit that the host binds
    /// itself: 8 or higher.
    pub fn set_ints(&mut self, name: &str, values: &[i32]) -> &mut Self {
        self.values.set_ints(name, values);
        self
    }

    /// Binds a GL texture to a sampler while the pass draws, with the texture's own parameters.
    pub fn set_texture(&mut self, name: &str, texture: u32) -> &mut Self {
        self.values.set_texture(name, texture);
        self
    }

    /// Points a uniform block at a binding point, to which the host binds its buffer.
    pub fn set_uniform_block(&mut self, name: &str, binding: u32) -> &mut Self {
        self.values.set(name, HostValue::Block(binding));
        self
    }

    /// Those of [`Frame::draw_builtin`](crate::Frame::draw_builtin), in order.
    pub(crate) fn builtin(has_prepass: bool) -> impl Iterator<Item = Self> {
        let mut blended_outlines = Self::outlines();
        blended_outlines.set_surfaces(Surfaces::Blended).set_blend(Blend::Alpha);
        let shaded =
            [Self::opaque(), Self::outlines(), Self::blended_depth(), Self::blended(), blended_outlines];
        has_prepass.then(Self::depth).into_iter().chain(shaded)
    }

    pub(crate) fn draws(&self, material: &Material) -> bool {
        let has_its_mode = match self.surfaces {
            Surfaces::Opaque => !material.is_blended(),
            Surfaces::Blended => material.is_blended(),
            Surfaces::All => true,
        };
        let is_discarded = self.translucency == Translucency::Discarded
            && material.is_blended()
            && !may_hide_others(material);
        let lacks_outline = self.draws_outlines && !material.has_outline();
        has_its_mode && !is_discarded && !lacks_outline && material.tags & self.material_tags != 0
    }

    /// Whether blended materials are drawn in the order of their depth.
    pub(crate) fn sorts(&self) -> bool {
        self.raster.blend != Blend::Off && self.surfaces != Surfaces::Opaque
    }

    pub(crate) fn writes_color(&self) -> bool {
        self.raster.color_mask.contains(&true)
    }

    pub(crate) fn uses_coverage(&self) -> bool {
        self.raster.alpha_to_coverage
    }

    pub(crate) fn materials(&self) -> WantedMaterials {
        match self.surfaces {
            _ if self.draws_outlines => WantedMaterials::Outlined,
            Surfaces::Opaque => WantedMaterials::Opaque,
            Surfaces::Blended => WantedMaterials::Blended,
            Surfaces::All => WantedMaterials::Any,
        }
    }

    pub(crate) fn culling(&self, material: &Material) -> FaceCulling {
        match self.cull {
            Cull::ByMaterial if material.double_sided => FaceCulling::None,
            Cull::ByMaterial | Cull::Back => FaceCulling::Back,
            Cull::Front => FaceCulling::Front,
            Cull::None => FaceCulling::None,
        }
    }

    /// The host's fragment shader for a material, if there is one.
    pub(crate) fn shader_for<'a>(&'a self, material: &'a Material) -> Option<&'a Arc<HostShader>> {
        let own =
            material.shader.as_ref().filter(|_| self.uses_material_shaders.unwrap_or(self.shader.is_none()));
        own.map(|shader| &shader.0).or(self.shader.as_ref())
    }

    pub(crate) fn uses_identity(&self) -> bool {
        self.shader.iter().chain(&self.vertex_hook).any(|shader| shader.uses_identity)
    }

    /// How many frames' poses the pass reads.
    pub(crate) fn frame_count(&self) -> usize {
        let uses_motion = self.shader.as_ref().is_some_and(|shader| shader.uses_motion);
        if uses_motion { 2 } else { 1 }
    }

    pub(crate) fn raster(&self, view: &View) -> Raster {
        Raster {
            reversed_depth: view.reversed_depth,
            clamps_depth: !view.near_plane_culls,
            encodes_srgb: view.linear_output,
            ..self.raster
        }
    }
}

/// Whether a blended material may have solid parts that are to hide what is behind them. Its own shader may write any alpha,
/// and a toon material leaves that to its render queue.
fn may_hide_others(material: &Material) -> bool {
    let may_be_solid = material.base_color.w >= 1.0 || !material.tracks.is_empty();
    may_be_solid && material.shader.is_none() && material.toon.is_none()
}
