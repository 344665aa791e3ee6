//! What a model is made of.

use super::face_rig::FaceRig;
use super::humanoid::Humanoid;
use super::image::{Image, Pixels};
use super::material::{Material, Variants};
use crate::anim::{Bone, Channel, Clip, ClipBuilder, MaterialProperty, Skeleton, Target, fill_palette};
use crate::bounds::{Aabb, JointBoxes, JointBoxesBuilder};
use crate::error::{Result, Warning};
use crate::handle::{ChannelId, ClipId, JointId, MaterialId, Names, PartId};
use crate::mesh::{Batch, Section};
use crate::pose::{Drivers, JointConstraint, SkinVertex, SpringChain, SpringRig, in_solving_order};
use glam::{Affine3A, Quat, Vec3};
use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::sync::Arc;

/// What a model is made of. Models derived from one another share the large parts.
#[derive(Clone, Default)]
pub(crate) struct Asset {
    /// The name of the file that it was read from, without folder and extension.
    pub title: String,
    pub skeleton: Skeleton,
    /// The joints that came with garments, in order.
    pub garment_joints: Vec<JointId>,
    /// How many bones there were before the first garment came.
    pub body_bone_count: Option<usize>,
    /// The matrices of the palette, in order.
    pub bones: Vec<Bone>,
    /// The bones that each of its own skins has.
    pub skins: Vec<Range<usize>>,
    pub batches: Vec<Arc<Batch>>,
    /// For each batch with several materials, their base-colour images as one.
    pub arrays: Vec<Option<Image>>,
    /// What is left of its meshes, if those were dropped.
    pub hull: Option<Hull>,
    /// Whether levels of detail may be made.
    pub has_levels: bool,

    /// The rig that FAPs drive, if a face definition was compiled into the model.
    pub face: Option<FaceRig>,
    pub clips: Vec<Arc<Clip>>,
    pub clip_names: Names<ClipId>,
    /// The names that the host has given to clips. They stay when another model takes those, however plain they are.
    pub given_clip_names: BTreeSet<String>,
    pub materials: Vec<Material>,
    pub material_names: Names<MaterialId>,
    pub parts: Vec<Arc<Part>>,
    pub part_names: Names<PartId>,
    pub variants: Variants,
    /// The map that the file or the host gave. Without one it is guessed.
    pub humanoid: Option<Humanoid>,
    /// Whether a file has promised that the rest pose is VRM's T-pose, for that map.
    pub is_t_posed: bool,
    /// The way that it faces, if the file or the host has said.
    pub forward: Option<Vec3>,
    /// The way that it faced in clips that it no longer has. Retargeted clips face that way too.
    pub facing_in_dropped_clips: Option<Vec3>,
    /// Whether the knees in those showed its sides to be [swapped](super::Sides).
    pub swapped_in_dropped_clips: Option<bool>,
    pub drivers: Drivers,
    pub metadata: Option<Arc<Metadata>>,
    /// The problems that importing and building survived.
    pub warnings: Vec<Warning>,
}

/// What bounds a model that has no meshes.
#[derive(Clone)]
pub(crate) struct Hull {
    pub joint_boxes: Arc<JointBoxes>,
    pub rest_bounds: Aabb,
    pub hit_boxes: Arc<[HitBoxes]>,
    pub own_bones: Vec<OwnBones>,
    /// The outermost vertices of a humanoid's feet.
    pub soles: Vec<SkinVertex>,
}

/// The boxes that stand for one section of a mesh.
pub(crate) struct HitBoxes {
    pub section: Section,
    /// Each is in its joint's frame. What follows no joint has one in model space.
    pub boxes: Vec<(Option<JointId>, Aabb)>,
}

/// The bones that a batch has after the body's.
#[derive(Clone)]
pub(crate) struct OwnBones {
    pub span: Range<usize>,
    /// They are posed while any of these is shown.
    pub parts: Vec<PartId>,
}

/// The vertices and polygons of a part, as they were given.
#[derive(Clone, Default)]
pub(crate) struct Part {
    /// For each source vertex, the source vertex that it was welded to.
    pub weld_map: Vec<u32>,
    /// How many polygons were given, before triangulation.
    pub polygon_count: u32,
    /// The position of each source vertex.
    pub positions: Vec<Vec3>,
    /// How many polygon corners were given: the vertex count if none were shared.
    pub corners: usize,
    /// For a group of an OBJ file, each source vertex's number in that file.
    pub file_numbers: Vec<u32>,
    /// The joint that it hangs from, whose visibility it shares.
    pub joint: Option<JointId>,
    pub seen_by: SeenBy,
    /// For a garment, the first source vertex and the `seen_by` of each part that it had. They count in place of `seen_by`.
    pub merged_seen_by: Vec<(u32, SeenBy)>,
}

impl Part {
    pub fn seen_by_at(&self, source_vertex: u32) -> SeenBy {
        let begun = self.merged_seen_by.partition_point(|&(first, _)| first <= source_vertex);
        self.merged_seen_by[..begun].last().map_or(self.seen_by, |&(_, seen_by)| seen_by)
    }
}

/// Which cameras show a part of an avatar. See [`Model::with_first_person`](crate::Model::with_first_person).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum SeenBy {
    /// The avatar's own camera leaves out the triangles that move with the head.
    #[default]
    Auto,
    /// All cameras.
    Both,
    /// Only the avatar's own.
    FirstPerson,
    /// All but the avatar's own.
    ThirdPerson,
}

impl Asset {
    /// The clips that animate a joint.
    pub fn moving_clips(&self) -> impl Iterator<Item = &Clip> {
        self.clips
            .iter()
            .map(|clip| &**clip)
            .filter(|clip| clip.targets().any(|target| target.joint().is_some()))
    }

    /// The sections of every batch, in order.
    pub fn sections(&self) -> impl Iterator<Item = &Section> {
        self.batches.iter().flat_map(|batch| &batch.sections)
    }

    /// Lets go of the pixels that no mesh shows, such as those of other variants, since no upload will.
    pub fn let_go_of_spare_pixels(&self) {
        let shown = BTreeSet::from_iter(self.sections().map(|section| section.material.index()));
        let images_of = |material: &usize| self.materials[*material].textures().map(|map| &map.image);
        let in_use = BTreeSet::from_iter(shown.iter().flat_map(images_of).map(Image::address));
        for map in self
            .materials
            .iter()
            .flat_map(Material::textures)
            .filter(|map| !in_use.contains(&map.image.address()))
        {
            map.image.data.planes().for_each(Pixels::let_go);
        }
    }

    /// A texture array stands for materials that differ only in their image, which no longer holds once one is changed.
    pub fn drop_texture_arrays_of(&mut self, material: MaterialId) {
        for (batch, array) in self.batches.iter().zip(&mut self.arrays) {
            if batch.materials.contains(&material) {
                *array = None;
            }
        }
    }

    /// The first channel of a material's property. They are added if need be, and then rest at `rest`, or else at the
    /// material's own numbers.
    pub fn material_channels(
        &mut self,
        id: MaterialId,
        property: MaterialProperty,
        rest: Option<&[f32]>,
    ) -> Result<ChannelId> {
        let material = &mut self.materials[self.material_names.find(id)?.index()];
        if let Some(first) = material.tracks.first(property) {
            return Ok(first);
        }

        let first = ChannelId(self.skeleton.channels.len() as u32);
        let own = material.numbers(property);
        for (index, &number) in (0..).zip(&rest.unwrap_or(&own)[..property.width()]) {
            self.skeleton.channel_or_add(Channel::Material(id, property, index), number);
        }
        material.tracks.set(property, first);
        self.drop_texture_arrays_of(id);
        Ok(first)
    }

    /// Bakes a clip, and first adds the channels of the gaze, of visibility and of materials that it is the first to drive.
    pub fn bake_clip(&mut self, clip: ClipBuilder) -> Result<Arc<Clip>> {
        for track in &clip.tracks {
            let Target::Channel(key) = track.target else { continue };
            match key {
                Channel::GazeYaw | Channel::GazePitch => _ = self.skeleton.channel_or_add(key, 0.0),
                Channel::Visible(joint) => {
                    self.skeleton.joints.find(joint)?;
                    self.skeleton.channel_or_add(key, 1.0);
                }
                Channel::Material(material, property, _) => {
                    _ = self.material_channels(material, property, None)?;
                }
                Channel::Expression(expression) => _ = self.skeleton.expressions.find(expression)?,
                Channel::Shape(_) | Channel::InBetween(_) => {}
            }
        }
        clip.bake(&self.skeleton).map(Arc::new)
    }

    /// Each bone's skinning matrix in the rest pose.
    pub fn rest_palette(&self) -> Vec<Affine3A> {
        let mut palette = Vec::new();
        fill_palette(&self.bones, &self.skeleton.rest_in_model_space(), &mut palette);
        palette
    }

    /// The channels at rest, as they move vertices.
    pub fn rest_weights(&self) -> Vec<f32> {
        let mut weights = self.skeleton.rest.channels.clone();
        self.drivers.finish_weights(&self.skeleton, &mut weights);
        weights
    }

    /// Where each bone's joint rests, in model space.
    pub fn bone_origins(&self) -> Vec<Vec3> {
        let at_rest = self.skeleton.rest_in_model_space();
        self.bones.iter().map(|bone| at_rest[bone.joint.index()].translation.into()).collect()
    }

    /// A model-space box around the rest pose, from this asset's [`joint_boxes`](Self::joint_boxes).
    pub fn rest_bounds(&self, joint_boxes: &JointBoxes) -> Aabb {
        if let Some(hull) = &self.hull {
            return hull.rest_bounds;
        }
        let palette = self.rest_palette();

        let has_added_weights = !self.skeleton.in_betweens.is_empty() || !self.drivers.expressions.is_empty();
        if !has_added_weights && !self.has_dual_quaternions() {
            return joint_boxes.posed_bounds(&palette, &self.skeleton.rest.channels, &mut Vec::new());
        }

        // The boxes have room for other poses, which would make the model seem larger than it is.
        let weights = self.rest_weights();
        let mut bounds = Aabb::EMPTY;
        for mesh in self.batches.iter().map(|batch| &batch.mesh) {
            for (vertex, &position) in mesh.morphed_positions(&weights).iter().enumerate() {
                bounds = bounds
                    .including(mesh.influences.skin(vertex, position, &palette).transform_point3(position));
            }
        }
        bounds.with_slack()
    }

    /// A box around the vertices of each bone, and one more for the vertices that have no bone.
    pub fn joint_boxes(&self) -> JointBoxes {
        if let Some(Hull { joint_boxes: kept, .. }) = &self.hull {
            let mut morph_offsets = kept.morph_offsets.clone();
            morph_offsets.resize(self.skeleton.channels.len(), Vec::new());
            return JointBoxes { boxes: kept.boxes.clone(), morph_offsets };
        }

        let mut builder = JointBoxesBuilder::new(self.bones.len(), self.skeleton.channels.len());
        for mesh in self.batches.iter().map(|batch| &batch.mesh) {
            let boneless_box = mesh.influences.is_empty().then_some(self.bones.len());
            let boxes_of = |vertex: usize| {
                mesh.influences.of(vertex).iter().map(|influence| influence.bone as usize).chain(boneless_box)
            };

            for (vertex, &position) in mesh.positions.iter().enumerate() {
                let margin = mesh.influences.dual(vertex).margin;
                for index in boxes_of(vertex) {
                    builder.add_position(index, position, margin);
                }
            }
            for target in &mesh.morphs {
                for (&vertex, &offset) in target.vertices.iter().zip(&target.positions) {
                    for index in boxes_of(vertex as usize) {
                        builder.add_offset(index, target.channel, offset);
                    }
                }
            }
        }
        for in_between in &self.skeleton.in_betweens {
            builder.allow_for(in_between);
        }
        for expression in &self.drivers.expressions {
            for bind in &expression.binds {
                builder.allow_for_driver(expression.weight, bind.channel, expression.gain() * bind.value);
            }
        }
        for &look in self.drivers.gaze.iter().flat_map(|gaze| gaze.looks.iter().flatten()) {
            builder.allow_for_good(look);
        }
        builder.build()
    }

    /// The turn about +y from +z to the direction that was given.
    pub(crate) fn facing(&self) -> Quat {
        self.forward.map_or(Quat::IDENTITY, |forward| Quat::from_rotation_y(forward.x.atan2(forward.z)))
    }

    pub(crate) fn set_constraints(&mut self, constraints: &[JointConstraint]) -> Result<()> {
        self.drivers.constraints = in_solving_order(constraints, &self.skeleton)?;
        Ok(())
    }

    pub(crate) fn set_springs(&mut self, chains: Vec<SpringChain>) -> Result<()> {
        self.drivers.springs = Arc::new(SpringRig::new(chains, &self.skeleton)?);
        Ok(())
    }
}

/// Both lists are sorted.
#[derive(Clone, Default, PartialEq)]
pub(crate) struct HiddenMeshes {
    pub parts: Vec<PartId>,
    pub materials: Vec<MaterialId>,
}

impl HiddenMeshes {
    pub const NONE: &Self = &Self { parts: Vec::new(), materials: Vec::new() };

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.parts.is_empty() && self.materials.is_empty()
    }

    #[inline]
    pub fn contains(&self, section: &Section) -> bool {
        self.parts.binary_search(&section.part).is_ok()
            || self.materials.binary_search(&section.material).is_ok()
    }
}

/// A model's credits and licence terms. Text that the file lacks is empty. rigl enforces none of it.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Metadata {
    /// The model's name.
    pub name: String,
    /// The model's own version.
    pub version: String,
    /// Its authors.
    pub authors: Vec<String>,
    /// Its copyright notice.
    pub copyright: String,
    /// How to reach its authors.
    pub contact: String,
    /// The works that it is based on.
    pub references: Vec<String>,
    /// The licence's URL, or its name in VRM 0.x, such as `CC_BY`.
    pub license: String,
    /// What is allowed, by the keys and values of VRM 1.0's `meta`, such as `avatarPermission` and `everyone`. A term that
    /// the file leaves out has its strictest value.
    pub terms: BTreeMap<String, String>,
    /// A picture of it, as the bytes of a PNG or JPEG file.
    pub thumbnail: Vec<u8>,
}
