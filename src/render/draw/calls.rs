//! Turns listed instances into draw calls.

use super::list::Group;
use crate::error::{Error, ErrorKind, Result};
use crate::gl::{Gl, StreamKind, Texel};
use crate::handle::MaterialId;
use crate::render::programs::variant::{Output, Variant};
use crate::render::renderer::Core;
use crate::render::upload::layout::Layout;
use crate::scene::Scene;
use std::ops::Range;

/// One batch, or one section of it, for some instances.
#[derive(Clone)]
pub(crate) struct Call {
    pub variant: Variant,
    pub layout: Layout,
    pub group: Group,
    /// One of the instances, to reach their model through.
    pub place: usize,
    pub batch: usize,
    pub sections: Range<usize>,
    pub material: MaterialId,
    /// Into the draw list's `placements`.
    pub instances: Range<usize>,
}

impl Core {
    /// Adds the calls of a group. A whole model's blended batches are left out, unless it is being captured.
    pub(crate) fn add_calls(
        &mut self,
        gl: &Gl,
        scene: &Scene,
        output: Output,
        (group, place): (Group, usize),
        instances: Range<usize>,
    ) -> Result<()> {
        let model = &scene.instances[place].model;
        let (asset, layout) =
            (model.asset(), self.layout(gl, (model, group.effect.is_some()), group.purpose, scene.ages())?);
        let one = |index: u32| index as usize..index as usize + 1;
        for batch in group.section.map_or(0..asset.batches.len(), |(batch, _)| one(batch)) {
            let source = &asset.batches[batch];
            let sections = group.section.map_or(0..source.sections.len(), |(_, section)| one(section));
            let material = source.sections[sections.start].material;
            let properties = &asset.materials[material.index()];
            if group.section.is_some() || matches!(output, Output::Capture(_)) || !properties.is_blended() {
                let variant = Variant::new(
                    output,
                    &layout,
                    self.geometry.get(gl, source)?,
                    properties,
                    (group.purpose, group.effect),
                );
                let variant = if group.section.is_some() { variant.without_layers() } else { variant };
                self.list.calls.push(Call {
                    variant,
                    layout,
                    group,
                    place,
                    batch,
                    sections,
                    material,
                    instances: instances.clone(),
                });
            }
        }
        Ok(())
    }

    /// GL 3.3 has no base instance, so each listed instance carries its own addresses.
    pub(crate) fn write_addresses(&mut self, gl: &Gl) -> Result<()> {
        let (list, stream) = (&mut self.list, self.streams.get(StreamKind::Attribute));
        if list.placements.is_empty() {
            return Ok(());
        }
        let span = stream.reserve(gl, list.placements.len(), 1)?;
        if span.count < list.placements.len() {
            return Err(Error::new(
                ErrorKind::Limit,
                format_args!("one pass is limited to {} instances", stream.limit),
            ));
        }
        list.addresses = Some((stream.buffer(span.page), span.start * size_of::<Texel>()));
        stream.fill(gl, span, |texels| {
            for (texel, &placement) in texels.iter_mut().zip(&list.placements) {
                let placement = &self.uploads.placements[placement as usize];
                *texel = bytemuck::cast([placement.record, placement.palette, 0, 0]);
            }
        })
    }
}
