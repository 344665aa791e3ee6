//! The budget of error that a view allows, and how an instance shares it between its animation and its mesh.

use crate::bounds::Sphere;
use crate::error::Result;
use crate::model::Levels;
use crate::scene::Scene;
use crate::spare_memory::shrink_if_sparse;
use fearless_simd::f32x8;
use fearless_simd::prelude::*;
use glam::Vec3;

/// Beside and behind the camera, where depth means nothing, this share of the distance stands in for it.
const SIDE_DEPTH: f32 = 0.5;
/// Slowly updated instances are spread over this many turns.
const TURNS: usize = 16;
/// The mesh keeps at least this share of the budget, until it is within one level of its coarsest.
const MESH_SHARE: f32 = 0.875;
/// A coarser level is taken only once its error is this share of what is allowed.
const HYSTERESIS: f32 = 0.85;

/// How a view trades detail for speed, in meshes and in animation. Give a shadow view the camera's, and both draw
/// the same triangles in the same poses.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Lod {
    eye: Vec3,
    /// `None` for an orthographic camera.
    forward: Option<Vec3>,
    /// At a depth of 1.
    pixels_per_unit: f32,
    /// In pixels.
    error: f32,
    pub(crate) slow_updates: Option<SlowUpdates>,
}

/// Instances under `pixels` across are posed once in `seconds`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct SlowUpdates {
    pub pixels: f32,
    seconds: f32,
}

impl SlowUpdates {
    /// Whether the instance at `slot` has its next turn between two scene times.
    pub fn has_turn_between(&self, slot: usize, earlier: f64, now: f64) -> bool {
        let stagger = (slot % TURNS) as f64 / TURNS as f64;
        let turns_until = |time: f64| (time / f64::from(self.seconds) + stagger).floor();
        turns_until(earlier) != turns_until(now)
    }
}

impl Lod {
    pub(super) fn from_camera(eye: Vec3, forward: Option<Vec3>, pixels_per_unit: f32, error: f32) -> Self {
        Self { eye, forward, pixels_per_unit, error, slow_updates: None }
    }

    /// Also poses instances under `pixels` across only once in `seconds`, in turns; 0 seconds is
    /// every frame. Asking an instance for its pose still gives the exact one. Instances whose joints
    /// follow one clip are left exact, since that is cheaper than keeping their poses, and so are carriers,
    /// instances in the skin cache, and those whose animation the budget of error has thinned already.
    #[must_use]
    pub fn with_slow_updates(self, pixels: f32, seconds: f32) -> Self {
        Self { slow_updates: (seconds > 0.0).then_some(SlowUpdates { pixels, seconds }), ..self }
    }

    /// The most pixels that one world unit covers anywhere in a sphere.
    pub(crate) fn magnification(&self, sphere: Sphere) -> f32 {
        let offset = sphere.center - self.eye;
        let nearest_depth =
            |forward: Vec3| offset.dot(forward).max(SIDE_DEPTH * offset.length()) - sphere.radius;
        self.pixels_per_unit / self.forward.map_or(1.0, nearest_depth).max(0.0)
    }

    /// For eight spheres, the error in world units that stays within the budget anywhere in each: the budget
    /// divided by the [`magnification`](Self::magnification).
    #[inline(always)]
    pub(super) fn allowed_errors<S: Simd>(&self, [x, y, z]: [f32x8<S>; 3], radius: f32x8<S>) -> f32x8<S> {
        let at_unit_depth = self.error / self.pixels_per_unit;
        let Some(forward) = self.forward else { return f32x8::splat(x.simd, at_unit_depth) };
        let [x, y, z] = [x - self.eye.x, y - self.eye.y, z - self.eye.z];
        let depth = x.mul_add(forward.x, y.mul_add(forward.y, z * forward.z));
        let distance = x.mul_add(x, y.mul_add(y, z * z)).sqrt();
        (depth.max(distance * SIDE_DEPTH) - radius).max(0.0) * at_unit_depth
    }
}

/// How a far instance's animation is made cheaper.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) enum Shortcut {
    /// It is posed exactly.
    #[default]
    None,
    /// It shows a frame from its clip's table.
    Table,
    /// It mixes frames from two tables.
    BlendedTables,
    /// It is posed with the joints of this reduction of its rig.
    Reduced(u8),
}

impl Shortcut {
    #[inline]
    pub fn uses_tables(self) -> bool {
        matches!(self, Self::Table | Self::BlendedTables)
    }
}

/// A shortcut, and how far it may put a vertex from its exact place in model space.
#[derive(Clone, Copy, Default)]
pub(crate) struct ChosenShortcut {
    pub shortcut: Shortcut,
    pub error: f32,
}

/// The choice needs something that only [`Shortcuts::prepare`] may make.
pub(crate) struct Unprepared;

/// What a renderer can do for far instances.
pub(crate) trait Shortcuts: Sync {
    /// A chooser for one job.
    fn chooser(&self) -> impl ShortcutChooser;

    /// Makes what a chooser lacks for an instance that has caught up with the clock, or gives up on it.
    fn prepare(&mut self, scene: &Scene, slot: usize);
}

pub(crate) trait ShortcutChooser {
    /// The cheapest shortcut whose error is within `budget`.
    fn choose(&mut self, scene: &Scene, slot: usize, budget: f32) -> Result<ChosenShortcut, Unprepared>;
}

/// The part of the `allowed` error that the animation may use. The mesh gets all that it leaves.
#[inline]
pub(super) fn animation_budget(levels: &Levels, allowed: f32) -> f32 {
    let second_coarsest = levels.errors.get(levels.errors.len().saturating_sub(2)).copied().unwrap_or(0.0);
    allowed - second_coarsest.min(MESH_SHARE * allowed)
}

/// The levels at which one renderer has drawn each slot of a scene.
#[derive(Default)]
pub(crate) struct LevelHistory {
    slots: Vec<RecentLevels>,
    frame: u32,
}

/// Several frames are kept, since each of several views may have its own level, and its own frames.
#[derive(Clone, Copy, Default)]
struct RecentLevels {
    /// The frame that `latest` belongs to.
    frame: u32,
    /// A bit for each level that was drawn in that frame.
    latest: u16,
    /// The levels of the frames in which it was drawn before, from the newest on.
    earlier: [u16; 5],
}

impl LevelHistory {
    pub fn begin_frame(&mut self) {
        self.frame = self.frame.wrapping_add(1);
    }

    /// Forgets the slots that are gone.
    pub fn truncate(&mut self, slot_count: usize) {
        self.slots.truncate(slot_count);
        shrink_if_sparse(&mut self.slots);
    }

    /// Covers `slot_count` slots, in parts of `part_length` for jobs to share.
    pub(super) fn parts(
        &mut self,
        slot_count: usize,
        part_length: usize,
    ) -> impl Iterator<Item = HistoryPart<'_>> {
        if slot_count > 0 {
            self.slots.resize(slot_count, RecentLevels::default());
        }
        let frame = self.frame;
        self.slots.chunks_mut(part_length).enumerate().map(move |(index, slots)| HistoryPart {
            slots,
            first_slot: index * part_length,
            frame,
        })
    }
}

/// The history of some consecutive slots.
#[derive(Default)]
pub(super) struct HistoryPart<'a> {
    slots: &'a mut [RecentLevels],
    first_slot: usize,
    frame: u32,
}

impl HistoryPart<'_> {
    /// The level to draw, given the error of each level after the first. Within a frame, the same arguments
    /// always give the same.
    #[inline(always)]
    pub fn choose(&mut self, slot: usize, errors: &[f32], allowed: f32) -> u8 {
        let recent = &mut self.slots[slot - self.first_slot];
        if recent.frame != self.frame {
            let [a, b, c, d, _] = recent.earlier;
            *recent = RecentLevels { frame: self.frame, latest: 0, earlier: [recent.latest, a, b, c, d] };
        }

        // From the coarsest down, since that is where most of a large crowd is.
        let coarsest_within =
            |limit: f32| errors.iter().rposition(|&error| error <= limit).map_or(0, |index| index + 1) as u32;
        let finest = coarsest_within(allowed * HYSTERESIS);
        if finest as usize == errors.len() {
            recent.latest |= 1 << finest;
            return finest as u8;
        }
        let coarsest = coarsest_within(allowed);

        let acceptable = (2 << coarsest) - (1 << finest);
        let recently_drawn = recent.earlier.iter().find_map(|levels| (levels & acceptable).checked_ilog2());

        // With no level to stay at, an instance that comes from finer levels stops at the first that will do.
        let last_frame = recent.earlier[0];
        let comes_from_finer = last_frame != 0 && last_frame < 1 << finest;
        let level = recently_drawn.unwrap_or(if comes_from_finer { finest } else { coarsest });
        recent.latest |= 1 << level;
        level as u8
    }
}
