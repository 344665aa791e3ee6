//! Gives bones to the pieces of a model, and merges those that one draw call can show into batches.

use super::image::{Image, ImageData};
use super::material::Material;
use crate::anim::Bone;
use crate::handle::{JointId, MaterialId};
use crate::mesh::{AttributeSet, Batch, Piece, Topology, VertexFormat};
use foldhash::HashMap;
use glam::Affine3A;
use std::ops::Range;
use std::sync::Arc;

/// How many bones a one-byte index can tell apart.
const BONES_PER_BLOCK: u32 = 256;
/// The length of an array that GL 3.3 guarantees.
const MOST_ARRAY_IMAGES: usize = 256;
/// A material is compared with only this many of the latest arrays, which keeps the search linear.
const ARRAYS_SEARCHED: usize = 64;

/// A skin of a [`ModelBuilder`](crate::ModelBuilder).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct SkinId(pub(super) usize);

impl SkinId {
    pub(super) fn index(self) -> usize {
        self.0
    }
}

/// What moves a mesh.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Binding {
    /// Nothing: its vertices are in model space.
    Static,
    /// One joint, in whose space its vertices are.
    Joint(JointId),
    /// A skin, through the mesh's [`Influences`](crate::Influences).
    Skin(SkinId),
}

/// A piece of a mesh that waits to be batched, with what moves it.
pub(super) struct BoundPiece {
    pub binding: Binding,
    pub piece: Piece,
}

/// Pieces with equal keys share a batch.
#[derive(PartialEq, Eq, Hash)]
struct BatchKey {
    /// The piece's material, or the representative of its texture array.
    material: MaterialId,
    skinning: Skinning,
    layout: AttributeSet,
    topology: Topology,
}

/// Which bones the vertices of a batch may follow.
#[derive(PartialEq, Eq, Hash)]
enum Skinning {
    None,
    Skin(SkinId),
    /// One bone a piece, all from one block of [`BONES_PER_BLOCK`], so that a byte names each.
    Rigid {
        bone_block: u32,
    },
}

/// The batches, in the order of their first pieces. `rigid_bones` has the bone of every [`Binding::Joint`].
pub(super) fn merge_into_batches(
    pieces: Vec<BoundPiece>,
    rigid_bones: &HashMap<JointId, u32>,
    materials: &[Material],
    options: &BuildOptions,
) -> Vec<Arc<Batch>> {
    let representatives = options.texture_arrays.then(|| array_representatives(materials));

    let mut groups: Vec<Vec<Piece>> = Vec::new();
    let mut group_indices = HashMap::default();
    for BoundPiece { binding, piece } in pieces {
        let material = match &representatives {
            Some(representatives) => representatives[piece.material.index()],
            None => piece.material,
        };
        let skinning = match binding {
            Binding::Static => Skinning::None,
            Binding::Skin(skin) => Skinning::Skin(skin),
            Binding::Joint(joint) => Skinning::Rigid { bone_block: rigid_bones[&joint] / BONES_PER_BLOCK },
        };
        let key = BatchKey { material, skinning, layout: piece.mesh.layout(), topology: piece.mesh.topology };

        let group = *group_indices.entry(key).or_insert(groups.len());
        if group == groups.len() {
            groups.push(Vec::new());
        }
        groups[group].push(piece);
    }

    let merge = |group| Arc::new(Batch::new(group, options.vertex_format, options.strips));
    groups.into_iter().map(merge).collect()
}

/// Adds each skin's used joints to `bones`, and renumbers the influences of skinned pieces to match. Returns where each
/// skin's are.
pub(super) fn bind_skinned_pieces(
    skins: &[Vec<Bone>],
    pieces: &mut [BoundPiece],
    bones: &mut Vec<Bone>,
) -> Vec<Range<usize>> {
    let mut spans = Vec::new();
    let used_joints = find_used_joints(skins, pieces);

    // For each skin, the bone of each joint. No influence reads the entry of an unused joint.
    let mut bone_indices = Vec::with_capacity(skins.len());
    for (skin, is_used) in skins.iter().zip(&used_joints) {
        let (first, mut indices) = (bones.len(), vec![0; skin.len()]);
        for (joint, &bone) in skin.iter().enumerate() {
            if is_used[joint] {
                indices[joint] = add_bone(bones, bone);
            }
        }
        bone_indices.push(indices);
        spans.push(first..bones.len());
    }

    for BoundPiece { binding, piece } in pieces {
        let Binding::Skin(skin) = binding else { continue };
        for influence in &mut piece.mesh.influences.lists.items {
            influence.bone = bone_indices[skin.index()][influence.bone as usize];
        }
    }
    spans
}

/// Weights each piece that follows one joint fully to a bone for that joint. Returns those joints' bones.
pub(super) fn bind_rigid_pieces(pieces: &mut [BoundPiece], bones: &mut Vec<Bone>) -> HashMap<JointId, u32> {
    let mut rigid_bones = HashMap::default();
    for BoundPiece { binding, piece } in pieces {
        let Binding::Joint(joint) = *binding else { continue };
        let bone = match rigid_bones.get(&joint) {
            Some(&bone) => bone,
            None => {
                let bone = add_bone(bones, Bone { joint, inverse_bind: Affine3A::IDENTITY });
                rigid_bones.insert(joint, bone);
                bone
            }
        };

        let vertex_count = piece.mesh.positions.len();
        piece.mesh.influences = std::iter::repeat_n([(bone, 1.0)], vertex_count).collect();
    }
    rigid_bones
}

/// For each joint of each skin, whether it influences any vertex.
fn find_used_joints(skins: &[Vec<Bone>], pieces: &[BoundPiece]) -> Vec<Vec<bool>> {
    let mut is_used: Vec<Vec<bool>> = skins.iter().map(|skin| vec![false; skin.len()]).collect();
    for BoundPiece { binding, piece } in pieces {
        let Binding::Skin(skin) = binding else { continue };
        for influence in &piece.mesh.influences.lists.items {
            is_used[skin.index()][influence.bone as usize] = true;
        }
    }
    is_used
}

/// Returns the new bone's index.
fn add_bone(bones: &mut Vec<Bone>, bone: Bone) -> u32 {
    let index = bones.len() as u32;
    bones.push(bone);
    index
}

/// A texture array that materials are being assigned to.
struct PlannedArray {
    /// Its first material.
    representative: MaterialId,
    image_count: usize,
}

#[derive(PartialEq, Eq, Hash)]
struct ImageSize {
    width: u32,
    height: u32,
}

/// For each material, the first one that can share an array with it, which may be itself.
fn array_representatives(materials: &[Material]) -> Vec<MaterialId> {
    let mut arrays_by_size = HashMap::<ImageSize, Vec<PlannedArray>>::default();
    let mut representatives = Vec::with_capacity(materials.len());

    for (index, material) in materials.iter().enumerate() {
        let id = MaterialId(index as u32);
        let representative = match array_image_size(material) {
            Some(size) => assign_to_array(arrays_by_size.entry(size).or_default(), id, materials),
            None => id,
        };
        representatives.push(representative);
    }
    representatives
}

/// The base-colour images of a batch as one array, if it has several materials.
pub(super) fn array_for_batch(batch: &Batch, materials: &[Material]) -> Option<Image> {
    if batch.materials.len() <= 1 {
        return None;
    }

    let mut images = Vec::with_capacity(batch.materials.len());
    for material in &batch.materials {
        let map = materials[material.index()].base_color_map.as_ref()?;
        images.push(map.image.clone());
    }
    Some(Image { data: Arc::new(ImageData::Array(images)) })
}

/// The size of a material's base-colour image, if that can be part of an array.
fn array_image_size(material: &Material) -> Option<ImageSize> {
    if material.is_blended() {
        return None;
    }

    let data = &material.base_color_map.as_ref()?.image.data;
    match &**data {
        ImageData::Pixels(pixels) => Some(ImageSize { width: pixels.width, height: pixels.height }),
        _ => None,
    }
}

/// Gives a material a place in one of `arrays`, or in a new one. Returns that array's representative.
fn assign_to_array(arrays: &mut Vec<PlannedArray>, id: MaterialId, materials: &[Material]) -> MaterialId {
    let material = &materials[id.index()];
    for array in arrays.iter_mut().rev().take(ARRAYS_SEARCHED) {
        let has_room = array.image_count < MOST_ARRAY_IMAGES;
        if has_room && differ_only_in_image(material, &materials[array.representative.index()]) {
            array.image_count += 1;
            return array.representative;
        }
    }

    arrays.push(PlannedArray { representative: id, image_count: 1 });
    id
}

/// Whether both materials have a base-colour image, and agree in everything else.
fn differ_only_in_image(material: &Material, other: &Material) -> bool {
    let mut retextured = material.clone();
    let Some(map) = &mut retextured.base_color_map else { return false };
    let Some(other_map) = &other.base_color_map else { return false };

    map.image = other_map.image.clone();
    retextured == *other
}

/// How meshes become batches.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct BuildOptions {
    /// The precision of vertices on the GPU.
    pub vertex_format: VertexFormat,
    /// Whether triangles are drawn as strips, which take fewer indices. Off by default.
    pub strips: bool,
    /// Whether materials that differ only in a same-sized base-colour image share a batch, through a
    /// texture array. Off by default.
    pub texture_arrays: bool,
    /// Whether [`View::lod`](crate::View::lod) may draw it in less detail. On by default, which costs nothing until a view does.
    pub levels_of_detail: bool,
}

impl Default for BuildOptions {
    fn default() -> Self {
        Self {
            vertex_format: VertexFormat::default(),
            strips: false,
            texture_arrays: false,
            levels_of_detail: true,
        }
    }
}
