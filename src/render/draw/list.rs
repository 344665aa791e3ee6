//! The list stage: culls again with the posed boxes, and groups what is left for instanced draws.

use super::calls::{DrawKey, DrawList, ListedInstance, SectionIndex};
use crate::render::known_scenes::SceneRecords;
use crate::render::pass::{Pass, PassKind};
use crate::render::posing::results::FramePoses;
use crate::render::upload::uploads::{UploadedInstance, Uploads};
use crate::scene::Scene;
use crate::visibility::{Frustum, View, VisibleInstance};
use glam::Vec3;

/// The input of the list stage.
pub(crate) struct Lister<'a> {
    pub scene: &'a Scene,
    pub records: &'a SceneRecords,
    pub poses: &'a FramePoses,
    pub view: &'a View,
    pub pass: &'a Pass,
}

/// Measures depth along a view.
#[derive(Clone, Copy)]
struct DepthAxis {
    eye: Vec3,
    backward: Vec3,
}

impl DepthAxis {
    #[inline]
    fn depth_of(self, point: Vec3) -> f32 {
        self.backward.dot(self.eye - point)
    }
}

impl Lister<'_> {
    /// Starts `list` afresh with those of the `visible` instances, all uploaded, whose pose is in view. Returns
    /// how many of them no earlier draw of the frame has shown.
    pub fn list(&self, visible: &[VisibleInstance], uploads: &mut Uploads, list: &mut DrawList) -> usize {
        list.clear();
        let frustum = Frustum::new(self.view);
        let axis = DepthAxis { eye: self.view.eye(), backward: self.view.backward() };
        let mut newly_shown = 0;

        for candidate in visible {
            let slot = candidate.slot as usize;
            let upload = self.records.upload(slot);
            let uploaded = &mut uploads.instances[upload];
            if !candidate.is_inside && !self.sees_pose(&frustum, slot, uploaded) {
                continue;
            }
            if !uploaded.is_shown {
                uploaded.is_shown = true;
                newly_shown += 1;
            }

            let summary = &self.scene.summaries[slot];
            let mut key = DrawKey { level: candidate.level, ..DrawKey::of(uploaded) };
            if uploaded.first_cached_vertex.is_some() {
                // The cache has none of the vertices that coarser levels have moved.
                key.level = key.level.min(summary.model.asset().levels.unmoved);
            }
            let listed = ListedInstance { upload: upload as u32, depth: axis.depth_of(uploaded.position) };
            if self.pass.kind == PassKind::Blended || uploaded.is_split || summary.hides_parts {
                self.list_sections(slot, uploaded, key, listed, axis, list);
            } else {
                list.add_opaque(key, listed);
            }
        }
        newly_shown
    }

    fn sees_pose(&self, frustum: &Frustum, slot: usize, uploaded: &UploadedInstance) -> bool {
        let bounds = uploaded.outline.bounds.padded(self.scene.instances[slot].margin());
        frustum.sees(&bounds, &self.records.carried.world(&self.scene.summaries[slot]))
    }

    /// Lists an instance section by section, each with its own winding and, if blended, its own depth.
    fn list_sections(
        &self,
        slot: usize,
        uploaded: &UploadedInstance,
        whole: DrawKey,
        listed: ListedInstance,
        axis: DepthAxis,
        list: &mut DrawList,
    ) {
        let instance = &self.scene.instances[slot];
        let asset = instance.model.asset();
        let world = self.records.carried.world(&self.scene.summaries[slot]);
        let mut section_poses = self.poses.sections[uploaded.first_section as usize..].iter();

        for (batch, batch_index) in asset.batches.iter().zip(0..) {
            for ((section, section_index), pose) in batch.sections.iter().zip(0..).zip(&mut section_poses) {
                let is_hidden = instance.hidden_parts().binary_search(&section.part).is_ok();
                if is_hidden || !self.pass.draws(&asset.materials[section.material.index()]) {
                    continue;
                }
                let key = DrawKey {
                    is_mirrored: whole.is_mirrored != pose.is_mirrored,
                    section: Some(SectionIndex { batch: batch_index, section: section_index }),
                    ..whole
                };
                if self.pass.kind == PassKind::Blended {
                    let depth = axis.depth_of(world.transform_point3(pose.center));
                    list.add_blended(key, ListedInstance { depth, ..listed });
                } else {
                    list.add_opaque(key, listed);
                }
            }
        }
    }
}
