//! VRM 0.x and 1.0, and VRM animations. Each file reads one feature in both versions, and damage costs only that feature.

mod animation;
mod avatar;
mod constraints;
mod containers;
mod expressions;
mod first_person;
mod gaze;
mod humanoid;
mod legacy_expressions;
mod legacy_springs;
mod metadata;
mod references;
mod springs;
pub(super) mod unity;
