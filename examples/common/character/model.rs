//! Puts the character together.

use super::body::add_body;
use super::clips::add_clips;
use super::scarf::with_swinging_scarf;
use super::skeleton::add_skeleton;
use rigl::{BuildOptions, Model, ModelBuilder, Result};

pub fn build(options: BuildOptions) -> Result<Model> {
    let mut builder = ModelBuilder::with_options(options);
    let skeleton = add_skeleton(&mut builder)?;
    add_body(&mut builder, &skeleton)?;
    add_clips(&mut builder, &skeleton)?;
    with_swinging_scarf(&builder.build(), &skeleton)
}
