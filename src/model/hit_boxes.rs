//! A box around each joint.

use super::asset::{Asset, HitBoxes};
use super::model::Model;
use crate::bounds::Aabb;
use crate::error::Result;
use crate::handle::{JointId, Key};
use glam::{Affine3A, Vec3};
use std::collections::BTreeMap;
use std::sync::Arc;

impl Model {
    /// A box in a joint's [frame](crate::Instance::joint_transform), around the surface that follows it more than any other.
    /// It is empty for a joint that has none.
    pub fn hit_box(&self, joint: impl Key<JointId>) -> Result<Aabb> {
        let joint = Some(self.joints().find(joint)?);
        let own = self.hit_boxes().iter().flat_map(|section| &section.boxes).filter(|(of, _)| *of == joint);
        Ok(own.map(|&(_, bounds)| bounds).fold(Aabb::EMPTY, Aabb::union))
    }

    pub(crate) fn hit_boxes(&self) -> &Arc<[HitBoxes]> {
        match &self.asset().hull {
            Some(hull) => &hull.hit_boxes,
            None => self.prepared.rig.hit_boxes.get_or_init(|| self.measure_hit_boxes()),
        }
    }

    fn measure_hit_boxes(&self) -> Arc<[HitBoxes]> {
        let Asset { bones, batches, .. } = self.asset();
        let to_frames = Vec::from_iter(bones.iter().map(|bone| {
            Affine3A { matrix3: self.frame(bone.joint).inverse(), ..Affine3A::IDENTITY } * bone.inverse_bind
        }));
        let mut sections = Vec::new();
        for batch in batches.iter().filter(|batch| !batch.mesh.triangles().is_empty()) {
            let mesh = &batch.mesh;
            let main_bone = |vertex: u32| mesh.influences.main_bone(vertex as usize);
            for (section, indices) in batch.section_indices() {
                let mut boxes = BTreeMap::new();
                for triangle in indices.as_chunks::<3>().0 {
                    // A corner takes the triangle up to the middles of its edges, which leaves no gap between two joints.
                    let corners = triangle.map(|vertex| mesh.positions[vertex as usize]);
                    let middle = corners.iter().sum::<Vec3>() / 3.0;
                    for (bone, corner) in triangle.map(main_bone).into_iter().zip(corners) {
                        let to_frame = bone.map_or(Affine3A::IDENTITY, |bone| to_frames[bone]);
                        let own = boxes.entry(bone.map(|bone| bones[bone].joint)).or_insert(Aabb::EMPTY);
                        for point in corners.map(|other| other.midpoint(corner)).into_iter().chain([middle]) {
                            *own = own.including(to_frame.transform_point3(point));
                        }
                    }
                }
                sections.push(HitBoxes { section: section.clone(), boxes: boxes.into_iter().collect() });
            }
        }
        sections.into()
    }
}
