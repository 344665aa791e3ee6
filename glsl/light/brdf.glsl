// What a surface reflects of the light from one direction. Each term is times pi.
#include "surface.glsl"

// Sheen that is smoother than this alpha is too narrow for 32-bit floats to show.
const float RIGL_LEAST_SHEEN_ALPHA = 0.07;

float rigl_largest(vec3 color) {
    return max(max(color.r, color.g), color.b);
}

// Schlick's approximation of Fresnel's term: 0 head-on, and 1 at a grazing angle.
float rigl_schlick_weight(float cosine) {
    return pow(clamp(1.0 - cosine, 0.0, 1.0), 5.0);
}

// The GGX distribution, times Smith's height-correlated visibility.
float rigl_highlight(float roughness, vec3 normal, vec3 to_eye, vec3 to_light, vec3 halfway) {
    float n_dot_l = max(dot(normal, to_light), 0.0);
    float n_dot_v = max(dot(normal, to_eye), 1e-4);
    float n_dot_h = max(dot(normal, halfway), 0.0);

    float alpha = max(roughness * roughness, 0.004);
    float alpha_squared = alpha * alpha;
    float spread = n_dot_h * n_dot_h * (alpha_squared - 1.0) + 1.0;
    float shadowing = n_dot_v * sqrt(mix(n_dot_l * n_dot_l, 1.0, alpha_squared));
    float masking = n_dot_l * sqrt(mix(n_dot_v * n_dot_v, 1.0, alpha_squared));
    return alpha_squared / (spread * spread * 2.0 * (shadowing + masking));
}

float rigl_sheen_alpha() {
    return max(rigl_sheen_roughness * rigl_sheen_roughness, RIGL_LEAST_SHEEN_ALPHA);
}

// Estevez and Kulla's "Charlie" distribution, times Ashikhmin's visibility.
float rigl_sheen_highlight(vec3 normal, vec3 to_eye, vec3 to_light, vec3 halfway) {
    float n_dot_l = max(dot(normal, to_light), 0.0);
    float n_dot_v = max(dot(normal, to_eye), 1e-4);
    float n_dot_h = dot(normal, halfway);

    float sharpness = 1.0 / rigl_sheen_alpha();
    float distribution = (2.0 + sharpness) * pow(max(1.0 - n_dot_h * n_dot_h, 1e-6), 0.5 * sharpness) / 2.0;
    return distribution / (4.0 * (n_dot_l + n_dot_v - n_dot_l * n_dot_v));
}

// The share of an even light that white sheen reflects: a least-squares fit to the integral of its highlight.
float rigl_sheen_albedo(vec3 normal, vec3 to_eye) {
    float slant = 1.0 - clamp(dot(normal, to_eye), 0.0, 1.0);
    float alpha = rigl_sheen_alpha();
    vec4 terms = vec4(alpha, slant * slant, alpha * slant * slant, alpha * alpha);
    return clamp(dot(terms, vec4(0.12, 0.894, -0.565, 0.095)), 0.0, 1.0);
}

// The share of the light that the clear coat keeps from all that lies below it.
float rigl_coat_reflectance(vec3 to_eye) {
    float grazing = rigl_schlick_weight(abs(dot(rigl_coat_normal, to_eye)));
    return rigl_coat * mix(RIGL_DIELECTRIC_REFLECTANCE, 1.0, grazing);
}

// The BRDF of the glTF 2.0 specification's appendix B and of the material's lobes, times the cosine.
vec3 rigl_brdf(RiglSurface surface, vec3 to_eye, vec3 to_light) {
    vec3 halfway = rigl_unit(to_eye + to_light, surface.normal);
    float highlight = rigl_highlight(surface.roughness, surface.normal, to_eye, to_light, halfway);
    float grazing = rigl_schlick_weight(abs(dot(to_eye, halfway)));

    vec3 color = surface.base_color.rgb;
    vec3 fresnel = mix(rigl_head_on_reflectance, vec3(rigl_grazing_reflectance), grazing);
    vec3 dielectric = color * (1.0 - rigl_largest(fresnel)) + highlight * fresnel;
    vec3 metal = highlight * mix(color, vec3(1.0), grazing);
    vec3 reflected = mix(dielectric, metal, surface.metallic);

#ifdef RIGL_SHEEN
    reflected *= 1.0 - rigl_largest(rigl_sheen) * rigl_sheen_albedo(surface.normal, to_eye);
    reflected += rigl_sheen * rigl_sheen_highlight(surface.normal, to_eye, to_light, halfway);
#endif
    reflected *= max(dot(surface.normal, to_light), 0.0);

#ifdef RIGL_COAT
    float coat_highlight = rigl_highlight(rigl_coat_roughness, rigl_coat_normal, to_eye, to_light, halfway);
    coat_highlight *= max(dot(rigl_coat_normal, to_light), 0.0);
    reflected = mix(reflected, vec3(coat_highlight), rigl_coat_reflectance(to_eye));
#endif
    return reflected;
}
