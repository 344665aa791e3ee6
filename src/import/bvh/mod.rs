//! Biovision's BVH: a skeleton and one clip, in the file's own units and axes.

mod hierarchy;
mod motion;
mod read;
mod words;

pub(super) use read::read;
