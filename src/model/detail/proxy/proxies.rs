//! A model's proxies, one for each far rung.

use super::blobs::blobs;
use super::portrait::Portrait;
use super::shape::Shape;
use super::shell::Shells;
use super::surface::{RestPose, SectionRef, Surface};
use crate::bounds::Aabb;
use crate::handle::{JointId, MaterialId};
use crate::mesh::{Batch, Piece, Topology, VertexFormat};
use crate::model::asset::Asset;
use crate::model::detail::reductions::Reductions;
use crate::model::detail::rung::{Rung, Rungs};
use crate::model::image::ImageData;
use crate::model::material::{AlphaMode, Material};
use crate::pauses::pause;
use crate::pose::Reduction;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

/// Across the whole model, and at least across one section.
const PORTRAIT_PIXELS: f32 = 128.0;
const FEWEST_PORTRAIT_PIXELS: f32 = 24.0;

/// A model with more materials, or with more sections than this where it must be cut by them, keeps to its levels.
const MOST_PIECES: usize = 256;

/// Once blobs need no more, a shell with fewer would have lost limbs.
const FEWEST_SHELL_TRIANGLES: usize = 60;

/// Two palettes of this many fit a page of any driver.
const MOST_BONES: usize = 1024;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Cut {
    /// One surface, for instances that show all of it.
    Whole,
    /// One for each of the model's sections, which knows nothing of the others and so stays right when they are hidden.
    BySection,
}

pub(crate) struct Proxies {
    /// For each far rung, if it has one.
    pub of_rungs: Vec<Option<Proxy>>,
    /// The rungs that have.
    pub rungs: Rungs,
    /// For each section, the model's material that it shows most of, with no maps and never blended.
    pub materials: Vec<Material>,
    /// The joints whose skin shows at rest. Proxies lack the rest.
    pub seen_joints: BTreeSet<JointId>,
}

pub(crate) struct Proxy {
    pub batch: Arc<Batch>,
    /// `None` if it never moves.
    pub rig: Option<Arc<Reduction>>,
}

/// The shapes of one section of the proxies.
struct Subject {
    material: MaterialId,
    stand_in: Material,
    seen_bones: BTreeSet<u32>,
    /// For each far rung.
    shapes: Vec<Option<Shape>>,
}

impl Proxies {
    /// `None` if the model has something that a proxy cannot show.
    pub async fn new(asset: &Asset, reductions: &Reductions, size: f32, cut: Cut) -> Option<Self> {
        let rest = RestPose::new(asset);
        let sections: Vec<SectionRef> = rest.sections().collect();
        let groups = sections.chunks(if cut == Cut::Whole { usize::MAX } else { 1 });
        let can_fold = asset.batches.iter().all(|batch| batch.topology() == Topology::Triangles)
            && asset.sections().all(|section| can_fold(&asset.materials[section.material.index()]));
        if !can_fold || groups.len().max(asset.materials.len()) > MOST_PIECES {
            return None;
        }

        let mut subjects = Vec::new();
        for group in groups {
            subjects.push(Subject::new(&rest, group, reductions, size).await?);
        }
        let mut of_rungs = Vec::new();
        for rung in Rung::far() {
            pause().await;
            of_rungs.push(Proxy::new(asset, reductions, &subjects, rung, cut));
        }
        let rungs =
            Rung::far().zip(&of_rungs).filter(|(_, proxy)| proxy.is_some()).map(|(rung, _)| rung.bit()).sum();
        let seen_bones = subjects.iter().flat_map(|subject| &subject.seen_bones);
        let seen_joints = seen_bones.map(|&bone| asset.bones[bone as usize].joint).collect();
        let materials = subjects.into_iter().map(|subject| subject.stand_in).collect();
        (!sections.is_empty()).then_some(Self { of_rungs, rungs, materials, seen_joints })
    }
}

impl Proxy {
    fn new(
        asset: &Asset,
        reductions: &Reductions,
        subjects: &[Subject],
        rung: Rung,
        cut: Cut,
    ) -> Option<Self> {
        let shapes = subjects
            .iter()
            .map(|subject| subject.shapes[rung.far_index()].as_ref())
            .collect::<Option<Vec<_>>>()?;
        let folding = &reductions.of_rungs[rung.far_index()];
        let used = BTreeSet::from_iter(
            shapes.iter().flat_map(|shape| shape.weights(folding)).flatten().map(|(joint, _)| joint),
        );
        let used = Some(Vec::from_iter(used)).filter(|used| used.len() <= MOST_BONES)?;
        let rig = used.iter().any(Option::is_some).then(|| reductions.rig(asset, rung, &used));
        // The bone that never moves sorts first, and is the last of the palette.
        let moving = &used[used.partition_point(Option::is_none)..];
        let slot_of = |joint| moving.binary_search(&joint).unwrap_or(moving.len()) as u32;

        let mut pieces = Vec::new();
        let mut shares = Vec::new();
        for ((subject, shape), section) in subjects.iter().zip(shapes).zip(asset.sections()) {
            let materials = cut.materials(asset, subject.material).map(|index| MaterialId(index as u32));
            shares.extend(
                shape
                    .paints
                    .iter()
                    .flat_map(|paint| materials.clone().map(|material| paint.share_of(material))),
            );
            let mut mesh = shape.to_mesh();
            for weights in shape.weights(folding).filter(|_| rig.is_some()) {
                mesh.influences.push(weights.into_iter().map(|(joint, weight)| (slot_of(joint), weight)));
            }
            pieces.push(Piece::new(section.part, subject.material, mesh, Vec::new(), Vec::new()));
        }
        Some(Self {
            batch: Arc::new(Batch::new(pieces, VertexFormat::Compact, false).with_material_shares(shares)),
            rig,
        })
    }
}

impl Cut {
    /// The materials of which each vertex of a section knows its share.
    pub(crate) fn materials(self, asset: &Asset, of_section: MaterialId) -> std::ops::Range<usize> {
        match self {
            Self::Whole => 0..asset.materials.len(),
            Self::BySection => of_section.index()..of_section.index() + 1,
        }
    }
}

impl Subject {
    async fn new(
        rest: &RestPose<'_>,
        sections: &[SectionRef<'_>],
        reductions: &Reductions,
        size: f32,
    ) -> Option<Self> {
        let surface = Surface::new(rest, sections);
        let own_size = Aabb::from_points(surface.positions.iter().copied()).diagonal();
        let pixels = (PORTRAIT_PIXELS * own_size / size).clamp(FEWEST_PORTRAIT_PIXELS, PORTRAIT_PIXELS);
        let mut portrait = Portrait::new(&surface, &rest.asset.materials, pixels as usize).await?;

        let mut shells = Shells::new(&surface, &portrait, &rest.bone_origins);
        let mut shape = portrait.samples.is_empty().then(Shape::default);
        let mut shapes = Vec::new();
        for (rung, folding) in Rung::far().zip(&reductions.of_rungs) {
            let error = size * rung.share();
            let most = |shape: &Option<Shape>| shape.as_ref().map_or(usize::MAX, Shape::triangle_count);
            pause().await;
            let coarser = blobs(&surface, &mut portrait, folding, error, most(&shape));
            if coarser.as_ref().is_some_and(|blobs| blobs.triangle_count() <= FEWEST_SHELL_TRIANGLES) {
                shells = None;
            }
            shape = coarser.or(shape);
            pause().await;
            shape =
                shells.as_mut().and_then(|shells| shells.step(&mut portrait, error, most(&shape))).or(shape);
            shapes.push(shape.clone());
        }

        let mut shown = BTreeMap::from([(sections[0].section.material, 0)]);
        for sample in &portrait.samples {
            *shown.entry(sample.material).or_default() += 1;
        }
        let (material, _) = shown.into_iter().max_by_key(|&(_, count)| count)?;
        let influences =
            portrait.samples.iter().flat_map(|sample| surface.influences[sample.vertex as usize]);
        Some(Self {
            material,
            seen_bones: influences.map(|influence| influence.bone).collect(),
            stand_in: stand_in(&rest.asset.materials[material.index()], &portrait),
            shapes,
        })
    }
}

/// Nothing is known of what a host's own shader or texture shows.
fn can_fold(material: &Material) -> bool {
    material.shader.is_none() && !material.textures().any(|map| matches!(*map.image.data, ImageData::Gl(_)))
}

fn stand_in(material: &Material, portrait: &Portrait) -> Material {
    let mut plain = Material {
        // A proxy's mask is a dither by its vertices' alpha.
        alpha_mode: if portrait.see_through_count > 0 { AlphaMode::Mask(0.0) } else { AlphaMode::Opaque },
        double_sided: portrait.shows_backs,
        tracks: Default::default(),
        ..material.clone()
    };
    for map in plain.slots_mut() {
        *map = None;
    }
    if let Some(toon) = &mut plain.toon {
        toon.outline = Default::default();
        toon.rim_color = glam::Vec3::ZERO;
        toon.uv_scroll = glam::Vec2::ZERO;
        toon.uv_spin = 0.0;
    }
    plain
}
