//! Turns the files that are asked for, or that change on disk, into sessions.

use crate::common::model_flags::has_extension;
use crate::file_dialog::FileDialog;
use crate::flags::Flags;
use crate::loading::Loading;
use crate::session::Session;
use crate::source::{Source, Watch};
use anyhow::Result;
use rigl::Model;
use std::path::{Path, PathBuf};

/// What a load is for.
#[derive(Clone, Copy, PartialEq)]
enum Purpose {
    /// The file on the command line, whose failure ends the program.
    First,
    Open,
    Reload,
}

pub struct Opener {
    /// A file that was dropped, typed or chosen.
    pub requested_file: Option<PathBuf>,
    /// Whether a file gives only its clips, even if it has meshes.
    pub wants_clips_only: bool,
    pub dialog: Option<FileDialog>,
    under_way: Option<(Loading, Purpose)>,
    watch: Watch,
}

/// A session to take the place of the present one.
pub enum Opened {
    New(Session),
    /// It has the camera of the old one.
    Reloaded(Session),
}

impl Opener {
    pub fn new(session: &Session, first_load: Option<Loading>) -> Self {
        Self {
            requested_file: None,
            wants_clips_only: false,
            dialog: None,
            under_way: first_load.map(|loading| (loading, Purpose::First)),
            watch: Watch::new(&session.source),
        }
    }

    pub fn loading(&self) -> Option<&Loading> {
        self.under_way.as_ref().map(|(loading, _)| loading)
    }

    pub fn is_on_first_load(&self) -> bool {
        matches!(self.under_way, Some((_, Purpose::First)))
            && self.requested_file.is_none()
            && self.dialog.is_none()
    }

    /// Starts the loads that are due, and returns the session of one that has finished.
    pub fn poll(&mut self, session: &Session, flags: &Flags) -> Result<Option<Opened>> {
        if let Some(answer) = self.dialog.as_ref().and_then(FileDialog::poll) {
            self.dialog = None;
            self.requested_file = answer?;
        }
        if let Some(path) = self.requested_file.take() {
            if has_extension(&path, "fap") {
                return Ok(Some(self.watching(session.with_speech_of(&path)?)));
            }
            self.under_way = Some((Loading::start(path, flags.load.options()), Purpose::Open));
        }
        if self.under_way.is_none() && self.watch.take_change(&session.source) {
            self.under_way = Some((Loading::again(session.source.clone()), Purpose::Reload));
        }

        let Some((loading, purpose)) = &self.under_way else { return Ok(None) };
        let Some(loaded) = loading.poll() else { return Ok(None) };
        let path = loading.path.clone();
        let purpose = *purpose;
        self.under_way = None;

        let model = loaded?;
        let opened = match purpose {
            Purpose::First => Opened::New(Session::from_flags(&model, flags)?),
            Purpose::Open => self.watching(self.session_for(&model, &path, session, flags)?),
            Purpose::Reload => Opened::Reloaded(session.reloaded(&model)?),
        };
        Ok(Some(opened))
    }

    fn session_for(&self, model: &Model, path: &Path, session: &Session, flags: &Flags) -> Result<Session> {
        let is_clip_file = model.batches().len() == 0 && !model.clips().is_empty();
        let has_character = session.model.batches().len() > 0;
        if has_character && (is_clip_file || self.wants_clips_only) {
            session.with_clips_of(model, path)
        } else {
            Session::new(model, Source::opened(path, &flags.load))
        }
    }

    fn watching(&mut self, session: Session) -> Opened {
        self.watch = Watch::new(&session.source);
        Opened::New(session)
    }
}
