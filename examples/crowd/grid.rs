//! Where each character stands, and how its playback differs from its neighbours'.

use rigl::glam::{Vec3, vec3};

/// A square grid on the ground, centred on the origin and filled row by row.
pub struct Grid {
    pub count: u32,
    /// From one character to the next, in world units.
    pub spacing: f32,
    columns: u32,
}

impl Grid {
    pub fn new(count: u32, spacing: f32) -> Self {
        let columns = f64::from(count).sqrt().ceil() as u32;
        Self { count, spacing, columns }
    }

    /// The length of a side, in world units.
    pub fn extent(&self) -> f32 {
        self.columns as f32 * self.spacing
    }

    pub fn position(&self, index: u32) -> Vec3 {
        let middle = (self.columns - 1) as f32 / 2.0;
        let column = (index % self.columns) as f32;
        let row = (index / self.columns) as f32;
        vec3(column - middle, 0.0, row - middle) * self.spacing
    }
}

/// A character's playback speed, from 0.5 to 1.5.
pub fn playback_speed(index: u32) -> f32 {
    0.5 + scatter(index, 0.618034)
}

/// How far through its clip a character starts, from 0 to 1.
pub fn start_fraction(index: u32) -> f32 {
    scatter(index, 0.754878)
}

/// Where a character starts in whatever else it repeats, from 0 to 1.
pub fn cycle_offset(index: u32) -> f32 {
    scatter(index, 0.414214)
}

/// A low-discrepancy sequence: an irrational `step` spreads the indices evenly from 0 to 1.
fn scatter(index: u32, step: f64) -> f32 {
    (f64::from(index) * step).fract() as f32
}
