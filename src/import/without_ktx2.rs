//! Takes the place of the KTX2 reader in a build that lacks it.

use crate::error::{Error, ErrorKind, Result};
use crate::model::Image;

pub(super) fn read_size(_file: &[u8]) -> Result<(u32, u32)> {
    Err(lacking())
}

pub(super) fn read_image(_file: Vec<u8>) -> Result<Image> {
    Err(lacking())
}

fn lacking() -> Error {
    Error::new(ErrorKind::Unsupported, "KTX2 needs rigl's feature `ktx2`")
}
