//! Reads a BVH file into a model that has no meshes.

use super::hierarchy::read_hierarchy;
use super::motion::read_motion;
use super::words::Words;
use crate::error::{At, Result};
use crate::import::context::Import;
use crate::import::text;
use crate::model::Model;

pub(in crate::import) fn read(bytes: &[u8], import: &mut Import) -> Result<Model> {
    import.budget.bytes.spend(text::decoded_bytes(bytes))?;
    let text = text::decode(bytes);
    let mut words = Words::new(&text);

    let outcome = read_sections(&mut words, import);
    outcome.at(format_args!("line {}", words.line))?;
    Ok(import.build())
}

fn read_sections(words: &mut Words, import: &mut Import) -> Result<()> {
    let joints = read_hierarchy(words, import)?;
    if words.is_at_end() { Ok(()) } else { read_motion(&joints, words, import) }
}
