//! What is measured once on a humanoid, for hosts that know nothing of its rig: its bones' standard frames, and its legs.

use super::body::Body;
use super::reference::Reference;
use super::stage::Stage;
use crate::bounds::Aabb;
use crate::error::{Error, ErrorKind, Result};
use crate::handle::JointId;
use crate::model::{Anatomy, HumanBone, Humanoid, Model, Side};
use crate::pose::{Leg, Legs};
use glam::{Mat3A, Vec3};

/// A foot without toes has its ball this share of a leg's length ahead of the ankle.
const FOOT_LENGTH: f32 = 0.15;

impl Model {
    /// A bone's joint, and what takes the bone's frame in the standard T-pose to that joint's own space.
    pub(crate) fn standard_frame(&self, bone: HumanBone) -> Result<(JointId, Mat3A)> {
        let missing = || Error::new(ErrorKind::NotFound, format_args!("the model has no {bone:?}"));
        self.anatomy()?.frames[bone as usize].ok_or_else(missing)
    }

    pub(crate) fn legs(&self) -> Result<&Legs> {
        let unfit =
            || Error::invalid("each shin must hang from its thigh, and the legs and arms from one joint");
        self.anatomy()?.legs.as_ref().ok_or_else(unfit)
    }

    /// The [map](Self::humanoid), or an error that names the required bones that it lacks.
    pub(super) fn complete_humanoid(&self) -> Result<Humanoid> {
        let humanoid = self.humanoid();
        let missing: Vec<String> = humanoid.missing().iter().map(|bone| format!("{bone:?}")).collect();
        if missing.is_empty() {
            return Ok(humanoid);
        }
        let objection = self.guessed_humanoid().objection.map(|objection| format!("{objection}, so "));
        let cause = format!(
            "it is no humanoid: {}no joint was found for {}; `with_humanoid` can name them",
            objection.unwrap_or_default(),
            missing.join(", ")
        );
        Err(Error::new(ErrorKind::NotFound, cause))
    }

    fn anatomy(&self) -> Result<&Anatomy> {
        if let Some(known) = self.prepared.anatomy.get() {
            return Ok(known);
        }
        let humanoid = self.complete_humanoid()?;
        Ok(self.prepared.anatomy.get_or_init(|| Box::new(self.measure_anatomy(&humanoid))))
    }

    fn measure_anatomy(&self, humanoid: &Humanoid) -> Anatomy {
        let asset = self.asset();
        let Reference { rest, axes, stage, .. } = Reference::of(self, humanoid);

        let mut frames = vec![None; HumanBone::all().len()];
        for (bone, joint) in humanoid.iter() {
            let turn = if asset.is_t_posed {
                rest.joint_rotation(joint).inverse() * asset.facing()
            } else {
                axes.offset(joint)
            };
            frames[bone as usize] = Some((joint, self.frame(joint) * Mat3A::from_quat(turn)));
        }
        // Large feet put the ankles far above the soles.
        let guess = stage.floor(&rest);
        let Aabb { min, max } = self.bounds();
        let soles = min.dot(stage.up()).min(max.dot(stage.up()));
        let floor = if soles.abs() < (soles - guess).abs() { 0.0 } else { guess };
        Anatomy { legs: legs(&rest, &stage, floor, &frames), frames }
    }
}

fn legs(rest: &Body, stage: &Stage, floor: f32, frames: &[Option<(JointId, Mat3A)>]) -> Option<Legs> {
    let (skeleton, length) = (rest.skeleton, rest.leg_length());
    let [ankle_height, toes_height] = stage.standing_heights.map(|height| height - floor);
    let leg = |side: Side| {
        let of = |bone: HumanBone| frames[bone.on(side) as usize];
        let ((thigh, of_thigh), (shin, _)) = (of(HumanBone::LeftUpperLeg)?, of(HumanBone::LeftLowerLeg)?);
        let (foot, of_foot) = of(HumanBone::LeftFoot)?;
        let heel = Vec3::NEG_Y * ankle_height;
        let toes = rest.position(HumanBone::LeftToes.on(side));
        let ball = toes.map(|toes| rest.joints[foot.index()].inverse().transform_point3(toes));
        skeleton.is_ancestor(thigh, shin).then(|| Leg {
            joints: [thigh, shin, foot],
            sole: [of_foot * heel, ball.unwrap_or(of_foot * (heel + Vec3::Z * FOOT_LENGTH * length))],
            ball_height: if ball.is_some() { toes_height } else { 0.0 },
            foot_left: of_foot * Vec3::X,
            knee_ahead: of_thigh * Vec3::Z,
        })
    };

    let hips = rest.humanoid.joint(HumanBone::Hips)?;
    let limbs =
        [HumanBone::LeftUpperLeg, HumanBone::LeftUpperArm].map(|bone| Side::BOTH.map(|side| bone.on(side)));
    let carries_all = |&top: &JointId| {
        limbs
            .as_flattened()
            .iter()
            .filter_map(|&bone| rest.humanoid.joint(bone))
            .all(|limb| skeleton.is_ancestor(top, limb))
    };
    let top = std::iter::once(hips).chain(skeleton.ancestors(hips)).find(carries_all)?;
    Some(Legs { top, legs: [leg(Side::Left)?, leg(Side::Right)?], up: stage.up(), floor, length })
}
