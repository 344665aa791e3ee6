//! Bones, and the boxes that bound what each one moves.

use super::aabb::Aabb;
use crate::anim::Target;
use crate::handle::JointId;
use crate::model::Asset;
use foldhash::HashMap;
use glam::{Affine3A, Mat4, Vec3};

/// The top three rows of an affine matrix: what a shader reads as a bone.
pub(crate) type Rows<T = f32> = [[T; 4]; 3];

#[inline]
pub(crate) fn rows(matrix: &Affine3A) -> Rows {
    let transposed = Mat4::from(*matrix).transpose();
    [transposed.x_axis.into(), transposed.y_axis.into(), transposed.z_axis.into()]
}

/// One matrix of a model's palette. Only joints that carry vertices have bones.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Bone {
    pub joint: JointId,
    pub inverse_bind: Affine3A,
}

/// A skinned vertex is a convex mix of its bones' images, so the union of the moved boxes holds it.
pub(crate) struct Rig {
    /// The rest vertices that each bone influences. One more box holds those that have no bone.
    pub boxes: Vec<Aabb>,
    /// For each blend shape, the range of its offsets within each box that it touches.
    morph_boxes: Vec<Vec<(usize, Aabb)>>,
}

impl Rig {
    pub fn new(asset: &Asset) -> Self {
        let unbound = asset.bones.len();
        let mut boxes = vec![Aabb::EMPTY; unbound + 1];
        let mut morph_boxes = vec![HashMap::default(); asset.skeleton.morphs.len()];
        for mesh in asset.batches.iter().map(|batch| &batch.mesh) {
            let boxes_of = |vertex: usize| {
                let bones = mesh.influences.of(vertex).iter().map(|pair| pair.0 as usize);
                bones.chain(mesh.influences.is_empty().then_some(unbound))
            };
            for (vertex, &position) in mesh.positions.iter().enumerate() {
                boxes_of(vertex).for_each(|index| boxes[index] = boxes[index].including(position));
            }
            for target in &mesh.morphs {
                for (&vertex, &offset) in target.vertices.iter().zip(&target.positions) {
                    for index in boxes_of(vertex as usize) {
                        let unmoved = Aabb { min: Vec3::ZERO, max: Vec3::ZERO };
                        let range = morph_boxes[target.morph.index()].entry(index).or_insert(unmoved);
                        *range = range.including(offset);
                    }
                }
            }
        }
        Self { boxes, morph_boxes: morph_boxes.into_iter().map(Vec::from_iter).collect() }
    }

    /// The boxes, grown to hold every blend shape at any weight between the two given for it.
    pub fn morphed_boxes(&self, weights: impl Iterator<Item = [f32; 2]>, boxes: &mut Vec<Aabb>) {
        boxes.clone_from(&self.boxes);
        for ([low, high], ranges) in
            weights.zip(&self.morph_boxes).filter(|(weights, _)| *weights != [0.0; 2])
        {
            for &(index, Aabb { min, max }) in ranges {
                let growth = Aabb::from_points([min * low, min * high, max * low, max * high]);
                boxes[index].min += growth.min;
                boxes[index].max += growth.max;
            }
        }
    }

    pub(crate) fn rest_bounds(&self, asset: &Asset) -> Aabb {
        self.bounds(&asset.rest_palette(), &asset.skeleton.rest.morph_weights, &mut Vec::new())
    }

    /// A model-space box around one pose. Leaves each bone's unposed box in `boxes`.
    pub fn bounds(&self, palette: &[Affine3A], morph_weights: &[f32], boxes: &mut Vec<Aabb>) -> Aabb {
        self.morphed_boxes(morph_weights.iter().map(|&weight| [weight; 2]), boxes);
        let posed = boxes.iter().zip(palette).map(|(bounds, bone)| bounds.transformed(bone));
        posed.fold(boxes[palette.len()], Aabb::union).with_slack()
    }
}

impl Bone {
    pub fn fill_palette(bones: &[Self], joints: &[Affine3A], palette: &mut Vec<Affine3A>) {
        palette.clear();
        palette.extend(bones.iter().map(|bone| joints[bone.joint.index()] * bone.inverse_bind));
    }
}

impl Asset {
    pub(crate) fn rest_palette(&self) -> Vec<Affine3A> {
        let mut palette = Vec::new();
        Bone::fill_palette(&self.bones, &self.skeleton.rest_in_model_space(), &mut palette);
        palette
    }
}

pub(crate) fn may_mirror(asset: &Asset) -> bool {
    let negative = |scale: Vec3| scale.min_element() < 0.0;
    let mut animated = false;
    for clip in &asset.clips {
        let mut constants = clip.constants.iter();
        animated |=
            constants.any(|(target, value)| matches!(target, Target::Scale(_)) && negative(value.truncate()));
        for curves in &clip.curves {
            let mut scales = curves.tracks.iter().filter(|(target, _)| matches!(target, Target::Scale(_)));
            animated |= scales.any(|&(_, column)| negative(curves.floor(column).truncate()));
        }
    }
    animated
        || asset.skeleton.rest.joints.iter().any(|joint| negative(joint.scale))
        || asset.bones.iter().any(|bone| bone.inverse_bind.matrix3.determinant() < 0.0)
}
