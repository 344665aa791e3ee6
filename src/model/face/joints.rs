//! Finds the joints of a head and its eyes, or makes them for meshes that have none.

use super::definition::{FaceBinding, FaceDefinition};
use crate::anim::Transform;
use crate::bounds::{Aabb, Bone};
use crate::error::{Error, ErrorKind, Result};
use crate::handle::JointId;
use crate::mesh::Section;
use crate::model::asset::Asset;
use glam::Affine3A;
use std::sync::Arc;

/// The head, the left eye and the right eye.
pub(crate) fn bind(asset: &mut Asset, face: &FaceDefinition) -> Result<[Option<JointId>; 3]> {
    let mut joints = [None; 3];
    let is_static: Vec<bool> = asset.batches.iter().map(|batch| batch.mesh.influences.is_empty()).collect();
    let named_head = ["head", "Head"].into_iter().find_map(|name| asset.skeleton.joints.get(name));
    for (role, (binding, name)) in
        [(&face.head, "head"), (&face.eyes[0], "left eye"), (&face.eyes[1], "right eye")]
            .into_iter()
            .enumerate()
    {
        joints[role] = match binding {
            FaceBinding::Joint(joint) => Some(asset.skeleton.joints.find(joint)?),
            FaceBinding::Default if role > 0 => None,
            FaceBinding::Default => {
                named_head.or_else(|| carry(asset, &is_static, (name, None), &|_, _| true))
            }
            FaceBinding::Meshes(names) => {
                let is_known = |name: &&String| {
                    asset.part_names.get(name).is_some() || asset.material_names.get(name).is_some()
                };
                if let Some(unknown) = names.iter().find(|name| !is_known(name)) {
                    return Err(Error::new(
                        ErrorKind::NotFound,
                        format_args!("the {name}: no part or material is named {unknown:?}"),
                    ));
                }
                let picks = |asset: &Asset, section: &Section| {
                    let own =
                        [asset.part_names.name(section.part), asset.material_names.name(section.material)];
                    own.into_iter().flatten().any(|own| names.iter().any(|name| name == own))
                };
                let missing = || {
                    Error::new(
                        ErrorKind::NotFound,
                        format_args!("the {name}: no static mesh has a part or material among {names:?}"),
                    )
                };
                Some(carry(asset, &is_static, (name, joints[0]), &picks).ok_or_else(missing)?)
            }
        };
    }
    Ok(joints)
}

/// Makes a joint in the middle of the picked sections, and has it carry them.
fn carry(
    asset: &mut Asset,
    is_static: &[bool],
    (name, parent): (&str, Option<JointId>),
    picks: &dyn Fn(&Asset, &Section) -> bool,
) -> Option<JointId> {
    let mut picked = Vec::new();
    for (index, batch) in asset.batches.iter().enumerate().filter(|&(index, _)| is_static[index]) {
        picked.extend(
            batch
                .sections
                .iter()
                .enumerate()
                .filter(|(_, section)| picks(asset, section))
                .map(|(section, _)| (index, section)),
        );
    }
    let vertices = |&(batch, section): &(usize, usize)| {
        &asset.batches[batch].positions()[asset.batches[batch].sections[section].vertices.clone()]
    };
    let bounds = Some(Aabb::from_points(picked.iter().flat_map(vertices).copied()))
        .filter(|bounds| !bounds.is_empty())?;

    let mut add_bone = |name: &str, parent: Option<JointId>, center| {
        let above =
            parent.map_or(Affine3A::IDENTITY, |parent| asset.skeleton.rest_in_model_space()[parent.index()]);
        let rest = Transform::from_translation(above.inverse().transform_point3(center));
        let joint = asset.skeleton.add_joint(name, parent, rest);
        asset.bones.push(Bone { joint, inverse_bind: (above * rest.to_affine()).inverse() });
        (joint, asset.bones.len() as u32 - 1)
    };
    let (joint, bone) = add_bone(name, parent, bounds.center());
    // Other sections of these batches need a bone too, and it must stay where it is.
    let (_, still) = add_bone("", None, bounds.center());
    for sections in picked.chunk_by(|a, b| a.0 == b.0) {
        Arc::make_mut(&mut asset.batches[sections[0].0]).carry(
            sections.iter().map(|picked| picked.1),
            bone,
            still,
        );
    }
    Some(joint)
}
