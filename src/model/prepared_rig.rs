//! What is worked out from a model's joints, vertices and clips. Models that differ only otherwise share it.

use super::asset::{Asset, HitBoxes};
use crate::anim::{Channel, Clip};
use crate::bounds::{Aabb, AnimatedRanges, JointBoxes, Reach};
use crate::handle::{ChannelId, JointId, PartId};
use crate::mesh::Section;
use crate::pose::BatchLayout;
use foldhash::HashMap;
use glam::Mat3A;
use std::collections::BTreeSet;
use std::sync::{Arc, OnceLock};

type ClipBounds = Arc<OnceLock<Option<Aabb>>>;

pub(crate) struct PreparedRig {
    pub joint_boxes: Arc<JointBoxes>,
    pub(super) rest_bounds: Aabb,
    pub(super) hit_boxes: OnceLock<Arc<[HitBoxes]>>,
    /// Each is worked out once for all the models that have its clip and these vertices.
    pub(super) clip_bounds: Vec<ClipBounds>,
    pub(super) reach: Reach,
    pub(super) layout: BatchLayout,
    /// Those that turn what they carry inside out at rest, in order.
    pub(super) mirrored_joints: Vec<JointId>,
    /// See [`Skeleton::frames`](crate::anim::Skeleton::frames).
    pub(super) frames: Vec<Mat3A>,
    /// For each joint, whether any vertex follows it.
    pub(super) has_weights: Vec<bool>,
}

impl PreparedRig {
    pub(super) fn new(asset: &Asset) -> Self {
        let ranges = AnimatedRanges::at_rest(&asset.skeleton);
        Self::from_parts(asset, Arc::new(asset.joint_boxes()), ranges, &HashMap::default())
    }

    /// The rig of an asset that differs from this one's, which is `old`, only in its clips. The ranges keep what those that are
    /// gone have added.
    pub(super) fn with_clips(&self, old: &Asset, asset: &Asset) -> Self {
        let known = old.clips.iter().map(Arc::as_ptr).zip(&self.clip_bounds).collect();
        Self::from_parts(asset, self.joint_boxes.clone(), self.reach.ranges.clone(), &known)
    }

    /// `ranges` covers the clips whose bounds are `known`.
    fn from_parts(
        asset: &Asset,
        joint_boxes: Arc<JointBoxes>,
        mut ranges: AnimatedRanges,
        known: &HashMap<*const Clip, &ClipBounds>,
    ) -> Self {
        let Asset { skeleton, bones, clips, .. } = asset;
        let mut clip_bounds = Vec::new();
        for clip in clips {
            clip_bounds.push(match known.get(&Arc::as_ptr(clip)) {
                Some(&bounds) => bounds.clone(),
                None => {
                    ranges.include(clip);
                    Arc::default()
                }
            });
        }

        let mut has_weights = vec![false; skeleton.joints.len()];
        for (bone, moved) in bones.iter().zip(&joint_boxes.boxes) {
            has_weights[bone.joint.index()] |= !moved.is_empty();
        }
        let at_rest = skeleton.joint_ids().zip(skeleton.rest_in_model_space());
        let mirrored = at_rest.filter(|(_, matrix)| matrix.matrix3.determinant() < 0.0);
        let main_bones: BTreeSet<usize> =
            asset.sections().filter_map(|section| Some(section.main_bone? as usize)).collect();

        Self {
            rest_bounds: asset.rest_bounds(&joint_boxes),
            reach: Reach::new(skeleton, bones, &joint_boxes, ranges, clips.len()),
            layout: BatchLayout::new(skeleton, bones, &joint_boxes, main_bones.into_iter(), clips.len()),
            mirrored_joints: mirrored.map(|(joint, _)| joint).collect(),
            frames: skeleton.frames(),
            hit_boxes: OnceLock::new(),
            joint_boxes,
            clip_bounds,
            has_weights,
        }
    }
}

/// For each part, the channels of visibility that can hide it.
#[derive(Default)]
pub(crate) struct Switches {
    /// The nearest for each part, as an index into `switches`. It is empty if no part has one.
    of_parts: Vec<Option<usize>>,
    of_joints: Vec<Option<usize>>,
    switches: Vec<Switch>,
}

struct Switch {
    channel: ChannelId,
    /// The next up the hierarchy, which must be on as well.
    above: Option<usize>,
}

impl Switches {
    pub(super) fn new(asset: &Asset) -> Self {
        let mut switches = Vec::new();
        let mut of_joints: Vec<Option<usize>> = Vec::new();
        for (joint, parent) in asset.skeleton.joint_ids().zip(&asset.skeleton.parents) {
            let mut nearest = parent.and_then(|parent| of_joints[parent.index()]);
            if let Some(channel) = asset.skeleton.channels.get(Channel::Visible(joint)) {
                switches.push(Switch { channel, above: nearest });
                nearest = Some(switches.len() - 1);
            }
            of_joints.push(nearest);
        }

        let of_parts: Vec<_> = asset.parts.iter().map(|part| of_joints[part.joint?.index()]).collect();
        let is_unused =
            of_parts.iter().all(Option::is_none) && asset.sections().all(|section| section.switch.is_none());
        if is_unused { Self::default() } else { Self { of_parts, of_joints, switches } }
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.of_parts.is_empty()
    }

    /// Whether a pose hides a section, given the values of its channels.
    #[inline]
    pub fn hide(&self, section: &Section, value: impl Fn(ChannelId) -> f32) -> bool {
        match section.switch {
            Some(joint) => self.is_any_off(self.of_joints[joint.index()], value),
            None => self.hide_part(section.part, value),
        }
    }

    #[inline]
    pub fn hide_part(&self, part: PartId, value: impl Fn(ChannelId) -> f32) -> bool {
        self.is_any_off(self.of_parts.get(part.index()).copied().flatten(), value)
    }

    #[inline]
    fn is_any_off(&self, nearest: Option<usize>, value: impl Fn(ChannelId) -> f32) -> bool {
        let mut indices = std::iter::successors(nearest, |&index| self.switches[index].above);
        indices.any(|index| value(self.switches[index].channel) < 0.5)
    }
}
