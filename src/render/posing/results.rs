//! What the pose stage gives for each instance, beside its palette.

use crate::bounds::Aabb;
use crate::mesh::Section;
use crate::model::Model;
use crate::pose::{Rows, from_rows};
use glam::{Affine3A, Vec3};

#[derive(Clone, Copy)]
pub(crate) struct PoseOutline {
    /// The posed box, in model space.
    pub bounds: Aabb,
    /// Whether the pose turns any mesh inside out.
    pub is_mirrored: bool,
}

/// Where a pose puts one section of a batch, in model space.
#[derive(Clone, Copy, Default)]
pub(crate) struct SectionPose {
    pub center: Vec3,
    pub is_mirrored: bool,
}

impl PoseOutline {
    /// Whether drawing needs to know where each section is: to sort blended ones, or to turn some round.
    #[inline]
    pub fn needs_sections(&self, model: &Model) -> bool {
        self.is_mirrored || model.0.has_blended
    }
}

impl SectionPose {
    pub fn new(section: &Section, palette: &[Rows]) -> Self {
        let matrix = section.main_bone.map_or(Affine3A::IDENTITY, |bone| from_rows(&palette[bone as usize]));
        Self {
            center: matrix.transform_point3(section.center),
            is_mirrored: matrix.matrix3.determinant() < 0.0,
        }
    }
}

/// Room for the results of some instances of one model, one instance after another. An instance's palettes and
/// weights are those of this frame, and then under motion history those of the one before.
pub(crate) struct PoseOutput<'a> {
    /// Empty if no palettes are wanted.
    pub palettes: &'a mut [Rows],
    pub morph_weights: &'a mut [f32],
    /// Written only for an instance that [needs them](PoseOutline::needs_sections).
    pub sections: &'a mut [SectionPose],
    /// For each instance that is carried, the joint that it sits on, in its carrier's model space.
    pub mounts: &'a mut [Affine3A],
}

/// How many of each thing in a [`PoseOutput`] some instances take.
#[derive(Clone, Copy)]
pub(crate) struct OutputSize {
    pub bones: usize,
    pub morph_weights: usize,
    pub sections: usize,
    pub mounts: usize,
}

impl<'a> PoseOutput<'a> {
    /// Takes room off the front.
    #[inline]
    pub fn take(&mut self, size: OutputSize) -> Self {
        Self {
            palettes: take_front(&mut self.palettes, size.bones),
            morph_weights: take_front(&mut self.morph_weights, size.morph_weights),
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

/// The results of posing that later stages read.
#[derive(Default)]
pub(crate) struct FramePoses {
    /// These two are kept for the whole frame.
    pub sections: Vec<SectionPose>,
    pub uniform_palettes: Vec<Rows>,
    /// Kept until the records are written.
    pub morph_weights: Vec<f32>,
    /// Working memory.
    pub mounts: Vec<Affine3A>,
}

/// A place in each list of [`FramePoses`].
#[derive(Clone, Copy)]
pub(crate) struct ResultOffsets {
    pub morph_weight: usize,
    pub section: usize,
    pub uniform_palette: usize,
}

impl FramePoses {
    /// Where the next results will go.
    pub fn next_offsets(&self) -> ResultOffsets {
        ResultOffsets {
            morph_weight: self.morph_weights.len(),
            section: self.sections.len(),
            uniform_palette: self.uniform_palettes.len(),
        }
    }

    pub fn begin_frame(&mut self) {
        self.sections.clear();
        self.uniform_palettes.clear();
    }
}
