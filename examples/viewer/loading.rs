//! Loads a model off the main thread.

use crate::common::model_flags::load_or_build;
use crate::source::Source;
use anyhow::{Result, anyhow};
use rigl::{LoadOptions, LoadProgress, Model};
use std::path::PathBuf;
use std::sync::mpsc::{Receiver, RecvTimeoutError, channel};
use std::time::Duration;

pub struct Loading {
    pub path: PathBuf,
    pub progress: LoadProgress,
    outcome: Receiver<Result<Model>>,
}

impl Loading {
    pub fn start(path: PathBuf, options: LoadOptions) -> Self {
        let progress = options.progress.clone();
        Self::spawn(path.clone(), progress, move || Ok(Model::load_with(path, &options)?))
    }

    /// Loads a model as it was loaded before, with its clips.
    pub fn again(source: Source) -> Self {
        let path = source.path.clone().or(source.flags.clips.clone()).unwrap_or_default();
        let options = source.flags.options();
        Self::spawn(path, options.progress.clone(), move || {
            let path = source.path.as_deref();
            source.flags.adapt(load_or_build(path, &options)?, path)
        })
    }

    fn spawn(
        path: PathBuf,
        progress: LoadProgress,
        load: impl FnOnce() -> Result<Model> + Send + 'static,
    ) -> Self {
        let (sender, outcome) = channel();
        // Sending fails only if another file has been asked for meanwhile.
        std::thread::spawn(move || sender.send(load()).ok());
        Self { path, progress, outcome }
    }

    /// The outcome, if it is ready.
    pub fn poll(&self) -> Option<Result<Model>> {
        self.wait(Duration::ZERO)
    }

    /// The outcome, if it comes within `timeout`.
    pub fn wait(&self, timeout: Duration) -> Option<Result<Model>> {
        match self.outcome.recv_timeout(timeout) {
            Ok(loaded) => Some(loaded),
            Err(RecvTimeoutError::Timeout) => None,
            Err(RecvTimeoutError::Disconnected) => {
                Some(Err(anyhow!("{}: the loader panicked", self.path.display())))
            }
        }
    }
}
