//! A skeleton in one pose, in the form that guessing reads.

use super::names::{Meaning, Role};
use crate::anim::{Skeleton, Transform};
use crate::bounds::Aabb;
use crate::handle::JointId;
use crate::model::Side;
use glam::Vec3;

/// The roles that no chain of joints ends with twice.
const SINGLE_BONES: [Role; 7] =
    [Role::Head, Role::Thigh, Role::Shin, Role::Foot, Role::UpperArm, Role::Forearm, Role::Hand];

/// The three joints of an arm or a leg.
#[derive(Clone, Copy)]
pub(super) struct Limb {
    pub upper: JointId,
    pub lower: JointId,
    /// The hand or the foot.
    pub end: Option<JointId>,
}

pub(super) struct Tree<'a> {
    pub skeleton: &'a Skeleton,
    nodes: Vec<Node>,
}

#[derive(Clone, Default)]
struct Node {
    meaning: Meaning,
    position: Vec3,
    children: Vec<JointId>,
    /// Whether vertices follow the joint itself.
    deforms: bool,
    /// The box of those that follow it or any joint below it.
    flesh: Option<Aabb>,
    /// The length of the longest way down from the joint, helpers aside.
    reach: f32,
    /// The joint's place in depth-first order, and how many places it takes with all below it.
    order: usize,
    size: usize,
}

impl<'a> Tree<'a> {
    /// `extents` has the box of each joint's vertices, in its own space.
    pub fn new(skeleton: &'a Skeleton, locals: &[Transform], extents: &[Aabb]) -> Self {
        let (mut nodes, mut joints) = (Vec::new(), Vec::new());
        skeleton.to_model_space(locals, &mut joints);
        for (((_, name), in_model), extent) in skeleton.joints.iter().zip(joints).zip(extents) {
            let flesh = (!extent.is_empty()).then(|| extent.transformed(&in_model));
            let (meaning, position) = (Meaning::of(name), in_model.translation.into());
            nodes.push(Node {
                meaning,
                position,
                deforms: flesh.is_some(),
                flesh,
                size: 1,
                ..Node::default()
            });
        }

        for (index, parent) in skeleton.parents.iter().enumerate().rev() {
            let Some(parent) = parent else { continue };
            let Node { position, reach, size, meaning, flesh, .. } = nodes[index];
            let parent = &mut nodes[parent.index()];
            parent.size += size;
            parent.flesh = parent.flesh.into_iter().chain(flesh).reduce(Aabb::union);
            if !meaning.is_helper || size > 1 {
                parent.reach = parent.reach.max(reach + position.distance(parent.position));
            }
        }

        forget_mesh_names(skeleton, &mut nodes);

        // For each joint, and lastly for the roots, the next free place below it.
        let mut next_places = vec![0; nodes.len() + 1];
        for joint in skeleton.joint_ids() {
            let parent = skeleton.parents[joint.index()];
            let next = &mut next_places[parent.map_or(nodes.len(), JointId::index)];
            nodes[joint.index()].order = *next;
            *next += nodes[joint.index()].size;
            next_places[joint.index()] = nodes[joint.index()].order + 1;
            if let Some(parent) = parent {
                nodes[parent.index()].children.push(joint);
            }
        }
        Self { skeleton, nodes }
    }

    pub fn meaning(&self, joint: JointId) -> Meaning {
        self.nodes[joint.index()].meaning
    }

    pub fn position(&self, joint: JointId) -> Vec3 {
        self.nodes[joint.index()].position
    }

    pub fn distance(&self, a: JointId, b: JointId) -> f32 {
        self.position(a).distance(self.position(b))
    }

    pub fn midpoint(&self, [a, b]: [JointId; 2]) -> Vec3 {
        self.position(a).midpoint(self.position(b))
    }

    pub fn children(&self, joint: JointId) -> &[JointId] {
        &self.nodes[joint.index()].children
    }

    pub fn deforms(&self, joint: JointId) -> bool {
        self.nodes[joint.index()].deforms
    }

    /// Whether vertices follow the joint, or any below it.
    pub fn has_flesh(&self, joint: JointId) -> bool {
        self.nodes[joint.index()].flesh.is_some()
    }

    /// The middle of those.
    pub fn flesh_center(&self, joint: JointId) -> Option<Vec3> {
        self.nodes[joint.index()].flesh.map(|flesh| flesh.center())
    }

    /// Whether a joint only marks where its parent ends.
    pub fn is_tip(&self, joint: JointId) -> bool {
        self.children(joint).is_empty() && !self.deforms(joint)
    }

    pub fn reach(&self, joint: JointId) -> f32 {
        self.nodes[joint.index()].reach
    }

    /// Whether `joint` is `top` or lies below it.
    pub fn is_within(&self, joint: JointId, top: JointId) -> bool {
        let top = &self.nodes[top.index()];
        (top.order..top.order + top.size).contains(&self.nodes[joint.index()].order)
    }

    /// The joints below `top`, parents first.
    pub fn below(&self, top: JointId) -> impl Iterator<Item = JointId> {
        self.skeleton.joint_ids().filter(move |&joint| joint != top && self.is_within(joint, top))
    }

    /// A joint and its ancestors, upwards.
    pub fn upwards(&self, joint: JointId) -> impl Iterator<Item = JointId> {
        std::iter::once(joint).chain(self.skeleton.ancestors(joint))
    }

    pub fn common_ancestor(&self, [a, b]: [JointId; 2]) -> Option<JointId> {
        self.upwards(a).find(|&above| self.is_within(b, above))
    }

    /// The child that leads farthest.
    pub fn main_child(&self, joint: JointId) -> Option<JointId> {
        let children = self.children(joint).iter().copied();
        let bones =
            children.filter(|&child| !self.meaning(child).is_helper || !self.children(child).is_empty());
        let length = |child: &JointId| self.distance(joint, *child) + self.reach(*child);
        bones.max_by(|a, b| length(a).total_cmp(&length(b)))
    }

    /// Whether a joint's name gives it a role and a side.
    pub fn is(&self, joint: JointId, role: Role, side: Option<Side>) -> bool {
        let meaning = self.meaning(joint);
        meaning.role == Some(role) && meaning.side == side
    }

    /// The key by which, of joints with like names, the one that deforms and is nearest the root comes first.
    pub fn rank(&self, joint: JointId) -> impl Ord + use<> {
        let drives_nothing =
            !self.deforms(joint) && !self.children(joint).iter().any(|&child| self.deforms(child));
        (drives_nothing, self.skeleton.depths[joint.index()], !self.deforms(joint))
    }

    /// The best of `joints` for a role and a side.
    pub fn best(
        &self,
        joints: impl Iterator<Item = JointId>,
        role: Role,
        side: Option<Side>,
    ) -> Option<JointId> {
        joints.filter(|&joint| self.is(joint, role, side)).min_by_key(|&joint| self.rank(joint))
    }
}

/// A rigid mesh often hangs from its bone in a node of the same name, at any place.
fn forget_mesh_names(skeleton: &Skeleton, nodes: &mut [Node]) {
    let mut has_named_child = vec![false; nodes.len()];
    for (index, parent) in skeleton.parents.iter().enumerate().rev() {
        let Some(parent) = parent.map(JointId::index) else { continue };
        let [own, above] = [index, parent].map(|joint| nodes[joint].meaning);
        let is_below_thigh =
            skeleton.parents[parent].is_some_and(|top| nodes[top.index()].meaning.role == Some(Role::Thigh));
        let is_single = own
            .role
            .is_some_and(|role| SINGLE_BONES.contains(&role) || (role == Role::Leg && is_below_thigh));
        has_named_child[parent] |= has_named_child[index] || own.named_after.is_some();
        if is_single && !has_named_child[index] && (own.role, own.side) == (above.role, above.side) {
            nodes[index].meaning = Meaning::default();
        }
    }
}
