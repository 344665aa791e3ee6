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
        let (sender, outcome) = channel();
        let loading = Self { path: path.clone(), progress: options.progress.clone(), outcome };

        std::thread::spawn(move || {
            let loaded = Model::load_with(path, &options);
            // Sending fails only if another file has been asked for meanwhile.
            sender.send(loaded).ok();
        });
        loading
    }

    /// The outcome, if it is ready.
    pub fn poll(&self) -> Option<Result<Model>> {
        self.wait(Duration::ZERO)
    }

    /// The outcome, if it comes within `timeout`.
    pub fn wait(&self, timeout: Duration) -> Option<Result<Model>> {
        match self.outcome.recv_timeout(timeout) {
            Ok(loaded) => Some(loaded.map_err(Into::into)),
            Err(RecvTimeoutError::Timeout) => None,
            Err(RecvTimeoutError::Disconnected) => {
                Some(Err(anyhow!("{}: the loader panicked", self.path.display())))
            }
        }
    }
}
