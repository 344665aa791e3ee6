//! The C interface. `rigl.h` is generated from this folder, and its preamble states what pointers must
//! satisfy.

mod boundary;
mod destroy;
mod instance;
mod model;
mod pointers;
mod registry;
mod renderer;
mod scene;
mod transform;
