//! Measures posed characters and times.

use rigl::{Aabb, Instance, Result};
use std::time::Duration;

/// The exact model-space box of the current pose. This deforms every vertex on the CPU.
pub fn exact_bounds(instance: &mut Instance) -> Result<Aabb> {
    let batches = instance.deformed()?;
    let positions = batches.iter().flat_map(|batch| &batch.positions);
    Ok(Aabb::from_points(positions.copied()))
}

pub fn milliseconds(duration: Duration) -> f64 {
    duration.as_secs_f64() * 1e3
}
