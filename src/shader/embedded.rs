//! The files of `glsl/`, built into the library.

macro_rules! files {
    ($($name:literal)*) => {
        pub(super) fn file(name: &str) -> Option<&'static str> {
            match name.strip_prefix("rigl/")? {
                $($name => Some(include_str!(concat!("../../glsl/", $name))),)*
                _ => None,
            }
        }
    };
}

files! {
    "attributes.glsl"
    "bones_stream.glsl"
    "bones_uniform.glsl"
    "capture.vert"
    "deform.glsl"
    "effect.glsl"
    "lighting.glsl"
    "material.glsl"
    "math.glsl"
    "motion.glsl"
    "overlay.frag"
    "place.glsl"
    "rigged.vert"
    "shade.frag"
    "sketch.frag"
    "sketch.vert"
    "skin.comp"
    "soft.glsl"
    "static.vert"
    "stream_buffer.glsl"
    "stream_texture.glsl"
    "surface.glsl"
    "table.glsl"
    "varyings.glsl"
    "vertex.glsl"
    "view.glsl"
    "wind.glsl"
}
