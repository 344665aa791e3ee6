//! Fits the UV sets that a material's maps use into a mesh's two slots.

use crate::import::gltf::reader::UvSets;
use crate::model::Material;

pub(super) struct UvAssignment {
    pub slots: UvSets,
    /// The UV set of each map that was removed for want of a slot.
    pub dropped_sets: Vec<usize>,
}

/// Changes each map's `uv_set` from the file's number to a slot. Sets 0 and 1 keep their numbers where they
/// are used, and other sets take the slots that remain.
pub(super) fn assign_uv_slots(material: &mut Material) -> UvAssignment {
    // The first maps have the first claim on a free slot. Normals come before roughness, and emission before occlusion.
    let mut maps = material.slots_mut();
    maps.swap(1, 2);
    maps.swap(3, 4);

    let mut slots = UvSets::default();
    for map in &maps {
        if let Some(texture) = map
            && texture.uv_set < slots.len()
        {
            slots[texture.uv_set] = Some(texture.uv_set);
        }
    }

    let mut dropped_sets = Vec::new();
    for map in maps {
        let Some(texture) = map else { continue };
        let set = texture.uv_set;
        if let Some(slot) = find_slot(slots, set) {
            slots[slot] = Some(set);
            texture.uv_set = slot;
        } else {
            dropped_sets.push(set);
            *map = None;
        }
    }

    UvAssignment { slots, dropped_sets }
}

/// The slot that holds `set`, or else the first free one.
fn find_slot(slots: UvSets, set: usize) -> Option<usize> {
    let holding = slots.iter().position(|&held| held == Some(set));
    holding.or_else(|| slots.iter().position(Option::is_none))
}
