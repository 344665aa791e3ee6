//! A grid of characters, each at its own time and speed.

mod bench;
#[path = "../common/mod.rs"]
mod common;
mod crowd;
mod flags;
mod grid;

use anyhow::Result;
use common::canvas::Canvas;
use common::runner;
use crowd::Crowd;
use flags::Flags;
use std::process::ExitCode;

fn main() -> ExitCode {
    runner::main(run)
}

fn run(flags: Flags) -> Result<()> {
    let path = flags.model.as_deref();
    let model = flags.load.load(path)?;
    let chosen_clip = flags.load.find_clip(&model, path)?;

    let create = |canvas: &Canvas| Crowd::new(canvas, &flags, &model, chosen_clip);
    if flags.bench { bench::run(&flags, create) } else { runner::run("rigl crowd", &flags.canvas, create) }
}
