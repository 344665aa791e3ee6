//! Rigs without the joints that move little at each far rung, such as fingers, faces and at last limbs.
//!
//! A joint is folded into its parent where a usual turn would move its skin by less than the error. What clips and
//! hosts do beyond turning joints is left to [`Fidelity`](super::fidelity::Fidelity).

use super::rung::{Rung, Rungs};
use crate::anim::{Bone, Skeleton};
use crate::bounds::{Sphere, stretch};
use crate::handle::JointId;
use crate::mesh::area_normal;
use crate::model::asset::Asset;
use crate::pose::{JointSet, Reduction};
use foldhash::HashMap;
use glam::Vec3;
use std::collections::BTreeSet;
use std::sync::{Arc, Mutex, PoisonError};

/// How far a joint usually turns, and one that a spring or a constraint drives, in radians.
const USUAL_TURN: f32 = 0.7;
const DRIVEN_TURN: f32 = 0.25;

/// A branch with less of the model's area than this, and narrower than the error, may be anywhere.
const NEGLIGIBLE_SHARE: f32 = 0.02;

/// A convex surface covers a quarter of its area, on average.
const COVERED_SHARE: f32 = 0.25;

pub(crate) struct Reductions {
    /// For each far rung.
    pub of_rungs: Vec<Folding>,
    /// For each joint.
    branches: Vec<Branch>,
    /// For each material, the side of a square that covers as much as it does.
    pub material_widths: Vec<f32>,
    /// The skin of each of the model's bones, and then that which has none.
    skins: Vec<Moments>,
    origin: Vec3,
    /// Models that differ only in their materials mostly need the same rigs, and then share their tables.
    rigs: Mutex<HashMap<(Rung, Folding), Arc<Reduction>>>,
}

/// For each of the model's bones, and then for vertices with none, the joint that is followed in its place.
pub(crate) type Folding = Vec<Option<JointId>>;

/// A joint with all below it. Lengths are shares of the model's size.
#[derive(Clone, Copy)]
pub(crate) struct Branch {
    /// Those at which it is left out.
    pub left_out: Rungs,
    /// Those at which it is large enough at rest to be missed.
    pub large: Rungs,
    /// How far its skin lies from it, on average.
    pub extent: f32,
    /// What one unit of its translation comes to.
    pub unit: f32,
}

/// Sums over some skin at rest, weighted by area. Positions count from a point of the model, which keeps their precision.
#[derive(Clone, Copy, Default)]
struct Moments {
    area: f32,
    positions: Vec3,
    squares: f32,
}

impl Moments {
    fn add(&mut self, other: Self) {
        self.area += other.area;
        self.positions += other.positions;
        self.squares += other.squares;
    }

    /// The root of the mean square.
    fn distance_from(&self, point: Vec3) -> f32 {
        let sum = self.squares - 2.0 * point.dot(self.positions) + self.area * point.length_squared();
        (sum / self.area).max(0.0).sqrt()
    }

    fn sphere(&self, origin: Vec3) -> Sphere {
        let center = self.positions / self.area.max(f32::MIN_POSITIVE);
        Sphere::new(origin + center, self.distance_from(center))
    }

    fn width(&self) -> f32 {
        (COVERED_SHARE * self.area).sqrt()
    }
}

impl Reductions {
    /// `None` if a joint has no size at rest.
    pub fn new(asset: &Asset, size: f32) -> Option<Self> {
        let skeleton = &asset.skeleton;
        let at_rest = skeleton.rest_in_model_space();
        if !size.is_normal()
            || !asset.bones.iter().all(|bone| at_rest[bone.joint.index()].inverse().is_finite())
        {
            return None;
        }

        let origin =
            asset.bones.first().map_or(Vec3::ZERO, |bone| at_rest[bone.joint.index()].translation.into());
        let (of_bones, of_materials) = measure_skin(asset, origin);
        let mut own = vec![Moments::default(); at_rest.len()];
        for (bone, &moments) in asset.bones.iter().zip(&of_bones) {
            own[bone.joint.index()].add(moments);
        }
        let mut hangs_from_skin = vec![false; at_rest.len()];
        for (joint, parent) in skeleton.parents.iter().enumerate() {
            hangs_from_skin[joint] = parent
                .is_some_and(|parent| hangs_from_skin[parent.index()] || own[parent.index()].area > 0.0);
        }
        let (below, _) = fold(skeleton, &own, |_, _| false);

        let extent = |joint: usize, skin: &Moments| {
            skin.distance_from(at_rest[joint].translation.to_vec3() - origin) / size
        };
        let branch = |joint: usize| Branch {
            left_out: 0,
            large: 0,
            extent: extent(joint, &below[joint]),
            unit: skeleton.parents[joint].map_or(1.0, |parent| stretch(&at_rest[parent.index()])) / size,
        };
        let mut branches: Vec<Branch> = (0..at_rest.len()).map(branch).collect();
        let turns = usual_turns(asset);
        let least_area = NEGLIGIBLE_SHARE * of_bones.iter().map(|moments| moments.area).sum::<f32>();

        let mut of_rungs = Vec::new();
        for rung in Rung::far() {
            let matters = |skin: &Moments| skin.area > least_area || skin.width() > size * rung.share();
            let is_needed = |joint: usize, skin: &Moments| {
                matters(skin)
                    && (!hangs_from_skin[joint] || turns[joint] * extent(joint, skin) > rung.share())
            };
            let (_, is_kept) = fold(skeleton, &own, is_needed);
            let posed = JointSet::new(skeleton, skeleton.joint_ids().filter(|joint| is_kept[joint.index()]));

            let mut followed: Vec<Option<JointId>> = Vec::new();
            for (joint, parent) in skeleton.joint_ids().zip(&skeleton.parents) {
                let index = joint.index();
                followed.push(if is_kept[index] {
                    Some(joint)
                } else {
                    parent.and_then(|parent| followed[parent.index()])
                });
                if !posed.includes[index] {
                    branches[index].left_out |= rung.bit();
                }
                if matters(&below[index]) {
                    branches[index].large |= rung.bit();
                }
            }
            of_rungs
                .push(asset.bones.iter().map(|bone| followed[bone.joint.index()]).chain([None]).collect());
        }
        let material_widths = of_materials.iter().map(|moments| moments.width() / size).collect();
        Some(Self { of_rungs, branches, material_widths, skins: of_bones, origin, rigs: Mutex::default() })
    }

    /// The branches, where those that have none of the joints that proxies show are left out at every rung.
    pub fn branches_given(&self, skeleton: &Skeleton, seen_joints: &BTreeSet<JointId>) -> Vec<Branch> {
        let seen = JointSet::new(skeleton, seen_joints.iter().copied());
        let given = |(&branch, &is_seen): (&Branch, &bool)| {
            if is_seen { branch } else { Branch { left_out: Rung::ALL_FAR, ..branch } }
        };
        self.branches.iter().zip(&seen.includes).map(given).collect()
    }

    /// The rig whose palette has some of the joints of a rung, in their order. Its bones take model space at rest to the pose.
    pub fn rig(&self, asset: &Asset, rung: Rung, used: &[Option<JointId>]) -> Arc<Reduction> {
        let make = || {
            let mut skins = vec![Moments::default(); used.len()];
            for (followed, &skin) in self.of_rungs[rung.far_index()].iter().zip(&self.skins) {
                if let Ok(slot) = used.binary_search(followed) {
                    skins[slot].add(skin);
                }
            }
            let at_rest = asset.skeleton.rest_in_model_space();
            let bones = used
                .iter()
                .flatten()
                .map(|&joint| Bone { joint, inverse_bind: at_rest[joint.index()].inverse() });
            let has_still_bone = used.len() > 1 && used[0].is_none();
            let spheres = used
                .iter()
                .zip(skins)
                .filter(|(joint, _)| joint.is_some())
                .map(|(_, skin)| skin.sphere(self.origin));
            Arc::new(Reduction::new(
                &asset.skeleton,
                &asset.drivers,
                bones.collect(),
                spheres.collect(),
                has_still_bone,
            ))
        };
        self.rigs
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .entry((rung, used.to_vec()))
            .or_insert_with(make)
            .clone()
    }
}

/// The skin of each bone and then that which has none, and the skin of each material.
fn measure_skin(asset: &Asset, origin: Vec3) -> (Vec<Moments>, Vec<Moments>) {
    let palette = asset.rest_palette();
    let mut of_bones = vec![Moments::default(); palette.len() + 1];
    let mut of_materials = vec![Moments::default(); asset.materials.len()];
    for batch in &asset.batches {
        let influences = &batch.mesh.influences;
        let at_rest = |(vertex, &position): (usize, &Vec3)| {
            influences.blend(vertex, &palette).transform_point3(position)
        };
        let positions: Vec<Vec3> = batch.positions().iter().enumerate().map(at_rest).collect();
        for (section, indices) in batch.section_indices() {
            for &triangle in indices.as_chunks().0 {
                let area = area_normal(&positions, triangle).length() / 2.0;
                of_materials[section.material.index()].area += area;
                for vertex in triangle.map(|vertex| vertex as usize) {
                    let at = positions[vertex] - origin;
                    let own = influences
                        .of(vertex)
                        .iter()
                        .map(|influence| (influence.bone as usize, influence.weight));
                    for (bone, weight) in own.chain(influences.is_empty().then_some((palette.len(), 1.0))) {
                        let area = area * weight / 3.0;
                        of_bones[bone].add(Moments {
                            area,
                            positions: at * area,
                            squares: at.length_squared() * area,
                        });
                    }
                }
            }
        }
    }
    (of_bones, of_materials)
}

fn usual_turns(asset: &Asset) -> Vec<f32> {
    let mut turns = vec![USUAL_TURN; asset.skeleton.joints.len()];
    for joint in asset.drivers.turned_joints() {
        turns[joint.index()] = DRIVEN_TURN;
    }
    turns
}

/// From the leaves up, hands each joint's skin to its parent unless `keeps` says otherwise. Returns what each has
/// gathered, and whether it kept that.
fn fold(
    skeleton: &Skeleton,
    own: &[Moments],
    keeps: impl Fn(usize, &Moments) -> bool,
) -> (Vec<Moments>, Vec<bool>) {
    let mut gathered = own.to_vec();
    let mut is_kept = vec![false; own.len()];
    for (joint, parent) in skeleton.parents.iter().enumerate().rev() {
        let skin = gathered[joint];
        is_kept[joint] = keeps(joint, &skin);
        if let Some(parent) = parent.filter(|_| !is_kept[joint]) {
            gathered[parent.index()].add(skin);
        }
    }
    (gathered, is_kept)
}
