//! A model's gaze.

use super::expressions::weight_name;
use crate::error::{At, Result, ensure};
use crate::model::asset::Asset;
use crate::model::prepared::Model;
use crate::pose::{Gaze, GazeRange, GazeRig};

/// The blend shapes that hold the angles of the gaze, to the left and downwards.
pub(crate) const YAW_NAME: &str = "gaze.yaw";
pub(crate) const PITCH_NAME: &str = "gaze.pitch";

/// In the order of `GazeRig::looks`.
const LOOKS: [&str; 4] = ["lookLeft", "lookRight", "lookDown", "lookUp"];

impl Model {
    /// How the eyes move, if the file or the host has said.
    pub fn gaze(&self) -> Option<&Gaze> {
        self.asset().drivers.gaze.as_ref().map(|rig| &rig.gaze)
    }

    /// This model with eyes that [`Instance::set_gaze`](crate::Instance::set_gaze) aims. Straight ahead is
    /// [`forward`](Self::forward). It gains the blend shapes `gaze.yaw` and `gaze.pitch`, through which clips can aim them.
    pub fn with_gaze(&self, gaze: &Gaze) -> Result<Self> {
        let mut asset = self.asset_with_forward();
        asset.set_gaze(gaze.clone())?;
        Ok(Self::new(asset))
    }
}

impl Asset {
    pub(crate) fn set_gaze(&mut self, gaze: Gaze) -> Result<()> {
        for joint in gaze.eyes.into_iter().flatten().chain([gaze.head]) {
            self.skeleton.joints.find(joint).at("gaze")?;
        }
        for GazeRange { input, output, .. } in [gaze.inward, gaze.outward, gaze.up, gaze.down] {
            ensure!(
                input >= 0.0 && output.is_finite(),
                "the gaze has an impossible range, with the input {input} and the output {output}"
            );
        }
        ensure!(gaze.origin.is_finite(), "the origin of the gaze is not finite");

        let yaw = self.skeleton.find_or_add_morph(YAW_NAME);
        let pitch = self.skeleton.find_or_add_morph(PITCH_NAME);
        let mut rig = GazeRig::new(gaze, &self.skeleton, self.facing(), yaw, pitch);
        if !rig.has_eye_joints() {
            rig.looks = LOOKS.map(|name| self.skeleton.morphs.get(&weight_name(name)));
        }
        self.drivers.gaze = Some(rig);
        Ok(())
    }

    /// Fits the gaze to new expressions, or to a new forward direction.
    pub(in crate::model) fn renew_gaze(&mut self) -> Result<()> {
        self.drivers.gaze.take().map_or(Ok(()), |rig| self.set_gaze(rig.gaze))
    }
}
