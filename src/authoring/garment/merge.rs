//! Adds a garment's joints, materials, channels and meshes to its wearer's.
//!
//! Two bones on one joint differ only in the space that their vertices are in. A garment's vertices are therefore moved
//! into the space of the wearer's, so that clothes add nothing to a palette.
//! Where the two were bound to other proportions, the garment gets bones of its own.

use super::fit::Fit;
use super::names::match_joints;
use crate::anim::{Bone, Channel, InBetween, Transform, rotation_of};
use crate::authoring::springs::add_springs;
use crate::bounds::Aabb;
use crate::error::ensure;
use crate::error::{Error, ErrorKind, Result, Warning, WarningKind};
use crate::handle::{ChannelId, JointId, MaterialId};
use crate::mesh::{Batch, NewNumbers, SourceStart};
use crate::model::{Asset, Humanoid, Material, Model, Outline, Part, Toon};
use crate::pose::{Bind, ExpressionRig, JointConstraint, JointSet};
use foldhash::HashMap;
use glam::{Affine3A, Mat4};
use std::collections::BTreeSet;
use std::sync::Arc;

/// A bone is shared if that moves no vertex by more than this share of the batch's size.
const TOLERANCE: f32 = 5e-4;
/// This many of the wearer's bones on a joint are looked at, and this many spaces tried for a batch.
const MOST_CANDIDATES: usize = 16;

impl Model {
    /// This model wearing the meshes of `garment`, as one more part named `name`. A [warning](Self::warnings) lists the
    /// garment's joints that move vertices and matched nothing.
    ///
    /// Joints match by name, whatever their prefix or tag, letter case and separators, or else as the bones of two
    /// [humanoids](Self::humanoid). The garment takes on the wearer's units and rest pose.
    /// Joints that only the garment has are added, with their springs and constraints. Its blend shapes and expressions join those of the
    /// same names, and its clips are left out. A node that its file hides
    /// stays hidden, by a joint called `name/node`. A material whose name is taken is called `name/material`.
    pub fn with_garment(&self, name: &str, garment: &Self) -> Result<Self> {
        ensure!(
            self.asset().hull.is_none() && garment.asset().hull.is_none(),
            "a garment is fitted by the meshes of both models, so call `without_meshes` after it"
        );
        let mut asset = self.asset().clone();
        let mut matches = match_joints(garment.joints(), self.joints(), &asset.garment_joints);
        match_humanoids(garment, self, &mut matches);
        let garment = garment.asset();
        let weighted = JointSet::new(&garment.skeleton, garment.bones.iter().map(|bone| bone.joint));
        if !matches
            .iter()
            .zip(&weighted.includes)
            .any(|(matched, &is_weighted)| is_weighted && matched.is_some())
        {
            let cause = format!(
                "garment {name:?}: no joint that moves it has a match in the model, by name or as a humanoid's bone"
            );
            return Err(Error::new(ErrorKind::NotFound, cause));
        }

        let fit = Fit::new(&garment.skeleton, &asset.skeleton, &matches);
        let joints = add_own_joints(&mut asset, garment, &matches, &fit)?;
        let is_unmatched = |joint: &JointId| {
            let index = joint.index();
            weighted.includes[index] && matches[index].is_none() && joints[index].is_some()
        };
        let unmatched: Vec<String> = garment
            .skeleton
            .joint_ids()
            .filter(is_unmatched)
            .map(|joint| garment.skeleton.joints.label(joint))
            .collect();
        if !unmatched.is_empty() {
            let message = format!(
                "garment {name:?}: these joints match none of the model's, and are added: {}",
                unmatched.join(", ")
            );
            asset.warnings.push(Warning::new(WarningKind::Rig, message));
        }

        let on_wearer = |bone: &Bone| {
            let to_wearer = Affine3A::from_mat3(fit.to_wearer[bone.joint.index()].into());
            Some(Bone { joint: joints[bone.joint.index()]?, inverse_bind: to_wearer * bone.inverse_bind })
        };
        let bones: Vec<Bone> = garment.bones.iter().filter_map(on_wearer).collect();
        add_meshes(&mut asset, name, garment, &bones, Affine3A::from_mat3(fit.alignment.into()))?;
        add_springs(&mut asset, garment, &joints, &fit)?;
        add_constraints(&mut asset, garment, &joints, &fit, self.joints().len())?;
        asset.measure_dual_margins(self.batches().len());
        asset.renew_gaze()?;
        Ok(Self::new(asset))
    }
}

/// Where names leave a limb of the garment without a match, its humanoid bones match the wearer's. A garment whose map
/// is guessed must have a whole body for that, since a lone pair of chains may be anything.
fn match_humanoids(garment: &Model, wearer: &Model, matches: &mut [Option<JointId>]) {
    if matches.iter().all(Option::is_some) {
        return;
    }
    let own = garment.humanoid();
    let is_given = garment.asset().humanoid.is_some();
    let mut named = Humanoid::default();
    for (bone, joint) in own.iter().filter(|(_, joint)| matches[joint.index()].is_some()) {
        named.set(bone, Some(joint));
    }
    if !is_given && (!own.missing().is_empty() || named.missing().is_empty()) {
        return;
    }

    let wearers = wearer.humanoid();
    for (bone, joint) in own.iter() {
        matches[joint.index()] = wearers.joint(bone).or(matches[joint.index()]);
    }
}

/// Adds the joints that have no match and are needed. Returns the joint that each of the garment's has become; every
/// joint with a bone has one.
fn add_own_joints(
    asset: &mut Asset,
    garment: &Asset,
    matches: &[Option<JointId>],
    fit: &Fit,
) -> Result<Vec<Option<JointId>>> {
    let own = &garment.skeleton;
    let mut is_needed = vec![false; matches.len()];
    for bone in &garment.bones {
        is_needed[bone.joint.index()] = true;
    }
    for constraint in &garment.drivers.constraints {
        is_needed[constraint.source.index()] = true;
    }
    for (joint, parent) in own.parents.iter().enumerate().rev() {
        if let Some(parent) = parent.filter(|_| matches[joint].is_none()) {
            is_needed[parent.index()] |= is_needed[joint];
        }
    }

    let mut joints = matches.to_vec();
    for (joint, name) in own.joints.iter().filter(|(joint, _)| matches[joint.index()].is_none()) {
        let index = joint.index();
        let parent = own.parents[index].map(JointId::index);
        // The end of a cape moves no vertex, but IK may reach with it.
        let hangs_from_added =
            parent.is_some_and(|parent| matches[parent].is_none() && joints[parent].is_some());
        if !is_needed[index] && !hangs_from_added {
            continue;
        }

        let mut rest = own.rest.joints[index];
        if !hangs_from_added {
            let to_wearer = parent.map_or(fit.alignment, |parent| fit.to_wearer[parent]);
            rest = Transform::from_mat4(Mat4::from_mat3a(to_wearer) * rest.to_mat4()).checked()?;
        }
        joints[index] = Some(share_or_add_joint(asset, name, parent.and_then(|parent| joints[parent]), rest));
    }
    Ok(joints)
}

/// Garments share a joint of their own if it has the same name and stands in the same place.
fn share_or_add_joint(asset: &mut Asset, name: &str, parent: Option<JointId>, rest: Transform) -> JointId {
    const TOLERANCE: f32 = 1e-4;

    let skeleton = &mut asset.skeleton;
    let is_alike = |joint: &JointId| {
        let index = joint.index();
        skeleton.parents[index] == parent
            && skeleton.rest.joints[index].to_mat4().abs_diff_eq(rest.to_mat4(), TOLERANCE)
    };
    if let Some(shared) = skeleton.joints.get(name).filter(is_alike) {
        return shared;
    }
    let added = skeleton.add_joint(name, parent, rest);
    asset.garment_joints.push(added);
    added
}

/// `bones` are the garment's on the wearer's skeleton, and `alignment` places the meshes that have none.
fn add_meshes(
    asset: &mut Asset,
    name: &str,
    garment: &Asset,
    bones: &[Bone],
    alignment: Affine3A,
) -> Result<()> {
    let materials = add_materials(asset, name, garment, alignment.matrix3.x_axis.length());
    let joint_switches = add_switches(asset, name, garment);
    let part_switches = Vec::from_iter(garment.parts.iter().map(|part| joint_switches[part.joint?.index()]));
    let channels = add_channels(asset, garment, &materials)?;
    add_expressions(&mut asset.drivers.expressions, garment, &channels);
    let (mut merged_part, source_starts) = merge_parts(&garment.parts);
    let part = asset.part_names.push(name);

    asset.body_bone_count.get_or_insert(asset.bones.len());
    let mut sharer = BoneSharer::new(&mut asset.bones);
    for batch in &garment.batches {
        let Rebinding { mut space, bones } = sharer.rebind(batch, bones);
        if bones.is_empty() {
            space = alignment;
        }
        let numbers = NewNumbers {
            part,
            part_switches: &part_switches,
            joint_switches: &joint_switches,
            source_starts: &source_starts,
            materials: &materials,
            channels: &channels,
            bones: &bones,
        };
        let moved = batch.transplanted(&space, &numbers);
        for (vertex, &position) in moved.positions().iter().enumerate() {
            if let Some((_, source)) = moved.source_vertex(vertex) {
                merged_part.positions[source as usize] = position;
            }
        }
        asset.batches.push(Arc::new(moved));
    }

    for (vertex, &welded_to) in merged_part.weld_map.iter().enumerate() {
        merged_part.positions[vertex] = merged_part.positions[welded_to as usize];
    }
    asset.parts.push(Arc::new(merged_part));
    asset.arrays.extend_from_slice(&garment.arrays);
    Ok(())
}

/// Adds a bare joint for each of the garment's that can be hidden, since its match in the wearer must not be. Returns the nearest
/// of those at or above each of the garment's joints.
fn add_switches(asset: &mut Asset, garment_name: &str, garment: &Asset) -> Vec<Option<JointId>> {
    let own = &garment.skeleton;
    let mut switches: Vec<Option<JointId>> = Vec::new();
    for ((joint, name), parent) in own.joints.iter().zip(&own.parents) {
        let above = parent.and_then(|parent| switches[parent.index()]);
        let added = own.channels.get(Channel::Visible(joint)).map(|channel| {
            let switch =
                asset.skeleton.add_joint(&format!("{garment_name}/{name}"), above, Transform::IDENTITY);
            asset.skeleton.channel_or_add(Channel::Visible(switch), own.rest.channels[channel.index()]);
            *asset.garment_joints.push_mut(switch)
        });
        switches.push(added.or(above));
    }
    switches
}

/// `scale` takes the garment's units to the wearer's.
fn add_materials(asset: &mut Asset, garment_name: &str, garment: &Asset, scale: f32) -> Vec<MaterialId> {
    for material in &garment.materials {
        let added = asset.materials.push_mut(Material { tracks: Default::default(), ..material.clone() });
        if let Some(Toon { outline: Outline::InModel(width), .. }) = &mut added.toon {
            *width *= scale;
        }
    }
    let mut materials = Vec::new();
    for (_, name) in garment.material_names.iter() {
        let is_taken = asset.material_names.get(name).is_some();
        let name = if is_taken { format!("{garment_name}/{name}") } else { name.into() };
        materials.push(asset.material_names.push(&name));
    }
    materials
}

/// Returns what each of the garment's channels has become. Those of its gaze and visibility are left out, and nothing reads
/// their entries.
fn add_channels(asset: &mut Asset, garment: &Asset, materials: &[MaterialId]) -> Result<Vec<ChannelId>> {
    let own = &garment.skeleton;
    let mut channels: Vec<ChannelId> = Vec::new();
    for (id, key) in own.channels.iter() {
        let rest = &own.rest.channels[id.index()..];
        let skeleton = &mut asset.skeleton;
        channels.push(match key {
            Channel::Shape(morph) => {
                let name = own.morphs.name(morph)?;
                let joined = skeleton.morphs.get(name).unwrap_or_else(|| skeleton.add_morph(name, rest[0]));
                skeleton.channels.of_shape(joined)
            }
            Channel::InBetween(index) => {
                let in_between = own.in_betweens[index as usize];
                skeleton
                    .add_in_between(InBetween { driver: channels[in_between.driver.index()], ..in_between })
            }
            Channel::Expression(expression) => {
                skeleton.expression_or_add(own.expressions.name(expression)?).1
            }
            Channel::Material(material, property, index) => {
                let first = asset.material_channels(materials[material.index()], property, Some(rest))?;
                ChannelId(first.0 + u32::from(index))
            }
            Channel::GazeYaw | Channel::GazePitch | Channel::Visible(_) => ChannelId::default(),
        });
    }
    Ok(channels)
}

/// Where both have an expression, the wearer's rules hold, and so does its weight for a blend shape that they share.
fn add_expressions(expressions: &mut Vec<ExpressionRig>, garment: &Asset, channels: &[ChannelId]) {
    for own in &garment.drivers.expressions {
        let weight = channels[own.weight.index()];
        let joined = match expressions.iter().position(|known| known.weight == weight) {
            Some(index) => &mut expressions[index],
            None => expressions.push_mut(ExpressionRig { weight, rules: own.rules, binds: Vec::new() }),
        };
        let mut bound: BTreeSet<ChannelId> = joined.binds.iter().map(|bind| bind.channel).collect();
        let binds = own.binds.iter().map(|bind| Bind { channel: channels[bind.channel.index()], ..*bind });
        joined.binds.extend(binds.filter(|bind| bound.insert(bind.channel)));
    }
}

/// One part with the source vertices and polygons of several, and where each of those begins in it.
fn merge_parts(parts: &[Arc<Part>]) -> (Part, Vec<SourceStart>) {
    let mut merged = Part::default();
    let mut starts = Vec::new();
    for part in parts {
        let start = SourceStart { vertex: merged.positions.len() as u32, polygon: merged.polygon_count };
        merged.merged_seen_by.push((start.vertex, part.seen_by));
        merged
            .merged_seen_by
            .extend(part.merged_seen_by.iter().map(|&(first, seen_by)| (start.vertex + first, seen_by)));
        merged.positions.extend(&part.positions);
        merged.weld_map.extend(part.weld_map.iter().map(|vertex| start.vertex + vertex));
        merged.polygon_count += part.polygon_count;
        merged.corners += part.corners;
        starts.push(start);
    }
    (merged, starts)
}

/// Only the joints that the garment has added, from `first_added` on, take constraints from it.
pub(super) fn add_constraints(
    asset: &mut Asset,
    garment: &Asset,
    joints: &[Option<JointId>],
    fit: &Fit,
    first_added: usize,
) -> Result<()> {
    let on_wearer = |constraint: &JointConstraint| {
        let joint = joints[constraint.joint.index()].filter(|joint| joint.index() >= first_added)?;
        let source = joints[constraint.source.index()]?;
        let to_source =
            rotation_of(&fit.to_wearer[constraint.source.index()]) * constraint.to_source(&garment.skeleton);
        let plain = JointConstraint { joint, source, to_source: None, ..*constraint };
        let differs = !plain.to_source(&asset.skeleton).abs_diff_eq(to_source, TOLERANCE);
        Some(JointConstraint { to_source: differs.then_some(to_source), ..plain })
    };
    let mut constraints = asset.drivers.constraints.clone();
    constraints.extend(garment.drivers.constraints.iter().filter_map(on_wearer));
    asset.set_constraints(&constraints)
}

/// The bones of a dressed model.
struct BoneSharer<'a> {
    bones: &'a mut Vec<Bone>,
    by_joint: HashMap<JointId, Vec<u32>>,
}

/// How a batch joins the wearer.
struct Rebinding {
    /// What its vertices are transformed by.
    pub space: Affine3A,
    /// The new bone for each of the garment's that it uses.
    pub bones: HashMap<u32, u32>,
}

impl<'a> BoneSharer<'a> {
    pub fn new(bones: &'a mut Vec<Bone>) -> Self {
        let mut by_joint = HashMap::<JointId, Vec<u32>>::default();
        for (bone, index) in bones.iter().zip(0..) {
            by_joint.entry(bone.joint).or_default().push(index);
        }
        Self { bones, by_joint }
    }

    /// `wanted` has each of the garment's bones as it would be on the wearer's skeleton.
    pub fn rebind(&mut self, batch: &Batch, wanted: &[Bone]) -> Rebinding {
        let used: BTreeSet<u32> =
            batch.mesh.influences.lists.items.iter().map(|influence| influence.bone).collect();
        let wanted = || used.iter().map(|&index| &wanted[index as usize]);
        let bounds = Aabb::from_points(batch.positions().iter().copied());

        let spaces = wanted().flat_map(|bone| self.spaces_for(bone)).map(|(_, space)| space);
        let usable = spaces.filter(|space| space.matrix3.determinant() > 0.0 && space.inverse().is_finite());
        let shared_count =
            |space: &Affine3A| wanted().filter_map(|bone| self.shared_bone(bone, space, &bounds)).count();
        let space = usable.take(MOST_CANDIDATES).max_by_key(shared_count).unwrap_or_default();

        let mut bones = HashMap::default();
        for (&old, bone) in used.iter().zip(wanted()) {
            let own = Bone { joint: bone.joint, inverse_bind: bone.inverse_bind * space.inverse() };
            let new = self.shared_bone(bone, &space, &bounds).unwrap_or_else(|| self.add(own));
            bones.insert(old, new);
        }
        Rebinding { space, bones }
    }

    /// The latest bones on a wanted one's joint, each with the transform that vertices need in order to use it.
    fn spaces_for(&self, wanted: &Bone) -> impl Iterator<Item = (u32, Affine3A)> {
        let on_joint = self.by_joint.get(&wanted.joint).into_iter().flatten().rev().take(MOST_CANDIDATES);
        on_joint
            .map(|&index| (index, self.bones[index as usize].inverse_bind.inverse() * wanted.inverse_bind))
    }

    /// A bone that does what `wanted` does to the vertices within `bounds`, once they are in `space`.
    fn shared_bone(&self, wanted: &Bone, space: &Affine3A, bounds: &Aabb) -> Option<u32> {
        let tolerance = TOLERANCE * bounds.transformed(space).diagonal();
        let is_near = |needed: &Affine3A| {
            bounds.corners().iter().all(|&corner| {
                needed.transform_point3(corner).distance(space.transform_point3(corner)) <= tolerance
            })
        };
        self.spaces_for(wanted).find(|(_, needed)| is_near(needed)).map(|(index, _)| index)
    }

    fn add(&mut self, bone: Bone) -> u32 {
        let index = self.bones.len() as u32;
        self.bones.push(bone);
        self.by_joint.entry(bone.joint).or_default().push(index);
        index
    }
}
