//! The range of every animated property of a rig.

use super::aabb::Aabb;
use super::joint_boxes::WeightRange;
use crate::anim::{Clip, Skeleton, Target};

/// What the rest pose and all clips together do to translations, scales and blend shapes.
#[derive(Clone)]
pub(crate) struct AnimatedRanges {
    /// How far each joint's translation strays from that at rest.
    pub strays: Vec<f32>,
    /// Each joint's largest scale along any axis.
    pub scales: Vec<f32>,
    pub weights: Vec<WeightRange>,
}

impl AnimatedRanges {
    pub fn at_rest(skeleton: &Skeleton) -> Self {
        let rest = &skeleton.rest;
        let strays = vec![0f32; rest.joints.len()];
        let scales = rest.joints.iter().map(|joint| joint.scale.abs().max_element()).collect();
        // A weight of 0 is included, so that a host's own weight need only be measured from there.
        let from_zero = |&weight: &f32| WeightRange { lowest: weight.min(0.0), highest: weight.max(0.0) };
        Self { strays, scales, weights: rest.morph_weights.iter().map(from_zero).collect() }
    }

    pub fn include(&mut self, skeleton: &Skeleton, clip: &Clip) {
        let Self { strays, scales, weights } = self;
        let rest = &skeleton.rest;
        for range in clip.ranges() {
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
    }
}
