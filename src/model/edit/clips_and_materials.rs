//! Copies of a model with other clips or materials. They share whatever is unchanged, on the CPU and on
//! the GPU.

use super::rig_match::RigMatch;
use super::target_map::TargetMap;
use crate::anim::ClipBuilder;
use crate::error::{At, Error, ErrorKind, Result, Warning, WarningKind};
use crate::handle::{ClipId, Key, MaterialId, Names};
use crate::model::asset::Asset;
use crate::model::material::{Material, TrackGroup};
use crate::model::prepared::Model;
use std::sync::Arc;

impl Model {
    /// A copy of a clip's tracks and events, to trim or to add to. [`with_clip`](Self::with_clip) takes it back.
    pub fn clip_builder(&self, clip: impl Key<ClipId>) -> Result<ClipBuilder> {
        let asset = self.asset();
        Ok(ClipBuilder::from_clip(&asset.clips[self.clips().find(clip)?.index()], &asset.skeleton))
    }

    /// This model with one more clip, or with this clip in place of the one that has its name.
    pub fn with_clip(&self, name: &str, clip: ClipBuilder) -> Result<Self> {
        let mut asset = self.asset().clone();
        let baked = Arc::new(clip.bake(&asset.skeleton).at(format_args!("clip {name:?}"))?);
        let Some(replaced) = self.clips().get(name) else {
            asset.clips.push(baked);
            asset.clip_names.push(name);
            return Ok(self.with_added_clips(asset));
        };
        asset.clips[replaced.index()] = baked;
        Ok(self.with_replaced_clip(asset, replaced))
    }

    /// This model with events, as `(seconds, name)`, added to a clip.
    pub fn with_events(&self, clip: impl Key<ClipId>, events: &[(f32, &str)]) -> Result<Self> {
        let id = self.clips().find(clip)?;

        let mut asset = self.asset().clone();
        let clip = Arc::make_mut(&mut asset.clips[id.index()]);
        for &(time, name) in events {
            clip.add_event(time, name.into())?;
        }
        Ok(self.with_same_rig(asset))
    }

    /// This model with the clips of `other` after its own, applied to joints and blend shapes of the
    /// same names. Also returns the animated names that matched nothing, sorted; `#3` is unnamed joint 3.
    ///
    /// A track for a blend shape drives every one of that name here, unless both models have equally many. Keys are
    /// copied as they are. If the rigs plainly differ in size or rest pose, the result has a [warning](Self::warnings),
    /// and [`with_retargeted_clips`](Self::with_retargeted_clips) is the call to use.
    pub fn with_clips_from(&self, other: &Self) -> Result<(Self, Vec<String>)> {
        let mut targets = TargetMap::new(other, self);

        let mut asset = self.asset().clone();
        for (id, name) in other.clips().iter() {
            asset.clips.push(Arc::new(targets.translate(&other.asset().clips[id.index()])));
            asset.clip_names.push(name);
        }

        if let Some(difference) = RigMatch::new(other, self).plain_difference() {
            let message = format!(
                "the added clips were made for a rig {difference}; `with_retargeted_clips` adapts them"
            );
            asset.warnings.push(Warning::new(WarningKind::Rig, message));
        }
        Ok((self.with_added_clips(asset), targets.unmatched.into_iter().collect()))
    }

    /// This model with no clips.
    pub fn without_clips(&self) -> Self {
        Self::new(Asset { clips: Vec::new(), clip_names: Names::default(), ..self.asset().clone() })
    }

    /// This model with one material replaced. Instances switch to it with
    /// [`Instance::set_model`](crate::Instance::set_model).
    pub fn with_material(&self, key: impl Key<MaterialId>, material: Material) -> Result<Self> {
        material.validate()?;
        let id = self.materials().find(key)?;

        let mut asset = self.asset().clone();
        replace_material(&mut asset, id, material);
        Ok(self.with_new_materials(asset))
    }

    /// The names of the file's material variants.
    pub fn material_variants(&self) -> impl ExactSizeIterator<Item = &str> {
        self.asset().variants.names.iter().map(String::as_str)
    }

    /// This model with the materials of one of its [variants](Self::material_variants), in place of any other's.
    pub fn with_material_variant(&self, name: &str) -> Result<Self> {
        let variants = &self.asset().variants;
        let Some(variant) = self.material_variants().position(|known| known == name) else {
            let cause = format!("there is no material variant {name:?}; the model has {:?}", variants.names);
            return Err(Error::new(ErrorKind::NotFound, cause));
        };

        let mut asset = self.asset().clone();
        for varied in &variants.materials {
            let material = varied.by_variant.get(&variant).unwrap_or(&varied.plain);
            replace_material(&mut asset, varied.id, material.clone());
        }
        Ok(self.with_new_materials(asset))
    }

    /// The colours of animated materials are part of the rest pose, and so of the rig.
    fn with_new_materials(&self, asset: Asset) -> Self {
        if asset.skeleton.rest == *self.rest_pose() { self.with_same_rig(asset) } else { Self::new(asset) }
    }
}

fn replace_material(asset: &mut Asset, id: MaterialId, material: Material) {
    let begins_to_blend = material.is_blended() && !asset.materials[id.index()].is_blended();
    // Clips and expressions go on driving it, from its new colours.
    let tracks = asset.materials[id.index()].tracks;
    for group in TrackGroup::COLORS {
        let Some(first) = tracks.first(group) else { continue };
        let rest_weights =
            asset.skeleton.rest.morph_weights[first.index()..].iter_mut().take(group.components().len());
        for (weight, number) in rest_weights.zip(material.numbers(group)) {
            *weight = number;
        }
    }
    asset.materials[id.index()] = Material { tracks, ..material };

    asset.drop_texture_arrays_of(id);
    if begins_to_blend {
        for batch in asset.batches.iter_mut().filter(|batch| batch.is_reordered(id)) {
            Arc::make_mut(batch).restore_order(id);
        }
    }
}
