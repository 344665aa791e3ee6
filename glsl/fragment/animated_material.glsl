// The colours and the UVs of a material that clips and expressions drive.
#include "material_tracks.glsl"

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
