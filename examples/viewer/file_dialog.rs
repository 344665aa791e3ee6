//! The system's dialog for opening a file. The viewer goes on drawing while it is open.

use anyhow::{Result, ensure};
use std::path::{Path, PathBuf};
use std::sync::mpsc::{Receiver, channel};
use std::time::{Duration, Instant};

/// A dialog that could not open looks like a cancelled one, but nobody cancels as fast as this.
const QUICKEST_CANCEL: Duration = Duration::from_millis(200);

struct Answer {
    chosen: Option<PathBuf>,
    took: Duration,
}

pub struct FileDialog {
    answer: Receiver<Answer>,
}

impl FileDialog {
    /// It starts in the folder of `beside`.
    pub fn open(beside: Option<&Path>) -> Self {
        let folder = std::path::absolute(beside.unwrap_or(Path::new("model"))).ok();
        let choice = choose_file(folder.as_deref().and_then(Path::parent));
        let opened = Instant::now();
        let (sender, answer) = channel();
        std::thread::spawn(move || {
            let chosen = pollster::block_on(choice);
            // Sending fails only if the viewer has quit.
            sender.send(Answer { chosen, took: opened.elapsed() }).ok();
        });
        Self { answer }
    }

    /// `None` while the dialog is open. A cancelled dialog gives no path.
    pub fn poll(&self) -> Option<Result<Option<PathBuf>>> {
        self.answer.try_recv().ok().map(Answer::into_path)
    }
}

impl Answer {
    fn into_path(self) -> Result<Option<PathBuf>> {
        ensure!(
            self.chosen.is_some() || self.took > QUICKEST_CANCEL,
            "no file dialog could be opened. On Linux it needs xdg-desktop-portal or zenity; you can also drop a file or type its path"
        );
        Ok(self.chosen)
    }
}

#[cfg(not(target_os = "android"))]
fn choose_file(folder: Option<&Path>) -> impl Future<Output = Option<PathBuf>> + Send + use<> {
    const EXTENSIONS: [&str; 16] = [
        "glb", "gltf", "vrm", "vrma", "fbx", "obj", "bvh", "wrl", "wrz", "vrml", "x3d", "x3dv", "x3dz",
        "x3dvz", "fdp", "fap",
    ];

    let patterns: Vec<String> =
        EXTENSIONS.iter().flat_map(|&lower| [lower.into(), lower.to_uppercase()]).collect();
    let mut dialog = rfd::AsyncFileDialog::new()
        .set_title("Open a model or a clip")
        .add_filter("Models and clips", &patterns);
    if let Some(folder) = folder {
        dialog = dialog.set_directory(folder);
    }
    let choice = dialog.pick_file();
    async { choice.await.map(PathBuf::from) }
}

#[cfg(target_os = "android")]
fn choose_file(_folder: Option<&Path>) -> impl Future<Output = Option<PathBuf>> + Send + use<> {
    std::future::ready(None)
}
