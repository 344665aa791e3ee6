//! The springs of one instance, and how they get from one frame to the next.
//!
//! They are stepped by whoever poses the instance, so they sleep while it is out of view. A frame is always worked out
//! afresh from the one before, so queries and draws agree however often the instance is changed between them.

use super::spring_rig::SpringRig;
use crate::pose::algebra::{Rows, to_rows};
use crate::pose::rig::Rig;

use glam::{Affine3A, Mat3A, Vec3, Vec3A};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};

/// A longer gap between two poses counts as a jump, and is cut to this many steps.
const MOST_STEPS: f64 = 12.0;
/// A frame that is within this share of a step from one counts as on it.
const TOLERANCE: f64 = 1e-3;
/// VRM's numbers are made for steps of this many seconds.
pub(in crate::pose) const STEP_SECONDS: f64 = 1.0 / 60.0;

/// All long steps are alike, and an absurd one would leave the clock too coarse for small ones.
const LONGEST_STEP: f64 = 60.0;

#[derive(Default)]
pub(crate) struct Springs {
    /// The seconds that have passed, in either direction.
    pub time: f64,
    /// The number of the scene's step, which tells moments apart while time stands still.
    pub scene_step: u32,
    /// In world space.
    pub wind: Vec3,
    /// Counts the host's calls of `reset_motion`.
    pub jumps: u32,
    /// Takes the place of the model's, while some of those hang from hidden garments.
    pub worn: Option<Arc<SpringRig>>,
    /// Posing jobs share the scene, and no two of them have the same instance.
    simulation: Mutex<Simulation>,
}

#[derive(Default)]
pub(crate) struct Simulation {
    pub rig: Weak<SpringRig>,
    pub earlier: SpringMoment,
    pub latest: SpringMoment,
    /// Whether a query has worked out the latest moment for the instance as it is. A batch then leaves that alone, since its last
    /// bits depend on who else is drawn.
    pub is_queried: bool,
}

/// The springs at the time of one pose. It has no rows before the first.
#[derive(Default)]
pub(crate) struct SpringMoment {
    pub time: f64,
    /// The steps, less than one, that have passed since the tails last moved.
    pub phase: f64,
    pub scene_step: u32,
    pub jumps: u32,
    pub world: Affine3A,
    /// In the model space of the moment.
    pub rows: Vec<[f32; 4]>,
}

/// Who steps springs.
#[derive(Clone, Copy, PartialEq)]
pub(in crate::pose) enum Asker {
    Query,
    Batch,
}

/// The way from the earlier moment to the latest. Times are in steps.
#[derive(Clone, Copy)]
pub(in crate::pose) struct Passage {
    length: f32,
    /// The earlier moment's phase.
    phase: f32,
    pub whole_steps: u32,
    /// With a partial one after those, unless the latest moment lies on a whole one.
    pub step_count: u32,
    /// The latest moment's phase.
    pub remainder: f32,
    /// From the earlier model space to the latest, through the world.
    pub through_world: Rows,
    /// An anchor that moves this far has jumped.
    pub longest_move: f32,
    /// Takes pulls from the world to model space at their strength, and has the wind there as its translation.
    pub forces: Rows,
}

impl Passage {
    /// For a lane that has no springs.
    pub const NONE: Self = Self {
        length: 1.0,
        phase: 0.0,
        whole_steps: 0,
        step_count: 0,
        remainder: 0.0,
        through_world: [[0.0; 4]; 3],
        longest_move: 0.0,
        forces: [[0.0; 4]; 3],
    };

    /// How much of the way a whole step lies at. They count from 1.
    #[inline]
    pub fn progress(&self, step: u32) -> f32 {
        ((step as f32 - self.phase) / self.length).min(1.0)
    }
}

impl SpringMoment {
    fn copy_from(&mut self, source: &Self) {
        let mut rows = std::mem::take(&mut self.rows);
        rows.clone_from(&source.rows);
        *self = Self { rows, ..*source };
    }
}

impl Springs {
    pub fn simulation(&self) -> MutexGuard<'_, Simulation> {
        self.simulation.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn simulation_mut(&mut self) -> &mut Simulation {
        self.simulation.get_mut().unwrap_or_else(PoisonError::into_inner)
    }

    /// The springs that swing: the model's, or those that are worn.
    pub fn rig<'a>(&'a self, rig: &Rig<'a>) -> &'a Arc<SpringRig> {
        self.worn.as_ref().unwrap_or(&rig.drivers.springs)
    }

    #[inline]
    pub fn time_after(&self, seconds: f64) -> f64 {
        // Whole ticks add up exactly, so the time between two moments does not depend on when the springs began.
        const TICKS_PER_SECOND: f64 = (1_u64 << 32) as f64;
        self.time + (seconds.abs().min(LONGEST_STEP) * TICKS_PER_SECOND) as i64 as f64 / TICKS_PER_SECOND
    }

    /// Takes back time that has not been simulated yet.
    pub fn take_back(&mut self, seconds: f64) {
        self.time = (self.time - seconds).max(self.simulation_mut().latest.time);
    }

    /// Starts afresh, in the memory that it has.
    pub fn clear(&mut self) {
        (self.time, self.wind, self.jumps) = Default::default();
        let simulation = self.simulation_mut();
        simulation.is_queried = false;
        for moment in [&mut simulation.earlier, &mut simulation.latest] {
            moment.copy_from(&SpringMoment::default());
        }
    }

    /// Becomes a copy of `source`, in the memory that it has.
    pub fn copy_from(&mut self, source: &Self) {
        self.time = source.time;
        self.scene_step = source.scene_step;
        self.wind = source.wind;
        self.jumps = source.jumps;
        self.worn.clone_from(&source.worn);
        let mut own = self.simulation();
        let source = source.simulation();
        own.rig.clone_from(&source.rig);
        own.is_queried = source.is_queried;
        own.earlier.copy_from(&source.earlier);
        own.latest.copy_from(&source.latest);
    }

    /// Starts on the pose of the present moment, and gives the `rows` of the one before.
    pub(in crate::pose) fn begin(
        &self,
        rig: &Arc<SpringRig>,
        world: &Affine3A,
        rows: &mut [[f32; 4]],
    ) -> Passage {
        let mut simulation = self.simulation();
        if simulation.rig.as_ptr() != Arc::as_ptr(rig) {
            *simulation = Simulation { rig: Arc::downgrade(rig), ..Simulation::default() };
        }
        let Simulation { earlier, latest, is_queried, .. } = &mut *simulation;
        if (latest.time, latest.scene_step) != (self.time, self.scene_step) {
            std::mem::swap(earlier, latest);
            *is_queried = false;
        }
        *is_queried &= latest.world == *world;
        if earlier.rows.len() == rows.len() {
            rows.copy_from_slice(&earlier.rows);
        } else {
            rows.fill([f32::NAN; 4]);
        }

        let elapsed = if earlier.rows.is_empty() { 0.0 } else { (self.time - earlier.time) / STEP_SECONDS };
        let length = elapsed.min(MOST_STEPS);
        let whole_steps = (earlier.phase + length + TOLERANCE).floor();
        (latest.time, latest.phase, latest.world) = (self.time, earlier.phase + length - whole_steps, *world);
        (latest.scene_step, latest.jumps) = (self.scene_step, self.jumps);
        let whole_steps = if earlier.rows.is_empty() { 0 } else { whole_steps as u32 };

        // The translations are subtracted first, which keeps their precision far from the origin.
        let to_model = world.matrix3.inverse();
        let translation = to_model * (earlier.world.translation - world.translation);
        let earlier_axes = with_scale_of(&earlier.world.matrix3, &world.matrix3);
        let has_flipped = earlier_axes.determinant() * world.matrix3.determinant() < 0.0;
        let is_jump =
            elapsed == 0.0 || elapsed > MOST_STEPS + TOLERANCE || earlier.jumps != self.jumps || has_flipped;
        let forces = to_model * world.matrix3.x_axis.length();
        Passage {
            length: length as f32,
            phase: earlier.phase as f32,
            whole_steps,
            step_count: whole_steps + u32::from(latest.phase > TOLERANCE || whole_steps == 0),
            remainder: latest.phase.max(0.0) as f32,
            through_world: to_rows(&Affine3A { matrix3: to_model * earlier_axes, translation }),
            longest_move: if is_jump { 0.0 } else { rig.longest_stride * length.max(1.0) as f32 },
            forces: to_rows(&Affine3A { matrix3: forces, translation: forces * Vec3A::from(self.wind) }),
        }
    }

    /// Keeps the rows of the moment that was begun.
    pub(in crate::pose) fn finish(&self, rows: &[[f32; 4]], asker: Asker) {
        let mut simulation = self.simulation();
        if asker == Asker::Query || !simulation.is_queried {
            rows.clone_into(&mut simulation.latest.rows);
        }
        simulation.is_queried |= asker == Asker::Query;
    }
}

/// `axes` at the lengths of `scaled`. Springs grow and shrink with their instance, and do not feel that as motion.
fn with_scale_of(axes: &Mat3A, scaled: &Mat3A) -> Mat3A {
    let axis = |index: usize| axes.col(index) * (scaled.col(index).length() / axes.col(index).length());
    Mat3A::from_cols(axis(0), axis(1), axis(2))
}
