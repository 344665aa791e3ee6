//! Instances that ride on other instances' joints.

use super::handle::InstanceId;
use super::instance::instance::{Attachment, Change, in_joint};
use super::scene::Scene;
use crate::error::{Result, ensure};
use crate::handle::{JointId, Key};
use crate::model::HumanBone;
use glam::{Affine3A, Mat3A};

impl Scene {
    /// Makes `child` follow a joint of `parent`: its transform is relative to that joint's
    /// [frame](crate::Instance::joint_transform) from now on. The parent is posed whenever either may be seen.
    pub fn attach(&mut self, child: InstanceId, parent: InstanceId, joint: impl Key<JointId>) -> Result<()> {
        let model = self.instance(parent)?.model();
        let joint = model.joints().find(joint)?;
        self.mount(child, parent, (joint, model.frame(joint)), None)
    }

    /// The same for a humanoid's bone, in the [frame](crate::Instance::bone_transform) that it has in the standard T-pose. One
    /// grip then fits every character.
    pub fn attach_to_bone(&mut self, child: InstanceId, parent: InstanceId, bone: HumanBone) -> Result<()> {
        self.mount(child, parent, self.instance(parent)?.model().standard_frame(bone)?, Some(bone))
    }

    pub(super) fn mount(
        &mut self,
        child: InstanceId,
        parent: InstanceId,
        (joint, frame): (JointId, Mat3A),
        bone: Option<HumanBone>,
    ) -> Result<()> {
        self.absorb_changes();
        let slot = self.slot(child)?;
        let carrier_slot = self.slot(parent)?;
        ensure!(
            !self.is_or_carries(slot, carrier_slot),
            "an instance cannot be attached to itself, or to what it carries"
        );

        let given = Affine3A::from_mat4(self.instances[slot].transform());
        self.unlink(slot);
        self.tree.link(slot, carrier_slot, joint, &mut self.summaries);
        let carrier = &mut self.instances[carrier_slot];
        carrier.extras_mut().carried.insert(child, joint);
        carrier.note(Change::Upload);

        let instance = &mut self.instances[slot];
        let attachment = Attachment {
            carrier: parent,
            joint,
            bone,
            frame,
            given,
            local: in_joint(frame, &given),
            joint_in_world: Affine3A::NAN,
            followed_at: 0,
        };
        instance.extras_mut().attachment = Some(attachment);
        instance.note(Change::Upload);
        self.absorb(carrier_slot);
        self.absorb(slot);
        Ok(())
    }

    /// Lets an instance go where it is in the world. Despawning its parent does the same.
    pub fn detach(&mut self, child: InstanceId) -> Result<()> {
        let slot = self.slot(child)?;
        self.lend(slot);
        self.unlink(slot);
        Ok(())
    }

    /// The instance and the joint that `child` is attached to, if it is.
    pub fn carrier(&self, child: InstanceId) -> Result<Option<(InstanceId, JointId)>> {
        let Some(&Attachment { carrier, joint, .. }) = self.instance(child)?.attachment() else {
            return Ok(None);
        };
        // The carrier may just have got another model, of which the attachment does not know yet.
        let extras = self.instance(carrier)?.extras.as_ref();
        Ok(Some((carrier, extras.and_then(|extras| extras.carried.get(&child).copied()).unwrap_or(joint))))
    }

    /// Whether the instance at `slot` is the one at `other`, or carries it through any chain.
    fn is_or_carries(&self, slot: usize, other: usize) -> bool {
        // A chain up to `slot` has no more links than that carries instances, so the shorter walk decides.
        let mut carried = self.all_carried(slot);
        for above in std::iter::successors(Some(other), |&below| self.carrier_slot(below)) {
            if above == slot {
                return true;
            }
            if carried.next().is_none() {
                return false;
            }
        }
        false
    }

    /// The slots of all that an instance carries, through any chain. Each is found only when it is asked for.
    fn all_carried(&self, slot: usize) -> impl Iterator<Item = usize> {
        let mut unvisited = vec![self.instances[slot].carried()];
        std::iter::from_fn(move || {
            while let Some(siblings) = unvisited.last_mut() {
                if let Some(id) = siblings.next() {
                    let carried = self.slot(id).ok()?;
                    unvisited.push(self.instances[carried].carried());
                    return Some(carried);
                }
                unvisited.pop();
            }
            None
        })
    }

    /// Ends an instance's attachment, if it has one, and leaves its world transform as it last was.
    pub(super) fn unlink(&mut self, slot: usize) {
        let Some(carrier_slot) = self.carrier_slot(slot) else { return };
        self.tree.unlink(slot, &mut self.summaries);
        let instance = &mut self.instances[slot];
        instance.extras_mut().attachment = None;
        instance.note(Change::Upload);

        let id = instance.id;
        self.instances[carrier_slot].extras_mut().carried.remove(&id);
    }

    /// Tells what an instance carries of the joints and frames that it sits on in the instance's new model.
    #[cold]
    pub(super) fn remount_carried(&mut self, slot: usize) {
        let carried = std::mem::take(&mut self.instances[slot].extras_mut().carried);
        let model = self.instances[slot].model().clone();
        for (&id, &joint) in &carried {
            if let Ok(carried_slot) = self.slot(id)
                && let Some(attachment) = self.instances[carried_slot].attachment_mut()
            {
                let standard = attachment
                    .bone
                    .and_then(|bone| model.standard_frame(bone).ok())
                    .filter(|&(own, _)| own == joint);
                attachment.joint = joint;
                attachment.frame = standard.map_or(model.frame(joint), |(_, frame)| frame);
                attachment.local = in_joint(attachment.frame, &attachment.given);
                attachment.followed_at = 0;
                attachment.joint_in_world = Affine3A::NAN;
                self.tree.unlink(carried_slot, &mut self.summaries);
                self.tree.link(carried_slot, slot, joint, &mut self.summaries);
                self.instances[carried_slot].note(Change::Upload);
                self.absorb(carried_slot);
            }
        }
        self.instances[slot].extras_mut().carried = carried;
    }

    fn carrier_slot(&self, slot: usize) -> Option<usize> {
        self.slot(self.instances[slot].attachment()?.carrier).ok()
    }

    /// Brings the world transform of an attached instance up to date, from its topmost carrier down. Drawing
    /// has no need of this: it reads joints from the carrier's pose in its batch.
    pub(super) fn follow(&mut self, slot: usize) {
        let mut next = Some(slot);
        while let Some(slot) = next.filter(|&slot| self.lags_behind_carrier(slot)) {
            self.chain.push(slot);
            next = self.carrier_slot(slot);
        }
        while let Some(slot) = self.chain.pop() {
            self.follow_carrier(slot);
        }
    }

    fn lags_behind_carrier(&self, slot: usize) -> bool {
        self.instances[slot].attachment().is_some_and(|attachment| attachment.followed_at <= self.advanced_at)
    }

    /// Marks all that an instance carries as lagging behind it. Below one that lags already, all do.
    pub(super) fn leave_behind_carried(&mut self, slot: usize) {
        // This may run in the course of `follow`, whose slots stay beneath these.
        let base = self.chain.len();
        self.chain.push(slot);
        while self.chain.len() > base {
            let Some(carrier) = self.chain.pop() else { break };
            let first_carried = self.chain.len();
            for id in self.instances[carrier].carried() {
                if let Some(carried) =
                    self.slot(id).ok().filter(|&carried| !self.lags_behind_carrier(carried))
                {
                    self.chain.push(carried);
                }
            }
            for &carried in &self.chain[first_carried..] {
                if let Some(attachment) = self.instances[carried].attachment_mut() {
                    attachment.followed_at = 0;
                }
            }
        }
    }

    /// The same for every attached instance.
    pub(super) fn follow_all(&mut self) {
        self.refresh();
        for node in 0..self.tree.nodes.len() {
            let node = &self.tree.nodes[node];
            if node.mount.is_some() {
                self.follow(node.slot as usize);
            }
        }
    }

    /// One step of following. The carrier's own world transform must be current.
    fn follow_carrier(&mut self, slot: usize) {
        let Some(carrier_slot) = self.carrier_slot(slot) else { return };
        let Ok([carrier, instance]) = self.instances.get_disjoint_mut([carrier_slot, slot]) else { return };
        carrier.catch_up(self.clock.now());
        // What rides on a teleported carrier is teleported too.
        if carrier.previous_frame().is_none() && instance.previous_frame().is_some() {
            instance.reset_motion();
        }

        let Some(attachment) = instance.attachment_mut() else { return };
        let joint_in_world = carrier.world * self.carrier_pose.joint_in_model(carrier, attachment.joint);
        // It must lie past the revision of the clock's last step.
        self.revision += 1;
        attachment.followed_at = self.revision;
        self.has_followers = true;
        if joint_in_world != attachment.joint_in_world {
            attachment.joint_in_world = joint_in_world;
            let world = joint_in_world * attachment.local;
            instance.move_to(world);
        }
        self.absorb(carrier_slot);
        self.absorb(slot);
    }
}
