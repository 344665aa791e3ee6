//! Shows one model, with what it takes to see why it looks wrong.

mod avatar;
#[path = "../common/mod.rs"]
mod common;
mod file_dialog;
mod flags;
mod framing;
mod ground;
mod inventory;
mod joints;
mod loading;
mod look;
mod marker;
mod opener;
mod panel;
mod picture;
mod pointer;
mod session;
mod source;
mod strokes;
mod travel;
mod viewer;
mod widgets;

use anyhow::Result;
use common::{character, runner};
use flags::Flags;
use loading::Loading;
use rigl::ModelBuilder;
use session::Session;
use std::process::ExitCode;
use std::time::Duration;
use viewer::Viewer;

/// The window opens without a model that takes longer than this to load, and shows its progress.
const FIRST_LOAD_TIMEOUT: Duration = Duration::from_millis(300);

fn main() -> ExitCode {
    runner::main(run)
}

fn run(flags: Flags) -> Result<()> {
    let (session, first_load) = first_session(&flags)?;
    let canvas_flags = flags.canvas.without_time();
    runner::run("rigl viewer", &canvas_flags, |canvas| Viewer::new(canvas, flags, session, first_load))
}

/// The session to start with. If its model is slow to load, it is empty and comes with the unfinished load.
fn first_session(flags: &Flags) -> Result<(Session, Option<Loading>)> {
    let Some(path) = &flags.model else {
        let model = character::build(flags.load.options().build)?;
        return Ok((Session::from_flags(&model, flags)?, None));
    };

    let loading = Loading::start(path.clone(), flags.load.options());
    let timeout = if flags.canvas.screenshot.is_some() { Duration::MAX } else { FIRST_LOAD_TIMEOUT };
    match loading.wait(timeout) {
        Some(loaded) => Ok((Session::from_flags(&loaded?, flags)?, None)),
        None => {
            let empty = ModelBuilder::new().build();
            Ok((Session::new(&empty, flags.source())?, Some(loading)))
        }
    }
}
