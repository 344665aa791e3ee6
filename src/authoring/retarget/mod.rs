//! Plays one humanoid's clips on another, by baking them into ordinary clips.
//!
//! Everything passes through a *standard body*: one in a T-pose with its palms down, +y up, facing +z, and so with its
//! left at +x. A bone's *orientation* is the rotation from its place in that body to where it is now. It means the same
//! in every rig, whatever the rig's rest pose and joint axes are.

mod anatomy;
mod body;
mod clip_names;
mod clips;
mod mirror;
mod plan;
mod rig_match;
pub(super) mod stage;
mod transfer;
