//! How a scene tells its instances apart, and the frames that draw it.

use slotmap::{DefaultKey, Key};

/// An instance in a [`Scene`](crate::Scene). It goes stale when the instance is despawned.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct InstanceId {
    pub(crate) key: DefaultKey,
    pub(crate) scene: u32,
}

impl InstanceId {
    /// What `rigl_instance_id()` gives in a shader. It is above 0, and no other live instance of the scene has it.
    pub fn number(self) -> u32 {
        self.key.data().as_ffi() as u32
    }
}

/// One frame of one renderer.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct FrameId {
    /// Unique among all renderers.
    pub renderer: u64,
    /// Counts that renderer's frames, from 1.
    pub number: u64,
}
