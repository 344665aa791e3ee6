//! Loads a model off the main thread.

use anyhow::{Result, anyhow};
use rigl::{LoadOptions, LoadProgress, Model};
use std::path::PathBuf;
use std::thread::JoinHandle;

pub struct Loading {
    pub path: PathBuf,
    pub progress: LoadProgress,
    thread: JoinHandle<rigl::Result<Model>>,
}

impl Loading {
    pub fn start(path: PathBuf, options: LoadOptions) -> Self {
        let (progress, file) = (options.progress.clone(), path.clone());
        Self { path, progress, thread: std::thread::spawn(move || Model::load_with(file, &options)) }
    }

    pub fn is_done(&self) -> bool {
        self.thread.is_finished()
    }

    pub fn finish(self) -> Result<(PathBuf, Model)> {
        let model =
            self.thread.join().map_err(|_| anyhow!("{}: the loader panicked", self.path.display()))??;
        Ok((self.path, model))
    }
}
