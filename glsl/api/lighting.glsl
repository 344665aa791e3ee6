// The built-in light: a sun, point lights, and an ambient sky and ground.
#include "surface.glsl"

// `LightUniforms` in Rust.
uniform vec4 rigl_lights[20];

#define RIGL_TO_SUN rigl_lights[0].xyz
#define RIGL_POINT_COUNT int(rigl_lights[0].w)
#define RIGL_SUN rigl_lights[1].rgb
#define RIGL_SKY rigl_lights[2].rgb
#define RIGL_GROUND rigl_lights[3].rgb

// Each point light is two vectors: its position relative to the eye, and its colour.
const int RIGL_FIRST_POINT_LIGHT = 4;
const int RIGL_VECTORS_PER_POINT_LIGHT = 2;

// What a surface that is no metal reflects head-on.
const float RIGL_DIELECTRIC_REFLECTANCE = 0.04;

// The light of the sky and the ground on a surface that faces along `normal`.
vec3 rigl_ambient(vec3 normal) {
    return mix(RIGL_GROUND, RIGL_SKY, 0.5 + 0.5 * normal.y);
}

// Schlick's approximation of Fresnel's term: 0 head-on, and 1 at a grazing angle.
float rigl_schlick_weight(float cosine) {
    return pow(clamp(1.0 - cosine, 0.0, 1.0), 5.0);
}

// The diffuse light of the sun, the sky and the ground.
vec3 rigl_lambert(vec3 color, vec3 normal) {
    vec3 sunlight = RIGL_SUN * max(dot(normal, RIGL_TO_SUN), 0.0);
    return color * (rigl_ambient(normal) + sunlight);
}

// The BRDF of the glTF 2.0 specification's appendix B, times the cosine and pi.
vec3 rigl_brdf(RiglSurface surface, vec3 to_eye, vec3 to_light) {
    vec3 halfway = rigl_unit(to_eye + to_light, surface.normal);
    float n_dot_l = max(dot(surface.normal, to_light), 0.0);
    float n_dot_v = max(dot(surface.normal, to_eye), 1e-4);
    float n_dot_h = max(dot(surface.normal, halfway), 0.0);

    float alpha = max(surface.roughness * surface.roughness, 0.004);
    float alpha_squared = alpha * alpha;

    // The GGX distribution, times Smith's height-correlated visibility.
    float spread = n_dot_h * n_dot_h * (alpha_squared - 1.0) + 1.0;
    float shadowing = n_dot_v * sqrt(mix(n_dot_l * n_dot_l, 1.0, alpha_squared));
    float masking = n_dot_l * sqrt(mix(n_dot_v * n_dot_v, 1.0, alpha_squared));
    float highlight = alpha_squared / (spread * spread * 2.0 * (shadowing + masking));

    vec3 color = surface.base_color.rgb;
    float grazing = rigl_schlick_weight(abs(dot(to_eye, halfway)));
    vec3 dielectric = mix(color, vec3(highlight), mix(RIGL_DIELECTRIC_REFLECTANCE, 1.0, grazing));
    vec3 metal = highlight * mix(color, vec3(1.0), grazing);
    return mix(dielectric, metal, surface.metallic) * n_dot_l;
}

// What the surface reflects of point light `index`.
vec3 rigl_point_light(RiglSurface surface, vec3 to_eye, int index) {
    int first = RIGL_FIRST_POINT_LIGHT + RIGL_VECTORS_PER_POINT_LIGHT * index;
    vec3 light_from_eye = rigl_lights[first].xyz;
    vec3 light_color = rigl_lights[first + 1].rgb;

    vec3 to_light = light_from_eye - rigl_from_eye;
    vec3 arriving = light_color / max(dot(to_light, to_light), 1e-8);
    return arriving * rigl_brdf(surface, to_eye, rigl_unit(to_light, surface.normal));
}

// What the surface reflects of the sky and the ground. Metals have no diffuse light, so they mirror
// both, with a horizon that roughness blurs.
vec3 rigl_environment_light(RiglSurface surface, vec3 to_eye) {
    float horizon_blur = mix(0.1, 1.0, surface.roughness);
    float mirrored_height = reflect(-to_eye, surface.normal).y / horizon_blur;
    vec3 mirrored = mix(RIGL_GROUND, RIGL_SKY, clamp(0.5 + 0.5 * mirrored_height, 0.0, 1.0));

    float grazing = rigl_schlick_weight(dot(surface.normal, to_eye));
    float smoothness = 1.0 - surface.roughness;
    float fresnel = mix(RIGL_DIELECTRIC_REFLECTANCE, max(RIGL_DIELECTRIC_REFLECTANCE, smoothness), grazing);

    vec3 color = surface.base_color.rgb;
    vec3 dielectric = mix(color * rigl_ambient(surface.normal), mirrored, fresnel);
    vec3 metal = mirrored * mix(color, max(color, smoothness), grazing);
    return mix(dielectric, metal, surface.metallic) * surface.occlusion;
}

// The surface's linear colour under all of the scene's light.
vec3 rigl_light(RiglSurface surface) {
    if (surface.unlit) {
        return surface.base_color.rgb + (RIGL_GLOWS ? surface.emissive : rigl_flash());
    }

    vec3 to_eye = rigl_to_eye();
    vec3 color = surface.emissive;
    color += RIGL_SUN * rigl_brdf(surface, to_eye, RIGL_TO_SUN);
    for (int index = 0; index < RIGL_POINT_COUNT; index++) {
        color += rigl_point_light(surface, to_eye, index);
    }
    color += rigl_environment_light(surface, to_eye);
    return color;
}
