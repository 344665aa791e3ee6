//! Holds a model's levels, reduced rigs and proxies, and shares them with the models that are derived from it.

use super::levels::Levels;
use super::proxy::proxies::{Cut, Proxies};
use super::reductions::Reductions;
use super::rung::Rungs;
use crate::handle::JointId;
use crate::mesh::Batch;
use crate::model::asset::Asset;
use crate::model::material::Material;
use crate::pauses::without_pauses;
use crate::pose::Reduction;
use std::sync::{Arc, OnceLock};

/// Each part is made on first use, on whichever thread that is.
#[derive(Clone, Default)]
pub(crate) struct Details {
    /// What they were made for.
    batches: Vec<Arc<Batch>>,
    joint_count: usize,
    driven_joints: Vec<JointId>,
    materials: Arc<[Material]>,

    levels: Arc<OnceLock<Levels>>,
    reductions: Arc<OnceLock<Option<Reductions>>>,
    /// For each joint, the rig that poses it alone.
    pub(super) joint_reductions: Arc<OnceLock<Vec<OnceLock<Arc<Reduction>>>>>,
    /// By [`Cut`].
    proxies: Arc<[OnceLock<Option<Proxies>>; 2]>,
}

impl Details {
    /// The details for an asset that was derived from the one that `old` belongs to, with all that still holds.
    pub fn renewed(old: &Self, asset: &Asset) -> Self {
        let Asset { batches, drivers, materials, .. } = asset;
        let joint_count = asset.skeleton.joints.len();
        let keeps_meshes = old.joint_count == joint_count
            && old.batches.iter().map(Arc::as_ptr).eq(batches.iter().map(Arc::as_ptr));
        let driven_joints = Vec::from_iter(drivers.turned_joints());
        let keeps_rig = keeps_meshes && old.driven_joints == driven_joints;
        let keeps_look = keeps_rig && *old.materials == **materials;
        Self {
            batches: batches.clone(),
            joint_count,
            driven_joints,
            materials: if keeps_look { old.materials.clone() } else { materials.as_slice().into() },
            levels: if keeps_meshes { old.levels.clone() } else { Arc::default() },
            reductions: if keeps_rig { old.reductions.clone() } else { Arc::default() },
            joint_reductions: if keeps_rig { old.joint_reductions.clone() } else { Arc::default() },
            proxies: if keeps_look { old.proxies.clone() } else { Arc::default() },
        }
    }

    /// The batches of all that has been made so far.
    pub fn made_batches(&self) -> impl Iterator<Item = &Arc<Batch>> {
        let of_levels = self.levels.get().into_iter().flat_map(|levels| levels.coarser.iter().flatten());
        let proxies = self.proxies.iter().filter_map(|proxies| proxies.get()?.as_ref());
        of_levels
            .chain(proxies.flat_map(|proxies| proxies.of_rungs.iter().flatten()).map(|proxy| &proxy.batch))
    }

    /// The rungs whose proxies have been made.
    pub fn made_rungs(&self, cut: Cut) -> Rungs {
        self.proxies[cut as usize].get().and_then(Option::as_ref).map_or(0, |proxies| proxies.rungs)
    }
}

/// In each of these, `asset` is the one that they were renewed for, and `size` its diagonal.
impl Details {
    #[inline]
    pub(super) fn levels(&self, asset: &Asset, size: f32) -> &Levels {
        self.levels.get_or_init(|| without_pauses(Self::make_levels(asset, size)))
    }

    async fn make_levels(asset: &Asset, size: f32) -> Levels {
        if asset.has_levels { Levels::new(asset, size).await } else { Levels::default() }
    }

    #[inline]
    pub(super) fn reductions(&self, asset: &Asset, size: f32) -> Option<&Reductions> {
        let make = || Reductions::new(asset, size);
        self.reductions.get_or_init(|| asset.has_levels.then(make).flatten()).as_ref()
    }

    #[inline]
    pub(super) fn proxies(&self, asset: &Asset, size: f32, cut: Cut) -> Option<&Proxies> {
        self.proxies[cut as usize]
            .get_or_init(|| without_pauses(self.make_proxies(asset, size, cut)))
            .as_ref()
    }

    async fn make_proxies(&self, asset: &Asset, size: f32, cut: Cut) -> Option<Proxies> {
        let proxies = Proxies::new(asset, self.reductions(asset, size)?, size, cut).await;
        for pixels in
            asset.materials.iter().flat_map(Material::textures).flat_map(|map| map.image.data.planes())
        {
            pixels.let_go_if_uploaded();
        }
        proxies
    }

    /// Makes the levels and the proxies of some cuts, with pauses. If another thread is quicker, its result stays.
    pub(super) async fn make(&self, asset: &Asset, size: f32, cuts: &[Cut]) {
        if self.levels.get().is_none() {
            _ = self.levels.set(Self::make_levels(asset, size).await);
        }
        for &cut in cuts {
            if self.proxies[cut as usize].get().is_none() {
                _ = self.proxies[cut as usize].set(self.make_proxies(asset, size, cut).await);
            }
        }
    }
}
