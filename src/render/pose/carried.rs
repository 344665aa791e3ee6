//! Where carried instances stand, read from their carriers' poses.

use crate::pose::from_rows;
use crate::scene::{AttachmentTree, Scene};
use crate::spare_memory::shrink_if_sparse;
use glam::Affine3A;

/// One entry for each node of a scene's attachment tree.
#[derive(Default)]
pub(crate) struct CarriedTransforms {
    nodes: Vec<NodeTransforms>,
    /// The carried nodes whose world transforms are yet to be worked out. Carriers come first.
    needed: Vec<u32>,
}

#[derive(Clone, Copy, Default)]
struct NodeTransforms {
    /// The joint that the node sits on, in its carrier's model space.
    mount: Affine3A,
    world: Affine3A,
    /// The scene's revision when the node was last posed, which gave the mounts of all that it carries.
    posed_at: u64,
    is_needed: bool,
}

impl CarriedTransforms {
    pub fn resize(&mut self, count: usize) {
        self.nodes.resize(count, NodeTransforms::default());
        shrink_if_sparse(&mut self.nodes);
    }

    /// Asks for the world transform of a node, and so for those of its carriers.
    #[inline]
    pub fn need(&mut self, tree: &AttachmentTree, mut node: u32) {
        let first = self.needed.len();
        while let Some(mount) = tree.nodes[node as usize].mount
            && !self.nodes[node as usize].is_needed
        {
            self.nodes[node as usize].is_needed = true;
            self.needed.push(node);
            node = mount.carrier;
        }
        self.needed[first..].reverse();
    }

    /// The carried nodes that have been asked for.
    pub fn needed(&self) -> &[u32] {
        &self.needed
    }

    #[inline]
    pub fn posed_at(&self, node: u32) -> u64 {
        self.nodes[node as usize].posed_at
    }

    #[inline]
    pub fn set_posed_at(&mut self, node: u32, revision: u64) {
        self.nodes[node as usize].posed_at = revision;
    }

    #[inline]
    pub fn set_mount(&mut self, node: u32, mount: Affine3A) {
        self.nodes[node as usize].mount = mount;
    }

    /// Works out the world transforms that have been asked for. Their carriers must be posed.
    pub fn resolve(&mut self, scene: &Scene) {
        for &index in &self.needed {
            let node = &scene.tree.nodes[index as usize];
            let Some(mount) = node.mount else { continue };
            let carrier = self.world(scene, scene.tree.nodes[mount.carrier as usize].slot as usize);
            let local = from_rows(&scene.headers[node.slot as usize].transform);
            self.nodes[index as usize].world = carrier * self.nodes[index as usize].mount * local;
        }
        self.forget_needs();
    }

    pub fn forget_needs(&mut self) {
        for index in self.needed.drain(..) {
            if let Some(node) = self.nodes.get_mut(index as usize) {
                node.is_needed = false;
            }
        }
    }

    /// The world transform of an instance that is not attached, or has been resolved.
    #[inline]
    pub fn world(&self, scene: &Scene, slot: usize) -> Affine3A {
        let summary = &scene.summaries[slot];
        match summary.node {
            Some(node) if summary.is_attached => self.nodes[node as usize].world,
            _ => from_rows(&scene.headers[slot].transform),
        }
    }
}
