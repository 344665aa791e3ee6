// `material_uniforms` in src/render/uniforms.rs.
uniform vec4 rigl_material[14];
#define RIGL_BASE_COLOR rigl_material[0]
#define RIGL_EMISSIVE rigl_material[1].rgb
#define RIGL_ALPHA_CUTOFF rigl_material[1].w
#define RIGL_METALLIC rigl_material[2].x
#define RIGL_ROUGHNESS rigl_material[2].y
#define RIGL_NORMAL_SCALE rigl_material[2].z
#define RIGL_OCCLUSION_STRENGTH rigl_material[2].w
#define RIGL_UNLIT (rigl_material[3].x > 0.5)
#define RIGL_NORMAL_MAPPED (rigl_material[3].y > 0.5)

// A map that the material lacks is white.
#ifdef RIGL_LAYERED
uniform sampler2DArray rigl_base_color_map;
#define RIGL_BASE_COLOR_UV vec3(rigl_map_uv(0), rigl_layer)
#else
uniform sampler2D rigl_base_color_map;
#define RIGL_BASE_COLOR_UV rigl_map_uv(0)
#endif
uniform sampler2D rigl_metallic_roughness_map;
uniform sampler2D rigl_normal_map;
uniform sampler2D rigl_occlusion_map;
uniform sampler2D rigl_emissive_map;

// Each map has two rows of its UV transform, with the UV set in the first `w`.
vec2 rigl_map_uv(int map) {
    vec4 u = rigl_material[4 + 2 * map], v = rigl_material[5 + 2 * map];
#ifdef RIGL_HAS_UV1
    vec3 uv = vec3(u.w > 0.5 ? rigl_vertex_uvs.zw : rigl_vertex_uvs.xy, 1.0);
#else
    vec3 uv = vec3(rigl_vertex_uvs.xy, 1.0);
#endif
    return vec2(dot(u.xyz, uv), dot(v.xyz, uv));
}
