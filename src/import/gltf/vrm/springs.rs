//! `VRMC_springBone` with its extended colliders, and the `secondaryAnimation` of VRM 0.x, in which a node swings with
//! all that is below it.

use super::unity::UnityVector;
use crate::authoring::swinging_joint;
use crate::error::{Error, Result, ensure};
use crate::import::gltf::reader::Reader;
use crate::import::gltf::schema::{array_items, deserialize, signed_item};
use crate::pose::{Collider, ColliderShape, SpringChain, SpringJoint};
use glam::Vec3;
use serde::Deserialize;
use serde_json::Value;

const LOCATION: &str = "extensions.VRMC_springBone";
/// The memory of a chain's copy of a collider, with its key while the springs are prepared.
const BYTES_PER_COLLIDER: usize = 256;
const LEGACY_LOCATION: &str = "extensions.VRM.secondaryAnimation";
/// UniVRM's default.
const USUAL_DRAG: f32 = 0.4;

#[derive(Deserialize)]
struct Shapes {
    sphere: Option<Shape>,
    capsule: Option<Shape>,
    plane: Option<Shape>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Shape {
    offset: [f32; 3],
    radius: f32,
    tail: [f32; 3],
    normal: Option<[f32; 3]>,
    inside: bool,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Spring {
    joints: Vec<Joint>,
    collider_groups: Vec<i64>,
    center: Option<i64>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Joint {
    node: i64,
    #[serde(default)]
    hit_radius: f32,
    stiffness: Option<f32>,
    #[serde(default)]
    gravity_power: f32,
    gravity_dir: Option<[f32; 3]>,
    drag_force: Option<f32>,
}

impl Reader<'_, '_> {
    pub(super) fn add_springs(&mut self, raw: &Value) -> Result<()> {
        let mut colliders = Vec::new();
        for (index, raw) in array_items(&raw["colliders"]).iter().enumerate() {
            let collider = self.read_collider(raw);
            colliders.push(Vec::from_iter(
                self.or_left_out(collider, format_args!("{LOCATION}.colliders[{index}]"))?,
            ));
        }

        let mut groups = Vec::new();
        for (index, raw) in array_items(&raw["colliderGroups"]).iter().enumerate() {
            let location = format!("{LOCATION}.colliderGroups[{index}]");
            let indices = self.or_left_out(deserialize::<Option<Vec<i64>>>(&raw["colliders"]), &location)?;
            groups.push(self.gather_colliders(
                &colliders,
                &indices.flatten().unwrap_or_default(),
                "colliders",
                &location,
            )?);
        }

        let mut chains = Vec::new();
        for (index, raw) in array_items(&raw["springs"]).iter().enumerate() {
            let location = format!("{LOCATION}.springs[{index}]");
            let chain = self.read_chain(raw, &groups, &location);
            chains.extend(self.or_left_out(chain, location)?);
        }
        self.import.builder.set_springs(chains)
    }

    fn read_collider(&self, raw: &Value) -> Result<Collider> {
        let extended = &raw["extensions"]["VRMC_springBone_extended_collider"]["shape"];
        let shapes = deserialize(if extended.is_null() { &raw["shape"] } else { extended })?;
        let (shape, is_inside) = match shapes {
            Shapes { sphere: Some(Shape { offset, radius, inside, .. }), .. } => {
                (ColliderShape::Sphere { center: offset.into(), radius }, inside)
            }
            Shapes { capsule: Some(Shape { offset, radius, tail, inside, .. }), .. } => {
                (ColliderShape::Capsule { start: offset.into(), end: tail.into(), radius }, inside)
            }
            Shapes { plane: Some(Shape { offset, normal, .. }), .. } => (
                ColliderShape::Plane { point: offset.into(), normal: normal.map_or(Vec3::Z, Vec3::from) },
                false,
            ),
            _ => return Err(Error::invalid("it has no sphere, capsule or plane")),
        };
        Ok(Collider { joint: self.joint_of(deserialize(&raw["node"])?)?, shape, is_inside })
    }

    /// The colliders of some of `lists`, which are the items of the array `array_name`.
    fn gather_colliders(
        &mut self,
        lists: &[Vec<Collider>],
        indices: &[i64],
        array_name: &str,
        location: &str,
    ) -> Result<Vec<Collider>> {
        let mut gathered = Vec::new();
        for &index in indices {
            let Some(list) = self.or_left_out(signed_item(lists, index, array_name), location)? else {
                continue;
            };
            self.import.budget.bytes.spend_each(list.len(), BYTES_PER_COLLIDER)?;
            gathered.extend(list);
        }
        Ok(gathered)
    }

    /// The last of a spring's joints is only the tail of the one before.
    fn read_chain(&mut self, raw: &Value, groups: &[Vec<Collider>], location: &str) -> Result<SpringChain> {
        let spring: Spring = deserialize(raw)?;
        let mut joints = Vec::new();
        for [head, tail] in spring.joints.array_windows() {
            let joint = self.joint_of(head.node)?;
            let tail_joint = self.joint_of(tail.node)?;
            let skeleton = self.import.builder.skeleton();
            let span =
                skeleton.depths[tail_joint.index()].saturating_sub(skeleton.depths[joint.index()]) as usize;
            let is_below = skeleton.ancestors(tail_joint).take(span).last() == Some(joint);
            ensure!(is_below, "nodes[{}] is not below nodes[{}]", tail.node, head.node);

            let plain = swinging_joint(skeleton, joint, Some(tail_joint));
            self.import.budget.objects.spend(span)?;
            joints.push(SpringJoint {
                stiffness: head.stiffness.unwrap_or(plain.stiffness),
                drag: head.drag_force.unwrap_or(plain.drag),
                gravity: head.gravity_dir.map_or(Vec3::NEG_Y, Vec3::from) * head.gravity_power,
                radius: head.hit_radius,
                ..plain
            });
        }
        let colliders = self.gather_colliders(groups, &spring.collider_groups, "colliderGroups", location)?;
        Ok(SpringChain { joints, colliders, center: self.optional_joint(spring.center)? })
    }

    pub(super) fn add_legacy_springs(&mut self, raw: &Value) -> Result<()> {
        let mut groups = Vec::new();
        for (index, raw) in array_items(&raw["colliderGroups"]).iter().enumerate() {
            let spheres = self.read_spheres(raw);
            groups.push(
                self.or_left_out(spheres, format_args!("{LEGACY_LOCATION}.colliderGroups[{index}]"))?
                    .unwrap_or_default(),
            );
        }

        let mut chains = Vec::new();
        let mut is_taken = vec![false; self.nodes.len()];
        for (index, raw) in array_items(&raw["boneGroups"]).iter().enumerate() {
            let location = format!("{LEGACY_LOCATION}.boneGroups[{index}]");
            let chain = self.read_bone_group(raw, &groups, &mut is_taken, &location);
            chains.extend(self.or_left_out(chain, location)?.filter(|chain| !chain.joints.is_empty()));
        }
        self.import.builder.set_springs(chains)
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
            let plain = swinging_joint(self.import.builder.skeleton(), self.nodes[node].joint, tail);
            joints.push(SpringJoint {
                stiffness: group.stiffness.unwrap_or(plain.stiffness),
                drag: group.drag_force.unwrap_or(USUAL_DRAG),
                gravity: group.gravity_dir.map_or(Vec3::NEG_Y, UnityVector::to_model) * group.gravity_power,
                radius: group.hit_radius,
                ..plain
            });
        }
        let colliders = self.gather_colliders(groups, &group.collider_groups, "colliderGroups", location)?;
        Ok(SpringChain { joints, colliders, center: self.optional_joint(group.center)? })
    }
}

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
