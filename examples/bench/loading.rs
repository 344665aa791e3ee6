//! Rows on loading and building models.

use crate::harness::{Harness, fastest_ms, print_row};
use crate::scenes::Sheet;
use anyhow::Result;

const RUNS: usize = 3;

pub fn print_rows(harness: &Harness) -> Result<()> {
    let with_levels = fastest_ms(RUNS, || harness.load_with(|options| options.levels_of_detail = true))?;
    let without_levels = fastest_ms(RUNS, || harness.load_with(|options| options.levels_of_detail = false))?;
    print_row("Loading with levels of detail, against without them", "ms", with_levels, without_levels);

    let million = fastest_ms(RUNS, || Sheet::plain(1000).build())?;
    let half_million = fastest_ms(RUNS, || Sheet::plain(707).build())?;
    print_row("Building 1,000,000 polygons, against 500,000", "ms", million, half_million);
    Ok(())
}
