// The built-in light: `light_uniforms` in src/render/uniforms.rs.
#include "surface.glsl"

uniform vec4 rigl_lights[20];
#define RIGL_TO_SUN rigl_lights[0].xyz
#define RIGL_POINT_COUNT int(rigl_lights[0].w)
#define RIGL_SUN rigl_lights[1].rgb
#define RIGL_SKY rigl_lights[2].rgb
#define RIGL_GROUND rigl_lights[3].rgb

vec3 rigl_lambert(vec3 color, vec3 normal) {
    vec3 ambient = mix(RIGL_GROUND, RIGL_SKY, 0.5 + 0.5 * normal.y);
    return color * (ambient + RIGL_SUN * max(dot(normal, RIGL_TO_SUN), 0.0));
}

// The BRDF of the glTF 2.0 specification's appendix B, times the cosine and pi.
vec3 rigl_reflected(RiglSurface surface, vec3 diffuse, vec3 specular, vec3 to_eye, vec3 to_light) {
    vec3 halfway = rigl_unit(to_eye + to_light, surface.normal);
    float lit = max(dot(surface.normal, to_light), 0.0), seen = max(dot(surface.normal, to_eye), 1e-4);
    float alpha = max(surface.roughness * surface.roughness, 0.004), alpha2 = alpha * alpha;
    float peak = max(dot(surface.normal, halfway), 0.0);
    float spread = peak * peak * (alpha2 - 1.0) + 1.0;
    float masking = (lit + sqrt(mix(lit * lit, 1.0, alpha2))) * (seen + sqrt(mix(seen * seen, 1.0, alpha2)));
    vec3 fresnel = mix(specular, vec3(1.0), pow(clamp(1.0 - dot(to_eye, halfway), 0.0, 1.0), 5.0));
    return mix(diffuse, vec3(alpha2 / (spread * spread * masking)), fresnel) * lit;
}

vec3 rigl_light(RiglSurface surface) {
    if (surface.unlit) return surface.base_color.rgb;
    vec3 to_eye = rigl_to_eye();
    vec3 diffuse = surface.base_color.rgb * (1.0 - surface.metallic);
    vec3 specular = mix(vec3(0.04), surface.base_color.rgb, surface.metallic);

    vec3 color = surface.emissive + RIGL_SUN * rigl_reflected(surface, diffuse, specular, to_eye, RIGL_TO_SUN);
    for (int point = 0; point < RIGL_POINT_COUNT; point++) {
        vec3 to_light = rigl_lights[4 + 2 * point].xyz - rigl_from_eye;
        vec3 arriving = rigl_lights[5 + 2 * point].rgb / max(dot(to_light, to_light), 1e-8);
        color += arriving * rigl_reflected(surface, diffuse, specular, to_eye, rigl_unit(to_light, surface.normal));
    }

    // Metals have no diffuse light, so they mirror the sky and the ground, with a horizon that roughness blurs.
    float mirrored_height = reflect(-to_eye, surface.normal).y / mix(0.1, 1.0, surface.roughness);
    vec3 mirrored = mix(RIGL_GROUND, RIGL_SKY, clamp(0.5 + 0.5 * mirrored_height, 0.0, 1.0));
    float grazing = pow(clamp(1.0 - dot(surface.normal, to_eye), 0.0, 1.0), 5.0);
    vec3 fresnel = mix(specular, max(specular, 1.0 - surface.roughness), grazing);
    vec3 ambient = mix(RIGL_GROUND, RIGL_SKY, 0.5 + 0.5 * surface.normal.y);
    return color + mix(diffuse * ambient, mirrored, fresnel) * surface.occlusion;
}
