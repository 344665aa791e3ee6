//! At which rungs a proxy is true to a pose. It has no blend shapes and fixed colours, and the joints that it leaves out
//! neither slide nor grow. No joint turns its skin inside out.

use super::reductions::{Branch, Reductions};
use super::rung::{Rung, Rungs};
use crate::anim::{Channel, Clip, MaterialProperty, Skeleton, Target, TrackRange, Transform};
use crate::handle::{ChannelId, ClipId, JointId};
use crate::pose::{Recipe, Rig};
use glam::Vec3;
use std::collections::BTreeSet;
use std::sync::{Arc, OnceLock};

pub(crate) struct Fidelity {
    /// For each joint.
    branches: Vec<Branch>,
    /// How much one unit of each channel changes, as a share of the model's size. A colour counts as the width of what it covers.
    travels: Vec<f32>,
    of_clips: Vec<OnceLock<Rungs>>,
}

impl Fidelity {
    pub fn new(rig: &Rig, reductions: &Reductions, seen_joints: &BTreeSet<JointId>, size: f32) -> Self {
        use MaterialProperty::{BaseColor, Emission, Shade};
        let travel = |channel: usize| match rig.skeleton.channels.key(ChannelId(channel as u32)) {
            Channel::Material(material, BaseColor | Emission | Shade, _) => {
                reductions.material_widths[material.index()]
            }
            _ => rig.reach.morph_travel[channel] / size,
        };
        let mut travels: Vec<f32> = (0..rig.skeleton.channels.len()).map(travel).collect();
        for expression in &rig.drivers.expressions {
            let of_binds = expression.binds.iter().map(|bind| {
                let from =
                    if bind.replaces_rest { rig.skeleton.rest.channels[bind.channel.index()] } else { 0.0 };
                (bind.value - from).abs() * travels[bind.channel.index()]
            });
            travels[expression.weight.index()] = expression.gain() * of_binds.fold(0.0, f32::max);
        }
        let branches = reductions.branches_given(rig.skeleton, seen_joints);
        Self { branches, travels, of_clips: vec![OnceLock::new(); rig.clips.len()] }
    }

    #[inline]
    pub fn of_clip(&self, skeleton: &Skeleton, clips: &[Arc<Clip>], clip: ClipId) -> Rungs {
        let of_track = |TrackRange { target, lowest, highest }| {
            let rest = target.read(&skeleton.rest);
            let change = (lowest - rest).abs().max((highest - rest).abs());
            match target {
                Target::Translation(joint) => self.of_shift(joint, change.truncate()),
                Target::Scale(joint) => all_of(
                    [lowest, highest]
                        .into_iter()
                        .map(|scale| self.of_growth(joint, (scale / rest).truncate())),
                ),
                Target::Channel(channel) => self.of_channel(channel, change.x),
                Target::Rotation(_) => Rungs::MAX,
            }
        };
        *self.of_clips[clip.index()].get_or_init(|| all_of(clips[clip.index()].ranges().map(of_track)))
    }

    pub fn of_recipe(&self, skeleton: &Skeleton, clips: &[Arc<Clip>], recipe: &Recipe) -> Rungs {
        let controls = recipe.controls();
        let mixers = controls.active_layers().map(|layer| &layer.mixer).chain([&recipe.mixer]);
        let playheads = mixers.flat_map(|mixer| mixer.all_playheads());
        let rungs = all_of(playheads.map(|playhead| self.of_clip(skeleton, clips, playhead.clip)));
        if !controls.has_host_values() {
            return rungs;
        }

        let rest = &skeleton.rest;
        let of_local = |(joint, local): (JointId, &Transform)| {
            let at_rest = &rest.joints[joint.index()];
            self.of_shift(joint, local.translation - at_rest.translation)
                & self.of_growth(joint, local.scale / at_rest.scale)
        };
        let of_offset = |(joint, offset): (JointId, &Transform)| {
            self.of_shift(joint, offset.translation) & self.of_growth(joint, offset.scale)
        };
        let of_matrix = |(joint, matrix): (JointId, &glam::Affine3A)| {
            let parent = skeleton.parents[joint.index()].filter(|_| self.branch(joint).left_out != 0)?;
            let local = controls.model_pose[parent.index()].inverse() * *matrix;
            Some(of_local((joint, &Transform::from_mat4(local.into()))))
        };
        let blended = controls.blended_joints.iter().map(|blended| (blended.joint, &blended.local));
        let locals =
            skeleton.joint_ids().zip(&controls.local_pose).chain(controls.joints.iter()).chain(blended);
        let channels = controls.channels.iter();
        rungs
            & all_of(locals.map(of_local))
            & all_of(controls.offsets().map(of_offset))
            & all_of(
                controls
                    .tracked
                    .iter()
                    .map(|(joint, tracked)| of_local((joint, &tracked.over(rest.joints[joint.index()])))),
            )
            & all_of(skeleton.joint_ids().zip(&controls.model_pose).filter_map(of_matrix))
            & all_of(
                channels
                    .map(|(channel, value)| self.of_channel(channel, value - rest.channels[channel.index()])),
            )
    }

    fn branch(&self, joint: JointId) -> &Branch {
        &self.branches[joint.index()]
    }

    fn of_shift(&self, joint: JointId, shift: Vec3) -> Rungs {
        let branch = self.branch(joint);
        !(branch.left_out & branch.large & Rung::exceeded_by(shift.length() * branch.unit))
    }

    /// `factor` multiplies the scale at rest.
    fn of_growth(&self, joint: JointId, factor: Vec3) -> Rungs {
        let branch = self.branch(joint);
        if factor.min_element() < 0.0 {
            return !branch.large;
        }
        // What is too small to be missed at rest may grow, as a prop that is hidden by its scale does.
        let missed = if factor.max_element() > 1.0 { Rungs::MAX } else { branch.large };
        !(branch.left_out & missed & Rung::exceeded_by((factor - 1.0).abs().max_element() * branch.extent))
    }

    fn of_channel(&self, channel: ChannelId, change: f32) -> Rungs {
        !Rung::exceeded_by(change.abs() * self.travels[channel.index()])
    }
}

fn all_of(rungs: impl Iterator<Item = Rungs>) -> Rungs {
    rungs.fold(Rung::ALL_FAR, |all, one| all & one)
}
