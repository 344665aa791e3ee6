//! The order in which instances are posed.

use crate::anim::SteadyPlayback;
use crate::handle::ClipId;
use crate::pose::Recipe;

/// A key that is the same for recipes that make a quick batch together, and close for those that nearly do.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct BatchKey(u64);

impl BatchKey {
    /// The key of what is not to be posed.
    pub const NONE: Self = Self(0);

    #[inline]
    pub fn of_steady(playback: &SteadyPlayback) -> Self {
        Self::new(playback.clips().iter().copied(), None, false)
    }

    #[inline]
    pub fn of_recipe(recipe: &Recipe) -> Self {
        let first_layer = recipe.controls().active_layers().next();
        let layer_clip =
            first_layer.and_then(|layer| layer.mixer.all_playheads().next()).map(|playhead| playhead.clip);
        let shot_clip = recipe.mixer.shots().last().map(|shot| shot.playhead.clip);
        Self::new(
            recipe.mixer.playheads.iter().map(|playhead| playhead.clip),
            shot_clip.or(layer_clip),
            recipe.reads_world(),
        )
    }

    /// The fields are packed from the most telling to the least.
    #[inline]
    fn new(
        mut clips: impl ExactSizeIterator<Item = ClipId>,
        layer_clip: Option<ClipId>,
        has_ik: bool,
    ) -> Self {
        let bits = |clip: Option<ClipId>| clip.map_or(0, |clip| (clip.index() as u64 + 1) & 0xffff);
        let shape = (u64::from(has_ik) << 8) | (clips.len() as u64 + 1).min(0xff);
        let first = bits(clips.next());
        let second = bits(clips.next());
        Self((shape << 48) | (bits(layer_clip) << 32) | (first << 16) | second)
    }

    /// Keeps the few instances that need a posed box together.
    #[inline]
    pub fn needing_bounds(self, needs_bounds: bool) -> Self {
        Self(self.0 | (u64::from(needs_bounds) << 63))
    }
}
