//! Rows on loading and building models.

use crate::harness::{Harness, fastest_ms, print_row};
use crate::scenes::Sheet;
use anyhow::Result;
use rigl::Model;

const RUNS: usize = 3;

pub fn print_rows(harness: &Harness) -> Result<()> {
    let with_levels = fastest_ms(RUNS, || harness.load_with(|_| {}).inspect(Model::make_levels))?;
    let without_levels = fastest_ms(RUNS, || harness.load_with(|_| {}))?;
    print_row(
        "Loading and making the levels of detail, against loading alone",
        "ms",
        with_levels,
        without_levels,
    );

    let million = fastest_ms(RUNS, || Sheet::plain(1000).build())?;
    let half_million = fastest_ms(RUNS, || Sheet::plain(707).build())?;
    print_row("Building 1,000,000 polygons, against 500,000", "ms", million, half_million);
    Ok(())
}
