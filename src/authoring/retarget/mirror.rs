//! Swaps a humanoid's left and right in a clip.

use super::axes::Axes;
use super::body::Body;
use super::clips::retarget;
use super::reference::Reference;
use super::stage::Stage;
use super::transfer::PoseTransfer;
use crate::anim::{Clip, Target, Transform};
use crate::error::{At, Result};
use crate::handle::{ClipId, JointId, Key};
use crate::model::Model;
use glam::{Affine3A, Quat, Vec3};

// These are shares of a leg's length.

/// A joint outside the map has a counterpart if one rests this near to its mirror image.
const SYMMETRY_TOLERANCE: f32 = 0.05;
/// A body whose pelvis is this near to the origin's plane stands in it.
const CENTERING_TOLERANCE: f32 = 0.3;

/// A counterpart is looked for among this many siblings.
const MOST_SIBLINGS: usize = 256;

impl Model {
    /// This model with the mirror image of a humanoid's clip, under `name`: what the left side did, the right side does. Events
    /// and the tracks of faces and materials are copied as they are. A clip that has that name is replaced.
    pub fn with_mirrored_clip(&self, clip: impl Key<ClipId>, name: &str) -> Result<Self> {
        let asset = self.asset();
        let clip = &asset.clips[self.clips().find(clip)?.index()];
        let humanoid = self.complete_humanoid().at("the model")?;
        let mut mirror = Mirror::new(Reference::of(self, &humanoid), clip);

        let mut others = clip.retargeted(&mut |target| match target {
            Target::Scale(joint) => vec![Target::Scale(mirror.counterparts[joint.index()].unwrap_or(joint))],
            Target::Translation(joint) | Target::Rotation(joint)
                if mirror.counterparts[joint.index()].is_some() =>
            {
                Vec::new()
            }
            other => vec![other],
        });
        others.given_gait =
            clip.given_gait.map(|(time, cycles)| (time + clip.duration / (2.0 * f32::from(cycles)), cycles));
        self.with_clip(name, retarget(clip, &others, [&asset.skeleton; 2], &mut mirror)?)
    }
}

struct Mirror<'a> {
    /// In the latest pose, and in its image.
    source: Body<'a>,
    image: Body<'a>,
    /// For each joint, the one whose part it takes. That is itself in the middle of the body.
    counterparts: Vec<Option<JointId>>,
    /// For each joint, what turns its rotation into an orientation that is the same on both sides.
    offsets: Vec<Quat>,
    /// For each joint, whether the clip turns it, and whether it slides it.
    is_turned: Vec<bool>,
    is_slid: Vec<bool>,
    plane: Plane,
}

#[derive(Clone, Copy)]
struct Plane {
    /// From the standard body's space to model space.
    basis: Quat,
    point: Vec3,
}

impl Plane {
    fn of_place(&self, place: Vec3) -> Vec3 {
        self.point + (place - self.point).reflect(self.basis * Vec3::X)
    }

    fn of_orientation(&self, orientation: Quat) -> Quat {
        let [x, y, z, w] = (self.basis.inverse() * orientation).to_array();
        self.basis * Quat::from_xyzw(x, -y, -z, w)
    }
}

impl<'a> Mirror<'a> {
    fn new(Reference { rest, axes, stage, .. }: Reference<'a>, clip: &Clip) -> Self {
        let (skeleton, Stage { basis, origin, .. }) = (rest.skeleton, stage);
        let is_centered = origin.dot(basis * Vec3::X).abs() < CENTERING_TOLERANCE * rest.leg_length();

        // A joint outside the map turns with the nearest bone above it.
        let mut leaders = vec![None; rest.joints.len()];
        for (_, joint) in rest.humanoid.iter() {
            leaders[joint.index()] = Some(joint);
        }
        let mut offsets = Vec::new();
        for (joint, parent) in skeleton.joint_ids().zip(&skeleton.parents) {
            leaders[joint.index()] = leaders[joint.index()].or_else(|| leaders[parent.as_ref()?.index()]);
            offsets.push(axes.offset_as(joint, leaders[joint.index()].unwrap_or(joint)));
        }

        let mut is_slid = vec![false; rest.joints.len()];
        for target in clip.targets_off_rest(&skeleton.rest) {
            if let Target::Translation(joint) = target {
                is_slid[joint.index()] = true;
            }
        }
        Self {
            counterparts: counterparts(&axes),
            offsets,
            is_turned: skeleton.joint_ids().map(|joint| clip.has_track(Target::Rotation(joint))).collect(),
            is_slid,
            plane: Plane { basis, point: if is_centered { Vec3::ZERO } else { origin } },
            source: rest.clone(),
            image: rest,
        }
    }
}

/// Bones pair off by the map. Other joints do so by where they are, below joints that have paired off.
fn counterparts(axes: &Axes) -> Vec<Option<JointId>> {
    let body = &axes.reference;
    let skeleton = body.skeleton;
    let plane = Plane { basis: axes.trunk, point: body.pelvis() };
    let mut counterparts = vec![None; body.joints.len()];
    for (bone, joint) in body.humanoid.iter() {
        counterparts[joint.index()] = body.humanoid.joint(bone.mirrored());
    }
    // The roots come first.
    let mut children = vec![Vec::new(); body.joints.len() + 1];
    let family = |parent: Option<JointId>| parent.map_or(0, |parent| parent.index() + 1);
    for (joint, &parent) in skeleton.joint_ids().zip(&skeleton.parents) {
        children[family(parent)].push(joint);
    }

    let tolerance = SYMMETRY_TOLERANCE * body.leg_length();
    for (joint, parent) in skeleton.joint_ids().zip(&skeleton.parents) {
        let other_parent = parent.and_then(|parent| counterparts[parent.index()]);
        if counterparts[joint.index()].is_some() || parent.is_some() != other_parent.is_some() {
            continue;
        }
        let image = plane.of_place(body.joint_position(joint));
        let miss = |other: &JointId| body.joint_position(*other).distance(image);
        let siblings = children[family(other_parent)].iter().copied().take(MOST_SIBLINGS);
        let free = siblings.filter(|other| counterparts[other.index()].is_none() && miss(other) < tolerance);
        if let Some(other) = free.min_by(|a, b| miss(a).total_cmp(&miss(b))) {
            counterparts[joint.index()] = Some(other);
            counterparts[other.index()] = Some(joint);
        }
    }
    counterparts
}

impl PoseTransfer for Mirror<'_> {
    fn targets(&self, _: &Clip) -> Vec<Target> {
        let mut targets = Vec::new();
        for (joint, other) in self.source.skeleton.joint_ids().zip(&self.counterparts) {
            let Some(other) = other else { continue };
            targets.extend(self.is_turned[other.index()].then_some(Target::Rotation(joint)));
            targets.extend(self.is_slid[other.index()].then_some(Target::Translation(joint)));
        }
        targets
    }

    fn transfer(&mut self, source_locals: &[Transform], locals: &mut [Transform]) {
        self.source.set_pose(source_locals);
        for (index, local) in locals.iter_mut().enumerate() {
            let parent = self.image.skeleton.parents[index];
            let parent = parent.map_or(Affine3A::IDENTITY, |parent| self.image.joints[parent.index()]);
            let Some(other) = self.counterparts[index] else {
                self.image.joints[index] = parent * source_locals[index].to_affine();
                continue;
            };

            local.scale = source_locals[other.index()].scale.abs().copysign(local.scale);
            if self.is_turned[other.index()] {
                let orientation = self.source.joint_rotation(other) * self.offsets[other.index()];
                local
                    .turn_to(&parent, self.plane.of_orientation(orientation) * self.offsets[index].inverse());
            }
            if self.is_slid[other.index()] {
                local.translation =
                    parent.inverse().transform_point3(self.plane.of_place(self.source.joint_position(other)));
            }
            self.image.joints[index] = parent * local.to_affine();
        }
    }
}
