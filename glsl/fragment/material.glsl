// A material's factors and maps. The including file supplies the varyings.

// `MaterialUniforms` in Rust.
uniform vec4 rigl_material[14];

#ifdef RIGL_COLORED
#define RIGL_STILL_COLOR rigl_instance_material_color
#else
#define RIGL_STILL_COLOR rigl_material[0]
#endif

#ifdef RIGL_ANIMATED_MATERIAL
#include "animated_material.glsl"
#define RIGL_BASE_COLOR rigl_animated_color()
#define RIGL_EMISSIVE rigl_animated_emission()
#else
#define RIGL_BASE_COLOR RIGL_STILL_COLOR
#define RIGL_EMISSIVE rigl_material[1].rgb
#endif

#define RIGL_ALPHA_CUTOFF rigl_material[1].w
#define RIGL_METALLIC rigl_material[2].x
#define RIGL_ROUGHNESS rigl_material[2].y
#define RIGL_NORMAL_SCALE rigl_material[2].z
#define RIGL_OCCLUSION_STRENGTH rigl_material[2].w
#define RIGL_UNLIT (rigl_material[3].x > 0.5)
#define RIGL_NORMAL_MAPPED (rigl_material[3].y > 0.5)
// Lines and points that have no normals are unlit, but still give off their light.
#define RIGL_GLOWS (rigl_material[3].z > 0.5)

// Each map has the two rows of its UV transform, with the UV set in the first `w`.
const int RIGL_FIRST_UV_TRANSFORM = 4;
const int RIGL_VECTORS_PER_UV_TRANSFORM = 2;

// The maps, in the order of `Material::maps`.
const int RIGL_BASE_COLOR_MAP = 0;
const int RIGL_METALLIC_ROUGHNESS_MAP = 1;
const int RIGL_NORMAL_MAP = 2;
const int RIGL_OCCLUSION_MAP = 3;
const int RIGL_EMISSIVE_MAP = 4;

// A map that the material lacks is white.
#ifdef RIGL_IMAGE_ARRAY
uniform sampler2DArray rigl_base_color_map;
#define RIGL_BASE_COLOR_UV vec3(rigl_map_uv(RIGL_BASE_COLOR_MAP), rigl_array_index)
#else
uniform sampler2D rigl_base_color_map;
#define RIGL_BASE_COLOR_UV rigl_map_uv(RIGL_BASE_COLOR_MAP)
#endif
uniform sampler2D rigl_metallic_roughness_map;
uniform sampler2D rigl_normal_map;
uniform sampler2D rigl_occlusion_map;
uniform sampler2D rigl_emissive_map;

// `lobe_uniforms` in Rust: three vectors of factors, and the UV transform of each optional map.
uniform vec4 rigl_lobes[29];
const int RIGL_FIRST_OPTIONAL_UV_TRANSFORM = 3;

// The UVs of the set that the first row of a transform names.
vec2 rigl_still_uvs_for(vec4 u_row) {
#ifdef RIGL_HAS_UV1
    return u_row.w > 0.5 ? rigl_vertex_uvs.zw : rigl_vertex_uvs.xy;
#else
    return rigl_vertex_uvs.xy;
#endif
}

#ifdef RIGL_TOON
#include "toon_material.glsl"
#endif

vec2 rigl_uvs_for(vec4 u_row) {
#ifdef RIGL_SCROLLING
    return rigl_scrolled(rigl_still_uvs_for(u_row));
#else
    return rigl_still_uvs_for(u_row);
#endif
}

vec2 rigl_transformed_uv(vec4 u_row, vec4 v_row) {
    vec3 uv = vec3(rigl_uvs_for(u_row), 1.0);
    vec2 placed = vec2(dot(u_row.xyz, uv), dot(v_row.xyz, uv));
#ifdef RIGL_ANIMATED_MATERIAL
    placed = rigl_towards_uv_target(placed, uv.xy);
#endif
    return placed;
}

// Where this fragment reads the map at some place in `Material::optional_maps`.
vec2 rigl_optional_uv(int map) {
    int first = RIGL_FIRST_OPTIONAL_UV_TRANSFORM + RIGL_VECTORS_PER_UV_TRANSFORM * map;
    return rigl_transformed_uv(rigl_lobes[first], rigl_lobes[first + 1]);
}

// Where this fragment reads a map.
vec2 rigl_map_uv(int map) {
    int first = RIGL_FIRST_UV_TRANSFORM + RIGL_VECTORS_PER_UV_TRANSFORM * map;
#ifdef RIGL_ANIMATED_MATERIAL
    if (rigl_first_track(RIGL_FIRST_MAP_PROPERTY + map) >= 0) {
        vec2 uv = rigl_uvs_for(rigl_material[first]);
        return rigl_towards_uv_target(rigl_animated_uv(map, uv), uv);
    }
#endif
    return rigl_transformed_uv(rigl_material[first], rigl_material[first + 1]);
}
