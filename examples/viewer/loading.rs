//! Loads a model off the main thread.

use anyhow::{Result, anyhow};
use rigl::{LoadOptions, LoadProgress, Model};
use std::path::PathBuf;
use std::sync::mpsc::{Receiver, RecvTimeoutError, channel};
use std::time::Duration;

pub struct Loading {
    pub path: PathBuf,
    pub progress: LoadProgress,
    outcome: Receiver<rigl::Result<Model>>,
}

impl Loading {
    pub fn start(path: PathBuf, options: LoadOptions) -> Self {
        let (progress, file, (sender, outcome)) = (options.progress.clone(), path.clone(), channel());
        // Sending fails only if another file has been asked for meanwhile.
        std::thread::spawn(move || _ = sender.send(Model::load_with(file, &options)));
        Self { path, progress, outcome }
    }

    /// The outcome, if it comes within `patience`.
    pub fn wait(&self, patience: Duration) -> Option<Result<Model>> {
        match self.outcome.recv_timeout(patience) {
            Ok(loaded) => Some(loaded.map_err(Into::into)),
            Err(RecvTimeoutError::Timeout) => None,
            Err(RecvTimeoutError::Disconnected) => {
                Some(Err(anyhow!("{}: the loader panicked", self.path.display())))
            }
        }
    }
}
