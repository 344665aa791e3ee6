//! The C interface. `.ci/header` generates `rigl.h` from this folder, and its preamble in `cbindgen.toml` states what
//! pointers must satisfy. Safety comments call those "the header's rules".

mod destroy;
mod instance;
mod model;
mod render;
mod scene;
mod support;
