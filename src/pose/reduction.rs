//! A rig with only some of its joints, and what of a recipe still matters to it.

use super::algebra::{Rows, to_rows};
use super::drivers::Drivers;
use super::recipe::Controls;
use super::rig::JointSet;
use crate::anim::{Bone, Skeleton};
use crate::bounds::Sphere;
use crate::handle::JointId;
use glam::{Affine3A, Vec3, Vec4};

pub(crate) struct Reduction {
    pub joints: JointSet,
    /// The same joints, as a list.
    listed: Vec<JointId>,
    /// They make the palette.
    pub bones: Vec<Bone>,
    /// For each bone, the middle of its skin and how far that spreads.
    pub spheres: Vec<Sphere>,
    /// Whether the palette ends with a bone that never moves.
    pub has_still_bone: bool,
    /// Whether a spring, a constraint or the gaze turns any of its joints.
    pub has_drivers: bool,

    /// Whether IK and drivers work on the joints that it lacks too.
    pub is_exact: bool,
    /// Those of `bones` that decide the winding of a mesh.
    pub winding_bones: Vec<usize>,
}

impl Reduction {
    pub fn new(
        skeleton: &Skeleton,
        drivers: &Drivers,
        bones: Vec<Bone>,
        spheres: Vec<Sphere>,
        has_still_bone: bool,
    ) -> Self {
        let joints = JointSet::new(skeleton, bones.iter().map(|bone| bone.joint));
        let listed = (0..)
            .map(JointId)
            .zip(&joints.includes)
            .filter(|&(_, &is_in)| is_in)
            .map(|(joint, _)| joint)
            .collect();
        let has_drivers = drivers.turned_joints().any(|joint| joints.includes[joint.index()]);
        Self {
            joints,
            listed,
            bones,
            spheres,
            has_still_bone,
            has_drivers,
            is_exact: false,
            winding_bones: Vec::new(),
        }
    }

    /// The rig whose palette is one joint in model space. What it carries is taken to reach `length` of its units.
    pub fn to_joint(skeleton: &Skeleton, drivers: &Drivers, joint: JointId, length: f32) -> Self {
        let bones = vec![Bone { joint, inverse_bind: Affine3A::IDENTITY }];
        Self::new(skeleton, drivers, bones, vec![Sphere::new(Vec3::ZERO, length)], false)
    }

    #[inline]
    pub fn palette_length(&self) -> usize {
        self.bones.len() + usize::from(self.has_still_bone)
    }

    /// A palette from the matrices of `bones`.
    #[inline]
    pub fn whole_palette(&self, posed: &[Rows]) -> impl Iterator<Item = Rows> {
        posed.iter().copied().chain(self.has_still_bone.then(|| to_rows(&Affine3A::IDENTITY)))
    }

    /// How far the skin of any bone lies apart in two palettes, on average.
    #[inline]
    pub fn distance(&self, first: &[Rows], second: &[Rows]) -> f32 {
        let of_bone = |(skin, (first, second)): (&Sphere, (&Rows, &Rows))| {
            let of_row = |axis: usize| {
                let change = Vec4::from(first[axis]) - Vec4::from(second[axis]);
                change.dot(skin.center.extend(1.0)).powi(2)
                    + change.truncate().length_squared() * skin.radius.powi(2) / 2.0
            };
            of_row(0) + of_row(1) + of_row(2)
        };
        self.spheres.iter().zip(first.iter().zip(second)).map(of_bone).fold(0.0, f32::max).sqrt()
    }

    /// Whether any of these controls moves one of its joints.
    pub fn heeds(&self, controls: &Controls) -> bool {
        let has = |joint: JointId| self.joints.includes[joint.index()];
        let set_joints = controls.joints.iter().chain(controls.offsets()).map(|(joint, _)| joint);
        let set_joints = set_joints.chain(controls.tracked.iter().map(|(joint, _)| joint));
        (self.has_drivers && controls.needs_drivers())
            || !controls.local_pose.is_empty()
            || !controls.model_pose.is_empty()
            || controls.constraints.iter().any(|constraint| has(constraint.top))
            || set_joints.chain(controls.blended_joints.iter().map(|blended| blended.joint)).any(has)
            || controls
                .active_layers()
                .any(|layer| self.listed.iter().rev().any(|&joint| layer.mask_weight(joint) > 0.0))
    }

    /// Whether posing its joints under these controls takes others too, which an IK chain or a driver reads.
    pub fn needs_all_joints(&self, controls: &Controls) -> bool {
        (self.has_drivers && controls.needs_drivers())
            || !controls.constraints.iter().all(|constraint| constraint.can_be_solved_on(&self.joints))
    }
}
