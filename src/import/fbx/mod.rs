//! FBX. The `ufbx` crate parses the file and evaluates its curves.

mod clips;
mod materials;
mod meshes;
pub(super) mod read;
mod reader;

pub(super) use read::read;
