//! What baking a clip needs of a method of retargeting.

use crate::anim::{Clip, Target, Transform};

pub(super) trait PoseTransfer {
    /// The target's properties that a clip of the source moves.
    fn targets(&self, clip: &Clip) -> Vec<Target>;

    /// Writes the driven joints of `locals`, whose others must be at rest.
    fn transfer(&mut self, source_locals: &[Transform], locals: &mut [Transform]);
}
