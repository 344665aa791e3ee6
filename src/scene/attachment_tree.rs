//! Carriers and what they carry, as one list in which every carrier comes first.
//!
//! Where a carried instance stands is known only once its carrier is posed. The tree bounds it before that,
//! from the reach of the carrier's joint, so that both can be culled without a pose.

use super::handle::InstanceId;
use super::instance::instance::Instance;
use super::summary::{ColoredModels, RecordHeader, Spheres, Summary};
use crate::bounds::{JointBound, Sphere, Widening, stretch};
use crate::handle::JointId;
use crate::pose::{from_rows, widening_of};
use crate::spare_memory::shrink_if_sparse;
use std::collections::BTreeSet;
use std::ops::Range;

#[derive(Default)]
pub(crate) struct AttachmentTree {
    pub nodes: Vec<TreeNode>,
    /// The instances that carry anything.
    pub(super) carriers: BTreeSet<InstanceId>,
    /// Whether `nodes` no longer match the attachments, or their slots.
    pub(super) needs_rebuild: bool,
    has_outdated_nodes: bool,
}

/// An instance that carries, is carried, or both.
pub(crate) struct TreeNode {
    pub slot: u32,
    pub mount: Option<Mount>,
    /// The nodes that it carries.
    pub carried: Range<u32>,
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
}

/// Where on its carrier a node sits.
#[derive(Clone, Copy)]
pub(crate) struct Mount {
    pub carrier: u32,
    pub joint: JointId,
}

impl TreeNode {
    fn new(slot: usize, mount: Option<Mount>) -> Self {
        Self {
            slot: slot as u32,
            mount,
            carried: 0..0,
            origin: Sphere::EMPTY,
            lasting_sphere: Sphere::EMPTY,
            widening: None,
            layer_mask: 0,
            is_visible: true,
            opacity: 1.0,
            is_hidden_above: false,
            is_outdated: true,
        }
    }

    /// Takes what the tree needs of the node's instance, so that passing changes down reads no instance.
    #[inline]
    fn renew(&mut self, instance: &Instance) {
        if self.mount.is_some() {
            self.lasting_sphere = instance.lasting_sphere();
        }
        if !self.carried.is_empty() {
            let has_model_pose = !instance.recipe.controls().model_pose.is_empty();
            self.widening = (!has_model_pose).then(|| widening_of(&instance.model.rig(), &instance.recipe));
        }
        self.layer_mask = instance.layer_mask;
        self.is_visible = instance.is_visible();
        self.opacity = instance.opacity();
        self.is_outdated = true;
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
    /// Notes that a node's instance has changed.
    #[inline]
    pub(super) fn renew(&mut self, node: u32, instance: &Instance) {
        self.nodes[node as usize].renew(instance);
        self.has_outdated_nodes = true;
    }

    /// Drops the nodes, which must be done while their slots still hold.
    pub(super) fn invalidate(&mut self, summaries: &mut [Summary]) {
        for node in self.nodes.drain(..) {
            summaries[node.slot as usize].node = None;
        }
        self.needs_rebuild = true;
    }

    /// Lists the nodes breadth first. They all count as changed at `revision`, since their numbers have.
    pub(super) fn rebuild(
        &mut self,
        instances: &[Instance],
        slot_of: impl Fn(InstanceId) -> usize,
        summaries: &mut [Summary],
        revision: u64,
    ) {
        for slot in self.carriers.iter().map(|&carrier| slot_of(carrier)) {
            if instances[slot].attachment().is_none() {
                self.nodes.push(TreeNode::new(slot, None));
            }
        }

        let mut index = 0;
        while let Some(node) = self.nodes.get(index) {
            let slot = node.slot as usize;
            summaries[slot].node = Some(index as u32);
            summaries[slot].changed_at = revision;

            let first_carried = self.nodes.len() as u32;
            for carried in instances[slot].carried().map(&slot_of) {
                let joint = instances[carried].attachment().map(|attachment| attachment.joint);
                self.nodes
                    .push(TreeNode::new(carried, joint.map(|joint| Mount { carrier: index as u32, joint })));
            }
            self.nodes[index].carried = first_carried..self.nodes.len() as u32;
            self.nodes[index].renew(&instances[slot]);
            index += 1;
        }
        shrink_if_sparse(&mut self.nodes);
        self.needs_rebuild = false;
        self.has_outdated_nodes = true;
    }

    /// Passes the changes of carriers down, and renews the spheres of the instances that they reach.
    pub(super) fn update(
        &mut self,
        instances: &[Instance],
        headers: &[RecordHeader],
        summaries: &mut [Summary],
        spheres: &mut Spheres,
        colored_models: &mut ColoredModels,
    ) {
        if !self.has_outdated_nodes {
            return;
        }
        for index in 0..self.nodes.len() {
            let (earlier, later) = self.nodes.split_at_mut(index);
            let node = &mut later[0];
            let Some(mount) = node.mount else { continue };
            let carrier = &earlier[mount.carrier as usize];
            node.is_outdated |= carrier.is_outdated;
            if !node.is_outdated {
                continue;
            }

            let carrier_slot = carrier.slot as usize;
            let carrier_summary = &summaries[carrier_slot];
            let joint = carrier.joint_in_world(
                carrier_summary,
                &headers[carrier_slot],
                &instances[carrier_slot],
                mount.joint,
            );
            let carrier_changed_at = carrier_summary.changed_at;
            let opacity = carrier.opacity * carrier_summary.carriers_opacity;

            let summary = &mut summaries[node.slot as usize];
            colored_models.pass_down(opacity, summary);
            node.is_hidden_above = carrier.is_hidden_above || !carrier.is_visible;
            summary.layer_mask = if node.is_visible && !node.is_hidden_above { node.layer_mask } else { 0 };

            let local = from_rows(&headers[node.slot as usize].transform);
            node.origin = Sphere::EMPTY;
            if local.is_finite() && !joint.sphere.is_empty() {
                let radius = joint.sphere.radius + joint.stretch * local.translation.length();
                node.origin = Sphere::new(joint.sphere.center, radius);
            }
            summary.stretch = joint.stretch * stretch(&local);
            summary.changed_at = summary.changed_at.max(carrier_changed_at);
            spheres.set(node.slot as usize, node.enclose(node.lasting_sphere, summary.stretch));
        }

        for node in &mut self.nodes {
            node.is_outdated = false;
        }
        self.has_outdated_nodes = false;
    }
}
