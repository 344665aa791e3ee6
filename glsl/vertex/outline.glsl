// Swells a toon material's surface into the hull of its outline.

#include "math.glsl"
#ifdef RIGL_ANIMATED_MATERIAL
#include "material_tracks.glsl"
#endif

// `outline_uniforms` in Rust: the widths and the speeds of the UVs, each with the rows of its map's UV transform.
uniform vec4 rigl_outline[6];
uniform sampler2D rigl_outline_map;
uniform sampler2D rigl_uv_speed_map;

#define RIGL_WIDTH_IN_MODEL rigl_outline[0].x
#define RIGL_WIDTH_ON_SCREEN rigl_outline[0].y
#define RIGL_OUTLINE_MAX_DISTANCE rigl_outline[0].z

vec2 rigl_outline_uvs(int row) {
    return rigl_outline[row].w > 0.5 ? rigl_vertex_uvs.zw : rigl_vertex_uvs.xy;
}

vec2 rigl_outline_placed(vec2 uv, int row) {
    return vec3(uv, 1.0) * mat2x3(rigl_outline[row].xyz, rigl_outline[row + 1].xyz);
}

// The width's map moves as those of the fragment stage do.
vec2 rigl_outline_map_uv() {
    vec2 uv = rigl_outline_uvs(1);
#ifdef RIGL_SCROLLING
    vec3 travel = rigl_outline[3].xyz * RIGL_TIME;
#ifdef RIGL_UV_SPEED_MAP
    travel *= textureLod(rigl_uv_speed_map, rigl_outline_placed(rigl_outline_uvs(4), 4), 0.0).b;
#endif
    uv = rigl_travelled(uv, travel);
#endif
#ifdef RIGL_ANIMATED_MATERIAL
    return rigl_towards_uv_target(rigl_outline_placed(uv, 1), uv);
#else
    return rigl_outline_placed(uv, 1);
#endif
}

// In world units, for a vertex that is relative to the eye and an instance of some scale.
float rigl_outline_width(vec3 position, float scale) {
    float depth = min((RIGL_TO_CLIP * vec4(position, 1.0)).w, RIGL_ORTHOGRAPHIC ? 1.0 : RIGL_OUTLINE_MAX_DISTANCE);
    float viewport_height = 2.0 * depth / length(transpose(RIGL_TO_CLIP)[1].xyz);
    float width = RIGL_WIDTH_IN_MODEL * scale + RIGL_WIDTH_ON_SCREEN * max(viewport_height, 0.0);
#ifdef RIGL_OUTLINE_MAP
    width *= textureLod(rigl_outline_map, rigl_outline_map_uv(), 0.0).g;
#endif
    return width;
}
