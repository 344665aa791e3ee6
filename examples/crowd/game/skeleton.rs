//! A model's skeleton at rest, in the form that searching it needs.

use crate::common::measure::exact_bounds;
use rigl::glam::{Mat4, Vec3};
use rigl::{Aabb, JointId, Model, Result, Scene};

#[derive(Clone, Copy)]
pub struct Joint {
    pub id: JointId,
    /// From the joint's space to the model's, at rest.
    pub rest: Mat4,
}

impl Joint {
    /// In model space, at rest.
    pub fn position(&self) -> Vec3 {
        self.rest.transform_point3(Vec3::ZERO)
    }
}

pub struct Skeleton<'a> {
    model: &'a Model,
    joints: Vec<Joint>,
    /// For each joint, how many joints of its branch have weights. Cameras and IK handles have none.
    weighted_in_branch: Vec<usize>,
    weighted_in_model: usize,
    /// Of the vertices, at rest.
    pub bounds: Aabb,
}

impl<'a> Skeleton<'a> {
    pub fn new(model: &'a Model) -> Result<Self> {
        let mut scene = Scene::new();
        let probe = scene.spawn(model, Mat4::IDENTITY);
        let at_rest = scene.instance_mut(probe)?;

        let mut joints = Vec::new();
        for (id, _) in model.joints().iter() {
            joints.push(Joint { id, rest: at_rest.joint_transform(id)? });
        }

        // Parents come before their children, so one pass backwards reaches every ancestor.
        let mut weighted_in_branch = vec![0; joints.len()];
        let mut weighted_in_model = 0;
        for &Joint { id, .. } in joints.iter().rev() {
            if model.joint_has_weights(id)? {
                weighted_in_branch[id.index()] += 1;
                weighted_in_model += 1;
            }
            if let Some(parent) = model.joint_parent(id)? {
                weighted_in_branch[parent.index()] += weighted_in_branch[id.index()];
            }
        }

        let bounds = exact_bounds(at_rest)?;
        Ok(Self { model, joints, weighted_in_branch, weighted_in_model, bounds })
    }

    /// The joints that move a part of the body and not all of it, less roots and any scaled to nothing.
    pub fn body_parts(&self) -> Vec<Joint> {
        let is_body_part = |&joint: &Joint| {
            let weighted = self.weighted_in_branch[joint.id.index()];
            let moves_a_part = weighted > 0 && weighted < self.weighted_in_model;
            moves_a_part && self.parent(joint).is_some() && joint.rest.inverse().is_finite()
        };
        self.joints.iter().copied().filter(is_body_part).collect()
    }

    /// Whether only one joint of this one's branch has weights, as at a fingertip.
    pub fn is_tip(&self, joint: Joint) -> bool {
        self.weighted_in_branch[joint.id.index()] == 1
    }

    pub fn name(&self, joint: Joint) -> &'a str {
        self.model.joints().name(joint.id).unwrap_or("")
    }

    /// From the joint's parent to its root.
    pub fn ancestors(&self, joint: Joint) -> impl Iterator<Item = Joint> {
        std::iter::successors(self.parent(joint), |&ancestor| self.parent(ancestor))
    }

    /// Whether `joint` is `branch` or below it.
    pub fn is_in_branch(&self, joint: Joint, branch: Joint) -> bool {
        joint.id == branch.id || self.ancestors(joint).any(|ancestor| ancestor.id == branch.id)
    }

    fn parent(&self, joint: Joint) -> Option<Joint> {
        let parent = self.model.joint_parent(joint.id).ok()??;
        Some(self.joints[parent.index()])
    }
}
