//! The scene: its instances, their handles and their clock.
//!
//! An instance lies at a *slot*, its index in `instances` and in the arrays beside them. The host changes
//! instances through `&mut`, so the scene notes which it has lent, and absorbs their changes at its next call.

use super::attachment_tree::{Arrays, AttachmentTree};
use super::handle::{Clock, FrameId, InstanceId};
use super::instance::instance::{Change, Instance};
use super::instance::playback::finite_or_zero;
use super::instance::queries::SharedPose;
use super::instance::reports::Event;
use super::last_steps::LastSteps;
use super::summary::{ColoredModels, RecordHeader, Spheres, Summary};
use crate::anim::{MOST_ELAPSED, SteadyPlayback};
use crate::bounds::Sphere;
use crate::error::{Error, ErrorKind, Result};
use crate::light::Lighting;
use crate::model::Model;
use crate::spare_memory::shrink_if_sparse;
use glam::Mat4;
use slotmap::{DefaultKey, SlotMap};
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Arc, Weak};

/// A set of instances with their clocks and their light. It needs no GL, and is `Send` and `Sync`.
pub struct Scene {
    /// What the built-in shading is lit by.
    pub lighting: Lighting,
    /// What its handles carry. A [follower](super::between) has that of the scene that it follows.
    pub(crate) id: u32,
    /// No other scene has it.
    pub(crate) number: u32,
    /// Each live handle's slot.
    pub(super) slots: SlotMap<DefaultKey, u32>,
    pub(crate) instances: Vec<Instance>,
    pub(crate) summaries: Vec<Summary>,
    pub(crate) headers: Vec<RecordHeader>,
    pub(crate) playbacks: Vec<SteadyPlayback>,
    pub(crate) spheres: Spheres,
    pub(crate) tree: AttachmentTree,
    pub(crate) colored_models: ColoredModels,
    lent: Lent,
    /// Rises with every change to what is uploaded, with every step of the clock, and before every draw.
    pub(crate) revision: u64,
    /// Rises with every change to any instance, and to their number.
    pub(crate) edits: u64,
    /// Rises with every spawn and despawn.
    pub(super) roster: u64,
    /// Its [follower](super::between), once it has been shown between steps.
    pub(super) between: Option<Box<(Self, LastSteps)>>,
    /// The revision at which the clock last moved.
    pub(crate) advanced_at: u64,
    pub(crate) clock: Arc<Clock>,
    runs_backwards: bool,
    /// Instances that `advance` steps at once, for their events or root motion.
    pub(super) reporting: Vec<DefaultKey>,
    events: Vec<Event>,
    /// Whether any instance ever had a blended material; until then a blended pass has no work.
    pub(crate) may_blend: bool,
    /// Whether any instance ever had a material with an outline.
    pub(crate) may_outline: bool,
    /// The widest that any outline has been, as a share of the viewport's height.
    pub(crate) widest_outline_on_screen: f32,
    /// Whether any instance ever was less than opaque.
    pub(crate) may_fade: bool,
    /// Whether any instance ever had a material whose shader reads its identity.
    pub(crate) may_use_identity: bool,
    /// Whether any instance ever had an effect.
    pub(crate) may_have_effects: bool,
    pub(super) keeps_history: bool,
    /// The frames that have drawn the scene since its history last moved on.
    pub(super) drawn_by: Vec<FrameId>,
    /// Whether any attached instance has followed its carrier since the clock last moved.
    pub(super) has_followers: bool,
    /// Working memory: the slots of an instance and of its carriers, or of what it carries.
    pub(super) chain: Vec<usize>,
    /// Working memory: the pose of the carrier that was last followed.
    pub(super) carrier_pose: SharedPose,
}

/// The instances that may have changed since the scene last looked.
#[derive(Clone, Copy)]
enum Lent {
    Nothing,
    One(usize),
    All,
}

impl Default for Scene {
    fn default() -> Self {
        Self::new()
    }
}

impl Scene {
    /// An empty scene.
    pub fn new() -> Self {
        static SCENES: AtomicU32 = AtomicU32::new(0);
        let number = SCENES.fetch_add(1, Ordering::Relaxed);
        Self {
            lighting: Lighting::default(),
            id: number,
            number,
            slots: SlotMap::new(),
            instances: Vec::new(),
            summaries: Vec::new(),
            headers: Vec::new(),
            playbacks: Vec::new(),
            spheres: Spheres::default(),
            tree: AttachmentTree::default(),
            colored_models: ColoredModels::default(),
            lent: Lent::Nothing,
            revision: 1,
            edits: 0,
            roster: 0,
            between: None,
            advanced_at: 0,
            clock: Arc::default(),
            runs_backwards: false,
            reporting: Vec::new(),
            events: Vec::new(),
            may_blend: false,
            may_outline: false,
            widest_outline_on_screen: 0.0,
            may_fade: false,
            may_use_identity: false,
            may_have_effects: false,
            keeps_history: false,
            drawn_by: Vec::new(),
            has_followers: false,
            chain: Vec::new(),
            carrier_pose: SharedPose::default(),
        }
    }

    /// Adds an instance of `model` in its rest pose. `transform` takes model space to the world, and is
    /// affine.
    pub fn spawn(&mut self, model: &Model, transform: Mat4) -> InstanceId {
        self.absorb_changes();
        let id = InstanceId { key: self.slots.insert(self.instances.len() as u32), scene: self.id };
        self.lent = Lent::One(self.add_instance(id, model, transform));
        id
    }

    /// Returns its slot, which its handle must lead to.
    pub(super) fn add_instance(&mut self, id: InstanceId, model: &Model, transform: Mat4) -> usize {
        self.roster += 1;
        self.instances.push(Instance::new(id, model.clone(), transform, self.clock.clone()));
        self.summaries.push(Summary::new(model.clone()));
        self.headers.push(RecordHeader::default());
        self.playbacks.push(SteadyPlayback::NONE);
        self.spheres.resize(self.instances.len());
        self.instances.len() - 1
    }

    /// Removes an instance.
    pub fn despawn(&mut self, id: InstanceId) -> Result<()> {
        self.absorb_changes();
        let slot = self.slot(id)?;
        let carried: Vec<InstanceId> = self.instances[slot].carried().collect();
        for child in carried {
            self.detach(child)?;
        }
        self.absorb_changes();
        self.unlink(slot);

        // The last instance takes the slot.
        let last = self.instances.len() - 1;

        self.edits += 1;
        self.roster += 1;
        self.slots.remove(id.key);
        self.instances.swap_remove(slot);
        self.summaries.swap_remove(slot);
        self.headers.swap_remove(slot);
        self.playbacks.swap_remove(slot);
        self.spheres.set(last, Sphere::EMPTY);
        self.spheres.resize(last);
        if let Some(moved) = self.instances.get_mut(slot) {
            self.slots[moved.id.key] = slot as u32;
            moved.note(Change::Upload);
            self.absorb(slot);
        }
        self.give_back_memory();
        Ok(())
    }

    fn give_back_memory(&mut self) {
        shrink_if_sparse(&mut self.instances);
        shrink_if_sparse(&mut self.summaries);
        shrink_if_sparse(&mut self.headers);
        shrink_if_sparse(&mut self.playbacks);
        self.colored_models.of_slots.truncate(self.instances.len());
        shrink_if_sparse(&mut self.colored_models.of_slots);
        shrink_if_sparse(&mut self.spheres.blocks);
    }

    /// An instance, to look at.
    pub fn instance(&self, id: InstanceId) -> Result<&Instance> {
        let instance = &self.instances[self.slot(id)?];
        if instance.id == id {
            return Ok(instance);
        }
        // The host has swapped it with another, and no call has put it back yet.
        Ok(self.instances.iter().find(|other| other.id == id).unwrap_or(instance))
    }

    /// An instance, to change or to ask for its pose.
    pub fn instance_mut(&mut self, id: InstanceId) -> Result<&mut Instance> {
        let slot = self.slot(id)?;
        Ok(self.lend(slot))
    }

    /// Every instance, in no fixed order.
    pub fn instances(&self) -> impl ExactSizeIterator<Item = &Instance> {
        self.instances.iter()
    }

    /// Every instance, to change, in no fixed order. Each is then looked at again before the next draw, and
    /// each attached one has its place worked out, seen or not. So use [`instance_mut`](Self::instance_mut)
    /// where most stay as they are.
    pub fn instances_mut(&mut self) -> impl ExactSizeIterator<Item = &mut Instance> {
        self.follow_all();
        for instance in &mut self.instances {
            instance.catch_up(self.clock.now());
        }
        self.lent = Lent::All;
        self.instances.iter_mut()
    }

    /// Moves every clock on by `seconds`, which may be negative; a step that is not finite is ignored.
    /// Nothing is posed until it is drawn or asked for.
    pub fn advance(&mut self, seconds: f32) {
        self.step(finite_or_zero(seconds).into());
    }

    pub(super) fn step(&mut self, seconds: f64) {
        self.absorb_changes();
        // A clip that stops at its ends must see the turn: steps only add up while they go one way.
        let backwards = seconds < 0.0;
        if seconds != 0.0 && backwards != self.runs_backwards {
            self.runs_backwards = backwards;
            for slot in 0..self.instances.len() {
                self.instances[slot].catch_up(self.clock.now());
                self.renew(slot);
            }
        }

        self.clock.count_step();
        if seconds != 0.0 {
            self.clock.advance(seconds);
            self.revision += 1;
            self.advanced_at = self.revision;
            self.has_followers = false;
        }
        self.collect_reports();
        if self.clock.now().abs() > MOST_ELAPSED {
            self.restart_clock();
        }
    }

    /// After an absurd step, the clock would be too coarse to count small ones.
    fn restart_clock(&mut self) {
        for instance in &mut self.instances {
            instance.catch_up(self.clock.now());
            instance.synced = 0.0;
        }
        self.clock.restart();
        for slot in 0..self.instances.len() {
            self.renew(slot);
        }
    }

    /// The events of the last [`advance`](Self::advance), in order for each instance.
    pub fn events(&self) -> &[Event] {
        &self.events
    }

    /// Steps the instances that report events or root motion, and drops the others from the list.
    fn collect_reports(&mut self) {
        self.events.clear();
        for &slot in self.reporting.iter().filter_map(|&key| self.slots.get(key)) {
            self.instances[slot as usize].report(self.clock.now(), &mut self.events);
        }

        // Only now may an instance step its carrier, which would have had nothing left to report.
        let mut still_reporting = 0;
        for index in 0..self.reporting.len() {
            let key = self.reporting[index];
            let Some(&slot) = self.slots.get(key) else { continue };
            let instance = &mut self.instances[slot as usize];
            if instance.has_reports() {
                self.reporting[still_reporting] = key;
                still_reporting += 1;
            } else {
                instance.extras_mut().reports.is_listed = false;
            }
            self.catch_up(slot as usize);
        }
        self.reporting.truncate(still_reporting);
        shrink_if_sparse(&mut self.reporting);
    }

    #[inline]
    pub(crate) fn slot(&self, id: InstanceId) -> Result<usize> {
        match self.slots.get(id.key) {
            Some(&slot) if id.scene == self.id => Ok(slot as usize),
            _ => Err(Error::new(
                ErrorKind::StaleHandle,
                "the instance was despawned, or belongs to another scene",
            )),
        }
    }

    /// A reference that is gone once the scene is.
    pub(crate) fn liveness(&self) -> Weak<Clock> {
        Arc::downgrade(&self.clock)
    }

    /// An instance that has caught up with the clock and with its carrier, to be changed.
    #[inline]
    pub(crate) fn lend(&mut self, slot: usize) -> &mut Instance {
        self.absorb_changes();
        if self.instances[slot].attachment().is_some() {
            self.follow(slot);
        }
        self.lent = Lent::One(slot);
        let instance = &mut self.instances[slot];
        instance.catch_up(self.clock.now());
        instance
    }

    /// An instance that has caught up with the clock, to be posed. If it needs its place in the world for that,
    /// its carriers catch up too.
    #[inline]
    pub(crate) fn catch_up(&mut self, slot: usize) -> &Instance {
        let instance = &mut self.instances[slot];
        instance.catch_up(self.clock.now());
        if instance.recipe.reads_world() && instance.attachment().is_some() {
            self.follow(slot);
        }
        self.absorb(slot);
        &self.instances[slot]
    }

    /// Brings the summaries, the spheres and the attachment tree up to date with every change so far.
    pub(crate) fn refresh(&mut self) {
        self.absorb_changes();
        self.revision += 1;
        let Self { instances, headers, summaries, spheres, colored_models, .. } = self;
        self.tree.update(Arrays { instances, headers, summaries, spheres, colored_models });
        self.colored_models.update(&self.instances, &mut self.summaries, self.revision);
    }

    /// Takes note of what was done to the lent instances. The last one is then still in the CPU's cache.
    #[inline]
    pub(crate) fn absorb_changes(&mut self) {
        let slots = match self.lent {
            Lent::Nothing => return,
            Lent::One(slot) => slot..slot + 1,
            Lent::All => 0..self.instances.len(),
        };
        self.lent = Lent::Nothing;
        if slots.clone().any(|slot| !self.is_in_its_slot(slot)) {
            return self.settle_swapped_instances();
        }
        for slot in slots {
            self.absorb(slot);
        }
    }

    #[inline]
    pub(super) fn absorb(&mut self, slot: usize) {
        if self.instances[slot].change != Change::None {
            self.renew(slot);
        }
    }

    /// Renews what is derived from an instance that has changed.
    fn renew(&mut self, slot: usize) {
        let instance = &self.instances[slot];
        if self.summaries[slot].model.address() != instance.model.address()
            && instance.carried().next().is_some()
        {
            self.remount_carried(slot);
        }

        let instance = &mut self.instances[slot];
        let summary = &mut self.summaries[slot];
        instance.renew_outfit();
        let cut_before = summary.cut;
        summary.renew(instance);
        self.colored_models.renew(slot, instance, summary);
        self.headers[slot] = RecordHeader::of(instance);
        self.playbacks[slot] = instance.recipe.steady(instance.synced);
        let has_moved = instance.change == Change::Upload || summary.cut != cut_before;
        if has_moved {
            self.revision += 1;
            summary.changed_at = self.revision;
        }
        instance.change = Change::None;
        self.edits += 1;
        self.may_blend |= instance.model.prepared.has_blended;
        if instance.model.prepared.has_outlines {
            self.may_outline = true;
            self.widest_outline_on_screen =
                self.widest_outline_on_screen.max(instance.model.prepared.outline_on_screen);
        }
        self.may_fade |= instance.opacity() < 1.0;
        self.may_use_identity |= instance.model.prepared.uses_identity;
        self.may_have_effects |= summary.has_effect;

        if let Some(node) = summary.node {
            self.tree.renew(node, slot, instance);
        }
        // The tree bounds an attached instance.
        if !summary.is_attached {
            let sphere = if instance.world.is_finite() { instance.lasting_sphere() } else { Sphere::EMPTY };
            self.spheres.set(slot, sphere.transformed(&instance.world, summary.stretch));
        }

        if instance.has_reports() && !instance.extras_mut().reports.is_listed {
            instance.extras_mut().reports.is_listed = true;
            self.reporting.push(instance.id.key);
        }
        if has_moved && self.has_followers {
            self.leave_behind_carried(slot);
        }
    }

    /// Keeps each instance's previous frame, which passes that include `rigl/motion.glsl` need. Off by
    /// default: it doubles the upload, and hidden instances are no longer free.
    pub fn set_motion_history(&mut self, keep: bool) {
        self.drawn_by.clear();
        if keep != self.keeps_history {
            self.keeps_history = keep;
            for instance in self.instances_mut() {
                instance.reset_motion();
            }
        }
    }

    /// As [`set_motion_history`](Self::set_motion_history) left it.
    pub fn motion_history(&self) -> bool {
        self.keeps_history
    }

    /// How many frames of each instance are uploaded: this one, and under motion history the one before.
    pub(crate) fn frame_count(&self) -> usize {
        if self.keeps_history { 2 } else { 1 }
    }

    /// Moves the history on when a renderer comes back with a new frame, so that renderers which take
    /// turns all see the same previous one.
    pub(crate) fn note_frame(&mut self, frame: FrameId) {
        if !self.keeps_history || self.drawn_by.contains(&frame) {
            return;
        }
        let comes_back = self.drawn_by.iter().any(|earlier| earlier.renderer == frame.renderer);
        if comes_back || self.drawn_by.is_empty() {
            self.drawn_by.clear();
            for instance in self.instances_mut() {
                instance.take_snapshot();
            }
        }
        self.drawn_by.push(frame);
    }
}
