//! Adds the scene of a file to the model.

use super::scene::{File, add_nodes};
use super::shapes::PartNames;
use crate::error::Result;
use crate::import::import::Import;
use crate::model::Model;

pub(in crate::import) const EXTENSIONS: [&str; 7] = ["wrl", "vrml", "wrz", "x3d", "x3dz", "x3dv", "x3dvz"];

pub(in crate::import) fn read(bytes: &[u8], import: &mut Import) -> Result<Model> {
    add_scene(bytes, PartNames::FromFile, import)?;
    Ok(import.build())
}

pub(in crate::import) fn add_scene(bytes: &[u8], names: PartNames, import: &mut Import) -> Result<()> {
    add_nodes(&File::parse(bytes, import)?, names, import)
}
