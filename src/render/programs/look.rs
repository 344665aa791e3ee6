//! What a pass and a scene's light together ask of the programs of one draw.

use super::features::{Feature, Features};
use super::output::Output;
use crate::model::Material;
use crate::render::config::{Config, Shading};
use crate::render::pass::Pass;
use crate::scene::Lighting;
use std::sync::Arc;

pub(crate) struct Look<'a> {
    pub pass: &'a Pass,
    /// Whether any instance may be less than opaque.
    pub may_be_faint: bool,
    shading: Shading,
    light: Features,
    shows_layers: bool,
}

impl<'a> Look<'a> {
    /// A pass that writes no colour gets none of the light's features, so it never samples the map that it may be drawing.
    pub fn new(pass: &'a Pass, config: &Config, lighting: &Lighting, has_shadow_maps: bool) -> Self {
        let light = if pass.writes_color() {
            Features::of_light(lighting, has_shadow_maps)
        } else {
            Features::default()
        };
        let shows_layers = pass.writes_color() && lighting.material_layers;
        Self { pass, may_be_faint: false, shading: config.shading, light, shows_layers }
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
        let layers = match &material.toon {
            Some(toon) if self.shading != Shading::Lambert => Features::of_toon(material, toon),
            _ if self.shows_layers => Features::of_layers(material),
            _ => Features::default(),
        };
        (self.light | layers | Features::of_alpha(material, self.pass))
            .with(Feature::Outline, self.pass.draws_outlines)
            .with(Feature::Identity, uses_identity)
            .with(Feature::AnimatedMaterial, !material.tracks.is_empty())
    }

    pub(super) fn hook_address(&self) -> Option<usize> {
        self.pass.vertex_hook.as_ref().map(|hook| Arc::as_ptr(hook) as usize)
    }
}
