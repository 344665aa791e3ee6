//! Materials and their textures.

pub(super) mod properties;
