//! What code sets on top of the clips.

use super::Instance;
use crate::error::ensure;
use crate::{Key, MorphId, Pose, Result};

/// Present only on instances that use any of it. Their pose can leave their clip's box, so they are
/// posed before they are culled.
#[derive(Default)]
pub(super) struct Controls {
    morph_weights: Vec<Option<f32>>,
}

impl Controls {
    pub fn apply(&self, pose: &mut Pose) {
        for (weight, set) in pose.morph_weights.iter_mut().zip(&self.morph_weights) {
            *weight = set.unwrap_or(*weight);
        }
    }
}

impl Instance {
    /// Sets a blend shape's weight, whatever the clips say. It may be below 0 or above 1.
    pub fn set_morph_weight(&mut self, morph: impl Key<MorphId>, weight: f32) -> Result<&mut Self> {
        let (morph, count) = (self.model.morphs().find(morph)?, self.model.morphs().len());
        ensure!(weight.is_finite(), "the weight of blend shape {} is not finite", morph.index());
        let weights = &mut self.controls.get_or_insert_default().morph_weights;
        weights.resize(count, None);
        weights[morph.index()] = Some(weight);
        Ok(self.pose_changed())
    }
}
