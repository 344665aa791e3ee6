//! What makes a model a living avatar. VRM files fill these in, and code can set them up on any model.

mod constraints;
pub(super) mod expression;
pub(super) mod expressions;
mod facing;
mod first_person;
pub(super) mod gaze;
pub(super) mod metadata;
pub(super) mod springs;
