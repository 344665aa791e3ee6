//! Readies all that drawing a model may need, at once or over several frames.

use super::config::{BoneStorage, Config, Shading};
use super::pass::Pass;
use super::programs::programs::Hooks;
use super::programs::variant::{Extent, Goal, Look, Output, Variant};
use super::renderer::Renderer;
use super::resources::geometry::Geometry;
use super::resources::resources::Resources;
use super::upload::layout::{Purpose, Streams, UploadGroup, UploadKind};
use crate::error::Result;
use crate::gl::Gl;
use crate::light::Lighting;
use crate::model::{Cut, Material, Model, Rung};
use std::collections::BTreeMap;
use std::time::Duration;
use web_time::Instant;

/// What [`Renderer::warm_up`] readies, and how long it may take.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct WarmUp<'a> {
    /// Whether to ready the passes of [`Renderer::draw`]. On by default.
    pub builtin: bool,
    /// The host's own passes.
    pub passes: &'a [&'a Pass],
    /// Whether to ready [`Instance::set_skin_once`](crate::Instance::set_skin_once) too. On by default.
    pub skin_once: bool,
    /// The time after which a call begins no further piece of work. With `None`, the default, it does them all.
    pub budget: Option<Duration>,
}

impl Default for WarmUp<'_> {
    fn default() -> Self {
        Self { builtin: true, passes: &[], skin_once: true, budget: None }
    }
}

/// When to stop. Each call does at least one piece of work, so any budget gets there in the end.
#[derive(Clone, Copy)]
pub(super) struct Deadline(Option<Instant>);

impl Deadline {
    pub const NONE: Self = Self(None);

    fn has_passed(self) -> bool {
        self.0.is_some_and(|end| Instant::now() >= end)
    }
}

impl Renderer {
    /// Readies all that drawing a model under a light may need: its [levels](Model::make_levels), its GPU copy, and the
    /// programs of every pass, at every distance and with any flash or fade. Returns whether that is done. Under a
    /// [budget](WarmUp::budget), call it once a frame until it is.
    ///
    /// Of the light, only its having shadows, an environment or tone mapping matters. An effect's programs are compiled when
    /// it is first drawn.
    pub fn warm_up(&mut self, model: &Model, lighting: &Lighting, options: WarmUp) -> Result<bool> {
        let deadline = Deadline(options.budget.and_then(|budget| Instant::now().checked_add(budget)));
        self.recover_context()?;
        // The levels read the pixels that an upload lets go of.
        while !self.preparations.resume(model) {
            if deadline.has_passed() {
                return Ok(false);
            }
        }

        let Self { gl, config, resources, uploads, .. } = self;
        let _guard = gl.guard(config.restore_state);
        if !upload_within(gl, resources, model, deadline)? {
            return Ok(false);
        }
        if let Some(environment) = &lighting.environment {
            resources.textures.upload(gl, &environment.image, false)?;
        }

        let shadow = lighting.shadows.map(|_| Pass::shadow());
        let builtin =
            Vec::from_iter(Pass::builtin(config.depth_prepass).chain(shadow).filter(|_| options.builtin));
        let is_drawn = |pass: &&Pass| !pass.draws_outlines || config.shading != Shading::Lambert;
        let mut needs = Needs {
            gl,
            config,
            geometry: &mut resources.geometry,
            streams: &uploads.streams,
            model,
            variants: BTreeMap::new(),
        };
        for pass in builtin.iter().chain(options.passes.iter().copied()).filter(is_drawn) {
            needs.add_pass(pass, lighting, config.skin_once || options.skin_once)?;
        }

        // All are begun before any is asked for, so that the driver can compile them side by side.
        let (mut variants, programs) = (needs.variants, &mut resources.programs);
        variants.retain(|variant, _| !programs.is_active(variant));
        for (variant, &hooks) in &variants {
            if !programs.has_begun(variant) {
                programs.begin(gl, *variant, hooks)?;
                if deadline.has_passed() {
                    return Ok(false);
                }
            }
        }
        for (variant, &hooks) in &variants {
            if options.budget.is_none() || programs.is_ready(gl, variant) {
                programs.activate(gl, *variant, hooks)?;
                if deadline.has_passed() {
                    break;
                }
            }
        }
        Ok(variants.keys().all(|variant| programs.is_active(variant)))
    }
}

/// Uploads what a model has of meshes, levels and images. Returns whether it got through them.
pub(super) fn upload_within(
    gl: &Gl,
    resources: &mut Resources,
    model: &Model,
    deadline: Deadline,
) -> Result<bool> {
    let asset = model.asset();
    for batch in asset.batches.iter().chain(model.prepared.details.made_batches()) {
        if resources.geometry.upload(gl, batch)? && deadline.has_passed() {
            return Ok(false);
        }
    }
    for (batch, array) in asset.batches.iter().zip(&asset.arrays) {
        let array = array.as_ref().filter(|_| !model.prepared.has_mixed_batch).map(|array| (array, true));
        for material in batch.materials.iter().map(|material| &asset.materials[material.index()]) {
            // An array stands in for the base-colour image, which comes first.
            let replaced = usize::from(array.is_some() && material.base_color_map.is_some());
            for (image, is_srgb) in array.into_iter().chain(material.images().skip(replaced)) {
                if resources.textures.upload(gl, image, is_srgb)? && deadline.has_passed() {
                    return Ok(false);
                }
            }
        }
    }
    Ok(true)
}

/// Finds the programs that a model may be drawn with.
struct Needs<'a, 'b> {
    gl: &'b Gl,
    config: &'b Config,
    geometry: &'b mut Geometry,
    streams: &'b Streams,
    model: &'a Model,
    variants: BTreeMap<Variant, Hooks<'a>>,
}

impl<'a> Needs<'a, '_> {
    fn add_pass(&mut self, pass: &'a Pass, lighting: &Lighting, skins_once: bool) -> Result<()> {
        let (model, on_cpu) = (self.model, self.config.bones == Some(BoneStorage::Cpu));
        let mut purposes = vec![Purpose::Direct];
        purposes.extend((on_cpu || skins_once).then_some(Purpose::Cached));
        purposes.extend((!on_cpu && skins_once).then_some(Purpose::Skinning));
        purposes.extend(model.asset().body_bone_count.map(|_| Purpose::Dressed));
        for cut in [Cut::Whole, Cut::BySection] {
            let rungs = model.prepared.details.made_rungs(cut);
            purposes.extend(
                Rung::far().filter(|rung| rungs & rung.bit() != 0).map(|rung| Purpose::Proxy(rung, cut)),
            );
        }

        let mut look = Look::new(pass, self.config, lighting, lighting.shadows.is_some());
        for purpose in purposes {
            for (has_colors, may_fade) in [(false, false), (true, false), (true, true)] {
                let kind = UploadKind {
                    model,
                    effect: None,
                    outfit: None,
                    purpose,
                    has_colors,
                    frame_count: pass.frame_count(),
                };
                let group = UploadGroup::new(self.gl, self.config, self.geometry, self.streams, kind)?;
                look.may_fade = may_fade;
                self.add_group(&group, &look, pass)?;
            }
        }
        Ok(())
    }

    /// The programs that draw a group in a pass, or that skin it for that pass.
    fn add_group(&mut self, group: &UploadGroup, look: &Look, pass: &'a Pass) -> Result<()> {
        let model = self.model;
        let is_drawn = group.purpose != Purpose::Skinning;
        let goal = if is_drawn {
            Goal::Pixels(look)
        } else {
            Goal::Vertices(Output::for_skinning(self.config, pass.frame_count()))
        };
        let (batch_count, coarsest) = match group.purpose {
            Purpose::Proxy(..) => (1, 0),
            Purpose::Direct | Purpose::Dressed => (model.asset().batches.len(), model.level_at(Rung::LAST)),
            _ => (model.asset().batches.len(), 0),
        };

        for (index, level) in
            (0..batch_count).flat_map(|index| (0..=coarsest).map(move |level| (index, level)))
        {
            let batch = group.batch(index, level);
            for section in (0..batch.sections.len()).filter(|_| !batch.indices().is_empty()) {
                let material: &'a Material = group.purpose.material(model, index, section);
                if is_drawn && !pass.draws(material) {
                    continue;
                }
                let hooks = if is_drawn { Hooks::for_pixels(pass, material, None) } else { Hooks::default() };
                for extent in [Extent::Batch, Extent::Section] {
                    let variant =
                        Variant::new(goal, group, self.geometry.get(self.gl, batch)?, material, extent);
                    self.variants.insert(variant, hooks);
                    if self.config.bones == Some(BoneStorage::TextureBuffer) {
                        self.variants.insert(variant.with_cache_texture(), hooks);
                    }
                }
            }
        }
        Ok(())
    }
}
