//! Culls again with the posed boxes, and groups what is left into instanced draws.

use super::calls::Call;
use crate::error::Result;
use crate::gl::{Buffer, Gl};
use crate::render::buckets::Buckets;
use crate::render::pass::{Pass, PassKind};
use crate::render::programs::variant::Output;
use crate::render::renderer::Core;
use crate::render::upload::layout::Purpose;
use crate::render::upload::stage::Placement;
use crate::scene::{Instance, Scene};
use crate::visibility::{Frustum, View};
use glam::Vec3;
use std::ops::Range;

/// Instances with equal groups share their draws.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Group {
    pub model: usize,
    pub page: u32,
    pub purpose: Purpose,
    /// The address of the effect's GLSL, and whether there is an effect at all.
    pub effect: Option<usize>,
    pub mirrored: bool,
    pub level: u8,
    /// A batch and one of its sections, for instances whose sections cannot be drawn as one.
    pub section: Option<(u32, u32)>,
}

#[derive(Clone, Copy)]
struct Member {
    place: u32,
    placement: u32,
    /// Along the view, from the eye.
    depth: f32,
}

#[derive(Default)]
pub(crate) struct DrawList {
    groups: Buckets<Group, Member>,
    /// Blended sections with their nearness, and their position as a tie-break.
    blended: Vec<(f32, usize, Group, Member)>,
    pub calls: Vec<Call>,
    /// The instances of all the calls.
    pub placements: Vec<u32>,
    /// The buffer and byte offset at which each of them has its addresses, as a vertex attribute.
    pub addresses: Option<(Buffer, usize)>,
    /// Counts the lists made.
    pub serial: u64,
}

impl Group {
    #[inline]
    pub fn whole(instance: &Instance, placement: &Placement) -> Self {
        let mirrored = instance.world.matrix3.determinant() < 0.0;
        Self {
            model: instance.model.address(),
            page: placement.page,
            purpose: if placement.cached.is_some() { Purpose::Cached } else { Purpose::Direct },
            effect: instance.effect().map(|applied| {
                applied.effect.glsl.as_ref().map_or(0, |glsl| std::sync::Arc::as_ptr(glsl) as usize)
            }),
            mirrored,
            level: 0,
            section: None,
        }
    }
}

impl DrawList {
    pub fn clear(&mut self) {
        self.groups.clear();
        self.blended.clear();
        self.calls.clear();
        self.placements.clear();
        self.serial += 1;
    }

    /// Lists instances in the order given, and returns where they are.
    pub fn add(&mut self, placements: impl IntoIterator<Item = u32>) -> Range<usize> {
        let first = self.placements.len();
        self.placements.extend(placements);
        first..self.placements.len()
    }

    /// The same roughly from front to back, so that the depth test spares the shading of what is hidden.
    /// It is a counting sort into four bands for each doubling of the depth.
    fn add_nearest_first(&mut self, members: &[Member]) -> Range<usize> {
        const BANDS: usize = 64;
        let level = |member: &Member| member.depth.max(f32::MIN_POSITIVE).to_bits() as usize >> 21;
        let farthest = members.iter().map(level).max().unwrap_or(0);
        let band = |member: &Member| (level(member) + BANDS - 1).saturating_sub(farthest);
        let (listed, mut ends) = (self.add(members.iter().map(|_| 0)), [0; BANDS]);
        members.iter().for_each(|member| ends[band(member)] += 1);
        (1..BANDS).for_each(|band| ends[band] += ends[band - 1]);
        for member in members.iter().rev() {
            ends[band(member)] -= 1;
            self.placements[listed.start + ends[band(member)]] = member.placement;
        }
        listed
    }

    /// Lists an instance section by section, each with its own winding and, if blended, its own depth.
    /// `blended` is the direction towards the eye.
    fn add_sections(&mut self, instance: &Instance, whole: Group, member: Member, blended: Option<Vec3>) {
        let asset = instance.model.asset();
        for (batch, batch_index) in asset.batches.iter().zip(0..) {
            for (section, index) in batch.sections.iter().zip(0..) {
                let is_hidden = instance.hidden_parts().binary_search(&section.part).is_ok();
                if is_hidden || asset.materials[section.material.index()].is_blended() != blended.is_some() {
                    continue;
                }
                let anchor = section.placement(instance.current_pose().map_or(&[], |posed| &posed.palette));
                let mirrored = whole.mirrored ^ (anchor.matrix3.determinant() < 0.0);
                let group = Group { mirrored, section: Some((batch_index, index)), ..whole };
                let Some(backward) = blended else {
                    self.groups.push(group, member);
                    continue;
                };
                let center = instance.world.transform_point3(anchor.transform_point3(section.center));
                self.blended.push((center.dot(backward), self.blended.len(), group, member));
            }
        }
    }
}

impl Core {
    pub(crate) fn list_draws(
        &mut self,
        gl: &Gl,
        scene: &mut Scene,
        (view, frustum): (&View, &Frustum),
        pass: &Pass,
    ) -> Result<()> {
        self.list.clear();
        let (blended, eye, backward) = (pass.kind == PassKind::Blended, view.eye(), view.backward());
        for sighting in &self.uploads.sightings {
            let instance = &mut scene.instances[sighting.place as usize];
            if instance.mark.frame != self.frame {
                continue;
            }
            let placement = &mut self.uploads.placements[instance.mark.placement as usize];
            if !(sighting.inside
                || frustum.sees(&placement.bounds.padded(instance.margin()), &instance.world))
            {
                continue;
            }
            self.stats.visible += usize::from(!std::mem::replace(&mut placement.shown, true));
            let level =
                view.lod.as_ref().map_or(0, |lod| instance.choose_level(lod, &placement.bounds, self.frame));
            // The cache has none of the vertices that coarser levels have moved.
            let level = placement.cached.map_or(level, |_| level.min(instance.model.asset().levels.unmoved));
            let group = Group { level, ..Group::whole(instance, placement) };
            let depth = backward.dot(eye - Vec3::from(instance.world.translation));
            let member = Member { place: sighting.place, placement: instance.mark.placement, depth };
            if blended
                || instance.model.0.has_mixed_batch
                || !instance.hidden_parts().is_empty()
                || instance.current_pose().is_some_and(|posed| posed.mirrors)
            {
                self.list.add_sections(instance, group, member, blended.then_some(backward));
            } else {
                self.list.groups.push(group, member);
            }
        }
        self.make_calls(gl, scene, pass)?;
        self.write_addresses(gl)
    }

    fn make_calls(&mut self, gl: &Gl, scene: &Scene, pass: &Pass) -> Result<()> {
        let output = Output::of(pass, &self.config);
        let (groups, mut blended) =
            (std::mem::take(&mut self.list.groups), std::mem::take(&mut self.list.blended));
        for (group, members) in groups.iter() {
            let instances = self.list.add_nearest_first(members);
            self.add_calls(gl, scene, output, (group, members[0].place as usize), instances)?;
        }
        self.list.calls.sort_unstable_by_key(|call| {
            (call.variant, call.group.level, call.instances.start, call.material, call.batch)
        });
        blended.sort_unstable_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
        for run in blended.chunk_by(|a, b| a.2 == b.2) {
            let (_, _, group, first) = run[0];
            let instances = self.list.add(run.iter().map(|item| item.3.placement));
            self.add_calls(gl, scene, output, (group, first.place as usize), instances)?;
        }
        (self.list.groups, self.list.blended) = (groups, blended);
        Ok(())
    }
}
