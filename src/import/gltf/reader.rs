//! Reads a glTF file into the model, and holds the state that all parts of the reader share.

use super::buffers::Buffers;
use super::document::{Chunks, Document};
use super::schema::signed_item;
use crate::anim::{Channel, Target};
use crate::error::{Error, Result, WarningKind};
use crate::handle::{ExpressionId, JointId, MaterialId, MorphId, PartId};
use crate::import::import::Import;
use crate::import::textures::TextureLoader;
use crate::model::{Image, Material, Model, SkinId};
use foldhash::HashMap;
use std::collections::BTreeMap;
use std::rc::Rc;

/// A document, and what has become of its objects so far, by their indices in the file.
pub(super) struct Reader<'a, 'source> {
    pub document: &'a Document,
    pub buffers: Buffers<'a>,
    pub import: &'a mut Import<'source>,
    /// Empty until [`Self::add_nodes`] has run.
    pub nodes: Vec<ImportedNode>,
    pub skins: HashMap<usize, ImportedSkin>,
    pub decoded_materials: HashMap<usize, DecodedMaterial>,
    pub materials: HashMap<MaterialKey, ImportedMaterial>,
    /// What each of the file's materials has become. Empty until [`Self::animate_materials`] has run.
    pub material_ids: HashMap<usize, Vec<MaterialId>>,
    /// For each mesh, the shown nodes that take their weights from it.
    pub nodes_with_mesh_weights: HashMap<usize, Vec<usize>>,
    /// The properties of nodes that a VRM animation uses for something else.
    pub stand_ins: HashMap<Target<Channel>, StandIn>,
    /// The images that wait to be decoded, or why they cannot be.
    pub decoded_images: HashMap<usize, Result<Image>>,
    /// The value `None` is an image that could not be decoded.
    pub textures: TextureLoader,
    pub images: HashMap<usize, Option<Image>>,
    /// The base-colour and metallic-roughness images that were made from specular-glossiness ones.
    pub converted_images: HashMap<ConversionKey, [Image; 2]>,
}

/// The joints and blend shapes that a glTF node became.
#[derive(Clone)]
pub(super) struct ImportedNode {
    /// The joint that carries the node's mesh and children.
    pub joint: JointId,
    /// The joint that clips animate. It differs from `joint` only where the node's matrix shears.
    pub animated_joint: JointId,
    pub morphs: Vec<MorphId>,
    pub part: Option<PartId>,
}

impl ImportedNode {
    pub fn new(joint: JointId) -> Self {
        Self { joint, animated_joint: joint, morphs: Vec::new(), part: None }
    }
}

#[derive(Clone, Copy)]
pub(super) enum StandIn {
    /// The translation's x is this one's weight.
    Expression(ExpressionId),
    /// The rotation is the direction of the gaze.
    Gaze,
}

#[derive(Clone)]
pub(super) struct DecodedMaterial {
    /// `None` for glTF's default.
    pub index: Option<usize>,
    pub material: Material,
    pub uv_sets: UvSets,
}

/// The file's materials that a primitive shows: without a variant, and under each that changes it.
#[derive(PartialEq, Eq, Hash)]
pub(super) struct MaterialKey {
    pub index: Option<usize>,
    pub by_variant: BTreeMap<usize, usize>,
}

#[derive(Clone)]
pub(super) struct ImportedSkin {
    pub id: SkinId,
    /// The sorted places in the skin of the joints whose inverse bind matrices are not finite.
    pub unbound_joints: Rc<[u32]>,
}

/// All that the conversion of a specular-glossiness material's images depends on.
#[derive(PartialEq, Eq, Hash)]
pub(super) struct ConversionKey {
    pub image_addresses: [Option<usize>; 2],
    pub factor_bits: [u32; 8],
}

#[derive(Clone, Copy)]
pub(super) struct ImportedMaterial {
    pub id: MaterialId,
    pub uv_sets: UvSets,
}

/// For each of a mesh's two UV slots, the `n` of the `TEXCOORD_n` that a material's maps need there, if any.
pub(super) type UvSets = [Option<usize>; 2];

impl<'a, 'source> Reader<'a, 'source> {
    pub fn new(
        document: &'a Document,
        binary_chunk: Option<&'a [u8]>,
        import: &'a mut Import<'source>,
    ) -> Self {
        Self {
            document,
            buffers: Buffers::new(document, binary_chunk),
            import,
            nodes: Vec::new(),
            skins: HashMap::default(),
            decoded_materials: HashMap::default(),
            materials: HashMap::default(),
            material_ids: HashMap::default(),
            nodes_with_mesh_weights: HashMap::default(),
            stand_ins: HashMap::default(),
            decoded_images: HashMap::default(),
            textures: TextureLoader::default(),
            images: HashMap::default(),
            converted_images: HashMap::default(),
        }
    }

    /// A copy of a buffer view's bytes, for decoders that need the reader while they run.
    pub fn copy_view(&mut self, index: usize) -> Result<Vec<u8>> {
        let bytes = self.buffers.view(index, self.import)?;
        self.import.budget.bytes.spend(bytes.len())?;
        Ok(bytes.to_vec())
    }
}

pub(in crate::import) fn read(bytes: &[u8], import: &mut Import) -> Result<Model> {
    let chunks = Chunks::split(bytes)?;
    let document = Document::parse(chunks.json, import)?;

    let mut reader = Reader::new(&document, chunks.binary, import);
    reader.add_nodes()?;
    let shown_nodes = reader.shown_nodes()?;
    reader.decode_images(&shown_nodes)?;
    reader.name_variants();
    reader.add_meshes(&shown_nodes)?;
    reader.hide_nodes()?;
    reader.animate_materials()?;
    reader.add_avatar()?;
    reader.add_animations()?;

    for error in document.unused_damage() {
        import.builder.warn(WarningKind::Ignored, format_args!("{error}; nothing uses it"));
    }
    Ok(import.build())
}

impl Reader<'_, '_> {
    pub(super) fn joint_of(&self, node: i64) -> Result<JointId> {
        Ok(signed_item(&self.nodes, node, "nodes")?.joint)
    }

    pub(super) fn optional_joint(&self, node: Option<i64>) -> Result<Option<JointId>> {
        node.filter(|&node| node != -1).map(|node| self.joint_of(node)).transpose()
    }

    /// Turns an error into a warning that the thing at `location` is left out.
    pub(super) fn or_left_out<T>(
        &mut self,
        outcome: Result<T>,
        location: impl std::fmt::Display,
    ) -> Result<Option<T>> {
        let explained = outcome
            .map_err(|error| Error::new(error.kind(), format_args!("{location}: {error}; it is left out")));
        self.import.warn_on_error(WarningKind::Ignored, explained)
    }

    /// For each mesh, the nodes that show it.
    pub(super) fn nodes_by_mesh(&self) -> Vec<Vec<usize>> {
        let mut nodes = vec![Vec::new(); self.document.meshes.len()];
        for (index, node) in self.document.nodes.iter().enumerate() {
            if let Some(mesh) = node.mesh.filter(|_| self.nodes[index].part.is_some()) {
                nodes[mesh.value()].push(index);
            }
        }
        nodes
    }
}
