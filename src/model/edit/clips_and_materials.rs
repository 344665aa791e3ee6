//! Copies of a model with other clips or materials. They share whatever is unchanged, on the CPU and on
//! the GPU.

use crate::anim::Target;
use crate::error::Result;
use crate::handle::{ClipId, JointId, Key, MaterialId, MorphId, NameMatch};
use crate::model::material::Material;
use crate::model::prepared::Model;
use std::collections::BTreeSet;
use std::sync::Arc;

impl Model {
    /// This model with events, as `(seconds, name)`, added to a clip.
    pub fn with_events(&self, clip: impl Key<ClipId>, events: &[(f32, &str)]) -> Result<Self> {
        let id = self.clips().find(clip)?;

        let mut asset = self.asset().clone();
        let clip = Arc::make_mut(&mut asset.clips[id.index()]);
        for &(time, name) in events {
            clip.add_event(time, name.into())?;
        }
        Ok(Self::new(asset))
    }

    /// This model with the clips of `other` after its own, applied to joints and blend shapes of the
    /// same names. Also returns the animated names that matched nothing, sorted; `#3` is unnamed joint 3.
    pub fn with_clips_from(&self, other: &Self) -> Result<(Self, Vec<String>)> {
        let mut targets = TargetMap::new(other, self);

        let mut asset = self.asset().clone();
        for (id, name) in other.clips().iter() {
            let clip = other.asset().clips[id.index()].retargeted(|target| targets.translate(target));
            asset.clips.push(Arc::new(clip));
            asset.clip_names.push(name);
        }

        let model = Self::new(asset).with_clips_prepared();
        Ok((model, targets.unmatched.into_iter().collect()))
    }

    /// This model with one material replaced. Instances switch to it with
    /// [`Instance::set_model`](crate::Instance::set_model).
    pub fn with_material(&self, key: impl Key<MaterialId>, material: Material) -> Result<Self> {
        material.validate()?;
        let id = self.materials().find(key)?;

        let mut asset = self.asset().clone();
        asset.materials[id.index()] = material;

        // A texture array stands for materials that differ only in their image, which may no longer hold.
        for (batch, array) in asset.batches.iter().zip(&mut asset.arrays) {
            if batch.layers.contains(&id) {
                *array = None;
            }
        }
        Ok(Self::new(asset))
    }
}

/// Maps what the clips of one model animate to the joints and blend shapes of another, by name.
struct TargetMap {
    joints: Vec<NameMatch<JointId>>,
    morphs: Vec<NameMatch<MorphId>>,
    /// The labels of the targets that were asked for and have no match.
    unmatched: BTreeSet<String>,
}

impl TargetMap {
    fn new(from: &Model, to: &Model) -> Self {
        Self {
            joints: from.joints().matches_in(to.joints()),
            morphs: from.morphs().matches_in(to.morphs()),
            unmatched: BTreeSet::new(),
        }
    }

    /// The same target in the other model. One that has no match is noted in `unmatched`.
    fn translate(&mut self, target: Target) -> Option<Target> {
        let match_joint = |joint: JointId| self.joints[joint.index()].as_ref().copied();
        let match_morph = |morph: MorphId| self.morphs[morph.index()].as_ref().copied();
        let matched = match target {
            Target::Translation(joint) => match_joint(joint).map(Target::Translation),
            Target::Rotation(joint) => match_joint(joint).map(Target::Rotation),
            Target::Scale(joint) => match_joint(joint).map(Target::Scale),
            Target::Morph(morph) => match_morph(morph).map(Target::Morph),
        };

        match matched {
            Ok(target) => Some(target),
            Err(label) => {
                self.unmatched.insert(label.clone());
                None
            }
        }
    }
}
