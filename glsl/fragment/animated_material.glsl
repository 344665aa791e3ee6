// The properties of a material that clips and expressions drive. Each number is the weight of a blend shape: `MaterialTracks` in Rust.
#include "rigl/stream.glsl"

// For each property, its first blend shape, or -1.
uniform ivec4 rigl_material_tracks[3];

const int RIGL_COLOR_PROPERTY = 0;
const int RIGL_EMISSION_PROPERTY = 1;
const int RIGL_FIRST_MAP_PROPERTY = 2;
const int RIGL_UV_TARGET_PROPERTY = 7;
const int RIGL_FIRST_TOON_PROPERTY = 8;

int rigl_first_track(int property) {
    return rigl_material_tracks[property >> 2][property & 3];
}

float rigl_track(int morph) {
    return rigl_fetch(rigl_first_weights + (morph >> 2))[morph & 3];
}

vec4 rigl_four_tracks(int first) {
    return vec4(rigl_track(first), rigl_track(first + 1), rigl_track(first + 2), rigl_track(first + 3));
}

vec4 rigl_animated_color() {
#ifdef RIGL_COLORED
    // The instance's colour has a negative alpha unless it is to be used.
    if (RIGL_STILL_COLOR.a >= 0.0) {
        return RIGL_STILL_COLOR;
    }
#endif
    int first = rigl_first_track(RIGL_COLOR_PROPERTY);
    return first < 0 ? RIGL_STILL_COLOR : rigl_four_tracks(first);
}

vec3 rigl_animated_emission() {
    int first = rigl_first_track(RIGL_EMISSION_PROPERTY);
    if (first < 0) {
        return rigl_material[1].rgb;
    }
    vec4 color_and_strength = rigl_four_tracks(first);
    return color_and_strength.rgb * color_and_strength.a;
}

// As in KHR_texture_transform.
vec2 rigl_animated_uv(int map, vec2 uv) {
    int first = rigl_first_track(RIGL_FIRST_MAP_PROPERTY + map);
    vec4 offset_and_scale = rigl_four_tracks(first);
    float angle = rigl_track(first + 4);
    return offset_and_scale.xy + mat2(cos(angle), -sin(angle), sin(angle), cos(angle)) * (uv * offset_and_scale.zw);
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
