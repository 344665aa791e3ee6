//! Times the parts of rigl, each against its alternative in the same run.

mod c_host;
#[path = "../common/mod.rs"]
mod common;
mod drawing;
mod far;
mod features;
mod game;
mod harness;
mod heap;
mod loading;
mod posing;
mod sampling;
mod scenes;

use anyhow::Result;
use clap::ValueEnum;
use common::canvas::ContextFlags;
use common::runner;
use harness::Harness;
use std::path::PathBuf;
use std::process::ExitCode;

/// Prints Markdown tables. Each time is the fastest of several runs.
#[derive(clap::Parser)]
#[command(name = "bench")]
struct Flags {
    /// A character with two clips or more [default: a built-in one]
    model: Option<PathBuf>,
    /// Use this file's clips, retargeted, in place of the model's own
    #[arg(long, value_name = "FILE")]
    clips: Option<PathBuf>,
    /// How many instances the drawing rows use
    #[arg(long, default_value = "100")]
    count: u32,
    /// Print only this group of rows
    #[arg(long, value_name = "GROUP")]
    only: Option<Group>,
    #[command(flatten)]
    context: ContextFlags,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Group {
    Loading,
    Sampling,
    Posing,
    /// Needs a humanoid with two clips
    Game,
    Far,
    Drawing,
    /// Needs a model file
    Features,
}

fn main() -> ExitCode {
    runner::main(run)
}

fn run(flags: Flags) -> Result<()> {
    let harness = Harness::new(flags.model, flags.clips, flags.count, flags.context)?;
    if flags.only != Some(Group::Features) {
        harness::print_header();
    }
    let groups = if flags.only.is_some() { flags.only.as_slice() } else { Group::value_variants() };
    for group in groups {
        match group {
            Group::Loading => loading::print_rows(&harness)?,
            Group::Sampling => sampling::print_rows()?,
            Group::Posing => posing::print_rows(&harness)?,
            Group::Game => game::print_rows(&harness)?,
            Group::Far => far::print_rows(&harness)?,
            Group::Features => features::print_table(&harness)?,
            Group::Drawing => drawing::print_rows(&harness)?,
        }
    }
    Ok(())
}
