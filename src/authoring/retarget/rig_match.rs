//! Matches what the clips of one model animate to another model by name, and compares the two rigs.

use crate::anim::{Clip, Target, Transform};
use crate::handle::{JointId, MorphId, NameMatch, Names};
use crate::model::Model;
use std::collections::BTreeSet;

/// Sizes plainly differ beyond this ratio.
const PLAIN_RATIO: f32 = 1.25;
/// Rest poses plainly differ if two joints are turned by more than this many radians.
const PLAIN_ANGLE: f32 = 0.5;
/// Rigs are the same if their joints' matrices agree within this share.
const SAME_TOLERANCE: f32 = 1e-3;

pub(crate) struct RigMatch<'a> {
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

pub(crate) struct TargetMap<'a> {
    joints: Vec<NameMatch<JointId>>,
    source_morphs: &'a Names<MorphId>,
    morphs: &'a Names<MorphId>,
    /// The labels of the targets that were asked for and have no match.
    pub unmatched: BTreeSet<String>,
}

impl<'a> TargetMap<'a> {
    pub fn new(from: &'a Model, to: &'a Model) -> Self {
        Self {
            joints: from.joints().matches_in(to.joints()),
            source_morphs: from.morphs(),
            morphs: to.morphs(),
            unmatched: BTreeSet::new(),
        }
    }

    /// The same clip for the other model. Targets that have no match are noted in `unmatched`.
    pub fn translate(&mut self, clip: &Clip) -> Clip {
        clip.retargeted(&mut |target| match target {
            Target::Translation(joint) => Vec::from_iter(self.match_joint(joint).map(Target::Translation)),
            Target::Rotation(joint) => Vec::from_iter(self.match_joint(joint).map(Target::Rotation)),
            Target::Scale(joint) => Vec::from_iter(self.match_joint(joint).map(Target::Scale)),
            Target::Morph(morph) => self.match_morph(morph, clip).into_iter().map(Target::Morph).collect(),
        })
    }

    /// The clip's blend-shape tracks and events alone, for the other model.
    pub fn translate_morphs(&mut self, clip: &Clip) -> Clip {
        clip.retargeted(&mut |target| match target {
            Target::Morph(morph) => self.match_morph(morph, clip).into_iter().map(Target::Morph).collect(),
            _ => Vec::new(),
        })
    }

    fn match_joint(&mut self, joint: JointId) -> Option<JointId> {
        match &self.joints[joint.index()] {
            Ok(joint) => Some(*joint),
            Err(label) => {
                self.unmatched.insert(label.clone());
                None
            }
        }
    }

    /// Blend shapes of one name pair off in order. Where their numbers differ, the first that `clip` animates also
    /// drives all that would be left still.
    fn match_morph(&mut self, morph: MorphId, clip: &Clip) -> Vec<MorphId> {
        let name = self.source_morphs.name(morph).unwrap_or_default();
        let sources = self.source_morphs.all_named(name);
        let matches = self.morphs.all_named(name);
        if matches.is_empty() {
            self.unmatched.insert(if name.is_empty() { format!("#{}", morph.index()) } else { name.into() });
            return Vec::new();
        }

        let rank = sources.partition_point(|&source| source < morph);
        let mut driven = Vec::from_iter(matches.get(rank).copied());
        let is_first_animated = || sources.iter().find(|&&source| clip.animates(source)) == Some(&morph);
        if sources.len() != matches.len() && is_first_animated() {
            let is_left_still = |rank: usize| sources.get(rank).is_none_or(|&source| !clip.animates(source));
            driven.extend((0..matches.len()).filter(|&rank| is_left_still(rank)).map(|rank| matches[rank]));
        }
        driven
    }
}
