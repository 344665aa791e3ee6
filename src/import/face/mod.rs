//! MPEG-4 face files, as the Xface toolkit stores them.

mod fap;
mod fdp;

use super::{Budget, LoadOptions, source};
use crate::Result;
use crate::error::At;
use std::path::Path;

fn load<T>(path: &Path, parse: fn(&str, &[u8]) -> Result<T>) -> Result<T> {
    let bytes = source::read_file(path, &mut Budget::new(&LoadOptions::default())).at(path.display())?;
    parse(&path.to_string_lossy(), &bytes)
}
