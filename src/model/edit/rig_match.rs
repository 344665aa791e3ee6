//! Compares the rest poses of two rigs, over the joints that clips of the first animate and that share a name.

use crate::anim::Transform;
use crate::handle::JointId;
use crate::model::prepared::Model;
use std::collections::BTreeSet;

/// Sizes plainly differ beyond this ratio.
const PLAIN_RATIO: f32 = 1.25;

/// Rest poses plainly differ if two joints are turned by more than this many radians.
const PLAIN_ANGLE: f32 = 0.5;

/// Rigs are the same if their joints' matrices agree within this share.
const SAME_TOLERANCE: f32 = 1e-3;

pub(in crate::model) struct RigMatch<'a> {
    source: &'a Model,
    target: &'a Model,
    /// A joint of the source, and the target's.
    pairs: Vec<[JointId; 2]>,
    animated_count: usize,
}

impl<'a> RigMatch<'a> {
    pub fn new(source: &'a Model, target: &'a Model) -> Self {
        let targets = source.asset().clips.iter().flat_map(|clip| clip.targets());
        let animated: BTreeSet<JointId> = targets.filter_map(|target| target.joint()).collect();
        let matches = source.joints().matches_in(target.joints());
        let pair_of = |&joint: &JointId| Some([joint, *matches[joint.index()].as_ref().ok()?]);
        Self {
            source,
            target,
            pairs: animated.iter().filter_map(pair_of).collect(),
            animated_count: animated.len(),
        }
    }

    /// Whether keys can be copied as they are.
    pub fn is_same_rig(&self) -> bool {
        let [source, target] =
            [self.source, self.target].map(|model| model.asset().skeleton.rest_in_model_space());
        let size = source.iter().map(|joint| joint.translation.length()).fold(0.0, f32::max);
        let agrees = |&[own, other]: &[JointId; 2]| {
            let own = &source[own.index()];
            let other = &target[other.index()];
            own.translation.abs_diff_eq(other.translation, SAME_TOLERANCE * size)
                && own.matrix3.abs_diff_eq(other.matrix3, SAME_TOLERANCE * own.matrix3.x_axis.length())
        };
        let has_same_place = |[own, other]: [&Transform; 2]| {
            own.rotation.angle_between(other.rotation) < PLAIN_ANGLE
                && own.translation.distance(other.translation)
                    <= SAME_TOLERANCE * own.translation.length().max(size)
        };
        self.pairs.len() == self.animated_count
            && self.pairs.iter().all(agrees)
            && self.rests().all(has_same_place)
    }

    /// How the source differs, in words that follow "a rig".
    pub fn plain_difference(&self) -> Option<String> {
        let ratios = self.rests().map(|[own, other]| own.translation.length() / other.translation.length());
        let mut ratios: Vec<f32> = ratios.filter(|ratio| ratio.is_normal()).collect();
        ratios.sort_by(f32::total_cmp);
        if let Some(&ratio) = ratios.get(ratios.len() / 2)
            && ratio.max(ratio.recip()) > PLAIN_RATIO
        {
            return Some(format!("whose bones are {ratio:.2} times as long"));
        }

        let turned = self
            .rests()
            .filter(|[own, other]| own.rotation.angle_between(other.rotation) > PLAIN_ANGLE)
            .count();
        (turned >= 2).then(|| format!("whose rest pose differs at {turned} joints"))
    }

    fn rests(&self) -> impl Iterator<Item = [&Transform; 2]> {
        let source = &self.source.rest_pose().joints;
        let target = &self.target.rest_pose().joints;
        self.pairs.iter().map(|[own, other]| [&source[own.index()], &target[other.index()]])
    }
}
