//! A model's springs in the form that stepping reads.

use super::chain::{Collider, ColliderSet, SET_SIZE, SpringChain, SpringJoint};
use crate::anim::Skeleton;
use crate::bounds::Aabb;
use crate::error::{At, Result, ensure};
use crate::handle::JointId;
use foldhash::HashMap;
use glam::Vec3A;
use std::collections::BTreeMap;
use std::ops::Range;

/// The most pairs of a joint and a collider that one step may test.
const MOST_PAIRS: usize = 1_000_000;

#[derive(Default)]
pub(crate) struct SpringRig {
    pub chains: Vec<SpringChain>,
    /// Those with the highest joints come first.
    pub(super) groups: Vec<SpringGroup>,
    /// An anchor that moves farther than this in a step has jumped.
    pub(super) longest_stride: f32,
}

/// The springs that share a centre.
#[derive(Default)]
pub(super) struct SpringGroup {
    /// The joints that carry springs or colliders, or are the centre. `None` is model space.
    pub anchors: Vec<Option<JointId>>,
    /// Into `anchors`.
    pub center: Option<usize>,
    /// Each with the index of its anchor.
    pub colliders: Vec<(Collider, usize)>,
    /// The colliders of the chains in sets of up to four, as indices into `colliders`.
    pub collider_sets: Vec<ColliderSet>,
    /// In the order of their depth.
    pub links: Vec<Link>,
    /// The runs of links that have the same depth.
    pub levels: Vec<Range<usize>>,
}

/// A joint that swings, or that lies between two that do.
pub(super) struct Link {
    pub joint: JointId,
    pub parent: Parent,
    /// The anchor at the top of its chain.
    pub anchor: usize,
    pub has_children: bool,
    pub spring: Option<Spring>,
}

/// An index into the group's anchors or links.
#[derive(Clone, Copy)]
pub(super) enum Parent {
    Anchor(usize),
    Link(usize),
}

pub(super) struct Spring {
    pub settings: SpringJoint,
    /// The unit direction of the tail.
    pub axis: Vec3A,
    /// Into the group's collider sets.
    pub collider_sets: Range<usize>,
}

impl SpringRig {
    /// A joint that several chains name swings with the first.
    pub fn new(chains: Vec<SpringChain>, skeleton: &Skeleton) -> Result<Self> {
        let pairs: usize =
            chains.iter().map(|chain| chain.joints.len().saturating_mul(chain.colliders.len())).sum();
        ensure!(
            pairs <= MOST_PAIRS,
            "the springs have {pairs} pairs of a joint and a collider, past the limit of {MOST_PAIRS}"
        );

        let mut builders = BTreeMap::<Option<JointId>, GroupBuilder>::new();
        let mut is_taken = vec![false; skeleton.parents.len()];
        for (index, chain) in chains.iter().enumerate() {
            chain.validate(skeleton).at(format_args!("spring chain {index}"))?;
            builders.entry(chain.center).or_default().add_chain(chain, &mut is_taken);
        }

        let springs_above = nearest_springs_above(skeleton, &is_taken);
        let build = |(center, builder): (_, GroupBuilder)| builder.build(center, skeleton, &springs_above);
        let mut groups: Vec<SpringGroup> = builders.into_iter().map(build).collect();
        groups.retain(|group| !group.links.is_empty());
        groups.sort_by_key(|group| skeleton.depths[group.links[0].joint.index()]);

        // A small prop must be able to ride on a runner, so the stride is at least one unit.
        let size =
            Aabb::from_points(skeleton.rest_in_model_space().iter().map(|joint| joint.translation.into()))
                .diagonal();
        Ok(Self { chains, groups, longest_stride: size.max(1.0) })
    }
}

/// For each joint, the nearest spring above it.
fn nearest_springs_above(skeleton: &Skeleton, is_spring: &[bool]) -> Vec<Option<JointId>> {
    let mut above: Vec<Option<JointId>> = Vec::new();
    for parent in &skeleton.parents {
        above.push(
            parent.and_then(
                |parent| if is_spring[parent.index()] { Some(parent) } else { above[parent.index()] },
            ),
        );
    }
    above
}

#[derive(Default)]
struct GroupBuilder {
    group: SpringGroup,
    springs: HashMap<JointId, Spring>,
    anchor_indices: HashMap<Option<JointId>, usize>,
    /// By each collider's debug text, since floats make no keys.
    collider_indices: HashMap<String, u32>,
    /// Chains with the same colliders share their sets.
    sets_by_colliders: HashMap<Vec<u32>, Range<usize>>,
}

impl GroupBuilder {
    fn add_chain(&mut self, chain: &SpringChain, is_taken: &mut [bool]) {
        let collider_sets = self.collider_sets(&chain.colliders);
        for &settings in &chain.joints {
            let Some(axis) = Vec3A::from(settings.tail).try_normalize() else { continue };
            if !is_taken[settings.joint.index()] {
                is_taken[settings.joint.index()] = true;
                let settings = SpringJoint { drag: settings.drag.clamp(0.0, 1.0), ..settings };
                self.springs
                    .insert(settings.joint, Spring { settings, axis, collider_sets: collider_sets.clone() });
            }
        }
    }

    fn collider_sets(&mut self, colliders: &[Collider]) -> Range<usize> {
        let indices: Vec<u32> = colliders.iter().map(|collider| self.collider_index(collider)).collect();
        let sets = &mut self.group.collider_sets;
        let range = self.sets_by_colliders.entry(indices).or_insert_with_key(|indices| {
            let start = sets.len();
            sets.extend(indices.chunks(SET_SIZE).map(ColliderSet::from_slice));
            start..sets.len()
        });
        range.clone()
    }

    fn anchor_index(&mut self, joint: Option<JointId>) -> usize {
        *self.anchor_indices.entry(joint).or_insert_with(|| {
            self.group.anchors.push(joint);
            self.group.anchors.len() - 1
        })
    }

    fn collider_index(&mut self, collider: &Collider) -> u32 {
        let anchor = self.anchor_index(Some(collider.joint));
        *self.collider_indices.entry(format!("{collider:?}")).or_insert_with(|| {
            self.group.colliders.push((*collider, anchor));
            self.group.colliders.len() as u32 - 1
        })
    }

    fn build(
        mut self,
        center: Option<JointId>,
        skeleton: &Skeleton,
        springs_above: &[Option<JointId>],
    ) -> SpringGroup {
        self.group.center = center.map(|center| self.anchor_index(Some(center)));

        let mut link_indices = HashMap::<JointId, usize>::default();
        for joint in self.linked_joints(skeleton, springs_above) {
            let parent_joint = skeleton.parents[joint.index()];
            let parent = match parent_joint.and_then(|parent| link_indices.get(&parent)) {
                Some(&link) => Parent::Link(link),
                None => Parent::Anchor(self.anchor_index(parent_joint)),
            };
            let anchor = match parent {
                Parent::Anchor(anchor) => anchor,
                Parent::Link(link) => {
                    self.group.links[link].has_children = true;
                    self.group.links[link].anchor
                }
            };
            link_indices.insert(joint, self.group.links.len());
            let spring = self.springs.remove(&joint);
            self.group.links.push(Link { joint, parent, anchor, has_children: false, spring });
        }

        let depth = |link: &Link| skeleton.depths[link.joint.index()];
        let mut start = 0;
        for level in self.group.links.chunk_by(|first, second| depth(first) == depth(second)) {
            self.group.levels.push(start..start + level.len());
            start += level.len();
        }
        self.group
    }

    /// The group's springs and the joints between them, by depth.
    fn linked_joints(&self, skeleton: &Skeleton, springs_above: &[Option<JointId>]) -> Vec<JointId> {
        let mut linked: foldhash::HashSet<JointId> = self.springs.keys().copied().collect();
        for &joint in self.springs.keys() {
            if springs_above[joint.index()].is_some_and(|above| self.springs.contains_key(&above)) {
                let between: Vec<JointId> =
                    skeleton.ancestors(joint).take_while(|above| !linked.contains(above)).collect();
                linked.extend(between);
            }
        }
        let mut joints: Vec<JointId> = linked.into_iter().collect();
        joints.sort_by_key(|&joint| (skeleton.depths[joint.index()], joint));
        joints
    }
}
