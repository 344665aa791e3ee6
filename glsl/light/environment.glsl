// What a surface reflects of the light from all around: an environment's image, or else a sky over a ground.
#include "brdf.glsl"
#include "lights.glsl"

#ifdef RIGL_ENVIRONMENT
// An equirectangular image whose levels are blurred for evenly spaced roughnesses: `Environment` in Rust.
uniform sampler2D rigl_environment_map;
const float RIGL_ROUGHEST_LEVEL = 4.0;

// The light from around a direction, as a surface of some roughness gathers it.
vec3 rigl_surroundings(vec3 direction, float roughness) {
    float longitude = atan(direction.z, direction.x + 1e-12) / RIGL_TAU + RIGL_ENVIRONMENT_TURNS;
    float latitude = 2.0 * acos(clamp(direction.y, -1.0, 1.0)) / RIGL_TAU;
    vec2 uv = vec2(0.5 + longitude, latitude);
    return RIGL_ENVIRONMENT_INTENSITY * textureLod(rigl_environment_map, uv, roughness * RIGL_ROUGHEST_LEVEL).rgb;
}

// The share of an even light that one bounce reflects is `x` of the head-on reflectance and `y` of the grazing one.
// These are least-squares fits to the integrals of `rigl_highlight`, with a mean error of 0.012.
vec2 rigl_split_sum(float n_dot_v, float roughness) {
    float alpha = roughness * roughness;
    vec3 linear = vec3(1.0, n_dot_v, alpha);
    vec3 quadratic = vec3(n_dot_v * n_dot_v, n_dot_v * alpha, alpha * alpha);
    vec2 above = linear * mat2x3(0.035, 3.618, 6.414, 0.939, -2.353, 0.219)
        + quadratic * mat2x3(8.714, -17.821, 2.776, 1.469, -0.278, -0.031);
    vec2 below = linear * mat2x3(1.0, 1.598, 4.143, 1.0, 0.641, 10.813)
        + quadratic * mat2x3(9.455, -10.776, 6.403, 10.394, -18.88, 34.425);
    return clamp(above / below, 0.0, 1.0);
}

// A highlight over a diffuse colour, with the further bounces of Fdez-Aguera (2019), which lose no energy.
vec3 rigl_image_light(vec3 head_on, float grazing, vec3 diffuse, vec2 split, vec3 mirrored, vec3 ambient) {
    vec3 first_bounce = head_on * split.x + grazing * split.y;
    float lost = 1.0 - min(split.x + split.y, 1.0);
    vec3 mean_fresnel = head_on + (grazing - head_on) / 21.0;
    vec3 later_bounces = first_bounce * lost * mean_fresnel / (1.0 - lost * mean_fresnel);
    float entering = max(1.0 - rigl_largest(first_bounce + later_bounces), 0.0);
    return first_bounce * mirrored + (later_bounces + entering * diffuse) * ambient;
}

// The light on a matt surface that faces along `normal`. The roughest highlight spreads as a cosine does.
vec3 rigl_ambient(vec3 normal) {
    return rigl_surroundings(normal, 1.0);
}

vec3 rigl_base_environment(RiglSurface surface, vec3 to_eye) {
    // A rough highlight leans towards the normal.
    float alpha = surface.roughness * surface.roughness;
    vec3 direction = normalize(mix(reflect(-to_eye, surface.normal), surface.normal, alpha * alpha));
    vec3 mirrored = rigl_surroundings(direction, surface.roughness);
    vec3 ambient = rigl_ambient(surface.normal);
    vec2 split = rigl_split_sum(clamp(dot(surface.normal, to_eye), 0.0, 1.0), surface.roughness);

    vec3 color = surface.base_color.rgb;
    vec3 dielectric = rigl_image_light(rigl_head_on_reflectance, rigl_grazing_reflectance, color, split, mirrored, ambient);
    vec3 metal = rigl_image_light(color, 1.0, vec3(0.0), split, mirrored, ambient);
    return mix(dielectric, metal, surface.metallic);
}

#else

// The sky and the ground, with a horizon that roughness blurs.
vec3 rigl_surroundings(vec3 direction, float roughness) {
    float height = direction.y / mix(0.1, 1.0, roughness);
    return mix(RIGL_GROUND, RIGL_SKY, clamp(0.5 + 0.5 * height, 0.0, 1.0));
}

// The light on a matt surface that faces along `normal`.
vec3 rigl_ambient(vec3 normal) {
    return mix(RIGL_GROUND, RIGL_SKY, 0.5 + 0.5 * normal.y);
}

vec3 rigl_base_environment(RiglSurface surface, vec3 to_eye) {
    vec3 mirrored = rigl_surroundings(reflect(-to_eye, surface.normal), surface.roughness);
    float grazing = rigl_schlick_weight(dot(surface.normal, to_eye));
    float smoothness = 1.0 - surface.roughness;
    vec3 at_the_edge = max(rigl_head_on_reflectance, smoothness * rigl_grazing_reflectance);
    vec3 fresnel = mix(rigl_head_on_reflectance, at_the_edge, grazing);

    vec3 color = surface.base_color.rgb;
    vec3 dielectric = color * rigl_ambient(surface.normal) * (1.0 - rigl_largest(fresnel)) + mirrored * fresnel;
    vec3 metal = mirrored * mix(color, max(color, smoothness), grazing);
    return mix(dielectric, metal, surface.metallic);
}
#endif

vec3 rigl_environment_light(RiglSurface surface, vec3 to_eye) {
    vec3 reflected = rigl_base_environment(surface, to_eye);
#ifdef RIGL_SHEEN
    vec3 sheen = rigl_sheen * rigl_sheen_albedo(surface.normal, to_eye);
    reflected = reflected * (1.0 - rigl_largest(sheen)) + sheen * rigl_ambient(surface.normal);
#endif
#ifdef RIGL_COAT
    vec3 mirrored = rigl_surroundings(reflect(-to_eye, rigl_coat_normal), rigl_coat_roughness);
    reflected = mix(reflected, mirrored, rigl_coat_reflectance(to_eye));
#endif
    return reflected * surface.occlusion;
}
