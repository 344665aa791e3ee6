//! An instance's procedural effect.

use super::state::{Change, Instance};
use crate::deform::{AppliedEffect, Effect};
use crate::error::{Error, Result};
use crate::handle::{JointId, Key};
use glam::{Vec3, Vec4};

impl Instance {
    /// Gives the instance an effect, or new parameters for it.
    pub fn set_effect(&mut self, effect: &Effect, parameters: Vec4) -> Result<&mut Self> {
        AppliedEffect::validate(effect, parameters)?;
        let model_size = self.model.bounds().diagonal();
        let applied = self.extras_mut().effect.get_or_insert_with(|| Box::new(AppliedEffect::new(effect)));
        let is_change = applied.configure(effect, parameters, model_size);
        if is_change {
            self.effect_changed();
        }
        Ok(self)
    }

    /// Sets the joint that the effect is anchored to and whose motion its spring feels.
    pub fn set_effect_anchor(&mut self, joint: impl Key<JointId>) -> Result<&mut Self> {
        let joint = self.model.joints().find(joint)?;
        let applied =
            self.effect_mut().ok_or_else(|| Error::invalid("the instance has no effect to anchor"))?;
        applied.set_anchor(joint);
        Ok(self)
    }

    /// Takes the effect away.
    pub fn clear_effect(&mut self) -> &mut Self {
        if self.effect().is_some() {
            self.extras_mut().effect = None;
            self.effect_changed();
        }
        self
    }

    #[inline]
    pub(crate) fn effect(&self) -> Option<&AppliedEffect> {
        self.extras.as_ref()?.effect.as_deref()
    }

    pub(super) fn effect_mut(&mut self) -> Option<&mut AppliedEffect> {
        self.extras.as_mut()?.effect.as_deref_mut()
    }

    /// How far the effect may move a vertex.
    #[inline]
    pub(crate) fn margin(&self) -> f32 {
        self.effect().map_or(0.0, |applied| applied.input.margin)
    }

    /// Changes whenever the deformed vertices may.
    pub(crate) fn shape_version(&self) -> u64 {
        self.pose_version + self.extras.as_ref().map_or(0, |extras| extras.effect_version)
    }

    /// Brings the effect's input up to the instance's time. Called when it is about to be deformed.
    pub(crate) fn update_effect(&mut self) {
        let Some(applied) = self.effect() else { return };
        let anchor = applied.anchor.map_or(Vec3::ZERO, |joint| self.joint_in_model(joint).translation.into());
        let world = self.world;
        let now = self.synced;

        let Some(applied) = self.effect_mut() else { return };
        let is_change = applied.update(anchor, &world, now);
        if is_change {
            self.effect_changed();
        }
    }

    fn effect_changed(&mut self) {
        self.extras_mut().effect_version += 1;
        self.note(Change::Upload);
    }
}
