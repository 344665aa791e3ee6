//! Chooses which of a model's clips the game plays.

use super::names::find_by_words;
use rigl::{ClipId, Model};

const GAIT_WORDS: &[&str] = &["run", "gallop", "jog", "walk", "forward"];
const IDLE_WORDS: &[&str] = &["idle", "stand", "survey"];
const GESTURE_WORDS: &[&str] = &["wave", "punch", "attack", "cheer"];

/// A model with one clip has only a gait, and one with none has nothing.
pub struct Clips {
    pub gait: Option<ClipId>,
    /// Blended and cross-faded with the gait.
    pub idle: Option<ClipId>,
    /// Played on the upper body.
    pub gesture: Option<ClipId>,
}

impl Clips {
    /// Chooses by name, and gives the roles that are left to the clips that are left.
    pub fn choose(model: &Model, chosen_gait: Option<ClipId>) -> Self {
        let mut unused = UnusedClips::new(model, chosen_gait);
        let named_gait = match chosen_gait {
            Some(clip) => Some(clip),
            None => unused.take_named(GAIT_WORDS),
        };
        let named_idle = unused.take_named(IDLE_WORDS);
        let named_gesture = unused.take_named(GESTURE_WORDS);

        let gait = unused.take_if_missing(named_gait);
        let idle = unused.take_if_missing(named_idle);
        let gesture = unused.take_if_missing(named_gesture);

        // With fewer than three clips, the more important roles are filled first.
        let mut by_importance = [gait, idle, gesture].into_iter().flatten();
        let gait = by_importance.next();
        let idle = by_importance.next();
        let gesture = by_importance.next();
        Self { gait, idle, gesture: gesture.or(idle) }
    }
}

/// The clips that have no role yet, with their names.
struct UnusedClips<'a> {
    clips: Vec<(ClipId, &'a str)>,
}

impl<'a> UnusedClips<'a> {
    fn new(model: &'a Model, used: Option<ClipId>) -> Self {
        Self { clips: model.clips().iter().filter(|&(clip, _)| Some(clip) != used).collect() }
    }

    fn take_named(&mut self, words: &[&str]) -> Option<ClipId> {
        let found = find_by_words(&self.clips, words)?;
        self.clips.retain(|&(clip, _)| clip != found);
        Some(found)
    }

    /// `clip` or, if there is none, the first unused one.
    fn take_if_missing(&mut self, clip: Option<ClipId>) -> Option<ClipId> {
        if clip.is_some() || self.clips.is_empty() {
            return clip;
        }
        let (first, _) = self.clips.remove(0);
        Some(first)
    }
}
