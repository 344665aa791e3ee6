// The factors and maps of toon shading. material.glsl includes this, and supplies the UVs.

// `ToonUniforms` in Rust.
uniform vec4 rigl_toon[6];

#define RIGL_SHIFT rigl_toon[0].w
#define RIGL_SHIFT_SCALE rigl_toon[1].w
#define RIGL_SHARPNESS rigl_toon[2].w
#define RIGL_OUTLINE_LIGHTING rigl_toon[3].w
#define RIGL_RIM_POWER rigl_toon[4].x
#define RIGL_RIM_LIFT rigl_toon[4].y
#define RIGL_RIM_LIGHTING rigl_toon[4].z
#define RIGL_AMBIENT_EVENNESS rigl_toon[4].w
#define RIGL_UV_SPEEDS rigl_toon[5].xyz

// The colours, in the order of both the uniforms and the tracks.
const int RIGL_SHADE_COLOR = 0;
const int RIGL_MATCAP_COLOR = 1;
const int RIGL_RIM_COLOR = 2;
const int RIGL_OUTLINE_COLOR = 3;

uniform sampler2D rigl_shade_map;
uniform sampler2D rigl_shift_map;
uniform sampler2D rigl_matcap_map;
uniform sampler2D rigl_rim_map;
uniform sampler2D rigl_uv_speed_map;

vec3 rigl_toon_color(int which) {
#ifdef RIGL_ANIMATED_MATERIAL
    int first = rigl_first_track(RIGL_FIRST_TOON_PROPERTY + which);
    if (first >= 0) {
        return vec3(rigl_track(first), rigl_track(first + 1), rigl_track(first + 2));
    }
#endif
    return rigl_toon[which].rgb;
}

// UVs after they have turned about their middle and scrolled.
vec2 rigl_scrolled(vec2 uv) {
    vec3 travel = RIGL_UV_SPEEDS * RIGL_TIME;
#ifdef RIGL_UV_SPEED_MAP
    int first = RIGL_FIRST_OPTIONAL_UV_TRANSFORM + RIGL_VECTORS_PER_UV_TRANSFORM * RIGL_UV_SPEED_MAP;
    vec3 still = vec3(rigl_still_uvs_for(rigl_lobes[first]), 1.0);
    travel *= texture(rigl_uv_speed_map, still * mat2x3(rigl_lobes[first].xyz, rigl_lobes[first + 1].xyz)).b;
#endif
    return rigl_travelled(uv, travel);
}
