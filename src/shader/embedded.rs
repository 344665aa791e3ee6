//! The files of `glsl/`, built into the library.
//!
//! A file is included as `rigl/` and its own name, whichever folder it lies in.

macro_rules! embed {
    ($($folder:literal: [$($name:literal),* $(,)?],)*) => {
        /// The text of the built-in file that an `#include` of `name` means.
        pub(super) fn file(name: &str) -> Option<&'static str> {
            match name.strip_prefix("rigl/")? {
                $($($name => Some(include_str!(concat!("../../glsl/", $folder, "/", $name))),)*)*
                _ => None,
            }
        }
    };
}

embed! {
    // Shared by the vertex and the fragment stage.
    ".": ["inputs.glsl", "material_tracks.glsl", "math.glsl", "varyings.glsl", "view.glsl"],
    "api": ["identity.glsl", "lighting.glsl", "motion.glsl", "shadow.glsl", "surface.glsl"],
    "debug": ["overlay.frag", "sketch.frag", "sketch.vert"],
    "effects": ["effect.glsl", "soft.glsl", "wind.glsl"],
    "fragment": [
        "animated_material.glsl",
        "lobes.glsl",
        "material.glsl",
        "proxy_material.glsl",
        "shade.frag",
        "toon_material.glsl",
        "toon_surface.glsl",
        "unused.frag",
    ],
    "light": ["brdf.glsl", "cube_map.vert", "environment.glsl", "lights.glsl", "tone.glsl", "toon.glsl"],
    "vertex": [
        "cached.vert",
        "capture.vert",
        "deform.glsl",
        "dual_skin.glsl",
        "hook.glsl",
        "morphed_surface.glsl",
        "outline.glsl",
        "place.glsl",
        "proxy.glsl",
        "rigged.vert",
        "skin.comp",
        "static.vert",
        "vertex.glsl",
    ],
    "vertex/inputs": [
        "attributes.glsl",
        "bones_stream.glsl",
        "bones_uniform.glsl",
        "cache_buffer.glsl",
        "record.glsl",
        "stream.glsl",
        "stream_buffer.glsl",
        "stream_texture.glsl",
        "table.glsl",
    ],
}
