//! The `secondaryAnimation` of VRM 0.x, in which a node swings with all that is below it.

use super::references::signed_item;
use super::unity::UnityVector;
use crate::error::Result;
use crate::import::gltf::reader::Reader;
use crate::import::gltf::schema::{array_items, deserialize};
use crate::model::swinging_joint;
use crate::pose::{Collider, ColliderShape, SpringChain, SpringJoint};
use glam::Vec3;
use serde::Deserialize;
use serde_json::Value;

const LOCATION: &str = "extensions.VRM.secondaryAnimation";

/// UniVRM's default.
const USUAL_DRAG: f32 = 0.4;

#[derive(Deserialize)]
struct ColliderGroup {
    node: i64,
    #[serde(default)]
    colliders: Vec<Sphere>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Sphere {
    offset: UnityVector,
    radius: f32,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct BoneGroup {
    /// The specification spells it so.
    #[serde(rename = "stiffiness")]
    stiffness: Option<f32>,
    gravity_power: f32,
    gravity_dir: Option<UnityVector>,
    drag_force: Option<f32>,
    center: Option<i64>,
    hit_radius: f32,
    bones: Vec<i64>,
    collider_groups: Vec<i64>,
}

impl Reader<'_, '_> {
    pub(super) fn add_legacy_springs(&mut self, raw: &Value) -> Result<()> {
        let mut groups = Vec::new();
        for (index, raw) in array_items(&raw["colliderGroups"]).iter().enumerate() {
            let spheres = self.read_spheres(raw);
            groups.push(
                self.or_left_out(spheres, format_args!("{LOCATION}.colliderGroups[{index}]"))?
                    .unwrap_or_default(),
            );
        }

        let mut chains = Vec::new();
        let mut is_taken = vec![false; self.nodes.len()];
        for (index, raw) in array_items(&raw["boneGroups"]).iter().enumerate() {
            let location = format!("{LOCATION}.boneGroups[{index}]");
            let chain = self.read_bone_group(raw, &groups, &mut is_taken, &location);
            chains.extend(self.or_left_out(chain, location)?.filter(|chain| !chain.joints.is_empty()));
        }
        self.import.builder.asset().set_springs(chains)
    }

    fn read_spheres(&self, raw: &Value) -> Result<Vec<Collider>> {
        let group: ColliderGroup = deserialize(raw)?;
        let joint = self.joint_of(group.node)?;
        let collider = |sphere: &Sphere| {
            Collider::new(
                joint,
                ColliderShape::Sphere { center: sphere.offset.to_gltf(), radius: sphere.radius },
            )
        };
        Ok(group.colliders.iter().map(collider).collect())
    }

    /// `is_taken` marks the nodes that swing already.
    fn read_bone_group(
        &mut self,
        raw: &Value,
        groups: &[Vec<Collider>],
        is_taken: &mut [bool],
        location: &str,
    ) -> Result<SpringChain> {
        let group: BoneGroup = deserialize(raw)?;
        let mut unvisited = Vec::new();
        for &root in group.bones.iter().filter(|&&root| root != -1) {
            if self.or_left_out(signed_item(is_taken, root, "nodes"), location)?.is_some() {
                unvisited.push(root as usize);
            }
        }

        let mut joints = Vec::new();
        while let Some(node) = unvisited.pop() {
            if is_taken[node] {
                continue;
            }
            is_taken[node] = true;
            let children = self.document.nodes[node].children.as_deref().unwrap_or_default();
            unvisited.extend(children.iter().map(|child| child.value()));

            let tail = children.first().map(|child| self.nodes[child.value()].joint);
            let plain = swinging_joint(&self.import.builder.asset().skeleton, self.nodes[node].joint, tail);
            joints.push(SpringJoint {
                stiffness: group.stiffness.unwrap_or(plain.stiffness),
                drag: group.drag_force.unwrap_or(USUAL_DRAG),
                gravity: group.gravity_dir.map_or(Vec3::NEG_Y, UnityVector::to_gltf) * group.gravity_power,
                radius: group.hit_radius,
                ..plain
            });
        }
        let colliders = self.gather_colliders(groups, &group.collider_groups, "colliderGroups", location)?;
        Ok(SpringChain { joints, colliders, center: self.optional_joint(group.center)? })
    }
}
