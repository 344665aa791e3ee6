//! Places the far instances that a view sees. `rigl/proxy.glsl` reads what is written.
//!
//! A *record* is an instance's transform, and under motion history the one before. A *paint* is its tint and its user
//! data. Where the model's instances have colours, the flash, the number of recoloured materials and those follow.

use super::crowd::{FarCrowd, FarDraw, Kind, Place};
use super::palettes::{Reader, TOLERANCE_SHARE};
use super::segment::Written;
use crate::error::Result;
use crate::gl::Texel;
use crate::model::{Rung, square_root};
use crate::pose::{Rows, to_rows};
use crate::render::list::draw_key::DrawKey;
use crate::render::stages::Stages;
use crate::render::upload::layout::{Purpose, UploadKind, preferred_stream};
use crate::scene::{Mount, Scene};
use crate::visibility::FarInstance;
use glam::Vec4;
use smallvec::SmallVec;

/// What an instance is expected to add to a segment.
const USUAL_TEXELS: usize = 24;

/// A paint before its materials: the tint, the user data, the flash and their number.
const PAINT_HEAD: usize = 4;

impl Stages<'_> {
    pub fn place_far(&mut self, scene: &mut Scene) -> Result<()> {
        let mut left = self.visible.far_parts().map(<[_]>::len).sum::<usize>();
        if left == 0 {
            return Ok(());
        }
        self.records.places.resize(scene.instances.len(), Place::default());

        let visible = std::mem::take(self.visible);
        let outcome = visible.far_parts().flatten().try_for_each(|&instance| {
            left -= 1;
            let slot = instance.slot as usize;
            let place = &self.records.places[slot];
            let is_placed =
                place.rung == instance.rung && place.revision >= self.records.unchanged_since(scene, slot);
            if is_placed { Ok(()) } else { self.place(scene, instance, left) }
        });
        *self.visible = visible;
        outcome?;
        self.close_segment(scene)
    }

    /// `left` is how many more may follow.
    #[inline(always)]
    fn place(&mut self, scene: &mut Scene, instance: FarInstance, left: usize) -> Result<()> {
        let slot = instance.slot as usize;
        let kind = self.kind_of(scene, slot, instance.rung)?;
        let most_texels = self.far.kinds[kind].most_texels;
        if !self.far.segment.has_room(most_texels) {
            self.close_segment(scene)?;
            let stream = self.uploads.streams.get_mut(preferred_stream(self.config));
            self.far.segment.open(self.gl, stream, most_texels, most_texels + left * USUAL_TEXELS)?;
        }

        let last = self.records.places[slot];
        let is_unchanged = last.rung == instance.rung && last.revision >= scene.summaries[slot].changed_at;
        let [mut of_skin, mut of_mount] = last.is_controlled.map(|was| is_unchanged.then_some(was));
        let (record, is_mirrored) = self.far.write_record(scene, instance, &mut of_mount);
        let paint = self.far.write_paint(scene, slot, kind);
        let FarCrowd { palettes, segment, kinds, .. } = &mut *self.far;
        let mut palette = 0;
        if let Some(rig) = kinds[kind].rig {
            let subject = palettes.subject(rig, scene, slot, of_skin);
            of_skin = Some(subject.is_controlled);
            if let Some(pose) = palettes.in_tables(subject, scene, kinds[kind].tolerance) {
                palette = palettes.write(pose, segment);
            } else {
                palettes.request(subject, Reader::Skin, scene, segment);
                self.stats.posed += 1;
            }
        }
        if !scene.summaries[slot].model.prepared.switches.is_empty() {
            scene.catch_up(slot);
        }

        let frame = self.records.frame_count;
        let draw = self.draw_of(kind, is_mirrored);
        let place = &mut self.records.places[slot];
        self.stats.visible += usize::from(place.frame != frame);
        self.stats.uploaded += 1;
        *place = Place {
            revision: scene.revision,
            address: [record, palette, paint],
            draw,
            rung: instance.rung,
            is_controlled: [of_skin, of_mount].map(|is| is == Some(true)),
            frame,
        };
        Ok(())
    }

    #[inline(always)]
    fn kind_of(&mut self, scene: &Scene, slot: usize, rung: Rung) -> Result<usize> {
        let summary = &scene.summaries[slot];
        let bits = [rung.0, summary.cut as u8, summary.has_colors.into(), scene.frame_count() as u8];
        let key = (summary.model.address(), u32::from_ne_bytes(bits));
        if let Some(&number) = self.far.kind_numbers.get(&key) {
            return Ok(number as usize);
        }
        self.add_kind(scene, slot, rung)?;
        self.far.kind_numbers.insert(key, self.far.kinds.len() as u32 - 1);
        Ok(self.far.kinds.len() - 1)
    }

    #[cold]
    fn add_kind(&mut self, scene: &Scene, slot: usize, rung: Rung) -> Result<()> {
        let summary = &scene.summaries[slot];
        let model = &summary.model;
        let kind = UploadKind {
            model,
            effect: None,
            outfit: None,
            purpose: Purpose::Proxy(rung, summary.cut),
            has_colors: summary.has_colors,
            frame_count: scene.frame_count(),
        };
        let group = self.uploads.group_of(self.gl, self.config, &mut self.resources.geometry, kind)?;
        let layout = self.uploads.groups[group as usize].layout;
        let reduction = model.proxy(rung, summary.cut).and_then(|proxy| proxy.rig.as_ref());
        self.far.kinds.push(Kind {
            group,
            cut: summary.cut,
            rig: reduction.map(|reduction| self.far.palettes.add_rig(model, rung, reduction)),
            // The joint that carries it takes as much as its record.
            most_texels: layout.stream_texels()
                + layout.record_texels()
                + PAINT_HEAD
                + model.materials().len(),
            tolerance: TOLERANCE_SHARE * rung.share() * model.prepared.size,
            draws: [None; 2],
            paint: Default::default(),
            paint_written: Written::default(),
        });
        Ok(())
    }

    #[inline(always)]
    fn draw_of(&mut self, kind: usize, is_mirrored: bool) -> u32 {
        let FarCrowd { kinds, segment, draws, .. } = &mut *self.far;
        let Kind { group, cut, draws: own, .. } = &mut kinds[kind];
        if let Some((draw, _)) = own[usize::from(is_mirrored)].filter(|&(_, serial)| serial == segment.serial)
        {
            return draw;
        }
        own[usize::from(is_mirrored)] = Some((draws.len() as u32, segment.serial));
        draws.push(FarDraw {
            key: DrawKey { group: *group, page: segment.page as u32, is_mirrored, level: 0, section: None },
            cut: *cut,
            first_bucket: draws.last().map_or(0, |last| last.first_bucket + last.section_count),
            section_count: self.uploads.groups[*group as usize].batch(0, 0).sections.len(),
        });
        draws.len() as u32 - 1
    }

    /// Poses those that no table had, and uploads the segment.
    fn close_segment(&mut self, scene: &mut Scene) -> Result<()> {
        let FarCrowd { palettes, segment, .. } = &mut *self.far;
        let places = &mut self.records.places;
        palettes.pose(scene, self.pool, segment, |scene, segment, slot, reader, address| match reader {
            Reader::Skin => places[slot].address[1] = address,
            Reader::Carried(carried) => {
                let joint = segment.at(address).as_chunks().0[0];
                let world = carried_world(scene, slot, &joint, carried as usize);
                segment.at(places[carried as usize].address[0])[..3].copy_from_slice(&world);
            }
        });
        segment.close(self.gl, self.uploads.streams.get_mut(preferred_stream(self.config)))
    }
}

impl FarCrowd {
    /// Returns the record's address, and whether it turns the instance inside out. `is_controlled` is that of
    /// the joint that it sits on, and is filled in if it is not known.
    #[inline(always)]
    fn write_record(
        &mut self,
        scene: &mut Scene,
        instance: FarInstance,
        is_controlled: &mut Option<bool>,
    ) -> (u32, bool) {
        let slot = instance.slot as usize;
        let summary = &scene.summaries[slot];
        let mut world = scene.headers[slot].transform;
        let mut is_mirrored = summary.is_mirrored;

        let mount = summary
            .node
            .filter(|_| summary.is_attached)
            .and_then(|node| scene.tree.nodes[node as usize].mount);
        if let Some(Mount { carrier, joint }) = mount {
            let carrier = scene.tree.nodes[carrier as usize].slot as usize;
            let of_carrier = &scene.summaries[carrier];
            is_mirrored ^= of_carrier.is_mirrored ^ of_carrier.model.is_mirrored_at_rest(joint);

            // A small thing on a near carrier would be seen to step with a table's frames.
            let error =
                instance.rung.share() * summary.model.prepared.size * summary.stretch / of_carrier.stretch;
            let is_carrier_far = 2.0 * error >= Rung::FIRST_FAR.share() * of_carrier.model.prepared.size;
            let rig = self.palettes.joint_rig(&of_carrier.model, joint);
            let subject = self.palettes.subject(rig, scene, carrier, *is_controlled);
            *is_controlled = Some(subject.is_controlled);
            match is_carrier_far
                .then(|| self.palettes.in_tables(subject, scene, TOLERANCE_SHARE * error))
                .flatten()
            {
                Some(pose) => world = carried_world(scene, carrier, &self.palettes.first_bone(pose), slot),
                None => {
                    self.palettes.request(subject, Reader::Carried(instance.slot), scene, &mut self.segment);
                }
            }
        }

        let address = self.segment.push(&world);
        if scene.frame_count() > 1 {
            let instance = scene.lend(slot);
            self.segment.push(&to_rows(instance.previous_pose_source().world));
            scene.absorb_changes();
        }
        (address, is_mirrored)
    }

    #[inline(always)]
    fn write_paint(&mut self, scene: &Scene, slot: usize, kind: usize) -> u32 {
        let Kind { paint, paint_written, .. } = &mut self.kinds[kind];
        let (header, summary) = (&scene.headers[slot], &scene.summaries[slot]);
        let [tint, user_data] = [header.tint, header.user_data];
        let mut head = [tint, user_data, Vec4::W, Vec4::ZERO, Vec4::ZERO];
        if summary.recolored_count.is_some() {
            let own = &scene.colored_models.of_slots[slot];
            [head[2], head[PAINT_HEAD]] = [own.flash, own.first_material];
        }
        head[2].w *= summary.carriers_opacity;
        let count = summary.recolored_count.unwrap_or(0);
        head[3].x = count.into();

        if count > 1 || head != *paint {
            *paint = head;
            *paint_written = Written::default();
        }
        if let Some(address) = self.segment.find(paint_written) {
            return address;
        }
        if !summary.has_colors {
            return self.segment.share(paint_written, &[tint.into(), user_data.into()]);
        }

        let all = (count > 1)
            .then(|| scene.instances[slot].colors())
            .flatten()
            .into_iter()
            .flat_map(|colors| colors.recolored());
        let recolored = all.chain((count == 1).then_some(head[PAINT_HEAD]));
        let change = |color: Vec4| {
            let own = summary.model.asset().materials[color.w as usize].base_color;
            (square_root(color.truncate()) - square_root(own.truncate())).extend(color.w)
        };
        let mut texels: SmallVec<[Texel; 8]> =
            head[..PAINT_HEAD].iter().copied().chain(recolored.map(change)).map(Texel::from).collect();
        texels[3][0] = (texels.len() - PAINT_HEAD) as f32;
        self.segment.share(paint_written, &texels)
    }
}

/// The world transform of the instance at `slot`, from its joint in the model space of its carrier, which is not carried.
#[inline(always)]
fn carried_world(scene: &Scene, carrier: usize, joint: &Rows, slot: usize) -> Rows {
    let product = |left: &Rows, right: &Rows| {
        let [x, y, z] = right.map(Vec4::from);
        left.map(|row| (x * row[0] + y * row[1] + z * row[2] + Vec4::W * row[3]).into())
    };
    product(&product(&scene.headers[carrier].transform, joint), &scene.headers[slot].transform)
}
