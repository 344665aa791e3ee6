//! A box around each joint, and models for servers, which keep those in place of their meshes.

use super::asset::{Asset, Hull, Part};
use super::material::Material;
use super::model::Model;
use crate::bounds::Aabb;
use crate::error::Result;
use crate::handle::{JointId, Key};
use glam::Affine3A;
use std::sync::Arc;

impl Model {
    /// A box in a joint's [frame](crate::Instance::joint_transform), around the vertices that follow it more than any other.
    /// It is empty for a joint that has none.
    pub fn hit_box(&self, joint: impl Key<JointId>) -> Result<Aabb> {
        Ok(self.hit_boxes()[self.joints().find(joint)?.index()])
    }

    pub(crate) fn hit_boxes(&self) -> &Arc<[Aabb]> {
        match &self.asset().hull {
            Some(hull) => &hull.hit_boxes,
            None => self.prepared.rig.hit_boxes.get_or_init(|| self.measure_hit_boxes()),
        }
    }

    fn measure_hit_boxes(&self) -> Arc<[Aabb]> {
        let Asset { bones, batches, .. } = self.asset();
        let to_frames = Vec::from_iter(bones.iter().map(|bone| {
            Affine3A { matrix3: self.frame(bone.joint).inverse(), ..Affine3A::IDENTITY } * bone.inverse_bind
        }));
        let mut boxes = vec![Aabb::EMPTY; self.joints().len()];
        for mesh in batches.iter().map(|batch| &batch.mesh) {
            for (vertex, &position) in mesh.positions.iter().enumerate() {
                let influences = mesh.influences.of(vertex).iter();
                if let Some(strongest) = influences.max_by(|a, b| a.weight.total_cmp(&b.weight)) {
                    let (bone, to_frame) =
                        (&bones[strongest.bone as usize], &to_frames[strongest.bone as usize]);
                    let own = &mut boxes[bone.joint.index()];
                    *own = own.including(to_frame.transform_point3(position));
                }
            }
        }
        boxes.into()
    }

    /// This model with no meshes and no images, for a server. Its poses, events, root motion and bounds are this one's,
    /// it takes the same [`Playback`](crate::Playback), and a [ray](crate::Scene::pick) meets its [hit boxes](Self::hit_box).
    /// Add any garments before.
    pub fn without_meshes(&self) -> Self {
        let mut asset = self.asset().clone();
        let joint_boxes = self.prepared.rig.joint_boxes.clone();
        asset.hull =
            Some(Hull { joint_boxes, rest_bounds: self.bounds(), hit_boxes: self.hit_boxes().clone() });
        (asset.batches, asset.arrays, asset.variants) = Default::default();
        for material in &mut asset.materials {
            *material =
                Material { tracks: material.tracks, base_color: material.base_color, ..Material::default() };
        }
        for part in &mut asset.parts {
            *part = Arc::new(Part { joint: part.joint, seen_by: part.seen_by, ..Part::default() });
        }
        if let Some(metadata) = &mut asset.metadata {
            Arc::make_mut(metadata).thumbnail = Vec::new();
        }
        Self::new(asset)
    }
}
