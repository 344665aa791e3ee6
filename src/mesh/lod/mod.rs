//! Levels of detail: simplifying a model's surface, and keeping its silhouette.

pub(super) mod copies;
pub(super) mod lens;
pub(super) mod level;
pub(super) mod rest_surface;
pub(super) mod silhouette;
pub(super) mod simplifier;
