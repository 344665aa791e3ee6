//! A clip's skeleton with everything constant folded away: only joints that both move and carry a bone
//! remain, as steps.

use super::lanes::LANES;
use crate::anim::{Clip, Target, Transform};
use crate::bounds::{Aabb, Rig, Rows, rows};
use crate::model::Asset;
use glam::{Affine3A, Vec3};
use std::sync::Arc;

/// A joint that moves. Its properties are found by column among the sampled values.
pub(crate) struct Step {
    pub parent: usize,
    /// The still joints between the parent step and this one.
    pub between: Option<Rows>,
    pub translation: usize,
    pub rotation: usize,
    pub scale: Option<usize>,
}

pub(crate) struct PlannedBone {
    pub step: usize,
    /// The still joints below the step, and the inverse bind matrix.
    pub below: Rows,
    /// The centre and half extent of what it moves; `None` if all its weights rounded to zero.
    pub bounds: Option<[Vec3; 2]>,
}

pub(crate) struct Plan {
    pub(crate) clip: Arc<Clip>,
    /// Columns sampled from the clip's curves. The constant ones follow.
    pub sampled: usize,
    pub constants: Vec<f32>,
    /// Steps count from 1; 0 is model space itself.
    pub(crate) steps: Vec<Step>,
    pub(crate) bones: Vec<PlannedBone>,
    pub unbound: Aabb,
    /// The blend shapes' weights, which the clip holds still.
    pub morph_weights: Vec<f32>,
}

impl Plan {
    /// `None` if the clip moves a blend shape, since the boxes would then differ from lane to lane.
    pub(crate) fn new(asset: &Asset, rig: &Rig, clip: &Arc<Clip>) -> Option<Self> {
        let skeleton = &asset.skeleton;
        let mut still = skeleton.rest.clone();
        clip.constants.iter().for_each(|&(target, value)| target.write(value, &mut still));
        let (columns, sampled) = animated_columns(clip, still.joints.len())?;
        let mut boxes = Vec::new();
        rig.morphed_boxes(still.morph_weights.iter().map(|&weight| [weight; 2]), &mut boxes);

        let mut carries = vec![false; still.joints.len()];
        asset.bones.iter().for_each(|bone| carries[bone.joint.index()] = true);
        for (joint, parent) in skeleton.parents.iter().enumerate().rev() {
            parent.inspect(|parent| carries[parent.index()] |= carries[joint]);
        }

        let (unbound, morph_weights) = (boxes[asset.bones.len()], still.morph_weights);
        let mut plan = Self {
            clip: clip.clone(),
            sampled,
            constants: Vec::new(),
            steps: Vec::new(),
            bones: Vec::new(),
            unbound,
            morph_weights,
        };
        // Each joint as the step that it hangs from, and its fixed offset from that step.
        let mut hung: Vec<(usize, Affine3A)> = Vec::new();
        for (joint, local) in still.joints.iter().enumerate() {
            let (step, offset) =
                skeleton.parents[joint].map_or((0, Affine3A::IDENTITY), |parent| hung[parent.index()]);
            hung.push(if carries[joint] && columns[joint] != [None; 3] {
                (plan.add_step(step, offset, local, columns[joint]), Affine3A::IDENTITY)
            } else {
                (step, offset * local.to_affine())
            });
        }
        for (bone, bounds) in asset.bones.iter().zip(&boxes) {
            let (step, offset) = hung[bone.joint.index()];
            let bounds = (!bounds.is_empty()).then(|| [bounds.center(), bounds.half_extent()]);
            plan.bones.push(PlannedBone { step, below: rows(&(offset * bone.inverse_bind)), bounds });
        }
        Some(plan)
    }

    fn add_step(
        &mut self,
        parent: usize,
        between: Affine3A,
        still: &Transform,
        columns: [Option<usize>; 3],
    ) -> usize {
        let mut constant = |value: &[f32]| {
            self.constants.extend(value);
            self.sampled + self.constants.len() - value.len()
        };
        let step = Step {
            parent,
            between: (between != Affine3A::IDENTITY).then(|| rows(&between)),
            translation: columns[0].unwrap_or_else(|| constant(still.translation.as_ref())),
            rotation: columns[1].unwrap_or_else(|| constant(still.rotation.as_ref())),
            scale: columns[2].or_else(|| (still.scale != Vec3::ONE).then(|| constant(still.scale.as_ref()))),
        };
        self.steps.push(step);
        self.steps.len()
    }
}

/// For each joint, the columns of its translation, rotation and scale; and how many columns there are.
fn animated_columns(clip: &Clip, joints: usize) -> Option<(Vec<[Option<usize>; 3]>, usize)> {
    let (mut columns, mut first) = (vec![[None; 3]; joints], 0);
    for curves in &clip.curves {
        for &(target, column) in &curves.tracks {
            match target {
                Target::Translation(joint) => columns[joint.index()][0] = Some(first + column),
                Target::Rotation(joint) => columns[joint.index()][1] = Some(first + column),
                Target::Scale(joint) => columns[joint.index()][2] = Some(first + column),
                Target::Morph(_) => return None,
            }
        }
        first += curves.width.next_multiple_of(LANES);
    }
    Some((columns, first))
}
