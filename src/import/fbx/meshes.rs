//! Adds the mesh of a node to the model as one part, with its skin and its blend shapes.
//!
//! All skin deformers become one skin, so that meshes which were bound together share their bones. Each in-between of a
//! blend channel becomes a further target, which holds its difference from the straight way to the full shape.

use super::clips::WEIGHT_PROPERTY;
use super::materials::{UvSets, material_in};
use super::reader::{self, ChannelMorphs, Reader, part_name};
use crate::anim::Flank;
use crate::error::Result;
use crate::handle::JointId;
use crate::import::budget::{BYTES_PER_CHANNEL, BYTES_PER_JOINT, WORKING_BYTES_PER_CORNER};
use crate::import::textures::{FLIP_V, linear_from_display};
use crate::mesh::{Influences, MorphTarget, PolygonMesh};
use crate::model::{Binding, SkinId};
use foldhash::HashMap;
use glam::{Mat4, Vec2, Vec3, Vec4};
use std::collections::BTreeMap;
use std::collections::hash_map::Entry;
use std::ops::Range;
use ufbx::{BlendChannel, BlendShape, Face, Mesh, Node, SkinDeformer};

/// The memory of a source vertex and of one of its weights while their mesh is built.
const BYTES_PER_VERTEX: usize = 64;
const BYTES_PER_WEIGHT: usize = 24;
/// The smoothing group of every polygon. It matters only where a normal is missing.
const SMOOTH: u32 = 1;
/// The memory of one offset, with that of its normal and their copies for split vertices.
const BYTES_PER_OFFSET: usize = 128;

impl Reader<'_, '_> {
    pub fn add_mesh(&mut self, node: &Node, mesh: &Mesh, skin: &SceneSkin) -> Result<()> {
        let name = part_name(node);
        self.reserve(mesh, name)?;
        if mesh.num_point_faces + mesh.num_line_faces > 0 {
            self.import
                .warn_ignored(format_args!("mesh {name:?}: faces with under three corners are left out"));
        }
        if mesh.skin_deformers.len() > 1 {
            self.import.warn_ignored(format_args!("mesh {name:?}: only the first of its skins is used"));
        }

        let mut polygons = PolygonMesh::new(mesh.vertices.iter().copied().map(reader::vec3).collect());
        let mut styles = Vec::new();
        let uv_sets = UvSets::of(node, mesh, self.import)?;
        let mut of_slots = HashMap::default();
        let mut has_color_map = false;
        for (index, face) in mesh.faces.iter().enumerate().filter(|(_, face)| is_polygon(face)) {
            let slot = mesh.face_material.get(index).map_or(0, |&slot| slot as usize);
            let material = match of_slots.entry(slot) {
                Entry::Occupied(known) => *known.get(),
                Entry::Vacant(new) => *new.insert(self.material(material_in(slot, node, mesh), &uv_sets)?),
            };
            has_color_map |= material.has_color_map;
            styles.push(material.id.into());
            polygons.add_polygon(&mesh.vertex_indices.as_ref()[corners_of(face)], SMOOTH);
        }
        read_normals_and_uvs(mesh, &uv_sets, &mut polygons);
        polygons.colors = self.read_colors(mesh, name, has_color_map);
        polygons.morphs = self.read_morph_targets(mesh)?;
        polygons.derives_morph_normals = true;

        let mut binding = self.joint_of(node).map_or(Binding::Static, Binding::Joint);
        if let Some(deformer) = mesh.skin_deformers.first() {
            polygons.influences = skin.influences(node, deformer, mesh.vertices.len());
            binding = Binding::Skin(skin.id);
        }
        let part = self.import.builder.add_part(name);
        if let Some(joint) = self.joint_of(node) {
            self.import.builder.hang_part(part, joint);
        }
        self.import.builder.add_polygons_within(
            part,
            binding,
            &styles,
            polygons,
            &mut self.import.budget.bytes,
        )
    }

    /// The colour of each corner, or none under a colour map. Such colours, and any alpha, mostly hold masks for an engine's
    /// shaders, so they are left out with a warning.
    fn read_colors(&mut self, mesh: &Mesh, name: &str, has_color_map: bool) -> Vec<Vec4> {
        if !mesh.vertex_color.exists {
            return Vec::new();
        }
        let colors = || polygon_corners(mesh).map(|corner| reader::vec4(mesh.vertex_color[corner]));
        if has_color_map {
            if colors().any(|color| color != Vec4::ONE) {
                self.import.warn_ignored(format_args!(
                    "mesh {name:?}: its vertex colours are left out, since it has a colour map"
                ));
            }
            return Vec::new();
        }
        if colors().any(|color| color.w < 1.0) {
            self.import
                .warn_ignored(format_args!("mesh {name:?}: the alpha of its vertex colours is left out"));
        }
        colors().map(|color| linear_from_display(color.truncate()).extend(1.0)).collect()
    }

    /// Counts one use of a mesh against the limits.
    fn reserve(&mut self, mesh: &Mesh, name: &str) -> Result<()> {
        let budget = &mut self.import.budget;
        let weight_count = mesh.skin_deformers.first().map_or(0, |deformer| deformer.weights.len());
        budget.objects.spend(1)?;
        budget.vertices.spend(mesh.vertices.len())?;
        budget.indices.spend(mesh.num_indices.max(mesh.num_triangles.saturating_mul(3)))?;
        budget.bytes.spend(name.len() + mesh.faces.len())?;
        budget.bytes.spend_each(mesh.vertices.len(), BYTES_PER_VERTEX)?;
        budget.bytes.spend_each(weight_count, BYTES_PER_WEIGHT)?;
        budget.bytes.check(mesh.num_indices.saturating_mul(WORKING_BYTES_PER_CORNER))
    }

    pub fn read_morph_targets(&mut self, mesh: &Mesh) -> Result<Vec<MorphTarget>> {
        let mut targets = Vec::new();
        for deformer in &mesh.blend_deformers {
            for channel in &deformer.channels {
                // Maya puts the deformer's name in front.
                let name = &*channel.element.name;
                let short_name =
                    name.strip_prefix(&*deformer.element.name).and_then(|rest| rest.strip_prefix('.'));
                self.add_targets(short_name.unwrap_or(name), channel, mesh.vertices.len(), &mut targets)?;
            }
        }
        targets.retain(|target| !target.vertices.is_empty());
        Ok(targets)
    }

    fn add_targets(
        &mut self,
        name: &str,
        channel: &BlendChannel,
        vertex_count: usize,
        targets: &mut Vec<MorphTarget>,
    ) -> Result<()> {
        self.import.budget.objects.spend(1 + channel.keyframes.len())?;
        let stops = stops_of(channel);
        let Some((full, in_betweens)) = stops.split_last() else { return Ok(()) };
        for stop in &stops {
            self.import.budget.bytes.spend(BYTES_PER_CHANNEL + name.len())?;
            self.import
                .budget
                .bytes
                .spend_each(stop.shape.num_offsets.max(full.shape.num_offsets), BYTES_PER_OFFSET)?;
        }

        let morphs = self.channel_morphs(name, channel, &stops)?;
        targets.push(MorphTarget::new(morphs.main, offsets(full.shape, full.weight.recip(), vertex_count)));
        for (stop, &channel) in in_betweens.iter().zip(&morphs.in_betweens) {
            let mut differences = BTreeMap::<u32, Vec3>::new();
            let straight = offsets(full.shape, -stop.weight / full.weight, vertex_count);
            for (vertex, offset) in offsets(stop.shape, 1.0, vertex_count).chain(straight) {
                *differences.entry(vertex).or_default() += offset;
            }
            targets.push(MorphTarget {
                channel,
                is_in_between: true,
                ..MorphTarget::new(morphs.main, differences)
            });
        }
        Ok(())
    }

    /// Adds a channel's blend shapes at its first use. `stops` is not empty.
    fn channel_morphs(
        &mut self,
        name: &str,
        channel: &BlendChannel,
        stops: &[Stop],
    ) -> Result<ChannelMorphs> {
        if let Some(known) = self.channels.get(&channel.element.element_id) {
            return Ok(known.clone());
        }

        let builder = &mut self.import.builder;
        let main = builder.add_morph(name, channel.weight as f32)?;
        // The mesh itself is a stop, at weight 0.
        let mut weights: Vec<f32> = stops.iter().map(|stop| stop.weight).chain([0.0]).collect();
        weights.sort_by(f32::total_cmp);

        let mut in_betweens = Vec::new();
        for &Stop { weight: peak, .. } in &stops[..stops.len() - 1] {
            let place = weights.partition_point(|&weight| weight < peak);
            let above = Flank::between(peak, weights[place + 1], place + 2 == weights.len());
            let below = match place {
                0 => Flank { is_endless: true, ..above },
                _ => Flank::between(peak, weights[place - 1], place == 1),
            };

            in_betweens.push(builder.add_in_between(main, peak, [below, above]));
        }

        // Before version 6, the curve is that of a property of the mesh, which is connected to the channel's.
        let connected = channel
            .element
            .connections_dst
            .iter()
            .filter(|link| link.dst_prop == WEIGHT_PROPERTY && !link.src_prop.is_empty());
        let mut drivers = vec![(channel.element.element_id, WEIGHT_PROPERTY.into())];
        for link in connected {
            let nodes = link.src.instances.iter().map(|node| node.element.element_id);
            drivers.extend(nodes.chain([link.src.element_id]).map(|id| (id, link.src_prop.to_string())));
        }
        for driver in drivers {
            self.import.budget.bytes.spend(BYTES_PER_CHANNEL + driver.1.len())?;
            self.morph_drivers.entry(driver).or_default().push(main);
        }

        let morphs = ChannelMorphs { main, in_betweens };
        self.channels.insert(channel.element.element_id, morphs.clone());
        Ok(morphs)
    }
}

fn is_polygon(face: &Face) -> bool {
    face.num_indices >= 3
}

fn corners_of(face: &Face) -> Range<usize> {
    let first = face.index_begin as usize;
    first..first + face.num_indices as usize
}

fn polygon_corners(mesh: &Mesh) -> impl Iterator<Item = usize> {
    mesh.faces.iter().filter(|face| is_polygon(face)).flat_map(corners_of)
}

/// Values that are not finite become zero, for which a normal is generated.
fn read_normals_and_uvs(mesh: &Mesh, uv_sets: &UvSets, polygons: &mut PolygonMesh) {
    if mesh.vertex_normal.exists {
        let normal = |corner: usize| reader::vec3(mesh.vertex_normal[corner]).normalize_or(Vec3::ZERO);
        polygons.normals = polygon_corners(mesh).map(normal).collect();
    }
    for (uvs, set) in polygons.uvs.iter_mut().zip(uv_sets.in_slots()) {
        for corner in polygon_corners(mesh) {
            let ufbx::Vec2 { x, y } = set.vertex_uv[corner];
            let uv = FLIP_V.transform_point2(Vec2::new(x as f32, y as f32));
            uvs.push(if uv.is_finite() { uv } else { Vec2::ZERO });
        }
    }
}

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
                let inverse_bind = reader::mat4(&cluster.geometry_to_bone);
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

/// A shape, and the channel's weight at which it is reached.
struct Stop<'a> {
    weight: f32,
    shape: &'a BlendShape,
}

/// A channel's shapes by rising weight, each weight once.
fn stops_of(channel: &BlendChannel) -> Vec<Stop<'_>> {
    let stops =
        channel.keyframes.iter().map(|key| Stop { weight: key.target_weight as f32, shape: &key.shape });
    let mut stops: Vec<Stop> = stops.filter(|stop| stop.weight.is_normal()).collect();
    stops.sort_by(|a, b| a.weight.total_cmp(&b.weight));
    stops.dedup_by_key(|stop| stop.weight);
    stops
}

/// A shape's offsets times `scale`, without those that are zero, not finite or for vertices that the mesh lacks.
fn offsets(shape: &BlendShape, scale: f32, vertex_count: usize) -> impl Iterator<Item = (u32, Vec3)> {
    let entries = shape.offset_vertices.iter().zip(&shape.position_offsets).enumerate();
    entries.filter_map(move |(entry, (&vertex, &offset))| {
        let mask = shape.offset_weights.get(entry).map_or(1.0, |&weight| weight as f32);
        let offset = reader::vec3(offset) * mask * scale;
        let is_usable = (vertex as usize) < vertex_count && offset.is_finite() && offset != Vec3::ZERO;
        is_usable.then_some((vertex, offset))
    })
}
