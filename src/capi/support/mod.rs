//! What all C calls share: handles, errors, and the reading of arguments.

pub(super) mod boundary;
pub(super) mod constants;
pub(super) mod growable;
pub(super) mod key;
pub(super) mod model_object;
pub(super) mod pointers;
pub(super) mod registry;
pub(super) mod scene_object;
pub(super) mod transform;
