//! The state that all parts of the FBX reader share, and the way from the values and errors of `ufbx` to ours.

use crate::anim::Transform;
use crate::error::{Error, ErrorKind};
use crate::handle::{ChannelId, JointId, MaterialId, MorphId};
use crate::import::budget::Budget;
use crate::import::import::Import;
use crate::import::textures::TextureLoader;
use crate::model::Image;
use foldhash::HashMap;
use glam::{Affine3A, Mat4, Quat, Vec3, Vec4};
use ufbx::{AllocatorOpts, ErrorType, Node};

/// A scene, and what has become of its elements so far, by their element IDs.
pub(super) struct Reader<'a, 'source> {
    pub scene: &'a ufbx::Scene,
    pub import: &'a mut Import<'source>,
    pub joints: HashMap<u32, JointId>,
    pub channels: HashMap<u32, ChannelMorphs>,
    /// The blend shapes that a property of an element drives.
    pub morph_drivers: HashMap<(u32, String), Vec<MorphId>>,
    /// The nodes whose visibility counts, each with that at rest.
    pub hideable: HashMap<u32, (JointId, bool)>,
    /// Also by the UV slot of each of its textures. `None` is the material of faces that have none.
    pub materials: HashMap<(Option<u32>, Vec<Option<usize>>), ImportedMaterial>,
    /// By the address of their bytes, which textures share. The value `None` is an image that could not be decoded.
    pub embedded_images: HashMap<usize, Option<Image>>,
    pub textures: TextureLoader,
}

/// The blend shapes that a channel became.
#[derive(Clone)]
pub(super) struct ChannelMorphs {
    pub main: MorphId,
    /// In the order of their weights.
    pub in_betweens: Vec<ChannelId>,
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
            morph_drivers: HashMap::default(),
            hideable: HashMap::default(),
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

pub(super) fn vec3(vector: ufbx::Vec3) -> Vec3 {
    Vec3::new(vector.x as f32, vector.y as f32, vector.z as f32)
}

pub(super) fn vec4(vector: ufbx::Vec4) -> Vec4 {
    Vec4::new(vector.x as f32, vector.y as f32, vector.z as f32, vector.w as f32)
}

pub(super) fn quat(rotation: ufbx::Quat) -> Quat {
    Quat::from_xyzw(rotation.x as f32, rotation.y as f32, rotation.z as f32, rotation.w as f32)
}

pub(super) fn transform(local: &ufbx::Transform) -> Transform {
    Transform::new(vec3(local.translation), quat(local.rotation), vec3(local.scale))
}

pub(super) fn mat4(matrix: &ufbx::Matrix) -> Mat4 {
    let &ufbx::Matrix { m00, m10, m20, m01, m11, m21, m02, m12, m22, m03, m13, m23 } = matrix;
    let columns = [m00, m10, m20, m01, m11, m21, m02, m12, m22, m03, m13, m23];
    Affine3A::from_cols_array(&columns.map(|value| value as f32)).into()
}

/// One of the two allocators that each call of `ufbx` takes. Together they stay within the budget.
pub(super) fn allocator(budget: &Budget) -> AllocatorOpts {
    // A limit of 0 would mean none.
    AllocatorOpts { memory_limit: (budget.bytes.remaining() / 2).max(1), ..AllocatorOpts::default() }
}

pub(super) fn error(error: ufbx::Error) -> Error {
    match error.type_ {
        ErrorType::MemoryLimit | ErrorType::OutOfMemory => {
            Error::new(ErrorKind::Limit, "the FBX data is past the limit in `Limits::decoded_bytes`")
        }
        _ if error.info().is_empty() => Error::invalid(format_args!("damaged FBX: {}", error.description)),
        _ => Error::invalid(format_args!("damaged FBX: {} ({})", error.description, error.info())),
    }
}

/// The name of the node that the file gave a mesh, above any that `ufbx` added.
pub(super) fn part_name(mut node: &Node) -> &str {
    while let Some(parent) = &node.parent
        && (node.is_geometry_transform_helper || node.is_scale_helper)
    {
        node = parent;
    }
    &node.element.name
}
