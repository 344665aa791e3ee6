//! How far a rig reaches, whatever its rotations.
//!
//! A union of clip boxes does not hold a blend: an arm that points left in one clip and right in the other
//! points ahead between them. But no rotation takes a joint farther from its parent than the length of its
//! translation, times the scale above it. Summed down the chains, that gives a sphere which holds under
//! blends, layers and IK. Translations, scales and blend-shape weights widen it, each by a [`Widening`].

use super::aabb::Aabb;
use super::joint_boxes::{JointBoxes, WeightRange};
use super::sphere::{Sphere, stretch};
use crate::anim::{Bone, Clip, Skeleton, Target, TrackRange, Transform};
use crate::handle::{ChannelId, ClipId, JointId};
use glam::{Affine3A, Vec3};
use std::sync::{Arc, OnceLock};

/// Covers the rounding of long chains of joints, and rotations that are not quite of unit length.
const SAFETY_FACTOR: f32 = 1.001;

/// The reach of one model.
pub(crate) struct Reach {
    /// The origin of the first root that carries vertices, at rest. No rotation moves it.
    pub center: Vec3,
    joints: Vec<JointReach>,
    /// From the centre to the farthest vertex, with blend shapes at any weight that a clip gives them.
    radius: f32,
    /// From the centre to the farthest vertex that has no bone.
    boneless_radius: f32,
    /// For each bone, the distance from its joint to the farthest vertex, in the joint's units.
    bone_radii: Vec<f32>,
    /// The farthest that one unit of each blend shape's weight moves a vertex, in model space.
    pub morph_travel: Vec<f32>,
    /// `morph_travel` in the units of the vertex's joint.
    local_morph_travel: Vec<f32>,
    pub ranges: AnimatedRanges,
    clips: Vec<OnceLock<ClipReach>>,
}

#[derive(Clone, Copy)]
struct JointReach {
    /// The point in the parent's space from which translations are measured.
    origin: Vec3,
    /// The length of the rest translation.
    length: f32,
    /// The largest scale at rest or in any clip. It is never 0, so that other scales are multiples of it.
    scale: f32,
    /// The product of the ancestors' `scale`.
    scale_above: f32,
    /// From the centre to the joint, with every translation at its rest length.
    distance: f32,
}

/// What a clip adds to the reach, as sums along the worst chain.
#[derive(Clone, Copy)]
struct ClipReach {
    /// By how much its translations are longer than at rest.
    extension: f32,
    /// How far its translations stray from their first frame.
    travel: f32,
    /// How far its scales stray from their first frame, as shares of that frame's.
    scale_change: f32,
    /// Over how many joints that change is spread.
    scaled_joints: f32,
    /// How far its blend shapes move a vertex from their first frame.
    morph_travel: f32,
    /// `morph_travel` in the units of the vertex's joint.
    local_morph_travel: f32,
}

/// How far a pose may go beyond a rig's own reach.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Widening {
    /// Added to every distance from the centre.
    pub distance: f32,
    /// Multiplies every scale.
    pub growth: f32,
    /// Added to every vertex's distance from its joint, in the joint's units. Only poses that are given in
    /// model space need it.
    local_distance: f32,
}

impl Widening {
    pub const NONE: Self = Self { distance: 0.0, growth: 1.0, local_distance: 0.0 };
}

/// Where a joint may be, in model space.
#[derive(Clone, Copy)]
pub(crate) struct JointBound {
    /// Holds the joint's origin.
    pub sphere: Sphere,
    /// The joint lengthens no direction by more than this.
    pub stretch: f32,
}

impl JointBound {
    /// The bound of a joint whose model-space matrix is known.
    pub fn exactly(joint: &Affine3A) -> Self {
        Self { sphere: Sphere::new(joint.translation.into(), 0.0), stretch: stretch(joint) }
    }
}

impl Reach {
    pub fn new(
        skeleton: &Skeleton,
        bones: &[Bone],
        joint_boxes: &JointBoxes,
        ranges: AnimatedRanges,
        clip_count: usize,
    ) -> Self {
        let mut boxes = Vec::new();
        joint_boxes.grow(ranges.weights.iter().copied(), &mut boxes);
        let boneless = boxes[bones.len()];

        let center = match bones.first() {
            Some(bone) => {
                let root = skeleton.ancestors(bone.joint).last().unwrap_or(bone.joint);
                skeleton.rest.joints[root.index()].translation
            }
            None => Sphere::around(&boneless).center,
        };
        let joints = joint_reaches(skeleton, &ranges.scales, center);

        let boneless_radius = boneless.radius_after(&Affine3A::from_translation(-center));
        let mut radius = boneless_radius;
        let mut bone_radii = Vec::new();
        for (bone, bone_box) in bones.iter().zip(&boxes) {
            let joint = &joints[bone.joint.index()];
            let bone_radius = bone_box.radius_after(&bone.inverse_bind);
            radius = radius.max(joint.distance + joint.stretch() * bone_radius);
            bone_radii.push(bone_radius);
        }

        let mut morph_travel = Vec::new();
        let mut local_morph_travel = Vec::new();
        for ranges in &joint_boxes.morph_offsets {
            let mut in_model = 0f32;
            let mut in_joint = 0f32;
            for range in ranges {
                let bone = bones.get(range.index);
                let length = range.offsets.farthest_corner().length();
                let local_length = length * bone.map_or(1.0, |bone| stretch(&bone.inverse_bind));
                let joint_stretch = bone.map_or(1.0, |bone| joints[bone.joint.index()].stretch());
                in_joint = in_joint.max(local_length);
                in_model = in_model.max(local_length * joint_stretch);
            }
            morph_travel.push(in_model);
            local_morph_travel.push(in_joint);
        }

        let clips = vec![OnceLock::new(); clip_count];
        Self {
            center,
            joints,
            radius,
            boneless_radius,
            bone_radii,

            morph_travel,
            local_morph_travel,
            ranges,
            clips,
        }
    }

    /// A model-space sphere that holds every vertex.
    #[inline]
    pub fn sphere(&self, widening: Widening) -> Sphere {
        Sphere::new(self.center, widening.growth * (self.radius + widening.distance) * SAFETY_FACTOR)
    }

    /// The sphere of a pose for which the host gives every joint in model space.
    pub fn sphere_around(&self, bones: &[Bone], joints: &[Affine3A], widening: Widening) -> Sphere {
        let center = bones.first().map_or(self.center, |bone| joints[bone.joint.index()].translation.into());
        let mut radius = self.center.distance(center) + self.boneless_radius + widening.local_distance;
        for (bone, bone_radius) in bones.iter().zip(&self.bone_radii) {
            let joint = &joints[bone.joint.index()];
            let around_joint = stretch(joint) * (bone_radius + widening.local_distance);
            radius = radius.max(center.distance(joint.translation.into()) + around_joint);
        }
        Sphere::new(center, radius * SAFETY_FACTOR)
    }

    #[inline]
    pub fn joint_bound(&self, joint: JointId, widening: Widening) -> JointBound {
        let joint = &self.joints[joint.index()];
        let growth = widening.growth * SAFETY_FACTOR;
        let sphere = Sphere::new(self.center, growth * (joint.distance + widening.distance));
        JointBound { sphere, stretch: growth * joint.stretch() }
    }

    /// Allows for a clip at any time and any weight from 0 to 1, on any of the joints.
    #[inline]
    pub fn allow_clip(&self, clip: &ClipOfRig, widening: &mut Widening) {
        widening.distance += self.clip_reach(clip).extension;
    }

    /// Allows for a clip's difference from its first frame, times at most `weight`.
    pub fn allow_additive_clip(&self, clip: &ClipOfRig, weight: f32, widening: &mut Widening) {
        let reach = self.clip_reach(clip);
        let weight = weight.abs();
        widening.distance += weight * (reach.travel + reach.morph_travel);
        widening.local_distance += weight * reach.local_morph_travel;
        if reach.scaled_joints > 0.0 {
            // Factors of a given sum have their largest product when they are equal.
            let factor = 1.0 + weight * reach.scale_change / reach.scaled_joints;
            widening.growth *= factor.powf(reach.scaled_joints);
        }
    }

    /// Allows for a joint having this local transform.
    #[inline]
    pub fn allow_joint(&self, joint: JointId, local: &Transform, widening: &mut Widening) {
        let joint = &self.joints[joint.index()];
        let extension = local.translation.distance(joint.origin) - joint.length;
        widening.distance += joint.scale_above * extension.max(0.0);
        widening.growth *= (local.scale.abs().max_element() / joint.scale).max(1.0);
    }

    /// Allows for an offset on top of a joint's local transform.
    pub fn allow_joint_offset(&self, joint: JointId, offset: &Transform, widening: &mut Widening) {
        widening.distance += self.joints[joint.index()].scale_above * offset.translation.length();
        widening.growth *= offset.scale.abs().max_element().max(1.0);
    }

    /// Allows for a blend shape having this weight.
    pub fn allow_channel(&self, channel: ChannelId, weight: f32, widening: &mut Widening) {
        widening.distance += weight.abs() * self.morph_travel[channel.index()];
        widening.local_distance += weight.abs() * self.local_morph_travel[channel.index()];
    }

    #[inline]
    fn clip_reach(&self, clip: &ClipOfRig) -> &ClipReach {
        self.clips[clip.id.index()]
            .get_or_init(|| self.measure_clip(clip.skeleton, &clip.clips[clip.id.index()]))
    }

    fn measure_clip(&self, skeleton: &Skeleton, clip: &Clip) -> ClipReach {
        let mut reference = skeleton.rest.clone();
        if let Some(clip) = clip.additive_reference() {
            clip.sample(0.0, &mut reference);
        }

        let mut extensions = vec![0.0; self.joints.len()];
        let mut travels = vec![0.0; self.joints.len()];
        let mut scale_changes = vec![0.0; self.joints.len()];
        let mut morph_travel = 0.0;
        let mut local_morph_travel = 0.0;
        for TrackRange { target, lowest, highest } in clip.ranges() {
            let first = target.read(&reference);
            let change = (lowest - first).abs().max((highest - first).abs());
            match target {
                Target::Translation(joint) => {
                    let JointReach { origin, length, scale_above, .. } = self.joints[joint.index()];
                    let range = Aabb { min: lowest.truncate() - origin, max: highest.truncate() - origin };
                    let extension = range.farthest_corner().length() - length;
                    extensions[joint.index()] = scale_above * extension.max(0.0);
                    travels[joint.index()] = scale_above * change.truncate().length();
                }
                Target::Scale(joint) => {
                    // Additive growth from a scale of 0 counts as none.
                    let shares = (change / first.abs()).truncate();
                    let shares = Vec3::select(first.truncate().cmpeq(Vec3::ZERO), Vec3::ZERO, shares);
                    scale_changes[joint.index()] = shares.max_element();
                }
                Target::Channel(channel) => {
                    morph_travel += change.x * self.morph_travel[channel.index()];
                    local_morph_travel += change.x * self.local_morph_travel[channel.index()];
                }
                Target::Rotation(_) => {}
            }
        }

        let is_scaled = scale_changes.iter().map(|&change| f32::from(change > 0.0)).collect();
        ClipReach {
            scaled_joints: largest_chain_sum(skeleton, is_scaled),
            extension: largest_chain_sum(skeleton, extensions),
            travel: largest_chain_sum(skeleton, travels),
            scale_change: largest_chain_sum(skeleton, scale_changes),
            morph_travel,
            local_morph_travel,
        }
    }
}

/// One clip of the model that a [`Reach`] was made for.
pub(crate) struct ClipOfRig<'a> {
    pub skeleton: &'a Skeleton,
    pub clips: &'a [Arc<Clip>],
    pub id: ClipId,
}

impl JointReach {
    /// The product of the scales down to and including this joint's.
    #[inline]
    fn stretch(&self) -> f32 {
        self.scale_above * self.scale
    }
}

fn joint_reaches(skeleton: &Skeleton, scales: &[f32], center: Vec3) -> Vec<JointReach> {
    let mut joints: Vec<JointReach> = Vec::new();
    for (index, parent) in skeleton.parents.iter().enumerate() {
        let parent = parent.map(|parent| joints[parent.index()]);
        let origin = if parent.is_some() { Vec3::ZERO } else { center };
        let length = skeleton.rest.joints[index].translation.distance(origin);
        let scale = if scales[index] > 0.0 { scales[index] } else { 1.0 };
        let scale_above = parent.map_or(1.0, |parent| parent.stretch());
        let distance = parent.map_or(0.0, |parent| parent.distance) + scale_above * length;
        joints.push(JointReach { origin, length, scale, scale_above, distance });
    }
    joints
}

/// The largest sum of `values` along a path from a root.
fn largest_chain_sum(skeleton: &Skeleton, mut values: Vec<f32>) -> f32 {
    for (joint, parent) in skeleton.parents.iter().enumerate() {
        if let Some(parent) = parent {
            values[joint] += values[parent.index()];
        }
    }
    values.into_iter().fold(0.0, f32::max)
}

/// What the rest pose and all clips together do to scales and blend shapes.
#[derive(Clone)]
pub(crate) struct AnimatedRanges {
    /// Each joint's largest scale along any axis.
    pub scales: Vec<f32>,
    pub weights: Vec<WeightRange>,
}

impl AnimatedRanges {
    pub fn at_rest(skeleton: &Skeleton) -> Self {
        let rest = &skeleton.rest;
        let scales = rest.joints.iter().map(|joint| joint.scale.abs().max_element()).collect();
        // A weight of 0 is included, so that a host's own weight need only be measured from there.
        let from_zero = |&weight: &f32| WeightRange { lowest: weight.min(0.0), highest: weight.max(0.0) };
        Self { scales, weights: rest.channels.iter().map(from_zero).collect() }
    }

    pub fn include(&mut self, clip: &Clip) {
        let Self { scales, weights } = self;
        for range in clip.ranges() {
            match range.target {
                Target::Scale(joint) => {
                    let largest = range.lowest.abs().max(range.highest.abs()).truncate().max_element();
                    scales[joint.index()] = scales[joint.index()].max(largest);
                }
                Target::Channel(channel) => {
                    let weight = &mut weights[channel.index()];
                    weight.lowest = weight.lowest.min(range.lowest.x);
                    weight.highest = weight.highest.max(range.highest.x);
                }
                Target::Translation(_) | Target::Rotation(_) => {}
            }
        }
    }
}
