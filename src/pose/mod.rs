//! Turns what an instance plays into palettes, morph weights and boxes. No GL.

mod batch;
mod drivers;
mod far;
mod ik;
mod jobs;
mod lazy;
mod recipe;
mod recipe_reach;
mod reference;
mod rig;

pub(crate) use batch::lanes::LANES;
pub(crate) use batch::poser::BatchPoser;
pub(crate) use drivers::apply::needs_drivers;
pub(crate) use drivers::constraints::in_solving_order;
pub use drivers::constraints::{ConstraintKind, JointConstraint};
pub(crate) use drivers::expressions::{Bind, ExpressionRig, ExpressionRules};
pub use drivers::expressions::{ExpressionKind, Override};
pub use drivers::gaze::{Gaze, GazeRange};
pub(crate) use drivers::gaze::{GazeCurve, GazeRig};
pub(crate) use drivers::set::Drivers;
pub use drivers::springs::chain::{SpringChain, SpringJoint};
pub use drivers::springs::collider::{Collider, ColliderShape};
pub(crate) use drivers::springs::collider::{PlacedCollider, Solid};
pub(crate) use drivers::springs::rig::SpringRig;
pub(crate) use far::blend_errors::{BlendErrors, BlendedClip};
pub(crate) use far::leeway::{needs_leeway, reduction_leeway};
pub(crate) use far::reduction::reduce_rig;
pub(crate) use far::table::{ClipTable, TABLE_ERROR_DIVISOR};
pub(crate) use ik::constraint::{Constraint, Goal};
pub use ik::{LookAt, TwoBoneIk};
pub use jobs::JobPool;
#[cfg(feature = "rayon")]
pub use jobs::RayonPool;
pub(crate) use jobs::run_jobs;
pub(crate) use lazy::{LazyPose, Outdated, PoseSource, SkinPose};
pub(crate) use recipe::{BlendedJoint, Recipe};
pub(crate) use recipe_reach::{reach_sphere, widening_of};
pub(crate) use reference::{local_transform, morph_weight};
pub(crate) use rig::{BatchLayout, JointSet, Reduction, Rig, Rows, from_rows, palette_slot, to_rows};
