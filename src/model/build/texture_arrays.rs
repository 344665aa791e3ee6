//! Texture arrays, which let materials that differ only in a same-sized base-colour image share a batch.

use crate::handle::MaterialId;
use crate::mesh::Batch;
use crate::model::asset::Asset;
use crate::model::material::Material;
use crate::model::texture::{Image, ImageData};
use foldhash::HashMap;
use std::sync::Arc;

/// The fewest layers that GL 3.3 guarantees.
const MOST_LAYERS: usize = 256;

/// For each material, the first one that can share an array with it.
pub(crate) fn leaders(materials: &[Material]) -> Vec<MaterialId> {
    let mut open = HashMap::<(u32, u32), Vec<(usize, usize)>>::default();
    let leader = |(index, material): (usize, &Material)| {
        let image =
            material.base_color_map.as_ref().filter(|_| !material.is_blended()).map(|map| &*map.image.0);
        let Some(ImageData::Pixels(pixels)) = image else { return index };
        let candidates = open.entry(pixels.dimensions()).or_default();
        // Looking only at recent ones keeps this linear.
        let alike = |&&mut (other, layers): &&mut (usize, usize)| {
            layers < MOST_LAYERS && differ_only_in_image(material, &materials[other])
        };
        match candidates.iter_mut().rev().take(64).find(alike) {
            Some((other, layers)) => {
                *layers += 1;
                *other
            }
            None => candidates.push_mut((index, 1)).0,
        }
    };
    materials.iter().enumerate().map(leader).map(|index| MaterialId(index as u32)).collect()
}

fn differ_only_in_image(a: &Material, b: &Material) -> bool {
    let mut a = a.clone();
    a.base_color_map
        .as_mut()
        .zip(b.base_color_map.as_ref())
        .map(|(map, other)| map.image = other.image.clone())
        .is_some()
        && a == *b
}

/// The array for a batch that has several materials.
pub(crate) fn array_for(asset: &Asset, batch: &Batch) -> Option<Image> {
    let image = |material: &MaterialId| {
        Some(asset.materials[material.index()].base_color_map.as_ref()?.image.clone())
    };
    let layers =
        batch.layers.iter().map(image).collect::<Option<Vec<_>>>().filter(|layers| layers.len() > 1)?;
    Some(Image(Arc::new(ImageData::Layers(layers))))
}
