//! The C interface. `.ci/header` generates `rigl.h` from this folder, and its preamble in `cbindgen.toml` states what
//! pointers must satisfy. Safety comments call those "the header's rules".

mod arguments;
mod authoring;
mod avatar;
mod blend_space;
mod boundary;
mod config;
mod crowd;
mod destroy;
mod frame;
mod instance;
mod job_pool;
mod joints;
mod lighting;
mod material;
mod model;
mod model_builder;
mod pass;
mod playback;
mod registry;
mod renderer;
mod saved;
mod scene;
mod springs;
mod toon;
mod tracking;
