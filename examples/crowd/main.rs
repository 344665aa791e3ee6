//! A grid of characters, each at its own time and speed: looping one clip, or as busy as in a game.

mod bench;
#[path = "../common/mod.rs"]
mod common;
mod crowd;
mod flags;
mod game;
mod grid;

use anyhow::{Result, ensure};
use common::canvas::Canvas;
use common::runner;
use crowd::Crowd;
use flags::{Flags, SceneChoice};
use std::process::ExitCode;

fn main() -> ExitCode {
    runner::main(run)
}

fn run(flags: Flags) -> Result<()> {
    ensure!(
        !(flags.frozen && flags.scene == SceneChoice::Game),
        "--static cannot be used with --scene game, whose characters all move"
    );

    let path = flags.model.as_deref();
    let model = flags.load.load(path)?;
    let chosen_clip = flags.load.find_clip(&model, path)?;

    let create = |canvas: &Canvas| Crowd::new(canvas, &flags, &model, chosen_clip);
    if flags.bench { bench::run(&flags, create) } else { runner::run("rigl crowd", &flags.canvas, create) }
}
