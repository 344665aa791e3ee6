//! One character in a scene: its model and its place. What few instances have is kept apart, so that a crowd stays small.

use crate::anim::{Skeleton, Transform};
use crate::deform::{AppliedEffect, Deformed, EffectInput};
use crate::handle::{JointId, MaterialId};
use crate::mesh::Normals;
use crate::model::{HiddenMeshes, HumanBone, InPlace, Model, Outfit};
use crate::overrides::Overrides;
use crate::pose::{LazyPose, Outdated, Planter, Recipe};
use crate::scene::handle::{Clock, InstanceId};
use glam::{Affine3A, Mat3A, Mat4, Vec3, Vec4};
use std::collections::BTreeMap;
use std::sync::Arc;

/// A model in a scene, with its own transform, playback and appearance.
pub struct Instance {
    pub(crate) id: InstanceId,
    /// Under root motion, its clips are held in place.
    pub(crate) model: Model,
    /// For an attached instance, this is current only after the scene has made it follow its carrier.
    pub(crate) world: Affine3A,
    pub(crate) tint: Vec4,
    pub(crate) user_data: Vec4,
    pub(crate) layer_mask: u32,
    pub(crate) recipe: Recipe,
    pub(crate) clock: Arc<Clock>,
    /// The scene time that the recipe has caught up with.
    pub(crate) synced: f64,
    /// Counts the changes to the pose. A pose of any other version is stale.
    pub(crate) pose_version: u64,
    /// What the scene has not taken note of yet.
    pub(crate) change: Change,
    /// Whether `reset_motion` was called since the scene was last shown between its steps.
    pub(crate) has_jumped: bool,
    /// The same for `set_playback`.
    pub(crate) was_restored: bool,
    pub(super) queried: QueriedPose,
    pub(crate) extras: Option<Box<Extras>>,
}

/// How far a change to an instance reaches. Each kind includes those before it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Change {
    None,
    /// Whether and how it is drawn.
    Visibility,
    /// What a renderer uploads for it.
    Upload,
}

impl Instance {
    pub(crate) fn new(id: InstanceId, model: Model, transform: Mat4, clock: Arc<Clock>) -> Self {
        let mut instance = Self {
            id,
            model,
            world: Affine3A::from_mat4(transform),
            tint: Vec4::ONE,
            user_data: Vec4::ZERO,
            layer_mask: 1,
            recipe: Recipe::default(),
            synced: clock.now(),
            clock,
            pose_version: 1,
            change: Change::Upload,
            has_jumped: false,
            was_restored: false,
            queried: QueriedPose::default(),
            extras: None,
        };
        instance.follow_drivers();
        instance
    }

    /// This instance's handle.
    pub fn id(&self) -> InstanceId {
        self.id
    }

    /// The model that this is an instance of.
    pub fn model(&self) -> &Model {
        self.root().map_or(&self.model, |root| &root.given)
    }

    /// From model space to the world, or to the joint that the instance is attached to.
    pub fn transform(&self) -> Mat4 {
        self.attachment().map_or(self.world, |attachment| attachment.given).into()
    }

    /// Moves the instance, which poses it again only under IK, gaze or springs. A transform that is not finite hides it.
    #[inline]
    pub fn set_transform(&mut self, transform: Mat4) -> &mut Self {
        let mut world = Affine3A::from_mat4(transform);
        if let Some(attachment) = self.attachment_mut() {
            attachment.given = world;
            attachment.local = in_joint(attachment.frame, &world);
            world = attachment.joint_in_world * attachment.local;
        }
        self.move_to(world);
        self.note(Change::Upload)
    }

    #[inline]
    pub(crate) fn move_to(&mut self, world: Affine3A) {
        self.world = world;
        if self.recipe.reads_world() {
            self.pose_version += 1;
        }
    }

    /// To the world, or to the own space of the joint that it is attached to.
    #[inline]
    pub(crate) fn own_transform(&self) -> &Affine3A {
        self.attachment().map_or(&self.world, |attachment| &attachment.local)
    }

    /// Sets whether this instance goes through the skin cache even when
    /// [`Config::skin_once`](crate::Config::skin_once) is off.
    pub fn set_skin_once(&mut self, skins_once: bool) -> &mut Self {
        self.extras_mut().skins_once = skins_once;
        self.note(Change::Visibility)
    }

    /// As [`set_skin_once`](Self::set_skin_once) left it.
    #[inline]
    pub fn skin_once(&self) -> bool {
        self.extras.as_ref().is_some_and(|extras| extras.skins_once)
    }

    #[inline]
    pub(crate) fn attachment(&self) -> Option<&Attachment> {
        self.extras.as_ref()?.attachment.as_ref()
    }

    #[inline]
    pub(crate) fn attachment_mut(&mut self) -> Option<&mut Attachment> {
        self.extras.as_mut()?.attachment.as_mut()
    }

    #[inline]
    pub(super) fn root(&self) -> Option<&Root> {
        self.extras.as_ref()?.reports.root.as_ref()
    }

    /// The instances that are attached to this one.
    pub(crate) fn carried(&self) -> impl Iterator<Item = InstanceId> {
        self.extras.iter().flat_map(|extras| extras.carried.keys()).copied()
    }

    /// A token that lives as long as the instance does.
    pub(crate) fn liveness(&mut self) -> &Arc<()> {
        &self.extras_mut().alive
    }

    pub(crate) fn extras_mut(&mut self) -> &mut Extras {
        self.extras.get_or_insert_default()
    }

    #[inline]
    pub(crate) fn note(&mut self, change: Change) -> &mut Self {
        self.change = self.change.max(change);
        self
    }

    #[inline]
    pub(super) fn pose_changed(&mut self) -> &mut Self {
        if let Some(springs) = self.recipe.springs_mut() {
            springs.simulation_mut().is_queried = false;
        }
        self.changed_as_a_whole()
    }

    /// The same after the whole recipe was replaced, with what its springs know.
    #[inline]
    pub(crate) fn changed_as_a_whole(&mut self) -> &mut Self {
        self.pose_version += 1;
        self.note(Change::Upload)
    }

    /// Notes a change that leaves the rest of a queried pose good.
    #[inline]
    pub(super) fn part_of_pose_changed(&mut self, outdated: Outdated) -> &mut Self {
        self.pose_changed();
        self.queried.carry_over(self.pose_version, &self.model.asset().skeleton, outdated);
        self
    }
}

#[derive(Default)]
pub(crate) struct Extras {
    pub attachment: Option<Attachment>,
    /// The instances that are attached to this one, each with its joint. Their attachments repeat that.
    pub carried: BTreeMap<InstanceId, JointId>,
    pub is_hidden: bool,
    pub hidden: HiddenMeshes,
    /// For the hidden parts, once the scene has seen them.
    pub outfit: Option<Arc<Outfit>>,
    pub is_outfit_outdated: bool,
    pub colors: Option<Box<Colors>>,
    /// Working memory for blending a host's pose in.
    pub placed_joints: Vec<Mat4>,
    pub planter: Option<Box<Planter>>,
    /// The step that a restored playback last took, for as long as the clock has the time and the last step beside it.
    pub restored_step: Option<(f64, [f64; 2])>,
    pub skins_once: bool,
    pub has_springs_off: bool,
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

impl Colors {
    /// Each material's colour, with its index in place of its alpha.
    pub fn recolored(&self) -> impl Iterator<Item = Vec4> {
        self.materials.iter().map(|(material, color)| color.with_w(material.index() as f32))
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Attachment {
    pub carrier: InstanceId,
    pub joint: JointId,
    /// The bone whose standard frame it sits in, if it does not sit in the joint's frame.
    pub bone: Option<HumanBone>,
    /// From that frame to the joint's own space.
    pub frame: Mat3A,
    /// The instance's transform in that frame, and in the joint's own space.
    pub given: Affine3A,
    pub local: Affine3A,
    /// The joint in world space, when the instance last followed its carrier.
    pub joint_in_world: Affine3A,
    /// The scene's revision at that time, or 0 if a carrier has changed since.
    pub followed_at: u64,
}

/// A transform that is relative to a frame, in the space that `frame` takes that to.
#[inline]
pub(crate) fn in_joint(frame: Mat3A, transform: &Affine3A) -> Affine3A {
    Affine3A { matrix3: frame, ..Affine3A::IDENTITY } * *transform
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
    pub root: Option<Root>,
    pub root_motion: Transform,
    /// Whether the scene has the instance on its list of those that report.
    pub is_listed: bool,
}

/// Where an instance's root motion comes from.
pub(crate) struct Root {
    /// The model that the host gave.
    pub given: Model,
    pub in_place: Arc<InPlace>,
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
