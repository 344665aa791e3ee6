//! Plays one humanoid's clips on another, by baking them into ordinary clips.
//!
//! Everything passes through a *standard body*: one in a T-pose with its palms down, +y up, facing +z, and so with its
//! left at +x. A bone's *orientation* is the rotation from its place in that body to where it is now. It means the same
//! in every rig, whatever the rig's rest pose and joint axes are.

mod anatomy;
mod axes;
mod body;
mod boots;
mod caveats;
mod clip_names;
mod clips;
mod flesh;
mod followers;
mod legs;
mod mirror;
mod plan;
pub(super) mod reference;
mod rig_match;
mod stage;
mod transfer;
