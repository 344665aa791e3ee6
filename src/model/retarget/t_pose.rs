//! Retargeting between two rigs that both rest in VRM's T-pose, with the results of three-vrm: each bone turns against its
//! parent as the source's does, and the hips travel in proportion to their height.

use super::body::Body;
use super::transfer::PoseTransfer;
use crate::anim::{Clip, Target, Transform};
use crate::handle::JointId;
use crate::model::asset::Asset;
use crate::model::humanoid::{HumanBone, Humanoid};
use glam::{Affine3A, Quat, Vec3};

/// Hips that rest lower than this share of a leg's length are not above the floor.
const LEAST_HEIGHT: f32 = 0.25;

pub(super) struct TPoseTransfer {
    bones: Vec<SharedBone>,
    hips: SharedBone,
    /// From the translation of the source's hips to that of the target's.
    travel: Affine3A,
}

#[derive(Clone, Copy)]
struct SharedBone {
    source: JointId,
    target: JointId,
    /// The target's rotation is the source's between these two.
    before: Quat,
    after: Quat,
}

impl TPoseTransfer {
    /// Each array has the source and then the target. `None` unless both rest in the T-pose.
    pub fn new(assets: [&Asset; 2], humanoids: &[Humanoid; 2]) -> Option<Self> {
        if !assets.iter().all(|asset| asset.is_t_posed) {
            return None;
        }
        let [source, target] = [0, 1].map(|rig| Body::at_rest(&assets[rig].skeleton, &humanoids[rig]));
        let turn = assets[1].facing() * assets[0].facing().inverse();
        let shared = |bone: HumanBone| {
            let [own, other] = [source.humanoid.joint(bone)?, target.humanoid.joint(bone)?];
            let after = source.joint_rotation(own).inverse() * turn.inverse() * target.joint_rotation(other);
            let [own_rest, other_rest] = [(&source, own), (&target, other)]
                .map(|(body, joint)| body.skeleton.rest.joints[joint.index()]);
            let before = other_rest.rotation * after.inverse() * own_rest.rotation.inverse();
            Some(SharedBone { source: own, target: other, before, after })
        };

        let hips = shared(HumanBone::Hips)?;
        let travel = parent_of(&target, hips.target).inverse()
            * travel_in_model(&source, &target, turn)?
            * parent_of(&source, hips.source);
        travel.is_finite().then(|| Self {
            bones: HumanBone::all().filter_map(shared).collect(),
            hips,
            travel,
        })
    }
}

fn parent_of(body: &Body, joint: JointId) -> Affine3A {
    body.skeleton.parents[joint.index()].map_or(Affine3A::IDENTITY, |parent| body.joints[parent.index()])
}

/// From a place of the source's hips to that of the target's. A source that rests with its hips at the origin travels from
/// where the target's rest.
fn travel_in_model(source: &Body, target: &Body, turn: Quat) -> Option<Affine3A> {
    let [from, to] = [source.position(HumanBone::Hips)?, target.position(HumanBone::Hips)?];
    if from.y > LEAST_HEIGHT * source.leg_length() {
        return Some(Affine3A::from_scale_rotation_translation(Vec3::splat(to.y / from.y), turn, Vec3::ZERO));
    }
    let scale = Vec3::splat(target.leg_length() / source.leg_length());
    Some(Affine3A::from_scale_rotation_translation(scale, turn, to) * Affine3A::from_translation(-from))
}

impl PoseTransfer for TPoseTransfer {
    fn targets(&self, clip: &Clip) -> Vec<Target> {
        let turned = self.bones.iter().filter(|bone| clip.has_track(Target::Rotation(bone.source)));
        let travel = clip
            .has_track(Target::Translation(self.hips.source))
            .then_some(Target::Translation(self.hips.target));
        turned.map(|bone| Target::Rotation(bone.target)).chain(travel).collect()
    }

    fn transfer(&mut self, source_locals: &[Transform], locals: &mut [Transform]) {
        for &SharedBone { source, target, before, after } in &self.bones {
            locals[target.index()].rotation =
                (before * source_locals[source.index()].rotation * after).normalize();
        }
        locals[self.hips.target.index()].translation =
            self.travel.transform_point3(source_locals[self.hips.source.index()].translation);
    }
}
