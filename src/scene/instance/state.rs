//! One character in a scene: its place and appearance.

use super::controls::Controls;
use super::posed::Posed;
use crate::anim::Mixer;
use crate::deform::{Applied, Deformed};
use crate::error::{Result, ensure};
use crate::handle::{Key, PartId};
use crate::mesh::Normals;
use crate::model::Model;
use crate::scene::attach::Attachment;
use crate::scene::clock::Clock;
use crate::scene::motion::History;
use crate::scene::reports::Reports;
use crate::scene::store::InstanceId;
use crate::visibility::RecentLevels;
use glam::{Affine3A, Mat4, Vec4};
use std::sync::Arc;

/// A model in a scene, with its own transform, playback and appearance.
pub struct Instance {
    pub(crate) id: InstanceId,
    pub(crate) model: Model,
    pub(crate) world: Affine3A,
    pub(crate) tint: Vec4,
    pub(crate) user_data: Vec4,
    pub(crate) layer_mask: u32,
    pub(crate) mixer: Mixer,
    pub(crate) controls: Option<Box<Controls>>,
    pub(crate) clock: Arc<Clock>,
    /// The scene time that the playback has caught up with.
    pub(crate) synced: f64,
    /// Counts the changes to the pose.
    pub(crate) version: u64,
    pub(crate) mark: Mark,
    pub(crate) levels: RecentLevels,
    /// Whether `posed` passes for current although it is not, under slow updates.
    pub(crate) is_held: bool,
    pub(crate) touched: bool,
    /// Kept only for instances that need more of their pose than a palette.
    pub(crate) posed: Option<Box<Posed>>,
    pub(crate) extras: Option<Box<Extras>>,
}

/// What a renderer notes on an instance that it has uploaded.
#[derive(Clone, Copy, Default)]
pub(crate) struct Mark {
    /// The frame for which the upload holds; 0 after any change.
    pub frame: u64,
    pub placement: u32,
    /// The pose that was uploaded.
    pub version: u64,
}

/// What few instances have, kept apart so that a crowd stays small.
#[derive(Default)]
pub(crate) struct Extras {
    pub(crate) deformed: Vec<Deformed>,
    pub(crate) deformed_for: (u64, Normals),
    pub(crate) effect: Option<Box<Applied>>,
    pub(crate) effect_version: u64,
    /// Whether anything was ever attached to it.
    pub(crate) carries: bool,
    skins_once: bool,
    pub(crate) history: Option<Box<History>>,
    pub(crate) reports: Reports,
    pub(crate) attachment: Option<Attachment>,
    hidden_parts: Vec<PartId>,
    /// Renderers keep a weak reference, to learn when the instance is gone.
    pub alive: Arc<()>,
}

impl Instance {
    pub(crate) fn new(id: InstanceId, model: Model, transform: Mat4, clock: Arc<Clock>) -> Self {
        Self {
            id,
            model,
            world: Affine3A::from_mat4(transform),
            tint: Vec4::ONE,
            user_data: Vec4::ZERO,
            layer_mask: 1,
            mixer: Mixer::default(),
            controls: None,
            synced: clock.now(),
            clock,
            version: 1,
            mark: Mark::default(),
            levels: Default::default(),
            is_held: false,
            touched: false,
            posed: None,
            extras: None,
        }
    }

    /// This instance's handle.
    pub fn id(&self) -> InstanceId {
        self.id
    }

    /// The model that this is an instance of.
    pub fn model(&self) -> &Model {
        &self.model
    }

    /// Switches to a model that was derived from this one, or from the same source, and plays on.
    pub fn set_model(&mut self, model: &Model) -> Result<&mut Self> {
        let (old, new) = (self.model.asset(), model.asset());
        let same_rig = old.skeleton.parents == new.skeleton.parents && old.bones.len() == new.bones.len();
        ensure!(same_rig && old.parts.len() == new.parts.len(), "the new model has other joints or parts");
        let keeps_all =
            old.clips.len() <= new.clips.len() && old.skeleton.morphs.len() <= new.skeleton.morphs.len();
        ensure!(keeps_all, "the new model lacks clips or blend shapes of the old one");
        if old.skeleton.morphs.len() != new.skeleton.morphs.len() {
            self.reset_motion();
        }
        (self.model, self.posed) = (model.clone(), None);
        Ok(self.pose_changed())
    }

    /// From model space to the world, or to the joint that the instance is attached to.
    pub fn transform(&self) -> Mat4 {
        self.attachment().map_or(self.world, |attachment| attachment.local).into()
    }

    /// Moves the instance, which poses it again only under IK. A transform that is not finite hides it.
    pub fn set_transform(&mut self, transform: Mat4) -> &mut Self {
        self.world = Affine3A::from_mat4(transform);
        if let Some(attachment) = self.extras.as_mut().and_then(|extras| extras.attachment.as_mut()) {
            (attachment.local, self.world) = (self.world, attachment.anchor * self.world);
        }
        let has_targets = self.controls.as_ref().is_some_and(|controls| !controls.constraints.is_empty());
        if has_targets { self.pose_changed() } else { self.record_changed() }
    }

    /// Sets whether this instance goes through the skin cache even when
    /// [`Config::skin_once`](crate::Config::skin_once) is off.
    pub fn set_skin_once(&mut self, skins_once: bool) -> &mut Self {
        self.extras().skins_once = skins_once;
        self
    }

    #[inline]
    pub(crate) fn skins_once(&self) -> bool {
        self.extras.as_ref().is_some_and(|extras| extras.skins_once)
    }

    /// Shows or hides a part.
    pub fn set_part_visible(&mut self, part: impl Key<PartId>, visible: bool) -> Result<&mut Self> {
        let part = self.model.parts().find(part)?;
        let hidden = &mut self.extras().hidden_parts;
        match (hidden.binary_search(&part), visible) {
            (Ok(place), true) => _ = hidden.remove(place),
            (Err(place), false) => hidden.insert(place, part),
            _ => {}
        }
        Ok(self)
    }

    /// In order.
    #[inline]
    pub(crate) fn hidden_parts(&self) -> &[PartId] {
        self.extras.as_ref().map_or(&[], |extras| &extras.hidden_parts)
    }

    pub(crate) fn attachment(&self) -> Option<Attachment> {
        self.extras.as_ref()?.attachment
    }

    /// Sets a linear RGBA colour that multiplies every base colour. White by default.
    pub fn set_tint(&mut self, tint: Vec4) -> &mut Self {
        self.tint = tint;
        self.record_changed()
    }

    /// Sets four values that the host's shaders read with `rigl_user_data()`.
    pub fn set_user_data(&mut self, values: Vec4) -> &mut Self {
        self.user_data = values;
        self.record_changed()
    }

    /// Sets the bits of which one must be in [`View::layer_mask`](crate::View::layer_mask) for the instance
    /// to be drawn. 1 by default; 0 hides it.
    pub fn set_layer_mask(&mut self, layer_mask: u32) -> &mut Self {
        self.layer_mask = layer_mask;
        self
    }

    pub(crate) fn extras(&mut self) -> &mut Extras {
        self.extras.get_or_insert_default()
    }

    pub(crate) fn record_changed(&mut self) -> &mut Self {
        self.mark.frame = 0;
        self
    }

    pub(crate) fn pose_changed(&mut self) -> &mut Self {
        self.version += 1;
        self.record_changed()
    }
}
