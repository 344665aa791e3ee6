//! Changes to the context's state, and putting the host's state back.

pub(super) mod buffer_textures;
mod guard;
pub(super) mod journal;
pub(super) mod raster;
mod read;
mod redirection;
pub(super) mod setting;
mod subroutines;
mod write;
