//! What every frame reads of every instance, kept in compact arrays beside the instances.
//!
//! Once an instance has a flash, an opacity or a material's colour, all instances of its model get colours in their
//! records, so that they still share their draws. Other models pay nothing.

use super::instance::instance::Instance;
use crate::bounds::{Sphere, stretch};
use crate::model::Model;
use crate::pose::{LANES, Rows, needs_leeway, reduction_leeway, to_rows};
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
    /// What its recipe adds to the error of a reduced rig.
    pub leeway: f32,
    /// Whether its own clips alone make the pose, but are in a fade.
    pub is_fading: bool,
    pub is_attached: bool,
    /// Whether its own transform turns the instance inside out.
    pub is_mirrored: bool,
    pub has_effect: bool,
    pub hides_parts: bool,
    /// Whether its record has colours: see [`ColoredModels`](ColoredModels).
    pub has_colors: bool,
    pub skins_once: bool,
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
            leeway: 0.0,
            is_fading: false,
            is_attached: false,
            is_mirrored: false,
            has_effect: false,
            hides_parts: false,
            has_colors: false,
            skins_once: false,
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
        self.leeway = if needs_leeway(recipe) {
            reduction_leeway(&model.rig(), model.reductions(), recipe)
        } else {
            0.0
        };
        self.is_fading = recipe.mixer.fade.is_running() && !recipe.is_controlled();
        self.is_attached = instance.attachment().is_some();
        if !self.is_attached {
            self.carriers_opacity = 1.0;
        }
        self.is_mirrored = transform.matrix3.determinant() < 0.0;
        self.has_effect = instance.effect().is_some();
        self.hides_parts = !instance.hidden().is_empty();
        self.skins_once = instance.skin_once();
    }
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
pub(super) struct ColoredModels {
    addresses: HashSet<usize>,
    /// Whether an instance has colours whose model is not listed yet.
    is_outdated: bool,
}

impl ColoredModels {
    /// Renews the summary of an instance that has changed.
    #[inline]
    pub fn renew(&mut self, instance: &Instance, summary: &mut Summary) {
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
