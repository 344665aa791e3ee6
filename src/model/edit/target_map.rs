//! Maps what the clips of one model animate to the joints and blend shapes of another, by name.

use crate::anim::{Clip, Target};
use crate::handle::{JointId, MorphId, NameMatch, Names};
use crate::model::prepared::Model;
use std::collections::BTreeSet;

pub(in crate::model) struct TargetMap<'a> {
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
