//! The scene: its instances, their handles and their clock.

use super::clock::Clock;
use super::instance::playback::finite_or_zero;
use super::instance::state::Instance;
use super::lighting::Lighting;
use super::reports::Event;
use crate::error::{Error, ErrorKind, Result};
use crate::model::Model;
use crate::visibility::Spheres;
use glam::Mat4;
use slotmap::{DefaultKey, SlotMap};
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

/// An instance in a [`Scene`]. It goes stale when the instance is despawned.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct InstanceId {
    pub(crate) key: DefaultKey,
    pub(crate) scene: u32,
}

/// A set of instances with their clocks and their light. It needs no GL, and is `Send` and `Sync`.
pub struct Scene {
    /// What the built-in shading is lit by.
    pub lighting: Lighting,
    pub(crate) id: u32,
    /// Each live handle's place in `instances`.
    pub(crate) places: SlotMap<DefaultKey, u32>,
    pub(crate) instances: Vec<Instance>,
    pub(crate) spheres: Spheres,
    pub(crate) clock: Arc<Clock>,
    pub(crate) runs_backwards: bool,
    /// Instances that may have changed since their spheres were worked out.
    pub(crate) touched: Vec<DefaultKey>,
    /// Instances that `advance` steps at once, for their events or root motion.
    pub(crate) reporting: Vec<DefaultKey>,
    pub(crate) events: Vec<Event>,
    pub(crate) attached: Vec<DefaultKey>,
    /// Working memory: carriers with what they carry.
    pub(crate) chain: Vec<(usize, usize)>,
    /// Whether any instance ever had a blended material; until then a blended pass has no work.
    pub(crate) may_blend: bool,
    pub(crate) keeps_history: bool,
    /// The renderers, with their frames, that have drawn the scene since its history last moved on.
    pub(crate) drawn_by: Vec<(u64, u64)>,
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
        Self {
            lighting: Lighting::default(),
            id: SCENES.fetch_add(1, Ordering::Relaxed),
            places: SlotMap::new(),
            instances: Vec::new(),
            spheres: Spheres::default(),
            clock: Arc::default(),
            runs_backwards: false,
            touched: Vec::new(),
            reporting: Vec::new(),
            events: Vec::new(),
            attached: Vec::new(),
            chain: Vec::new(),
            may_blend: false,
            keeps_history: false,
            drawn_by: Vec::new(),
        }
    }

    /// Adds an instance of `model` in its rest pose. `transform` takes model space to the world, and is
    /// affine.
    pub fn spawn(&mut self, model: &Model, transform: Mat4) -> InstanceId {
        let id = InstanceId { key: self.places.insert(self.instances.len() as u32), scene: self.id };
        self.instances.push(Instance::new(id, model.clone(), transform, self.clock.clone()));
        self.touch(self.instances.len() - 1);
        id
    }

    /// Removes an instance.
    pub fn despawn(&mut self, id: InstanceId) -> Result<()> {
        let place = self.place(id)?;
        if self.instances[place].extras.as_ref().is_some_and(|extras| extras.carries) {
            self.detach_children(id)?;
        }
        self.places.remove(id.key);
        self.instances.swap_remove(place);
        self.spheres.clear(self.instances.len());
        if let Some(moved) = self.instances.get(place) {
            self.places[moved.id.key] = place as u32;
            self.touch(place);
        }
        // A scene that is never drawn must not collect the handles of the despawned for ever.
        if self.touched.len() > 2 * self.instances.len() + 64 {
            self.touched.retain(|&key| self.places.contains_key(key));
        }
        Ok(())
    }

    /// An instance, to look at.
    pub fn instance(&self, id: InstanceId) -> Result<&Instance> {
        Ok(&self.instances[self.place(id)?])
    }

    /// An instance, to change or to ask for its pose.
    pub fn instance_mut(&mut self, id: InstanceId) -> Result<&mut Instance> {
        let place = self.wake(id)?;
        Ok(&mut self.instances[place])
    }

    /// Brings an instance up to date with the clock and its carrier, and returns its place.
    pub(crate) fn wake(&mut self, id: InstanceId) -> Result<usize> {
        let place = self.place(id)?;
        self.follow(place);
        self.touch(place);
        Ok(place)
    }

    /// Every instance, in no fixed order.
    pub fn instances(&self) -> impl ExactSizeIterator<Item = &Instance> {
        self.instances.iter()
    }

    /// Every instance, to change, in no fixed order. Each is then looked at again before the next draw, so
    /// use [`instance_mut`](Self::instance_mut) where most stay as they are.
    pub fn instances_mut(&mut self) -> impl ExactSizeIterator<Item = &mut Instance> {
        self.follow_all();
        (0..self.instances.len()).for_each(|place| _ = self.touch(place));
        self.instances.iter_mut()
    }

    /// Moves every clock on by `seconds`, which may be negative; a step that is not finite is ignored.
    /// Nothing is posed until it is drawn or asked for.
    pub fn advance(&mut self, seconds: f32) {
        let seconds = finite_or_zero(seconds);
        self.absorb_changes();
        self.events.clear();
        // A clip that stops at its ends must see the turn: steps only add up while they go one way.
        if seconds != 0.0 && std::mem::replace(&mut self.runs_backwards, seconds < 0.0) != (seconds < 0.0) {
            self.instances.iter_mut().for_each(|instance| instance.catch_up(self.clock.now()));
        }
        self.clock.advance(seconds.into());
        self.report();
    }

    pub(crate) fn place(&self, id: InstanceId) -> Result<usize> {
        match self.places.get(id.key) {
            Some(&place) if id.scene == self.id => Ok(place as usize),
            _ => Err(Error::new(
                ErrorKind::StaleHandle,
                "the instance was despawned, or belongs to another scene",
            )),
        }
    }

    pub(crate) fn touch(&mut self, place: usize) -> &mut Instance {
        let instance = &mut self.instances[place];
        instance.catch_up(self.clock.now());
        if !std::mem::replace(&mut instance.touched, true) {
            self.touched.push(instance.id.key);
        }
        instance
    }

    /// Brings what is derived from the instances up to date with the changes made to them.
    pub(crate) fn refresh(&mut self) {
        self.follow_all();
        self.absorb_changes();
    }

    fn absorb_changes(&mut self) {
        for key in self.touched.drain(..) {
            let Some(&place) = self.places.get(key) else { continue };
            let instance = &mut self.instances[place as usize];
            instance.touched = false;
            self.may_blend |= instance.model.0.has_blended;
            self.spheres.set(place as usize, instance);
            if instance.has_reports() && !std::mem::replace(&mut instance.extras().reports.is_listed, true) {
                self.reporting.push(key);
            }
        }
    }
}
