//! A grid of characters, each at its own time and speed: looping one clip, as busy as in a game, or as an army.

mod army;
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
use rigl::Model;
use std::path::PathBuf;
use std::process::ExitCode;

fn main() -> ExitCode {
    runner::main(run)
}

fn run(flags: Flags) -> Result<()> {
    ensure!(
        !flags.frozen || flags.scene == SceneChoice::Clip,
        "--static needs --scene clip, since the characters of the others all move"
    );
    ensure!(
        flags.scene == SceneChoice::Army || (flags.models.len() <= 1 && flags.prop.is_none()),
        "several models and --prop need --scene army"
    );
    let path = flags.models.first().map(PathBuf::as_path);
    let mut models = vec![flags.load.load(path)?];
    for other in flags.models.iter().skip(1) {
        models.push(flags.load.load(Some(other))?);
    }
    let prop = flags.prop.as_ref().map(|path| Model::load_with(path, &flags.load.options())).transpose()?;
    let chosen_clip = flags.load.find_clip(&models[0], path)?;

    let create = |canvas: &Canvas| Crowd::new(canvas, &flags, &models, prop.as_ref(), chosen_clip);
    if flags.bench { bench::run(&flags, create) } else { runner::run("rigl crowd", &flags.canvas, create) }
}
