//! Times the parts of rigl, each against its alternative in the same run.

#[path = "../common/mod.rs"]
mod common;
mod drawing;
mod harness;
mod loading;
mod posing;
mod sampling;
mod scenes;

use anyhow::Result;
use common::canvas::ContextFlags;
use common::runner;
use harness::Harness;
use std::path::PathBuf;
use std::process::ExitCode;

/// Prints a Markdown table of timings. Each is the fastest of several runs.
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
    #[command(flatten)]
    context: ContextFlags,
}

fn main() -> ExitCode {
    runner::main(run)
}

fn run(flags: Flags) -> Result<()> {
    let harness = Harness::new(flags.model, flags.clips, flags.count, flags.context)?;
    harness::print_header();
    loading::print_rows(&harness)?;
    sampling::print_rows()?;
    posing::print_rows(&harness)?;
    drawing::print_rows(&harness)
}
