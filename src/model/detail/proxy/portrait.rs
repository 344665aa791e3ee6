//! What is seen of a surface from all round, pixel by pixel.

use super::look::{Look, alpha_at};
use super::surface::Surface;
use crate::handle::MaterialId;
use crate::mesh::{Hit, Lens};
use crate::model::material::{AlphaMode, Material};
use crate::pauses::pause;
use foldhash::fast::FixedState;
use glam::Vec3;
use std::hash::BuildHasher;

const VIEW_COUNT: usize = 16;

/// Less of the silhouette than this may be see-through, or back faces, and is then not worth drawing as such.
const NOTICEABLE_SHARE: f32 = 0.03;

/// Marks a pixel whose only surfaces were cut out or blended away.
const SEE_THROUGH: u32 = u32::MAX - 1;
const EMPTY: u32 = u32::MAX;

pub(super) struct Portrait {
    pub lens: Lens,
    pub samples: Vec<Sample>,
    /// For each pixel of each view, its sample or a mark.
    pixels: Vec<u32>,
    /// How many pixels are see-through, or 0 if they are few.
    pub see_through_count: usize,
    pub shows_backs: bool,
    /// For each triangle.
    pub is_seen: Vec<bool>,
}

pub(super) struct Sample {
    pub position: Vec3,
    /// The nearest vertex.
    pub vertex: u32,
    pub material: MaterialId,
    pub look: Look,
    /// Whether it may have been seen through another surface.
    pub is_veiled: bool,
}

pub(super) enum Pixel<'a> {
    Solid(&'a Sample),
    SeeThrough,
    Empty,
}

impl Portrait {
    /// `None` if the surface cannot be drawn.
    pub async fn new(surface: &Surface<'_>, materials: &[Material], pixels_across: usize) -> Option<Self> {
        let mut lens = Lens::new(&surface.positions, &surface.indices, pixels_across, VIEW_COUNT)?;
        let mut pixels = vec![EMPTY; VIEW_COUNT * lens.pixel_count()];
        let mut samples = Vec::new();
        let mut is_seen = vec![false; surface.indices.len() / 3];
        let mut back_count = 0;

        for (view, pixels) in pixels.chunks_mut(lens.pixel_count()).enumerate() {
            pause().await;
            let to_camera = lens.to_camera(view);
            let keeps = |hit: &Hit| {
                let material = &materials[surface.material(hit).index()];
                if hit.is_back && (!material.double_sided || surface.is_hull(hit)) {
                    return false;
                }
                let is_solid = is_solid(surface, hit, material, view);
                if !is_solid && !surface.is_hull(hit) {
                    pixels[hit.pixel as usize] = SEE_THROUGH;
                }
                is_solid
            };
            for hit in lens.shoot(view, &surface.positions, &surface.indices, keeps) {
                let material = surface.material(hit);
                let mark = std::mem::replace(&mut pixels[hit.pixel as usize], samples.len() as u32);
                is_seen[hit.triangle as usize] = true;
                back_count += usize::from(hit.is_back);
                samples.push(Sample {
                    position: surface.at(&surface.positions, hit),
                    vertex: surface.corners(hit)[hit.weights.max_position()] as u32,
                    material,
                    look: Look::at(surface, hit, &materials[material.index()], to_camera),
                    is_veiled: mark == SEE_THROUGH,
                });
            }
        }

        let is_noticeable = |count: &usize| *count as f32 > NOTICEABLE_SHARE * samples.len() as f32;
        let see_through_count = Some(pixels.iter().filter(|&&pixel| pixel == SEE_THROUGH).count())
            .filter(is_noticeable)
            .unwrap_or(0);
        let shows_backs = is_noticeable(&(4 * back_count));
        Some(Self { lens, samples, pixels, see_through_count, shows_backs, is_seen })
    }

    /// Calls `visit` for each pixel that some triangles cover, with what the portrait has there.
    pub fn project(&mut self, positions: &[Vec3], indices: &[u32], mut visit: impl FnMut(&Hit, Pixel)) {
        let shows_backs = self.shows_backs;
        for (view, pixels) in self.pixels.chunks(self.lens.pixel_count()).enumerate() {
            for hit in self.lens.shoot(view, positions, indices, |hit| shows_backs || !hit.is_back) {
                let pixel = match pixels[hit.pixel as usize] {
                    SEE_THROUGH if self.see_through_count > 0 => Pixel::SeeThrough,
                    SEE_THROUGH | EMPTY => Pixel::Empty,
                    sample => Pixel::Solid(&self.samples[sample as usize]),
                };
                visit(hit, pixel);
            }
        }
    }
}

/// A blended surface is solid in a share of its pixels that equals its alpha, so the mean of the samples is its blend.
fn is_solid(surface: &Surface, hit: &Hit, material: &Material, view: usize) -> bool {
    let chance = || FixedState::default().hash_one((view as u32, hit.pixel, hit.triangle)) as u16;
    match material.alpha_mode {
        AlphaMode::Opaque => true,
        AlphaMode::Mask(cutoff) => alpha_at(surface, hit, material) >= cutoff,
        AlphaMode::Blend => alpha_at(surface, hit, material) * 65_536.0 > f32::from(chance()),
    }
}
