//! Puts a scene in order after the host has used `mem::swap` on instances that it had lent.
//!
//! Within one scene, handles follow their instances. An instance from another scene takes over the handle of the
//! one that it displaced, and is no longer attached.

use super::attachment_tree::AttachmentTree;
use super::handle::InstanceId;
use super::instance::instance::Change;
use super::scene::Scene;
use std::sync::atomic::{AtomicU64, Ordering};

/// Each instance that takes another's handle counts its poses from another such number, so that none passes for one that was kept
/// for that handle.
pub(super) fn fresh_version() -> u64 {
    const STRIDE: u64 = 1 << 40;
    static TAKEN: AtomicU64 = AtomicU64::new(1);
    TAKEN.fetch_add(1, Ordering::Relaxed).wrapping_mul(STRIDE)
}

impl Scene {
    #[inline]
    pub(super) fn is_in_its_slot(&self, slot: usize) -> bool {
        self.slot_of_handle(slot) == Some(slot)
    }

    /// The slot that the handle of the instance at `slot` leads to.
    #[inline]
    fn slot_of_handle(&self, slot: usize) -> Option<usize> {
        let id = self.instances[slot].id;
        self.slots.get(id.key).filter(|_| id.scene == self.id).map(|&own_slot| own_slot as usize)
    }

    #[cold]
    pub(super) fn settle_swapped_instances(&mut self) {
        // Each swap puts one instance where its handle leads, so there are fewer swaps than instances.
        for slot in 0..self.instances.len() {
            while let Some(own_slot) =
                self.slot_of_handle(slot).filter(|&own_slot| !self.is_in_its_slot(own_slot))
            {
                self.instances.swap(slot, own_slot);
            }
        }

        let is_displaced = |(_, slot): &(_, &u32)| !self.is_in_its_slot(**slot as usize);
        let displaced: Vec<_> =
            self.slots.iter().filter(is_displaced).map(|(key, &slot)| (key, slot)).collect();
        for &(key, slot) in &displaced {
            self.adopt(slot as usize, InstanceId { key, scene: self.id });
        }
        if !displaced.is_empty() {
            self.relink();
        }
        for slot in 0..self.instances.len() {
            self.absorb(slot);
        }
    }

    fn adopt(&mut self, slot: usize, id: InstanceId) {
        let instance = &mut self.instances[slot];
        instance.id = id;
        instance.clock = self.clock.clone();
        instance.synced = self.clock.now();
        instance.pose_version = fresh_version();
        instance.extras_mut().attachment = None;
        instance.reset_motion();
    }

    /// Works out anew who carries whom, and who reports. What sits on a joint that is gone is let go.
    fn relink(&mut self) {
        self.tree = AttachmentTree::default();
        for summary in &mut self.summaries {
            summary.node = None;
        }
        self.reporting.clear();
        for instance in &mut self.instances {
            instance.note(Change::Upload);
            if let Some(extras) = &mut instance.extras {
                extras.carried.clear();
                extras.reports.is_listed = false;
            }
        }

        for slot in 0..self.instances.len() {
            let id = self.instances[slot].id;
            let Some(&attachment) = self.instances[slot].attachment() else { continue };
            let has_joint =
                |&carrier: &usize| attachment.joint.index() < self.instances[carrier].model.joints().len();
            match self.slot(attachment.carrier).ok().filter(has_joint) {
                Some(carrier) => {
                    self.instances[carrier].extras_mut().carried.insert(id, attachment.joint);
                    self.tree.link(slot, carrier, attachment.joint, &mut self.summaries);
                }
                None => self.instances[slot].extras_mut().attachment = None,
            }
        }
    }
}
