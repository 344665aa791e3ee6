//! Picks things by name or by index.

use super::pointers::RiglString;
use crate::handle::Key;
use crate::handle::sealed::{Query, Queryable};

/// Picks a clip, joint, blend shape, part or material. Make one with `rigl_name` or `rigl_index`.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct RiglKey {
    /// If it is null, `index` counts.
    name: RiglString,
    index: usize,
}

/// A key for the first thing that has this name. The key borrows the string.
#[unsafe(no_mangle)]
pub extern "C" fn rigl_name(name: RiglString) -> RiglKey {
    RiglKey { name, index: usize::MAX }
}

/// A key for the thing at this place in its model's list.
#[unsafe(no_mangle)]
pub extern "C" fn rigl_index(index: usize) -> RiglKey {
    RiglKey { name: RiglString::NULL, index }
}

impl Queryable for RiglKey {
    fn query(&self) -> Query<'_> {
        match self.name.read_optional() {
            Ok(None) => Query::Index(self.index),
            Ok(Some(name)) => Query::Name(name),
            Err(_) => Query::Name("<text that is not UTF-8>"),
        }
    }
}

impl<Id> Key<Id> for RiglKey {}
