//! Compiles feature points into sparse blend shapes, so that they need no path of their own.

use super::definition::FaceDefinition;
use crate::error::{Error, Result};
use crate::handle::JointId;
use crate::model::edit::vertices::Offsets;
use crate::model::prepared::Model;
use std::collections::BTreeMap;

pub(crate) use super::rig::FaceRig;

impl Model {
    /// This model with a face that [`Instance::set_faps`](crate::Instance::set_faps) drives. Each FAP that
    /// moves vertices becomes a blend shape named `FAP 3` and so on.
    pub fn with_face(&self, face: &FaceDefinition) -> Result<Self> {
        let (mut asset, mut shapes) = (self.asset().clone(), BTreeMap::<u8, Offsets>::new());
        let palette = asset.rest_palette();
        for point in &face.points {
            self.spread(face, point, &palette, &mut shapes)?;
        }
        let mut rig = FaceRig {
            shapes: shapes
                .keys()
                .map(|&fap| (fap, asset.skeleton.add_morph(&format!("FAP {fap}"), 0.0)))
                .collect(),
            visemes: face.visemes.each_ref().map(|name| self.morphs().get(name)),
            expressions: face.expressions.each_ref().map(|name| self.morphs().get(name)),
            joints: [None; 3],
        };
        self.add_targets(&mut asset, rig.shapes.iter().map(|&(_, morph)| morph).zip(shapes.into_values()));
        let (joints, rest) = (super::joints::bind(&mut asset, face)?, asset.skeleton.rest_in_model_space());
        let rotation = |joint: JointId| crate::Transform::decompose(rest[joint.index()].into()).0.rotation;
        rig.joints = joints.map(|joint| joint.map(|joint| (joint, rotation(joint))));
        asset.face = Some(rig);
        Ok(Self::new(asset))
    }

    pub(crate) fn face(&self) -> Result<&FaceRig> {
        self.asset()
            .face
            .as_ref()
            .ok_or_else(|| Error::invalid("the model has no face: see `Model::with_face`"))
    }
}
