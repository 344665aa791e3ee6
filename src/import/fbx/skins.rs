//! Skin deformers. All become one skin, so that meshes which were bound together share their bones.

use super::convert;
use super::reader::Reader;
use crate::error::Result;
use crate::handle::JointId;
use crate::import::budget::BYTES_PER_JOINT;
use crate::mesh::Influences;
use crate::model::SkinId;
use foldhash::HashMap;
use glam::Mat4;
use ufbx::{Node, SkinDeformer};

pub(super) struct SceneSkin {
    pub id: SkinId,
    /// By the element ID of a skinned mesh's node.
    places: HashMap<u32, Places>,
}

/// Where the joints of one mesh are in the scene's skin.
struct Places {
    /// `None` for a cluster that has no joint or no usable matrix.
    of_clusters: Vec<Option<u32>>,
    /// The mesh's own node, which carries the vertices that have no weight.
    of_node: u32,
}

#[derive(Default)]
struct JointList {
    joints: Vec<(JointId, Mat4)>,
    places: HashMap<(JointId, [u32; 16]), u32>,
}

impl JointList {
    fn place_of(&mut self, joint: JointId, inverse_bind: Mat4) -> u32 {
        let next = self.joints.len() as u32;
        let place =
            *self.places.entry((joint, inverse_bind.to_cols_array().map(f32::to_bits))).or_insert(next);
        if place == next {
            self.joints.push((joint, inverse_bind));
        }
        place
    }
}

impl SceneSkin {
    pub fn new(nodes: &[&Node], reader: &mut Reader) -> Result<Self> {
        let mut list = JointList::default();
        let mut places = HashMap::default();
        for node in nodes {
            let Some(deformer) = node.mesh.as_ref().and_then(|mesh| mesh.skin_deformers.first()) else {
                continue;
            };
            let Some(own_joint) = reader.joint_of(node) else { continue };
            reader.import.budget.bytes.spend_each(deformer.clusters.len(), BYTES_PER_JOINT)?;

            let mut of_clusters = Vec::new();
            for cluster in &deformer.clusters {
                let inverse_bind = convert::mat4(&cluster.geometry_to_bone);
                let joint = cluster.bone_node.as_ref().and_then(|bone| reader.joint_of(bone));
                match joint {
                    Some(joint) if inverse_bind.is_finite() => {
                        of_clusters.push(Some(list.place_of(joint, inverse_bind)));
                    }
                    _ => of_clusters.push(None),
                }
            }
            let of_node = list.place_of(own_joint, Mat4::IDENTITY);
            places.insert(node.element.element_id, Places { of_clusters, of_node });
        }
        Ok(Self { id: reader.import.builder.add_skin_with_inverse_binds(&list.joints)?, places })
    }

    /// The weights of the `vertex_count` vertices that `deformer` skins under `node`.
    pub fn influences(&self, node: &Node, deformer: &SkinDeformer, vertex_count: usize) -> Influences {
        let places = &self.places[&node.element.element_id];
        let placed = |weight: &ufbx::SkinWeight| {
            let place = (*places.of_clusters.get(weight.cluster_index as usize)?)?;
            Some((place, weight.weight as f32)).filter(|&(_, weight)| weight > 0.0)
        };

        let mut influences = Influences::default();
        let mut dual_shares = Vec::with_capacity(vertex_count);
        for index in 0..vertex_count {
            let vertex = deformer.vertices.get(index).copied().unwrap_or_default();
            let weights =
                deformer.weights.iter().skip(vertex.weight_begin as usize).take(vertex.num_weights as usize);
            let mut weights = weights.filter_map(placed).peekable();
            if weights.peek().is_some() {
                influences.push(weights);
            } else {
                influences.push([(places.of_node, 1.0)]);
            }
            dual_shares.push(vertex.dq_weight as f32);
        }
        influences.set_dual_shares(&dual_shares);
        influences
    }
}
