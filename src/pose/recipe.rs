//! All that decides an instance's pose: what it plays, and what code has set on top of that.

use super::ik::Constraint;
use crate::anim::{Layer, Mixer, Playhead, RootExtractor, SteadyPlayback, Transform};
use crate::error::Result;
use crate::handle::{JointId, MorphId};
use glam::Affine3A;

/// The input of posing. Its steps apply in the order of the fields, here and in [`Controls`].
#[derive(Default)]
pub(crate) struct Recipe {
    pub mixer: Mixer,
    /// Present only on instances that have used any of it.
    pub controls: Option<Box<Controls>>,
}

/// What shapes a pose after the instance's own clips. Lists keep their memory when they are emptied.
#[derive(Default)]
pub(crate) struct Controls {
    pub root_motion: Option<Box<RootExtractor>>,
    /// Every joint's local transform from the host; or empty.
    pub local_pose: Vec<Transform>,
    pub layers: Vec<Layer>,
    pub morph_weights: Overrides<MorphId, f32>,
    pub joints: Overrides<JointId, Transform>,
    pub joint_offsets: Overrides<JointId, Transform>,
    /// In the order in which they are solved.
    pub constraints: Vec<Constraint>,
    /// Every joint's model-space matrix from the host, in place of all the above; or empty.
    pub model_pose: Vec<Affine3A>,
}

static NO_CONTROLS: Controls = Controls {
    root_motion: None,
    local_pose: Vec::new(),
    layers: Vec::new(),
    morph_weights: Overrides(Vec::new()),
    joints: Overrides(Vec::new()),
    joint_offsets: Overrides(Vec::new()),
    constraints: Vec::new(),
    model_pose: Vec::new(),
};

impl Recipe {
    #[inline]
    pub fn controls(&self) -> &Controls {
        self.controls.as_deref().unwrap_or(&NO_CONTROLS)
    }

    #[inline]
    pub fn controls_mut(&mut self) -> &mut Controls {
        self.controls.get_or_insert_default()
    }

    /// Whether anything but the instance's own clips shapes the pose.
    #[inline]
    pub fn is_controlled(&self) -> bool {
        self.controls.as_ref().is_some_and(|controls| controls.have_effect())
    }

    /// The playhead, if one clip alone makes the pose.
    #[inline]
    pub fn solo(&self) -> Option<&Playhead> {
        self.mixer.solo().filter(|_| !self.is_controlled())
    }

    /// Whether a fade is running, among the instance's own clips or in a layer.
    pub fn is_fading(&self) -> bool {
        self.mixer.fade.is_running()
            || self.controls().active_layers().any(|layer| layer.mixer.fade.is_running())
    }

    /// The clips as they play from the scene time `now` on, if they are steady and alone make the pose.
    #[inline]
    pub fn steady(&self, now: f64) -> SteadyPlayback {
        if self.mixer.fade.is_running() { SteadyPlayback::NONE } else { self.frozen_playback(now) }
    }

    /// The same with any fade held where it is, which is right only at `now` itself.
    #[inline]
    pub fn frozen_playback(&self, now: f64) -> SteadyPlayback {
        if self.is_controlled() { SteadyPlayback::NONE } else { SteadyPlayback::of(&self.mixer, now) }
    }

    /// Whether the pose depends on where the instance stands, as it does under IK.
    #[inline]
    pub fn reads_world(&self) -> bool {
        !self.controls().constraints.is_empty()
    }

    /// Plays the instance's own clips and its layers on.
    #[inline]
    pub fn advance(&mut self, seconds: f64) -> Progress {
        let mut progress = Progress::default();
        progress.play(&mut self.mixer, seconds);
        if let Some(controls) = &mut self.controls {
            for layer in &mut controls.layers {
                if layer.has_effect() {
                    progress.play(&mut layer.mixer, seconds);
                } else {
                    layer.mixer.advance(seconds);
                }
            }
        }
        progress
    }

    /// Becomes a copy of `source`, in the memory that it has.
    pub fn copy_from(&mut self, source: &Self) {
        self.mixer.copy_from(&source.mixer);
        if self.controls.is_some() || source.controls.is_some() {
            self.controls_mut().copy_from(source.controls());
        }
    }
}

/// What some seconds of playing did to a [`Recipe`].
#[derive(Clone, Copy, Default)]
pub(crate) struct Progress {
    pub pose_changed: bool,
    pub fade_ended: bool,
}

impl Progress {
    #[inline]
    fn play(&mut self, mixer: &mut Mixer, seconds: f64) {
        let was_fading = mixer.fade.is_running();
        self.pose_changed |= mixer.advance(seconds);
        self.fade_ended |= was_fading && !mixer.fade.is_running();
    }
}

impl Controls {
    #[inline]
    fn have_effect(&self) -> bool {
        self.active_layers().next().is_some()
            || !self.constraints.is_empty()
            || self.root_motion.is_some()
            || self.has_host_values()
    }

    /// Whether the host has given any transform or weight itself.
    #[inline]
    pub fn has_host_values(&self) -> bool {
        !self.local_pose.is_empty()
            || !self.model_pose.is_empty()
            || !self.morph_weights.is_empty()
            || !self.joints.is_empty()
            || !self.joint_offsets.is_empty()
    }

    #[inline]
    pub fn active_layers(&self) -> impl Iterator<Item = &Layer> {
        self.layers.iter().filter(|layer| layer.has_effect())
    }

    fn copy_from(&mut self, source: &Self) {
        self.root_motion.clone_from(&source.root_motion);
        self.local_pose.clone_from(&source.local_pose);
        self.layers.resize_with(source.layers.len(), Layer::default);
        for (layer, source) in self.layers.iter_mut().zip(&source.layers) {
            layer.copy_from(source);
        }
        self.morph_weights.0.clone_from(&source.morph_weights.0);
        self.joints.0.clone_from(&source.joints.0);
        self.joint_offsets.0.clone_from(&source.joint_offsets.0);
        self.constraints.clone_from(&source.constraints);
        self.model_pose.clone_from(&source.model_pose);
    }
}

/// Values that code has set for some joints or blend shapes, sorted by handle.
pub(crate) struct Overrides<Id, Value>(Vec<(Id, Value)>);

impl<Id, Value> Default for Overrides<Id, Value> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<Id: Ord + Copy, Value: PartialEq> Overrides<Id, Value> {
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    #[inline]
    pub fn iter(&self) -> impl Iterator<Item = (Id, &Value)> {
        self.0.iter().map(|(id, value)| (*id, value))
    }

    pub fn get(&self, id: Id) -> Option<&Value> {
        let (_, value) = &self.0[self.search(id).ok()?];
        Some(value)
    }

    /// Returns whether that changed anything.
    pub fn set(&mut self, id: Id, value: Value) -> bool {
        if self.get(id) == Some(&value) {
            return false;
        }
        match self.search(id) {
            Ok(index) => self.0[index] = (id, value),
            Err(index) => self.0.insert(index, (id, value)),
        }
        true
    }

    pub fn remove(&mut self, id: Id) {
        if let Ok(index) = self.search(id) {
            self.0.remove(index);
        }
    }

    fn search(&self, id: Id) -> Result<usize, usize> {
        self.0.binary_search_by_key(&id, |(id, _)| *id)
    }
}
