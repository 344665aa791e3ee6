//! What is left to pose of a dressed model while an instance hides some of its garments.

use super::asset::{Asset, OwnBones};
use crate::handle::PartId;
use crate::mesh::Batch;
use crate::pose::{JointSet, Reduction, SpringChain, SpringRig};
use foldhash::HashMap;
use std::sync::{Arc, Mutex, OnceLock, PoisonError, Weak};

pub(crate) struct Outfit {
    /// Its palette has the body's bones, and then those of the garments that are worn.
    pub reduction: Reduction,
    /// For each of the model's bones, how many before it are left out.
    left_out_before: Vec<u32>,
    /// For each batch, that number for all its bones after the body's.
    pub shifts: Vec<u32>,
    pub springs: Arc<SpringRig>,
}

impl OwnBones {
    pub fn of_batches(asset: &Asset) -> Vec<Self> {
        let Some(body_bones) = asset.body_bone_count else { return Vec::new() };
        let of_batch = |batch: &Arc<Batch>| {
            let bones = batch.mesh.influences.lists.items.iter().map(|one| one.bone as usize);
            let own = bones.filter(|&bone| bone >= body_bones);
            let span = own.clone().min().unwrap_or(0)..own.max().map_or(0, |last| last + 1);
            Self { span, parts: batch.sections.iter().map(|section| section.part).collect() }
        };
        match &asset.hull {
            Some(hull) => hull.own_bones.clone(),
            None => asset.batches.iter().map(of_batch).collect(),
        }
    }
}

/// The outfits that instances of one model wear.
#[derive(Default)]
pub(crate) struct Wardrobe {
    own_bones: OnceLock<Vec<OwnBones>>,
    /// By the hidden parts.
    outfits: Mutex<HashMap<Vec<PartId>, Weak<Outfit>>>,
}

impl Wardrobe {
    /// `None` if no garment has bones of its own. `hidden` must be sorted.
    pub fn outfit(&self, asset: &Asset, hidden: &[PartId]) -> Option<Arc<Outfit>> {
        let body_bones =
            asset.body_bone_count.filter(|&count| count < asset.bones.len() && !hidden.is_empty())?;
        let mut outfits = self.outfits.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(worn) = outfits.get(hidden).and_then(Weak::upgrade) {
            return Some(worn);
        }

        let own_bones = self.own_bones.get_or_init(|| OwnBones::of_batches(asset));
        let outfit = Arc::new(Outfit::new(asset, body_bones, own_bones, hidden));
        if outfits.len() == outfits.capacity() {
            outfits.retain(|_, outfit| outfit.strong_count() > 0);
        }
        outfits.insert(hidden.to_vec(), Arc::downgrade(&outfit));
        Some(outfit)
    }
}

impl Outfit {
    fn new(asset: &Asset, body_bones: usize, own_bones: &[OwnBones], hidden: &[PartId]) -> Self {
        let mut is_kept = vec![false; asset.bones.len()];
        is_kept[..body_bones].fill(true);
        for own in own_bones {
            if own.parts.iter().any(|part| hidden.binary_search(part).is_err()) {
                is_kept[own.span.clone()].fill(true);
            }
        }
        let mut left_out_before = Vec::with_capacity(is_kept.len());
        let mut left_out = 0;
        for &is_kept in &is_kept {
            left_out_before.push(left_out);
            left_out += u32::from(!is_kept);
        }
        let bones_that = |are_kept: bool| {
            asset.bones.iter().zip(&is_kept).filter(move |&(_, &is)| is == are_kept).map(|(&bone, _)| bone)
        };

        let mut reduction =
            Reduction::new(&asset.skeleton, &asset.drivers, bones_that(true).collect(), Vec::new(), false);

        // What it carries may sit on any joint, so no control is left out.
        reduction.is_exact = true;
        let main_bones =
            asset.sections().filter_map(|section| section.main_bone).filter(|&bone| is_kept[bone as usize]);
        reduction.winding_bones =
            main_bones.map(|bone| (bone - left_out_before[bone as usize]) as usize).collect();

        let unworn = JointSet::new(&asset.skeleton, bones_that(false).map(|bone| bone.joint));
        let moves = |chain: &SpringChain, joints: &JointSet| {
            chain.joints.iter().any(|spring| joints.includes[spring.joint.index()])
        };
        let all = &asset.drivers.springs;
        let chains: Vec<_> = all
            .chains
            .iter()
            .filter(|chain| moves(chain, &reduction.joints) || !moves(chain, &unworn))
            .cloned()
            .collect();
        let fewer =
            (chains.len() < all.chains.len()).then(|| SpringRig::new(chains, &asset.skeleton).ok()).flatten();
        Self {
            shifts: own_bones.iter().map(|own| left_out_before[own.span.start]).collect(),
            springs: fewer.map_or_else(|| all.clone(), Arc::new),
            reduction,
            left_out_before,
        }
    }

    /// Where one of the model's bones is in the palette. One that is left out gets the next, or a place past the end.
    #[inline]
    pub fn slot(&self, bone: u32) -> usize {
        (bone - self.left_out_before[bone as usize]) as usize
    }
}
