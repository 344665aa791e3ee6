//! Which way a model faces, and who made it.

use super::metadata::Metadata;
use crate::error::{Result, ensure};
use crate::model::asset::Asset;
use crate::model::humanoid::{HumanBone, Humanoid};
use crate::model::prepared::Model;
use glam::{Quat, Vec3};
use std::sync::Arc;

impl Model {
    /// The level unit direction in which the model faces at rest: as the host or a VRM file gave it, or else the axis that a
    /// humanoid's limbs suggest, or else +z. VRM 0.x avatars face -z.
    pub fn forward(&self) -> Vec3 {
        self.asset().forward.or_else(|| forward_by_limbs(self.asset(), &self.humanoid())).unwrap_or(Vec3::Z)
    }

    /// This model with another [`forward`](Self::forward) direction, which its gaze goes by. No vertex moves.
    pub fn with_forward(&self, forward: Vec3) -> Result<Self> {
        let level = forward.with_y(0.0).try_normalize();
        ensure!(level.is_some(), "the forward direction must be finite, and not straight up or down");
        let mut asset = Asset { forward: level, ..self.asset().clone() };
        asset.renew_gaze()?;
        Ok(self.with_same_rig(asset))
    }

    /// The credits and licence terms, as a VRM file or the host gave them.
    pub fn metadata(&self) -> Option<&Metadata> {
        self.asset().metadata.as_deref()
    }

    /// This model with other credits and licence terms.
    pub fn with_metadata(&self, metadata: Metadata) -> Self {
        self.with_same_rig(Asset { metadata: Some(Arc::new(metadata)), ..self.asset().clone() })
    }

    /// A copy of the asset that knows which way it faces.
    pub(in crate::model) fn asset_with_forward(&self) -> Asset {
        Asset { forward: Some(self.forward()), ..self.asset().clone() }
    }
}

impl Asset {
    /// The turn about +y from +z to the direction that was given.
    pub(crate) fn facing(&self) -> Quat {
        self.forward.map_or(Quat::IDENTITY, |forward| Quat::from_rotation_y(forward.x.atan2(forward.z)))
    }
}

fn forward_by_limbs(asset: &Asset, humanoid: &Humanoid) -> Option<Vec3> {
    if !humanoid.missing().is_empty() {
        return None;
    }
    let rest = asset.skeleton.rest_in_model_space();
    let position = |bone: HumanBone| Some(Vec3::from(rest[humanoid.joint(bone)?.index()].translation));
    let across_legs = position(HumanBone::LeftUpperLeg)? - position(HumanBone::RightUpperLeg)?;
    let across_arms = position(HumanBone::LeftUpperArm)? - position(HumanBone::RightUpperArm)?;
    let forward = (across_legs + across_arms).cross(Vec3::Y).try_normalize()?;
    let axis = forward.abs().max_position();
    Some(Vec3::AXES[axis] * forward[axis].signum())
}
