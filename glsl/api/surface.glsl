// What a fragment shader may know about the surface. docs/shaders.md lists the names that hosts can rely on.
#define RIGL_VARYING in
#include "math.glsl"
#include "varyings.glsl"
#include "view.glsl"
#include "inputs.glsl"
#include "material.glsl"
#ifdef RIGL_PROXY
#include "proxy_material.glsl"
#endif

// The world-space position.
vec3 rigl_position() {
    return rigl_from_eye + RIGL_EYE;
}

// The unit direction towards the camera.
vec3 rigl_to_eye() {
    return RIGL_ORTHOGRAPHIC ? RIGL_BACKWARD : normalize(-rigl_from_eye);
}

// What the instance adds to every colour after lighting.
vec3 rigl_flash() {
#ifdef RIGL_COLORED
    return rigl_instance_flash.rgb;
#else
    return vec3(0.0);
#endif
}

// A threshold between 0 and 1 for this pixel, from a Bayer matrix. `SNAP_TEXELS` in Rust is its size.
float rigl_dither() {
    ivec2 pixel = ivec2(gl_FragCoord.xy);
    int rank = 0;
    for (int bit = 0; bit < 3; bit++) {
        rank = 4 * rank + 2 * (((pixel.x ^ pixel.y) >> bit) & 1) + ((pixel.y >> bit) & 1);
    }
    return (float(rank) + 0.5) / 64.0;
}

vec4 rigl_unmasked_color() {
#ifdef RIGL_PROXY
    return RIGL_PROXY_COLOR * rigl_instance_tint;
#else
    vec4 color = RIGL_BASE_COLOR * rigl_instance_tint * texture(rigl_base_color_map, RIGL_BASE_COLOR_UV);
#if defined(RIGL_HAS_COLOR) && !defined(RIGL_TOON)
    color *= rigl_vertex_color;
#endif
    return color;
#endif
}

// The base colour's alpha, whatever the material's alpha mode. It discards nothing.
float rigl_alpha() {
    return rigl_unmasked_color().a;
}

// The linear base colour, with the tint. Also discards what an alpha mask or a fade cuts away.
vec4 rigl_base_color() {
    vec4 color = rigl_unmasked_color();

#if defined(RIGL_MASKED) && defined(RIGL_COVERAGE)
    // The edge of the mask becomes a ramp one pixel wide.
    color.a = clamp((color.a - RIGL_ALPHA_CUTOFF) / max(fwidth(color.a), 1e-4) + 0.5, 0.0, 1.0);
    if (color.a == 0.0) {
        discard;
    }
#elif defined(RIGL_MASKED)
    if (color.a < RIGL_ALPHA_CUTOFF) {
        discard;
    }
    color.a = 1.0;
#elif !defined(RIGL_BLENDED)
    color.a = 1.0;
#endif

#if defined(RIGL_BLENDED) && defined(RIGL_TOON)
    // What cannot be seen must write no depth.
    if (color.a <= 0.0) {
        discard;
    }
#endif
#ifdef RIGL_OUTLINE
    if (rigl_hull_width <= 0.0) {
        discard;
    }
#endif

#ifdef RIGL_BLENDED_DEPTH
    // Only what would round to an alpha of 255 is solid.
    if (color.a < 254.5 / 255.0) {
        discard;
    }
#endif

#if defined(RIGL_FADING) || defined(RIGL_STIPPLED)
    // All surfaces of an instance lose the same pixels, so none shows through another.
    float kept = 1.0;
#ifdef RIGL_FADING
    kept *= rigl_instance_flash.a;
#endif
#ifdef RIGL_STIPPLED
    kept *= color.a;
#endif
    if (kept < rigl_dither()) {
        discard;
    }
#endif
    return color;
}

// The normal of the side of the triangle that is seen.
vec3 rigl_flat_normal() {
    vec3 normal = rigl_unit(cross(dFdx(rigl_from_eye), dFdy(rigl_from_eye)), RIGL_BACKWARD);
    vec3 to_eye = RIGL_ORTHOGRAPHIC ? RIGL_BACKWARD : -rigl_from_eye;
    return dot(normal, to_eye) < 0.0 ? -normal : normal;
}

// The normal of the side that is seen, before the normal map. A mesh without normals is flat.
vec3 rigl_geometry_normal() {
#ifdef RIGL_HAS_NORMAL
#ifdef RIGL_OUTLINE
    // A hull is seen from within, and is lit as the surface that it came from.
    vec3 normal = rigl_vertex_normal;
#else
    vec3 normal = gl_FrontFacing ? rigl_vertex_normal : -rigl_vertex_normal;
#endif
#ifdef RIGL_PROXY
    normal += RIGL_PROXY_FACETING * rigl_flat_normal();
#endif
    return rigl_unit(normal, RIGL_BACKWARD);
#else
    return rigl_flat_normal();
#endif
}

// From the space of the normal map, which is read at `uv`, to the world.
mat3 rigl_tangent_frame(vec3 normal, vec2 uv) {
    float side = gl_FrontFacing ? 1.0 : -1.0;
#ifdef RIGL_HAS_TANGENT
    vec3 tangent = rigl_vertex_tangent.xyz * side;
    vec3 bitangent = cross(normal, rigl_vertex_tangent.xyz) * rigl_vertex_tangent.w;
#else
    // The directions in which u grows and v shrinks, from how both change across the screen.
    vec3 position_dx = dFdx(rigl_from_eye);
    vec3 position_dy = dFdy(rigl_from_eye);
    vec2 uv_dx = dFdx(uv);
    vec2 uv_dy = dFdy(uv);

    side *= sign(uv_dx.x * uv_dy.y - uv_dx.y * uv_dy.x);
    vec3 tangent = rigl_unit(position_dx * uv_dy.y - position_dy * uv_dx.y, vec3(0.0)) * side;
    vec3 bitangent = rigl_unit(position_dx * uv_dy.x - position_dy * uv_dx.x, vec3(0.0)) * side;
#endif
    return mat3(tangent, bitangent, normal);
}

// The normal of the side that is seen, after the normal map.
vec3 rigl_normal() {
    vec3 normal = rigl_geometry_normal();
#ifdef RIGL_PROXY
    return normal;
#endif
    if (!RIGL_NORMAL_MAPPED) {
        return normal;
    }

    vec2 uv = rigl_map_uv(RIGL_NORMAL_MAP);
    mat3 tangent_frame = rigl_tangent_frame(normal, uv);

    vec3 mapped = texture(rigl_normal_map, uv).xyz * 2.0 - 1.0;
    mapped.xy *= RIGL_NORMAL_SCALE;
    return rigl_unit(tangent_frame * mapped, normal);
}

#include "lobes.glsl"
#ifdef RIGL_TOON
#include "toon_surface.glsl"
#endif

// The geometry's normal as `rigl_surface` found it, before a discard could spoil its derivatives.
vec3 rigl_receiving_normal = vec3(0.0);

struct RiglSurface {
    vec4 base_color;
    vec3 normal;
    vec3 emissive;
    float metallic;
    float roughness;
    float occlusion;
    bool unlit;
};

// The material at this fragment. Also discards what an alpha mask or a fade cuts away.
RiglSurface rigl_surface() {
    RiglSurface surface;
#ifdef RIGL_PROXY
    surface.metallic = clamp(RIGL_PROXY_METALLIC, 0.0, 1.0);
    surface.roughness = clamp(RIGL_PROXY_ROUGHNESS, 0.0, 1.0);
    surface.occlusion = RIGL_PROXY_OCCLUSION;
    surface.emissive = RIGL_PROXY_GLOW + rigl_flash();
#else
    vec4 metallic_roughness = texture(rigl_metallic_roughness_map, rigl_map_uv(RIGL_METALLIC_ROUGHNESS_MAP));
    float occlusion = texture(rigl_occlusion_map, rigl_map_uv(RIGL_OCCLUSION_MAP)).r;
    vec3 emissive = texture(rigl_emissive_map, rigl_map_uv(RIGL_EMISSIVE_MAP)).rgb;

    surface.metallic = clamp(RIGL_METALLIC * metallic_roughness.b, 0.0, 1.0);
    surface.roughness = clamp(RIGL_ROUGHNESS * metallic_roughness.g, 0.0, 1.0);
    surface.occlusion = mix(1.0, occlusion, RIGL_OCCLUSION_STRENGTH);
    surface.emissive = RIGL_EMISSIVE * emissive + rigl_flash();
#endif
    surface.normal = rigl_normal();
    surface.unlit = RIGL_UNLIT;
    rigl_receiving_normal = rigl_geometry_normal();
    rigl_read_lobes();
#ifdef RIGL_TOON
    rigl_read_toon(surface.normal);
#endif

    // The base colour comes last, since derivatives are undefined after a discard.
    surface.base_color = rigl_base_color();
    return surface;
}

// A linear colour as the view's target wants it: unchanged, or in sRGB.
vec4 rigl_encode(vec4 color) {
    if (RIGL_LINEAR_OUTPUT) {
        return color;
    }

    // The sRGB transfer function is a straight line near black, and a power curve above that.
    vec3 linear = clamp(color.rgb, 0.0, 1.0);
    vec3 straight = 12.92 * linear;
    vec3 curve = 1.055 * pow(linear, vec3(1.0 / 2.4)) - 0.055;
    bvec3 is_near_black = lessThan(linear, vec3(0.0031308));
    return vec4(mix(curve, straight, is_near_black), color.a);
}
