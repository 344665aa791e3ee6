//! The list stage: culls again with the posed boxes, and groups what is left for instanced draws.

use super::blended::{BlendedSection, Footprint};
use super::draw_key::{DrawKey, SectionIndex};
use super::draw_list::{DrawList, Drawn, ListedInstance};
use crate::error::Result;
use crate::gl::StreamKind;
use crate::mesh::Section;
use crate::model::Cut;
use crate::pose::channel_value;
use crate::render::far::crowd::{FarDraw, Place};
use crate::render::known_scenes::SceneRecords;
use crate::render::pass::Pass;
use crate::render::pose::results::{FramePoses, PoseOutline};
use crate::render::programs::variant::Look;
use crate::render::skin_cache::vertex::CacheView;
use crate::render::stages::Stages;
use crate::render::upload::uploads::{UploadId, Uploads};
use crate::scene::{Instance, Scene};
use crate::visibility::{Frustum, View, VisibleSet};
use glam::{Affine3A, Vec2};

impl Stages<'_> {
    /// Makes the calls of one pass, and returns the skin cache as they read it.
    pub fn list(&mut self, scene: &Scene, view: &View, pass: &Pass) -> Result<Option<CacheView>> {
        let lister = Lister { scene, uploads: self.uploads, poses: self.poses, view, pass };
        self.stats.visible += lister.list(self.visible, self.records, self.list);

        lister.list_far(self.visible, &self.far.draws, &self.records.places, self.list);

        let mut look =
            Look::new(pass, self.config, &scene.lighting, self.resources.shadows.drawn().is_some());
        look.may_fade = scene.may_fade;
        self.list.make_calls(
            self.gl,
            &mut self.resources.geometry,
            self.uploads,
            &self.far.draws,
            &look,
            self.pool,
        )?;
        self.list.write_addresses(self.gl, self.uploads, self.pool)?;

        let texel_limit = self.uploads.streams.get(StreamKind::TextureBuffer).limit;
        let cache = self.skin_cache.view(self.gl, self.config, texel_limit)?;
        if cache.is_some_and(|cache| cache.texture.is_some()) {
            self.list.use_cache_texture();
        }
        Ok(cache)
    }
}

struct Lister<'a> {
    scene: &'a Scene,
    uploads: &'a Uploads,
    poses: &'a FramePoses,
    view: &'a View,
    pass: &'a Pass,
}

impl Lister<'_> {
    /// Starts `list` afresh with those of the `visible` instances, all uploaded, whose pose is in view. Returns
    /// how many of them no earlier draw of the frame has shown.
    fn list(&self, visible: &VisibleSet, records: &mut SceneRecords, list: &mut DrawList) -> usize {
        list.clear();
        let frustum = Frustum::new(self.view);
        let sorts = self.pass.sorts();
        let uses_identity = self.pass.uses_identity();
        let needs_numbers = uses_identity || self.scene.may_use_identity;
        let mut newly_shown = 0;

        for candidate in visible.parts().flatten() {
            let slot = candidate.slot as usize;
            let summary = &self.scene.summaries[slot];
            let upload = &mut records.uploads[slot];
            if !candidate.is_inside
                && !self.sees_pose(&frustum, slot, upload.id, &records.carried.world(self.scene, slot))
            {
                continue;
            }
            if upload.shown_in_frame != records.frame_count {
                upload.shown_in_frame = records.frame_count;
                newly_shown += 1;
            }

            let level = if upload.first_cached_vertex.is_some() { 0 } else { candidate.level };
            let key = DrawKey {
                level,
                is_mirrored: upload.is_mirrored,
                ..DrawKey::of(self.uploads.chunk(upload.id))
            };
            let mut listed = ListedInstance { drawn: Drawn::of(upload), depth: candidate.depth };
            if needs_numbers {
                listed.drawn.number = self.scene.instances[slot].id.number();
            }
            if (sorts && summary.model.prepared.has_blended)
                || uses_identity
                || upload.is_split
                || candidate.hides_parts
            {
                self.list_sections(
                    &frustum,
                    slot,
                    &records.carried.world(self.scene, slot),
                    key,
                    listed,
                    list,
                );
            } else {
                list.add_opaque(key, listed);
            }
        }
        newly_shown
    }

    fn outline(&self, upload: UploadId) -> &PoseOutline {
        let chunk = self.uploads.chunk(upload);
        &self.poses.outlines.starting_at(chunk.first_results.outline)[upload.index as usize]
    }

    /// Adds the far instances, all placed, to the buckets of their draws.
    fn list_far(&self, visible: &VisibleSet, draws: &[FarDraw], places: &[Place], list: &mut DrawList) {
        list.make_far_buckets(draws);
        let needs_numbers = self.pass.uses_identity();
        for instance in visible.far_parts().flatten() {
            let slot = instance.slot as usize;
            let Place { address: [record, palette, paint], draw, .. } = places[slot];
            let address = [
                record,
                palette,
                paint,
                if needs_numbers { self.scene.instances[slot].id.number() } else { 0 },
            ];
            let draw = &draws[draw as usize];
            if draw.cut == Cut::Whole {
                list.far[draw.first_bucket].push(address);
                continue;
            }

            let instance = &self.scene.instances[slot];
            let value = |channel| channel_value(&instance.model.rig(), &instance.recipe, channel);
            for (section, bucket) in instance.model.asset().sections().zip(&mut list.far[draw.first_bucket..])
            {
                if self.shows(instance, section) && !instance.model.prepared.switches.hide(section, value) {
                    bucket.push(address);
                }
            }
        }
    }

    /// Whether the host lets the view see a section of an instance.
    #[inline]
    fn shows(&self, instance: &Instance, section: &Section) -> bool {
        !instance.hidden().contains(section) && section.layer_mask & self.view.layer_mask != 0
    }

    fn sees_pose(&self, frustum: &Frustum, slot: usize, upload: UploadId, world: &Affine3A) -> bool {
        let margin = self.scene.instances[slot].margin();
        self.outline(upload).bounds.is_none_or(|bounds| frustum.sees(&bounds.padded(margin), world))
    }

    /// A vertex hook may move vertices anywhere on the screen.
    fn footprint(&self, slot: usize) -> Footprint {
        if self.pass.vertex_hook.is_some() {
            return Footprint::EVERYWHERE;
        }
        let View { view, projection, screen_margin, .. } = *self.view;
        let margin = 2.0 * screen_margin * Vec2::new((projection.x_axis.x / projection.y_axis.y).abs(), 1.0);
        Footprint::of(self.scene.spheres.get(slot), &(projection * view), margin)
    }

    /// Lists an instance section by section, each with its own winding and, if blended, its own depth.
    fn list_sections(
        &self,
        frustum: &Frustum,
        slot: usize,
        world: &Affine3A,
        whole: DrawKey,
        mut listed: ListedInstance,
        list: &mut DrawList,
    ) {
        let instance = &self.scene.instances[slot];
        let model = &instance.model;
        let asset = model.asset();
        let upload = listed.drawn.upload;
        let has_poses = self.outline(upload).needs_sections(model);
        let chunk = self.uploads.chunk(upload);
        let first_pose =
            chunk.first_results.section + upload.index as usize * model.prepared.section_centers.len();
        let outfit = self.uploads.groups[chunk.group as usize].outfit.as_deref();
        let mut footprint = None;
        let mut poses = self.poses.sections.starting_at(first_pose).iter();

        for (batch, batch_index) in asset.batches.iter().zip(0..) {
            if let Some(outfit) = outfit {
                listed.drawn.cache_or_shift = outfit.shifts[batch_index as usize];
            }
            for ((section, section_index), pose) in batch.sections.iter().zip(0..).zip(&mut poses) {
                let is_hidden = !self.shows(instance, section) || (has_poses && pose.is_switched_off);
                let material = &asset.materials[section.material.index()];
                if is_hidden || !self.pass.draws(material) {
                    continue;
                }
                let key = DrawKey {
                    is_mirrored: whole.is_mirrored != (has_poses && pose.is_mirrored),
                    section: Some(SectionIndex { batch: batch_index, section: section_index }),
                    ..whole
                };
                if self.pass.sorts() && material.is_blended() {
                    let depth = frustum.depth_of(world.transform_point3(pose.center));
                    let footprint = *footprint.get_or_insert_with(|| self.footprint(slot));
                    list.blended.push(BlendedSection {
                        key,
                        instance: listed.drawn,
                        footprint,
                        queue: material.render_queue,
                        depth,
                    });
                } else {
                    list.add_opaque(key, listed);
                }
            }
        }
    }
}
