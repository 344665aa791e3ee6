//! What every frame reads of every instance, kept in compact arrays beside the instances.
//!
//! Once an instance has a flash, an opacity or a material's colour, all instances of its model get colours in their
//! records, so that they still share their draws. Other models pay nothing.

use super::instance::instance::Instance;
use crate::bounds::{Sphere, stretch};
use crate::model::{Cut, Model};
use crate::pose::{LANES, Rows, to_rows};
use foldhash::HashSet;
use glam::{Vec3, Vec4};

/// What shaders read of every instance. The scene renews it after each change.
#[derive(Clone, Copy, Default)]
pub(crate) struct RecordHeader {
    /// From model space to the world, or to the joint that the instance is attached to.
    pub transform: Rows,
    pub tint: Vec4,
    pub user_data: Vec4,
}

impl RecordHeader {
    #[inline]
    pub fn of(instance: &Instance) -> Self {
        Self {
            transform: to_rows(instance.own_transform()),
            tint: instance.tint,
            user_data: instance.user_data,
        }
    }
}

/// An instance's own colours, which a far crowd reads without touching the instance.
#[derive(Clone, Copy, Default)]
pub(crate) struct ColorSummary {
    /// With the opacity in `w`.
    pub flash: Vec4,
    /// The first material that it recolours, with its index in `w`.
    pub first_material: Vec4,
}

/// What decides whether and how an instance is drawn. The scene renews it after each change.
pub(crate) struct Summary {
    pub model: Model,
    /// The scene's revision at the last change to what is uploaded. A carrier's changes count too.
    pub changed_at: u64,
    /// 0 if it or any of its carriers is hidden.
    pub layer_mask: u32,
    /// A bound on how much the world transform lengthens any direction.
    pub stretch: f32,
    /// Its place in the [`AttachmentTree`](super::attachment_tree::AttachmentTree), if it carries or is carried.
    pub node: Option<u32>,
    /// The product of the opacities of its carriers.
    pub carriers_opacity: f32,
    /// Whether anything but its own clips shapes the pose.
    pub is_controlled: bool,
    /// Whether it has no clips of its own.
    pub plays_nothing: bool,
    /// Whether a proxy can show it. One knows no effect, and no change of alpha.
    pub suits_proxy: bool,
    pub cut: Cut,
    /// Whether its carrier is carried.
    pub is_nested: bool,
    pub is_attached: bool,
    /// Whether its own transform turns the instance inside out.
    pub is_mirrored: bool,
    pub has_effect: bool,
    pub hides_parts: bool,
    pub has_outfit: bool,
    /// Whether its record has colours: see [`ColoredModels`](ColoredModels).
    pub has_colors: bool,
    /// How many materials it recolours, up to 2, if it has a [`ColorSummary`].
    pub recolored_count: Option<u8>,
    pub skins_once: bool,
    /// Whether it has changed since the scene was last shown [between its steps](super::Scene::between_steps).
    pub awaits_follower: bool,
}

impl Summary {
    /// A summary that is yet to be [renewed](Self::renew).
    pub fn new(model: Model) -> Self {
        Self {
            model,
            changed_at: 0,
            layer_mask: 0,
            stretch: 1.0,
            node: None,
            carriers_opacity: 1.0,
            is_controlled: false,
            plays_nothing: true,
            suits_proxy: false,
            cut: Cut::Whole,
            is_nested: false,
            is_attached: false,
            is_mirrored: false,
            has_effect: false,
            hides_parts: false,
            has_outfit: false,
            has_colors: false,
            recolored_count: None,
            skins_once: false,
            awaits_follower: true,
        }
    }

    #[inline]
    pub fn renew(&mut self, instance: &Instance) {
        let transform = instance.own_transform();

        if self.model.address() != instance.model.address() {
            self.model = instance.model.clone();
        }
        self.layer_mask = if instance.is_visible() { instance.layer_mask } else { 0 };
        self.stretch = stretch(transform);
        let Instance { model, recipe, .. } = instance;
        self.is_controlled = recipe.is_controlled();
        self.plays_nothing = recipe.mixer.is_empty();
        self.is_attached = instance.attachment().is_some();
        if !self.is_attached {
            self.carriers_opacity = 1.0;
            self.is_nested = false;
        }
        self.is_mirrored = transform.matrix3.determinant() < 0.0;
        self.has_effect = instance.effect().is_some();
        self.hides_parts = !instance.hidden().is_empty();
        self.has_outfit = instance.outfit().is_some();
        self.skins_once = instance.skin_once();
        self.awaits_follower = true;
        // A model of one piece has no proxies by section, and nothing is left of it once that is hidden.
        let is_gone = self.hides_parts && !model.has_pieces();
        self.suits_proxy =
            !self.has_effect && !is_gone && (!model.prepared.uses_alpha || keeps_alpha(instance));
        self.cut = if self.hides_parts && !is_gone { Cut::BySection } else { model.prepared.cut };
    }
}

fn keeps_alpha(instance: &Instance) -> bool {
    let mut recolored = instance.colors().into_iter().flat_map(|colors| colors.materials.iter());
    let materials = &instance.model.asset().materials;
    instance.tint.w == 1.0
        && recolored.all(|(material, color)| color.w == materials[material.index()].base_color.w)
}

/// A world-space sphere for each instance, which holds it for as long as it plays on unchanged. Scanning these
/// is all that a hidden instance costs.
#[derive(Default)]
pub(crate) struct Spheres {
    pub blocks: Vec<SphereBlock>,
}

/// The spheres of consecutive slots, one to each SIMD lane. Slots past the last instance are empty.
#[derive(Clone, Copy)]
pub(crate) struct SphereBlock {
    pub x: [f32; LANES],
    pub y: [f32; LANES],
    pub z: [f32; LANES],
    pub radius: [f32; LANES],
}

impl Spheres {
    #[inline]
    pub fn get(&self, slot: usize) -> Sphere {
        let block = &self.blocks[slot / LANES];
        let lane = slot % LANES;
        Sphere { center: Vec3::new(block.x[lane], block.y[lane], block.z[lane]), radius: block.radius[lane] }
    }

    #[inline]
    pub fn set(&mut self, slot: usize, sphere: Sphere) {
        let block = &mut self.blocks[slot / LANES];
        let lane = slot % LANES;
        block.x[lane] = sphere.center.x;
        block.y[lane] = sphere.center.y;
        block.z[lane] = sphere.center.z;
        block.radius[lane] = sphere.radius;
    }

    /// Keeps as many blocks as `count` instances need.
    pub fn resize(&mut self, count: usize) {
        let zeros = [0.0; LANES];
        let empty = SphereBlock { x: zeros, y: zeros, z: zeros, radius: [Sphere::EMPTY.radius; LANES] };
        self.blocks.resize(count.div_ceil(LANES), empty);
    }
}

#[derive(Default)]
pub(crate) struct ColoredModels {
    /// For each slot, as far as any instance has had colours.
    pub of_slots: Vec<ColorSummary>,
    addresses: HashSet<usize>,
    /// Whether an instance has colours whose model is not listed yet.
    is_outdated: bool,
}

impl ColoredModels {
    /// Renews the summary of an instance that has changed.
    #[inline]
    pub fn renew(&mut self, slot: usize, instance: &Instance, summary: &mut Summary) {
        summary.recolored_count = instance.colors().map(|colors| {
            if self.of_slots.len() <= slot {
                self.of_slots.resize(slot + 1, ColorSummary::default());
            }
            let first_material = colors.recolored().next().unwrap_or_default();
            self.of_slots[slot] =
                ColorSummary { flash: colors.flash.extend(instance.opacity()), first_material };
            colors.recolored().take(2).count() as u8
        });
        summary.has_colors = !self.addresses.is_empty() && self.addresses.contains(&instance.model.address());
        self.is_outdated |= !summary.has_colors && instance.colors().is_some();
    }

    /// Takes note of the opacity that an instance's carriers leave it.
    #[inline]
    pub fn pass_down(&mut self, opacity: f32, summary: &mut Summary) {
        summary.carriers_opacity = opacity;
        self.is_outdated |= !summary.has_colors && opacity < 1.0;
    }

    /// Lists the models anew if need be. The instances whose records change count as changed at `revision`.
    pub fn update(&mut self, instances: &[Instance], summaries: &mut [Summary], revision: u64) {
        if !self.is_outdated {
            return;
        }
        self.is_outdated = false;
        let has_colors = |(instance, summary): &(&Instance, &Summary)| {
            instance.colors().is_some() || summary.carriers_opacity < 1.0
        };
        let colored = instances.iter().zip(&*summaries).filter(has_colors);
        self.addresses = colored.map(|(instance, _)| instance.model.address()).collect();
        for summary in summaries {
            let has_colors = self.addresses.contains(&summary.model.address());
            if has_colors != summary.has_colors {
                summary.has_colors = has_colors;
                summary.changed_at = revision;
            }
        }
    }
}
