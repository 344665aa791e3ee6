//! A model's springs in the form that stepping reads.

use super::chain::{Collider, PlacedCollider, SpringChain, SpringJoint};
use crate::anim::Skeleton;
use crate::bounds::Aabb;
use crate::error::{At, Result, ensure};
use crate::handle::JointId;
use foldhash::HashMap;
use glam::Affine3A;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

/// The most pairs of a joint and a collider that one step may test.
const MOST_PAIRS: usize = 1_000_000;

#[derive(Default)]
pub(crate) struct SpringRig {
    pub chains: Vec<SpringChain>,
    /// Those with the highest joints come first.
    pub(in crate::pose) groups: Vec<SpringGroup>,
    /// An anchor that moves farther than this in a step has jumped.
    pub(in crate::pose) longest_stride: f32,
    /// The rows of four floats in its state. Each group has three for each anchor, and then two for each link.
    pub(in crate::pose) row_count: usize,
}

/// The springs that share a centre.
#[derive(Default)]
pub(in crate::pose) struct SpringGroup {
    /// The anchors' joints with their ancestors, parents first.
    pub carriers: Vec<Carrier>,
    /// What carries springs or colliders, or is the centre, as indices into `carriers`. `None` is model space.
    pub anchors: Vec<Option<usize>>,
    /// Into `anchors`.
    pub center: Option<usize>,
    /// Each in the own space of its anchor, with the index of that.
    pub colliders: Vec<(PlacedCollider, usize)>,

    /// In the order of their depth.
    pub links: Vec<Link>,
}

impl SpringGroup {
    pub fn row_count(&self) -> usize {
        3 * self.anchors.len() + 2 * self.links.len()
    }
}

pub(in crate::pose) struct Carrier {
    pub joint: JointId,
    pub parent: Option<usize>,
}

/// A joint that swings, or that lies between two that do.
pub(in crate::pose) struct Link {
    pub joint: JointId,
    pub parent: Parent,
    /// The anchor at the top of its chain.
    pub anchor: usize,
    pub has_children: bool,
    pub spring: Option<Spring>,
}

/// An index into the group's anchors or links.
#[derive(Clone, Copy)]
pub(in crate::pose) enum Parent {
    Anchor(usize),
    Link(usize),
}

pub(in crate::pose) struct Spring {
    pub settings: SpringJoint,
    /// Into the group's colliders.
    pub colliders: Arc<[u32]>,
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
        Ok(Self {
            row_count: groups.iter().map(SpringGroup::row_count).sum(),
            chains,
            groups,
            longest_stride: size.max(1.0),
        })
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
    anchors: Vec<Option<JointId>>,
}

impl GroupBuilder {
    fn add_chain(&mut self, chain: &SpringChain, is_taken: &mut [bool]) {
        let colliders: Arc<[u32]> =
            chain.colliders.iter().map(|collider| self.collider_index(collider)).collect();
        for &settings in &chain.joints {
            if settings.tail.try_normalize().is_some() && !is_taken[settings.joint.index()] {
                is_taken[settings.joint.index()] = true;
                let settings = SpringJoint { drag: settings.drag.clamp(0.0, 1.0), ..settings };
                self.springs.insert(settings.joint, Spring { settings, colliders: colliders.clone() });
            }
        }
    }

    fn anchor_index(&mut self, joint: Option<JointId>) -> usize {
        *self.anchor_indices.entry(joint).or_insert_with(|| {
            self.anchors.push(joint);
            self.anchors.len() - 1
        })
    }

    fn collider_index(&mut self, collider: &Collider) -> u32 {
        let anchor = self.anchor_index(Some(collider.joint));
        *self.collider_indices.entry(format!("{collider:?}")).or_insert_with(|| {
            self.group.colliders.push((collider.placed(&Affine3A::IDENTITY), anchor));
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

        let mut carried = BTreeSet::new();
        for &anchor in self.anchors.iter().flatten() {
            for joint in std::iter::once(anchor).chain(skeleton.ancestors(anchor)) {
                if !carried.insert(joint) {
                    break;
                }
            }
        }
        let joints = Vec::from_iter(carried);
        let index_of = |joint: Option<JointId>| joints.binary_search(&joint?).ok();
        self.group.carriers = joints
            .iter()
            .map(|&joint| Carrier { joint, parent: index_of(skeleton.parents[joint.index()]) })
            .collect();
        self.group.anchors = self.anchors.into_iter().map(index_of).collect();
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
