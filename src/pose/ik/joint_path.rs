//! Single joints in model space, for those who need a few and not all.

use crate::anim::{Skeleton, Transform};
use crate::handle::JointId;
use glam::{Affine3A, Quat};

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
