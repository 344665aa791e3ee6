//! The range of every animated property of a rig.

use super::aabb::Aabb;
use super::joint_boxes::WeightRange;
use crate::anim::{Clip, Skeleton, Target};
use std::sync::Arc;

/// What the rest pose and all clips together do to translations, scales and blend shapes.
pub(crate) struct AnimatedRanges {
    /// How far each joint's translation strays from that at rest.
    pub strays: Vec<f32>,
    /// Each joint's largest scale along any axis.
    pub scales: Vec<f32>,
    pub weights: Vec<WeightRange>,
}

impl AnimatedRanges {
    pub fn new(skeleton: &Skeleton, clips: &[Arc<Clip>]) -> Self {
        let rest = &skeleton.rest;
        let mut strays = vec![0f32; rest.joints.len()];
        let mut scales: Vec<f32> = rest.joints.iter().map(|joint| joint.scale.abs().max_element()).collect();
        // A weight of 0 is included, so that a host's own weight need only be measured from there.
        let from_zero = |&weight: &f32| WeightRange { lowest: weight.min(0.0), highest: weight.max(0.0) };
        let mut weights: Vec<WeightRange> = rest.morph_weights.iter().map(from_zero).collect();

        for range in clips.iter().flat_map(|clip| clip.ranges()) {
            match range.target {
                Target::Scale(joint) => {
                    let largest = range.lowest.abs().max(range.highest.abs()).truncate().max_element();
                    scales[joint.index()] = scales[joint.index()].max(largest);
                }
                Target::Morph(morph) => {
                    let weight = &mut weights[morph.index()];
                    weight.lowest = weight.lowest.min(range.lowest.x);
                    weight.highest = weight.highest.max(range.highest.x);
                }
                Target::Translation(joint) => {
                    let at_rest = rest.joints[joint.index()].translation;
                    let offsets = Aabb {
                        min: range.lowest.truncate() - at_rest,
                        max: range.highest.truncate() - at_rest,
                    };
                    strays[joint.index()] = strays[joint.index()].max(offsets.farthest_corner().length());
                }
                Target::Rotation(_) => {}
            }
        }
        Self { strays, scales, weights }
    }
}
