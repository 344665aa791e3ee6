//! A model's cheaper forms, as culling and drawing ask for them.

use super::fidelity::Fidelity;
use super::proxy::proxies::{Cut, Proxies, Proxy};
use super::rung::Rung;
use crate::bounds::stretch;
use crate::handle::JointId;
use crate::mesh::Batch;
use crate::model::model::Model;
use crate::pauses::without_pauses;
use crate::pose::Reduction;
use std::sync::Arc;

/// How far a thing that is carried usually reaches, as a share of its carrier's size.
const CARRIED_SHARE: f32 = 0.2;

impl Model {
    /// Makes the simplified meshes and the proxies that [`View::lod`](crate::View::lod) shows. Otherwise the first frame that
    /// needs them makes them, which takes some tenths of a second for a character. It needs no GL, so a loading thread can call it.
    pub fn make_levels(&self) {
        without_pauses(self.make_levels_with_pauses());
    }

    pub(crate) async fn make_levels_with_pauses(&self) {
        let cuts = [self.prepared.cut, if self.has_pieces() { Cut::BySection } else { self.prepared.cut }];
        self.prepared.details.make(self.asset(), self.prepared.size, &cuts).await;
    }

    pub(crate) fn has_pieces(&self) -> bool {
        self.parts().len() > 1 || self.materials().len() > 1
    }

    #[inline]
    pub(crate) fn level_at(&self, rung: Rung) -> u8 {
        if rung == Rung::default() {
            0
        } else {
            self.prepared.details.levels(self.asset(), self.prepared.size).of_rungs[usize::from(rung.0)]
        }
    }

    /// Level 0 is full detail.
    #[inline]
    pub(crate) fn batches_at(&self, level: u8) -> &[Arc<Batch>] {
        match level.checked_sub(1) {
            None => &self.asset().batches,
            Some(coarser) => {
                &self.prepared.details.levels(self.asset(), self.prepared.size).coarser[usize::from(coarser)]
            }
        }
    }

    #[inline]
    pub(crate) fn proxies(&self, cut: Cut) -> Option<&Proxies> {
        self.prepared.details.proxies(self.asset(), self.prepared.size, cut)
    }

    pub(crate) fn proxy(&self, rung: Rung, cut: Cut) -> Option<&Proxy> {
        self.proxies(cut)?.of_rungs[rung.far_index()].as_ref()
    }

    #[inline]
    pub(crate) fn fidelity(&self) -> Option<&Fidelity> {
        let size = self.prepared.size;
        let make = || {
            let reductions = self.prepared.details.reductions(self.asset(), size)?;
            let seen_joints = &self.proxies(self.prepared.cut)?.seen_joints;
            Some(Fidelity::new(&self.rig(), reductions, seen_joints, size))
        };
        self.prepared.fidelity.get_or_init(make).as_ref()
    }

    /// The rig whose palette is one joint.
    pub(crate) fn reduction_to(&self, joint: JointId) -> &Arc<Reduction> {
        let asset = self.asset();
        let of_joints = self
            .prepared
            .details
            .joint_reductions
            .get_or_init(|| vec![Default::default(); asset.skeleton.joints.len()]);
        of_joints[joint.index()].get_or_init(|| {
            let length = CARRIED_SHARE * self.prepared.size
                / stretch(&asset.skeleton.rest_in_model_space()[joint.index()]);
            Arc::new(Reduction::to_joint(&asset.skeleton, &asset.drivers, joint, length))
        })
    }

    #[inline]
    pub(crate) fn is_mirrored_at_rest(&self, joint: JointId) -> bool {
        self.prepared.rig.mirrored_joints.binary_search(&joint).is_ok()
    }
}
