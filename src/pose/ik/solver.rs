//! What all IK solvers do to a pose: read joints in model space, and turn them.

use crate::anim::{Pose, Skeleton, Transform};
use crate::handle::{ChannelId, JointId};
use crate::pose::algebra;
use glam::{Affine3A, Mat3, Mat3A, Quat, Vec3};

/// A length below this share of another counts as none beside it.
pub(super) const NEGLIGIBLE_SHARE: f32 = 1e-4;

/// The rotation that a joint had before a constraint turned it.
#[derive(Clone, Copy)]
pub(crate) struct SavedRotation {
    pub joint: JointId,
    pub rotation: Quat,
}

/// What a solver keeps for one pose.
#[derive(Default)]
pub(crate) struct SolverMemory {
    pub path: JointPath,
    /// Put back from the last to the first, these undo the constraints so far.
    pub saved: Vec<SavedRotation>,
    /// Working memory: the joints of a chain from the top down, and their positions.
    pub(super) chain: Vec<JointId>,
    pub(super) points: Vec<Vec3>,
    pub(super) lengths: Vec<f32>,
    /// The last joint of a chain in the space of each of them, from the bottom up.
    pub(super) ends: Vec<Affine3A>,
}

impl SolverMemory {
    pub fn clear(&mut self) {
        self.path.clear();
        self.saved.clear();
    }
}

/// Solves constraints on one pose.
pub(crate) struct Solver<'a, L> {
    pub skeleton: &'a Skeleton,
    pub locals: &'a mut L,
    pub memory: &'a mut SolverMemory,
}

/// Two directions that fix an orientation. Only the part of `up` that is across `forward` counts.
#[derive(Clone, Copy)]
pub(super) struct Heading {
    pub forward: Vec3,
    pub up: Vec3,
}

impl Heading {
    pub fn transformed(self, matrix: &Mat3A) -> Self {
        Self { forward: matrix * self.forward, up: matrix * self.up }
    }

    /// The rotation that takes +z and +y to these; `None` if they are parallel.
    pub fn rotation(self) -> Option<Quat> {
        let forward = self.forward.try_normalize()?;
        let side = self.up.try_normalize()?.cross(forward).try_normalize()?;
        Some(Quat::from_mat3(&Mat3::from_cols(side, forward.cross(side), forward)))
    }
}

impl<L: Locals> Solver<'_, L> {
    pub(super) fn save(&mut self, joint: JointId) {
        self.memory.saved.push(SavedRotation { joint, rotation: self.locals.local(joint).rotation });
    }

    /// Lists and saves the joints from `top` down to `end`.
    pub(super) fn save_chain(&mut self, top: JointId, end: JointId) {
        let upwards = std::iter::once(end).chain(self.skeleton.ancestors(end));
        self.memory.chain.clear();
        self.memory.chain.extend(upwards.take_while(|&joint| joint >= top));
        self.memory.chain.reverse();
        for index in 0..self.memory.chain.len() {
            self.save(self.memory.chain[index]);
        }
    }

    pub fn set_rotation(&mut self, joint: JointId, rotation: Quat) {
        self.locals.set_rotation(joint, rotation);
        self.memory.path.forget(self.skeleton, joint);
    }

    pub fn in_model(&mut self, joint: JointId) -> Affine3A {
        self.memory.path.in_model(self.skeleton, self.locals, joint)
    }

    pub fn position(&mut self, joint: JointId) -> Vec3 {
        self.in_model(joint).translation.into()
    }

    pub fn parent_in_model(&mut self, joint: JointId) -> Affine3A {
        self.skeleton.parents[joint.index()].map_or(Affine3A::IDENTITY, |parent| self.in_model(parent))
    }

    /// A joint in the own space of `above`, which is that joint or an ancestor.
    pub fn product(&mut self, above: JointId, joint: JointId) -> Affine3A {
        let upwards =
            std::iter::once(joint).chain(self.skeleton.ancestors(joint)).take_while(|&joint| joint != above);
        upwards
            .map(|joint| self.locals.local(joint).to_affine())
            .reduce(|below, above| above * below)
            .unwrap_or(Affine3A::IDENTITY)
    }

    /// Takes directions from model space to that of a joint's parent.
    pub fn model_to_parent(&mut self, joint: JointId) -> Mat3A {
        self.parent_in_model(joint).matrix3.inverse()
    }

    /// Turns a joint by the shortest arc that takes one model-space direction to another.
    pub(super) fn turn(&mut self, joint: JointId, to_parent: &Mat3A, from: Vec3, to: Vec3) {
        let turned = shortest_arc(to_parent * from, to_parent * to) * self.locals.local(joint).rotation;
        self.set_rotation(joint, turned.normalize());
    }

    /// Turns a joint by `share` of what takes one model-space heading to another.
    pub(super) fn orient(&mut self, joint: JointId, from: Heading, to: Heading, share: f32) {
        let to_parent = self.model_to_parent(joint);
        if let Some(from) = from.transformed(&to_parent).rotation()
            && let Some(to) = to.transformed(&to_parent).rotation()
        {
            let turned = Quat::IDENTITY.slerp(to * from.inverse(), share) * self.locals.local(joint).rotation;
            self.set_rotation(joint, turned.normalize());
        }
    }
}

/// The turn from one direction to another, as a quaternion of any length.
#[inline]
pub(crate) fn shortest_arc(from: Vec3, to: Vec3) -> Quat {
    Quat::from_array(algebra::shortest_arc(from.into(), to.into()))
}

/// Local transforms that can be read and turned one joint at a time.
pub(crate) trait Locals {
    fn local(&mut self, joint: JointId) -> Transform;
    fn set_rotation(&mut self, joint: JointId, rotation: Quat);
}

/// The model-space matrices from a root down to the joint that was last asked for. Asking for another joint
/// walks only the part of its chain that is not on the path yet.
#[derive(Default)]
pub(crate) struct JointPath {
    /// Indexed by depth.
    steps: Vec<PathStep>,
}

#[derive(Clone, Copy)]
struct PathStep {
    joint: JointId,
    in_model: Affine3A,
}

impl JointPath {
    pub fn clear(&mut self) {
        self.steps.clear();
    }

    /// Forgets a joint whose local transform has changed, and those below it.
    pub fn forget(&mut self, skeleton: &Skeleton, joint: JointId) {
        if self.holds(skeleton, joint) {
            self.steps.truncate(skeleton.depths[joint.index()] as usize);
        }
    }

    /// A joint in model space.
    pub fn in_model(&mut self, skeleton: &Skeleton, locals: &mut impl Locals, joint: JointId) -> Affine3A {
        let depth = skeleton.depths[joint.index()] as usize;
        if !self.holds(skeleton, joint) {
            let first_new = self.lead_to(skeleton, joint);
            for index in first_new..=depth {
                let local = locals.local(self.steps[index].joint).to_affine();
                self.steps[index].in_model =
                    if index == 0 { local } else { self.steps[index - 1].in_model * local };
            }
        }
        self.steps[depth].in_model
    }

    #[inline]
    fn holds(&self, skeleton: &Skeleton, joint: JointId) -> bool {
        self.steps.get(skeleton.depths[joint.index()] as usize).is_some_and(|step| step.joint == joint)
    }

    /// Makes the path end at `joint`. Returns the depth from which its matrices are out of date.
    fn lead_to(&mut self, skeleton: &Skeleton, joint: JointId) -> usize {
        let mut depth = skeleton.depths[joint.index()] as usize;
        // A new step names `joint`, which is no ancestor of itself, so none passes for known.
        self.steps.resize(depth + 1, PathStep { joint, in_model: Affine3A::IDENTITY });
        self.steps[depth].joint = joint;
        for ancestor in skeleton.ancestors(joint) {
            if self.steps[depth - 1].joint == ancestor {
                break;
            }
            depth -= 1;
            self.steps[depth].joint = ancestor;
        }
        depth
    }
}

/// A whole pose, whether it stands alone or is one lane of a batch.
pub(crate) trait DrivenPose: Locals {
    fn set_local(&mut self, joint: JointId, local: &Transform);

    fn channel(&self, channel: ChannelId) -> f32;
    fn set_channel(&mut self, channel: ChannelId, value: f32);
}

impl Locals for Pose {
    fn local(&mut self, joint: JointId) -> Transform {
        self.joints[joint.index()]
    }

    fn set_rotation(&mut self, joint: JointId, rotation: Quat) {
        self.joints[joint.index()].rotation = rotation;
    }
}

impl DrivenPose for Pose {
    fn set_local(&mut self, joint: JointId, local: &Transform) {
        self.joints[joint.index()] = *local;
    }

    fn channel(&self, channel: ChannelId) -> f32 {
        self.channels[channel.index()]
    }

    fn set_channel(&mut self, channel: ChannelId, value: f32) {
        self.channels[channel.index()] = value;
    }
}
