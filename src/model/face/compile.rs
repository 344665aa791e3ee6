//! Compiles feature points into sparse blend shapes, so that they need no drawing code of their own.

use super::definition::FaceDefinition;
use super::joints::bind_head_and_eyes;
use super::rig::FapShape;
use super::shapes::offsets_by_fap;
use crate::error::{Error, Result};
use crate::model::prepared::Model;

use super::rig::FaceRig;

impl Model {
    /// This model with a face that [`Instance::set_faps`](crate::Instance::set_faps) drives. Each FAP that
    /// moves vertices becomes a blend shape named `FAP 3` and so on.
    pub fn with_face(&self, face: &FaceDefinition) -> Result<Self> {
        let mut asset = self.asset().clone();

        let mut shapes = Vec::new();
        let mut targets = Vec::new();
        for (fap, offsets) in offsets_by_fap(self.asset(), face)? {
            let morph = asset.skeleton.add_morph(&format!("FAP {fap}"), 0.0);
            shapes.push(FapShape { fap, morph });
            targets.push((morph, offsets));
        }
        self.add_targets(&mut asset, targets);

        let joints = bind_head_and_eyes(&mut asset, face)?;
        let visemes = face.visemes.each_ref().map(|name| self.morphs().all_named(name).to_vec());
        let expressions = face.expressions.each_ref().map(|name| self.morphs().all_named(name).to_vec());

        asset.face = Some(FaceRig { shapes, visemes, expressions, joints, mixes: Vec::new() });
        Ok(Self::new(asset))
    }

    /// Fails unless the model was given a face.
    pub(crate) fn face(&self) -> Result<&FaceRig> {
        let rig = self.asset().face.as_ref();
        rig.ok_or_else(|| {
            Error::invalid("the model has no face: see `Model::with_face` and `with_standard_face`")
        })
    }
}
