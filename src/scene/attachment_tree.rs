//! Carriers and what they carry. A change costs in proportion to what hangs below it.
//!
//! Where a carried instance stands is known only once its carrier is posed. The tree bounds it before that,
//! from the reach of the carrier's joint, so that both can be culled without a pose.

use super::instance::instance::Instance;
use super::summary::{ColoredModels, RecordHeader, Spheres, Summary};
use crate::bounds::{JointBound, Sphere, Widening, stretch};
use crate::handle::JointId;
use crate::pose::{from_rows, widening_of};
use smallvec::SmallVec;

#[derive(Default)]
pub(crate) struct AttachmentTree {
    pub nodes: Vec<TreeNode>,
    unused_nodes: Vec<u32>,
    /// The nodes that are due, and were not carried when they became so.
    due_roots: Vec<u32>,
}

/// An instance that carries, is carried, or both.
pub(crate) struct TreeNode {
    pub slot: u32,
    pub mount: Option<Mount>,
    /// The nodes that it carries.
    pub carried: SmallVec<[u32; 4]>,
    /// Its place among those of its carrier.
    rank: u32,
    /// For a carried instance, holds the origin of its model space in the world.
    origin: Sphere,
    /// For a carried instance, holds it in its own model space.
    lasting_sphere: Sphere,
    /// For a carrier, how far its recipe may reach; `None` if the host gives its joints in model space.
    widening: Option<Widening>,
    layer_mask: u32,
    is_visible: bool,
    opacity: f32,
    /// Whether any of its carriers is hidden.
    is_hidden_above: bool,
    is_outdated: bool,
    /// Whether it, or any node below it, is outdated.
    is_due: bool,
}

/// Where on its carrier a node sits.
#[derive(Clone, Copy)]
pub(crate) struct Mount {
    pub carrier: u32,
    pub joint: JointId,
}

/// The scene's arrays that the tree reads and renews.
pub(super) struct Arrays<'a> {
    pub instances: &'a [Instance],
    pub headers: &'a [RecordHeader],
    pub summaries: &'a mut [Summary],
    pub spheres: &'a mut Spheres,
    pub colored_models: &'a mut ColoredModels,
}

impl TreeNode {
    fn new(slot: usize) -> Self {
        Self {
            slot: slot as u32,
            mount: None,
            carried: SmallVec::new(),
            rank: 0,
            origin: Sphere::EMPTY,
            lasting_sphere: Sphere::EMPTY,
            widening: None,
            layer_mask: 0,
            is_visible: true,
            opacity: 1.0,
            is_hidden_above: false,
            is_outdated: false,
            is_due: false,
        }
    }

    /// Takes what a carrier hands down, and renews the sphere.
    #[inline]
    fn follow(&mut self, carrier: &Self, joint: JointId, arrays: &mut Arrays) {
        let Arrays { instances, headers, summaries, spheres, colored_models } = arrays;
        let [slot, carrier_slot] = [self.slot, carrier.slot].map(|slot| slot as usize);
        let carrier_summary = &summaries[carrier_slot];
        let joint =
            carrier.joint_in_world(carrier_summary, &headers[carrier_slot], &instances[carrier_slot], joint);
        let carrier_changed_at = carrier_summary.changed_at;
        let opacity = carrier.opacity * carrier_summary.carriers_opacity;

        let summary = &mut summaries[slot];
        colored_models.pass_down(opacity, summary);
        self.is_hidden_above = carrier.is_hidden_above || !carrier.is_visible;
        summary.layer_mask = if self.is_visible && !self.is_hidden_above { self.layer_mask } else { 0 };

        let local = from_rows(&headers[slot].transform);
        self.origin = Sphere::EMPTY;
        if local.is_finite() && !joint.sphere.is_empty() {
            let radius = joint.sphere.radius + joint.stretch * local.translation.length();
            self.origin = Sphere::new(joint.sphere.center, radius);
        }
        summary.is_nested = carrier.mount.is_some();
        summary.stretch = joint.stretch * stretch(&local);
        summary.changed_at = summary.changed_at.max(carrier_changed_at);
        spheres.set(slot, self.enclose(self.lasting_sphere, summary.stretch));
    }

    /// Where in the world one of the node's joints may be.
    #[inline]
    fn joint_in_world(
        &self,
        summary: &Summary,
        header: &RecordHeader,
        instance: &Instance,
        joint: JointId,
    ) -> JointBound {
        let in_model = match self.widening {
            Some(widening) => summary.model.rig().reach.joint_bound(joint, widening),
            None => JointBound::exactly(&instance.recipe.controls().model_pose[joint.index()]),
        };
        let transform = from_rows(&header.transform);
        let sphere = match self.mount {
            Some(_) => self.enclose(in_model.sphere, summary.stretch),
            None if transform.is_finite() => in_model.sphere.transformed(&transform, summary.stretch),
            None => Sphere::EMPTY,
        };
        JointBound { sphere, stretch: summary.stretch * in_model.stretch }
    }

    /// For a carried instance, a world-space sphere that holds one in its model space.
    #[inline]
    fn enclose(&self, sphere: Sphere, stretch: f32) -> Sphere {
        if self.origin.is_empty() || sphere.is_empty() {
            return Sphere::EMPTY;
        }
        let farthest = sphere.center.length() + sphere.radius;
        Sphere::new(self.origin.center, self.origin.radius + stretch * farthest).with_slack()
    }
}

impl AttachmentTree {
    /// Puts the instance at `slot`, which must not be carried, on a joint of another. Both must then be [renewed](Self::renew).
    pub(super) fn link(
        &mut self,
        slot: usize,
        carrier_slot: usize,
        joint: JointId,
        summaries: &mut [Summary],
    ) {
        let [node, carrier] = [slot, carrier_slot].map(|slot| self.node_of(slot, &mut summaries[slot]));
        let siblings = &mut self.nodes[carrier as usize].carried;
        let rank = siblings.len() as u32;
        siblings.push(node);

        let node = &mut self.nodes[node as usize];
        node.mount = Some(Mount { carrier, joint });
        node.rank = rank;
        node.is_due = false;
    }

    fn node_of(&mut self, slot: usize, summary: &mut Summary) -> u32 {
        *summary.node.get_or_insert_with(|| {
            if let Some(unused) = self.unused_nodes.pop() {
                self.nodes[unused as usize] = TreeNode::new(slot);
                return unused;
            }
            self.nodes.push(TreeNode::new(slot));
            self.nodes.len() as u32 - 1
        })
    }

    /// Takes the instance at `slot` off its carrier. It must then be [renewed](Self::renew), if it still has a node.
    pub(super) fn unlink(&mut self, slot: usize, summaries: &mut [Summary]) {
        let Some(index) = summaries[slot].node else { return };
        let node = &mut self.nodes[index as usize];
        let Some(Mount { carrier, .. }) = node.mount.take() else { return };
        node.is_due = false;
        node.is_hidden_above = false;

        let rank = node.rank;
        let siblings = &mut self.nodes[carrier as usize].carried;
        siblings.swap_remove(rank as usize);
        if let Some(&moved) = siblings.get(rank as usize) {
            self.nodes[moved as usize].rank = rank;
        }

        for index in [index, carrier] {
            let node = &self.nodes[index as usize];
            if node.mount.is_none() && node.carried.is_empty() {
                summaries[node.slot as usize].node = None;
                self.unused_nodes.push(index);
            }
        }
        if self.unused_nodes.len() == self.nodes.len() {
            *self = Self::default();
        }
    }

    /// Takes what the tree needs of an instance that has changed, so that passing changes down reads no instance.
    #[inline]
    pub(super) fn renew(&mut self, mut index: u32, slot: usize, instance: &Instance) {
        let node = &mut self.nodes[index as usize];
        node.slot = slot as u32;
        if node.mount.is_some() {
            node.lasting_sphere = instance.lasting_sphere();
        }
        if !node.carried.is_empty() {
            let has_model_pose = !instance.recipe.controls().model_pose.is_empty();
            node.widening = (!has_model_pose).then(|| widening_of(&instance.model.rig(), &instance.recipe));
        }
        node.layer_mask = instance.layer_mask;
        node.is_visible = instance.is_visible();
        node.opacity = instance.opacity();
        node.is_outdated = true;

        while !std::mem::replace(&mut self.nodes[index as usize].is_due, true) {
            match self.nodes[index as usize].mount {
                Some(mount) => index = mount.carrier,
                None => self.due_roots.push(index),
            }
        }
    }

    /// Passes the changes of carriers down, and renews the spheres of the instances that they reach.
    pub(super) fn update(&mut self, mut arrays: Arrays) {
        let mut due = std::mem::take(&mut self.due_roots);
        due.retain(|&root| self.nodes[root as usize].mount.is_none());
        while let Some(index) = due.pop() {
            let index = index as usize;
            for rank in 0..self.nodes[index].carried.len() {
                let carried = self.nodes[index].carried[rank];
                let Ok([carrier, node]) = self.nodes.get_disjoint_mut([index, carried as usize]) else {
                    continue;
                };
                node.is_outdated |= carrier.is_outdated;
                if let Some(mount) = node.mount.filter(|_| node.is_outdated) {
                    node.follow(carrier, mount.joint, &mut arrays);
                }
                if node.is_outdated || node.is_due {
                    due.push(carried);
                }
            }
            self.nodes[index].is_outdated = false;
            self.nodes[index].is_due = false;
        }
        self.due_roots = due;
    }

    /// The nodes that a node carries, if there is one.
    #[inline]
    pub fn carried_by(&self, node: Option<u32>) -> &[u32] {
        node.map_or(&[], |node| &self.nodes[node as usize].carried)
    }
}
