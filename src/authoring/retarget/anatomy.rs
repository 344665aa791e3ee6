//! What is measured once on a humanoid, for hosts that know nothing of its rig: its bones' standard frames, and its legs.

use super::body::Body;
use super::followers::followers;
use super::legs::legs;
use super::plan::{Rule, plan};
use super::reference::Reference;
use crate::anim::rotation_of;
use crate::error::{Error, ErrorKind, Result};
use crate::handle::JointId;
use crate::model::{Anatomy, HumanBone, Humanoid, Member, Model, Tie};
use crate::pose::{JointSet, Legs};
use glam::{Affine3A, Mat3A};
use std::collections::BTreeMap;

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

    pub(crate) fn anatomy(&self) -> Result<&Anatomy> {
        if let Some(known) = self.prepared.anatomy.get() {
            return Ok(known);
        }
        let humanoid = self.complete_humanoid()?;
        Ok(self.prepared.anatomy.get_or_init(|| Box::new(self.measure_anatomy(&humanoid))))
    }

    fn measure_anatomy(&self, humanoid: &Humanoid) -> Anatomy {
        let asset = self.asset();
        let reference = Reference::of(self, humanoid);
        let Reference { rest, axes, stage, .. } = &reference;

        let mut frames = vec![None; HumanBone::all().len()];
        let frame_as = |joint: JointId, leader: JointId| {
            let turn = if asset.is_t_posed {
                rest.joint_rotation(joint).inverse() * asset.facing()
            } else {
                axes.offset_as(joint, leader)
            };
            self.frame(joint) * Mat3A::from_quat(turn)
        };
        for (bone, joint) in humanoid.iter() {
            frames[bone as usize] = Some((joint, frame_as(joint, joint)));
        }
        let floor = reference.floor(self);
        let stance = if asset.is_t_posed { asset.facing() } else { stage.basis };
        let straight = if asset.is_t_posed { rest } else { &axes.reference };
        let place = |bone: HumanBone| {
            let (carrier, frame) = frames[humanoid.carrier(bone)? as usize]?;
            let orientation = rotation_of(&(straight.joints[carrier.index()].matrix3 * frame));
            Some(orientation.inverse() * (straight.position(bone)? - straight.joint_position(carrier)))
        };
        let places = HumanBone::all().map(|bone| place(bone).unwrap_or_default()).collect();
        let members = members(self, &reference, straight, frame_as);
        Anatomy { legs: legs(asset, rest, stage, floor, &frames), frames, stance, places, members }
    }
}

/// Twist joints and followers are those that retargeting would drive.
fn members(
    model: &Model,
    reference: &Reference,
    straight: &Body,
    frame_as: impl Fn(JointId, JointId) -> Mat3A,
) -> Vec<Member> {
    let Body { skeleton, humanoid, .. } = reference.rest;
    let bone_of = |joint: JointId| humanoid.iter().find(|&(_, own)| own == joint).map(|(bone, _)| bone);
    let mut drivers = plan(&reference.axes, &reference.axes);
    drivers.extend(followers(&drivers, reference, model));
    let bone_at = |index: usize| {
        std::iter::successors(Some(index), |&index| drivers[index].anchor)
            .find_map(|index| bone_of(drivers[index].joint))
    };

    let mut ties = BTreeMap::new();
    for driver in &drivers {
        let Some(anchor) = driver.anchor.and_then(bone_at) else { continue };
        if let Rule::Twist { towards, axis, share } = driver.rule
            && let (Some(towards), Some(leader)) = (bone_at(towards), humanoid.joint(anchor))
        {
            ties.insert(
                driver.joint,
                Tie::Twist { bones: [anchor, towards], axis, share, frame: frame_as(driver.joint, leader) },
            );
        } else if matches!(driver.rule, Rule::Follow) {
            ties.insert(driver.joint, Tie::Follower(anchor));
        }
    }
    for (bone, joint) in humanoid.iter() {
        let is_apart = skeleton.ancestors(joint).find_map(bone_of) != humanoid.carrier(bone);
        ties.insert(joint, Tie::Bone { bone, is_apart });
        if !is_apart && bone != HumanBone::Hips {
            for above in skeleton.ancestors(joint).take_while(|&above| bone_of(above).is_none()) {
                ties.entry(above).or_insert(Tie::Before(bone));
            }
        }
    }
    let needed = JointSet::new(skeleton, ties.keys().copied()).includes;
    let member = |joint: JointId| {
        let parent = skeleton.parents[joint.index()]
            .map_or(Affine3A::IDENTITY, |parent| straight.joints[parent.index()]);
        let mut seat = skeleton.rest.joints[joint.index()];
        seat.translation = parent.inverse().transform_point3(straight.joint_position(joint));
        seat.turn_to(&parent, straight.joint_rotation(joint));
        Member { joint, tie: ties.get(&joint).copied().unwrap_or(Tie::None), seat }
    };
    skeleton.joint_ids().filter(|joint| needed[joint.index()]).map(member).collect()
}
