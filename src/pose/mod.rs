//! Turns what an instance plays into palettes, morph weights and boxes. No GL.

mod algebra;
mod batch;
mod constraints;
mod drivers;
mod expressions;

mod gaze;
mod ik;
mod job_pool;
mod lazy_pose;
mod model_space;
mod order;
mod planting;
mod recipe;
mod recipe_reach;
mod reduction;
mod reference;
mod rig;
mod springs;

pub use constraints::{ConstraintKind, JointConstraint};
pub use expressions::{ExpressionKind, Override};
pub use gaze::{Gaze, GazeRange};
pub use ik::look_at::LookAt;
pub use ik::two_bone::TwoBoneIk;
pub use job_pool::JobPool;
#[cfg(feature = "rayon")]
pub use job_pool::RayonPool;
pub use planting::footing::Ground;
pub use springs::chain::{Collider, ColliderShape, SpringChain, SpringJoint};

pub(crate) use batch::batch_poser::BatchPoser;
pub(crate) use batch::lanes::LANES;
pub(crate) use constraints::in_solving_order;
pub(crate) use drivers::Drivers;
pub(crate) use expressions::{Bind, ExpressionRig, ExpressionRules};
pub(crate) use gaze::{GazeCurve, GazeRig};
pub(crate) use ik::constraint::{Constraint, Goal};
pub(crate) use ik::look_at::Look;
pub(crate) use job_pool::run_jobs;
pub(crate) use lazy_pose::{LazyPose, Outdated, SkinPose};
pub(crate) use planting::foot::{Damped, Foot, Phase};
pub(crate) use planting::footing::Footing;
pub(crate) use planting::planter::{Hips, Leg, Legs, Planter, Stance};
pub(crate) use planting::sole::{Boot, BootPoint, Shares, SkinVertex, Sole};
pub(crate) use recipe::{BlendedJoint, Controls, PoseSource, Recipe, TrackedJoint};
pub(crate) use recipe_reach::{reach_sphere, widening_of};
pub(crate) use reduction::Reduction;
pub(crate) use reference::{channel_value, layered_transform, local_transform};
pub(crate) use rig::{BatchLayout, JointSet, Rig};
pub(crate) use springs::chain::{PlacedCollider, Solid};
pub(crate) use springs::spring_rig::SpringRig;
pub(crate) use springs::springs::{SpringMoment, Springs};

pub(crate) use algebra::{Rows, from_rows, to_rows};
