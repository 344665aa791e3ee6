//! Poses any humanoid from a tracker's bones, and any face from ARKit's values.

use super::instance::Instance;
use crate::anim::{Transform, rotation_of, twist_angle, unit_rotation};
use crate::error::{Result, ensure};
use crate::handle::JointId;
use crate::model::{ARKIT_NAMES, Anatomy, BONE_COUNT, HumanBone, Member, Tie, arkit_index};
use crate::pose::{TrackedJoint, layered_transform};
use glam::{Affine3A, Mat3A, Quat};
use std::cell::RefCell;

/// One bone for [`Instance::set_bones`].
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct TrackedBone {
    /// Which bone it is.
    pub bone: HumanBone,
    /// Its turn from the T-pose, against the bone that carries it, in [standard frames](Instance::bone_transform).
    pub rotation: Quat,
    /// From 0, which leaves it to the clips, to 1.
    pub weight: f32,
}

impl TrackedBone {
    /// A bone with a rotation and a weight.
    pub fn new(bone: HumanBone, rotation: Quat, weight: f32) -> Self {
        Self { bone, rotation, weight }
    }
}

/// A bone in model space, in its standard frame.
#[derive(Clone, Copy, Default)]
struct Placement {
    /// As the clips have it.
    animated: Affine3A,
    /// With the tracker's bones blended in.
    tracked: Affine3A,
    /// Its orientation at full weight, and the weight with which the clips can go on beneath that.
    goal: Quat,
    weight: f32,
    /// Whether tracking changes it, or any bone that carries it.
    is_moved: bool,
}

/// A joint's local transform under the clips, and its matrix in model space.
type Posed = (Transform, Affine3A);

thread_local! {
    /// Working memory, by joint.
    static JOINTS: RefCell<Vec<Posed>> = RefCell::default();
}

impl Instance {
    /// Poses a humanoid by rotations that mean the same on every rig, in place of those of the last call. Bones that are left out
    /// keep to the clips, and the rotation of one that the model lacks passes to those below it. IK applies on top.
    ///
    /// While clips play beneath, call this after each step of the clock.
    pub fn set_bones(&mut self, bones: &[TrackedBone]) -> Result<&mut Self> {
        let mut given = [(Quat::IDENTITY, 0.0); BONE_COUNT];
        for &TrackedBone { bone, rotation, weight } in bones {
            ensure!(
                rotation.is_finite() && !weight.is_nan(),
                "the rotation or the weight of {bone:?} is not finite"
            );
            given[bone as usize] = (unit_rotation(rotation.into()), weight.clamp(0.0, 1.0));
        }
        if bones.is_empty() {
            self.recipe.controls_mut().tracked.clear();
        } else {
            let model = self.model().clone();
            let anatomy = model.anatomy()?;
            JOINTS.with_borrow_mut(|joints| {
                self.sample_members(anatomy, joints);
                self.track_members(anatomy, &place_bones(anatomy, joints, &given), joints);
            });
        }
        Ok(self.pose_changed())
    }

    /// A bone's rotation in the current pose, as [`set_bones`](Self::set_bones) takes it. One that the model lacks has none.
    pub fn bone_rotation(&mut self, bone: HumanBone) -> Result<Quat> {
        let model = self.model().clone();
        let anatomy = model.anatomy()?;
        let mut orientation = |bone: HumanBone| {
            let (joint, frame) = anatomy.frames[bone as usize]?;
            Some(rotation_of(&(self.joint_in_model(joint).matrix3 * frame)))
        };
        let Some(own) = orientation(bone) else { return Ok(Quat::IDENTITY) };
        let carrier = std::iter::successors(bone.parent(), |above| above.parent()).find_map(orientation);
        Ok((carrier.unwrap_or(anatomy.stance).inverse() * own).normalize())
    }

    fn sample_members(&self, anatomy: &Anatomy, joints: &mut Vec<Posed>) {
        let rig = self.model.rig();
        joints.resize(rig.skeleton.parents.len(), Posed::default());
        for &Member { joint, .. } in &anatomy.members {
            let local = layered_transform(&rig, &self.recipe, joint);
            joints[joint.index()] = (local, self.parent_among(joints, joint) * local.to_affine());
        }
    }

    fn parent_among(&self, joints: &[Posed], joint: JointId) -> Affine3A {
        self.model.asset().skeleton.parents[joint.index()]
            .map_or(Affine3A::IDENTITY, |parent| joints[parent.index()].1)
    }

    /// Finds the local transforms that take the joints to their bones' places.
    fn track_members(&mut self, anatomy: &Anatomy, bones: &[Placement; BONE_COUNT], joints: &mut [Posed]) {
        self.recipe.controls_mut().tracked.clear();
        for &Member { joint, tie, seat } in &anatomy.members {
            let (parent, (local, animated)) = (self.parent_among(joints, joint), joints[joint.index()]);
            let carried = parent * local.to_affine();
            let turned_to = |orientation: Quat, frame: Mat3A| {
                let turn = Mat3A::from_quat(orientation * rotation_of(&(carried.matrix3 * frame)).inverse());
                rotation_of(&(parent.matrix3.inverse() * turn * parent.matrix3)) * local.rotation
            };
            let seated = |rotation: Quat, weight: f32| {
                (weight > 0.0).then_some(TrackedJoint {
                    rotation,
                    weight,
                    translation: Some(seat.translation),
                })
            };
            let moved_with = |bone: &Placement| {
                let placed = bone.tracked * bone.animated.inverse() * animated;
                let rotation = turned_to(rotation_of(&placed.matrix3), Mat3A::IDENTITY);
                TrackedJoint {
                    rotation,
                    weight: 1.0,
                    translation: Some(parent.inverse().transform_point3(placed.translation.into())),
                }
            };

            let tracked = match tie {
                Tie::None => None,
                Tie::Before(bone) => seated(seat.rotation, bones[bone as usize].weight),
                Tie::Bone { bone, is_apart: false } => {
                    anatomy.frames[bone as usize].and_then(|(_, frame)| {
                        let Placement { goal, weight, .. } = bones[bone as usize];
                        let mut tracked = seated(turned_to(goal, frame), weight)?;
                        tracked.translation.take_if(|_| bone == HumanBone::Hips);
                        Some(tracked)
                    })
                }
                Tie::Bone { bone, is_apart: true } | Tie::Follower(bone) => {
                    let bone = &bones[bone as usize];
                    (bone.is_moved || carried != animated).then(|| moved_with(bone))
                }
                Tie::Twist { bones: ends, axis, share, frame } => {
                    let [own, other] = ends.map(|bone| &bones[bone as usize]);
                    let weight = if ends[0] < ends[1] { other.weight } else { own.weight };
                    let [own, other] = [own, other].map(|bone| rotation_of(&bone.tracked.matrix3));
                    let orientation =
                        own * Quat::from_axis_angle(axis, share * twist_angle(own.inverse() * other, axis));
                    seated(turned_to(orientation, frame), weight)
                }
            };
            // Below a joint that a clip scales to nothing, no turn can be found.
            let tracked = tracked.filter(|tracked| tracked.over(local).is_finite());
            joints[joint.index()].1 =
                tracked.map_or(carried, |tracked| parent * tracked.over(local).to_affine());
            self.recipe.controls_mut().tracked.replace(joint, tracked);
        }
    }

    /// Gives the face any of [ARKit's values](crate::ARKIT_NAMES), from 0 to 1, by their names in either case.
    ///
    /// Each moves the blend shapes or the expression of that name, however the model spells it. Failing those, it moves VRM's
    /// expressions or the joint of the jaw. The eyes turn by their joints if they have any, unless they have a [gaze](Self::set_gaze) to follow.
    /// What the face cannot show is ignored. Each value holds until it is set again or cleared.
    pub fn set_arkit(&mut self, values: &[(&str, f32)]) -> Result<&mut Self> {
        let mut given = [None; ARKIT_NAMES.len()];
        for &(name, value) in values {
            ensure!(!value.is_nan(), "the value of {name:?} is not a number");
            given[arkit_index(name)?] = Some(value.clamp(0.0, 1.0));
        }
        for (index, value) in (0..).zip(given).filter_map(|(index, value)| Some((index, value?))) {
            self.recipe.controls_mut().arkit.set(index, value);
        }
        Ok(self.show_arkit())
    }

    pub(super) fn show_arkit(&mut self) -> &mut Self {
        let (controls, mut given) = (self.recipe.controls(), [None; ARKIT_NAMES.len()]);
        if controls.arkit.is_empty() {
            return self;
        }
        for (index, &value) in
            controls.arkit.iter().filter(|&(index, _)| usize::from(index) < ARKIT_NAMES.len())
        {
            let gives_way =
                controls.gaze_target.is_some() && ARKIT_NAMES[usize::from(index)].starts_with("eyeLook");
            given[usize::from(index)] = Some(if gives_way { 0.0 } else { value });
        }
        let model = self.model().clone();
        let (face, controls) = (model.arkit_face(), self.recipe.controls_mut());
        let mut is_change = false;
        for (channel, weight) in face.weights(&given) {
            is_change |= controls.channels.set(channel, weight);
        }
        for (joint, rotation) in face.rotations(&given) {
            is_change |= controls.joint_offsets.set(joint, Transform::from_rotation(rotation));
        }
        if is_change { self.pose_changed() } else { self }
    }

    /// Gives all that [`set_arkit`](Self::set_arkit) can move back to the clips.
    pub fn clear_arkit(&mut self) -> &mut Self {
        let model = self.model().clone();
        let (face, controls) = (model.arkit_face(), self.recipe.controls_mut());
        controls.arkit.clear();
        for (channel, _) in &face.channels {
            controls.channels.remove(*channel);
        }
        for turn in &face.turns {
            controls.joint_offsets.remove(turn.joint);
        }
        self.pose_changed()
    }
}

/// Goes down the body. A bone that is not tracked keeps the place that the clips give it on the one that carries it.
fn place_bones(
    anatomy: &Anatomy,
    joints: &[Posed],
    given: &[(Quat, f32); BONE_COUNT],
) -> [Placement; BONE_COUNT] {
    let stance = Affine3A::from_quat(anatomy.stance);
    let ground = Placement { animated: stance, tracked: stance, ..Placement::default() };
    let mut bones = [ground; BONE_COUNT];
    // For each bone that the model lacks, what it and those right above it pass on.
    let mut passed = [Quat::IDENTITY; BONE_COUNT];
    for bone in HumanBone::all() {
        let (rotation, weight) = given[bone as usize];
        let (carrier, inherited) = bone
            .parent()
            .map_or((ground, Quat::IDENTITY), |above| (bones[above as usize], passed[above as usize]));
        let Some((joint, frame)) = anatomy.frames[bone as usize] else {
            (bones[bone as usize], passed[bone as usize]) =
                (carrier, inherited * Quat::IDENTITY.slerp(rotation, weight));
            continue;
        };

        let in_model = joints[joint.index()].1;
        let animated = Affine3A::from_rotation_translation(
            rotation_of(&(in_model.matrix3 * frame)),
            in_model.translation.into(),
        );
        let (_, own, place) = (carrier.animated.inverse() * animated).to_scale_rotation_translation();
        let blended = inherited * own.slerp(rotation, weight);
        let (goal, weight) = if inherited == Quat::IDENTITY { (rotation, weight) } else { (blended, 1.0) };
        let place =
            if bone == HumanBone::Hips { place } else { place.lerp(anatomy.places[bone as usize], weight) };
        bones[bone as usize] = Placement {
            animated,
            tracked: carrier.tracked * Affine3A::from_rotation_translation(blended, place),
            goal: rotation_of(&carrier.tracked.matrix3) * goal,
            weight,
            is_moved: carrier.is_moved || weight > 0.0,
        };
    }
    bones
}
