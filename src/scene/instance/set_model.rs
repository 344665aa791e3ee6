//! Moves an instance to another model, and keeps what it plays and hides by name.

use super::instance::Instance;
use crate::anim::{Channel, Skeleton};
use crate::error::{Error, ErrorKind, Result};
use crate::handle::{ChannelId, ClipId, ExpressionId, JointId, MaterialId, MorphId, PartId, Renumbering};
use crate::model::Model;
use crate::pose::{Controls, Goal};
use glam::Affine3A;

/// What the things of an instance's old model are in its new one.
struct ModelChange<'a> {
    old: &'a Skeleton,
    new: &'a Skeleton,
    joints: Renumbering<JointId>,
    clips: Renumbering<ClipId>,
    parts: Renumbering<PartId>,
    materials: Renumbering<MaterialId>,
    morphs: Renumbering<MorphId>,
    expressions: Renumbering<ExpressionId>,
}

impl Instance {
    /// Switches to another model and plays on, as after a change of clothes or when a file was saved anew.
    ///
    /// Clips, joints, parts, materials, blend shapes and expressions are matched by name, and the unnamed by their order.
    /// What was set on a thing that the new model lacks is dropped. It is an error, which changes nothing, if the new model
    /// lacks a clip that is playing or a joint that carries another instance.
    pub fn set_model(&mut self, model: &Model) -> Result<&mut Self> {
        let old = self.model.clone();
        let change = ModelChange::new(&old, model);
        self.check_change(&change)?;

        let clips = &model.asset().clips;
        self.recipe.mixer.adapt_to(&change.clips, clips);
        if let Some(controls) = &mut self.recipe.controls {
            for layer in &mut controls.layers {
                layer.mixer.adapt_to(&change.clips, clips);
            }
            controls.joint_offsets.change(|joint, offset| {
                offset.translation = old.parent_frame(joint).inverse() * offset.translation;
            });
            change.adapt_joints(controls);
            controls
                .joint_offsets
                .change(|joint, offset| offset.translation = model.parent_frame(joint) * offset.translation);
            change.adapt_whole_poses(controls);
            controls.channels.renumber(|channel| change.channel(channel));
            change.set_new_namesakes(controls);
            for constraint in &mut controls.constraints {
                if let Goal::LookAt(look) = &mut constraint.goal
                    && look.has_axes_of_rig
                {
                    [look.forward, look.up] = model.forward_and_up(constraint.joint);
                }
            }
        }
        self.adapt_extras(&change);

        // The previous frame's recipe speaks of the old model.
        if !change.keeps_pose_layout() {
            self.reset_motion();
        }
        let root_motion =
            self.root_motion_source().and_then(|(joint, mode)| Some((change.joints.get(joint)?, mode)));
        self.take_model(model.clone(), root_motion);
        Ok(self)
    }

    fn check_change(&self, change: &ModelChange) -> Result<()> {
        let lacking =
            |what: String| Err(Error::new(ErrorKind::NotFound, format_args!("the new model has no {what}")));
        let layers = self.recipe.controls().layers.iter().map(|layer| &layer.mixer);
        for playhead in layers.chain([&self.recipe.mixer]).flat_map(|mixer| mixer.all_playheads()) {
            if change.clips.get(playhead.clip).is_none() {
                return lacking(format!(
                    "clip {}, which is playing",
                    self.model.clips().label(playhead.clip)
                ));
            }
        }
        for &joint in self.extras.iter().flat_map(|extras| extras.carried.values()) {
            if change.joints.get(joint).is_none() {
                return lacking(format!(
                    "joint {}, which carries an instance",
                    self.model.joints().label(joint)
                ));
            }
        }
        Ok(())
    }

    fn adapt_extras(&mut self, change: &ModelChange) {
        let Some(extras) = &mut self.extras else { return };
        renumber_sorted(&mut extras.hidden.parts, |part| change.parts.get(part));
        renumber_sorted(&mut extras.hidden.materials, |material| change.materials.get(material));
        if let Some(colors) = &mut extras.colors {
            colors.materials.renumber(|material| change.materials.get(material));
        }
        if let Some(applied) = &mut extras.effect {
            applied.anchor = applied.anchor.and_then(|joint| change.joints.get(joint));
        }
        for joint in extras.carried.values_mut() {
            *joint = change.joints.get(*joint).unwrap_or(*joint);
        }
    }
}

fn renumber_sorted<Id: Ord + Copy>(ids: &mut Vec<Id>, renumber: impl Fn(Id) -> Option<Id>) {
    ids.retain_mut(|id| renumber(*id).map(|new| *id = new).is_some());
    ids.sort_unstable();
}

impl<'a> ModelChange<'a> {
    fn new(old: &'a Model, new: &'a Model) -> Self {
        Self {
            old: &old.asset().skeleton,
            new: &new.asset().skeleton,
            joints: old.joints().renumbering(new.joints()),
            clips: old.clips().renumbering(new.clips()),
            parts: old.parts().renumbering(new.parts()),
            materials: old.materials().renumbering(new.materials()),
            morphs: old.morphs().renumbering(new.morphs()),
            expressions: old.expressions().renumbering(new.expressions()),
        }
    }

    fn keeps_joints(&self) -> bool {
        matches!(self.joints, Renumbering::Kept) && self.old.parents == self.new.parents
    }

    fn keeps_pose_layout(&self) -> bool {
        self.keeps_joints()
            && matches!(self.clips, Renumbering::Kept)
            && self.old.channels.iter().eq(self.new.channels.iter())
    }

    fn channel(&self, channel: ChannelId) -> Option<ChannelId> {
        self.new.channels.get(match self.old.channels.key(channel) {
            Channel::Shape(morph) => Channel::Shape(self.morphs.get(morph)?),
            Channel::Expression(expression) => Channel::Expression(self.expressions.get(expression)?),
            Channel::Visible(joint) => Channel::Visible(self.joints.get(joint)?),
            Channel::Material(material, property, index) => {
                Channel::Material(self.materials.get(material)?, property, index)
            }
            key @ (Channel::InBetween(_) | Channel::GazeYaw | Channel::GazePitch) => key,
        })
    }

    /// A value that was set by a name also reaches the shapes of that name that only the new model has.
    fn set_new_namesakes(&self, controls: &mut Controls) {
        for (morph, name) in self.new.morphs.iter() {
            let Some(added) = self.new.moved_with(&morph).get(self.old.morphs.all_named(name).len().max(1)..)
            else {
                continue;
            };
            let Some(&weight) = controls.channels.get(self.new.channels.of_shape(morph)) else { continue };
            for &namesake in added {
                controls.channels.set(self.new.channels.of_shape(namesake), weight);
            }
        }
    }

    fn adapt_joints(&self, controls: &mut Controls) {
        if self.keeps_joints() {
            return;
        }

        controls.planting.clear();
        controls.tracked.renumber(|joint| self.joints.get(joint));
        controls.joints.renumber(|joint| self.joints.get(joint));
        controls.joint_offsets.renumber(|joint| self.joints.get(joint));
        controls
            .blended_joints
            .retain_mut(|blended| self.joints.get(blended.joint).map(|new| blended.joint = new).is_some());
        for constraint in std::mem::take(&mut controls.constraints) {
            if let Some(constraint) = constraint.renumbered(&self.joints, self.new) {
                constraint.insert_into(&mut controls.constraints);
            }
        }
    }

    /// A joint that is new takes the mask of its parent, and rests on it.
    fn adapt_whole_poses(&self, controls: &mut Controls) {
        if self.keeps_joints() {
            return;
        }
        let rest = &self.new.rest.joints;
        for layer in &mut controls.layers {
            layer.mask.change(|mask| self.carry_over(mask, |_, parent| parent.unwrap_or(0.0)));
        }
        self.carry_over(&mut controls.local_pose, |joint, _| rest[joint]);
        self.carry_over(&mut controls.model_pose, |joint, parent| {
            parent.unwrap_or(Affine3A::IDENTITY) * rest[joint].to_affine()
        });
    }

    /// Rearranges a list that is empty or has a value for each joint. `fill` gets a new joint's index and its parent's value.
    fn carry_over<T: Copy>(&self, values: &mut Vec<T>, fill: impl Fn(usize, Option<T>) -> T) {
        if values.is_empty() {
            return;
        }
        let mut known = vec![None; self.new.parents.len()];
        for (joint, value) in self.old.joint_ids().zip(values.drain(..)) {
            if let Some(new) = self.joints.get(joint) {
                known[new.index()] = Some(value);
            }
        }
        for (joint, parent) in self.new.parents.iter().enumerate() {
            values.push(
                known[joint].unwrap_or_else(|| fill(joint, parent.map(|parent| values[parent.index()]))),
            );
        }
    }
}
