//! Finds the joints of a head and its eyes, or makes them for meshes that have none.

use super::definition::{FaceBinding, FaceDefinition};
use super::faps::RotationFaps;
use super::rig::FapJoint;
use crate::anim::{Bone, Transform};
use crate::bounds::Aabb;
use crate::error::{At, Error, ErrorKind, Result};
use crate::handle::JointId;
use crate::mesh::Section;
use crate::model::asset::Asset;
use glam::{Affine3A, Vec3};
use std::sync::Arc;

/// The joints that FAPs rotate: those of the head, the left eye and the right eye that are bound.
pub(super) fn bind_head_and_eyes(asset: &mut Asset, face: &FaceDefinition) -> Result<Vec<FapJoint>> {
    let mut binder = JointBinder::new(asset);
    let head = match &face.head {
        FaceBinding::Default => binder.default_head(),
        binding => binder.bind(binding, &NewJointPlan::HEAD)?,
    };
    let [left_binding, right_binding] = &face.eyes;
    let [left_pivot, right_pivot] = face.eye_pivots;
    let left_eye =
        binder.bind(left_binding, &NewJointPlan { name: "left eye", parent: head, pivot: left_pivot })?;
    let right_eye =
        binder.bind(right_binding, &NewJointPlan { name: "right eye", parent: head, pivot: right_pivot })?;

    let rest_joints = asset.skeleton.rest_in_model_space();
    let fap_joint = |joint: JointId, driven_by: RotationFaps| {
        let rest = Transform::decompose(rest_joints[joint.index()].into()).outer;
        FapJoint { joint, rest_rotation: rest.rotation, driven_by }
    };
    let joints = [
        head.map(|joint| fap_joint(joint, RotationFaps::HEAD)),
        left_eye.map(|joint| fap_joint(joint, RotationFaps::LEFT_EYE)),
        right_eye.map(|joint| fap_joint(joint, RotationFaps::RIGHT_EYE)),
    ];
    Ok(joints.into_iter().flatten().collect())
}

/// Finds joints in an asset, and adds new ones to it.
struct JointBinder<'a> {
    asset: &'a mut Asset,
    /// The batches that had no bones at the start, so that an eye can still take a mesh from a new head.
    static_batches: Vec<usize>,
}

/// Some sections of one batch.
struct BatchSections {
    batch: usize,
    sections: Vec<usize>,
}

/// What a joint is to be like, if one has to be made.
struct NewJointPlan {
    name: &'static str,
    parent: Option<JointId>,
    /// In model space. Without it, the joint lies in the middle of its meshes.
    pivot: Option<Vec3>,
}

impl NewJointPlan {
    const HEAD: Self = Self { name: "head", parent: None, pivot: None };
}

struct NewJoint {
    joint: JointId,
    bone: u32,
}

impl<'a> JointBinder<'a> {
    fn new(asset: &'a mut Asset) -> Self {
        let is_static = |&batch: &usize| asset.batches[batch].mesh.influences.is_empty();
        let static_batches = (0..asset.batches.len()).filter(is_static).collect();
        Self { asset, static_batches }
    }

    /// The joint named `head` or `Head`, or else a new one that moves all static meshes, if there are any.
    fn default_head(&mut self) -> Option<JointId> {
        let joints = &self.asset.skeleton.joints;
        if let Some(head) = joints.get("head").or_else(|| joints.get("Head")) {
            return Some(head);
        }

        let all_sections = self.static_sections(|_| true);
        self.add_joint_for_sections(&NewJointPlan::HEAD, &all_sections)
    }

    /// The joint that a binding asks for, or `None` for the default.
    fn bind(&mut self, binding: &FaceBinding, plan: &NewJointPlan) -> Result<Option<JointId>> {
        let joint = match binding {
            FaceBinding::Default => return Ok(None),
            FaceBinding::Joint(joint) => self.asset.skeleton.joints.find(joint)?,
            FaceBinding::Meshes(mesh_names) => {
                self.add_joint_for_meshes(plan, mesh_names).at(format_args!("the {}", plan.name))?
            }
        };
        Ok(Some(joint))
    }

    /// Adds a joint that moves the static meshes whose part or material has one of `mesh_names`.
    fn add_joint_for_meshes(&mut self, plan: &NewJointPlan, mesh_names: &[String]) -> Result<JointId> {
        let Asset { part_names, material_names, .. } = &*self.asset;
        for mesh_name in mesh_names {
            if part_names.get(mesh_name).is_none() && material_names.get(mesh_name).is_none() {
                let cause = format!("no part or material is named {mesh_name:?}");
                return Err(Error::new(ErrorKind::NotFound, cause));
            }
        }

        let is_listed = |name: &str| mesh_names.iter().any(|listed| listed == name);
        let sections = self.static_sections(|section| {
            part_names.name(section.part).is_ok_and(is_listed)
                || material_names.name(section.material).is_ok_and(is_listed)
        });

        let joint = self.add_joint_for_sections(plan, &sections);
        joint.ok_or_else(|| {
            let cause = format!("no static mesh has a part or material among {mesh_names:?}");
            Error::new(ErrorKind::NotFound, cause)
        })
    }

    /// The wanted sections of each static batch that has any.
    fn static_sections(&self, is_wanted: impl Fn(&Section) -> bool) -> Vec<BatchSections> {
        let mut found = Vec::new();
        for &batch in &self.static_batches {
            let all = &self.asset.batches[batch].sections;
            let sections: Vec<usize> = (0..all.len()).filter(|&section| is_wanted(&all[section])).collect();
            if !sections.is_empty() {
                found.push(BatchSections { batch, sections });
            }
        }
        found
    }

    /// Adds a joint for some sections, and binds them to it. `None` if they have no vertices.
    fn add_joint_for_sections(
        &mut self,
        plan: &NewJointPlan,
        selection: &[BatchSections],
    ) -> Option<JointId> {
        let bounds = self.bounds_of(selection);
        if bounds.is_empty() {
            return None;
        }

        let moving = self.add_joint_at(plan.name, plan.parent, plan.pivot.unwrap_or(bounds.center()));
        // Other sections of these batches need a bone too, and it must stay where it is.
        let fixed = self.add_joint_at("", None, bounds.center());

        for BatchSections { batch, sections } in selection {
            let batch = Arc::make_mut(&mut self.asset.batches[*batch]);
            batch.bind_sections(sections.iter().copied(), moving.bone, fixed.bone);
        }
        Some(moving.joint)
    }

    fn bounds_of(&self, selection: &[BatchSections]) -> Aabb {
        let positions = selection.iter().flat_map(|BatchSections { batch, sections }| {
            let batch = &self.asset.batches[*batch];
            sections.iter().flat_map(|&section| &batch.positions()[batch.sections[section].vertices.clone()])
        });
        Aabb::from_points(positions.copied())
    }

    /// Adds a joint at a position in model space, with a bone that moves nothing while the joint rests.
    fn add_joint_at(&mut self, name: &str, parent: Option<JointId>, position: Vec3) -> NewJoint {
        let Asset { skeleton, bones, .. } = &mut *self.asset;
        let parent_to_model = match parent {
            Some(parent) => skeleton.rest_in_model_space()[parent.index()],
            None => Affine3A::IDENTITY,
        };
        let rest = Transform::from_translation(parent_to_model.inverse().transform_point3(position));
        let joint = skeleton.add_joint(name, parent, rest);

        let bone = bones.len() as u32;
        let joint_to_model = parent_to_model * rest.to_affine();
        bones.push(Bone { joint, inverse_bind: joint_to_model.inverse() });
        NewJoint { joint, bone }
    }
}
