//! The models of which some instance has a flash or a material's colour.
//!
//! All instances of such a model get colours in their records, so that they still share their draws. Other models pay
//! nothing.

use super::instance::state::Instance;
use super::summary::Summary;
use foldhash::HashSet;

#[derive(Default)]
pub(super) struct ColoredModels {
    addresses: HashSet<usize>,
    /// Whether an instance has colours whose model is not listed yet.
    is_outdated: bool,
}

impl ColoredModels {
    /// Renews the summary of an instance that has changed.
    #[inline]
    pub fn renew(&mut self, instance: &Instance, summary: &mut Summary) {
        summary.has_colors = !self.addresses.is_empty() && self.addresses.contains(&instance.model.address());
        self.is_outdated |= !summary.has_colors && instance.colors().is_some();
    }

    /// Lists the models anew if need be. The instances whose records change count as changed at `revision`.
    pub fn update(&mut self, instances: &[Instance], summaries: &mut [Summary], revision: u64) {
        if !self.is_outdated {
            return;
        }
        self.is_outdated = false;
        let colored = instances.iter().filter(|instance| instance.colors().is_some());
        self.addresses = colored.map(|instance| instance.model.address()).collect();
        for summary in summaries {
            let has_colors = self.addresses.contains(&summary.model.address());
            if has_colors != summary.has_colors {
                summary.has_colors = has_colors;
                summary.changed_at = revision;
            }
        }
    }
}
