//! Models for servers, which keep what was measured on their meshes in place of those.

use crate::model::{Hull, Material, Model, OwnBones, Part};
use std::sync::Arc;

impl Model {
    /// This model with no meshes and no images, for a server. Its poses, events, root motion and bounds are this one's,
    /// it takes the same [`Playback`](crate::Playback), and a [ray](crate::Scene::pick) meets its [hit boxes](Self::hit_box).
    /// Add any garments before.
    pub fn without_meshes(&self) -> Self {
        let mut asset = self.asset().clone();
        let joint_boxes = self.prepared.rig.joint_boxes.clone();
        asset.hull = Some(Hull {
            joint_boxes,
            rest_bounds: self.bounds(),
            hit_boxes: self.hit_boxes().clone(),
            own_bones: OwnBones::of_batches(&asset),
            soles: self
                .legs()
                .iter()
                .flat_map(|legs| &legs.legs)
                .flat_map(|leg| leg.boot.skin.clone())
                .collect(),
        });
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
