//! Gives the joints that carry vertices their bones, and merges pieces into batches.

use super::builder::{Binding, ModelBuilder};
use super::texture_arrays::{array_for, leaders};
use crate::bounds::Bone;
use crate::handle::MaterialId;
use crate::mesh::{Batch, Piece, Topology};
use crate::model::asset::Asset;
use foldhash::HashMap;
use glam::Affine3A;
use std::sync::Arc;

/// Pieces with equal keys share a batch.
#[derive(PartialEq, Eq, Hash)]
struct BatchKey {
    material: MaterialId,
    carrier: Carrier,
    layout: [bool; 10],
    topology: Topology,
}

#[derive(PartialEq, Eq, Hash)]
enum Carrier {
    Nothing,
    Skin(usize),
    /// Rigid pieces whose bones lie in this block of 256, so that a byte names each.
    Joints(u32),
}

pub(crate) fn finish(builder: ModelBuilder) -> Asset {
    let ModelBuilder { options, mut asset, skins, mut pieces, .. } = builder;
    bind_skins(&skins, &mut pieces, &mut asset.bones);

    let leaders = if options.texture_arrays { leaders(&asset.materials) } else { Vec::new() };
    let mut rigid_bones = HashMap::default();
    let mut group_of = HashMap::default();
    let mut groups: Vec<Vec<Piece>> = Vec::new();
    for (binding, mut piece) in pieces {
        let carrier = match binding {
            Binding::Static => Carrier::Nothing,
            Binding::Skin(skin) => Carrier::Skin(skin.0),
            Binding::Joint(joint) => {
                let bone = *rigid_bones.entry(joint).or_insert_with(|| {
                    asset.bones.push(Bone { joint, inverse_bind: Affine3A::IDENTITY });
                    asset.bones.len() as u32 - 1
                });
                piece.mesh.influences = piece.mesh.positions.iter().map(|_| [(bone, 1.0)]).collect();
                Carrier::Joints(bone / 256)
            }
        };
        let key = BatchKey {
            material: leaders.get(piece.material.index()).copied().unwrap_or(piece.material),
            carrier,
            layout: piece.mesh.layout(),
            topology: piece.mesh.topology,
        };
        let group = *group_of.entry(key).or_insert_with(|| {
            groups.push(Vec::new());
            groups.len() - 1
        });
        groups[group].push(piece);
    }
    asset.batches = groups
        .into_iter()
        .map(|pieces| Arc::new(Batch::new(pieces, options.vertex_format, options.strips)))
        .collect();
    if options.levels_of_detail {
        asset.generate_levels();
    }
    asset.arrays = asset.batches.iter().map(|batch| array_for(&asset, batch)).collect();
    asset
}

/// Adds each skin's used joints to `bones`, and renumbers the influences to match.
fn bind_skins(skins: &[Vec<Bone>], pieces: &mut [(Binding, Piece)], bones: &mut Vec<Bone>) {
    let mut numbers: Vec<Vec<Option<u32>>> = skins.iter().map(|skin| vec![None; skin.len()]).collect();
    for (binding, piece) in pieces.iter() {
        if let Binding::Skin(skin) = binding {
            piece.mesh.influences.0.items.iter().for_each(|pair| numbers[skin.0][pair.0 as usize] = Some(0));
        }
    }
    for (number, bone) in numbers.iter_mut().flatten().zip(skins.iter().flatten()) {
        if let Some(number) = number {
            *number = bones.len() as u32;
            bones.push(*bone);
        }
    }
    for (binding, piece) in pieces {
        if let Binding::Skin(skin) = binding {
            for pair in &mut piece.mesh.influences.0.items {
                pair.0 = numbers[skin.0][pair.0 as usize].unwrap_or(0);
            }
        }
    }
}
