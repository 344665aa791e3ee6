// What a fragment shader may know about the surface. docs/shaders.md lists the names that hosts can rely on.
#define RIGL_VARYING in
#include "math.glsl"
#include "varyings.glsl"
#include "view.glsl"
#include "material.glsl"

vec3 rigl_position() {
    return rigl_from_eye + RIGL_EYE;
}

vec3 rigl_to_eye() {
    return RIGL_ORTHOGRAPHIC ? RIGL_BACKWARD : normalize(-rigl_from_eye);
}

vec2 rigl_uv(int set) {
    return set == 0 ? rigl_vertex_uvs.xy : rigl_vertex_uvs.zw;
}

vec4 rigl_attribute(int index) {
    return index == 0 ? rigl_host0 : index == 1 ? rigl_host1 : index == 2 ? rigl_host2 : rigl_host3;
}

vec4 rigl_tint() {
    return rigl_instance_tint;
}

vec4 rigl_user_data() {
    return rigl_instance_user_data;
}

// Also discards what an alpha mask cuts away.
vec4 rigl_base_color() {
    vec4 color = RIGL_BASE_COLOR * rigl_instance_tint * texture(rigl_base_color_map, RIGL_BASE_COLOR_UV);
#ifdef RIGL_HAS_COLOR
    color *= rigl_vertex_color;
#endif
#ifdef RIGL_MASKED
    if (color.a < RIGL_ALPHA_CUTOFF) discard;
#endif
#ifndef RIGL_BLENDED
    color.a = 1.0;
#endif
    return color;
}

// Before the normal map, on the side that is seen.
vec3 rigl_geometry_normal() {
#ifdef RIGL_HAS_NORMAL
    return rigl_unit(gl_FrontFacing ? rigl_vertex_normal : -rigl_vertex_normal, RIGL_BACKWARD);
#else
    vec3 normal = rigl_unit(cross(dFdx(rigl_from_eye), dFdy(rigl_from_eye)), RIGL_BACKWARD);
    return dot(normal, RIGL_ORTHOGRAPHIC ? RIGL_BACKWARD : -rigl_from_eye) < 0.0 ? -normal : normal;
#endif
}

vec3 rigl_normal() {
    vec3 normal = rigl_geometry_normal();
    if (!RIGL_NORMAL_MAPPED) return normal;
    vec2 uv = rigl_map_uv(2);
    float side = gl_FrontFacing ? 1.0 : -1.0;
#ifdef RIGL_HAS_TANGENT
    vec3 tangent = rigl_vertex_tangent.xyz * side;
    vec3 bitangent = cross(normal, rigl_vertex_tangent.xyz) * rigl_vertex_tangent.w;
#else
    // The directions in which u grows and v shrinks, from how both change across the screen.
    vec3 along_x = dFdx(rigl_from_eye), along_y = dFdy(rigl_from_eye);
    vec2 uv_x = dFdx(uv), uv_y = dFdy(uv);
    side *= sign(uv_x.x * uv_y.y - uv_x.y * uv_y.x);
    vec3 tangent = rigl_unit(along_x * uv_y.y - along_y * uv_x.y, vec3(0.0)) * side;
    vec3 bitangent = rigl_unit(along_x * uv_y.x - along_y * uv_x.x, vec3(0.0)) * side;
#endif
    vec3 tilt = (texture(rigl_normal_map, uv).xyz * 2.0 - 1.0) * vec3(vec2(RIGL_NORMAL_SCALE), 1.0);
    return rigl_unit(mat3(tangent, bitangent, normal) * tilt, normal);
}

struct RiglSurface {
    vec4 base_color;
    vec3 normal;
    vec3 emissive;
    float metallic;
    float roughness;
    float occlusion;
    bool unlit;
};

RiglSurface rigl_surface() {
    RiglSurface surface;
    vec4 metallic_roughness = texture(rigl_metallic_roughness_map, rigl_map_uv(1));
    surface.metallic = clamp(RIGL_METALLIC * metallic_roughness.b, 0.0, 1.0);
    surface.roughness = clamp(RIGL_ROUGHNESS * metallic_roughness.g, 0.0, 1.0);
    surface.occlusion = mix(1.0, texture(rigl_occlusion_map, rigl_map_uv(3)).r, RIGL_OCCLUSION_STRENGTH);
    surface.emissive = RIGL_EMISSIVE * texture(rigl_emissive_map, rigl_map_uv(4)).rgb;
    surface.normal = rigl_normal();
    surface.unlit = RIGL_UNLIT;
    // Last, since derivatives are undefined after a discard.
    surface.base_color = rigl_base_color();
    return surface;
}

// A linear colour as the view's target wants it.
vec4 rigl_encode(vec4 color) {
    if (RIGL_LINEAR_OUTPUT) return color;
    vec3 linear = clamp(color.rgb, 0.0, 1.0);
    vec3 curve = 1.055 * pow(linear, vec3(1.0 / 2.4)) - 0.055;
    return vec4(mix(curve, 12.92 * linear, lessThan(linear, vec3(0.0031308))), color.a);
}
