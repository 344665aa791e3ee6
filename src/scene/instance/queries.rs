//! Questions about an instance's pose, and about where it may be without one.

use super::state::Instance;
use crate::anim::Pose;
use crate::bounds::{Aabb, Sphere};
use crate::error::Result;
use crate::handle::{JointId, Key};
use crate::pose::{LazyPose, PoseSource, SkinPose, reach_sphere, widening_of};
use crate::scene::handle::InstanceId;
use glam::{Affine3A, Mat4};

impl Instance {
    /// A joint's world transform. This poses the joint and its ancestors if need be, seen or not.
    pub fn joint_transform(&mut self, joint: impl Key<JointId>) -> Result<Mat4> {
        let joint = self.model.joints().find(joint)?;
        Ok((self.world * self.joint_in_model(joint)).into())
    }

    /// The current local transforms and blend-shape weights. Under [`set_model_pose`](Self::set_model_pose)
    /// the transforms are still the clips'.
    pub fn pose(&mut self) -> &Pose {
        let rig = self.model.rig();
        let source = PoseSource { recipe: &self.recipe, world: &self.world };
        self.queried.at_version(self.pose_version, rig.skeleton).locals(&rig, source)
    }

    /// A model-space box that holds the current pose: the one that culling uses.
    pub fn bounds(&mut self) -> Aabb {
        let margin = self.margin();
        self.skin_pose().bounds.padded(margin)
    }

    pub(crate) fn joint_in_model(&mut self, joint: JointId) -> Affine3A {
        let rig = self.model.rig();
        let source = PoseSource { recipe: &self.recipe, world: &self.world };
        self.queried.at_version(self.pose_version, rig.skeleton).joint(&rig, source, joint)
    }

    pub(crate) fn skin_pose(&mut self) -> &SkinPose {
        let rig = self.model.rig();
        let source = PoseSource { recipe: &self.recipe, world: &self.world };
        self.queried.at_version(self.pose_version, rig.skeleton).skin(&rig, source)
    }

    /// A model-space box that holds the instance for as long as it plays on unchanged. Only one that rests
    /// or plays one clip has such a box.
    #[inline(always)]
    pub(crate) fn lasting_box(&self) -> Option<Aabb> {
        let is_at_rest = self.recipe.mixer.is_empty() && !self.recipe.is_controlled();
        let bounds = if is_at_rest {
            self.model.bounds()
        } else {
            self.model.clip_bounds(self.recipe.solo()?.clip)?
        };
        Some(bounds.padded(self.margin()))
    }

    /// A model-space sphere that holds the instance for as long as it plays on unchanged.
    #[inline(always)]
    pub(crate) fn lasting_sphere(&self) -> Sphere {
        if let Some(bounds) = self.lasting_box() {
            return Sphere::around(&bounds);
        }
        let rig = self.model.rig();
        let sphere = reach_sphere(&rig, &self.recipe, widening_of(&rig, &self.recipe));
        Sphere { radius: sphere.radius + self.margin(), ..sphere }
    }
}

/// Room for a queried pose that instances use in turn, so that they need not each keep one.
#[derive(Default)]
pub(crate) struct SharedPose {
    /// The instance that `pose` is of, and the version of its pose.
    owner: Option<(InstanceId, u64)>,
    pose: LazyPose,
}

impl SharedPose {
    pub fn joint_in_model(&mut self, instance: &Instance, joint: JointId) -> Affine3A {
        let rig = instance.model.rig();
        let owner = Some((instance.id, instance.pose_version));
        if self.owner != owner {
            self.owner = owner;
            self.pose.restart(rig.skeleton);
        }
        self.pose.joint(&rig, instance.pose_source(), joint)
    }
}
