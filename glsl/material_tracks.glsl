// The properties of a material that clips and expressions drive. Each number is a channel of the pose: `MaterialTracks` in Rust.
#include "rigl/stream.glsl"

// For each property, its first channel, or -1.
uniform ivec4 rigl_material_tracks[3];

const int RIGL_COLOR_PROPERTY = 0;
const int RIGL_EMISSION_PROPERTY = 1;
const int RIGL_FIRST_MAP_PROPERTY = 2;
const int RIGL_UV_TARGET_PROPERTY = 7;
const int RIGL_FIRST_TOON_PROPERTY = 8;

int rigl_first_track(int property) {
    return rigl_material_tracks[property >> 2][property & 3];
}

float rigl_track(int channel) {
    return rigl_fetch(int(rigl_joined(rigl_first_weights)) + (channel >> 2))[channel & 3];
}

vec4 rigl_four_tracks(int first) {
    return vec4(rigl_track(first), rigl_track(first + 1), rigl_track(first + 2), rigl_track(first + 3));
}

// Moves a map's `placed` UVs towards the transform of the `plain` ones that expressions ask for.
vec2 rigl_towards_uv_target(vec2 placed, vec2 plain) {
    int first = rigl_first_track(RIGL_UV_TARGET_PROPERTY);
    if (first < 0) {
        return placed;
    }
    vec4 offset_and_scale = rigl_four_tracks(first);
    return placed * (1.0 - rigl_track(first + 4)) + offset_and_scale.xy + offset_and_scale.zw * plain;
}
