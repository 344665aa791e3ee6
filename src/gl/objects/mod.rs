pub(super) mod buffer;
pub(super) mod texture;
