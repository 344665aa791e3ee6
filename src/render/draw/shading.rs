//! Puts the program of each call in use, with its uniforms and its maps. What a program has already is not set again.

use super::calls::Call;
use crate::error::Result;
use crate::gl::{DepthLayers, Gl};
use crate::mesh::{Attribute, Topology};
use crate::model::Material;
use crate::render::pass::Pass;
use crate::render::programs::host_values::ValueBinder;
use crate::render::programs::light_uniforms::{light_uniforms, spot_uniforms};
use crate::render::programs::linked::{Hooks, LinkedProgram, MaterialUse};
use crate::render::programs::material_uniforms::{
    identity_uniforms, layer_uniforms, material_uniforms, outline_uniforms, toon_uniforms,
};
use crate::render::programs::uniforms::view_uniforms;
use crate::render::programs::variant::Variant;
use crate::render::resources::store::Resources;
use crate::render::upload::layout::UploadGroup;
use crate::scene::{Lighting, Scene};
use crate::visibility::View;
use bytemuck::cast_slice;
use glam::Vec4;

/// Serves the calls of one draw list.
pub(super) struct ShaderSetter<'a> {
    gl: &'a Gl,
    lighting: &'a Lighting,
    view: &'a View,
    pass: &'a Pass,
    list_serial: u64,
    view_values: [Vec4; 11],
    light_values: [Vec4; 20],
    shadows: Option<(DepthLayers, [Vec4; 8])>,
    /// What the host's values and the borrowed units were last set for: a variant, and the address of a material that
    /// brings values or maps of its own.
    last_bound: Option<(Variant, Option<usize>)>,
}

impl<'a> ShaderSetter<'a> {
    pub fn new(
        gl: &'a Gl,
        resources: &Resources,
        scene: &'a Scene,
        view: &'a View,
        pass: &'a Pass,
        list_serial: u64,
    ) -> Result<Self> {
        let lighting = &scene.lighting;
        Ok(Self {
            gl,
            lighting,
            view,
            pass,
            list_serial,
            view_values: view_uniforms(gl, view, lighting.exposure, scene.clock.now()),
            light_values: light_uniforms(lighting, view)?,
            shadows: resources.shadows.drawn(),
            last_bound: None,
        })
    }

    pub fn set(&mut self, resources: &mut Resources, call: &Call, group: &UploadGroup) -> Result<()> {
        let gl = self.gl;
        let asset = group.model.asset();
        let material = &asset.materials[call.material.index()];
        let address = std::ptr::from_ref(material) as usize;
        let hooks = Hooks::for_pixels(self.pass, material, group.effect_glsl.as_ref());
        let program = resources.programs.activate(gl, call.variant, hooks)?;
        if program.set_for_list != self.list_serial {
            self.set_view_and_light(program);
        }

        let is_lit = asset.batches[call.batch].topology() == Topology::Triangles
            || call.variant.has(Attribute::Normal);
        let material_use = Some(MaterialUse { address, is_lit });
        if program.set_for_material != material_use {
            program.set_for_material = material_use;
            set_material(gl, program, material, is_lit);
        }
        if program.identity.is_used() {
            let prepared = &group.model.prepared;
            let to_rest =
                &prepared.section_matrices[prepared.first_sections[call.batch] + call.sections.start];
            gl.set_vectors(&program.identity, identity_uniforms(to_rest, call.material).as_flattened());
        }

        // Programs may give the same textures different units.
        let brings_values =
            !material.values.0.is_empty() || program.layers.is_used() || material.toon.is_some();
        let bound = Some((call.variant, brings_values.then_some(address)));
        if self.last_bound != bound {
            self.last_bound = bound;
            let mut binder = ValueBinder {
                gl,
                textures: &mut resources.textures,
                program,
                of_pass: &self.pass.values,
                material,
                environment: self.lighting.environment.as_ref(),
                shadow_maps: self.shadows.map(|(layers, _)| layers.texture),
            };
            binder.bind()?;
        }

        let array = asset.arrays[call.batch].as_ref().filter(|_| call.variant.has(Attribute::Layer));
        resources.textures.bind(gl, material, array, program.used_maps)
    }

    fn set_view_and_light(&self, program: &mut LinkedProgram) {
        program.set_for_list = self.list_serial;
        program.set_for_material = None;
        self.gl.set_vectors(&program.view, cast_slice(&self.view_values));
        self.gl.set_vectors(&program.lights, cast_slice(&self.light_values));
        if program.spots.is_used() {
            self.gl.set_vectors(&program.spots, cast_slice(&spot_uniforms(self.lighting, self.view)));
        }
        if let Some((_, uniforms)) = &self.shadows {
            self.gl.set_vectors(&program.shadow, cast_slice(uniforms));
        }
    }
}

fn set_material(gl: &Gl, program: &LinkedProgram, material: &Material, is_lit: bool) {
    gl.set_vectors(&program.material, cast_slice(&material_uniforms(material, is_lit)));
    if program.layers.is_used() {
        gl.set_vectors(&program.layers, cast_slice(&layer_uniforms(material)));
    }
    if let Some(toon) = &material.toon {
        gl.set_vectors(&program.toon, cast_slice(&toon_uniforms(toon)));
        gl.set_vectors(&program.outline, cast_slice(&outline_uniforms(toon)));
    }
    if program.tracks.is_used() {
        gl.set_int_vectors(&program.tracks, &material.tracks.to_indices());
    }
}
