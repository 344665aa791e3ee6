//! What of an instance is drawn, in which colours, and under which effect.

use super::instance::{Change, Colors, Instance};
use crate::anim::Channel;
use crate::deform::{AppliedEffect, Effect};
use crate::error::{Error, Result, ensure};
use crate::handle::{JointId, Key, MaterialId, PartId};
use crate::model::{HiddenMeshes, Outfit};
use glam::{Vec3, Vec4};
use std::sync::Arc;

impl Instance {
    /// Shows or hides the instance together with all that it carries, in every view and in picking. It plays on.
    pub fn set_visible(&mut self, visible: bool) -> &mut Self {
        if visible != self.is_visible() {
            self.extras_mut().is_hidden = !visible;
        }
        self.note(Change::Visibility)
    }

    /// As [`set_visible`](Self::set_visible) left it, whatever its carriers are.
    #[inline]
    pub fn is_visible(&self) -> bool {
        !self.extras.as_ref().is_some_and(|extras| extras.is_hidden)
    }

    /// Shows or hides a part.
    pub fn set_part_visible(&mut self, part: impl Key<PartId>, visible: bool) -> Result<&mut Self> {
        let part = self.model.parts().find(part)?;
        if self.is_part_visible(part)? != visible {
            self.drop_outfit();
        }
        set_hidden(&mut self.extras_mut().hidden.parts, part, !visible);
        Ok(self.note(Change::Visibility))
    }

    /// As [`set_part_visible`](Self::set_part_visible) left it.
    pub fn is_part_visible(&self, part: impl Key<PartId>) -> Result<bool> {
        Ok(!self.hidden().parts.contains(&self.model.parts().find(part)?))
    }

    /// Shows or hides what hangs from a joint that its file hides, or whose visibility a clip animates. `None` gives that
    /// back to the file and the clips.
    pub fn set_joint_visible(
        &mut self,
        joint: impl Key<JointId>,
        visible: Option<bool>,
    ) -> Result<&mut Self> {
        let joint = self.model.joints().find(joint)?;
        let channel = self.model.asset().skeleton.channels.get(Channel::Visible(joint)).ok_or_else(|| {
            let label = self.model.joints().label(joint);
            Error::invalid(format_args!("nothing hides joint {label}; `set_part_visible` hides any part"))
        })?;
        Ok(self.set_channel(channel, visible.map(f32::from)))
    }

    /// Whether a part is visible, and the pose does not hide it either, as glTF's `KHR_node_visibility` can.
    pub fn shows_part(&mut self, part: impl Key<PartId>) -> Result<bool> {
        let part = self.model.parts().find(part)?;
        let model = self.model.clone();
        let channels = &self.skin_pose().channels;
        let is_switched_off = model.prepared.switches.hide_part(part, |channel| channels[channel.index()]);
        Ok(!is_switched_off && self.is_part_visible(part)?)
    }

    /// The meshes that the host or the pose hides.
    pub(crate) fn hidden_in_pose(&mut self) -> HiddenMeshes {
        let mut hidden = HiddenMeshes { parts: Vec::new(), materials: self.hidden().materials.clone() };
        for (part, _) in self.model.clone().parts().iter() {
            if !self.shows_part(part).unwrap_or(true) {
                hidden.parts.push(part);
            }
        }
        hidden
    }

    /// Shows or hides the meshes of a material, in all parts.
    pub fn set_material_visible(
        &mut self,
        material: impl Key<MaterialId>,
        visible: bool,
    ) -> Result<&mut Self> {
        let material = self.model.materials().find(material)?;
        set_hidden(&mut self.extras_mut().hidden.materials, material, !visible);
        Ok(self.note(Change::Visibility))
    }

    /// As [`set_material_visible`](Self::set_material_visible) left it.
    pub fn is_material_visible(&self, material: impl Key<MaterialId>) -> Result<bool> {
        Ok(!self.hidden().materials.contains(&self.model.materials().find(material)?))
    }

    /// Sets a linear RGBA colour in place of a material's [`base_color`](crate::Material::base_color), for this instance
    /// alone. Maps and the tint still multiply it, and the instance stays in its model's draws.
    pub fn set_material_color(&mut self, material: impl Key<MaterialId>, color: Vec4) -> Result<&mut Self> {
        let material = self.model.materials().find(material)?;
        ensure!(color.is_finite(), "the colour is not finite");
        self.extras_mut().colors.get_or_insert_default().materials.set(material, color);
        Ok(self.note(Change::Upload))
    }

    /// The colour that was set for a material, or else the material's own.
    pub fn material_color(&self, material: impl Key<MaterialId>) -> Result<Vec4> {
        let material = self.model.materials().find(material)?;
        let own = self.colors().and_then(|colors| colors.materials.get(material));
        Ok(own.copied().unwrap_or(self.model.asset().materials[material.index()].base_color))
    }

    /// Sets a linear colour that is added to all its materials after lighting, such as for a hit. Black by default.
    pub fn set_flash(&mut self, color: Vec3) -> &mut Self {
        if color == self.flash() {
            return self;
        }
        self.extras_mut().colors.get_or_insert_default().flash = color;
        self.note(Change::Upload)
    }

    /// As [`set_flash`](Self::set_flash) left it.
    pub fn flash(&self) -> Vec3 {
        self.colors().map_or(Vec3::ZERO, |colors| colors.flash)
    }

    /// Fades the instance out with all that it carries, from 1, the default, to 0. It loses a growing share of its pixels in a fine pattern, in
    /// every pass and in its shadow, so nothing inside it shows and it stays in its model's draws.
    pub fn set_opacity(&mut self, opacity: f32) -> &mut Self {
        let opacity = if opacity > 0.0 { opacity.min(1.0) } else { 0.0 };
        if opacity == self.opacity() {
            return self;
        }
        self.extras_mut().colors.get_or_insert_default().transparency = 1.0 - opacity;
        self.note(Change::Upload)
    }

    /// As [`set_opacity`](Self::set_opacity) left it, whatever its carriers have.
    #[inline]
    pub fn opacity(&self) -> f32 {
        self.colors().map_or(1.0, |colors| 1.0 - colors.transparency)
    }

    /// Sets a linear RGBA colour that multiplies every base colour. White by default.
    pub fn set_tint(&mut self, tint: Vec4) -> &mut Self {
        self.tint = tint;
        self.note(Change::Upload)
    }

    /// Sets four values that the host's shaders read with `rigl_user_data()`.
    pub fn set_user_data(&mut self, values: Vec4) -> &mut Self {
        self.user_data = values;
        self.note(Change::Upload)
    }

    /// Sets the bits of which one must be in [`View::layer_mask`](crate::View::layer_mask) for the instance
    /// to be drawn. 1 by default; 0 hides it.
    pub fn set_layer_mask(&mut self, layer_mask: u32) -> &mut Self {
        self.layer_mask = layer_mask;
        self.note(Change::Visibility)
    }

    /// As [`set_tint`](Self::set_tint) left it.
    pub fn tint(&self) -> Vec4 {
        self.tint
    }

    /// As [`set_user_data`](Self::set_user_data) left it.
    pub fn user_data(&self) -> Vec4 {
        self.user_data
    }

    /// As [`set_layer_mask`](Self::set_layer_mask) left it.
    pub fn layer_mask(&self) -> u32 {
        self.layer_mask
    }

    #[inline]
    pub(crate) fn hidden(&self) -> &HiddenMeshes {
        self.extras.as_ref().map_or(HiddenMeshes::NONE, |extras| &extras.hidden)
    }

    #[inline]
    pub(crate) fn outfit(&self) -> Option<&Arc<Outfit>> {
        self.extras.as_ref()?.outfit.as_ref()
    }

    /// A host hides many garments in a row, so this waits until it has done.
    #[inline]
    pub(crate) fn renew_outfit(&mut self) {
        let Some(extras) = &mut self.extras else { return };
        if std::mem::take(&mut extras.is_outfit_outdated) {
            extras.outfit = self.model.prepared.wardrobe.outfit(self.model.asset(), &extras.hidden.parts);
            if let Some(springs) = self.recipe.springs_mut() {
                springs.worn = extras.outfit.as_ref().map(|outfit| outfit.springs.clone());
            }
        }
    }

    /// Goes back to the whole rig until the outfit is [renewed](Self::renew_outfit).
    pub(super) fn drop_outfit(&mut self) {
        if self.outfit().is_none() && self.model.asset().body_bone_count.is_none() {
            return;
        }
        let extras = self.extras_mut();
        extras.outfit = None;
        extras.is_outfit_outdated = true;
        if let Some(springs) = self.recipe.springs_mut() {
            springs.worn = None;
        }
        self.pose_changed();
    }

    #[inline]
    pub(crate) fn colors(&self) -> Option<&Colors> {
        self.extras.as_ref()?.colors.as_deref()
    }

    /// Takes all that is neither played nor placed from an instance of the same model.
    pub(crate) fn copy_appearance(&mut self, source: &Self) {
        (self.tint, self.user_data, self.layer_mask) = (source.tint, source.user_data, source.layer_mask);
        self.set_visible(source.is_visible()).set_springs(!source.has_springs_off());
        if self.skin_once() != source.skin_once() {
            self.set_skin_once(source.skin_once());
        }
        if let (Some(own), Some(springs)) = (self.recipe.springs_mut(), &source.recipe.controls().springs) {
            own.wind = springs.wind;
        }
        if self.hidden() != source.hidden() {
            self.drop_outfit();
            self.extras_mut().hidden.clone_from(source.hidden());
        }
        if let Some(colors) = source.colors() {
            let own = self.extras_mut().colors.get_or_insert_default();
            (own.flash, own.transparency) = (colors.flash, colors.transparency);
            own.materials.copy_from(&colors.materials);
        }
        let Some(applied) = source.effect() else {
            self.clear_effect();
            return;
        };
        if self.set_effect(&applied.effect, applied.input.parameters).is_ok()
            && let Some(own) = self.effect_mut()
        {
            own.anchor = applied.anchor;
        }
    }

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
        self.effect().map_or(0.0, |applied| applied.input.margin) + self.model.prepared.outline_in_model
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

fn set_hidden<Id: Ord>(sorted: &mut Vec<Id>, id: Id, is_hidden: bool) {
    match sorted.binary_search(&id) {
        Ok(index) if !is_hidden => {
            sorted.remove(index);
        }
        Err(index) if is_hidden => sorted.insert(index, id),
        _ => {}
    }
}
