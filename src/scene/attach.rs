//! Instances that ride on other instances' joints.

use super::store::{InstanceId, Scene};
use crate::error::{Result, ensure};
use crate::handle::{JointId, Key};
use glam::Affine3A;

#[derive(Clone, Copy)]
pub(crate) struct Attachment {
    parent: InstanceId,
    joint: JointId,
    /// The joint in world space, when it was last looked at.
    pub anchor: Affine3A,
    /// The instance's transform, relative to the joint.
    pub local: Affine3A,
}

impl Scene {
    /// Makes `child` follow a joint of `parent`: its transform is relative to that joint from now on.
    /// The parent is then posed in every frame, seen or not.
    pub fn attach(&mut self, child: InstanceId, parent: InstanceId, joint: impl Key<JointId>) -> Result<()> {
        let (place, parent_place) = (self.place(child)?, self.place(parent)?);
        let joint = self.instances[parent_place].model.joints().find(joint)?;
        let mut ancestors = std::iter::successors(Some(parent_place), |&place| self.carrier(place));
        ensure!(
            ancestors.all(|ancestor| ancestor != place),
            "an instance cannot be attached to itself, or to what it carries"
        );
        self.instances[parent_place].extras().carries = true;
        let instance = self.touch(place);
        let local = Affine3A::from_mat4(instance.transform());
        if instance
            .extras()
            .attachment
            .replace(Attachment { parent, joint, anchor: Affine3A::NAN, local })
            .is_none()
        {
            self.attached.push(child.key);
        }
        Ok(())
    }

    /// Lets an instance go where it is in the world. Despawning its parent does the same.
    pub fn detach(&mut self, child: InstanceId) -> Result<()> {
        self.instance_mut(child)?.extras().attachment = None;
        self.attached.retain(|&key| key != child.key);
        Ok(())
    }

    pub(crate) fn detach_children(&mut self, parent: InstanceId) -> Result<()> {
        let attached =
            self.attached.iter().filter_map(|&key| Some(&self.instances[*self.places.get(key)? as usize]));
        let children =
            attached.filter(|child| child.attachment().is_some_and(|attachment| attachment.parent == parent));
        Vec::from_iter(children.map(|child| child.id)).into_iter().try_for_each(|child| self.detach(child))
    }

    /// The place of the instance that carries the one at `place`.
    fn carrier(&self, place: usize) -> Option<usize> {
        Some(*self.places.get(self.instances[place].attachment()?.parent.key)? as usize)
    }

    /// Brings the world transform of an attached instance up to date, from its topmost carrier down.
    pub(crate) fn follow(&mut self, mut place: usize) {
        while let Some(carrier) = self.carrier(place) {
            self.chain.push((carrier, std::mem::replace(&mut place, carrier)));
        }
        while let Some((carrier, place)) = self.chain.pop() {
            let Some(attachment) = self.instances[place].attachment() else { continue };
            let parent = &mut self.instances[carrier];
            parent.catch_up(self.clock.now());
            let anchor = parent.world * parent.pose_now().joints[attachment.joint.index()];
            if self.keeps_history && parent.previous().is_none() {
                self.instances[place].reset_motion();
            }
            if anchor != attachment.anchor {
                let child = self.touch(place);
                child.extras().attachment = Some(Attachment { anchor, ..attachment });
                child.set_transform(attachment.local.into());
            }
        }
    }

    pub(crate) fn follow_all(&mut self) {
        let mut attached = std::mem::take(&mut self.attached);
        attached.retain(|&key| {
            let Some(&place) = self.places.get(key) else { return false };
            self.follow(place as usize);
            self.instances[place as usize].attachment().is_some()
        });
        self.attached = attached;
    }
}
