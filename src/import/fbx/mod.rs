//! FBX. The `ufbx` crate parses the file and evaluates its curves.

mod clips;
mod convert;
mod materials;
mod meshes;
mod morphs;
mod read;
mod reader;
mod skins;

pub(super) use read::read;
