//! The files behind the open model, and whether they have changed on disk.

use crate::common::model_flags::ModelFlags;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant, SystemTime};

const POLL_INTERVAL: Duration = Duration::from_millis(250);

/// All that it takes to load the open model again.
#[derive(Clone)]
pub struct Source {
    /// `None` is the built-in character.
    pub path: Option<PathBuf>,
    pub flags: ModelFlags,
}

impl Source {
    /// A file that was opened in the window. The flags that name things in the first model do not apply to it.
    pub fn opened(path: &Path, flags: &ModelFlags) -> Self {
        let flags = ModelFlags { clips: None, variant: None, dual_quaternions: None, ..flags.clone() };
        Self { path: Some(path.into()), flags }
    }

    pub fn with_clips(&self, clips: &Path) -> Self {
        Self {
            path: self.path.clone(),
            flags: ModelFlags { clips: Some(clips.into()), ..self.flags.clone() },
        }
    }

    pub fn title(&self) -> String {
        match self.path.as_deref().and_then(Path::file_name) {
            Some(name) => name.to_string_lossy().into(),
            None => "built-in character".into(),
        }
    }

    fn stamps(&self) -> Stamps {
        let stamp = |path: &PathBuf| {
            let metadata = path.metadata().ok()?;
            Some(Stamp { modified: metadata.modified().ok()?, length: metadata.len() })
        };
        self.path.iter().chain(&self.flags.clips).map(stamp).collect()
    }
}

#[derive(Clone, PartialEq)]
struct Stamp {
    modified: SystemTime,
    length: u64,
}

/// `None` for a file that is missing, as it is for a moment while some editors save.
type Stamps = Vec<Option<Stamp>>;

pub struct Watch {
    loaded: Stamps,
    last_seen: Stamps,
    last_poll: Instant,
}

impl Watch {
    pub fn new(source: &Source) -> Self {
        let stamps = source.stamps();
        Self { loaded: stamps.clone(), last_seen: stamps, last_poll: Instant::now() }
    }

    /// True once for each change, when the files have stayed the same from one poll to the next.
    pub fn take_change(&mut self, source: &Source) -> bool {
        if self.last_poll.elapsed() < POLL_INTERVAL {
            return false;
        }
        self.last_poll = Instant::now();

        let stamps = source.stamps();
        let has_settled = stamps == self.last_seen && stamps.iter().all(Option::is_some);
        let has_changed = has_settled && stamps != self.loaded;
        if has_changed {
            self.loaded.clone_from(&stamps);
        }
        self.last_seen = stamps;
        has_changed
    }
}
