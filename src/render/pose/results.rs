//! What the pose stage gives for each instance, beside its palette.

use crate::bounds::Aabb;
use crate::mesh::Section;
use crate::model::{Model, Outfit};
use crate::pose::{Rows, from_rows};
use glam::{Affine3A, Vec3};

#[derive(Clone, Copy, Default)]
pub(crate) struct PoseOutline {
    /// The posed box, in model space. An instance that lay wholly within the view for which it was posed has none.
    pub bounds: Option<Aabb>,
    /// Whether the pose turns any mesh inside out.
    pub is_mirrored: bool,
}

/// Where a pose puts one section of a batch, in model space.
#[derive(Clone, Copy, Default)]
pub(crate) struct SectionPose {
    pub center: Vec3,
    pub is_mirrored: bool,
    pub is_switched_off: bool,
}

impl PoseOutline {
    /// Whether drawing needs to know where each section is: to sort blended ones, or to turn or hide some.
    #[inline]
    pub fn needs_sections(&self, model: &Model) -> bool {
        self.is_mirrored || model.prepared.has_blended || !model.prepared.switches.is_empty()
    }
}

impl SectionPose {
    pub fn new(section: &Section, palette: &[Rows], outfit: Option<&Outfit>) -> Self {
        let slot = section.main_bone.map(|bone| outfit.map_or(bone as usize, |outfit| outfit.slot(bone)));
        let matrix = slot.and_then(|slot| palette.get(slot)).map_or(Affine3A::IDENTITY, from_rows);
        Self {
            center: matrix.transform_point3(section.center),
            is_mirrored: matrix.matrix3.determinant() < 0.0,
            is_switched_off: false,
        }
    }
}

/// Room for the results of some instances of one model, one instance after another. An instance's palettes and
/// weights are those of this frame, and then under motion history those of the one before.
pub(crate) struct PoseOutput<'a> {
    /// Empty if no palettes are wanted.
    pub palettes: &'a mut [Rows],
    pub outlines: &'a mut [PoseOutline],
    pub channels: &'a mut [f32],
    /// Written only for an instance that [needs them](PoseOutline::needs_sections).
    pub sections: &'a mut [SectionPose],
    /// For each instance that is carried, the joint that it sits on, in its carrier's model space.
    pub mounts: &'a mut [Affine3A],
}

/// How many of each thing in a [`PoseOutput`] some instances take.
#[derive(Clone, Copy)]
pub(crate) struct OutputSize {
    pub instances: usize,
    pub bones: usize,
    pub channels: usize,
    pub sections: usize,
    pub mounts: usize,
}

impl<'a> PoseOutput<'a> {
    /// Takes room off the front.
    #[inline]
    pub fn take(&mut self, size: OutputSize) -> Self {
        Self {
            palettes: take_front(&mut self.palettes, size.bones),
            outlines: take_front(&mut self.outlines, size.instances),
            channels: take_front(&mut self.channels, size.channels),
            sections: take_front(&mut self.sections, size.sections),
            mounts: take_front(&mut self.mounts, size.mounts),
        }
    }
}

/// Nothing, if the slice has fewer items.
#[inline]
fn take_front<'a, T>(items: &mut &'a mut [T], count: usize) -> &'a mut [T] {
    items.split_off_mut(..count).unwrap_or_default()
}

/// The results of a frame's posing, for the later stages.
#[derive(Default)]
pub(crate) struct FramePoses {
    pub outlines: Reused<PoseOutline>,
    pub sections: Reused<SectionPose>,
    pub channels: Reused<f32>,
    pub uniform_palettes: Reused<Rows>,
    /// Working memory.
    pub mounts: Reused<Affine3A>,
}

/// A place in each list of [`FramePoses`].
#[derive(Clone, Copy)]
pub(crate) struct ResultOffsets {
    pub outline: usize,
    pub section: usize,
    pub channel: usize,
    pub uniform_palette: usize,
}

impl FramePoses {
    pub fn begin_frame(&mut self) {
        self.outlines.clear();
        self.sections.clear();
        self.channels.clear();
        self.uniform_palettes.clear();
    }

    /// Where the next results will go.
    pub fn next_offsets(&self) -> ResultOffsets {
        ResultOffsets {
            outline: self.outlines.length,
            section: self.sections.length,
            channel: self.channels.length,
            uniform_palette: self.uniform_palettes.length,
        }
    }
}

/// A list that hands out room with whatever an earlier frame left in it, which spares filling it twice.
#[derive(Default)]
pub(crate) struct Reused<T> {
    items: Vec<T>,
    length: usize,
}

impl<T: Clone + Default> Reused<T> {
    pub fn clear(&mut self) {
        self.length = 0;
    }

    /// Room for `count` more items.
    pub fn append(&mut self, count: usize) -> &mut [T] {
        let first = self.length;
        self.length += count;
        if self.items.len() < self.length {
            self.items.resize(self.length, T::default());
        }
        &mut self.items[first..self.length]
    }

    /// The items from `first` on.
    #[inline]
    pub fn starting_at(&self, first: usize) -> &[T] {
        &self.items[first..self.length]
    }
}
