//! Texture arrays, which let materials that differ only in a same-sized base-colour image share a batch.

use crate::handle::MaterialId;
use crate::mesh::Batch;
use crate::model::material::Material;
use crate::model::texture::{Image, ImageData};
use foldhash::HashMap;
use std::sync::Arc;

/// The fewest layers that GL 3.3 guarantees.
const MAX_LAYERS: usize = 256;

/// A material is compared with only this many of the latest arrays, which keeps the search linear.
const ARRAYS_SEARCHED: usize = 64;

/// A texture array that materials are being assigned to.
struct PlannedArray {
    /// Its first material.
    representative: MaterialId,
    layer_count: usize,
}

#[derive(PartialEq, Eq, Hash)]
struct ImageSize {
    width: u32,
    height: u32,
}

/// For each material, the first one that can share an array with it, which may be itself.
pub(super) fn array_representatives(materials: &[Material]) -> Vec<MaterialId> {
    let mut arrays_by_size = HashMap::<ImageSize, Vec<PlannedArray>>::default();
    let mut representatives = Vec::with_capacity(materials.len());

    for (index, material) in materials.iter().enumerate() {
        let id = MaterialId(index as u32);
        let representative = match layer_size(material) {
            Some(size) => assign_to_array(arrays_by_size.entry(size).or_default(), id, materials),
            None => id,
        };
        representatives.push(representative);
    }
    representatives
}

/// The base-colour images of a batch as one array, if it has several materials.
pub(super) fn array_for_batch(batch: &Batch, materials: &[Material]) -> Option<Image> {
    if batch.layers.len() <= 1 {
        return None;
    }

    let mut layers = Vec::with_capacity(batch.layers.len());
    for material in &batch.layers {
        let map = materials[material.index()].base_color_map.as_ref()?;
        layers.push(map.image.clone());
    }
    Some(Image { data: Arc::new(ImageData::Layers(layers)) })
}

/// The size of a material's base-colour image, if that image can be a layer of an array.
fn layer_size(material: &Material) -> Option<ImageSize> {
    if material.is_blended() {
        return None;
    }

    let data = &material.base_color_map.as_ref()?.image.data;
    match &**data {
        ImageData::Pixels(pixels) => Some(ImageSize { width: pixels.width(), height: pixels.height() }),
        _ => None,
    }
}

/// Gives a material a layer in one of `arrays`, or in a new one. Returns that array's representative.
fn assign_to_array(arrays: &mut Vec<PlannedArray>, id: MaterialId, materials: &[Material]) -> MaterialId {
    let material = &materials[id.index()];
    for array in arrays.iter_mut().rev().take(ARRAYS_SEARCHED) {
        let has_room = array.layer_count < MAX_LAYERS;
        if has_room && differ_only_in_image(material, &materials[array.representative.index()]) {
            array.layer_count += 1;
            return array.representative;
        }
    }

    arrays.push(PlannedArray { representative: id, layer_count: 1 });
    id
}

/// Whether both materials have a base-colour image, and agree in everything else.
fn differ_only_in_image(material: &Material, other: &Material) -> bool {
    let mut retextured = material.clone();
    let Some(map) = &mut retextured.base_color_map else { return false };
    let Some(other_map) = &other.base_color_map else { return false };

    map.image = other_map.image.clone();
    retextured == *other
}
