//! The draw list: instances in groups, and the calls that draw them.
//!
//! A counting sort puts opaque instances roughly from front to back, so that the depth test spares the shading of what is
//! hidden.

use super::blended::BlendedSections;
use super::draw_key::{DrawKey, SectionIndex};
use crate::error::{Error, ErrorKind, Result};
use crate::gl::{Buffer, Gl, StreamKind, Texel};
use crate::handle::MaterialId;
use crate::pose::{JobPool, Rows, run_jobs};
use crate::render::buckets::Buckets;
use crate::render::far::crowd::FarDraw;
use crate::render::known_scenes::SlotUpload;
use crate::render::programs::variant::{Extent, Goal, Look, Output, Variant};
use crate::render::resources::geometry::{Geometry, UniformFit};
use crate::render::upload::uploads::{Chunk, UploadId, Uploads};
use std::cell::RefCell;
use std::ops::Range;

/// Instances that one job orders, or writes the addresses of.
const JOB_SIZE: usize = 16_384;
const DEPTH_BANDS: usize = 64;
/// Dropping this many bits of a float leaves four steps for each doubling.
const DEPTH_BAND_SHIFT: u32 = f32::MANTISSA_DIGITS - 3;

/// What a call needs of one instance.
#[derive(Clone, Copy, Default)]
pub(crate) struct Drawn {
    pub upload: UploadId,
    /// Its place in the skin cache if it has one, or the [shift](crate::model::Outfit::shifts) of a batch of its outfit.
    pub cache_or_shift: u32,
    /// Its [number](crate::InstanceId::number), if a shader may read that.
    pub number: u32,
}

impl Drawn {
    #[inline]
    pub fn of(upload: &SlotUpload) -> Self {
        Self { upload: upload.id, cache_or_shift: upload.first_cached_vertex.unwrap_or(0), number: 0 }
    }
}

#[derive(Clone, Copy)]
pub(crate) struct ListedInstance {
    pub drawn: Drawn,
    /// Along the view, from the eye.
    pub depth: f32,
}

/// One batch, or one section of it, for some instances.
pub(crate) struct Call {
    pub variant: Variant,
    pub key: DrawKey,
    pub batch: usize,
    pub sections: Range<usize>,
    pub material: MaterialId,
    /// Into the draw list's addresses: those of its `instances`, and then the far ones.
    pub instances: Range<usize>,
}

/// Where the listed instances' addresses are, as a vertex attribute.
#[derive(Clone, Copy)]
pub(crate) struct AddressBuffer {
    pub buffer: Buffer,
    /// In bytes.
    pub offset: usize,
}

#[derive(Default)]
pub(crate) struct DrawList {
    opaque: Buckets<DrawKey, ListedInstance>,
    pub(super) blended: BlendedSections<Drawn>,
    /// The addresses of the far instances, for each section of each of the frame's far draws.
    pub(super) far: Vec<Vec<[u32; 4]>>,
    pub calls: Vec<Call>,
    /// The instances of all the calls.
    pub instances: Vec<Drawn>,
    pub addresses: Option<AddressBuffer>,
    /// Counts the lists made.
    pub serial: u64,
    /// Working memory: the uniform palettes of one draw call.
    pub staged_palettes: RefCell<Vec<Rows>>,
}

impl DrawList {
    pub fn clear(&mut self) {
        self.opaque.clear();
        self.blended.clear();
        self.far.iter_mut().for_each(Vec::clear);
        self.calls.clear();
        self.instances.clear();
        self.serial += 1;
    }

    pub fn release_memory(&mut self) {
        *self = Self { serial: self.serial, ..Self::default() };
    }

    #[inline]
    pub fn add_opaque(&mut self, key: DrawKey, instance: ListedInstance) {
        self.opaque.push(key, instance);
    }

    pub(super) fn make_far_buckets(&mut self, draws: &[FarDraw]) {
        let count = draws.last().map_or(0, |last| last.first_bucket + last.section_count);
        self.far.resize_with(count.max(self.far.len()), Vec::new);
    }

    /// Turns what was added into calls: opaque ones by program, then far ones, and then blended ones.
    pub fn make_calls(
        &mut self,
        gl: &Gl,
        geometry: &mut Geometry,
        uploads: &Uploads,
        far_draws: &[FarDraw],
        look: &Look,
        pool: Option<&dyn JobPool>,
    ) -> Result<()> {
        let mut maker = CallMaker { gl, geometry, uploads, goal: Goal::Pixels(look), calls: &mut self.calls };
        for (key, listed) in self.opaque.iter() {
            maker.add(key, append_nearest_first(pool, listed, &mut self.instances))?;
        }
        maker.calls.sort_unstable_by_key(|call| {
            (call.variant, call.key.level, call.instances.start, call.material, call.batch)
        });

        let opaque_count = maker.calls.len();

        for (key, instances) in self.blended.runs() {
            let first = self.instances.len();
            self.instances.extend(instances);
            maker.add(key, first..self.instances.len())?;
        }

        let near_count = maker.calls.len();
        let mut first = self.instances.len();
        for draw in far_draws {
            for (section, addresses) in self.far[draw.first_bucket..][..draw.section_count].iter().enumerate()
            {
                if !addresses.is_empty()
                    && look.pass.draws(uploads.groups[draw.key.group as usize].material(0, section))
                {
                    maker.add_call(draw.key, 0, section..section + 1, first..first + addresses.len())?;
                }
                first += addresses.len();
            }
        }
        maker.calls[near_count..].sort_unstable_by_key(|call| (call.variant, call.instances.start));
        maker.calls[opaque_count..].rotate_left(near_count - opaque_count);
        Ok(())
    }

    /// Starts afresh with calls that deform every batch of some uploaded instances. Neighbours that are alike
    /// share their calls.
    pub fn list_captures(
        &mut self,
        gl: &Gl,
        geometry: &mut Geometry,
        uploads: &Uploads,
        output: Output,
        instances: &[Drawn],
    ) -> Result<()> {
        self.clear();
        let key_of = |drawn: &Drawn| {
            let chunk = uploads.chunk(drawn.upload);
            DrawKey { group: chunk.group, ..DrawKey::of(chunk) }
        };
        let mut maker =
            CallMaker { gl, geometry, uploads, goal: Goal::Vertices(output), calls: &mut self.calls };
        for alike in instances.chunk_by(|a, b| key_of(a) == key_of(b)) {
            let first = self.instances.len();
            self.instances.extend(alike);
            maker.add(key_of(&alike[0]), first..self.instances.len())?;
        }
        Ok(())
    }

    /// Makes the calls that read the skin cache do so through its buffer texture.
    pub fn use_cache_texture(&mut self) {
        for call in &mut self.calls {
            call.variant = call.variant.with_cache_texture();
        }
    }

    /// GL 3.3 has no base instance, so each listed instance carries its own addresses.
    pub fn write_addresses(
        &mut self,
        gl: &Gl,
        uploads: &mut Uploads,
        pool: Option<&dyn JobPool>,
    ) -> Result<()> {
        let count = self.instances.len() + self.far.iter().map(Vec::len).sum::<usize>();
        if count == 0 {
            return Ok(());
        }
        let stream = uploads.streams.get_mut(StreamKind::Attribute);
        let span = stream.reserve(gl, count, 1)?;
        if span.count < count {
            return Err(Error::new(
                ErrorKind::Limit,
                format_args!("one pass is limited to {} instances", stream.limit),
            ));
        }

        self.addresses =
            Some(AddressBuffer { buffer: stream.buffer(span.page), offset: span.start * size_of::<Texel>() });
        let chunks = &uploads.chunks;
        stream.fill(gl, span, |texels| {
            let (texels, mut of_far) = texels.split_at_mut(self.instances.len());
            for addresses in &self.far {
                of_far
                    .split_off_mut(..addresses.len())
                    .unwrap_or_default()
                    .copy_from_slice(bytemuck::cast_slice(addresses));
            }
            let mut jobs = self.instances.chunks(JOB_SIZE).zip(texels.chunks_mut(JOB_SIZE));
            run_jobs(
                pool,
                jobs.len(),
                || jobs.next(),
                |(drawn, texels)| write_addresses(chunks, drawn, texels),
            );
        })
    }
}

fn write_addresses(chunks: &[Chunk], instances: &[Drawn], texels: &mut [Texel]) {
    for (texel, &Drawn { upload, cache_or_shift, number }) in texels.iter_mut().zip(instances) {
        let chunk = &chunks[upload.chunk as usize];
        *texel =
            bytemuck::cast([chunk.record(upload.index), chunk.palette(upload.index), cache_or_shift, number]);
    }
}

/// Appends instances roughly from front to back, and returns where they went. Each job orders its own: so many
/// at one level of detail are too small on the screen for their order to spare much shading.
fn append_nearest_first(
    pool: Option<&dyn JobPool>,
    listed: &[ListedInstance],
    drawn: &mut Vec<Drawn>,
) -> Range<usize> {
    let first = drawn.len();
    drawn.resize(first + listed.len(), Drawn::default());
    let mut jobs = listed.chunks(JOB_SIZE).zip(drawn[first..].chunks_mut(JOB_SIZE));
    run_jobs(
        pool,
        jobs.len(),
        || jobs.next(),
        |(listed, ordered)| {
            order_nearest_first(listed, ordered, |instance| instance.depth, |instance| instance.drawn);
        },
    );
    first..drawn.len()
}

struct CallMaker<'a> {
    gl: &'a Gl,
    geometry: &'a mut Geometry,
    uploads: &'a Uploads,
    goal: Goal<'a>,
    calls: &'a mut Vec<Call>,
}

impl CallMaker<'_> {
    /// Adds the calls for the instances of one key. Of a whole model, a picture takes the batches that its pass draws.
    fn add(&mut self, key: DrawKey, instances: Range<usize>) -> Result<()> {
        if let Some(SectionIndex { batch, section }) = key.section {
            return self.add_call(key, batch as usize, section as usize..section as usize + 1, instances);
        }
        let asset = self.uploads.groups[key.group as usize].model.asset();
        for (index, batch) in asset.batches.iter().enumerate() {
            let material = &asset.materials[batch.sections[0].material.index()];
            let is_wanted = match self.goal {
                Goal::Pixels(look) => look.pass.draws(material),
                Goal::Vertices(_) => true,
            };
            if is_wanted {
                self.add_call(key, index, 0..batch.sections.len(), instances.clone())?;
            }
        }
        Ok(())
    }

    fn add_call(
        &mut self,
        mut key: DrawKey,
        batch: usize,
        sections: Range<usize>,
        instances: Range<usize>,
    ) -> Result<()> {
        let group = &self.uploads.groups[key.group as usize];
        let drawn = group.batch(batch, key.level);
        let is_empty = drawn.section_starts[sections.start] == drawn.section_starts[sections.end];
        if is_empty && matches!(self.goal, Goal::Pixels(_)) {
            return Ok(());
        }
        // A simplified triangle may need more bones than the uniform array holds, where none of the full mesh did.
        let fit = self.geometry.get(self.gl, drawn)?.fit(group.layout.frame_count);
        if matches!(fit, UniformFit::Overflow) && !group.layout.has_stream_palettes {
            key.level = 0;
        }

        let gpu_batch = self.geometry.get(self.gl, group.batch(batch, key.level))?;
        let extent = if key.section.is_some() { Extent::Section } else { Extent::Batch };
        let variant =
            Variant::new(self.goal, group, gpu_batch, group.material(batch, sections.start), extent);
        let material = drawn.sections[sections.start].material;
        self.calls.push(Call { variant, key, batch, sections, material, instances });
        Ok(())
    }
}

/// Where a call's batch is in the skin cache, for one of its instances.
pub(crate) fn cached_range(uploads: &Uploads, call: &Call, drawn: &Drawn) -> Range<usize> {
    let first = drawn.cache_or_shift as usize;
    let first_vertices = &uploads.groups[call.key.group as usize].model.prepared.first_vertices;
    first + first_vertices[call.batch]..first + first_vertices[call.batch + 1]
}

/// Fills `ordered`, which is as long as `items`, with the `value` of each item.
fn order_nearest_first<Item, Value>(
    items: &[Item],
    ordered: &mut [Value],
    depth: impl Fn(&Item) -> f32,
    value: impl Fn(&Item) -> Value,
) {
    let step = |item: &Item| (depth(item).max(f32::MIN_POSITIVE).to_bits() >> DEPTH_BAND_SHIFT) as usize;
    let farthest = items.iter().map(step).max().unwrap_or(0);
    let band = |item: &Item| (step(item) + DEPTH_BANDS - 1).saturating_sub(farthest);

    let mut counts = [0; DEPTH_BANDS];
    for item in items {
        counts[band(item)] += 1;
    }
    let mut next_in_band = [0; DEPTH_BANDS];
    for band in 1..DEPTH_BANDS {
        next_in_band[band] = next_in_band[band - 1] + counts[band - 1];
    }

    for item in items {
        let next = &mut next_in_band[band(item)];
        ordered[*next] = value(item);
        *next += 1;
    }
}
