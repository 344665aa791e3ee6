//! Models made from other models. They share whatever is unchanged, on the CPU and on the GPU.

use crate::anim::Target;
use crate::error::Result;
use crate::handle::{ClipId, Key, MaterialId};
use crate::model::material::Material;
use crate::model::prepared::Model;
use std::collections::BTreeSet;
use std::sync::Arc;

impl Model {
    /// This model with named moments, as `(seconds, name)`, added to a clip.
    pub fn with_events(&self, clip: impl Key<ClipId>, events: &[(f32, &str)]) -> Result<Self> {
        let mut asset = self.asset().clone();
        let clip = Arc::make_mut(&mut asset.clips[self.clips().find(clip)?.index()]);
        events.iter().try_for_each(|&(time, name)| clip.add_event(time, name.into()))?;
        Ok(Self::new(asset))
    }

    /// This model with the clips of `other` after its own, applied to joints and blend shapes of the
    /// same names. Also returns the animated names that matched nothing, sorted; `#3` is unnamed joint 3.
    pub fn with_clips_from(&self, other: &Self) -> Result<(Self, Vec<String>)> {
        let (joints, morphs) =
            (other.joints().matches_in(self.joints()), other.morphs().matches_in(self.morphs()));
        let mut unmatched = BTreeSet::new();
        let mut rename = |target: Target| {
            let renamed = match target {
                Target::Translation(joint) => {
                    joints[joint.index()].as_ref().copied().map(Target::Translation)
                }
                Target::Rotation(joint) => joints[joint.index()].as_ref().copied().map(Target::Rotation),
                Target::Scale(joint) => joints[joint.index()].as_ref().copied().map(Target::Scale),
                Target::Morph(morph) => morphs[morph.index()].as_ref().copied().map(Target::Morph),
            };
            renamed.map_err(|name| unmatched.insert(name.clone())).ok()
        };
        let mut asset = self.asset().clone();
        for (clip, (_, name)) in other.asset().clips.iter().zip(other.clips().iter()) {
            asset.clips.push(Arc::new(clip.retargeted(&mut rename)));
            asset.clip_names.push(name);
        }
        Ok((Self::new(asset).with_clips_prepared(), unmatched.into_iter().collect()))
    }

    /// This model with one material replaced. Instances switch to it with
    /// [`Instance::set_model`](crate::Instance::set_model).
    pub fn with_material(&self, key: impl Key<MaterialId>, material: Material) -> Result<Self> {
        material.validate()?;
        let mut asset = self.asset().clone();
        let id = self.materials().find(key)?;
        asset.materials[id.index()] = material;
        asset
            .batches
            .iter()
            .zip(&mut asset.arrays)
            .filter(|(batch, _)| batch.layers.contains(&id))
            .for_each(|(_, array)| *array = None);
        Ok(Self::new(asset))
    }
}
