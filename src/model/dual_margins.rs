//! Measures the room that a model's bounds need for dual-quaternion skinning.

use super::asset::Asset;
use crate::anim::Skeleton;
use crate::handle::JointId;
use crate::mesh::{Influence, Mesh, blend_dual, mean_least_stretch};
use foldhash::HashMap;
use glam::{Affine3A, Vec3};
use std::sync::Arc;

/// Half a turn between two bones of equal weight parts the two methods by the vertex's distance from the pivot. The
/// margin is this many times that.
const HEADROOM: f32 = 1.25;

/// A light bone of weight w parts them by under this many times w of that distance.
const DEVIATION_PER_WEIGHT: f32 = 4.0;

/// Of the joints between two bones, this many are looked at.
const MOST_PIVOTS: usize = 32;

impl Asset {
    /// Sets the margin of each vertex that has dual quaternions, in the batches from `first_batch` on.
    pub(crate) fn measure_dual_margins(&mut self, first_batch: usize) {
        if !self.has_dual_quaternions() {
            return;
        }
        let mut gauge = MarginGauge {
            skeleton: &self.skeleton,
            bone_joints: self.bones.iter().map(|bone| bone.joint).collect(),
            rest_joints: self.skeleton.rest_in_model_space(),
            palette: self.rest_palette(),
            pivots: HashMap::default(),
        };
        for batch in self.batches[first_batch..].iter_mut().filter(|batch| batch.has_dual_quaternions()) {
            let mesh = &mut Arc::make_mut(batch).mesh;
            for vertex in 0..mesh.positions.len() {
                mesh.influences.duals[vertex].margin = gauge.margin(mesh, vertex);
            }
        }
    }

    pub(crate) fn has_dual_quaternions(&self) -> bool {
        self.batches.iter().any(|batch| batch.has_dual_quaternions())
    }
}

struct MarginGauge<'a> {
    skeleton: &'a Skeleton,
    bone_joints: Vec<JointId>,
    rest_joints: Vec<Affine3A>,
    palette: Vec<Affine3A>,
    /// For two bones, the joints that turn one against the other, in the space of the first's vertices.
    pivots: HashMap<[u32; 2], Vec<Vec3>>,
}

impl MarginGauge<'_> {
    fn margin(&mut self, mesh: &Mesh, vertex: usize) -> f32 {
        let share = mesh.influences.dual(vertex).share;
        let influences = mesh.influences.of(vertex);
        let Some((heaviest, lighter)) = influences.split_first().filter(|_| share > 0.0) else { return 0.0 };
        let position = mesh.positions[vertex];

        let mut radius = 0f32;
        for Influence { bone, .. } in lighter {
            for pivot in self.pivots_between([heaviest.bone, *bone]) {
                radius = radius.max(pivot.distance(position));
            }
        }
        let when_turned = radius * (DEVIATION_PER_WEIGHT * (1.0 - heaviest.weight)).min(1.0);

        // A file's rest pose need not be the one that its skin was bound in.
        let linear = mesh.influences.blend(vertex, &self.palette).transform_point3(position);
        let dual = blend_dual(influences, &self.palette).transform_point3(position);
        let at_rest = dual.distance(linear) / mean_least_stretch(influences, &self.palette);

        let deviations = [when_turned, at_rest].into_iter().filter(|deviation| deviation.is_finite());
        share * HEADROOM * deviations.fold(0.0, f32::max)
    }

    fn pivots_between(&mut self, bones: [u32; 2]) -> &[Vec3] {
        self.pivots.entry(bones).or_insert_with(|| {
            let to_vertices = self.palette[bones[0] as usize].inverse();
            let path = joints_between(self.skeleton, bones.map(|bone| self.bone_joints[bone as usize]));
            let in_model = path.into_iter().map(|joint| self.rest_joints[joint.index()].translation);
            in_model.map(|pivot| to_vertices.transform_point3(pivot.into())).collect()
        })
    }
}

/// The joints from each of two up to their common ancestor, which is left out.
fn joints_between(skeleton: &Skeleton, ends: [JointId; 2]) -> Vec<JointId> {
    let mut climbers = ends.map(Some);
    let mut path = Vec::new();
    while climbers[0] != climbers[1] && path.len() < MOST_PIVOTS {
        // Parents come before their children, so the later joint is no ancestor of the other.
        climbers.sort();
        let [_, Some(later)] = climbers else { break };
        path.push(later);
        climbers[1] = skeleton.parents[later.index()];
    }
    path
}
