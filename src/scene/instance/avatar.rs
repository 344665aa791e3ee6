//! An instance's expressions, gaze and springs.

use super::state::Instance;
use crate::error::{Error, ErrorKind, Result, ensure};
use crate::handle::MorphId;
use glam::Vec3;

impl Instance {
    /// Sets the weight of one of the model's [expressions](crate::Model::expressions), from 0 to 1, whatever the clips say.
    pub fn set_expression(&mut self, name: &str, weight: f32) -> Result<&mut Self> {
        self.set_morph_weight(self.find_expression(name)?, weight.clamp(0.0, 1.0))
    }

    /// Gives an expression back to the clips.
    pub fn clear_expression(&mut self, name: &str) -> Result<&mut Self> {
        self.clear_morph_weight(self.find_expression(name)?)
    }

    /// An expression's weight, from the clips or as it was set, before any other holds it back.
    pub fn expression(&mut self, name: &str) -> Result<f32> {
        self.morph_weight(self.find_expression(name)?)
    }

    /// Every blend shape's weight as it is drawn: with what expressions and gaze add to it.
    pub fn drawn_morph_weights(&mut self) -> &[f32] {
        &self.skin_pose().morph_weights
    }

    fn find_expression(&self, name: &str) -> Result<MorphId> {
        let found = self.model.expressions().find(|&(_, known)| known == name);
        found.map(|(weight, _)| weight).ok_or_else(|| {
            let names: Vec<&str> = self.model.expressions().map(|(_, name)| name).collect();
            Error::new(
                ErrorKind::NotFound,
                format_args!("there is no expression {name:?}; the model has {names:?}"),
            )
        })
    }

    /// Makes the eyes follow a world-space point within the ranges of the model's [gaze](crate::Model::gaze). `None` gives
    /// them back to the clips.
    pub fn set_gaze(&mut self, target: Option<Vec3>) -> Result<&mut Self> {
        ensure!(
            target.is_none() || self.model.gaze().is_some(),
            "the model has no gaze: see `Model::with_gaze`"
        );
        ensure!(target.is_none_or(Vec3::is_finite), "the target of the gaze is not finite");
        if self.recipe.controls().gaze_target != target {
            self.recipe.controls_mut().gaze_target = target;
            self.pose_changed();
        }
        Ok(self)
    }

    /// Turns the model's [springs](crate::Model::springs) on or off; off by default. They start from the present pose, and
    /// move on whenever the instance is drawn or asked for its pose. A model that has none is left alone.
    pub fn set_springs(&mut self, are_on: bool) -> &mut Self {
        let are_on = are_on && !self.model.springs().is_empty();
        if are_on != self.has_springs() {
            self.recipe.controls_mut().springs = are_on.then(Box::default);
            self.pose_changed();
            self.pose();
        }
        self
    }

    /// Whether springs are on.
    pub fn has_springs(&self) -> bool {
        self.recipe.controls().springs.is_some()
    }

    /// Sets a world-space pull on all springs, on the scale of their [stiffness](crate::SpringJoint::stiffness). Change it
    /// over time for gusts. It lasts until the springs are turned off.
    pub fn set_wind(&mut self, wind: Vec3) -> Result<&mut Self> {
        ensure!(wind.is_finite(), "the wind is not finite");
        if let Some(springs) = self.recipe.springs_mut() {
            springs.wind = wind;
            self.pose_changed();
        }
        Ok(self)
    }

    /// Makes the recipe know whether the model drives joints of its own accord.
    pub(super) fn follow_drivers(&mut self) {
        let is_driven = self.model.prepared.is_driven;
        if self.recipe.controls().is_driven != is_driven {
            self.recipe.controls_mut().is_driven = is_driven;
        }
    }
}
