//! What few instances have, kept apart so that a crowd stays small.

use crate::anim::{Skeleton, Transform};
use crate::deform::{AppliedEffect, Deformed, EffectInput};
use crate::handle::{JointId, MaterialId};
use crate::mesh::Normals;
use crate::model::HiddenMeshes;
use crate::overrides::Overrides;
use crate::pose::{LazyPose, Outdated, Recipe};
use crate::scene::handle::InstanceId;
use glam::{Affine3A, Mat4, Vec3, Vec4};
use std::collections::BTreeSet;
use std::sync::Arc;

#[derive(Default)]
pub(crate) struct Extras {
    pub attachment: Option<Attachment>,
    /// The instances that are attached to this one.
    pub carried: BTreeSet<InstanceId>,
    pub is_hidden: bool,
    pub hidden: HiddenMeshes,
    pub colors: Option<Box<Colors>>,
    /// Working memory for blending a host's pose in.
    pub placed_joints: Vec<Mat4>,
    pub skins_once: bool,
    pub effect: Option<Box<AppliedEffect>>,
    /// Counts the changes to the effect and its input.
    pub effect_version: u64,
    pub deformed: DeformedCopy,
    pub history: Option<Box<History>>,
    pub reports: Reports,
    /// Renderers keep a weak reference, to learn when the instance is gone.
    pub alive: Arc<()>,
}

/// The colours that make an instance's record longer.
#[derive(Default)]
pub(crate) struct Colors {
    pub flash: Vec3,
    /// One minus the opacity.
    pub transparency: f32,
    pub materials: Overrides<MaterialId, Vec4>,
}

#[derive(Clone, Copy)]
pub(crate) struct Attachment {
    pub carrier: InstanceId,
    pub joint: JointId,
    /// The instance's transform, relative to the joint.
    pub local: Affine3A,
    /// The joint in world space, when the instance last followed its carrier.
    pub joint_in_world: Affine3A,
    /// The scene's revision at that time, or 0 if a carrier has changed since.
    pub followed_at: u64,
}

/// The software deformer's last results.
#[derive(Default)]
pub(crate) struct DeformedCopy {
    pub batches: Vec<Deformed>,
    /// The shape that they show; 0 for none.
    pub shape_version: u64,
    pub normals: Normals,
}

#[derive(Default)]
pub(crate) struct Reports {
    pub wants_events: bool,
    pub root_motion: Transform,
    /// Whether the scene has the instance on its list of those that report.
    pub is_listed: bool,
}

/// An instance as the latest frame drew it, and as the one before did.
#[derive(Default)]
pub(crate) struct History {
    pub latest: Snapshot,
    pub previous: Snapshot,
}

/// What it takes to pose and place an instance again as one frame drew it.
#[derive(Default)]
pub(crate) struct Snapshot {
    pub world: Affine3A,
    pub recipe: Recipe,
    pub pose_version: u64,
    pub shape_version: u64,
    pub effect_input: Option<EffectInput>,
    /// For the software deformer.
    pub queried: QueriedPose,
}

/// A pose for queries, which takes memory only once there has been one.
#[derive(Default)]
pub(crate) struct QueriedPose(Option<Box<VersionedPose>>);

#[derive(Default)]
struct VersionedPose {
    version: u64,
    pose: LazyPose,
}

impl QueriedPose {
    /// The pose, started afresh unless it is of this version already.
    pub fn at_version(&mut self, version: u64, skeleton: &Skeleton) -> &mut LazyPose {
        let kept = self.0.get_or_insert_default();
        if kept.version != version {
            kept.version = version;
            kept.pose.restart(skeleton);
        }
        &mut kept.pose
    }

    /// Carries a pose of the version before over to `version`, which differs from it in one part.
    #[inline]
    pub fn carry_over(&mut self, version: u64, skeleton: &Skeleton, outdated: Outdated) {
        if let Some(kept) = &mut self.0
            && kept.version + 1 == version
        {
            kept.version = version;
            kept.pose.forget(skeleton, outdated);
        }
    }
}
