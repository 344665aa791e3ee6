//! The state that all parts of the FBX reader share.

use crate::handle::{JointId, MaterialId, MorphId};
use crate::import::context::Import;
use crate::import::textures::TextureLoader;
use crate::model::Image;
use foldhash::HashMap;

/// A scene, and what has become of its elements so far, by their element IDs.
pub(super) struct Reader<'a, 'source> {
    pub scene: &'a ufbx::Scene,
    pub import: &'a mut Import<'source>,
    pub joints: HashMap<u32, JointId>,
    pub channels: HashMap<u32, ChannelMorphs>,
    /// The key `None` is the material of faces that have none.
    pub materials: HashMap<Option<u32>, ImportedMaterial>,
    /// By the address of their bytes, which textures share. The value `None` is an image that could not be decoded.
    pub embedded_images: HashMap<usize, Option<Image>>,
    pub textures: TextureLoader,
}

/// The blend shapes that a channel became.
#[derive(Clone)]
pub(super) struct ChannelMorphs {
    pub main: MorphId,
    /// In the order of their weights.
    pub in_betweens: Vec<MorphId>,
}

#[derive(Clone, Copy)]
pub(super) struct ImportedMaterial {
    pub id: MaterialId,
    pub has_color_map: bool,
}

impl<'a, 'source> Reader<'a, 'source> {
    pub fn new(scene: &'a ufbx::Scene, import: &'a mut Import<'source>) -> Self {
        Self {
            scene,
            import,
            joints: HashMap::default(),
            channels: HashMap::default(),
            materials: HashMap::default(),
            embedded_images: HashMap::default(),
            textures: TextureLoader::default(),
        }
    }

    /// `None` for the scene's root, and for a node that does not hang from it.
    pub fn joint_of(&self, node: &ufbx::Node) -> Option<JointId> {
        self.joints.get(&node.element.element_id).copied()
    }
}
